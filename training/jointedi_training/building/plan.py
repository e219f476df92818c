"""Every setting of the chain."""

from jointedi_core.categories import Language
from jointedi_training.compact.mixture import Emphasis
from jointedi_training.recipe import Recipe

# The release whose encoders the chain starts from. They were distilled for six epochs on a GPU, from the same sources.
FIRST_COMMIT = "08bbb99"
FIRST_FOLDER = "jointedi_core/models/bundled"
WINDOW = 24

# Those encoders, taught today's labels. It is the first teacher, reads the meanings for all, and begins the student.
TUTOR = Recipe(FIRST_COMMIT, WINDOW, epochs=1, batch_size=64, learning_rate=2e-4, warmup=0.05, averaged=0.3, padded=0.2)


def _adapter(backbone: str) -> Recipe:
    return Recipe(backbone, WINDOW, epochs=1, batch_size=24, learning_rate=7e-4, warmup=0.05, averaged=0.2, padded=0.05)


ADAPTERS: dict[Language, dict[str, Recipe]] = {
    "en": {"roberta": _adapter("FacebookAI/roberta-base@e2da8e2f811d1448a5b465c236feacd80ffbac7b")},
    "zh": {"bert": _adapter("google-bert/bert-base-chinese@8f23c25b06e129b6c986331a13d8d025a92cf0ea")},
}
# The tutor knows the written terms well, so an adapter's one epoch goes more to real posts and to people at risk.
ADAPTERS_EMPHASIS = Emphasis(written_share=0.65, risk_repeats=2)

STUDENT = Recipe(
    "tutor", WINDOW, epochs=3, batch_size=96, learning_rate=2.5e-4, warmup=0.03, averaged=0.25, padded=0.35
)

# The student learns the finishing rows, and is held to its own answers on a part of the questions.
FINISHED = Recipe("student", WINDOW, epochs=1, batch_size=64, learning_rate=1e-4, warmup=0.1, averaged=0.4, padded=0.35)
FINISHING_REPEATS, REPLAYED = 3, 14_000

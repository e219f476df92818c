"""What `import jointedi` gives."""

from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import version

from jointedi_core.context import candidate_at
from jointedi_core.detector import Detector
from jointedi_core.errors import JointEDIError
from jointedi_core.flag import Flag
from jointedi_core.inputs.decoding import well_formed
from jointedi_core.inputs.reader import PostReader
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.loading import load_scorer
from jointedi_core.pipeline import Pipeline
from jointedi_core.policy import Policy
from jointedi_core.post import Post
from jointedi_core.scorer import Candidate, Judgement, Scorer
from jointedi_core.standing import fate_of

__version__ = version("jointedi")
__all__ = [
    "Candidate",
    "Detector",
    "Flag",
    "JointEDIError",
    "Judgement",
    "Lexicon",
    "Pipeline",
    "Policy",
    "Post",
    "PostReader",
    "Scorer",
    "candidate_at",
    "detect",
    "fate_of",
    "load_scorer",
]


def detect(texts: str | Iterable[str]) -> list[Flag]:
    """The flags of one text or of many, by the default model and lexicon. A `post_id` is its text's place, from "0".

    Blocks. The first call loads the model. Raises JointEDIError for a text past the limit of length.
    """
    if isinstance(texts, Mapping):
        raise TypeError("Give texts, and not a mapping, of which only the keys would be judged")
    numbered = enumerate([texts] if isinstance(texts, str) else texts)
    return _default_detector().detect(_post(place, text) for place, text in numbered)


def _post(place: int, text: str) -> Post:
    if not isinstance(text, str):
        raise TypeError(f"Text {place} is a {type(text).__name__}, where a str is needed")
    return Post(str(place), {"text": well_formed(text)})


@cache
def _default_detector() -> Detector:
    return Detector(load_scorer())

import sys
from collections import Counter
from importlib.resources import files
from pathlib import Path

from pydantic import Field

from jointedi.cli.flag_table import FlagTable
from jointedi.cli.output import printable
from jointedi.cli.post_files import PostFile, PostSource
from jointedi_agents.review.settings import ReviewSettings, ReviewTokenSettings
from jointedi_core.policy import Policy
from jointedi_core.settings import EncodingSettings, LexiconSettings, MappingSettings, ModelSettings, Settings

SAMPLE_POSTS = Path(str(files("jointedi.cli") / "sample_posts.jsonl"))


class DemoSettings(Settings):
    review: bool = Field(False, description="Then open the review page on those flags, until Ctrl-C.")
    port: int = Field(0, ge=0, le=65_535, description="For that page; 0 takes a free one.")


def demo(
    options: DemoSettings,
    token: ReviewTokenSettings,
    encoding: EncodingSettings,
    mapping: MappingSettings,
    lexicon: LexiconSettings,
    policy: Policy,
    model: ModelSettings,
    file: PostFile = SAMPLE_POSTS,
) -> None:
    """Run the whole stream on an embedded broker, on sample posts or your own."""
    from rich.console import Console

    from jointedi_agents.kafka.sending import as_message
    from jointedi_agents.operating.demo import demo_stream
    from jointedi_core.lexicon.loading import load_lexicon
    from jointedi_core.models.loading import chosen_folder, load_scorer

    # A broken model or setting is better told here, in one line, than by the agent.
    load_scorer(chosen_folder(model))
    policy.check_names(load_lexicon(lexicon))
    console, table = Console(highlight=False, markup=False, emoji=False), FlagTable()
    source = PostSource(file, mapping, encoding)
    records = source.readable()
    if file == SAMPLE_POSTS:
        records = iter(samples := list(records))
        console.print("Posts with one number share a term. The last of each has its everyday sense.\n", style="bold")
        for _, reading in samples:
            console.print(f"{reading.posts[0].id:<4}{printable(reading.posts[0].texts['text'])}")
    console.print("\nStarting an embedded Kafka and a Faust agent. Flags as they arrive:\n", style="bold")
    categories: Counter[str] = Counter()
    with demo_stream(mapping, lexicon, policy, model) as stream:
        for flag in stream.send(as_message(*record) for record in records):
            table.write(flag)
            categories[flag.category] += 1
        totals = f"{stream.sent:,} records in, {categories.total():,} flags out, {stream.dead:,} dead letters."
        console.print(f"\n{totals}", style="bold")
        console.print(", ".join(f"{category} {count}" for category, count in categories.most_common()))
        if file == SAMPLE_POSTS:
            console.print("\nTwelve more posts use a word that the lexicon lacks. The watch proposes:", style="bold")
            where = "See it under Terms." if options.review else "`jointedi demo --review` shows it at the desk."
            for word in stream.watch_a_new_word():
                console.print(f"{word.term} ({word.category}), used by {word.authors} authors. {where}")
        if options.review:
            stream.review(ReviewSettings(port=options.port, review_token=token.review_token), lexicon, _open_page)
    source.finish()


def _open_page(url: str) -> None:
    import webbrowser

    print(f"\nThe review page is at {url}. Ctrl-C ends the demo.")
    print("Its verdicts, and its changes to the lexicon, are then thrown away.", flush=True)
    if sys.stdout.isatty():
        webbrowser.open(url)

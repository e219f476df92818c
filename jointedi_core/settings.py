"""Settings come in groups. Each field is a command-line option, a JOINTEDI_* variable and a TOML key."""

import io
from pathlib import Path
from typing import Annotated, Literal

from platformdirs.unix import Unix
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from jointedi_core.inputs.files import DEFAULT_ENCODING

Layout = Literal["plain", "activitypub", "bluesky", "mastodon", "reddit", "x"]
Device = Literal["auto", "cpu", "cuda"]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, hide_input_in_errors=True)


def _known_encoding(name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except LookupError:
        raise ValueError(f"{name!r} is no text encoding; try utf-8, gb18030, utf-16 or cp1252") from None
    return DEFAULT_ENCODING if name.lower().replace("-", "") == "utf8" else name


Encoding = Annotated[str, AfterValidator(_known_encoding), Field(validate_default=True)]


class EncodingSettings(Settings):
    encoding: Encoding = Field("utf-8", description="Of the file, such as gb18030 or utf-16.")


def _default_state_dir() -> Path:
    # The same on every system, since that is where state has always been.
    return Unix("jointedi").user_state_path


class StateSettings(Settings):
    state_dir: Path = Field(
        default_factory=_default_state_dir,
        description="Where models, verdicts and past lexicons are kept: ~/.local/state/jointedi.",
    )


class StoreSettings(StateSettings):
    feedback_store: Path | None = Field(
        None, description="The SQLite file of verdicts, on a local disk: feedback.sqlite in the state folder."
    )

    @property
    def store_path(self) -> Path:
        return self.feedback_store or self.state_dir / "feedback.sqlite"


class LexiconSettings(StateSettings):
    lexicon: Path | None = Field(None, description="Your CSV of entries to add, override or switch off.")
    lexicon_encoding: Encoding = Field("utf-8", description="Of the lexicon file.")
    lexicon_version: str | None = Field(
        None, pattern="^[0-9a-f]{12}$", description="Use a version that once went live, as named in a flag."
    )


class ModelSettings(StateSettings):
    model: str | None = Field(
        None, description="A version, folder, Hugging Face id, `bundled` or `large`, in place of the model in service."
    )
    device: Device = Field(
        "auto",
        description="Where the model runs. `auto` is the CPU where posts are read, and elsewhere CUDA if there is one.",
    )
    compile: bool = Field(False, description="On CUDA, record each shape of batch as a CUDA graph at the start.")
    backbones: Path | None = Field(
        None, description="A folder that holds the backbones of `large`, so that none is fetched."
    )


class MappingSettings(Settings):
    text_field: list[str] = Field([], description="A text's name or JMESPath, for a layout that is not built in.")
    html_field: list[str] = Field([], description="Likewise, for a text that is HTML.")
    posts_field: str | None = Field(
        None, description="Where a record keeps its list of posts. The other fields are then those of each post."
    )
    layout: Layout | None = Field(None, description="Read every post as this platform's, whatever its keys.")
    id_field: str | None = Field(None, description="The name or JMESPath of the post's id.")
    author_field: str | None = Field(None, description="The name or JMESPath of the author's id.")
    pass_field: list[str] = Field([], description="A field to copy into each flag's `passthrough`.")
    include_private: bool = Field(False, description="Also judge posts marked private or direct.")

"""Settings come in groups. Each field is a command-line option, a JOINTEDI_* variable and a TOML key."""

import io
import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from jointedi_core.inputs.files import DEFAULT_ENCODING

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
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "jointedi"


class LexiconSettings(Settings):
    lexicon: Path | None = Field(None, description="Your CSV of entries to add, override or switch off.")
    lexicon_encoding: Encoding = Field("utf-8", description="Of the lexicon file.")
    lexicon_version: str | None = Field(
        None, pattern="^[0-9a-f]{12}$", description="Use a version that once went live, as named in a flag."
    )
    state_dir: Path = Field(
        default_factory=_default_state_dir, description="Where those versions are kept: ~/.local/state/jointedi."
    )


class ModelSettings(Settings):
    model: str | None = Field(None, description="A model folder or Hugging Face id, in place of the bundled one.")
    device: Device = Field("auto", description="Where the model runs: CUDA if there is one, else the CPU.")


class MappingSettings(Settings):
    text_field: list[str] = Field([], description="A text's name or JMESPath, for a layout that is not built in.")
    id_field: str | None = Field(None, description="Likewise, the post's id.")
    author_field: str | None = Field(None, description="Likewise, the author's id.")
    pass_field: list[str] = Field([], description="A field to copy into each flag's `passthrough`.")
    include_private: bool = Field(False, description="Also judge posts marked private or direct.")

"""The pretrained model that training starts from."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jointedi_core.errors import JointEDIError, first_line


@contextmanager
def loading_backbone(name: str) -> Iterator[None]:
    try:
        yield
    # transformers, the hub and tokenizers share no exception type.
    except Exception as error:
        raise JointEDIError(
            f"Cannot load {name} ({first_line(error)}); check the network, or the name or folder that you gave."
        ) from None


def public_names(backbones: str) -> str:
    """With each local folder cut to its name, since a manifest is read on other machines."""
    return ", ".join(Path(name).name if Path(name).exists() else name for name in backbones.split(","))

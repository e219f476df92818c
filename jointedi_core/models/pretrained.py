"""The pretrained model that training starts from."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jointedi_core.errors import JointEDIError


@contextmanager
def loading_backbone(name: str) -> Iterator[None]:
    try:
        yield
    # transformers, the hub and tokenizers share no exception type.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:160]
        raise JointEDIError(
            f"Cannot load {name} ({cause}); check the network, or the name or folder that you gave."
        ) from None


def public_names(backbones: str) -> str:
    """For the manifest, which travels: a folder's path says nothing elsewhere."""
    return ", ".join(Path(name).name if Path(name).exists() else name for name in backbones.split(","))

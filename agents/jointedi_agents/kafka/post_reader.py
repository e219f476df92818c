"""From settings to the reader of a service's posts."""

from jointedi_agents.service.settings import RegistrySettings
from jointedi_core.errors import JointEDIError
from jointedi_core.inputs.reader import PostReader
from jointedi_core.settings import MappingSettings


def open_reader(mapping: MappingSettings, registry: RegistrySettings) -> PostReader:
    if not registry.schema_registry:
        return PostReader(mapping)
    try:
        from jointedi_agents.kafka.schema_registry import RegistryDecoder
    except ImportError:
        raise JointEDIError('--schema-registry needs more; run `pip install ".[registry]"` in a clone.') from None
    return PostReader(mapping, RegistryDecoder(registry))

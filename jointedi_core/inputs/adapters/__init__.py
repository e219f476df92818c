"""A small adapter for each platform, and for each envelope that pipelines wrap posts in."""

from jointedi_core.inputs.adapters import (
    activitypub,
    bluesky,
    cloudevents,
    debezium,
    mastodon,
    plain,
    reddit,
    wrappers,
    x,
)

# The first that recognises a record reads it.
ENVELOPES = (cloudevents.ADAPTER, debezium.ADAPTER)
PLATFORMS = (bluesky.ADAPTER, activitypub.ADAPTER, mastodon.ADAPTER, reddit.ADAPTER, x.ADAPTER)
ADAPTERS = (*ENVELOPES, *PLATFORMS, wrappers.ADAPTER, plain.ADAPTER)
BY_NAME = {adapter.name: adapter for adapter in ADAPTERS}

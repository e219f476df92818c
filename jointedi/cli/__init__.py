"""The `jointedi` command: one thin file per command."""

"""Numbers in messages to people."""


def counted(number: int, noun: str) -> str:
    """The noun is singular, and takes a plain s."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

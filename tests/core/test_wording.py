"""Numbers in messages."""

from jointedi_core.wording import counted


def test_only_one_is_singular():
    assert [counted(number, "flag") for number in (0, 1, 1_001)] == ["0 flags", "1 flag", "1,001 flags"]

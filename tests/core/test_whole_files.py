"""A file is replaced whole or not at all."""

import pytest

from jointedi_core.whole_files import replacing


def test_writers_with_one_process_id_may_overlap(tmp_path):
    path = tmp_path / "new folder" / "file"
    with replacing(path) as slow:
        slow.write(b"slow")
        with replacing(path) as quick:
            quick.write(b"quick")
        assert path.read_bytes() == b"quick"
    assert (path.read_bytes(), list(path.parent.iterdir())) == (b"slow", [path])


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    (path := tmp_path / "file").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"old", [path])


def test_the_only_writer_takes_over_the_draft_of_a_killed_one_and_keeps_the_rights(tmp_path):
    (path := tmp_path / "file").touch(0o600)
    (killed := replacing(path, only_writer=True).__enter__()).write(b"half")
    killed.close()
    with replacing(path, only_writer=True) as file:
        file.write(b"whole")
    assert (path.read_bytes(), path.stat().st_mode & 0o777, list(tmp_path.iterdir())) == (b"whole", 0o600, [path])

import errno
import os

import pytest

from spacy_adacomp.saving import replacing, write_files


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    model = tmp_path / "model"
    write_files({model / "old": b"1", tmp_path / ".model.part-1" / "left by a kill": b""})
    with pytest.raises(KeyboardInterrupt), replacing(model) as draft:
        write_files({draft / "new": b"2"})
        raise KeyboardInterrupt
    assert os.listdir(model) == ["old"]
    with replacing(model) as draft:
        write_files({draft / "new": b"2"})
    assert os.listdir(model) == ["new"] and os.listdir(tmp_path) == ["model"]


def test_a_full_disk_names_the_file_and_changes_none(tmp_path, monkeypatch):
    first, second = tmp_path / "first", tmp_path / "second"
    write_files({first: b"old"})

    def write(path, data):
        path.write_text("half")
        if data == b"too much":
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(type(first), "write_bytes", write)
    with pytest.raises(OSError) as caught:
        write_files({first: b"new", second: b"too much"})
    assert caught.value.filename == str(second)
    assert os.listdir(tmp_path) == ["first"] and first.read_bytes() == b"old"


def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "private"
    path.touch(0o600)
    mode = path.stat().st_mode
    write_files({path: b"new"})
    assert path.stat().st_mode == mode

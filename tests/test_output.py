from pathlib import Path

import pytest

from ubss_core import InputError, files


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_interrupted_output_leaves_nothing_and_keeps_what_was_there(tmp_path):
    (tmp_path / "old.txt").write_text("old")
    for target in tmp_path / "old.txt", tmp_path / "new" / "new.txt":
        with pytest.raises(KeyboardInterrupt), files.new_file(target, overwrite=True) as scratch:
            scratch.write_text("half")
            raise KeyboardInterrupt
    assert contents(tmp_path) == {"old.txt": "old"}


@pytest.mark.parametrize("failing_move", range(6))
@pytest.mark.parametrize(("failure", "raised"), [(PermissionError, InputError), (KeyboardInterrupt,) * 2])
def test_a_failed_move_leaves_all_the_old_files(tmp_path, monkeypatch, failing_move, failure, raised):
    """On Windows, a file that a player has open can't be moved."""
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text("old")
    before, moves, replace = contents(tmp_path), [], Path.replace

    def move(origin, target):
        moves.append(origin)
        if len(moves) == failing_move + 1:
            raise failure
        return replace(origin, target)

    monkeypatch.setattr(Path, "replace", move)
    with pytest.raises(raised), files.new_folder(tmp_path, ["*.txt"], overwrite=True) as scratch:
        for name in "bcd":
            (scratch / f"{name}.txt").write_text("new")
    assert contents(tmp_path) == before


def test_a_folder_in_the_way_is_not_replaced(tmp_path):
    (tmp_path / "out.wav").mkdir()
    with pytest.raises(InputError, match="in the way"), files.new_file(tmp_path / "out.wav", overwrite=True):
        pass

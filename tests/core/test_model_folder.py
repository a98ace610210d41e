import json

import numpy as np
import pytest

from oncosift.errors import InputError
from oncosift.model_folder import SavedModel


@pytest.fixture
def folder(tmp_path):
    SavedModel("subtype", {"threshold": 0.25}, {"weights": {"w": np.arange(3.0)}}).write(tmp_path)
    return tmp_path


def edit(folder, change):
    header = json.loads((folder / "model.json").read_text())
    change(header)
    (folder / "model.json").write_text(json.dumps(header))


def test_a_model_comes_back_as_saved(folder):
    saved = SavedModel.read(folder)
    content, parts = saved.content, saved.parts
    assert content == {"threshold": 0.25}
    assert parts["weights"]["w"].tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "weights.npz").write_bytes(b"PK"), "weights.npz.*damaged"),
        (lambda folder: (folder / "weights.npz").unlink(), "weights.npz.*missing"),
        (lambda folder: (folder / "model.json").write_text("[1"), "model.json.*damaged"),
        (lambda folder: (folder / "model.json").unlink(), "no model.json"),
        (lambda folder: edit(folder, lambda header: header["content"].clear()), "model.json.*damaged"),
        (lambda folder: edit(folder, lambda header: header["parts"].clear()), "model.json.*damaged"),
        (lambda folder: edit(folder, lambda header: header.update(format_version=99)), "version 99, newer"),
    ],
)
def test_a_damaged_or_newer_model_is_refused_by_name(folder, damage, message):
    damage(folder)
    with pytest.raises(InputError, match=message):
        SavedModel.read(folder)


def test_objects_are_never_pickled(tmp_path):
    with pytest.raises(ValueError, match="pickle"):
        SavedModel("subtype", {}, {"names": {"a": np.array([{}], dtype=object)}}).write(tmp_path)

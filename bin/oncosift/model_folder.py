"""Model folders: ``model.json`` and plain arrays, so that loading one runs no code."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from oncosift.errors import InputError
from oncosift.hashing import checksum
from oncosift.version import __version__

FORMAT_VERSION = 2

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class SavedModel:
    """A model folder's contents. Each analysis's ``model.py`` makes one, and migrates an old one."""

    analysis: str
    content: dict[str, Any]
    parts: dict[str, Arrays]
    format_version: int = FORMAT_VERSION

    def write(self, folder: Path) -> None:
        """Write ``content`` into ``model.json`` and each part as ``<name>.npz``, with their checksums."""
        folder.mkdir(parents=True, exist_ok=True)
        for name, arrays in self.parts.items():
            np.savez_compressed(folder / f"{name}.npz", allow_pickle=False, **arrays)
        header = {
            "format_version": self.format_version,
            "analysis": self.analysis,
            "oncosift": __version__,
            "parts": {name: checksum(folder / f"{name}.npz") for name in self.parts},
            "content": self.content,
        }
        header["checksum"] = _checksum_of(header)
        (folder / "model.json").write_text(json.dumps(header, indent=1), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self:
        header = _read_header(folder)
        parts = {}
        for name, expected in header["parts"].items():
            path = folder / f"{name}.npz"
            if not path.is_file() or checksum(path) != expected:
                raise _damaged(path)
            with np.load(path, allow_pickle=False) as archive:
                parts[name] = dict(archive)
        return cls(header["analysis"], header["content"], parts, header["format_version"])


def _read_header(folder: Path) -> dict[str, Any]:
    """Read ``model.json``, refusing one that is missing, damaged or newer than this release."""
    path = folder / "model.json"
    if not path.is_file():
        raise InputError(
            f"{folder}: there is no model.json here. Give the model folder of a run, "
            "such as results/repertoire/model or results/subtype/model."
        )
    try:
        header = json.loads(path.read_bytes())
        if header["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{path}: the model has format version {header['format_version']}, newer than version "
                f"{FORMAT_VERSION} that oncosift {__version__} reads. Upgrade oncosift."
            )
        intact = header["checksum"] == _checksum_of(header)
    except (ValueError, KeyError, TypeError):
        intact = False
    if not intact:
        raise _damaged(path)
    return header


def _checksum_of(header: Mapping[str, Any]) -> str:
    covered = [header["analysis"], header["parts"], header["content"]]
    canonical = json.dumps(json.loads(json.dumps(covered)), sort_keys=True)
    return hashlib.sha256(canonical.encode()).hexdigest()


def _damaged(path: Path) -> InputError:
    return InputError(f"{path}: this part of the model is missing or damaged. Copy the model folder again.")

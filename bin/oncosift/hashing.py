"""Keys, seeds and checksums that follow from ids and contents, never from row order."""

import hashlib
import json
import re
import unicodedata
from pathlib import Path


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps([str(part) for part in parts]).encode()).hexdigest()


def task_key(name: str, *context: object) -> str:
    """A name that is safe in commands and file names: an ASCII slug and a hash of name and context."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    slug = re.sub(r"[^A-Za-z0-9]+", "_", plain).strip("_")[:32] or "id"
    return f"{slug}-{_digest(name, *context)[:8]}"


def derive_seed(*parts: object) -> int:
    """A 31-bit seed from the run's seed, a purpose and any ids: ``derive_seed(seed, "fold", patient)``."""
    return int(_digest(*parts)[:8], 16) >> 1


def checksum(path: Path) -> str:
    """The file's SHA-256."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()

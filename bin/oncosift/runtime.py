"""What a process may use of the machine: cores, caches and a GPU."""

import atexit
import gc
import hashlib
import os
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "TF_NUM_INTEROP_THREADS",
    "TF_NUM_INTRAOP_THREADS",
)
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_COMPILED = ("reads", "repertoire", "stats")  # the packages that have Numba functions


def cores() -> int:
    """The cores that Nextflow gave this task, or outside a task those that the process may use."""
    if given := os.environ.get("ONCOSIFT_CPUS"):
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def wants_gpu() -> bool:
    """Whether the ``gpu`` profile asked for a GPU for this task."""
    return os.environ.get("ONCOSIFT_GPU") == "1"


def cache_folder() -> Path:
    """The user's cache, or a private temporary folder in a container with no writable home."""
    folder = user_cache_path("oncosift")
    nearest = next(path for path in (folder, *folder.parents) if os.access(path, os.F_OK))
    if os.access(nearest, os.W_OK):
        return folder
    folder = Path(tempfile.gettempdir(), f"oncosift-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():  # the cache holds code
        raise PermissionError(f"{folder} belongs to another user. Set XDG_CACHE_HOME to a folder of yours.")
    return folder


def prepare() -> None:
    """Set thread limits and cache folders. Call it before importing any numerical library."""
    # Work is shared among tasks and batches of reads. The libraries' own threads would only spin on
    # matrices this small, and make rounding depend on the machine's size.
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    cache = cache_folder()
    folders = {"NUMBA_CACHE_DIR": f"numba/{_compiled_digest()}", "MPLCONFIGDIR": "mpl", "KERAS_HOME": "keras"}
    for variable, name in folders.items():
        os.environ.setdefault(variable, str(cache / name))
    os.environ["MPLBACKEND"] = "agg"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # A short task would spend a quarter of its time looking for garbage among its libraries' objects.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def _compiled_digest() -> str:
    """Numba notices an edit to a function's own file, but not to a constant from another."""
    package = Path(__file__).parent
    sources = sorted(path for name in _COMPILED for path in (package / name).rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:12]

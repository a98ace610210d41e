"""Group signatures in immune receptor repertoires, and survival subtypes in proteomes.

The public names are ``repertoire.analyse``, ``subtype.analyse``, ``load_model`` and ``InputError``.
"""

from typing import TYPE_CHECKING

from oncosift import repertoire, subtype
from oncosift.errors import InputError
from oncosift.version import __version__

if TYPE_CHECKING:
    from os import PathLike

    from oncosift.api import Model

__all__ = ["InputError", "__version__", "load_model", "repertoire", "subtype"]


def load_model(folder: "str | PathLike[str]") -> "Model":
    """Open the model folder of a run or of ``Result.write``, from this release or any earlier one."""
    from oncosift.api import Model

    return Model.read(folder)

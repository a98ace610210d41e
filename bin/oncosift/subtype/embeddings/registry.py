"""The embeddings, by the names that users give them."""

import re

from oncosift.errors import Faults, InputError
from oncosift.settings.subtype import Embeddings
from oncosift.subtype.embeddings.autoencoder import Autoencoder
from oncosift.subtype.embeddings.base import Embedding
from oncosift.subtype.embeddings.guided import Guided
from oncosift.subtype.embeddings.manifold import Umap
from oncosift.subtype.embeddings.pca import Pca

_KINDS: list[type[Embedding]] = [Pca, Autoencoder, Umap, Guided]
METHODS = {kind.method: kind for kind in _KINDS}

_SIZE = r"[1-9][0-9]{0,3}"


def parse_embedding(text: str, option: str = "--embedding") -> Embedding:
    """Read ``pca``, ``pca:44`` or ``autoencoder:500-50-500``."""
    method, colon, size = (part.strip() for part in text.lower().partition(":"))
    if method not in METHODS:
        raise InputError(f"{option} {text}: there is no such embedding. Choose from {', '.join(METHODS)}.")
    kind = METHODS[method]
    if not colon:
        return kind(kind.default_size)
    if not re.fullmatch(f"{_SIZE}(-{_SIZE}-{_SIZE})*" if kind.network else _SIZE, size):
        rule = "an odd number of layer widths" if kind.network else "one whole number"
        example = kind(kind.default_size).size_text
        raise InputError(
            f"{option} {text}: the size must be {rule} from 1 to 9999, as in {method}:{example}."
        )
    return kind(tuple(map(int, size.split("-"))))


def requested_embeddings(settings: Embeddings) -> list[Embedding]:
    """``--embedding``, then each different one in ``--compare``."""
    faults, found = Faults(), []
    with faults.collect():
        found.append(parse_embedding(settings.embedding))
    compare = settings.compare
    if compare is None:
        compare = ("guided",)
    for text in () if [text.lower() for text in compare] == ["none"] else compare:
        with faults.collect():
            found.append(parse_embedding(text, "--compare"))
    faults.raise_any()
    return list(dict.fromkeys(found))

"""What an embedding is."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from oncosift.hashing import derive_seed
from oncosift.settings.subtype import Embeddings, EmbedStage, Training
from oncosift.subtype.split import Split


@dataclass(frozen=True)
class Embedding(ABC):
    """A method and its size, which is one number unless the method is a ``network`` of layers.

    A network is fitted from several seeds, on a GPU if there is one. The discovery p-values of a method
    that ``sees_survival`` are void.
    """

    size: tuple[int, ...]

    method: ClassVar[str]
    default_size: ClassVar[tuple[int, ...]]
    network: ClassVar[bool] = False
    sees_survival: ClassVar[bool] = False

    @property
    def name(self) -> str:
        """As users write it."""
        return self.method if self.size == self.default_size else f"{self.method}:{self.size_text}"

    @property
    def size_text(self) -> str:
        return "-".join(map(str, self.size))

    def members(self, settings: Embeddings) -> int:
        """How many fits are pooled in each split."""
        return settings.autoencoder_seeds if self.network else 1

    def work(self, samples: int, features: int, training: Training) -> float:
        """Roughly the multiplications in one fit, if they are worth spreading over tasks."""
        return 0

    @abstractmethod
    def describe(self, members: int, training: Training) -> str:
        """A sentence for the report's methods."""

    @abstractmethod
    def embed(self, split: Split, seeds: Sequence[int], training: Training) -> list[np.ndarray]:
        """For each seed, the training samples' coordinates."""

    def points(self, split: Split, members: Iterable[int], settings: EmbedStage) -> dict[str, np.ndarray]:
        """The coordinates from each of these fits, under the name ``<split>.<member>``."""
        seeds = {member: derive_seed(settings.seed, self.name, split.name, member) for member in members}
        fits = zip(seeds, self.embed(split, list(seeds.values()), settings), strict=True)
        return {f"{split.name}.{member}": fit.astype(np.float32) for member, fit in fits}

"""Parameters of subtype discovery and classification."""

from oncosift.settings.base import Group, Text, param


class Embeddings(Group):
    embedding: Text = param("autoencoder", "autoencoder, pca, umap or guided, with an optional size.")


class SubtypeMethod(Embeddings):
    """Every parameter of this module."""

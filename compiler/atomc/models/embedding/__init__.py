"""Turns texts into vectors, with a local ONNX model or through a server. A long text is split, never truncated."""

from functools import cache

from atomc.models.embedding.embedder import Embedder
from atomc.models.embedding.local import LocalEmbedder
from atomc.models.embedding.model import EmbeddingModel
from atomc.models.embedding.remote import RemoteEmbedder

#: A local model is loaded once in a process.
local_embedder = cache(LocalEmbedder)


def load_embedder(model: EmbeddingModel, base_url: str | None = None, threads: int = 0) -> Embedder:
    """Return the embedder for a model. `threads` is 0 for every core."""
    return local_embedder(model, threads) if model.runner == "onnx" else RemoteEmbedder(model, base_url)

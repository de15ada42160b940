"""Gets vectors from Ollama or an OpenAI-compatible server."""

import contextlib
from typing import Any

from atomc.models.embedding.embedder import Embedder, TooLongError, Vectors
from atomc.models.embedding.model import EmbeddingModel
from atomc.models.server import RefusedError, Server, TransientError, with_retries

_TIMEOUT_SECONDS = 300


class RemoteEmbedder(Embedder):
    def __init__(self, model: EmbeddingModel, base_url: str | None) -> None:
        super().__init__(model)
        # The key is not sent to an address that comes only from a store, since the store may be anyone's.
        url = None if model.runner == "ollama" else base_url or model.url
        self._server = Server(url, _TIMEOUT_SECONDS, sends_key=url is None or bool(base_url))
        #: The smallest batch that the server has refused.
        self._refused_size: int | None = None

    def __del__(self) -> None:
        with contextlib.suppress(AttributeError):
            self._server.close()

    def _run(self, texts: list[str]) -> Vectors:
        if self._refused_size and len(texts) >= self._refused_size:
            raise TooLongError("the batch is too large")
        reply = self._request(texts)
        with contextlib.suppress(LookupError, TypeError, ValueError, AttributeError):
            if self._server.is_ollama:
                rows = reply["embeddings"]
            else:
                rows = [row["embedding"] for row in sorted(reply["data"], key=lambda row: row.get("index", 0))]
            vectors: Vectors = self._numpy.array(rows, "f4")
            is_complete = vectors.ndim == 2 and len(vectors) == len(texts) and vectors.size
            if is_complete and self._numpy.isfinite(vectors).all():
                return vectors
        raise self._server.failure(f"did not answer with one vector for each text, for the model `{self._model.name}`")

    def _request(self, texts: list[str]) -> Any:
        server, body = self._server, {"model": self._model.name, "input": texts}

        def post() -> Any:
            try:
                if server.is_ollama:
                    # By default, Ollama silently truncates a long input. OpenAI's API has no such switch.
                    return server.post("/api/embed", body | {"truncate": False})
                return server.post("/embeddings", body)
            except (RefusedError, TransientError) as error:
                if error.is_about_length:
                    raise TooLongError(str(error)) from None
                if isinstance(error, RefusedError) and len(texts) > 1:
                    # Servers word their batch limits in many ways, so any refused batch is tried again in halves.
                    self._refused_size = len(texts)
                    raise TooLongError(str(error)) from None
                raise

        try:
            return with_retries(post)
        except (RefusedError, TransientError) as error:
            raise server.gave_up(error, self._model.name) from None

"""Turning texts into vectors, with a local ONNX model or through a server. A text is split, never truncated."""

import contextlib
import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from atomc.models.server import RefusedError, Server, TransientError, with_retries
from atomc.models.tokens.hub import model_file
from atomc.support.config import DEFAULT_TOKENIZER
from atomc.support.diagnostics import ConfigError, diagnose
from atomc.support.extras import require
from atomc.support.files.stamps import content_stamp
from atomc.support.workers import executors

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

#: One row for each text, each of length 1.
Vectors: TypeAlias = "NDArray[np.float32]"

OLLAMA = "ollama:"
_USUAL_WINDOW = 512
_TIMEOUT_SECONDS = 300
_ONNX_FILES = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx")
#: A text of fewer characters than this is not refused for its length.
_SHORT = 32


class TooLongError(Exception):
    """Some text of a batch does not fit the model's window."""


class EmbeddingModel(NamedTuple):
    """All that decides what vector a text gets. A store keeps it, so that queries are embedded alike."""

    name: str
    #: `onnx`, `ollama` or `openai`.
    runner: str
    #: As `tokens.load` takes it, and the most tokens that the model reads.
    tokenizer: str
    window: int
    query_prefix: str = ""
    passage_prefix: str = ""
    #: For `openai`: the server's address, without any secret.
    url: str = ""
    #: For `onnx`: the model's file, a mark of its content, and `mean` or `cls`.
    file: str = ""
    mark: str = ""
    pooling: str = ""


def resolve(
    name: str, base_url: str | None, tokenizer: str | None, window: int | None, prefixes: Sequence[str]
) -> EmbeddingModel:
    """What `--embed` and its options mean. A local model is fetched now, if it must be."""
    if name.startswith(OLLAMA) or (base_url and not Path(name).is_dir()):
        model = EmbeddingModel(
            name.removeprefix(OLLAMA), "ollama", tokenizer or DEFAULT_TOKENIZER, window or _USUAL_WINDOW, *prefixes[:2]
        )
        if name.startswith(OLLAMA):
            return model
        with contextlib.closing(Server(base_url, _TIMEOUT_SECONDS)) as server:
            return model._replace(runner="openai", url=server.name)
    require("onnxruntime", extra="embed", purpose="an embedding model")
    name = str(Path(name).resolve()) if Path(name).is_dir() else name
    model_file(name, "tokenizer.json")
    file = next((file for file in _ONNX_FILES if _has(name, file)), None)
    if not file:
        raise ConfigError(diagnose("config", f"the model `{name}` has no {' or '.join(_ONNX_FILES[:2])}"))
    limits = [
        _setting(name, "tokenizer_config.json", "model_max_length"),
        _setting(name, "config.json", "max_position_embeddings"),
    ]
    own = int(
        min(
            (limit for limit in limits if isinstance(limit, int | float) and limit < 1e6),
            default=window or _USUAL_WINDOW,
        )
    )
    pooling = "cls" if _setting(name, "1_Pooling/config.json", "pooling_mode_cls_token") else "mean"
    model = EmbeddingModel(name, "onnx", f"hf:{name}", min(own, window or own), *prefixes[:2])
    return model._replace(file=file, mark=content_stamp(model_file(name, file)), pooling=pooling)


def _has(model: str, file: str) -> bool:
    with contextlib.suppress(ConfigError):
        return bool(model_file(model, file, is_announced=file.endswith(".onnx")))
    return False


def _setting(model: str, file: str, key: str) -> Any:
    with contextlib.suppress(ValueError, AttributeError):
        return json.loads(model_file(model, file).read_bytes()).get(key) if _has(model, file) else None
    return None


class Embedder(ABC):
    def __init__(self, model: EmbeddingModel) -> None:
        self._model = model
        self._numpy = require("numpy", extra="embed", purpose="an embedding model")

    def query(self, text: str) -> Vectors:
        return self._fitted([text], self._model.query_prefix)[0]  # type: ignore[no-any-return]

    def passages(self, texts: Sequence[str], batch_size: int) -> Vectors:
        """A batch is of texts of like length, since each is padded to its longest."""
        order = sorted(range(len(texts)), key=lambda at: len(texts[at]))
        batches = executors.batches([texts[at] for at in order], batch_size)
        vectors: Vectors = self._numpy.concatenate(
            [self._fitted(batch, self._model.passage_prefix) for batch in batches]
        )
        return vectors[self._numpy.argsort(order)]  # type: ignore[no-any-return]

    def _fitted(self, texts: Sequence[str], prefix: str) -> Vectors:
        """A text that is too long is embedded in halves, and gets their mean."""
        numpy = self._numpy
        try:
            vectors = self._raw([prefix + text for text in texts])
        except TooLongError as error:
            if len(texts) > 1:
                parts = (texts[: len(texts) // 2], texts[len(texts) // 2 :])
                return numpy.concatenate([self._fitted(part, prefix) for part in parts])  # type: ignore[no-any-return]
            text = texts[0]
            if len(text) < _SHORT:
                raise ConfigError(
                    diagnose("config", f"the model `{self._model.name}` takes not even a few words: {error}")
                ) from None
            middle = text.rfind(" ", len(text) // 4, len(text) // 2 + 1) + 1 or len(text) // 2
            vectors = self._fitted([text[:middle], text[middle:]], prefix).mean(0, keepdims=True)
        unit: Vectors = (vectors / numpy.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)).astype("<f4")
        return unit

    @abstractmethod
    def _raw(self, texts: list[str]) -> Vectors: ...


class _Onnx(Embedder):
    def __init__(self, model: EmbeddingModel, threads: int) -> None:
        super().__init__(model)
        runtime, tokenizers = (
            require(it, extra="embed", purpose="an embedding model") for it in ("onnxruntime", "tokenizers")
        )
        options, path = runtime.SessionOptions(), model_file(model.name, model.file)
        # Threads that spin while they wait would take the core from the search that follows.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.intra_op_num_threads, options.log_severity_level = threads, 4
        if content_stamp(path) != model.mark:
            raise ConfigError(
                diagnose("config", f"the model `{model.name}` has changed", hint="index again with `--embed`")
            )
        try:
            self._tokenizer = tokenizers.Tokenizer.from_file(str(model_file(model.name, "tokenizer.json"))).compile()
            self._session = runtime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
        except Exception as error:  # Each of onnxruntime's errors derives from Exception alone.
            raise ConfigError(diagnose("config", f"cannot load the model `{model.name}`: {error}")) from None

    def _raw(self, texts: list[str]) -> Vectors:
        rows = [
            self._tokenizer.encode(it, encode_special_tokens=True, padding=None, truncation=None).ids for it in texts
        ]
        if (longest := max(map(len, rows))) > self._model.window:
            raise TooLongError(f"its window is {self._model.window} tokens")
        ids, mask, types = self._numpy.zeros((3, len(rows), max(1, longest)), "int64")
        for at, row in enumerate(rows):
            ids[at, : len(row)], mask[at, : len(row)] = row, 1
        known = {"input_ids": ids, "attention_mask": mask, "token_type_ids": types}
        outputs = [it.name for it in self._session.get_outputs()]
        try:
            inputs = {it.name: known[it.name] for it in self._session.get_inputs()}
            [states] = self._session.run(
                ["sentence_embedding" if "sentence_embedding" in outputs else outputs[0]], inputs
            )
        except Exception as error:
            raise ConfigError(
                diagnose("config", f"the model `{self._model.name}` does not embed text: {error}")
            ) from None
        vectors: Vectors = states
        if states.ndim == 3:
            vectors = states[:, 0] if self._model.pooling == "cls" else (states * mask[..., None].astype("f4")).sum(1)
        return vectors


class _Served(Embedder):
    def __init__(self, model: EmbeddingModel, base_url: str | None) -> None:
        super().__init__(model)
        # An address that only a store gives gets no key, as the store may be anyone's.
        url = None if model.runner == "ollama" else base_url or model.url
        self._server = Server(url, _TIMEOUT_SECONDS, sends_key=url is None or bool(base_url))

    def _raw(self, texts: list[str]) -> Vectors:
        reply, server = self._reply(texts), self._server
        try:
            if server.is_ollama:
                rows = reply["embeddings"]
            else:
                rows = [row["embedding"] for row in sorted(reply["data"], key=lambda row: row.get("index", 0))]
            vectors: Vectors = self._numpy.array(rows, "f4")
            if (
                vectors.ndim == 2
                and len(vectors) == len(texts)
                and vectors.size
                and self._numpy.isfinite(vectors).all()
            ):
                return vectors
        except (LookupError, TypeError, ValueError, AttributeError):
            pass
        raise server.failure(f"did not answer with one vector for each text, for the model `{self._model.name}`")

    def _reply(self, texts: list[str]) -> Any:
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
                raise

        try:
            return with_retries(post)
        except (RefusedError, TransientError) as error:
            raise server.gave_up(error, self._model.name) from None

    def __del__(self) -> None:
        with contextlib.suppress(AttributeError):
            self._server.close()


def embedder(model: EmbeddingModel, base_url: str | None = None, threads: int = 0) -> Embedder:
    """`threads` is 0 for every core. A local model is loaded once in a process."""
    return _local(model, threads) if model.runner == "onnx" else _Served(model, base_url)


_local = cache(_Onnx)

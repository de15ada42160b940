"""Counting tokens. Every count in atomc goes through a `Tokenizer`."""

from typing import Protocol

from atomc.support.config import DEFAULT_TOKENIZER


class Tokenizer(Protocol):
    @property
    def name(self) -> str:
        """How output names it: never by path, and with a hash where the name alone does not fix the vocabulary."""

    def count(self, text: str) -> int:
        """The tokens in exactly this text. Special tokens are neither added nor recognised."""


class Estimate:
    """3.5 characters a token: no vocabulary, and no promise."""

    name = "estimate"

    def count(self, text: str) -> int:
        return -(-len(text) * 2 // 7)


_loaded: dict[str, Tokenizer] = {}


def load(name: str) -> Tokenizer:
    """The tokenizer for `estimate`, a tiktoken encoding's name, or `hf:NAME_OR_PATH`."""
    if name.startswith("hf:"):
        from atomc.models.tokens.huggingface import HuggingFace

        return HuggingFace(name[3:])
    if name not in _loaded:
        _loaded[name] = _named(name)
    return _loaded[name]


def load_in_full(name: str) -> None:
    """Load now what the shipped tokenizer loads only for much text, so that processes which are forked share it."""
    if name == DEFAULT_TOKENIZER:
        from atomc.models.tokens.o200k import encoding

        encoding()


def _named(name: str) -> Tokenizer:
    if name == Estimate.name:
        return Estimate()
    from atomc.models.tokens.o200k import O200k
    from atomc.models.tokens.openai import Tiktoken

    return O200k() if name == DEFAULT_TOKENIZER else Tiktoken(name)

"""Counting tokens. Every count in atomc goes through a `Tokenizer`."""

from functools import cache
from typing import Protocol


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


def load(name: str) -> Tokenizer:
    """The tokenizer for `estimate`, a tiktoken encoding's name, or `hf:NAME_OR_PATH`."""
    if name.startswith("hf:"):
        from atomc.tokens.huggingface import HuggingFace

        return HuggingFace(name[3:])
    return _named(name)


@cache
def _named(name: str) -> Tokenizer:
    if name == Estimate.name:
        return Estimate()
    from atomc.tokens.openai import Tiktoken

    return Tiktoken(name)

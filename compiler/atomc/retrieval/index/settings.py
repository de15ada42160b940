"""How a store's documents are chunked and embedded."""

import json
from typing import NamedTuple

from atomc.documents.budget import Sizes
from atomc.documents.chunking import Chunking
from atomc.models import tokens
from atomc.models.embedding import EmbeddingModel

#: Room for the tokens that a model puts around every text, such as `[CLS]` and `[SEP]`.
_SPECIAL_TOKENS = 2


class Settings(NamedTuple):
    """What one generation of a store was made with."""

    chunking: Chunking
    model: EmbeddingModel | None = None

    def as_text(self) -> str:
        chunking = self.chunking._asdict() | {"sizes": self.chunking.sizes._asdict()}
        return json.dumps({"chunking": chunking, "model": self.model and self.model._asdict()})

    @classmethod
    def from_text(cls, text: str) -> "Settings":
        chunking, model = map(json.loads(text).get, ("chunking", "model"))
        chunking |= {"sizes": Sizes(**chunking["sizes"]), "skip": tuple(chunking["skip"])}
        return cls(Chunking(**chunking), model and EmbeddingModel(**model))

    def fitted(self) -> Chunking:
        """The chunking, within the model's window."""
        if not self.model:
            return self.chunking
        prefix = tokens.load(self.model.tokenizer).count(self.model.passage_prefix) if self.model.passage_prefix else 0
        room, sizes = max(1, self.model.window - _SPECIAL_TOKENS - prefix), self.chunking.sizes
        if not self.chunking.adaptive and sizes.budget().maximum <= room:
            return self.chunking
        if not (self.chunking.adaptive or sizes.target or sizes.max_tokens):
            sizes = sizes._replace(target=room * 2 // 3)
        return self.chunking._replace(sizes=sizes.within(room))


def completed(asked: Settings, tokenizer: str | None, stored: Settings | None) -> Settings:
    """What a run asked for, with the store's settings for all that it left out. `tokenizer` is the flag's."""
    chunking, model = asked
    if stored:
        chunking = chunking.or_else(stored.chunking)
        tokenizer = tokenizer or (stored.chunking.tokenizer if model == stored.model else None)
    chunking = chunking._replace(tokenizer=tokenizer or (model.tokenizer if model else chunking.tokenizer))
    chunking.count("")  # A tokenizer that cannot be had is reported before the store is touched.
    return Settings(chunking, model)

"""Asking a chat model for JSON of a given schema, in either API's words."""

import base64
from collections.abc import Sequence
from typing import Any, NamedTuple

from atomc.models.server import RefusedError, Server


class Message(NamedTuple):
    role: str
    text: str
    #: A PNG.
    image: bytes = b""


class Chat:
    def __init__(self, server: Server, model: str, window: int) -> None:
        """`window` is the most tokens that a request and its reply will have. Ollama's default would cut them."""
        self.server = server
        self.model = model
        self._window = window
        #: The parameters that this server has refused, as OpenAI's reasoning models do.
        self._refused: set[str] = set()

    def reply(self, messages: Sequence[Message], name: str, schema: dict[str, Any], most_tokens: int) -> str:
        """The model's text, or "" if the server's reply has none."""
        if self.server.is_ollama:
            options = {"temperature": 0, "num_ctx": self._window, "num_predict": most_tokens}
            body = {"messages": [*map(_for_ollama, messages)], "format": schema, "options": options}
            reply = self.server.post("/api/chat", {"model": self.model, "stream": False, "think": False, **body})
            return _text(reply, "message", "content")
        form = {"type": "json_schema", "json_schema": {"name": name, "strict": True, "schema": schema}}
        while True:
            optional = {
                key: it for key, it in (("temperature", 0), ("max_tokens", most_tokens)) if key not in self._refused
            }
            body = {"messages": [*map(_for_openai, messages)], "response_format": form}
            try:
                reply = self.server.post("/chat/completions", {"model": self.model, **body, **optional})
            except RefusedError as error:
                if not (named := {key for key in optional if key in str(error)}):
                    raise
                self._refused |= named
            else:
                return _text(reply, "choices", 0, "message", "content")


def _for_ollama(message: Message) -> dict[str, Any]:
    images = {"images": [base64.b64encode(message.image).decode()]} if message.image else {}
    return {"role": message.role, "content": message.text, **images}


def _for_openai(message: Message) -> dict[str, Any]:
    if not message.image:
        return {"role": message.role, "content": message.text}
    image = {"url": "data:image/png;base64," + base64.b64encode(message.image).decode()}
    parts = [{"type": "text", "text": message.text}, {"type": "image_url", "image_url": image}]
    return {"role": message.role, "content": parts}


def _text(reply: Any, *path: str | int) -> str:
    try:
        for step in path:
            reply = reply[step]
    except (LookupError, TypeError):
        return ""
    return reply if isinstance(reply, str) else ""

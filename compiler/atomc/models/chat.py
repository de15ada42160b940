"""Asking a chat model for JSON of a given schema, in either API's words."""

import base64
from collections.abc import Sequence
from typing import Any, NamedTuple

from atomc.models.server import RefusedError, Server, TransientError

#: What a model gets besides its answer's tokens, once it has shown that it thinks before it answers.
_THINKING_TOKENS = 6000


class Message(NamedTuple):
    role: str
    text: str
    #: A PNG.
    image: bytes = b""


class Chat:
    def __init__(self, server: Server, model: str, window: int) -> None:
        """`window` is the most tokens that a request and its answer will have. Ollama's default would cut them."""
        self.server = server
        self.model = model
        self._window = window
        self._thinks = False
        #: The parameters that this server has refused, as OpenAI's reasoning models do.
        self._refused: set[str] = set()

    def reply(self, messages: Sequence[Message], name: str, schema: dict[str, Any], most_tokens: int) -> str:
        """The model's text, without its thoughts. Raises `TransientError` if there is none."""
        ask = self._from_ollama if self.server.is_ollama else self._from_openai
        thinks = self._thinks
        text, ending = ask(messages, name, schema, most_tokens, thinks)
        # Thoughts count towards the limit, and some models cannot turn them off.
        if not thinks and (not _answer(text) or (ending == "length" and "{" not in text)):
            self._thinks = True
            text, _ = ask(messages, name, schema, most_tokens, True)
        if not _answer(text):
            raise TransientError("its reply has no answer")
        return _answer(text)

    def _from_ollama(
        self, messages: Sequence[Message], _name: str, schema: dict[str, Any], most_tokens: int, thinks: bool
    ) -> tuple[str, str]:
        spare = _THINKING_TOKENS * thinks
        options = {"temperature": 0, "num_ctx": self._window + spare, "num_predict": most_tokens + spare}
        body = {"messages": [*map(_for_ollama, messages)], "format": schema, "options": options, "stream": False}
        reply = self._post("/api/chat", body, {"think": "low" if thinks else False})
        return _text(reply, "message", "content"), _text(reply, "done_reason")

    def _from_openai(
        self, messages: Sequence[Message], name: str, schema: dict[str, Any], most_tokens: int, thinks: bool
    ) -> tuple[str, str]:
        form = {"type": "json_schema", "json_schema": {"name": name, "strict": True, "schema": schema}}
        body = {"messages": [*map(_for_openai, messages)], "response_format": form}
        optional = {"temperature": 0, "max_tokens": most_tokens + _THINKING_TOKENS * thinks}
        reply = self._post("/chat/completions", body, optional)
        return _text(reply, "choices", 0, "message", "content"), _text(reply, "choices", 0, "finish_reason")

    def _post(self, path: str, body: dict[str, Any], optional: dict[str, Any]) -> Any:
        while True:
            optional = {key: value for key, value in optional.items() if key not in self._refused}
            try:
                return self.server.post(path, {"model": self.model, **body, **optional})
            except RefusedError as error:
                if not (named := {key for key in optional if key in str(error)}):
                    raise
                self._refused |= named


def _answer(text: str) -> str:
    """Some servers leave the thoughts in the text, with or without the tag that opens them."""
    text = text.strip()
    if text.startswith("<think>") or ("</think>" in text and not text.startswith(("{", "`"))):
        return text.partition("</think>")[2].strip()
    return text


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

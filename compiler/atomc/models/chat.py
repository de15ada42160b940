"""Asking a chat model for JSON that fits a schema, through Ollama's API or OpenAI's."""

import base64
from collections.abc import Sequence
from typing import Any, NamedTuple

from atomc.models.server import RefusedError, Server, TransientError

#: The extra tokens allowed for reasoning, once a model has shown that it reasons before it answers.
_THINKING_TOKENS = 6000


class Message(NamedTuple):
    role: str
    text: str
    #: A PNG.
    image: bytes = b""


class _Completion(NamedTuple):
    text: str
    finish_reason: str


class Chat:
    def __init__(self, server: Server, model: str, window: int) -> None:
        """`window` is the most tokens in a request plus its answer. Ollama's default window would truncate them."""
        self.server = server
        self.model = model
        self._window = window
        self._thinks = False
        #: The parameters that this server has refused, as OpenAI's reasoning models do.
        self._refused: set[str] = set()

    def reply(self, messages: Sequence[Message], name: str, schema: dict[str, Any], max_tokens: int) -> str:
        """Return the model's answer, without its reasoning. Raises `TransientError` if there is none."""
        ask = self._from_ollama if self.server.is_ollama else self._from_openai
        thinks = self._thinks
        text, finish_reason = ask(messages, name, schema, max_tokens, thinks)
        # Reasoning counts towards the token limit, and some models cannot turn it off.
        if not thinks and (not _answer(text) or (finish_reason == "length" and "{" not in text)):
            self._thinks = True
            text, _ = ask(messages, name, schema, max_tokens, True)
        if not _answer(text):
            raise TransientError("its reply has no answer")
        return _answer(text)

    def _from_ollama(
        self, messages: Sequence[Message], _name: str, schema: dict[str, Any], max_tokens: int, thinks: bool
    ) -> _Completion:
        spare = _THINKING_TOKENS if thinks else 0
        options = {"temperature": 0, "num_ctx": self._window + spare, "num_predict": max_tokens + spare}
        body = {"messages": [*map(_for_ollama, messages)], "format": schema, "options": options, "stream": False}
        reply = self._post("/api/chat", body, {"think": "low" if thinks else False})
        return _Completion(_text(reply, "message", "content"), _text(reply, "done_reason"))

    def _from_openai(
        self, messages: Sequence[Message], name: str, schema: dict[str, Any], max_tokens: int, thinks: bool
    ) -> _Completion:
        form = {"type": "json_schema", "json_schema": {"name": name, "strict": True, "schema": schema}}
        body = {"messages": [*map(_for_openai, messages)], "response_format": form}
        optional = {"temperature": 0, "max_tokens": max_tokens + (_THINKING_TOKENS if thinks else 0)}
        reply = self._post("/chat/completions", body, optional)
        choice = ("choices", 0)
        return _Completion(_text(reply, *choice, "message", "content"), _text(reply, *choice, "finish_reason"))

    def _post(self, path: str, body: dict[str, Any], optional: dict[str, Any]) -> Any:
        """Send a request, dropping each `optional` parameter that the server rejects by name."""
        while True:
            optional = {key: value for key, value in optional.items() if key not in self._refused}
            try:
                return self.server.post(path, {"model": self.model, **body, **optional})
            except RefusedError as error:
                if not (named := {key for key in optional if key in str(error)}):
                    raise
                self._refused |= named


def _answer(text: str) -> str:
    """Remove the reasoning that some servers leave in the text, with or without its opening tag."""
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
    """Return the string at a path in a JSON reply, or an empty string if there is none."""
    try:
        for step in path:
            reply = reply[step]
    except (LookupError, TypeError):
        return ""
    return reply if isinstance(reply, str) else ""

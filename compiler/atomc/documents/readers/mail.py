"""The text of a mail message. MIME is decoded before anything is cleaned."""

import email
import email.errors
import email.header
import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterator
from email.message import Message

from atomc.documents.document import Document, Raw
from atomc.documents.readers.cleaning import clean
from atomc.documents.readers.decoding import decode

_FORWARD = re.compile(r"\s*(?:fwd?|wg|tr|rv)\s*:", re.IGNORECASE)
_SOFT_BREAK = re.compile(r"(?m)^(?!>|-- \r?$)(.*) \r?\n(?=[^\r\n>])")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


class EncryptedError(Exception):
    """There is text, but not for us."""


def read_message(raw: Raw, steps: Collection[str], tally: Counter[str]) -> Document:
    """`tally` counts what each step removed, and under `attachments` the files that were passed over."""
    data = raw.data
    if data[:2] in (b"\xff\xfe", b"\xfe\xff") or data.startswith(b"\xef\xbb\xbf"):
        data = decode(data).text.encode()
    # The older policy is five times as fast, and never raises on a malformed header.
    message = email.message_from_bytes(data.lstrip(b"\r\n") if b"\n" in data else data.replace(b"\r", b"\n"))
    if message.get_content_type() in _ENCRYPTED:
        raise EncryptedError
    subject = _header(message, "Subject")
    # What a forward quotes is what it has to say.
    steps = set(steps) - ({"quotes", "signatures"} if _FORWARD.match(subject) else set())
    parts = list(_text_parts(message, tally))
    text = "\n\n".join(filter(str.strip, (_text(part, steps, tally) for part in parts)))
    message_id = _header(message, "Message-ID") or (
        f"sha256:{hashlib.sha256(data).hexdigest()[:24]}" if raw.line else None
    )
    is_html = any(part.get_content_subtype() == "html" for part in parts)
    envelope = " ".join(filter(None, (_header(message, name) for name in ("From", "To", "Cc", "Date"))))
    return Document(raw.source, text or subject, is_html, subject if text else "", message_id, envelope=envelope)


def _header(message: Message, name: str) -> str:
    value = message.get(name, "")
    try:
        parts = email.header.decode_header(value if not isinstance(value, str) else re.sub(r"\r?\n[ \t]+", " ", value))
    except email.errors.HeaderParseError:
        parts = [(str(value), None)]
    words = "".join(part if isinstance(part, str) else decode(part, charset).text for part, charset in parts)
    return " ".join(words.split())[:2000]


def _text_parts(part: Message, tally: Counter[str]) -> Iterator[Message]:
    if part.is_multipart():
        children = [child for child in part.get_payload() if isinstance(child, Message)]
        if part.get_content_subtype() != "alternative":
            yield from (found for child in children for found in _text_parts(child, tally))
            return
        choices = [found for child in children if (found := list(_text_parts(child, Counter())))]
        sizes = [sum(len(str(it.get_payload()).strip()) for it in choice) for choice in choices]
        # The plain form comes first, but is often a stub that points to the other.
        is_stub = len(choices) > 1 and (not sizes[0] or (sizes[0] < 200 and sizes[-1] > 20 * sizes[0] + 1000))
        is_stub |= (
            len(choices) > 1
            and sizes[0] < 200
            and bool(re.search("(?i)html|browser", str(choices[0][0].get_payload())))
        )
        yield from choices[-1 if is_stub else 0] if choices else ()
    elif part.get_content_disposition() != "attachment" and (
        part.get_content_type() in ("text/plain", "text/html", "text/markdown")
        or part.get_content_maintype() == "multipart"
    ):
        yield part
    else:
        tally["attachments"] += 1


def _text(part: Message, steps: set[str], tally: Counter[str]) -> str:
    payload = part.get_payload(decode=True)
    data = payload if isinstance(payload, bytes) else b""
    if part.get_content_subtype() == "html" and "html" in steps:
        from atomc.documents.readers.html import declared_charset, html_text

        text = html_text(decode(data, part.get_content_charset() or declared_charset(data)).text, steps, tally)
        return clean(text, steps - {"html"}, tally)
    text = decode(data, part.get_content_charset()).text
    if str(part.get_param("format", "")).lower() == "flowed":
        space = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
        text = _SOFT_BREAK.sub(lambda line: line[1] + space, text)
    return clean(text, steps, tally, is_mail=True)

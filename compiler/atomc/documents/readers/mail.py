"""Extracting the text of a mail message. MIME is decoded before anything is cleaned."""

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
from atomc.documents.readers.replies import may_be_forward
from atomc.language.kinds.reader import ReadError

#: The steps that do not apply to a forwarded message, whose quoted text is the content.
_REPLY_STEPS = {"quotes", "signatures"}
_SOFT_BREAK = re.compile(r"(?m)^(?!>|-- \r?$)(.*) \r?\n(?=[^\r\n>])")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
#: The ASN.1 identifier of PKCS #7 signed data, which wraps the text without encrypting it.
_SIGNED_DATA = bytes.fromhex("06092a864886f70d010702")


def read_message(raw: Raw, steps: Collection[str], tally: Counter[str]) -> Document:
    """Return a message's text. Adds to `tally` the characters that each step removed, and the `attachments`."""
    data = raw.data
    if data[:2] in (b"\xff\xfe", b"\xfe\xff") or data.startswith(b"\xef\xbb\xbf"):
        data = decode(data).text.encode()
    # The default `compat32` policy is five times as fast as the newer one, and never raises on a bad header.
    message = email.message_from_bytes(data.lstrip(b"\r\n") if b"\n" in data else data.replace(b"\r", b"\n"))
    if message.get_content_type() in _ENCRYPTED:
        if _SIGNED_DATA in _payload(message)[:32]:
            raise ReadError("this message is wrapped in an opaque S/MIME signature; save it as clear-signed or as text")
        raise ReadError("this message is encrypted")
    subject = _header(message, "Subject")
    parts = list(_text_parts(message, tally))
    text = "\n\n".join(filter(str.strip, (_text(part, subject, set(steps), tally) for part in parts)))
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
        if part.get_content_subtype() == "alternative":
            yield from _best_alternative(children)
        else:
            for child in children:
                yield from _text_parts(child, tally)
    elif part.get_content_disposition() != "attachment" and (
        part.get_content_type() in ("text/plain", "text/html", "text/markdown")
        or part.get_content_maintype() == "multipart"
    ):
        yield part
    else:
        tally["attachments"] += 1


def _best_alternative(alternatives: list[Message]) -> list[Message]:
    """Return the text parts of the first (plain) alternative, or of the last if the first only points to it."""
    choices = [parts for alternative in alternatives if (parts := list(_text_parts(alternative, Counter())))]
    if not choices:
        return []
    first, last = (sum(len(str(it.get_payload()).strip()) for it in parts) for parts in (choices[0], choices[-1]))
    mentions_html = first < 200 and re.search("(?i)html|browser", str(choices[0][0].get_payload()))
    is_stub = not first or mentions_html or (first < 200 and last > 20 * first + 1000)
    return choices[-1] if is_stub else choices[0]


def _payload(part: Message) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _text(part: Message, subject: str, steps: set[str], tally: Counter[str]) -> str:
    data = _payload(part)
    if part.get_content_subtype() == "html" and "html" in steps:
        from atomc.documents.readers.html import declared_charset, html_text

        source = decode(data, part.get_content_charset() or declared_charset(data)).text
        if may_be_forward(subject, html_text(source, (), Counter())):
            steps -= _REPLY_STEPS
        return clean(html_text(source, steps, tally), steps - {"html"}, tally)
    text = decode(data, part.get_content_charset()).text
    if may_be_forward(subject, text):
        steps -= _REPLY_STEPS
    if str(part.get_param("format", "")).lower() == "flowed":
        space = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
        text = _SOFT_BREAK.sub(lambda line: line[1] + space, text)
    return clean(text, steps, tally, is_mail=True)

"""Bytes to text for documents, which unlike sources come in whatever encoding they were saved in."""

import codecs
import contextlib
import re

from atomc.support.files.encoding import unicode_encoding

_CONTROLS = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_ESCAPED = re.compile("[\udc80-\udcff]")
_SAMPLE = 65536
#: Labels that in practice mean a larger encoding, as the WHATWG Encoding Standard records.
_WIDER = {"iso8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "euc_kr": "cp949", "shift_jis": "cp932"}
#: What is guessed among. The rare ones would mostly win by accident.
_LIKELY = ["cp1252", "cp1250", "cp1251", "koi8_r", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"]
_LIKELY += ["cp932", "euc_jp", "gb18030", "big5", "cp949", "mac_roman"]
_WESTERN = re.compile(rb"[\x80-\xff]{4}|[A-Za-z][\x81\x8d\x8f\x90\x9d\xa5\xb3\xb9\xbf][a-z]|[a-z][\x8e\x9f\xd5][a-z]")


def is_binary(text: str) -> bool:
    sample = text[:_SAMPLE]
    return "\0" in sample.rstrip("\0") or len(_CONTROLS.findall(sample)) > max(2, len(sample) // 20)


def decode(data: bytes, declared: str | None = None) -> tuple[str, str | None]:
    """The text without a byte-order mark, and the encoding if that had to be guessed."""
    encoding = unicode_encoding(data)
    if encoding != "UTF-8":
        return data.decode(encoding, "replace").removeprefix("\ufeff"), None
    data = data.removeprefix(codecs.BOM_UTF8)
    # Other encodings are hardly ever valid UTF-8 by chance, while labels are often wrong. Some use only ASCII bytes.
    for name in (_label(declared), "utf-8") if data.isascii() else ("utf-8", _label(declared)):
        with contextlib.suppress(UnicodeError, LookupError):
            text = data.decode(name)
            text.encode()
            return text, None
    text = data.decode("utf-8", "surrogateescape")
    stray = len(_ESCAPED.findall(text))
    if len(text) - len(text.encode("ascii", "ignore")) - stray >= 3 * stray:
        mended = _ESCAPED.sub(lambda byte: bytes([ord(byte[0]) - 0xDC00]).decode("cp1252", "replace"), text)
        return mended, "UTF-8 with some Windows-1252"
    guess = _label(declared) if _label(declared) not in ("utf-8", "ascii") else _guess(data)
    return data.decode(guess, "replace"), guess


def _label(declared: str | None) -> str:
    with contextlib.suppress(LookupError, ValueError):
        name = codecs.lookup((declared or "utf-8").strip().lower().replace("ks_c_5601-1987", "cp949")).name
        b"a".decode(name, "replace")
        return "utf-8" if name.startswith(("utf-16", "utf-32")) else _WIDER.get(name, name)
    return "utf-8"


def _guess(data: bytes) -> str:
    # Detectors go astray on a few accents among ASCII, where Windows-1252 is by far the likeliest.
    high = len(data) - len(data.decode("ascii", "ignore"))
    if not _WESTERN.search(data) and high * 3 <= len(data):
        return "cp1252"
    # Japanese bytes are mostly valid Chinese and Korean too, but only Japanese is full of hiragana.
    for name in ("cp932", "euc_jp"):
        with contextlib.suppress(UnicodeError):
            if len(re.findall("[\u3041-\u3096]", data.decode(name))) * 12 > high:
                return name
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=_LIKELY).best()
    return best.encoding if best else "cp1252"

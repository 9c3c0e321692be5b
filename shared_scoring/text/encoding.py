"""Text files as editors and shells save them."""

import json


class UnreadableText(ValueError):
    """The bytes are not Unicode text. The message names the line and never quotes it."""


def decode_text(data: bytes) -> str:
    """Return a file's text without its byte-order mark, and with LF for every line ending."""
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise UnreadableText(f"line {line}: not valid UTF-8 or UTF-16; save the file as UTF-8") from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UnreadableText(f"line {line}: the file mixes encodings or is not text; save it as UTF-8")
    return text

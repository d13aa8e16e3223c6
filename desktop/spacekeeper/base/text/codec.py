"""Between bytes and text. The space's own files are UTF-8, as is what programs print.

`decode` and `encode` never fail, and are for reading and for new text. Text that is edited and
written back goes through `decode_exactly` and `encode_exactly`, which lose no byte.
"""

BYTE_ORDER_MARK = "\ufeff"


def decode(content: bytes | bytearray | None) -> str:
    """Without a byte order mark, and with U+FFFD for what is not UTF-8. No file reads as empty."""
    return (content or b"").decode(errors="replace").removeprefix(BYTE_ORDER_MARK)


def encode(text: str) -> bytes:
    """Always UTF-8: a lone surrogate, which JSON and file names can hold, becomes `?`."""
    return text.encode(errors="replace")


def well_formed(text: str) -> str:
    return encode(text).decode()


def decode_exactly(content: bytes | None) -> str:
    return (content or b"").decode(errors="surrogateescape")


def encode_exactly(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def text_or_none(content: bytes | None) -> str | None:
    """Exactly, and None for what is not UTF-8 text."""
    try:
        return None if content and b"\0" in content else (content or b"").decode()
    except UnicodeDecodeError:
        return None

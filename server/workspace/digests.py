"""Numbers that stand for values, the same in every process, to tell whether something has changed."""

import hashlib

import msgspec

_BYTES = 7  # so that a digest fits a signed integer of 64 bits
_ENCODER = msgspec.msgpack.Encoder(order="deterministic")


def digest(value: object) -> int:
    """Of records, numbers and containers. It fails on a file name that is not Unicode: give those to `text_digest`."""
    return bytes_digest(_ENCODER.encode(value))


def text_digest(text: str) -> int:
    return bytes_digest(text.encode(errors="surrogatepass"))


def bytes_digest(data: bytes) -> int:
    return int.from_bytes(hashlib.sha1(data, usedforsecurity=False).digest()[:_BYTES])

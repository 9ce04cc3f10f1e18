"""A Bloom filter of a file's words, which tells from one byte that most files lack a word."""

import zlib
from collections.abc import Iterable

FILTER_BYTES = 512  # 3% false positives for a file of 260 words, the mean in PyTorch


def word_filter(words: Iterable[str]) -> bytes:
    filter_ = bytearray(FILTER_BYTES)
    for index, bits in map(place_in_filter, words):
        filter_[index] |= bits
    return bytes(filter_) if any(filter_) else b""


def place_in_filter(word: str) -> tuple[int, int]:
    """The index of a byte, and the two bits that the word sets in it."""
    hash_ = zlib.crc32(word.encode(errors="replace"))
    return hash_ % FILTER_BYTES, 1 << (hash_ >> 16 & 7) | 1 << (hash_ >> 24 & 7)

"""Between the protocol's URIs and our paths."""

import os
from collections.abc import Iterable
from functools import lru_cache

from pygls import uris


def path_of(uri: str) -> str | None:
    """None for a document that is no file."""
    path = uris.to_fs_path(uri) if uri.startswith("file:") else None
    return path and os.path.normpath(path)


def folders_of(listed: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(path_of, listed))))


@lru_cache(maxsize=4096)
def uri_of(path: str) -> str:
    return uris.from_fs_path(path) or path

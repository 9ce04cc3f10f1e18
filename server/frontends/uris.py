"""Between URIs and our paths. pygls's conversions fail on a name that is not UTF-8."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

_DRIVE = re.compile(r"\A/([A-Za-z]):")  # `/C:/kiln`, which editors spell with either case


def path_of(uri: str) -> str | None:
    """None for a document that is no file."""
    try:
        scheme, host, quoted, _, _ = urlsplit(uri)
        path = os.fsdecode(unquote_to_bytes(quoted))
    except ValueError:
        return None
    if scheme != "file" or not path or "\0" in path:
        return None
    if host.lower() not in ("", "localhost"):
        path = f"//{host}{path}"
    elif os.name == "nt":
        path = _DRIVE.sub(lambda drive: f"{drive[1].lower()}:", path)
    return os.path.abspath(path)


def untitled_name(uri: str) -> str | None:
    """`Untitled-1`, or the path at which the document is to be saved. None for any other kind of URI."""
    scheme, _, name = uri.partition(":")
    if scheme != "untitled":
        return None
    return path_of(f"file:{name}") if name.startswith("/") else re.sub(r"\W", "-", name)


def folders_of(listed: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(path_of, listed))))


@lru_cache(maxsize=4096)
def uri_of(path: str) -> str:
    return Path(path).as_uri()

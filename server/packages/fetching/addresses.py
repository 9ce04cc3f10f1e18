"""Addresses, which may hold secrets: a login before the host, or a token in the query."""

import sys
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from ....patterns.expression import pattern

# `me:password@` or `token@`, or else `me:pass/word@`, where the password should have been escaped
_LOGIN = pattern(r"(?<= :// ) (?: [^\s/]* | [^\s/:\[]*+ : (?! \d++ / ) \S* ) @")
_QUERY = pattern(r"(?P<before> :// [^\s?]*+ ) \? \S*? (?= ['\".,:)]*+ (?: \s | $ ) )")  # but not a sentence's end


class Login(NamedTuple):
    user: str
    password: str  # empty where a token is the user


def without_secrets(text: str) -> str:
    """Of an address, or of a message that has some."""
    return _QUERY.sub(r"\g<before>", without_login(text))


def without_login(address: str) -> str:
    return _LOGIN.sub("", address)


def login_in(address: str) -> Login | None:
    parts = urlsplit(address)
    return Login(unquote(parts.username or ""), unquote(parts.password or "")) if "@" in parts.netloc else None


def host_of(address: str) -> str:
    """With its port, if it has one. Empty for a file."""
    return "" if is_local(address) else urlsplit(without_login(address)).netloc.lower()


def is_local(address: str) -> bool:
    return address.startswith("file:")


def is_valid(address: str) -> bool:
    """Whether the functions here can take it apart, and it names a file, or a host to speak HTTP with."""
    try:
        parts = urlsplit(address)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    if is_local(address):
        return parts.netloc in ("", "localhost") or sys.platform == "win32"  # where a host names a share
    has_broken_login = not parts.path and "@" in parts.query + parts.fragment  # `//me:1?2@host`
    return parts.scheme in ("http", "https") and has_host and not has_broken_login


def file_name_in(address: str) -> str:
    return unquote(urlsplit(address).path).replace("\\", "/").rpartition("/")[2]

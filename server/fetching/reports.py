"""What a fetch tells whoever asked for it."""

from ...patterns.expression import pattern

_PASSWORD = pattern(r"(?<= :// ) [^/]* @")  # with its user


class FetchFailed(Exception):
    """The message gives the cause, and what to do."""


class Report:
    """Its methods may raise an exception to stop the fetch, which then leaves nothing behind."""

    def say(self, sentence: str) -> None:
        """Such as the address that is about to be used."""

    def progress(self, activity: str, done: int, total: int | None) -> None:
        """In bytes or in files, or else in percent."""


def without_password(address: str) -> str:
    return _PASSWORD.sub("", address)

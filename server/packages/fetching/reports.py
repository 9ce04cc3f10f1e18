"""What a fetch tells whoever asked for it."""

from typing import NamedTuple

from .addresses import without_secrets

OTHERWISE = "`--from` takes a repository, an archive or a folder."


class FetchFailed(Exception):
    """The message gives the cause, and what to do. Secrets are taken out of the addresses in it."""

    def __init__(self, message: str) -> None:
        super().__init__(without_secrets(message))


class Report:
    """Its methods may raise an exception to stop the fetch, which then leaves nothing behind."""

    def say(self, sentence: str) -> None:
        """Such as the address that is about to be used."""

    def progress(self, activity: str, done: int, total: int | None) -> None:
        """In bytes or in files, or else in percent."""


class Fetched(NamedTuple):
    where: str  # a sentence
    lacks: str = ""  # sentences on the native code that is not in it

"""When to read again a file that was skipped after a transient error."""

import time
from collections import Counter

_DELAYS = (1, 5, 30, 300)  # seconds before each further try; after the last, only a change to the file brings another


class Retries:
    def __init__(self) -> None:
        self._tries = Counter[tuple[str, str]]()
        self._due_at: dict[str, float] = {}

    def add(self, path: str, stamp: str) -> None:
        tries = self._tries[path, stamp]
        if path not in self._due_at and tries < len(_DELAYS):
            self._due_at[path] = time.monotonic() + _DELAYS[tries]
            self._tries[path, stamp] += 1

    def take_due(self) -> list[str]:
        now = time.monotonic()
        due = [path for path, due_at in self._due_at.items() if due_at <= now]
        for path in due:
            del self._due_at[path]
        return due

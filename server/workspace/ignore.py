"""Rules in the syntax of `.gitignore`."""

import os
from collections.abc import Iterable
from functools import cached_property

from pathspec.patterns.gitignore import GitIgnorePatternError
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from ...patterns.expression import pattern
from ...patterns.needles import Needles

_WILDCARD = pattern(r"[*?] | \[ [^\]]*+ \]? | \\.?")


class _Rule:
    """Every path that it matches has `needle` in its last part, counting the slash."""

    def __init__(self, line: str) -> None:
        self.lists, self._line = not line.startswith("!"), line.removeprefix("!")
        folder, slash, name = self._line.rstrip().rstrip("/").rpartition("/")
        self._depth = folder.lstrip("/").count("/") + bool(folder.strip("/")) if slash and "**" not in line else None
        self._start: str = _WILDCARD.split(folder.lstrip("/"))[0]
        self.needle: str = max(_WILDCARD.split(f"/{name}"), key=len)

    def matches(self, relative: str) -> bool:
        """The entry itself, and not a folder above it."""
        if not relative.startswith(self._start) or self._depth not in (None, relative.count("/", 0, -1)):
            return False
        return bool(self._pattern and self._pattern.match_file(relative))

    @cached_property
    def _pattern(self) -> GitIgnoreSpecPattern | None:
        try:
            return GitIgnoreSpecPattern(self._line)
        except (GitIgnorePatternError, ValueError):
            return None  # git passes over such a line too


class Rules:
    """The rules of one file, for the paths below `folder`. Folders are asked about before their contents.

    Compiling and trying hundreds of rules on thousands of paths is slow, so fixed text is compared first.
    """

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self._prefix = len(folder.rstrip(os.sep)) + 1
        self._rules: dict[str, list[tuple[int, _Rule]]] = {}
        for number, line in enumerate(lines):
            if line.strip() and not line.startswith("#"):
                rule = _Rule(line)
                self._rules.setdefault(rule.needle, []).append((number, rule))
        self._needles = Needles(self._rules)

    def verdict(self, folder: str, name: str, is_folder: bool) -> bool | None:
        """True if the last rule that matches lists the entry, False if that is a `!` rule, and None without one."""
        if not self._rules:
            return None
        possible = sorted(entry for needle in self._needles.found_in(f"/{name}") for entry in self._rules[needle])
        relative = f"{folder}{os.sep}{name}"[self._prefix :].replace(os.sep, "/") + "/" * is_folder
        for _, rule in reversed(possible):
            if rule.matches(relative):
                return rule.lists
        return None

"""Rules in the syntax of `.gitignore`."""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter

from pathspec.patterns.gitignore import GitIgnorePatternError
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from ...patterns.expression import pattern

_WILDCARD = pattern(r"[*?] | \[ [^\]]*+ \]? | \\.?")


class _Rule:
    """`folder` is the one folder whose entries the rule can match, if it names one. `needle` is in each one's name."""

    def __init__(self, number: int, line: str) -> None:
        self.number, self.lists = number, not line.startswith("!")
        self._line = line.removeprefix("!")
        folder, slash, name = self._line.rstrip().rstrip("/").rpartition("/")
        self.folder = folder.lstrip("/") if slash and name != "**" and not _WILDCARD.search(folder) else None
        self.start: str = _WILDCARD.split(folder.lstrip("/"))[0]
        self.needle: str = max(_WILDCARD.split(name), key=len)

    @cached_property
    def pattern(self) -> GitIgnoreSpecPattern | None:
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
        self._by_folder: dict[str | None, list[_Rule]] = defaultdict(list)
        for number, line in enumerate(lines):
            if line.strip() and not line.startswith("#"):
                rule = _Rule(number, line)
                self._by_folder[rule.folder].append(rule)
        self._folder, self._relative = "", ""
        self._possible: list[_Rule] = []

    def verdict(self, folder: str, name: str, is_folder: bool) -> bool | None:
        """True if the last rule that matches lists the entry, False if that is a `!` rule, and None without one."""
        if not self._by_folder:
            return None
        if folder != self._folder:
            self._enter(folder)
        for rule in self._possible:
            if (
                rule.needle in name
                and rule.pattern
                and rule.pattern.match_file(self._relative + name + "/" * is_folder)
            ):
                return rule.lists
        return None

    def _enter(self, folder: str) -> None:
        self._folder = folder
        self._relative = (folder + os.sep)[self._prefix :].replace(os.sep, "/")
        anywhere = [rule for rule in self._by_folder[None] if self._relative.startswith(rule.start)]
        self._possible = sorted(
            anywhere + self._by_folder.get(self._relative[:-1], []), key=attrgetter("number"), reverse=True
        )

"""Rules in the syntax of `.gitignore`."""

import os
from collections.abc import Iterable
from functools import cached_property

from pathspec.patterns.gitignore import GitIgnorePatternError
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from ...patterns.expression import pattern

_WILDCARD = pattern(r"[*?] | \[ [^\]]*+ \]? | \\.?")


class _Rule:
    """Compiling and trying hundreds of rules on thousands of paths is slow, so fixed text is compared first."""

    def __init__(self, line: str) -> None:
        self.lists = not line.startswith("!")
        self._line = line.removeprefix("!")
        glob = self._line.rstrip().rstrip("/")
        self.path_start: str = _WILDCARD.split(glob.lstrip("/"))[0] if "/" in glob else ""
        name: list[str] = _WILDCARD.split(glob.rpartition("/")[2])
        self.name_start, self.name_end = name[0], name[-1]

    @cached_property
    def pattern(self) -> GitIgnoreSpecPattern | None:
        try:
            return GitIgnoreSpecPattern(self._line)
        except (GitIgnorePatternError, ValueError):
            return None  # git passes over such a line too


class Rules:
    """The rules of one file, for the paths below `folder`. Folders are asked about before their contents."""

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self._prefix = len(folder.rstrip(os.sep)) + 1
        self._rules = [_Rule(line) for line in lines if line.strip() and not line.startswith("#")][::-1]
        self._folder = ""
        self._possible = self._rules

    def verdict(self, folder: str, name: str, is_folder: bool) -> bool | None:
        """True if the last rule that matches lists the entry, False if that is a `!` rule, and None without one."""
        if folder != self._folder:
            self._enter(folder)
        if not (name.startswith(self._starts) or name.endswith(self._ends)):
            return None
        relative = self._relative + name + "/" * is_folder
        for rule in self._possible:
            fits = (
                name.endswith(rule.name_end)
                and name.startswith(rule.name_start)
                and relative.startswith(rule.path_start)
            )
            if fits and rule.pattern and rule.pattern.match_file(relative):
                return rule.lists
        return None

    def _enter(self, folder: str) -> None:
        self._folder = folder
        relative = self._relative = (folder + os.sep)[self._prefix :].replace(os.sep, "/")
        self._possible = [
            r for r in self._rules if r.path_start.startswith(relative) or relative.startswith(r.path_start)
        ]
        self._starts = tuple(rule.name_start for rule in self._possible if rule.name_start)
        self._ends = tuple(rule.name_end for rule in self._possible if not rule.name_start)

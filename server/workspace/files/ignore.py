"""Rules in the syntax of `.gitignore`.

pathspec reads each rule, and RE2 tries them all at once: 0.2 s on PyTorch, against 2.6 s one by one. rignore's own
walk is no quicker than ours (0.5 s), and cannot be told to enter the vendored folders that git ignores.
"""

import os
from collections.abc import Iterable

import re2
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
_OPTIONS.dot_nl = True


class Rules:
    """The rules of one file, for the paths below `folder`. Folders are asked about before their contents."""

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self._prefix = len(folder.rstrip(os.sep)) + 1
        self._expressions = re2.Set.FullMatchSet(_OPTIONS)
        self._is_positive: list[bool] = []
        for line in lines:
            try:
                expression, is_positive = GitIgnoreSpecPattern.pattern_to_regex(_entry_by_entry(line))
                if expression is not None and is_positive is not None:
                    self._expressions.Add(expression)
                    self._is_positive.append(is_positive)
            except (ValueError, re2.error):
                continue  # git passes over such a line too
        self._expressions.Compile()

    def matches(self, folder: str, name: str, is_folder: bool) -> bool | None:
        """True if the last rule that matches lists the entry, False if that is a `!` rule, and None without one."""
        if not self._is_positive:
            return None
        relative = f"{folder}{os.sep}{name}"[self._prefix :].replace(os.sep, "/") + ("/" if is_folder else "")
        found = self._expressions.Match(relative.encode(errors="replace"))
        return self._is_positive[max(found)] if found else None


def _entry_by_entry(line: str) -> str:
    """The same rule, in a form whose expression covers the whole path of each entry that it lists.

    For a last part of stars alone, as in `*` or `out/**`, pathspec's expression only finds the start of the path.
    """
    negation, rule = ("!", line[1:]) if line.startswith("!") else ("", line)
    parts = rule.rstrip().removesuffix("/").split("/")
    if parts[-1] not in ("*", "**"):
        return line
    last = ["**", "?*"] if parts[-1] == "**" else ["?*"]
    return negation + "/".join(parts[:-1] + last) + ("/" if rule.rstrip().endswith("/") else "")

"""Rules in the syntax of `.gitignore`, matched byte by byte as git matches them.

RE2 tries all the rules of a file at once: 0.2 s on PyTorch, against 2.6 s one by one. The translation is ours because
pathspec's differs from git on `[c-a]`, `[[:digit:]]` and `out/**`, and rignore cannot be asked about one path.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import re2

from ....patterns.expression import Match, pattern

# `!build/*.c`, or `out/` with spaces after it; not `# a comment`
_RULE = pattern(r"""
    (?! \# ) (?P<negation> ! )?+
    (?P<glob> (?: \\. | [^\\] )+? )
    (?P<only_folders> / )? [ ]*+
""")
_PART = pattern(r"""
      (?P<folders> (?<! [^/] ) \*{2,}+ / )                                                  # **/
    | (?P<everything> (?<! [^/] ) \*{2,}+ \Z )                                              # out/**
    | (?P<stars> \*++ )
    | (?P<any> \? )
    | \[ (?P<negation> [!^] )?+ (?P<members> \]?+ (?: \[: [^\]]*? :\] | \\. | [^\]\\] )*+ ) \]  # [!a-z_]
    | (?P<unclosed> \[ )
    | \\?+ (?P<literal> . [^*?\[\\]*+ )
""")
_MEMBER = pattern(r"\[: (?P<class> [^\]]*? ) :\] | \\?+ (?P<low> . ) (?: - \\?+ (?P<high> . ) )?")  # [:digit:]  a-z  _
_CLASSES = "alnum alpha blank cntrl digit graph lower print punct space upper xdigit".split()
_WILDCARDS = {"folders": r"(?:[^\0]*/)?", "everything": r"[^\0]*", "stars": r"[^/\0]*", "any": r"[^/\0]"}
_IN_NO_NAME = frozenset(b"/\0")
_FOLDER = b"\0"  # ends a folder's path, since no name can hold it
_MOST_MEMORY = 2**30  # RE2 takes what it needs of this; with its default, 5,000 rules would be too many


@dataclass(frozen=True)
class Rules:
    """The rules of one file, which stands in `folder`.

    Paths are relative to one top folder and have forward slashes. `folder` is empty or ends in one.
    """

    lines: tuple[str, ...]
    folder: str = ""
    ignores_case: bool = False

    def matches(self, path: str, is_folder: bool) -> bool | None:
        """True if a rule matches the path, False if the last that does is a `!` rule, and None if none does.

        The folders above the path are not looked at: ask about each before its contents.
        """
        expressions, is_positive = self._compiled
        if not is_positive:
            return None
        found = expressions.Match(os.fsencode(path[len(self.folder) :]) + (_FOLDER if is_folder else b""))
        return is_positive[max(found)] if found else None

    @cached_property
    def _compiled(self) -> tuple[re2.Set, list[bool]]:
        """An expression for each rule, and whether the rule is without `!`."""
        options = re2.Options()
        options.encoding, options.max_mem = re2.Options.Encoding.LATIN1, _MOST_MEMORY
        options.case_sensitive = not self.ignores_case
        expressions, is_positive = re2.Set.FullMatchSet(options), list[bool]()
        for line in self.lines:
            rule = _RULE.fullmatch(line.encode(errors="replace").decode("latin-1")) if line.strip(" ") else None
            if rule and (expression := _expression(rule["glob"].removeprefix("/"))):
                start = "" if "/" in rule["glob"] else _WILDCARDS["folders"]
                expressions.Add(start + expression + (r"\0" if rule["only_folders"] else r"\0?"))
                is_positive.append(not rule["negation"])
        expressions.Compile()
        return expressions, is_positive


def is_ignored_by(rule_files: tuple[Rules, ...], path: str, is_folder: bool) -> bool:
    """The first file that has a matching rule decides."""
    for rules in rule_files:
        if (is_ignored := rules.matches(path, is_folder)) is not None:
            return is_ignored
    return False


def _expression(glob: str) -> str | None:
    """None for a glob that is malformed, and that git therefore lets match nothing."""
    pieces: list[str] = []
    for part in _PART.finditer(glob):
        if part["literal"]:
            pieces.append(_spelled(map(ord, part["literal"])))
        elif part.lastgroup in _WILDCARDS:
            pieces.append(_WILDCARDS[part.lastgroup])
        elif part["members"] and (brackets := _brackets(part)):
            pieces.append(brackets)
        else:
            return None
    return "".join(pieces)


def _brackets(brackets: Match) -> str | None:
    """`[!a-z_]` in RE2's syntax. A range that runs backwards, as `[c-a]` does, allows only its first."""
    members: set[int] = set()
    for member in _MEMBER.finditer(brackets["members"]):
        if low := member["low"]:
            members |= {ord(low), *range(ord(low), ord(member["high"] or low) + 1)}
        elif member["class"] in _CLASSES:
            members.update(map(ord, pattern(f"[{member[0]}]").findall(bytes(range(128)).decode())))
        else:
            return None
    if brackets["negation"]:
        return f"[^{_spelled(members | _IN_NO_NAME)}]"
    return f"[{_spelled(members - _IN_NO_NAME)}]" if members - _IN_NO_NAME else None


def _spelled(characters: Iterable[int]) -> str:
    return "".join(f"\\x{byte:02x}" for byte in characters)

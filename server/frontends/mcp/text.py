"""Answers as lines of text, which cost an agent fewer tokens than JSON does."""

from collections.abc import Iterable, Iterator, Sequence

from ...navigator import (
    Affected,
    Location,
    Problem,
    Symbol,
    TraceStep,
    as_unicode,
    heading_of,
    remark_on,
    shown,
    source_line,
)

MOST_CHARACTERS = 12_000  # about 4,000 tokens, which holds a default trace of 80 lines
_ROOM_FOR_NOTE = 300
_LONGEST_ENTRY = 1_000
_MOST_TESTS_NAMED = 3  # of one file


def fitted(entries: Sequence[str], to_narrow: str) -> str:
    """As many whole entries as fit, and then a word on the rest."""
    lines = [_one_line(entry) for entry in entries]
    if sum(len(line) + 1 for line in lines) <= MOST_CHARACTERS:
        return "\n".join(lines)
    kept: list[str] = []
    room = MOST_CHARACTERS - _ROOM_FOR_NOTE
    for line in lines:
        if (room := room - len(line) - 1) < 0:
            break
        kept.append(line)
    note = f"[Cut at {MOST_CHARACTERS:,} characters: {len(kept)} of {len(lines)} lines are shown. {to_narrow}]"
    return "\n".join((*kept, note))


def _one_line(entry: str) -> str:
    """A file's name may hold a line end, and must not pass for an entry of its own."""
    return " ".join(as_unicode(entry[:_LONGEST_ENTRY]).splitlines())


class Text:
    def __init__(self, root: str) -> None:
        self._root = root

    def places(self, locations: Iterable[Location]) -> list[str]:
        return [self._quoted(each, each.label) for each in locations]

    def symbols(self, symbols: Iterable[Symbol]) -> list[str]:
        return [self._quoted(each.location, f"{each.kind} {each.location.label}") for each in symbols]

    def tree(self, steps: list[TraceStep], indent: str = "") -> Iterator[str]:
        for step in steps:
            heading = f"{indent}{heading_of(step)}: {step.location.label} {remark_on(step)}".rstrip()
            if step.url is None:
                yield f"{heading} {self._quoted(step.location)}"
            else:
                yield f"{heading} (its source is not here) {step.url}".rstrip()
            yield from self.tree(step.children, indent + "  ")

    def problems(self, problems: Iterable[Problem]) -> Iterator[str]:
        for each in problems:
            other = f" ({each.other_side.label}: {self._where(each.other_side)})" if each.other_side else ""
            yield self._quoted(each.location, f"{each.rule}: {each.message}{other}")

    def tests(self, found: Affected) -> Iterator[str]:
        """A line for each file, with its nearest tests."""
        by_file: dict[str, list[str]] = {}
        for test in found.tests:
            by_file.setdefault(test.location.path, []).extend(filter(None, [test.name]))
        for path, names in by_file.items():
            more = [f"and {len(names) - _MOST_TESTS_NAMED} more"] if len(names) > _MOST_TESTS_NAMED else []
            yield f"{shown(path, self._root)}: {', '.join([*names[:_MOST_TESTS_NAMED], *more])}".removesuffix(": ")

    def _quoted(self, location: Location, what: str = "") -> str:
        return " ".join(filter(None, (self._where(location), what, f"| {source_line(location)}")))

    def _where(self, location: Location) -> str:
        return f"{shown(location.path, self._root)}:{location.line + 1}:{location.column + 1}"

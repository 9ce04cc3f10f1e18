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
_SHARE_OF_FIRST = 0.7  # of the room that is left, for a function's source when others follow
_LEAST_SOURCE = 1_200  # characters, below which a piece of a function says nothing
_LONGEST_ENTRY = 1_000
_MOST_LEFT_OUT_NAMED = 2
_MOST_TESTS_NAMED = 3  # of one file


def fitted(entries: Sequence[str], to_narrow: str, most: int = MOST_CHARACTERS) -> str:
    """As many whole entries as fit, and then a word on the rest."""
    lines = [_one_line(entry) for entry in entries]
    if sum(len(line) + 1 for line in lines) <= most:
        return "\n".join(lines)
    kept: list[str] = []
    room = most - _ROOM_FOR_NOTE
    for line in lines:
        if (room := room - len(line) - 1) < 0:
            break
        kept.append(line)
    note = f"[Cut at {most:,} characters: {len(kept)} of {len(lines)} lines are shown. {to_narrow}]"
    return "\n".join((*kept, note))


def worth_reading(steps: list[TraceStep]) -> list[Location]:
    """The kernels of a trace, the main one first, and then its implementations. With neither, all its functions."""
    every = [step for step in _flattened(steps) if step.location.body]
    ends = [step for kind in ("kernel", "implementation") for step in every if step.kind == kind]
    return list(dict.fromkeys(step.location for step in ends or every))


def _flattened(steps: list[TraceStep]) -> Iterator[TraceStep]:
    for step in steps:
        yield from (step, *_flattened(step.children))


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

    def with_sources(self, entries: Sequence[str], locations: Sequence[Location], to_narrow: str) -> str:
        """The entries, and below them the bodies that the locations have, as far as they fit."""
        pending = [each for each in locations if each.body]
        if not pending:
            return fitted(entries, to_narrow)
        parts = [fitted(entries, to_narrow, MOST_CHARACTERS // 2)]
        room = MOST_CHARACTERS - _ROOM_FOR_NOTE - len(parts[0])
        while pending and room > _LEAST_SOURCE:
            location = pending.pop(0)
            parts.append(self._source(location, int(room * _SHARE_OF_FIRST) if pending else room))
            room -= len(parts[-1]) + 2
        if pending:
            places = ", ".join(map(self._where, pending[:_MOST_LEFT_OUT_NAMED]))
            note = f"[No room for the source of {len(pending)} more. Give one to `implementation`, such as {places}]"
            parts.append(_one_line(note[:_ROOM_FOR_NOTE]))
        return "\n\n".join(parts)

    def _source(self, location: Location, room: int) -> str:
        """Each line has its number, so none can pass for an entry."""
        assert location.body
        first, lines = location.body
        numbered = [f"{number}|{line.rstrip()}" for number, line in enumerate(lines, first + 1)]
        heading = f"{location.label} {shown(location.path, self._root)}:{first + 1}-{first + len(lines)}"
        return fitted([heading, *numbered], "The file has the rest.", room)

    def tree(self, steps: list[TraceStep], indent: str = "", quotes: bool = True) -> Iterator[str]:
        for step in steps:
            heading = f"{indent}{heading_of(step)}: {step.location.label} {remark_on(step)}".rstrip()
            if step.url is None:
                yield f"{heading} {self._quoted(step.location) if quotes else self._where(step.location)}"
            else:
                yield f"{heading} (its source is not here) {step.url}".rstrip()
            yield from self.tree(step.children, indent + "  ", quotes)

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

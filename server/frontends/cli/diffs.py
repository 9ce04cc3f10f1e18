"""A unified diff of changes whose lines are known. difflib would search for them, in quadratic time."""

from collections.abc import Iterator
from itertools import groupby

_CONTEXT = 3  # lines on each side of a change


def hunks(text: str, changed: dict[int, str]) -> Iterator[str]:
    """`changed` has the one or more lines that each line becomes, by its number from 0."""
    lines, added = _lines(text), 0
    for numbers in _stretches(sorted(changed), len(lines)):
        rows: list[str] = []
        for is_changed, group in groupby(numbers, key=lambda number: number in changed):
            run = list(group)
            if is_changed:
                rows += (f"-{lines[number]}" for number in run)
                rows += (f"+{line}" for number in run for line in _lines(changed[number]))
            else:
                rows += (f" {lines[number]}" for number in run)
        new_count = sum(not row.startswith("-") for row in rows)
        yield f"@@ -{numbers.start + 1},{len(numbers)} +{numbers.start + 1 + added},{new_count} @@"
        yield from rows
        added += new_count - len(numbers)


def _stretches(numbers: list[int], count: int) -> list[range]:
    """The lines around these, out of `count`. Stretches that touch are one."""
    stretches: list[range] = []
    for number in numbers:
        start, stop = max(number - _CONTEXT, 0), min(number + _CONTEXT + 1, count)
        if stretches and start <= stretches[-1].stop:
            start = stretches.pop().start
        stretches.append(range(start, stop))
    return stretches


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n")

"""A YAML file that is one long list of mappings, read entry by entry so that a half-typed one costs only itself."""

from collections.abc import Iterator
from typing import Any

import msgspec

from ....patterns.expression import pattern
from ....patterns.limits import BRACKET_DEPTH
from ...provider import Problem

_ENTRY_START = pattern(r"(?m) ^ - (?=\s)")  # the dash of `- func: …`, in the first column
_MAY_NEST = pattern(r"[\[{] | [-?:] \s")  # [a   {a   - a   ? a   a: b


class Scalar(msgspec.Struct, frozen=True, gc=False):
    """A value, which the file spells from `start` to `end`, with any quotes and line breaks."""

    text: str
    start: int
    end: int


class Entry(msgspec.Struct, frozen=True):
    """The keys that have a plain value, and those that have a mapping of plain values."""

    scalars: dict[str, Scalar]
    mappings: dict[str, dict[str, Scalar]]

    def get(self, key: str, default: str = "") -> str:
        return self.scalars[key].text if key in self.scalars else default


def entries(text: str) -> Iterator[Entry | Problem]:
    import yaml  # here, since every worker would pay for the import and few read YAML

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    starts = [found.start() for found in _ENTRY_START.finditer(text)]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=False):
        # The composer recurses, and in C nothing stops it before the stack runs out.
        if end - start > BRACKET_DEPTH and len(_MAY_NEST.findall(text, start, end)) > BRACKET_DEPTH:
            yield _left_out(text, start, f"it has more lists and keys than the limit of {BRACKET_DEPTH}")
            continue
        try:
            listed: Any = yaml.compose(text[start:end], loader)  # pyright: ignore[reportUnknownMemberType]
        except yaml.MarkedYAMLError as error:
            line = _line(text, start) + (error.problem_mark.line if error.problem_mark else 0)
            yield _left_out(text, start, f"it is not valid YAML: {error.problem} at line {line}")
        except (yaml.YAMLError, UnicodeError, RecursionError) as error:
            cause, _, _ = str(error).partition("\n")
            yield _left_out(text, start, f"it cannot be read as YAML: {cause}")
        else:
            yield from (_entry(node, start) for node in listed.value if node.id == "mapping")


def _entry(mapping: Any, offset: int) -> Entry:
    nested = {key: _scalars(value, offset) for key, value in _values(mapping, "mapping").items()}
    return Entry(_scalars(mapping, offset), nested)


def _scalars(mapping: Any, offset: int) -> dict[str, Scalar]:
    return {
        key: Scalar(node.value, offset + node.start_mark.index, offset + node.end_mark.index)
        for key, node in _values(mapping, "scalar").items()
    }


def _values(mapping: Any, kind: str) -> dict[str, Any]:
    """The nodes of one kind among a mapping's values, by their keys."""
    return {key.value: value for key, value in mapping.value if key.id == "scalar" and value.id == kind}


def _left_out(text: str, start: int, cause: str) -> Problem:
    return Problem(f"the entry at line {_line(text, start)} is left out, because {cause}")


def _line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1

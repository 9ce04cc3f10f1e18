"""What the rules report."""

import difflib
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...patterns.text import Span
from ..project import Place

_LEAST_LIKENESS = 0.7  # of a suggestion: `fire` for `fyre` has 0.75, and for `fill` 0.5


class Finding(NamedTuple):
    """The label of its `other_side` says what stands there. A `replacement` for its span is likely to mend it."""

    path: str
    span: Span
    rule: str
    message: str
    other_side: Place | None = None
    replacement: str = ""
    insertion: tuple[int, str] | None = None  # what mends it, and the offset in its file at which that goes

    def with_paths(self, convert: Callable[[str], str]) -> "Finding":
        other_side = self.other_side and self.other_side._replace(path=convert(self.other_side.path))
        return self._replace(path=convert(self.path), other_side=other_side)


def did_you_mean(nearest: str) -> str:
    """The end of a message."""
    return f"; did you mean `{nearest}`?" if nearest else ""


def nearest_to(name: str, names: Iterable[str]) -> str:
    return "".join(difflib.get_close_matches(name, sorted(names), n=1, cutoff=_LEAST_LIKENESS))

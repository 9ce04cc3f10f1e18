"""The user's own conventions: a pair of expressions joined by the group `name`.

native = 'KILN_EXPORT\\(\\s*"(?P<name>[\\w.]+)"\\s*,\\s*(?P<body>\\w+)'
python = 'kiln\\.call\\(\\s*"(?P<name>[\\w.]+)"'
"""

from collections.abc import Iterator
from typing import Any, cast

import msgspec
import regex

from ...patterns.expression import Match, pattern
from ...patterns.limits import PATTERN_SECONDS, TransientError
from ..facts import Binding, Body, Lookup, Registry
from ..files import NativeFile, PythonFile

# A `# comment`. The first line passes over strings, in which a `#` begins none.
_PYTHON_COMMENT = pattern(r"""
    (?: \"\"\" .*? \"\"\" | ''' .*? ''' | " (?: [^"\\\n] | \\. )*+ " | ' (?: [^'\\\n] | \\. )*+ ' )
    (*SKIP)(*FAIL) | \# [^\n]*+
""")


class UserPattern(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One entry of the setting `patterns`."""

    name: str
    native: str
    python: str

    def __post_init__(self) -> None:
        for key, expression in (("native", self.native), ("python", self.python)):
            try:
                groups = regex.compile(expression).groupindex
            except (regex.error, RecursionError, OverflowError) as error:
                raise ValueError(f"`{key}` of the pattern `{self.name}` is not a valid expression: {error}") from None
            if "name" not in groups:
                raise ValueError(f"`{key}` of the pattern `{self.name}` has no group (?P<name>…)")

    @property
    def registry(self) -> Registry:
        return Registry(family=f"pattern {self.name}")

    def occurs_in(self, text: str) -> bool:
        """Whether a native file may hold one of these bindings."""
        return bool(self._matches(self.native, text))

    def bindings(self, file: NativeFile) -> Iterator[Binding]:
        source = file.source
        for found in self._matches(self.native, source.text):
            is_live = source[found.span()].strip() or source.is_in_string(found.start())
            if is_live:
                symbol = found.groupdict().get("body")
                name = file.name(found["name"], source.span(*found.span("name")))
                body = Body(symbol) if symbol else Body(name.value, name.mark)
                yield Binding(name, "function", self.name, (self.registry,), bodies=(body,))

    def lookups(self, file: PythonFile) -> Iterator[Lookup]:
        text = file.text
        if not self._matches(self.python, text):  # which spares most files the search for comments
            return
        uncommented = _PYTHON_COMMENT.sub(lambda comment: " " * len(comment[0]), text)
        for found in self._matches(self.python, uncommented):
            yield Lookup(self.registry, found["name"], file.marks.at(found.span("name")))

    def _matches(self, expression: str, text: str) -> list[Match]:
        try:
            matches = cast(Any, regex.compile(expression)).finditer(text, timeout=PATTERN_SECONDS)
            return [found for found in matches if found["name"]]
        except TimeoutError:
            raise TransientError(
                f"the pattern `{self.name}` took longer than the limit of {PATTERN_SECONDS:g} s on it"
            ) from None

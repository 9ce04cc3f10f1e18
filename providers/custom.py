"""The user's own conventions: a pair of expressions joined by the group `name`.

native = 'KILN_EXPORT\\(\\s*"(?P<name>[\\w.]+)"\\s*,\\s*(?P<body>\\w+)'
python = 'kiln\\.call\\(\\s*"(?P<name>[\\w.]+)"'
"""

from collections.abc import Iterator
from typing import Any, cast

import msgspec
import regex

from ..patterns.expression import Match, pattern
from ..patterns.limits import PATTERN_SECONDS, UnusableFile
from .facts import Binding, Body, Registry, Text, Use
from .files import NativeFile

_PYTHON_COMMENT = pattern(r"""
    (?: \"\"\" .*? \"\"\" | ''' .*? ''' | " (?: [^"\\\n] | \\. )*+ " | ' (?: [^'\\\n] | \\. )*+ ' )
    (*SKIP)(*FAIL) | \# [^\n]*+
""")


class Convention(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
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
        return Registry(f"pattern {self.name.replace(':', ' ')}:")

    def occurs_in(self, text: str) -> bool:
        return bool(self._matches(self.native, text))

    def bindings(self, file: NativeFile) -> Iterator[Binding]:
        source = file.source
        for found in self._matches(self.native, source.text):
            if source.code[slice(*found.span())].strip() or source.is_in_string(found.start()):
                symbol = found.groupdict().get("body")
                name = Text(found["name"], source.span(*found.span("name")))
                body = Body(symbol) if symbol else Body(name.value, name.span)
                yield Binding(name, "function", self.name, (self.registry,), bodies=(body,))

    def uses(self, text: str) -> Iterator[Use]:
        if self._matches(self.python, text):
            uncommented = _PYTHON_COMMENT.sub(lambda comment: " " * len(comment[0]), text)
            yield from (
                Use(self.registry.name, found["name"], found.span("name"))
                for found in self._matches(self.python, uncommented)
            )

    def _matches(self, expression: str, text: str) -> list[Match]:
        try:
            matches = cast(Any, regex.compile(expression)).finditer(text, timeout=PATTERN_SECONDS)
            return [found for found in matches if found["name"]]
        except TimeoutError:
            raise UnusableFile(
                f"the pattern `{self.name}` took longer than the limit of {PATTERN_SECONDS:g} s on it"
            ) from None

"""The definition of something that a binding only declares, naming the header that has it."""

import os
from collections.abc import Iterator

from ...patterns.languages import language_of
from ...patterns.names import ends_with, last_part
from ...patterns.text import Span
from ...providers.facts import Body
from ..db.inputs.store import Store
from ..paths import nearness
from ..ranking import best
from .symbols import Symbols


def definitions(store: Store, symbols: Symbols, body: Body, path: str) -> list[tuple[str, Span]]:
    """A function's body, wherever that is; or else a type, a macro or a declaration in the header.

    Without the header, as for the standard library's, only a function that every file can call is the one.
    """
    ending = os.sep + os.path.normpath(body.header).lstrip(f".{os.sep}")
    headers = best(store.files.ending_with(ending), lambda file: nearness(file, path))
    functions = [
        (found.path, found.function.span)
        for found in symbols.functions(body.symbol, next(iter(headers), path))
        if ends_with(found.function.name, body.symbol) or found.function.is_c
        if headers or not found.function.private
    ]
    if functions or not headers:
        return functions
    defining = best(store.outlines.definers(body.symbol.split("::")[-1]), lambda file: nearness(file, headers[0]))
    return list(_named_in(store, [*headers, *defining], body.symbol))[:1]


def _named_in(store: Store, files: list[str], symbol: str) -> Iterator[tuple[str, Span]]:
    for file in files:
        language, text = language_of(file), store.sources.text(file)
        if language and language.find and last_part(symbol) in text and (span := language.find(text, symbol)):
            yield file, span

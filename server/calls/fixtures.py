"""The tests that a fixture of pytest's runs for."""

import os
from collections.abc import Iterator

from ...patterns.python import nodes
from ...patterns.python.scopes import Scope
from ..paths import is_within
from ..python.resolver.resolver import Resolver
from .definitions import is_file_of_tests


def users(resolver: Resolver, path: str, fixture: Scope) -> Iterator[tuple[str, int]]:
    """The file and the offset of each parameter or string that asks for it; or each file's top, if it runs unasked."""
    is_automatic = any(isinstance(each, nodes.Call) and each.argument(-1, "autouse") for each in fixture.decorators)
    if is_automatic:
        yield from ((file, 0) for file in resolver.store.files if is_file_of_tests(file) and _serves(path, file))
    for file in resolver.store.python_index.mentioners(fixture.name):
        if _serves(path, file):
            offsets = resolver.sources.occurrences(file, fixture.name)
            yield from ((file, at) for at in offsets if _asks_for(resolver, file, at, fixture.name))


def _serves(home: str, file: str) -> bool:
    return file == home or (os.path.basename(home) == "conftest.py" and is_within(file, os.path.dirname(home)))


def _asks_for(resolver: Resolver, path: str, at: int, name: str) -> bool:
    """`def test_fire(oven)`, or `@pytest.mark.usefixtures("oven")`."""
    scope = resolver.chain(path, at)[-1]
    header = scope.child_before(at)
    if header and header.at < at < header.start:
        return any(parameter.name == name for parameter in header.parameters)
    marks = (call for call in scope.body.calls.values() if nodes.last_name(call.function) == "usefixtures")
    return any(nodes.String(name, at) in mark.arguments for mark in marks)

"""Bindings that Python takes by a name which it puts together.

getattr(core, f"{codec}_decoder")

Whoever spells the rest of the name as a string, such as `"zip"`, is taken to use that binding.
"""

from collections.abc import Iterator

from ...patterns.python import nodes
from ..python.resolver.resolver import Resolver


def spellings(resolver: Resolver, name: str) -> Iterator[tuple[str, int]]:
    """The file and the offset of each string that makes this name in such a lookup."""
    for cut in (at for at in range(1, len(name) - 1) if name[at] == "_"):
        for fixed, varying in ((name[cut:], name[:cut]), (name[: cut + 1], name[cut + 1 :])):
            if _is_looked_up_with(resolver, fixed):
                yield from _strings(resolver, varying)


def _is_looked_up_with(resolver: Resolver, fixed: str) -> bool:
    for path in resolver.store.python_index.mentioners(fixed):
        for at in resolver.sources.occurrences(path, fixed):
            for call in resolver.chain(path, at)[-1].body.calls.values():
                match call:
                    case nodes.Call(
                        nodes.Name("getattr"), (_, nodes.Formatted(parts) | nodes.Operation("+", parts), *_)
                    ):
                        if any(isinstance(part, nodes.String) and part.value == fixed for part in parts):
                            return True
                    case _:
                        pass
    return False


def _strings(resolver: Resolver, text: str) -> Iterator[tuple[str, int]]:
    for path in resolver.store.python_index.mentioners(text):
        for at in resolver.sources.occurrences(path, text):
            if resolver.chain(path, at)[-1].body.sites.get(at) == nodes.String(text, at):
                yield path, at

"""What else the code takes of the same receiver."""

from bisect import bisect_left
from collections.abc import Iterator

from ....patterns.python import nodes
from ....patterns.python.scopes import Scope
from ...db.inputs.sources import Sources

_LARGEST_CLASS = 100_000  # characters; the methods of a larger one are tests, which share little but their `self`


def attributes_near(sources: Sources, path: str, node: nodes.Attribute) -> list[str]:
    """The attributes that the function takes of the receiver, or that the class does of a field, nearest first."""
    receiver = nodes.dotted(node.value)
    distances: dict[str, int] = {}
    for scope in _scopes(sources, path, node.at, receiver):
        for name, offsets in scope.body.accesses.get(receiver, {}).items():
            after = bisect_left(offsets, node.at)
            distance = min(abs(offset - node.at) for offset in offsets[max(after - 1, 0) : after + 1])
            distances[name] = min(distance, distances.get(name, distance))
    return sorted(distances, key=distances.__getitem__)


def _scopes(sources: Sources, path: str, at: int, receiver: str) -> Iterator[Scope]:
    *outer, innermost = sources.chain(path, at)
    class_ = outer[-1] if outer and outer[-1].kind == "class" and receiver.startswith("self.") else None
    if class_ is None:
        yield innermost
        return
    text = sources.text(path)  # sizes and distances are read here, so any edit to the file counts
    if class_.end - class_.start >= _LARGEST_CLASS:
        yield innermost
        return
    word = receiver.rpartition(".")[2]
    yield from (method for method in class_.body.children if text.find(word, method.start, method.end) >= 0)

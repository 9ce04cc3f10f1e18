"""Growing a tree from the graph of calls, up or down, so that it stays readable."""

import heapq
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count, islice
from math import log2
from typing import Literal, NamedTuple

from ..calls.nodes import Bound, Edge

_DEAREST = 12.0  # a branch that has a four-thousandth of the room is beside the point, even if there is room
_STEP = 0.01  # the price of any branch, so that no chain is free

# Why a branch lacks children that it has in the graph: there was no room for some or all, or another branch has them.
Cut = Literal["", "more", "repeated"]


@dataclass(eq=False)
class Branch:
    edge: Edge
    is_later_overload: bool = False  # an earlier sibling is a binding of the same name
    level: int = 1
    parent: "Branch | None" = None
    children: list["Branch"] = field(default_factory=list["Branch"])
    cut: Cut = ""

    def upwards(self) -> Iterator["Branch"]:
        """Itself, its parent, and so on."""
        branch: Branch | None = self
        while branch:
            yield branch
            branch = branch.parent


class Children(NamedTuple):
    """`edges` are found as they are taken. `is_partial` tells, once they have been, whether some were left out."""

    edges: Iterable[Edge]
    is_partial: Callable[[], bool] = lambda: False


class Growth(NamedTuple):
    """A tree has at most `depth` levels or, with None, about `room` lines.

    `cost` says how much less a branch is worth opening than its parent, beside their number. With None, it is opened
    even if there is no room. `identity` is the same for the branches that would have the same children.
    """

    children: Callable[[Branch], Children]
    cost: Callable[[Branch], float | None]
    identity: Callable[[Branch], Hashable]
    depth: int | None
    room: int


def grow(edges: Iterable[Edge], growth: Growth) -> list[Branch]:
    """Branches with the fewest rivals on their way are opened first, so a long chain is followed to its end."""
    roots, order = _branches(edges, None), count()
    pending = [(0.0, next(order), root) for root in roots]
    opened: set[Hashable] = set()
    lines = len(roots)
    while pending:
        price, _, branch = heapq.heappop(pending)
        edges, is_partial = growth.children(branch)
        is_repeated = growth.identity(branch) in opened
        is_full = (
            branch.level >= growth.depth if growth.depth else price > _DEAREST or (price > 0 and lines >= growth.room)
        )
        if is_repeated or is_full:
            branch.cut = "" if next(iter(edges), None) is None else "repeated" if is_repeated else "more"
            continue
        room = None if growth.depth or price == 0 else growth.room - lines
        children = _branches(edges if room is None else islice(edges, room + 1), branch)
        if room is not None and len(children) > room:
            branch.cut = "more"
            continue
        opened.add(growth.identity(branch))
        branch.children, branch.cut, lines = children, "more" if is_partial() else "", lines + len(children)
        for child in children:
            heapq.heappush(pending, (_price(price, child, len(children), growth), next(order), child))
    return roots


def _branches(edges: Iterable[Edge], parent: Branch | None) -> list[Branch]:
    siblings: list[Branch] = []
    names: set[str] = set()
    for edge in edges:
        own = {edge.node.links[0].name} if isinstance(edge.node, Bound) else set[str]()
        siblings.append(Branch(edge, not names.isdisjoint(own), parent.level + 1 if parent else 1, parent))
        names |= own
    return siblings


def _price(above: float, branch: Branch, rivals: int, growth: Growth) -> float:
    if growth.depth:
        return branch.level
    cost = growth.cost(branch)
    return above if cost is None else above + cost + log2(rivals) + _STEP

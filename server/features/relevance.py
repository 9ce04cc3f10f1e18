"""Which of the ways below a line is the main one. Its names are like those of what was asked about."""

from collections.abc import Callable, Iterable
from functools import cache
from math import log2
from typing import NamedTuple

from ...patterns.expression import pattern
from ...providers import TRAITS
from ..calls.nodes import Bound, Gap, Node
from ..project import Project
from .steps import place_of
from .trees import Branch

_WORD = pattern(r"[A-Z]+ (?! [a-z] ) \d* | [A-Z]? [a-z]+ \d* | \d+ [a-z]*")  # `RMS` and `Norm` of `RMSNorm`
_MAIN_SHARE = 0.8  # of the room below a line, that goes to the children which are most like the subject
_SHORTEST = 3  # letters of a word that says something
_STEM = 6  # letters that are compared, so that `rasterize` is like `rasterization`


class Relevance(NamedTuple):
    """Of a function's name to the subject. The first signal weighs most."""

    shared_words: int  # `flash` in `flash_attn_func` and `flash_fwd_kernel`; `ln` stands for both of `LayerNorm`
    is_no_helper: bool  # as `flash_bwd_preprocess` is
    brevity: int  # minus the number of its other words: `flash_fwd_splitkv_kernel` has one more


class Words(NamedTuple):
    """Of the names that were asked about."""

    stems: frozenset[str]
    initials: frozenset[str]  # of each name that has several words
    compounds: tuple[str, ...]  # the long words, which may be several without a sign between them: `flashattn`


_NO_KERNEL = Relevance(-1, False, 0)


class Ranking:
    """`end_of` gives the nearest end below a branch."""

    def __init__(self, project: Project, end_of: Callable[[Branch], Node | None]) -> None:
        self._project, self._end_of = project, end_of
        self._of = cache(self._relevance)

    def cost(self, branch: Branch) -> float:
        """In halvings of an even share of the room. It is negative for a main way that has rivals."""
        siblings = self._rivals(branch.parent) if branch.parent else []
        shared = [self._of(each).shared_words for each in siblings]
        main = shared.count(max(shared, default=0))
        if main == len(siblings):
            return 0
        is_main = self._of(branch).shared_words == max(shared)
        share = _MAIN_SHARE / main if is_main else (1 - _MAIN_SHARE) / (len(siblings) - main)
        return -log2(share * len(siblings))

    def in_order(self, branch: Branch) -> list[Branch]:
        """Its children: the way to the main kernel first, gaps last, and else as in the code."""

        if not self._rivals(branch):
            return branch.children
        subject = self._subject_at(branch)

        def merit(child: Branch) -> tuple[bool, Relevance]:
            kernels = (self._name(self._end(leaf)) for leaf in self._leaves(child) if self._ends_in_kernel(leaf))
            likest = max((relevance(name, subject) for name in kernels), default=_NO_KERNEL)
            return not isinstance(child.edge.node, Gap), likest

        return sorted(branch.children, key=merit, reverse=True)

    def _rivals(self, branch: Branch) -> list[Branch]:
        """What is registered for a binding has an order of its own."""
        return [] if isinstance(branch.edge.node, Bound) or len(branch.children) < 2 else branch.children

    def _leaves(self, branch: Branch) -> list[Branch]:
        return [leaf for child in branch.children for leaf in self._leaves(child)] or [branch]

    def _ends_in_kernel(self, branch: Branch) -> bool:
        return self._project.graph.is_kernel(self._end(branch) if branch.cut == "more" else branch.edge.node)

    def _end(self, branch: Branch) -> Node:
        """The nearest end below it. For a binding or an implementation that is itself, which spares a search."""
        is_registered = isinstance(branch.edge.node, Bound) or (branch.edge.is_listed and branch.cut != "more")
        return (None if is_registered else self._end_of(branch)) or branch.edge.node

    def _relevance(self, branch: Branch) -> Relevance:
        subject = self._subject_at(branch.parent or branch)
        return max(relevance(self._name(each), subject) for each in (self._end(branch), branch.edge.node))

    def _subject_at(self, branch: Branch) -> Words:
        """Those of the line at the top, and of the bindings on the way down to this one."""
        *between, top = branch.upwards()
        bindings = (each.edge.node.links[0].name for each in between if isinstance(each.edge.node, Bound))
        return words_of([self._name(top.edge.node), *bindings])

    def _name(self, node: Node) -> str:
        return node.links[0].name if isinstance(node, Bound) else place_of(self._project, node).label


def words_of(names: Iterable[str]) -> Words:
    """Each whole name counts too, since `RoPE` has no other word."""
    parts = [part for name in names for part in name.replace("::", ".").split(".")]
    words = {word for part in parts for word in (*words_in(part), *([] if "_" in part else [part.lower()]))}
    stems = (word[:_STEM] for word in words.difference(TRAITS.unspecific_words) if len(word) >= _SHORTEST)
    initials = ("".join(word[0] for word in words_in(part)) for part in parts)
    compounds = tuple(word for word in words if len(word) > _STEM)
    return Words(frozenset(stems), frozenset(each for each in initials if len(each) > 1), compounds)


def relevance(name: str, subject: Words) -> Relevance:
    joined, own = name.lower().replace("_", ""), words_in(name)
    abbreviated = sum(map(len, subject.initials.intersection(own)))
    others = [word for word in own if not any(stem in word for stem in subject.stems) and word not in subject.initials]
    endings = [
        word for word in others if len(word) > _SHORTEST and any(each.endswith(word) for each in subject.compounds)
    ]
    others = [word for word in others if word not in endings]
    return Relevance(
        shared_words=sum(stem in joined for stem in subject.stems)
        + abbreviated
        + len(set(endings).difference(TRAITS.unspecific_words)),
        is_no_helper=set(others).isdisjoint(TRAITS.helper_words),
        brevity=-len(set(others).difference(TRAITS.unspecific_words)),
    )


def words_in(name: str) -> list[str]:
    """In lower case."""
    return [word.lower() for word in _WORD.findall(name)]

"""Choosing among candidates, where a tie leaves several."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")
K = TypeVar("K")


def best(items: Iterable[T], merit: Callable[[T], float | tuple[float, ...]]) -> list[T]:
    """All the items that tie for the highest merit."""
    candidates = list(items)
    if len(candidates) < 2:
        return candidates
    ratings = list(map(merit, candidates))
    top = max(ratings)  # pyright: ignore[reportArgumentType]
    return [item for item, rating in zip(candidates, ratings, strict=True) if rating == top]


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups

"""Files that are on the disk and not in the listing."""

import os
from collections.abc import Iterator

from ....patterns.expression import occurrences
from ....patterns.languages import defines_bindings
from ...paths import is_installed_or_fetched, is_within
from ..listing import Listing
from ..reading import text_or_nothing
from .ignore import Rules
from .searchable import searchable_files


def is_left_out(listing: Listing, path: str) -> bool:
    """A document that was never saved is not: no rule has had a say on it."""
    return path not in listing.files and os.path.exists(path)


def why_left_out(listing: Listing, path: str) -> str:
    """With the setting that would bring it in. It is empty for a file of the project, or of an installed package."""
    if not is_left_out(listing, path) or is_installed_or_fetched(path):
        return ""
    root = listing.root_of(path)
    if root is None:
        return "This file is outside the workspace. The `extra-roots` setting brings its folder in."
    if _is_excluded(Rules(listing.roots[root].exclude), listing.relative(path).split(os.sep)):
        return "This file is left out by the `exclude` setting."
    return "This file is ignored by git, or in a hidden or built folder. The `include` setting brings it in."


def excluded_with(listing: Listing, word: str) -> Iterator[str]:
    """The native files that have this word, and that the setting `exclude` leaves out."""
    for root, settings in listing.roots.items():
        rules = Rules(settings.exclude)
        for path in sorted(searchable_files(root)) if settings.exclude else ():
            is_unread = defines_bindings(path) and path not in listing.files and is_within(path, root)
            if is_unread and _is_excluded(rules, os.path.relpath(path, root).split(os.sep)):
                yield from [path] if occurrences(text_or_nothing(path), word) else ()


def _is_excluded(rules: Rules, names: list[str]) -> bool:
    """Itself, or with a folder above it."""
    folders = ("/".join(names[:count]) for count in range(1, len(names)))
    return any(rules.matches(folder, True) for folder in folders) or bool(rules.matches("/".join(names), False))

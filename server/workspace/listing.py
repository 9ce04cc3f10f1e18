"""The roots and their files, at one moment."""

import os
from dataclasses import dataclass, field

from ...providers import UserPattern
from ..paths import is_within, upwards
from .settings import Settings


@dataclass
class Listing:
    """`files` maps each path to a stamp that changes with its text.

    `roots` has the user's projects first, and then the `libraries`. `packages` has the folders that are installed
    under another name than their own, with that name.

    `links` has the path of each link that was followed, by its real target. `skipped` says why folders were left out.

    The rest is for noticing changes. Each of the `folders` has a number that changes if it may have been replaced.
    `polled` has each path that the listing rests on and that no watch of those folders covers, such as a root itself or
    git's index, with its fingerprint as of when it was read.
    """

    roots: dict[str, Settings] = field(default_factory=dict[str, Settings])
    libraries: set[str] = field(default_factory=set[str])
    files: dict[str, str] = field(default_factory=dict[str, str])
    python_paths: list[str] = field(default_factory=list[str])
    packages: dict[str, str] = field(default_factory=dict[str, str])
    errors: list[str] = field(default_factory=list[str])
    links: dict[str, str] = field(default_factory=dict[str, str])
    skipped: dict[str, str] = field(default_factory=dict[str, str])
    folders: dict[str, int] = field(default_factory=dict[str, int])
    polled: set[tuple[str, str]] = field(default_factory=set[tuple[str, str]])

    @property
    def patterns(self) -> tuple[UserPattern, ...]:
        return tuple(dict.fromkeys(pattern for settings in self.roots.values() for pattern in settings.patterns))

    @property
    def main_root(self) -> str:
        return next(iter(self.roots), "")

    @property
    def layout(self) -> object:
        """What decides, besides the files' paths, where an import leads."""
        return self.roots, sorted(self.libraries), self.python_paths, self.packages

    def root_of(self, path: str) -> str | None:
        for root in self.roots:
            if is_within(path, root):
                return root
        return None

    def through_link(self, path: str) -> str | None:
        """The path under which a file is listed, if that is by way of a link."""
        real = os.path.realpath(path) if self.links else ""
        return next((self.links[each] + real[len(each) :] for each in upwards(real) if each in self.links), None)

    def relative(self, path: str) -> str:
        root = self.root_of(path)
        return path[len(root) :].lstrip(os.sep) if root else path

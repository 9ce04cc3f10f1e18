"""Modules that are built and loaded at run time. Python never imports them, so their sources say which one it has."""

import os

from ...patterns.expression import pattern
from ...patterns.python import nodes
from ...providers import TRAITS
from ..linker.linker import Linker
from ..linker.links import Link
from ..linker.owners import Unplaced
from ..resolver.resolver import Resolver
from .origins import sources_near

_MOST_NAMESAKES = 4  # that are worth showing where nothing tells them apart; a generator makes thousands named `run`
_WAY_UP = pattern(r"\A (?: \.{0,2} / )++")  # the `../` of `../csrc/fire.cu`


class LoadedModules:
    """Valid as long as its linker is."""

    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        self._by_file_name: dict[str, dict[str, list[tuple[str, Link]]]] = {}

    def built_from_sources_near(self, resolver: Resolver, path: str, node: nodes.Attribute) -> list[Link]:
        """The bindings of the attribute's name in the files that are named nearest to the making of its receiver."""
        candidates = self._candidates(node.name)
        if not candidates:
            return []
        for sources in sources_near(resolver, path, node.value):
            endings = [f"/{_WAY_UP.sub('', source)}".replace("/", os.sep) for source in sources]
            found = [
                link
                for ending in endings
                for file, link in candidates.get(os.path.basename(ending), ())
                if file.endswith(ending)
            ]
            if found:
                return list(dict.fromkeys(found))
        return []

    def by_name_alone(self, name: str) -> list[Link]:
        """Of the conventions whose modules are only ever loaded."""
        links = [link for link in self._linker.named(name) if link.owner in TRAITS.of_loaded_modules]
        return links if len(links) <= _MOST_NAMESAKES else []

    def _candidates(self, name: str) -> dict[str, list[tuple[str, Link]]]:
        """Each with its own file and with its module's, under those files' names."""
        links = self._linker.named(name)
        if links and name not in self._by_file_name:
            found: dict[str, list[tuple[str, Link]]] = {}
            for link in links:
                for file in self._files_of(link):
                    found.setdefault(os.path.basename(file), []).append((file, link))
            self._by_file_name[name] = found
        return self._by_file_name.get(name, {})

    def _files_of(self, link: Link) -> set[str]:
        if link.owner in TRAITS.of_loaded_modules:
            return {link.path}
        wholes = self._linker.wholes(link.owner) if link.owner else []
        homes = {whole.path for whole in wholes if isinstance(whole, Unplaced) and "." not in whole.name}
        return homes | {link.path} if homes else set()

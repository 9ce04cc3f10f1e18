"""Modules that are built and loaded at run time. Python never imports them, so their sources say which one it has."""

import os

from ....patterns.expression import pattern
from ....patterns.python import nodes
from ....providers import TRAITS
from ....providers.facts import Binding, Extension
from ...bindings.linker import Linker
from ...bindings.links import Link
from ...bindings.owners import Unplaced
from ...db.inputs.facts import WITH_VALUE
from ...db.queries import Queries, query
from ...paths import nearness
from ...ranking import best
from ..resolver.resolver import Resolver
from .recipes import Source, sources_near

_MOST_NAMESAKES = 4  # that are worth showing where nothing tells them apart; a generator makes thousands named `run`
_WAY_UP = pattern(r"\A (?: \.{0,2} / )++")  # the `../` of `../csrc/fire.cu`


class LoadedModules(Queries):
    def __init__(self, linker: Linker) -> None:
        super().__init__(linker.db)
        self._linker = linker

    def built_from_sources_near(self, resolver: Resolver, path: str, node: nodes.Attribute) -> list[Link] | None:
        """The bindings of the attribute's name in the files that are named nearest to the making of its receiver.

        None if no file that binds anything is named.
        """
        candidates = self._candidates(node.name)
        if not candidates:
            return None
        for sources in sources_near(resolver, path, node.value):
            found = [link for source in sources for link in self._bound_in(source, candidates)]
            if found or any(self._is_file(source, file) for source in sources for file in self._module_files):
                return list(dict.fromkeys(found))
        return None

    def by_name_alone(self, name: str) -> list[Link]:
        """The exported functions of this name, for `module.fire` where nothing says which sources `module` has."""
        links = [link for link in self._linker.named(name) if link.owner in TRAITS.of_loaded_modules]
        return links if len(links) <= _MOST_NAMESAKES else []

    @property
    @query
    def _module_files(self) -> set[str]:
        """Those that define an extension module."""
        with_value = self._linker.structure.facts.find(Binding, WITH_VALUE)
        return {path for path, binding in with_value if isinstance(binding.value, Extension)}

    @query
    def _candidates(self, name: str) -> dict[str, list[tuple[str, Link]]]:
        """Each with its own file and with its module's, under those files' names."""
        found: dict[str, list[tuple[str, Link]]] = {}
        for link in self._linker.named(name):
            for file in self._files_of(link):
                found.setdefault(os.path.basename(file), []).append((file, link))
        return found

    def _files_of(self, link: Link) -> set[str]:
        if link.owner in TRAITS.of_loaded_modules:
            return {link.path}
        wholes = self._linker.structure.wholes(link.owner) if link.owner else []
        homes = {whole.path for whole in wholes if isinstance(whole, Unplaced) and "." not in whole.name}
        return homes | {link.path} if homes else set()

    def _bound_in(self, source: Source, candidates: dict[str, list[tuple[str, Link]]]) -> list[Link]:
        """Of several files that it may name, the nearest."""
        found = (each for each in candidates.get(source.name.rpartition("/")[2], ()) if self._is_file(source, each[0]))
        return [link for _, link in best(found, lambda each: nearness(each[0], source.spelled_in))]

    def _is_file(self, source: Source, path: str) -> bool:
        return path in self._linker.store.files.ending_with(f"/{_WAY_UP.sub('', source.name)}".replace("/", os.sep))

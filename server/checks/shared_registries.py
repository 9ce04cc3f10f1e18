"""The op namespaces that code which we do not read may fill too."""

from collections.abc import Iterator

from msgspec.structs import astuple

from ...patterns.expression import WORD, pattern
from ...providers.facts import Registry, RegistryBlock, Target
from ..db.queries import file_query
from ..db.stored import StoredQueries, stored
from ..project import Project
from ..python.resolver import imports
from ..python.resolver.values import External

# `import glaze._C`, or `from glaze import mix, _C`
_IMPORT = pattern(r"""
      \b import [ ]++ (?P<package> \w++ ) (?P<modules> \. [\w.]++ )
    | \b from [ ]++ (?P<package> \w++ ) [\w.]*+ [ ]++ import (?P<modules> [ (] [\w ,(]++ )
""")


class SharedRegistries(StoredQueries):
    def __init__(self, project: Project) -> None:
        super().__init__(project.store.storage)
        self._project = project

    def why_shared(self, registry: Registry) -> str:
        """Empty if all that is registered in it is in files that were read."""
        return self._why_shared(*astuple(registry))

    @stored(str)
    def _why_shared(self, *fields: str) -> str:
        registry, store = Registry(*fields), self._project.store
        if skipped := next((path for path in store.facts.unscanned() if not store.listing.vendored_folder(path)), ""):
            return f"{store.listing.relative(skipped)} is not read in full, and may add to it"
        if module := next(self._foreign_modules(registry), ""):
            return f"the project imports `{module}`, which is not here and may add to it"
        return "" if _is_own(self._project, registry) else "the project only adds a fragment to it"

    def _foreign_modules(self, registry: Registry) -> Iterator[str]:
        """The modules of other packages after which it is named. A build names a namespace after its module."""
        library = registry.name.partition(".")[0]
        for name in _namesakes(registry):
            for path in self._project.store.python_index.mentioners(name):
                for package in self._imported_from(path).get(name, ()):
                    if package != library and _is_foreign(self._project, path, package):
                        yield f"{package}.{name}"

    @file_query
    def _imported_from(self, path: str) -> dict[str, list[str]]:
        """For each name that a file imports, the packages from which it does."""
        packages: dict[str, list[str]] = {}
        for found in _IMPORT.finditer(self._project.sources.text(path)):
            for name in WORD.findall(found["modules"]):
                packages.setdefault(name, []).append(found["package"])
        return packages


def _is_own(project: Project, registry: Registry) -> bool:
    """It is defined here, or is named after one of the project's packages or modules."""
    structure = project.linker.structure
    blocks = [block for _, block in structure.facts.find(RegistryBlock)]
    own = [block for block in blocks if structure.is_one_registry(block.registry, registry)]
    if not own or not all(block.is_fragment for block in own):
        return True
    built = {part for _, target in structure.facts.find(Target) for part in target.name.split(".")}
    return any(name in built or project.modules.top_level(name, project.anchor) for name in _namesakes(registry))


def _is_foreign(project: Project, importer: str, package: str) -> bool:
    is_absent = imports.top_level(project.resolver, importer, package) == (External(package),)
    return is_absent and package not in imports.WELL_KNOWN


def _namesakes(registry: Registry) -> list[str]:
    """`_C`, `_C_cache` and `_C_cache_ops` for the namespace `_C_cache_ops`."""
    words = registry.name.rpartition(".")[2].split("_")
    return [name for count in range(len(words)) if (name := "_".join(words[: count + 1]))]

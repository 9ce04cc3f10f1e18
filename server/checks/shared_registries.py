"""The op namespaces that code which we do not read may fill too."""

from collections.abc import Iterator

from ...patterns.expression import WORD, pattern
from ...providers.facts import Registry, RegistryBlock, Target
from ..project import Project
from ..python.resolver import imports
from ..python.resolver.values import External

# `import glaze._C`, or `from glaze import mix, _C`
_IMPORT = pattern(r"""
      \b import [ ]++ (?P<package> \w++ ) (?P<modules> \. [\w.]++ )
    | \b from [ ]++ (?P<package> \w++ ) [\w.]*+ [ ]++ import (?P<modules> [ (] [\w ,(]++ )
""")


def why_shared(project: Project, registry: Registry) -> str:
    """Empty if all that is registered in it is in files that were read."""
    listing = project.store.listing
    if skipped := next((path for path in project.store.unscanned() if not listing.vendored_folder(path)), ""):
        return f"{listing.relative(skipped)} is not read in full, and may add to it"
    if module := next(_foreign_modules(project, registry), ""):
        return f"the project imports `{module}`, which is not here and may add to it"
    return "" if _is_own(project, registry) else "the project only adds a fragment to it"


def _is_own(project: Project, registry: Registry) -> bool:
    """It is defined here, or is named after one of the project's packages or modules."""
    blocks = [block for _, block in project.store.facts.find(RegistryBlock)]
    own = [block for block in blocks if project.linker.is_one_registry(block.registry, registry)]
    if not own or not all(block.is_fragment for block in own):
        return True
    built = {part for _, target in project.store.facts.find(Target) for part in target.name.split(".")}
    return any(name in built or project.modules.top_level(name, project.anchor) for name in _namesakes(registry))


def _foreign_modules(project: Project, registry: Registry) -> Iterator[str]:
    """The modules of other packages after which it is named. A build names a namespace after its module."""
    library = registry.name.partition(".")[0]
    for name in _namesakes(registry):
        for path in project.store.sketches.mentioners(name):
            for found in _IMPORT.finditer(project.sources.text(path)):
                package, modules = found["package"], WORD.findall(found["modules"])
                if name in modules and package != library and _is_foreign(project, path, package):
                    yield f"{package}.{name}"


def _is_foreign(project: Project, importer: str, package: str) -> bool:
    is_absent = imports.top_level(project.resolver, importer, package) == (External(package),)
    return is_absent and package not in imports.WELL_KNOWN


def _namesakes(registry: Registry) -> list[str]:
    """`_C`, `_C_cache` and `_C_cache_ops` for the namespace `_C_cache_ops`."""
    words = registry.name.rpartition(".")[2].split("_")
    return [name for count in range(len(words)) if (name := "_".join(words[: count + 1]))]

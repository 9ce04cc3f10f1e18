"""The Python values whose members all come from bindings that are known."""

from collections import defaultdict
from functools import cached_property, partial

from ...patterns.expression import pattern
from ...patterns.python.scopes import STAR
from ...providers.facts import Registry
from ..bindings.owners import Dotted, Owner, importable_name
from ..db.jobs.jobs import Job
from ..db.tracking import Remembered
from ..project import Project
from ..python.resolver import attributes, imports, natives
from ..python.resolver.two_sided import seen_by_python
from ..python.resolver.values import Module, Namespace, NativeObject, Value, known
from .certainty import Certainty

# `globals()[name] = f`, `def __getattr__(name):`, `sys.modules[__name__] = other`, `exec(code)`, `__path__ += more`
_DYNAMIC = pattern(r"globals\(\) | __getattr__ | sys\.modules | \b exec\( | __path__")

# Words that may name a holder, each with the members that it surely has: {"Shelf": {"size"}}
Words = dict[str, frozenset[str]]


class Holders:
    """Valid as long as the project's linker is."""

    def __init__(self, project: Project, certainty: Certainty) -> None:
        self._project, self._certainty, self._members = project, certainty, certainty.members
        self._resolver, self._linker, self._tracker = project.resolver, project.linker, project.store.tracker
        self._owners: dict[object, Remembered[list[Owner]]] = {}
        self._known: dict[object, Remembered[set[Owner]]] = {}
        self._words: dict[object, Remembered[Words]] = {}
        self._dynamic_packages: dict[object, Remembered[bool]] = {}

    def owners(self, holder: Value) -> list[Owner]:
        """The native things that give `holder` its members, if those are all known."""
        return self._tracker.remember(self._owners, holder, partial(self._find_owners, holder))

    def words(self) -> Words:
        """The last names of the known owners. Where several share one, it has the members that they all have."""
        return self._tracker.remember(self._words, None, self._find_words)

    def module_words(self) -> set[str]:
        """Those of the words that name a module or a registry."""
        return {word for owner in self._known_owners() if owner.name for word in self._certainty.words_for(owner)}

    def doubt(self, owner: Owner) -> str:
        """Why its members are not all known, if they are not."""
        doubt = self._certainty.doubt(owner)
        return doubt or ("its Python package makes names at run time" if self._is_dynamic_package(owner.name) else "")

    def has(self, holder: Value, name: str) -> bool:
        linker = self._linker
        if isinstance(holder, NativeObject):
            if holder.owner in linker.classes and (
                self._members.is_built_in(holder.owner, name) or name in self._of_metaclasses
            ):
                return True
            return bool(linker.inherited(holder.owner, name) or linker.orphans(name))
        if isinstance(holder, Module) and not self._is_python(holder):
            if self._resolver.modules.child(holder, name) or linker.orphans(name):
                return True
            is_imported = holder.is_native and seen_by_python(imports.in_file(self._resolver, holder.source, name))
            return bool(is_imported) or any(linker.members(owner, name) for owner in self.owners(holder))
        # If a Python module imports the name in vain, the fault is reported there.
        if isinstance(holder, Module) and name in self._project.sources.module(holder.source).body.definitions:
            return True
        return bool(known(attributes.attribute(self._resolver, holder, name)))

    def _is_python(self, module: Module) -> bool:
        """A package, or a source file that no extension module of the same name stands in for."""
        if not module.source:
            return False
        return bool(module.folder) or not imports.extensions(self._resolver, module)

    def _find_owners(self, holder: Value) -> list[Owner]:
        owners: list[Owner]
        match holder:
            case NativeObject(owner):
                owners = [owner]
            case Namespace(registry) if not registry.family:
                owners = [registry]
            case Module() if self._is_python(holder):
                owners = self._behind_python_module(holder)
            case Module():
                owners = self._behind_extension(holder)
            case _:
                return []
        return owners if owners and self._known_owners().issuperset(owners) else []

    def _behind_python_module(self, module: Module) -> list[Owner]:
        """What native code adds to the module, and what its `from ._core import *` brings."""
        if self._is_dynamic(module.source):
            return []
        itself = Dotted(module.name)
        owners: list[Owner] = [itself] if itself in self._members.by_space else []
        for star in self._project.sources.module(module.source).body.definitions.get(STAR, []):
            for origin in natives.opened(self._resolver, self._resolver.evaluate(module.source, star.value)):
                has_source = isinstance(origin, Module) and origin.source
                if has_source or not (brought := self.owners(origin)):
                    return []
                owners += brought
        return owners

    def _behind_extension(self, module: Module) -> list[Owner]:
        """`import _core` may mean `kiln._core`, which is enough for a jump only."""
        likeliest = imports.likeliest_extensions(self._resolver, module)
        is_sure = "." in module.name or all(owner.name == module.name for owner in likeliest)
        return likeliest if is_sure else []

    def _find_words(self) -> Words:
        members: dict[str, list[frozenset[str]]] = defaultdict(list)
        for owner in self._known_owners():
            for word in self._certainty.words_for(owner):
                members[word].append(self._members.with_inherited(owner))
        return {word: frozenset[str].intersection(*sets) for word, sets in members.items()}

    def _known_owners(self) -> set[Owner]:
        return self._tracker.remember(self._known, None, self._find_known_owners)

    def _find_known_owners(self) -> set[Owner]:
        found = set[Owner]()
        for owner in self._nameable_owners:
            self._tracker.require(Job.BINDINGS)
            if not self.doubt(owner):
                found.add(owner)
        return found

    @cached_property
    def _nameable_owners(self) -> set[Owner]:
        """What has members and can be spelled in Python: a module or a class, and not a table of methods."""
        found = set[Owner]()
        for space in self._members.by_space:
            self._tracker.require(Job.BINDINGS)
            for owner in self._linker.wholes(space):
                is_class = not isinstance(owner, Registry) and owner in self._linker.classes
                if is_class or importable_name(owner):
                    found.add(owner)
        return found

    @cached_property
    def _of_metaclasses(self) -> set[str]:
        """Any class may have one of these for its type."""
        metaclasses = (class_ for class_, facts in self._linker.classes.items() if any(f.fact.is_meta for f in facts))
        return {name for class_ in metaclasses for name in self._members.own(class_)}

    def _is_dynamic_package(self, name: str) -> bool:
        def compute() -> bool:
            modules = imports.import_module(self._resolver, self._project.anchor, name)
            packages = [module for module in modules if isinstance(module, Module) and module.folder and module.source]
            return any(self._is_dynamic(package.source) for package in packages)

        return bool(name) and self._tracker.remember(self._dynamic_packages, name, compute)

    def _is_dynamic(self, source: str) -> bool:
        return bool(_DYNAMIC.search(self._project.sources.text(source)))

"""The Python values whose members all come from bindings that are known."""

from collections import defaultdict
from functools import cached_property

from ...patterns.expression import pattern
from ...patterns.python.scopes import STAR
from ..features.targets import anchor
from ..index.terms import Owner
from ..project import Project
from ..resolver import attributes, imports, natives
from ..resolver.values import Module, Namespace, NativeObject, Value, known
from .certainty import OF_EVERY_CLASS, Certainty

_DYNAMIC = pattern(r"globals\(\) | __getattr__ | sys\.modules | \b exec\( | __path__")


class Holders:
    def __init__(self, project: Project, certainty: Certainty) -> None:
        self._project, self._certainty = project, certainty
        self._resolver, self._linker = project.resolver, project.linker
        self._owners: dict[Value, list[Owner]] = {}

    def owners(self, holder: Value) -> list[Owner]:
        """The native things that give `holder` its members, if those are all known."""
        if holder not in self._owners:
            self._owners[holder] = self._find_owners(holder)
        return self._owners[holder]

    @cached_property
    def words(self) -> dict[str, frozenset[str]]:
        """The words that may name a known owner, each with the members that all such owners have."""
        members: dict[str, list[frozenset[str]]] = defaultdict(list)
        for owner in self._known:
            names = frozenset(self._certainty.members_of(owner))
            for word in self._words_for(owner):
                members[word].append(names)
        return {word: frozenset[str].intersection(*sets) for word, sets in members.items()}

    def module_words(self) -> set[str]:
        return {word for owner in self._known if owner.name for word in self._words_for(owner)}

    def has(self, holder: Value, name: str) -> bool:
        linker = self._linker
        if isinstance(holder, NativeObject):
            is_class = holder.owner in linker.classes
            return bool(linker.inherited(holder.owner, name) or linker.orphans(name)) or (
                is_class and name in OF_EVERY_CLASS
            )
        if isinstance(holder, Module) and not self._is_python(holder):
            declared = self._resolver.modules.child(holder, name)
            return bool(
                declared or linker.orphans(name) or any(linker.members(owner, name) for owner in self.owners(holder))
            )
        # If a Python module imports the name in vain, the fault is reported there.
        if isinstance(holder, Module) and name in self._project.sources.summary(holder.source).body.definitions:
            return True
        return bool(known(attributes.attribute(self._resolver, holder, name)))

    def _is_python(self, module: Module) -> bool:
        return bool(module.source) and (bool(module.folder) or not imports.extensions(self._resolver, module))

    def _find_owners(self, holder: Value) -> list[Owner]:
        match holder:
            case NativeObject(owner):
                owners = [owner]
            case Namespace(registry) if ":" not in registry:
                owners = [Owner(registry)]
            case Module(name, source) if self._is_python(holder):
                stars = self._project.sources.summary(source).body.definitions.get(STAR, [])
                origins = [
                    v
                    for star in stars
                    for v in natives.opened(self._resolver, self._resolver.evaluate(source, star.value))
                ]
                parts = [
                    self.owners(origin) if not (isinstance(origin, Module) and origin.source) else []
                    for origin in origins
                ]
                own = [*filter(self._certainty.members.__contains__, [Owner(name)])]
                is_static = all(parts) and not _DYNAMIC.search(self._project.sources.text(source))
                owners = [*own, *(owner for part in parts for owner in part)] if is_static else []
            case Module(name):
                # `import _core` may mean `kiln._core`, which is enough for a jump only.
                likeliest = imports.likeliest_extensions(self._resolver, holder)
                owners = likeliest if "." in name or all(owner.name == name for owner in likeliest) else []
            case _:
                owners = []
        return owners if all(owner in self._known for owner in owners) else []

    @cached_property
    def _known(self) -> set[Owner]:
        owners = {whole for owner in self._certainty.members for whole in self._linker.wholes(owner)}
        owners = {o for o in owners if (o.name or o in self._linker.classes) and ":" not in o.name}
        return {o for o in owners if self._certainty.knows(o) and not self._is_dynamic_package(o)}

    def _is_dynamic_package(self, owner: Owner) -> bool:
        modules = imports.import_module(self._resolver, anchor(self._project), owner.name) if owner.name else ()
        sources = (
            module.source for module in modules if isinstance(module, Module) and module.folder and module.source
        )
        return any(_DYNAMIC.search(self._project.sources.text(source)) for source in sources)

    def _words_for(self, owner: Owner) -> set[str]:
        return {name.rpartition(".")[2] for name in self._linker.names(owner)}

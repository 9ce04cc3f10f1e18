"""The Python values whose members all come from bindings that are known."""

from ...patterns.expression import pattern
from ...patterns.python import nodes
from ...patterns.python.scopes import STAR
from ...providers.facts import Registry
from ..bindings.owners import Dotted, Owner, importable_name
from ..db.queries import Queries, file_query, query
from ..project import Project
from ..python.resolver import attributes, imports, natives
from ..python.resolver.two_sided import seen_by_python
from ..python.resolver.values import Module, Namespace, NativeObject, Value, known
from .certainty import Certainty

# `globals()[name] = f`, `def __getattr__(name):`, `sys.modules[__name__] = other`, `exec(code)`, `__path__ += more`
_DYNAMIC = pattern(r"globals\(\) | __getattr__ | sys\.modules | \b exec\( | __path__")


class Receivers(Queries):
    def __init__(self, project: Project, certainty: Certainty) -> None:
        super().__init__(project.store.db)
        self._project, self._certainty, self._members = project, certainty, certainty.members
        self._resolver, self._linker = project.resolver, project.linker

    def doubt(self, owner: Owner) -> str:
        """Why its members are not all known, if they are not."""
        doubt = self._certainty.doubt(owner)
        return doubt or ("its Python package makes names at run time" if self._is_dynamic_package(owner.name) else "")

    def has(self, receiver: Value, name: str) -> bool:
        linker = self._linker
        if isinstance(receiver, NativeObject):
            if receiver.owner in linker.structure.classes and (
                self._members.is_built_in(receiver.owner, name) or name in self._members.of_metaclasses()
            ):
                return True
            return bool(linker.inherited(receiver.owner, name) or linker.ownerless(name))
        if isinstance(receiver, Module) and not self._is_python(receiver):
            if self._resolver.modules.child(receiver, name) or linker.ownerless(name):
                return True
            is_imported = receiver.is_native and seen_by_python(imports.in_file(self._resolver, receiver.source, name))
            return bool(is_imported) or any(linker.members(owner, name) for owner in self.owners(receiver))
        # If a Python module imports the name in vain, the fault is reported there.
        if isinstance(receiver, Module) and name in self._project.sources.module(receiver.source).body.definitions:
            return True
        if known(attributes.attribute(self._resolver, receiver, name)):
            return True
        return isinstance(receiver, Module) and bool(receiver.folder) and self._imports_submodule(receiver, name)

    def _imports_submodule(self, package: Module, name: str) -> bool:
        """That sets the name in the package, though only the build may write the file, as it does `_version.py`."""
        sites = self._project.sources.module(package.source).body.sites.values()
        own = (each for each in sites if isinstance(each, nodes.Import) and each.name == name)
        return any(each.package == 1 or self._is_import_of(package, each.package) for each in own)

    def _is_import_of(self, package: Module, node: nodes.Import | int) -> bool:
        return isinstance(node, nodes.Import) and package in self._resolver.evaluate(package.source, node)

    def _is_python(self, module: Module) -> bool:
        """A package, or a source file that no extension module is known to be built in place of."""
        if not module.source:
            return False
        owners = [] if module.folder else imports.likeliest_extensions(self._resolver, module)
        return not any(module.is_native or isinstance(owner, Dotted) for owner in owners)

    @query
    def owners(self, receiver: Value) -> list[Owner]:
        """The native things that give `receiver` its members, if those are all known."""
        owners: list[Owner]
        match receiver:
            case NativeObject(owner):
                owners = [owner]
            case Namespace(registry) if not registry.family:
                owners = [registry]
            case Module() if self._is_python(receiver):
                owners = self._behind_python_module(receiver)
            case Module():
                owners = self._behind_extension(receiver)
            case _:
                return []
        return owners if all(self._is_nameable(each) and not self.doubt(each) for each in owners) else []

    def _behind_python_module(self, module: Module) -> list[Owner]:
        """What native code adds to the module, and what its `from ._core import *` brings."""
        if self._is_dynamic(module.source):
            return []
        itself = Dotted(module.name)
        owners: list[Owner] = [itself] if self._members.has_any([itself]) else []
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

    def _is_nameable(self, owner: Owner) -> bool:
        """It has members of its own, and can be spelled in Python: a module or a class, and not a table of methods."""
        structure = self._linker.structure
        is_class = not isinstance(owner, Registry) and owner in structure.classes
        spaces = (space for space in structure.spaces(owner) if owner in structure.wholes(space))
        return (is_class or bool(importable_name(owner))) and self._members.has_any(spaces)

    @query
    def _is_dynamic_package(self, name: str) -> bool:
        modules = imports.import_module(self._resolver, self._project.anchor, name) if name else ()
        packages = [module for module in modules if isinstance(module, Module) and module.folder and module.source]
        return any(self._is_dynamic(package.source) for package in packages)

    @file_query
    def _is_dynamic(self, source: str) -> bool:
        return bool(_DYNAMIC.search(self._project.sources.text(source)))

"""What runs because a function makes an object, or names a class, though it names none of the methods.

Firing firing(3);               its constructor, and its `operator()`
make_shared<Firing>();          also its overrides, which whoever gets the object calls
firing.run(), Firing::run();    the overrides that `run` calls, if that is a base's
Firing::apply(clay);            its `forward` and, later, its `backward`
generic_kernel<HeatRows>        the functor's `operator()`, or its only method
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...patterns.languages import HEADERS
from ...patterns.names import ends_with, last_part
from ...patterns.outline import CallSite
from ...patterns.types import Type
from ...providers import TRAITS
from ..bindings.symbols import NativeFunction, Symbols
from ..db.inputs.store import Store
from ..db.queries import Queries, query
from ..paths import nearness
from ..ranking import best
from . import roles
from .choosing import Chooser, is_telling, may_qualify
from .nodes import Edge, mention
from .visibility import FEW_FILES, Visibility, has_modules

CALL_OPERATOR = "operator()"


class _Class(NamedTuple):
    """With all its specialisations in that file. The name is qualified."""

    path: str
    name: str


class _Fit(NamedTuple):
    """Of a class to a name in a function. The first signal weighs most."""

    is_in_scope: bool  # `Firing` finds `kiln::Firing` from within `kiln`, and not `kiln::device::Firing`
    shared_scopes: int  # the inner one hides the outer
    is_in_same_file: bool
    nearness: int


class Objects(Queries):
    def __init__(self, store: Store, symbols: Symbols, visibility: Visibility, chooser: Chooser) -> None:
        super().__init__(store.db)
        self._outlines, self._symbols, self._visibility, self._chooser = store.outlines, symbols, visibility, chooser

    def made_at(self, caller: NativeFunction, site: CallSite) -> list[Edge]:
        """For a site whose name may be a class's."""
        class_ = self._meant(caller, site.name)
        if class_ is None:
            return []
        operators = self._methods(class_, CALL_OPERATOR)
        if site.form in ("value", "type"):
            return list(map(mention, operators or self._sole_method(class_)))
        constructors = self._chooser.chosen(caller, site, self._methods(class_, last_part(class_.name)))
        overrides = self._overrides(class_, self._virtuals(class_)) if site.form == "made" else []
        return [*constructors, *map(Edge, operators), *overrides]

    def through_base(self, caller: NativeFunction, site: CallSite, called: list[Edge]) -> list[Edge]:
        """For `Firing::apply(clay)` or `firing.run()`, which the class has from a base: the `called` one, if any."""
        scope, _, name = site.name.rpartition("::")
        bases = [edge.node for edge in called if isinstance(edge.node, NativeFunction)]
        if site.form == "method":
            scope = self._chooser.receiver_of(caller, site) if bases else ""
        is_inherited = last_part(scope)[:1].isupper() and all(each.scope != last_part(scope) for each in bases)
        class_ = self._meant(caller, scope) if is_inherited and site.form in ("function", "method") else None
        if class_ is None:
            return []
        entries = [
            Edge(method, role="derivative" if entry.is_deferred else "body")
            for entry in TRAITS.entry_methods
            if entry.through == name
            for method in self._methods(class_, entry.method)
        ]
        names = self._names_called_by(bases) if (virtuals := self._virtuals(class_)) else set[str]()
        return entries or self._overrides(class_, [each for each in virtuals if each in names])

    def may_run_unnamed(self, method: NativeFunction) -> bool:
        """Whether its callers may name only its class."""
        name = last_part(method.function.name)
        if name in (CALL_OPERATOR, method.scope):
            return True
        if not self._symbols.is_method(method):
            return False
        class_ = self._meant(method, method.scope)
        is_entry = any(entry.method == name for entry in TRAITS.entry_methods)
        return is_entry or (
            class_ is not None and (name in self._virtuals(class_) or method in self._sole_method(class_))
        )

    def _sole_method(self, class_: _Class) -> list[NativeFunction]:
        """A class that has nothing else only serves to pass a template of a function on."""
        namesakes = self._outlines.index(class_.path).classes.get(last_part(class_.name), ())
        names = {name for each in namesakes if each.name == class_.name and not each.bases for name in each.members}
        return self._methods(class_, names.pop()) if len(names) == 1 else []

    def _overrides(self, class_: _Class, names: list[str]) -> list[Edge]:
        return [
            mention(method, role)
            for name in names
            if (role := roles.of_method(name))
            for method in self._methods(class_, name)
        ]

    def _names_called_by(self, methods: list[NativeFunction]) -> set[str]:
        """Themselves, or through the methods of their class that they call."""
        reached, names = list(methods), set[str]()
        for method in reached:
            called = {last_part(site.name) for site in self._outlines.calls(method.path, method.function)} - names
            names |= called
            inner = (each for name in sorted(called) for each in self._visibility.in_file(method.path, name))
            reached += (each for each in inner if each.scope == method.scope)
        return names

    @query
    def _virtuals(self, class_: _Class) -> list[str]:
        """Its own and its bases'. A class that has no base overrides nothing."""
        own = [each for each in self._outlines.of(class_.path).classes if each.name == class_.name]
        if not any(each.bases for each in own):
            return []
        lineage = (each.class_ for each in self._symbols.lineage(Type(class_.name), class_.path))
        return list(dict.fromkeys(name for each in (*own, *lineage) for name in each.virtuals))

    @query
    def _methods(self, class_: _Class, name: str) -> list[NativeFunction]:
        """Those of the class itself, wherever they are defined."""
        whole = f"{class_.name}::{name}"
        elsewhere = self._outlines.definers_for(class_.path, f"{last_part(class_.name)}::{name}")[:FEW_FILES]
        with_no_namesake = (
            path for path in elsewhere if last_part(class_.name) not in self._outlines.index(path).classes
        )
        paths = (class_.path, *with_no_namesake)
        functions = (each for path in paths for each in self._visibility.in_file(path, name))
        methods = (
            each for each in functions if each.scope == last_part(class_.name) and not each.function.is_forwarder
        )
        return [
            each for each in methods if ends_with(whole, each.function.name) or ends_with(each.function.name, whole)
        ]

    def _meant(self, caller: NativeFunction, name: str) -> _Class | None:
        if has_modules(caller.path) or name.partition("::")[0] in ("std", *caller.function.template):
            return None

        def fit(class_: _Class) -> _Fit:
            is_in_scope = ends_with(class_.name, name) and caller.function.name.startswith(
                class_.name.removesuffix(name)
            )
            shared = set(class_.name.split("::")).intersection(caller.function.name.split("::"))
            return _Fit(is_in_scope, len(shared), class_.path == caller.path, nearness(class_.path, caller.path))

        found = best(self._in_sight(name, caller.path), fit)
        return found[0] if len(found) == 1 else None

    @query
    def _in_sight(self, name: str, near: str) -> list[_Class]:
        """A class in a header that is included too deep to be seen counts if its name is like no other."""
        found = list(dict.fromkeys(self._classes_named(name, near)))
        seen = [each for each in found if self._visibility.sees(near, each.path)]
        is_unique = len(found) == 1 and found[0].path.endswith(HEADERS) and is_telling(last_part(name))
        return seen or (found if is_unique else [])

    def _classes_named(self, name: str, near: str) -> Iterator[_Class]:
        *qualifiers, last = name.split("::")
        for path in self._visibility.definers(last, near):
            for class_ in self._outlines.index(path).classes.get(last, ()):
                if may_qualify(qualifiers, class_.name.split("::")[:-1]):
                    yield _Class(path, class_.name)

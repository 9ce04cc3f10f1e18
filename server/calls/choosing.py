"""Which of the functions of one name a native call means: by namespace, file, includes, arity and backend."""

import os
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from ...patterns.expression import pattern
from ...patterns.languages import CPP, HEADERS
from ...patterns.names import ends_with, is_namespace_macro, last_part
from ...patterns.outline import OWN_CLASS, UNKNOWN_ARITY, CallSite, Function
from ...patterns.types import Type, parse_type, parse_types
from ...providers import TRAITS
from ..bindings.backends import backend_of
from ..bindings.symbols import NativeFunction, NativeType, Symbols
from ..db.inputs.store import Store
from ..db.queries import Queries, query
from ..paths import nearness
from ..ranking import best
from .nodes import Edge
from .visibility import FEW_FILES, Visibility, has_modules, stem

_MOST_TWINS = 3  # files whose functions fit equally well, as those for several platforms do; with more, none is taken
_MOST_HEIRS = 24  # files that define a virtual method; with more, it is too general for its overrides to say anything
_REMEMBERED_LISTS = 4096  # of parameters; each overload is tried for each call of its name
_UNCOUNTABLE = pattern(
    r"\.\.\. | (?: ^ | , ) [A-Z][A-Z\d]*+ _ [A-Z\d_]++ (?: \( | , | $ )"
)  # a pack, or a macro of several
_IN_BRACKETS = pattern(r"(?P<group> [({] (?: [^(){}]++ | (?&group) )*+ [)}] )")  # whose commas part no parameters
POINTER_TYPES = frozenset(name for names in (CPP.types, *TRAITS.types) for name in (*names.pointers, *names.optionals))


class _Fit(IntEnum):
    NONE = 0
    WITH_DEFAULTS = 1  # which a declaration elsewhere may give it
    EXACT = 2


class _ByRules(NamedTuple):
    """What the language says of a function that a call may mean. The first signal weighs most."""

    is_in_scope: bool  # `fire` finds `kiln::fire` from within `kiln`
    arity: _Fit
    is_in_same_file: bool
    is_included: bool  # its file or its header is


class _ByPlace(NamedTuple):
    """What the folders say of it."""

    agrees_on_backend: bool  # `cuda/oven.cu` does not call `cpu/fire.cpp`
    nearness: int


class Chooser(Queries):
    def __init__(self, store: Store, symbols: Symbols, visibility: Visibility) -> None:
        super().__init__(store.db)
        self._store, self._outlines, self._symbols = store, store.outlines, symbols
        self._visibility = visibility

    def functions(self, caller: NativeFunction, site: CallSite) -> list[Edge]:
        """They may be forwarding macros or function tables."""
        if site.form == "method":
            return self._methods(caller, site)
        name = last_part(site.name)
        found = [each for each in self._named(name, caller.path) if self._can_be(caller, site, each)]
        if caller.function.is_kernel:  # device code is not linked with that of other files
            found = [
                each for each in found if each.path.endswith(HEADERS) or self._visibility.sees(caller.path, each.path)
            ]
        if site.form == "type":
            found = [
                each for each in found if each.function.is_forwarder and self._visibility.sees(caller.path, each.path)
            ]
        elif site.form == "value":  # which is more likely a variable than a function that nothing declares here
            is_declared_for = self._visibility.is_declared_for
            found = [each for each in found if is_declared_for(caller.path, each) or _is_global(each, caller.path)]
        elif name == site.name and self._symbols.is_method(caller):
            return self._with_overrides(caller, site, Type(caller.scope), found)
        return self.chosen(caller, site, found) if found else []

    def receiver_of(self, caller: NativeFunction, site: CallSite) -> str:
        """The name of its class, if that is stated."""
        type_ = self._receiver(caller, site)
        return type_.name if type_ else ""

    def _methods(self, caller: NativeFunction, site: CallSite) -> list[Edge]:
        type_ = self._receiver(caller, site)
        if type_ is None:
            return self._only_method(caller, site)
        classes = self._classes(type_, caller.path)
        for class_ in classes:
            homes = {
                *self._outlines.definers_for(caller.path, f"{class_}::{site.name}"),
                *self._outlines.definers_for(caller.path, class_),
            }
            members = (each for path in sorted(homes)[:FEW_FILES] for each in self._visibility.in_file(path, site.name))
            if found := [
                each for each in members if each.scope == class_ and self._visibility.may_link(caller.path, each)
            ]:
                return self._with_overrides(caller, site, type_, found)
        return _as_overrides(self._heirs(classes[0], site.name, caller.path))

    def _with_overrides(
        self, caller: NativeFunction, site: CallSite, class_: Type, found: list[NativeFunction]
    ) -> list[Edge]:
        """The call of a virtual method may also end in the classes that derive from the receiver's."""
        own = self.chosen(caller, site, found) if found else []
        if not any(site.name in each.class_.virtuals for each in self._lineage(Type(class_.name), caller.path)):
            return own
        heirs = [each for each in self._heirs(class_.last, site.name, caller.path) if each != caller]
        return own + _as_overrides(heirs, has_default=bool(own))

    @query
    def _heirs(self, class_: str, name: str, near: str) -> list[NativeFunction]:
        """The methods of this name in the classes that derive from that one."""
        visibility, paths = self._visibility, self._outlines.definers_for(near, name)
        if len(paths) > _MOST_HEIRS:
            return []
        linked = (each for path in paths for each in visibility.in_file(path, name) if visibility.may_link(near, each))
        return [each for each in linked if class_ in self._classes(Type(each.scope), each.path)[1:]]

    def _receiver(self, caller: NativeFunction, site: CallSite) -> Type | None:
        """None if it is not stated, or is a template's parameter."""
        written = caller.scope if site.receiver == OWN_CLASS else site.receiver
        if site.field and caller.scope:
            classes = self._lineage(Type(caller.scope), caller.path)
            written = next(
                (each.class_.members[site.field] for each in classes if site.field in each.class_.members), ""
            )
        type_ = parse_type(written)
        while type_.last in POINTER_TYPES and type_.arguments:
            type_ = type_.arguments[0]
        return type_ if type_.name and type_.name not in caller.function.template else None

    def _only_method(self, caller: NativeFunction, site: CallSite) -> list[Edge]:
        """A guess, if one class in sight has it and no other does."""
        if not is_telling(site.name) or len(self._outlines.definers_for(caller.path, site.name)) > 2:
            return []
        found = [each for each in self._named(site.name, caller.path) if self._symbols.is_method(each)]
        if len({each.scope for each in found}) != 1 or not self._visibility.is_declared_for(caller.path, found[0]):
            return []
        return [edge._replace(is_guess=True) for edge in self.chosen(caller, site, found)]

    def _can_be(self, caller: NativeFunction, site: CallSite, callee: NativeFunction) -> bool:
        *qualifiers, name = site.name.split("::")
        if not qualifiers:
            if not self._symbols.is_method(callee):
                return True
            has_receiver = self._symbols.is_method(caller) and not has_modules(caller.path)  # without naming it
            return has_receiver and callee.scope in self._classes(Type(caller.scope), caller.path)
        # A macro or an inline namespace may stand between the parts, and a module is a file or a folder.
        scopes = callee.function.name.split("::")[:-1]
        scopes = (
            [*stem(self._store.listing.relative(callee.path)).split(os.sep), *scopes]
            if has_modules(callee.path)
            else scopes
        )
        is_inherited = self._symbols.is_method(callee) and callee.scope in self._classes(
            Type(qualifiers[-1]), caller.path
        )
        return is_inherited or (may_qualify(qualifiers, scopes) and callee.scope != name)

    def chosen(self, caller: NativeFunction, site: CallSite, found: list[NativeFunction]) -> list[Edge]:
        """What the language's own rules leave open, the backend and the folders decide, as a guess."""

        def by_rules(callee: NativeFunction) -> _ByRules:
            return _ByRules(
                is_in_scope=_is_in_scope(caller, site, callee),
                arity=_arity_fit(callee.function, site),
                is_in_same_file=callee.path == caller.path,
                is_included=self._visibility.sees(caller.path, callee.path),
            )

        def by_place(callee: NativeFunction) -> _ByPlace:
            backends = {backend_of(caller.path), backend_of(callee.path)} - {""}
            return _ByPlace(agrees_on_backend=len(backends) < 2, nearness=nearness(callee.path, caller.path))

        callable_ = [each for each in found if _arity_fit(each.function, site) and each != caller]
        fitting = self._symbols.linked_with(caller.path, best(callable_, by_rules))
        macros = [each for each in fitting if each.function.is_forwarder and each.path == caller.path]
        if not caller.function.is_forwarder and (
            earlier := [each for each in macros if each.function.span[0] < site.at]
        ):
            fitting = [earlier[-1]]  # a macro may be defined anew between its uses
        chosen = best(fitting, by_place)
        if len({each.path for each in chosen if not each.function.specialisation}) > _MOST_TWINS:
            return []
        functions = ((each.path, each.function) for each in fitting)
        is_one = len({(path, each.name, each.parameters, each.specialisation) for path, each in functions}) == 1
        return [Edge(each, is_guess=not (is_one and self._is_evident(caller, site, each))) for each in chosen]

    def _is_evident(self, caller: NativeFunction, site: CallSite, callee: NativeFunction) -> bool:
        return (
            site.form == "method"
            or self._visibility.sees(caller.path, callee.path)
            or _is_in_scope(caller, site, callee)
        )

    @query
    def _named(self, name: str, near: str) -> list[NativeFunction]:
        """Those that a file can be linked with."""
        visibility, paths = self._visibility, self._outlines.definers_for(near, name)
        functions = (each for path in visibility.definers(name, near) for each in visibility.in_file(path, name))
        found = [each for each in functions if visibility.may_link(near, each)]
        return found or (self._specialised(name, paths, near) if len(paths) > FEW_FILES else [])

    def _specialised(self, name: str, paths: list[str], near: str) -> list[NativeFunction]:
        """A template may be specialised in a file for each type and size, so that they compile side by side.

        Another version of the same code may have the template whole, and the nearest counts.
        """
        in_file = self._visibility.in_file
        if not any(each.function.specialisation for path in (paths[0], paths[-1]) for each in in_file(path, name)):
            return []
        functions = (each for path in best(paths, lambda path: nearness(path, near)) for each in in_file(path, name))
        return [each for each in functions if each.function.specialisation or each.function.template]

    @query
    def _classes(self, type_: Type, near: str) -> list[str]:
        """The last names of a class and of its bases."""
        lineage = [] if type_.name.startswith("std::") else self._lineage(Type(type_.name), near)
        return [last_part(each.class_.name) for each in lineage] or [type_.last]

    @query
    def _lineage(self, type_: Type, near: str) -> list[NativeType]:
        return self._symbols.lineage(type_, near)


def _as_overrides(heirs: list[NativeFunction], has_default: bool = False) -> list[Edge]:
    """The only implementation of a pure virtual method is certain."""
    is_open = has_default or len(heirs) > 1
    return [Edge(each, is_guess=True, reach="override") if is_open else Edge(each) for each in heirs]


def may_qualify(qualifiers: list[str], scopes: list[str]) -> bool:
    """Whether `kiln::` may stand before what is defined in these scopes. A macro may name a namespace on one side."""
    rest = iter(scopes)
    if all(part in rest for part in qualifiers):
        return True
    unmatched = [part for part in qualifiers if part not in scopes]
    if any(map(is_namespace_macro, unmatched)):
        return len(unmatched) == 1 and any(scope.islower() for scope in scopes)
    return len(unmatched) == 1 and unmatched != ["std"] and any(map(is_namespace_macro, scopes))


def _is_in_scope(caller: NativeFunction, site: CallSite, callee: NativeFunction) -> bool:
    """Whether the name as it is written finds the function from the caller's namespaces, with no `using`."""
    name = callee.function.name
    if "::" in site.name and has_modules(caller.path):
        return True  # its path has been compared already
    if not ends_with(name, site.name):
        return False
    return caller.function.is_forwarder or caller.function.name.startswith(name.removesuffix(site.name))


def _is_global(callee: NativeFunction, near: str) -> bool:
    """Whether some header is likely to declare it for a file: it is in no namespace, or in the same folder."""
    is_in_reach = "::" not in callee.function.name or os.path.dirname(callee.path) == os.path.dirname(near)
    return is_in_reach and not callee.function.private and is_telling(last_part(callee.function.name))


def is_telling(name: str) -> bool:
    """`KilnFire` or `kiln_fire`, and not `fire`, which anything may be called."""
    return "_" in name.strip("_") or not name.islower()


def _arity_fit(function: Function, site: CallSite) -> _Fit:
    counts = None if site.arity == UNKNOWN_ARITY else _counts(function.parameters)
    if counts is None:
        return _Fit.EXACT
    fewest, most = counts
    if site.arity > most:
        return _Fit.NONE
    return _Fit.EXACT if site.arity >= fewest else _Fit.WITH_DEFAULTS


@lru_cache(_REMEMBERED_LISTS)
def _counts(parameters: str) -> tuple[int, int] | None:
    """The fewest and the most arguments that these parameters take, if that can be told."""
    if _UNCOUNTABLE.search(parameters):
        return None
    most = 0 if parameters in ("", "void") else len(parse_types(_IN_BRACKETS.sub("", parameters)))
    return most - parameters.count("="), most

"""Which of the functions of one name a native call means: by namespace, file, includes, arity and backend."""

import os
from collections import defaultdict
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from ...patterns.expression import pattern
from ...patterns.languages import CPP, HEADERS, OUTLINED, language_of
from ...patterns.names import ends_with, last_part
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

CALL_OPERATOR = "operator()"

_FEW_FILES = 12  # that define a name, and are all looked into; of more, only those that the caller includes are
_MOST_TWINS = 3  # files whose functions fit equally well, as those for several platforms do; with more, none is taken
_REMEMBERED_LISTS = 4096  # of parameters; each overload is tried for each call of its name
_UNCOUNTABLE = pattern(
    r"\.\.\. | (?: ^ | , ) [A-Z][A-Z\d]*+ _ [A-Z\d_]++ (?: \( | , | $ )"
)  # a pack, or a macro of several
_IN_BRACKETS = pattern(r"(?P<group> [({] (?: [^(){}]++ | (?&group) )*+ [)}] )")  # whose commas part no parameters
POINTER_TYPES = frozenset(name for names in (CPP.types, *TRAITS.types) for name in names.pointers)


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
    def __init__(self, store: Store, symbols: Symbols) -> None:
        super().__init__(store.db)
        self._store, self._outlines, self._symbols = store, store.outlines, symbols

    def functions(self, caller: NativeFunction, site: CallSite) -> list[Edge]:
        """They may be forwarding macros or function tables."""
        if site.form == "method":
            return self._methods(caller, site)
        name = last_part(site.name)
        found = [each for each in self._named(name, caller.path) if self._can_be(caller, site, each)]
        if site.form == "value":  # which is more likely a variable than a function that nothing declares here
            found = [
                each for each in found if self._is_declared_for(caller.path, each) or _is_global(each, caller.path)
            ]
        return self._chosen(caller, site, found) if found else self._of_class(caller, site)

    def _of_class(self, caller: NativeFunction, site: CallSite) -> list[Edge]:
        """`Fire<float>(heat)` makes an object, which as a rule is called if it can be."""
        name = last_part(site.name)
        homes = [path for path in self._outlines.definers_for(caller.path, name) if self._sees(caller.path, path)]
        if site.form == "value" or len(homes) != 1:
            return []
        members = (*self._in_file(homes[0], name), *self._in_file(homes[0], CALL_OPERATOR))
        return [Edge(each) for each in members if each.scope == name and not each.function.is_forwarder]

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
            members = (each for path in sorted(homes)[:_FEW_FILES] for each in self._in_file(path, site.name))
            if found := [each for each in members if each.scope == class_ and self._may_link(caller.path, each)]:
                return self._chosen(caller, site, found)
        # A pure virtual function is implemented in the classes that derive from its own.
        candidates = (
            self._named(site.name, caller.path)
            if len(self._outlines.definers_for(caller.path, site.name)) <= _FEW_FILES
            else []
        )
        heirs = [each for each in candidates if classes[0] in self._classes(Type(each.scope), each.path)[1:]]
        return [Edge(each, is_guess=len(heirs) > 1) for each in heirs]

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
        if not _is_telling(site.name) or len(self._outlines.definers_for(caller.path, site.name)) > 2:
            return []
        found = [each for each in self._named(site.name, caller.path) if self._symbols.is_method(each)]
        if len({each.scope for each in found}) != 1 or not self._is_declared_for(caller.path, found[0]):
            return []
        return [edge._replace(is_guess=True) for edge in self._chosen(caller, site, found)]

    def _can_be(self, caller: NativeFunction, site: CallSite, callee: NativeFunction) -> bool:
        *qualifiers, name = site.name.split("::")
        if not qualifiers:
            if not self._symbols.is_method(callee):
                return True
            has_receiver = self._symbols.is_method(caller) and not _has_modules(caller.path)  # without naming it
            return has_receiver and callee.scope in self._classes(Type(caller.scope), caller.path)
        # A macro or an inline namespace may stand between the parts, and a module is a file or a folder.
        scopes = callee.function.name.split("::")[:-1]
        scopes = (
            [*_stem(self._store.listing.relative(callee.path)).split(os.sep), *scopes]
            if _has_modules(callee.path)
            else scopes
        )
        rest = iter(scopes)
        is_inherited = self._symbols.is_method(callee) and callee.scope in self._classes(
            Type(qualifiers[-1]), caller.path
        )
        return is_inherited or (all(part in rest for part in qualifiers) and callee.scope != name)

    def _chosen(self, caller: NativeFunction, site: CallSite, found: list[NativeFunction]) -> list[Edge]:
        """What the language's own rules leave open, the backend and the folders decide, as a guess."""

        def by_rules(callee: NativeFunction) -> _ByRules:
            return _ByRules(
                is_in_scope=_is_in_scope(caller, site, callee),
                arity=_arity_fit(callee.function, site),
                is_in_same_file=callee.path == caller.path,
                is_included=self._sees(caller.path, callee.path),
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
        return site.form == "method" or self._sees(caller.path, callee.path) or _is_in_scope(caller, site, callee)

    @query
    def _named(self, name: str, near: str) -> list[NativeFunction]:
        """Those that a file can be linked with."""
        paths = self._outlines.definers_for(near, name)
        if len(paths) > _FEW_FILES:
            seen = [path for path in paths if self._sees(near, path)]
            return [
                each for path in seen for each in self._in_file(path, name) if self._may_link(near, each)
            ] or self._specialised(name, paths)
        return [each for path in paths for each in self._in_file(path, name) if self._may_link(near, each)]

    def _specialised(self, name: str, paths: list[str]) -> list[NativeFunction]:
        """A template may be specialised in a file for each type and size, so that they compile side by side."""
        first = self._in_file(paths[0], name)
        if not (first and first[0].function.specialisation):
            return []
        return [each for path in paths for each in self._in_file(path, name) if each.function.specialisation]

    def _may_link(self, path: str, callee: NativeFunction) -> bool:
        """A private function is its own file's, and that of those which include it. A test's is only the tests'."""
        listing = self._store.listing
        if callee.path == path:
            return True
        if listing.is_test(callee.path) and not listing.is_test(path):
            return False
        if _has_modules(path):
            return _has_modules(callee.path)
        return not callee.function.private or callee.path.endswith(HEADERS) or callee.path in self._includes(path)

    def _is_declared_for(self, path: str, callee: NativeFunction) -> bool:
        return self._sees(path, callee.path) or callee.function.is_kernel or _has_modules(path)

    def _sees(self, path: str, other: str) -> bool:
        """Whether the file is the other, includes it, or includes a header of its name."""
        included = self._includes(path)
        return (
            path == other
            or other in included
            or (not other.endswith(HEADERS) and _stem(os.path.basename(other)) in included)
        )

    @query
    def _includes(self, path: str) -> set[str]:
        """The files that it includes, and that those do: each by its path, and by its name without the suffix."""
        direct = self._headers(path)
        files = {*direct, *(inner for header in direct for inner in self._headers(header))}
        return files | {_stem(os.path.basename(file)) for file in files}

    @query
    def _headers(self, path: str) -> list[str]:
        found: list[str] = []
        for written in self._outlines.of(path).includes:
            ending = os.sep + os.path.normpath(written).lstrip(f".{os.sep}")
            namesakes = self._store.files.ending_with(ending) if ending.endswith(OUTLINED) else []
            found += best(namesakes, lambda file: nearness(file, path))[:1]
        return found

    def _classes(self, type_: Type, near: str) -> list[str]:
        """The last names of a class and of its bases."""
        lineage = [] if type_.name.startswith("std::") else self._lineage(Type(type_.name), near)
        return [last_part(each.class_.name) for each in lineage] or [type_.last]

    @query
    def _lineage(self, type_: Type, near: str) -> list[NativeType]:
        return self._symbols.lineage(type_, near)

    def _in_file(self, path: str, name: str) -> list[NativeFunction]:
        return self._by_name(path).get(name, [])

    @query
    def _by_name(self, path: str) -> dict[str, list[NativeFunction]]:
        outline, found = self._outlines.of(path), defaultdict[str, list[NativeFunction]](list)
        for function in (*outline.functions, *outline.forwarders):
            found[last_part(function.name)].append(NativeFunction(path, function))
        return dict(found)


def _is_in_scope(caller: NativeFunction, site: CallSite, callee: NativeFunction) -> bool:
    """Whether the name as it is written finds the function from the caller's namespaces, with no `using`."""
    name = callee.function.name
    if "::" in site.name and _has_modules(caller.path):
        return True  # its path has been compared already
    if not ends_with(name, site.name):
        return False
    return caller.function.is_forwarder or caller.function.name.startswith(name.removesuffix(site.name))


def _is_global(callee: NativeFunction, near: str) -> bool:
    """Whether some header is likely to declare it for a file: it is in no namespace, or in the same folder."""
    is_in_reach = "::" not in callee.function.name or os.path.dirname(callee.path) == os.path.dirname(near)
    return is_in_reach and not callee.function.private and _is_telling(last_part(callee.function.name))


def _is_telling(name: str) -> bool:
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


def _has_modules(path: str) -> bool:
    language = language_of(path)
    return language is not None and language.has_modules


def _stem(path: str) -> str:
    return path.rpartition(".")[0]

"""Cython. Every name that a file declares outside its functions is a binding, where it is declared.

cdef class Shelf:
    cdef readonly int slots
    cpdef int size(self): ...
    cdef void tidy(self): ...          # only Cython sees it, so its owner is INTERNAL

cdef extern from "kiln.h":
    int kiln_heat(int degrees)         # INTERNAL too, and implemented in C
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from ...patterns.cython.declarations import Declaration
from ...patterns.cython.reader import IN_PYTHON
from ...patterns.cython.source import CythonSource
from ...patterns.expression import pattern
from ...patterns.languages import TEMPLATES
from ...patterns.python.nodes import Call, Defined, Element, Entered
from ...patterns.python.scopes import Scope
from ...patterns.python.specials import RICH_COMPARISONS
from ..facts import (
    INTERNAL,
    UNREADABLE,
    Access,
    Binding,
    Body,
    Escape,
    Extension,
    Fact,
    Host,
    Kind,
    Made,
    Member,
    ModuleFile,
    NativeClass,
    Ownership,
    Signature,
    Term,
    Text,
)
from ..files import ParsedFile
from ..provider import Provider
from ..signatures import read_python_signature
from ..traits import BareName, Traits

CONVENTION = "cython"

_FILE_NAME = pattern(
    r"(?P<stem> .*? ) (?: \.templ )? \. (?P<suffix> pyx | pxd | pxi ) (?! \. (?: pyx | pxd | pxi ) )"
)  # also of `_core.pyx.in`
_MAY_ADD_NAMES = pattern(r"""
      \b import \s*+ \* | \b globals\(\) | \b (?: locals | vars ) \(\) (?: \[ | \.update ) | \n exec \b
    | \b sys\.modules \[ __name__ \]
""")
_STRING = pattern(r"""["']++ (?P<text> .*? ) \s*+ ["']*+ \Z""")
_OTHER_NAMES = {"__cinit__": ("__new__",), "__richcmp__": RICH_COMPARISONS}
_ONLY_IN_C = ("__dealloc__", "__getbuffer__", "__releasebuffer__")
_PROPERTY_DECORATORS = ("property", "cached_property")
_KEEPS_PARAMETERS = pattern(r"(?: staticmethod | classmethod ) \b | cython \. (?! ufunc )")
_ADDS_NO_MEMBERS = pattern(r"cython \. (?! dataclasses )")  # as a decorator of a class
_SIZED_NUMBER = pattern(r"(?: \w++ \. )? (?: u? int (?: \d++ | p | ptr )? | (?P<float> float \d++ ) ) _t")  # np.int32_t
_ACCESSORS = (".setter", ".deleter", ".getter")


class _Parent(NamedTuple):
    """What the declarations at hand are members of. `c_scope` is `Shelf::` inside an external class."""

    owner: Term
    is_class: bool = False
    c_scope: str = ""


def scan(file: ParsedFile[CythonSource]) -> Iterator[Fact]:
    name = _FILE_NAME.match(file.name)
    return _Scanner(file, name["stem"], name["suffix"]).facts() if name else iter(())


class _Scanner:
    def __init__(self, file: ParsedFile[CythonSource], stem: str, suffix: str) -> None:
        self._source, self._marks, self._stem, self._suffix = file.source, file.marks, stem, suffix
        self._only_declares = suffix == "pxd"
        self._is_template = file.name.endswith(TEMPLATES) or ".templ." in file.name  # which may be read in part
        self._places = count()
        self._closed_classes = {each.name for each in file.source.declarations if each.is_closed}

    def facts(self) -> Iterator[Fact]:
        source, stem = self._source, self._stem
        includes = tuple(self._marks.word(each.text, each.start) for each in source.includes)
        is_module = self._suffix == "pyx" and stem.isidentifier()
        yield ModuleFile(f"{stem}.{self._suffix}", includes, *((stem, f"{stem}.pxd") if is_module else ()))
        if is_module:
            name = Text(stem, self._marks.at((0, 0)))
            yield Binding(name, "module", CONVENTION, (), value=Extension(stem, is_at_its_path=True))
        if _MAY_ADD_NAMES.search(source.text):
            yield Binding(UNREADABLE, "constant", CONVENTION, (Host(),), needs_owner=True)
        yield from self._members(source.declarations, source.summary.module, _Parent(Host()))

    def _members(self, declarations: list[Declaration], scope: Scope | None, parent: _Parent) -> Iterator[Fact]:
        accessors: dict[str, list[Declaration]] = {}
        for each in filter(_is_accessor, declarations):
            accessors.setdefault(each.name, []).append(each)
        for each in declarations:
            if each.form in ("class", "struct"):
                yield from self._class(each, scope, parent)
            elif each.form == "enum":
                yield from self._enumeration(each, parent)
            elif each.form == "property" or _is_property(each):
                yield self._property(each, each.members or [each, *accessors.get(each.name, ())], parent)
            elif each.form == "function" and not _is_accessor(each):
                history = scope.body.definitions.get(each.name, []) if scope and each.has_body else []
                yield from self._function(each, parent, is_replaced=any(isinstance(d.value, Call) for d in history))
            elif each.form != "function":
                yield self._binding(each, "attribute" if parent.is_class else "constant", parent)
        if scope and not self._only_declares:
            yield from self._assigned(scope, declarations, parent)

    def _class(self, declared: Declaration, outer: Scope | None, parent: _Parent) -> Iterator[Fact]:
        binding, class_ = self._binding(declared, "class", parent), Made(next(self._places))
        if not declared.is_visible:
            yield binding
            c_scope = f"{parent.c_scope}{declared.c_name or declared.name}::"
            yield from self._members(declared.members, None, _Parent(INTERNAL, True, c_scope))
            return
        bases = tuple(base.rpartition(".")[2] for base in declared.bases)
        is_open = any(member.name == "__dict__" for member in declared.members)
        is_buffer = any(member.name == "__getbuffer__" for member in declared.members)
        known = NativeClass(class_, type=declared.name, bases=bases, is_open=is_open, is_buffer=is_buffer)
        yield replace(known, is_hidden="cython.internal" in declared.decorators)
        # A file that a `.pxd` includes may only declare its classes too.
        only_declares = self._only_declares or (self._suffix == "pxi" and not any(m.has_body for m in declared.members))
        yield replace(binding, value=class_, is_fallback=only_declares)
        if only_declares:
            yield Ownership(class_, Member(parent.owner, binding.name))
        if declared.has_metaclass or not all(map(_ADDS_NO_MEMBERS.match, declared.decorators)):
            yield Escape(class_, "gives it a decorator or a metaclass")
        if not (declared.is_closed and self._closed_classes.issuperset(set(declared.bases) - {"object"})):
            yield Binding(UNREADABLE, "method", CONVENTION, (class_,))
        scope = outer and outer.child_before(declared.at)
        yield from self._members(
            declared.members, scope if scope and scope.at == declared.at else None, _Parent(class_, True)
        )

    def _enumeration(self, declared: Declaration, parent: _Parent) -> Iterator[Fact]:
        """Before Cython 3.1, the module has the members too."""
        binding, class_ = self._binding(declared, "class", parent), Made(next(self._places))
        members = [self._binding(member, "constant", parent) for member in declared.members]
        if not declared.is_visible:
            yield from (binding, *members)
            return
        yield NativeClass(class_, type=declared.name, is_enum=True, python_base="enum.IntFlag")
        yield replace(binding, value=class_)
        yield from (replace(member, owners=(class_, parent.owner), result=declared.name) for member in members)

    def _property(self, declared: Declaration, accessors: list[Declaration], parent: _Parent) -> Binding:
        getter_first = sorted(accessors, key=lambda each: each.name in ("__set__", "__del__"))
        bodies = tuple(self._body(each) for each in getter_first if each.has_body)
        has_setter = any(each.name == "__set__" or f"{each.name}.setter" in each.decorators for each in accessors)
        is_cached = any(name.endswith("cached_property") for name in declared.decorators)
        access = "" if has_setter or is_cached else "read-only"
        return replace(self._binding(declared, "attribute", parent), bodies=bodies, access=access)

    def _function(self, declared: Declaration, parent: _Parent, is_replaced: bool) -> Iterator[Binding]:
        """One that `is_replaced`, as by `fire = logged(fire)`, may then take other arguments."""
        binding = self._binding(declared, "method" if parent.is_class else "function", parent)
        signature = self._signature(declared, parent.is_class and not declared.extern)
        signature = replace(signature, is_exact=signature.is_exact and not (is_replaced or self._is_template))
        binding = replace(binding, signature=signature, spelling=f"({', '.join(p.name for p in signature.parameters)})")
        if declared.has_body:
            binding = replace(binding, bodies=(self._body(declared),))
        elif not declared.extern:  # the body is in another file of the module, and is bound there
            # ... unless that is a Python file, which a `.pxd` gives its types.
            yield from [replace(binding, is_fallback=True, rank=1)] if declared.is_visible else []
            binding = replace(binding, owners=(INTERNAL,), rank=1)
        if declared.name in _ONLY_IN_C:
            binding = replace(binding, owners=(INTERNAL,))
        mark = self._marks.word(declared.name, declared.at).mark
        yield from [replace(binding, name=Text(name, mark)) for name in _OTHER_NAMES.get(declared.name, ())] or [
            binding
        ]

    def _assigned(self, scope: Scope, declarations: list[Declaration], parent: _Parent) -> Iterator[Binding]:
        """Python's own variables, each where it is first assigned. An import is bound where it comes from."""
        declared = {each.name for each in declarations}
        # A variable may pass one on under its own name: `MATT = Glaze.MATT`.
        enumerators = {each.at for outer in declarations if outer.form == "enum" for each in outer.members}
        text = self._source.text
        for name, history in scope.body.definitions.items():
            first = next((each for each in history if each.at not in enumerators), None)
            if first is None or name in declared or name == "__all__":
                continue
            is_passing = first.confined or isinstance(first.value, Defined | Element | Entered)
            is_assigned = first.at >= 0 and text.startswith(name, first.at) and not text.endswith("as ", 0, first.at)
            if is_assigned and not is_passing:
                yield Binding(self._marks.word(name, first.at), "constant", CONVENTION, (parent.owner,))

    def _binding(self, declared: Declaration, kind: Kind, parent: _Parent) -> Binding:
        bodies: tuple[Body, ...] = ()
        if extern := declared.extern:
            symbol = f"{extern.namespace}::{parent.c_scope}{declared.c_name or declared.name}".removeprefix("::")
            bodies = (Body(symbol, header=extern.header),)
        doc = _STRING.match(self._source.text, *declared.doc) if declared.doc else None
        owner = parent.owner if declared.is_visible else INTERNAL
        return Binding(
            self._name(declared),
            kind,
            CONVENTION,
            (owner,),
            bodies=bodies,
            result=_result(declared),
            doc=doc["text"] if doc else "",
            access=_access(declared),
        )

    def _name(self, declared: Declaration) -> Term:
        is_spelled_by_template = not self._source.text.startswith(declared.name, declared.at)
        return UNREADABLE if is_spelled_by_template else self._marks.word(declared.name, declared.at)

    def _body(self, function: Declaration) -> Body:
        return Body(function.name, self._marks.word(function.name, function.at).mark)

    def _signature(self, function: Declaration, is_method: bool) -> Signature:
        has_receiver = is_method and "staticmethod" not in function.decorators
        given = function.parameters[1:] if has_receiver else function.parameters
        named = [parameter for parameter in given if parameter.name not in ("*", "/")]
        by_name = {parameter.name.lstrip("*"): parameter for parameter in named}
        parameters = [
            replace(
                each,
                annotation="bool | int" if own.type == "bint" else _annotation(own.type),
                default=own.default,
                mark=self._marks.word(each.name, own.at).mark,
            )
            for each in read_python_signature(", ".join(parameter.name for parameter in given)).parameters
            if (own := by_name.get(each.name))
        ]
        is_wrapped = not all(map(_KEEPS_PARAMETERS.match, function.decorators))
        ignores_arguments = function.name == "__cinit__" and not parameters
        is_exact = function.is_visible and len(parameters) == len(named) and not (is_wrapped or ignores_arguments)
        is_static = not {"staticmethod", "classmethod"}.isdisjoint(function.decorators)
        return Signature(tuple(parameters), is_exact=is_exact, is_static=is_static)


def _is_property(function: Declaration) -> bool:
    return any(name.rpartition(".")[2] in _PROPERTY_DECORATORS for name in function.decorators)


def _is_accessor(function: Declaration) -> bool:
    """`@size.setter`"""
    return any(name.endswith(_ACCESSORS) and name.startswith(f"{function.name}.") for name in function.decorators)


def _annotation(type_: str) -> str:
    if sized := _SIZED_NUMBER.fullmatch(type_):
        return "float" if sized["float"] else "int"
    return "" if type_ == "object" else IN_PYTHON.get(type_.removeprefix("cython."), type_)


def _result(declared: Declaration) -> str:
    """`Any` for a function whose decorator may change what it returns."""
    is_wrapped = not (_is_property(declared) or all(map(_KEEPS_PARAMETERS.match, declared.decorators)))
    if declared.form not in ("function", "variable"):
        return "int" if declared.form == "enumerator" else ""
    if declared.is_async:
        return f"Coroutine[Any, Any, {_annotation(declared.type) or 'Any'}]"
    return _annotation(declared.type) or ("Any" if is_wrapped else "")


def _access(declared: Declaration) -> Access:
    if "classmethod" in declared.decorators:
        return "class"
    return "static" if "staticmethod" in declared.decorators else "read-only" if declared.is_read_only else ""


PROVIDER = Provider(
    CONVENTION, markers=("",), scan=scan, traits=Traits(bare_names=(BareName(CONVENTION, pattern("")),))
)

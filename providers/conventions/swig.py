"""SWIG, which binds what its interface files declare, and all that is declared in the headers that they include.

%module kiln
%rename(bake) fire;
%ignore Shelf::tidy;
%include "kiln.h"
%template(PotShelf) Shelf<Pot>;
%extend Pot { int weight() { … } }
"""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from ...patterns.cpp.prototypes import Declaration, declarations
from ...patterns.cpp.source import NativeSource
from ...patterns.expression import Match, pattern
from ...patterns.names import ends_with, last_part, snake_case
from ...patterns.swig import Directive, SwigSource
from ...patterns.text import Span
from ...patterns.types import parse_type, parse_types
from ..declarations import Binder, is_static
from ..facts import Binding, Body, Extension, Fact, Global, GlobalValue, NativeClass, Ownership, Term, Text
from ..files import NativeFile, ParsedFile
from ..interfaces import Interface, Renaming, Wrapping
from ..provider import Provider
from ..traits import Traits

CONVENTION = "swig"

_PACKAGE = pattern(r"""\b package \s*+ = \s*+ " (?P<name> [\w.]++ )""")
_NEW_NAME = pattern(r""" \s*+ "? (?P<name> [^",]*+ ) """)  # the first of a renaming's options
# Shelf::put(int) const, or operator()
_SUBJECT = pattern(
    r"(?P<name> [^(]*? (?: operator \s*+ \(\) | (?= \( | \Z ) ) ) \s*+ (?: \( (?P<parameters> .* ) \) )?"
)
_FORMAT = pattern(r"% (?: \( (?P<change> \w++ ) (?: :\[ (?P<prefix> \w*+ ) \] )? \) )? s")  # %(strip:[kiln_])s
_CONSTANT_NAME = pattern(r"(\w++) \s*+ (?: = | \Z )")  # in `%constant int HOT = 1280`
_CONSTANT = pattern(r"""[-+(\s]*+ (?: \d | " ) [^{};]*+""")  # the body of a macro
_OPERATORS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "()": "call",
    "==": "eq",
    "!=": "ne",
    "<": "lt",
    "<=": "le",
    ">": "gt",
    ">=": "ge",
}


def interfaces(_name: str, text: str) -> Iterator[Interface]:
    if "%" in text:
        source = SwigSource(text)
        includes = tuple(source[each.subject].strip("<>") for each in _named(source, "include"))
        renamings = tuple(filter(None, (_renaming(source, each) for each in _named(source, "rename", "ignore"))))
        yield Interface(CONVENTION, next((name for name, _ in _modules(source)), ""), includes, renamings)


def scan_interface(file: ParsedFile[SwigSource]) -> Iterator[Fact]:
    source, binder = file.source, Binder(CONVENTION, file.marks, file.source.span)
    for name, directive in list(_modules(source))[:1]:
        own = name.rpartition(".")[2]
        yield Binding(binder.name(own, directive.subject), "module", CONVENTION, (), value=Extension(name))
        yield from (GlobalValue(_key(name).name, Extension(name)), binder.incomplete(Extension(name)))
        flat = Extension(f"{name.removesuffix(own)}_{own}")
        yield Binding(binder.name(f"_{own}", directive.subject), "module", CONVENTION, (), value=flat, is_fallback=True)
        yield from (GlobalValue(_flat_key(name).name, flat), binder.incomplete(flat))
    declared = [each for each in declarations(source.brackets) if source.is_wrapped(each.span[0])]
    extensions = {each.subject[0]: each.subject for each in _named(source, "extend")}
    for wrapping in _own(file.wrappings):
        wrapper = _Wrapper(binder, wrapping, extensions.values())
        yield from wrapper.with_flat_names(declared)
        yield from wrapper.constants(_declared_constants(source))
        yield from (fact for each in _named(source, "template") for fact in _instance(binder, source, each, wrapping))


def scan_header(file: NativeFile) -> Iterator[Fact]:
    binder, declared = Binder(CONVENTION, file.marks, file.source.span), declarations(file.source.brackets)
    for wrapping in _own(file.wrappings):
        wrapper = _Wrapper(binder, wrapping, ())
        yield from wrapper.with_flat_names(declared)
        yield from wrapper.constants(_numbers_and_strings(file.source))


def _numbers_and_strings(source: NativeSource) -> Iterator[tuple[str, Span]]:
    """The macros that are constants, each with its place in the file."""
    macros = source.macros()
    return ((each.name, span) for each, span in macros if each.parameters is None and _CONSTANT.fullmatch(each.body))


def _declared_constants(source: SwigSource) -> Iterator[tuple[str, Span]]:
    for directive in _named(source, "constant"):
        if found := _CONSTANT_NAME.search(source.native.code, *directive.subject):
            yield found[1], source.span(*found.span(1))
    yield from ((name, span) for name, span in _numbers_and_strings(source.native) if source.wraps_place(span[0]))


class _Wrapper:
    """Binds declarations in one module. `extensions` are the spans of the classes' names after `%extend`."""

    def __init__(self, binder: Binder, wrapping: Wrapping, extensions: Iterable[tuple[int, int]]) -> None:
        self._binder, self._wrapping, self._extensions = binder, wrapping, list(extensions)
        self._module = _key(wrapping.module)
        self._names_of_classes: dict[Term, str] = {}  # by the tables of their members
        self._renamings: dict[str, list[Renaming]] = {}
        for each in wrapping.renamings:
            self._renamings.setdefault(last_part(each.old), []).append(each)

    def with_flat_names(self, declared: Iterable[Declaration]) -> Iterator[Fact]:
        """The module `kiln` is a proxy for `_kiln`, which has `Shelf_size` for each `Shelf.size`."""
        flat = _flat_key(self._wrapping.module)
        for fact in self.facts(declared, self._module, ""):
            if not isinstance(fact, Binding) or fact.kind == "class":
                yield fact
            elif fact.owners == (self._module,):
                yield replace(fact, owners=(self._module, flat))
            else:
                yield fact
                class_ = self._names_of_classes.get(fact.owners[0])
                if class_ and fact.kind == "method" and isinstance(fact.name, Text):
                    name = f"new_{class_}" if fact.name.value == "__init__" else f"{class_}_{fact.name.value}"
                    own = replace(fact.name, value=name)
                    yield replace(fact, name=own, kind="function", owners=(flat,), signature=None, is_fallback=True)

    def constants(self, named: Iterable[tuple[str, Span]]) -> Iterator[Binding]:
        modules = self._module, _flat_key(self._wrapping.module)
        for name, span in named:
            if all(each.new for each in self._renamings.get(name, ())):
                yield Binding(Text(name, self._binder.marks.at(span)), "constant", CONVENTION, modules)

    def facts(self, declared: Iterable[Declaration], owner: Term, scope: str) -> Iterator[Fact]:
        """All namespaces are one to Python."""
        is_member = owner != self._module
        for each in declared:
            name = self._python_name(each, scope, is_member)
            if each.kind == "namespace":
                yield from self.facts(each.members, owner, f"{scope}{each.name}::" if each.name else scope)
            elif any(start <= each.span[0] < end for start, end in self._extensions):
                yield from self._extension(each, owner, scope)
            elif name is None or not each.is_public:
                continue
            elif each.kind == "class" and name and not is_member:
                yield from self._class(each, name, scope)
            elif each.kind == "enum":
                prefix = f"{name}_" if each.is_scoped else ""
                named = ((member, self._python_name(member, scope, is_member)) for member in each.members)
                yield from (self._binder.variable(member, prefix + own, owner) for member, own in named if own)
            elif each.kind == "function" and name.isidentifier() and not each.is_template:
                yield self._binder.function(each, name, owner, scope, is_member)
            elif each.kind == "variable" and (is_member or "const" in each.lead):  # any other is in `cvar`
                yield self._binder.variable(each, name, owner, is_field=is_member and not is_static(each))

    def _class(self, declared: Declaration, name: str, scope: str) -> Iterator[Fact]:
        """A template has no name of its own. `%template` takes its members, and has its bases through it."""
        class_, members, module = self._binder.made(), self._binder.made(), self._wrapping.module
        yield GlobalValue(_key(module, declared.name).name, members)
        if declared.is_template:
            yield NativeClass(class_, bases=declared.bases)
            yield GlobalValue(_key(module, f"{declared.name}<>").name, class_)
        else:
            self._names_of_classes[members] = name
            yield from self._binder.class_(declared, class_, scope)
            yield from (self._binder.class_named(name, declared.span, class_, self._module), Ownership(members, class_))
        yield from self.facts(declared.members, members, f"{scope}{declared.name}::")

    def _extension(self, declared: Declaration, owner: Term, scope: str) -> Iterator[Fact]:
        members = self._binder.made()
        yield Ownership(members, _key(self._wrapping.module, declared.name) if owner == self._module else owner)
        yield from self.facts(declared.members, members, f"{scope}{declared.name}::")

    def _python_name(self, declared: Declaration, scope: str, is_member: bool) -> str | None:
        """None if it is ignored. A renaming of this very name counts before one of all, and of several the last."""
        own = [each for each in self._renamings.get(declared.name, ()) if _is_of(each, declared, scope)]
        is_function = declared.kind == "function"
        general = [each for each in self._renamings.get("", ()) if is_function or not each.is_only_for_functions]
        renaming = next(reversed(own or general), None)
        if renaming and not renaming.new:
            return None
        if is_member and declared.kind == "function" and ends_with(scope, f"{declared.name}::"):
            return "__init__"
        if is_member and not own and (operator := _OPERATORS.get(declared.name.removeprefix("operator"))):
            return f"__{operator}__"
        return _FORMAT.sub(lambda found: _formatted(declared.name, found), renaming.new) if renaming else declared.name


def _is_of(renaming: Renaming, declared: Declaration, scope: str) -> bool:
    old, qualified = renaming.old, scope + declared.name
    if renaming.parameters is not None and _types_in(renaming.parameters) != _types_in(declared.parameters):
        return False
    return qualified == old[2:] if old.startswith("::") else ends_with(qualified, old.removeprefix("*::"))


def _types_in(parameters: str) -> list[str]:
    return [each.last for each in parse_types(parameters) if each.name != "void"]


def _formatted(name: str, format_: Match) -> str:
    camel = "".join(word.capitalize() for word in snake_case(name).split("_"))
    changed = {
        "strip": name.removeprefix(format_["prefix"] or ""),
        **dict.fromkeys(("undercase", "utitle"), snake_case(name)),
        **dict.fromkeys(("camelcase", "ctitle"), camel),
        **dict.fromkeys(("lowercamelcase", "lctitle"), camel[:1].lower() + camel[1:]),
        **dict.fromkeys(("uppercase", "upper"), name.upper()),
        **dict.fromkeys(("lowercase", "lower"), name.lower()),
    }
    return changed.get(format_["change"], name)


def _renaming(source: SwigSource, directive: Directive) -> Renaming | None:
    """None for one that picks its names in a way that is not read, as by a regular expression."""
    options, subject = source[directive.option], _SUBJECT.match(source[directive.subject])
    given = _NEW_NAME.match(options)
    new = given["name"].strip() if given and directive.name == "rename" and given["name"] != "$ignore" else ""
    old, is_for_functions = "".join(subject["name"].split()) if subject else "", "$isfunction" in options
    if not old and "," in options and not is_for_functions:
        return None
    return Renaming(old, new, subject and subject["parameters"], is_for_functions)


def _instance(binder: Binder, source: SwigSource, directive: Directive, wrapping: Wrapping) -> Iterator[Fact]:
    """`%template(PotShelf) Shelf<Pot>;` Only the template's spelling tells a class from a function."""
    name, type_, module = source[directive.option], parse_type(source[directive.subject]), wrapping.module
    if not name.isidentifier():
        return
    if type_.last[:1].islower() and not type_.name.startswith("std::"):
        text = binder.name(name, directive.option)
        yield Binding(text, "function", CONVENTION, (_key(module),), bodies=(Body(type_.name),))
        return
    class_ = binder.made()
    yield NativeClass(class_, type=str(type_), bases=(_key(module, f"{type_.last}<>"),), convention=CONVENTION)
    yield binder.class_named(name, directive.option, class_, _key(module))
    yield from (Ownership(_key(module, type_.last), class_), binder.incomplete(class_))


def _modules(source: SwigSource) -> Iterator[tuple[str, Directive]]:
    for directive in _named(source, "module"):
        package = _PACKAGE.search(source[directive.option])
        if name := source[directive.subject]:
            yield f"{package['name']}.{name}" if package else name, directive


def _named(source: SwigSource, *names: str) -> list[Directive]:
    return [each for each in source.directives if each.name in names]


def _own(wrappings: tuple[Wrapping, ...]) -> list[Wrapping]:
    return [each for each in wrappings if each.convention == CONVENTION]


def _key(module: str, class_: str = "") -> Global:
    """The key by which a module's files share it or, with `class_`, the table of that class's members."""
    return Global(f"%module {module} {class_}")


def _flat_key(module: str) -> Global:
    return Global(f"%module {module}, flat")


INTERFACE_PROVIDER = Provider(
    CONVENTION,
    markers=("%module",),
    scan=scan_interface,
    interfaces=interfaces,
    traits=Traits(generated_from_name=(CONVENTION,)),
    interface_names=("*.i", "*.swig", "*.swg"),
)
HEADER_PROVIDER = Provider(CONVENTION, markers=(), scan=scan_header)

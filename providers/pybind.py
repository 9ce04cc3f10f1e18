"""pybind11 and nanobind, and the `torch::class_` that copies their style.

PYBIND11_MODULE(_kiln, m) {
  m.def("fire", &fire, "Heats the kiln.");
  py::class_<Shelf, Furniture>(m, "Shelf").def("size", [](Shelf& s) { return s.size(); });
  py::enum_<Glaze>(m, "Glaze").value("Matt", Glaze::Matt).export_values();
}
"""

from collections.abc import Iterator

from ..patterns.cpp.callables import derivation
from ..patterns.cpp.names import Name, tidy
from ..patterns.expression import occurrences, pattern, skip
from ..patterns.names import last_part
from ..patterns.text import Span
from ..patterns.types import Derivation, parse_type
from .facts import (
    FILE_SCOPE,
    UNREADABLE,
    Binding,
    Fact,
    Global,
    Handover,
    Kind,
    Member,
    NativeClass,
    Ownership,
    Registry,
    Term,
    Text,
    Title,
)
from .files import NativeFile
from .handles import MODULE_BLOCK
from .provider import Provider

_LINK = pattern(r"""
    (?: \. | -> ) \s*+ (?: template \s++ )?
    (?P<method> def (?: _\w++ )? | value | attr | add_object | export_values ) \s*+ (?=\()
""")
_INCLUDE = pattern(r"\#include \b")
_SET_ATTRIBUTE = pattern(r"::setattr \s*+ (?=\()")
_CLASS = pattern(r"(?: class_ | enum_ | native_enum | bind_vector | bind_map | exception ) \b")
_CONSTRUCTED = pattern(r"\s*+ (?: \w++ \s*+ )? (?=[({])")
_WORD_END = pattern(r"\w*+ \s*+")
_ASSIGNED = pattern(r"\s*+ =(?!=) \s*+")
_ATTRIBUTE = pattern(r"def_ (?: prop | read | r[ow] )")
_FIELD = pattern(r"def_ (?: read | r[ow] )")
_CONSTRUCTOR = pattern(r"[\w:\s]*? \b (?: init | init_alias | new_ ) \s*+ (?: < | \( )")
_ARGUMENT_NAME = pattern(r"""\b arg \s*+ \( \s*+ "(\w++)" | "(\w++)" \s*+ _a \b""")


def scan(file: NativeFile) -> Iterator[Fact]:
    facts = list(_Scanner(file).facts())
    yield from facts
    # A file that is included in the middle of a function may add to whatever is bound there.
    including = {file.handles.function_at(found.start()) for found in _INCLUDE.finditer(file.source.text)}
    for fact in facts:
        if isinstance(fact, Binding) and fact.function != FILE_SCOPE and fact.function in including:
            owners = (*fact.owners, *([fact.value] if fact.value else []))
            yield Binding(UNREADABLE, "function", fact.convention, owners, fact.function)


class _Scanner:
    def __init__(self, file: NativeFile) -> None:
        self.file, self.source, self.handles = file, file.source, file.handles
        code = self.source.code
        self.convention = "nanobind" if "nb::" in code or "nanobind" in code or "NB_MODULE" in code else "pybind11"
        self._enum_owners: dict[Term, tuple[Term, ...]] = {}

    def facts(self) -> Iterator[Fact]:
        for function in self.source.outline.functions:
            if MODULE_BLOCK.fullmatch(last_part(function.name)):
                yield from self._module(function.opening)
        for opening, maker in self._constructions():
            yield from self._class(opening, maker)
        for link in _LINK.finditer(self.source.code):
            owner = self.handles.receiver(link.start("method"))
            if not isinstance(owner, Registry):
                yield from self._link(link["method"], link.end(), owner)

        for found in _SET_ATTRIBUTE.finditer(self.source.code):
            match list(map(self.handles.value, self.source.arguments(found.end()))):
                case [owner, name, value] if owner and name:
                    function = self.handles.function_at(found.end())
                    yield Binding(name, "constant", self.convention, (owner,), function, value, needs_owner=True)
                case _:
                    pass

    def _module(self, opening: int) -> Iterator[Binding]:
        for part in self.source.arguments(opening)[:1]:
            name = Text(self.source[part], self.source.span(*part))
            module = self.handles.extension(name.value)
            yield Binding(
                name if module.name else Title(module, name.span), "module", self.convention, (), value=module
            )

    def _constructions(self) -> Iterator[tuple[int, Name]]:
        """The opening bracket of each `class_<T>(…)` or `class_<T> variable(…)`, however the template is spelled."""
        source, code = self.source, self.source.code
        aliases = {alias.name for alias in source.outline.aliases if _CLASS.search(alias.type)}
        starts = {found.start() for found in _CLASS.finditer(code)}
        starts.update(at for alias in aliases for at in occurrences(code, alias))
        seen: set[int] = set()
        for start in sorted(starts):
            end = skip(_WORD_END, code, start, len(code))
            end = (code.startswith("<", end) and source.brackets.template_end(end)) or end
            constructed, maker = _CONSTRUCTED.match(code, end), source.name_before(end)
            if constructed and maker and constructed.end() not in seen and self.handles.makes_class(maker):
                seen.add(constructed.end())
                yield constructed.end(), maker

    def _class(self, opening: int, maker: Name) -> Iterator[Fact]:
        source, handles = self.source, self.handles
        made, parts = handles.made(opening), source.arguments(opening)
        if made.function in (opening, FILE_SCOPE) and not (parts and source.literal(parts[0])):
            return
        if source.receiver_end(maker.start) is not None:  # m.class_<T>("Name") of a torch::Library
            values = [handles.receiver(maker.start), *map(handles.value, parts)]
        else:
            values = list(map(handles.value, parts))
        if len(values) < 2:
            return
        owner, name, convention = values[0], values[1] or UNREADABLE, self.convention
        if isinstance(owner, Text | Registry):
            namespace = owner.value if isinstance(owner, Text) else owner.name.rpartition(".")[2]
            owner, convention = Registry(f"torch.classes.{namespace}"), "c10"
        if maker.template:
            types = [source.type_at(source[part], opening) for part in source.brackets.split(*maker.template)]
        else:
            types = [str(type_) for type_ in parse_type(source.type_at(maker.text, opening)).arguments]
        bases = (*types[1:], *(value for value in values[2:] if value and not isinstance(value, Text)))
        owners = self._enum_owners[made] = (owner,) if owner else ()
        yield NativeClass(made, made.function, types[0] if types else "", bases)
        yield Binding(
            name,
            "class",
            convention,
            owners,
            made.function,
            made,
            signature=", ".join(types[:1]),
            doc=self._doc(parts[2:]),
        )
        if maker.last.startswith("bind_") or "exception" in maker.last:  # the library adds members of its own
            yield Binding(UNREADABLE, "method", convention, (made,), made.function)
        if maker.last == "bind_vector" and types:
            item = Text("__getitem__", source.span(*maker.span))
            yield Binding(item, "method", convention, (made,), made.function, returns=Derivation(types[0], ("[]",)))

    def _link(self, method: str, opening: int, owner: Term | None) -> Iterator[Fact]:
        source, function = self.source, self.handles.function_at(opening)
        parts, owners = source.arguments(opening), (owner,) if owner else ()
        if method == "export_values" and owner:
            yield from (Ownership(owner, scope, function) for scope in self._enum_owners.get(owner, ()))
        if not parts:
            return
        if constructor := _CONSTRUCTOR.match(source.code, *parts[0]):
            name, parts = Text("__init__", source.span(parts[0][0], constructor.end() - 1)), [parts[0], *parts]
        else:
            name = self.handles.value(parts[0]) if len(parts) > 1 or method in ("attr", "def_submodule") else None
        is_operator = method.startswith("def") and (source[parts[0]].endswith("]") or "::" in source[parts[0]])
        if name is None and (len(parts) > 1 or method == "attr") and not is_operator:
            name = UNREADABLE
        if name is None or (isinstance(name, Text) and not name.value.isidentifier()):
            return
        if method == "def_submodule":
            yield Binding(
                name, "module", self.convention, owners, function, Member(owner, name, True), doc=self._doc(parts[1:])
            )
        elif method == "value":
            if owner and not isinstance(owner, Global):
                doc = self._doc(parts[2:])
                yield Binding(
                    name,
                    "constant",
                    self.convention,
                    owners,
                    function,
                    signature=tidy(source[parts[1]]),
                    doc=doc,
                    needs_owner=True,
                )
        elif method in ("attr", "add_object"):
            assigned = _ASSIGNED.match(source.code, source.brackets.closing[opening] + 1)
            if owner and (assigned or method == "add_object"):
                end = source.brackets.expression_end(assigned.end(), len(source.code)) if assigned else parts[1][1]
                value = self.handles.value_before(source.brackets.trim(end))
                yield Binding(name, "constant", self.convention, owners, function, value, needs_owner=True)
        else:
            yield self._definition(method, name, parts, owners, function)

    def _definition(
        self, method: str, name: Term, parts: list[Span], owners: tuple[Term, ...], function: int
    ) -> Binding:
        source = self.source
        kind: Kind = "attribute" if _ATTRIBUTE.match(method) else "function"
        settable = kind == "attribute" and not method.endswith(("readonly", "_ro", "readonly_static", "_ro_static"))
        getter, *setter = (self.file.callee(part) for part in parts[1 : 3 if settable else 2])
        bodies = () if _FIELD.match(method) else tuple(body for c in (getter, *setter) for body in self.file.bodies(c))
        if getter and getter.body:
            signature = f"({getter.parameters})"
        else:
            names = _ARGUMENT_NAME.findall(source.text, parts[1][1], parts[-1][1])
            signature = f"({', '.join(a or b for a, b in names)})" if names else ""
        return Binding(
            name,
            kind,
            self.convention,
            owners,
            function,
            bodies=bodies,
            returns=getter and derivation(source, getter),
            signature=signature if kind == "function" else "",
            # Other libraries chain `def` calls too, on an object that is made from nothing.
            needs_owner=any(isinstance(owner, Handover) and not owner.arguments for owner in owners),
            doc=self._doc(parts[2:]),
        )

    def _doc(self, parts: list[Span]) -> str:
        strings = (part for part in parts if self.source.code[part[0]] in 'R"')
        return next((literal.value for part in strings if (literal := self.source.literal(part))), "")


PROVIDER = Provider(
    "pybind11",
    (
        *(
            "PYBIND11_MODULE",
            "PYBIND11_EMBEDDED_MODULE",
            "PYBIND11_PLUGIN",
            "NB_MODULE",
            "py::module",
            "pybind11::module",
            "::module_",
        ),
        *(
            "class_<",
            "::enum_<",
            "native_enum<",
            '.def("',
            ".def(#",
            *(f".def_{form}" for form in ("sub", "static", "prop", "read", "ro(", "rw(", "packed", "method")),
            ".def(\n",
            ".value(#",
            ".attr(#",
        ),
        *("template <> inline const char", "template <> const char"),
    ),
    scan,
    pattern(r"PYBIND11_\w+ | NB_\w+"),
)

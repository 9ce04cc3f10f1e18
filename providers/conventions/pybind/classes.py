"""Classes, enums and exceptions: `py::class_<Shelf, Furniture>(m, "Shelf")`."""

from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from ....patterns.cpp.names import Name
from ....patterns.cpp.source import NativeSource
from ....patterns.cpp.words import Words
from ....patterns.expression import occurrences, pattern, skip
from ....patterns.text import Span
from ....patterns.types import Derivation, parse_type
from ...facts import FILE_SCOPE, UNREADABLE, Binding, Fact, Made, NativeClass, Registry, Term, Text
from ...files import NativeFile

_END_OF_MAKER = Words(
    *(r"class_\b", r"classh\b", r"enum_\b", r"native_enum\b", r"bind_vector\b", r"bind_map\b"),
    *(r"exception\b", r"new_warning_type\b", r"add_ostream_redirect\b"),
)
_REDIRECT = "add_ostream_redirect"  # its class is named as it is, without `add_`, unless it is given a name
_PYTHON_EXCEPTION = pattern(r"PyExc_ (?P<name> \w++ )")
_PYTHON_ENUM = pattern(r"enum \. (?: Int )? (?: Enum | Flag )")
_CONVERTIBLE = pattern(r"implicitly_convertible \s*+ < [^;(]*+")
_REST_OF_WORD = pattern(r"\w*+ \s*+")
_UP_TO_ARGUMENTS = pattern(r"\s*+ (?: \w++ \s*+ )? (?=[({])")  # nothing, or the `shelf` of `class_<Shelf> shelf(`


class Classes:
    """`owners` and `native_types` have those of each class that has been read, if they are known."""

    def __init__(self, file: NativeFile, convention: str) -> None:
        self.native_types: dict[Term, str] = {}
        self.file, self.source, self.handles, self.convention = file, file.source, file.handles, convention
        self.owners: dict[Term, Term] = {}

    def facts(self) -> Iterator[Fact]:
        for opening, maker in self.constructions.items():
            yield from self._class(opening, maker)

    @cached_property
    def constructions(self) -> dict[int, Name]:
        """The opening bracket of each `class_<T>(…)` or `class_<T> variable(…)`, however the template is spelled."""
        source, code = self.source, self.source.code
        starts = {found.start() for found in _END_OF_MAKER.find(code)}
        for alias in source.outline.aliases:
            if _END_OF_MAKER.occur_in(alias.type):
                starts.update(occurrences(code, alias.name))
        makers: dict[int, Name] = {}
        for start in sorted(starts):
            end = source.brackets.skip_template(skip(_REST_OF_WORD, code, start, len(code)))
            gap = _UP_TO_ARGUMENTS.match(code, end)
            if gap and (maker := source.name_before(end)) and self.handles.makes_class(maker):
                makers.setdefault(gap.end(), maker)
        return makers

    @cached_property
    def _converted_to(self) -> set[str]:
        """`Pot` for `py::implicitly_convertible<int, Pot>()`."""
        calls = (parse_type(found[0]) for found in _CONVERTIBLE.finditer(self.source.code))
        return {call.arguments[-1].last for call in calls if call.arguments}

    @cached_property
    def _with_implicit_constructor(self) -> set[int]:
        """The openings of the classes that are made last before each `init_implicit`."""
        uses = occurrences(self.source.code, "init_implicit")
        return {max((each for each in self.constructions if each < at), default=-1) for at in uses}

    def _class(self, opening: int, maker: Name) -> Iterator[Fact]:
        made, parts = self.handles.made(opening), self.source.arguments(opening)
        # Outside a function's body this is a declaration, unless it begins with a string.
        if made.function in (made.place, FILE_SCOPE) and not (parts and self.source.literal(parts[0])):
            return
        values = self.arguments(opening, maker)
        if maker.last == _REDIRECT and len(values) == 1:
            values.append(self.file.name(_REDIRECT.removeprefix("add_"), self.source.span(*maker.span)))
        if len(values) < 2:
            return
        given_owner, name, *extras = values
        owner, convention = self._owner_and_convention(given_owner)
        if owner:
            self.owners[made] = owner
        type_, *base_types = self.types(maker, opening) or ("",)
        self.native_types[made] = type_
        named_at = next((part for part in parts if self.handles.value(part) == name), None)
        base_handles = [extra for extra in extras if extra and not isinstance(extra, Text)]
        is_open = any("dynamic_attr" in self.source[part] for part in parts)
        bases = (*base_types, *base_handles)
        is_enum, base = "enum" in maker.last, self._python_base(maker, parts)
        known = NativeClass(made, made.function, type_, bases, is_open=is_open, is_enum=is_enum, python_base=base)
        is_buffer = any("buffer_protocol" in self.source[part] for part in parts)
        takes_others = opening in self._with_implicit_constructor or parse_type(type_).last in self._converted_to
        yield replace(known, is_buffer=is_buffer, takes_others=takes_others)
        yield Binding(
            name or UNREADABLE,
            "class",
            convention,
            (owner,) if owner else (),
            made.function,
            made,
            spelling=type_,
            doc=doc_among(self.source, [part for part in parts[1:] if part != named_at]),
        )
        yield from self._built_in_members(made, maker, type_, convention)

    def _python_base(self, maker: Name, parts: list[Span]) -> str:
        """The enumerations of pybind11's `enum_` are none of Python's, and behave most like an `IntEnum`."""
        options = " ".join(self.source.text[slice(*part)] for part in parts[2:])
        if maker.last.endswith(("exception", "warning_type")):
            named = _PYTHON_EXCEPTION.search(options)
            return named["name"] if named else "Exception"
        if maker.last == "native_enum":
            return named[0] if (named := _PYTHON_ENUM.search(options)) else "enum.Enum"
        if maker.last != "enum_":
            return ""
        if self.convention != "nanobind":
            return "enum.IntFlag" if "arithmetic" in options else "enum.IntEnum"
        return f"enum.{'Int' if 'is_arithmetic' in options else ''}{'Flag' if 'is_flag' in options else 'Enum'}"

    def arguments(self, opening: int, maker: Name) -> list[Term | None]:
        """The owner comes first, also where it is the receiver: `m.class_<Shelf>("Shelf")`."""
        is_method = self.source.receiver_end(maker.start) is not None
        receiver = [self.handles.receiver(maker.start)] if is_method else []
        return [*receiver, *self.handles.arguments(opening)]

    def _owner_and_convention(self, given: Term | None) -> tuple[Term | None, str]:
        """A class that is given a namespace and no module, as in `class_<T>("kiln", "Shelf")`, is another library's."""
        registry = min(self.handles.vocabulary.class_registries, default=None)
        if registry is None or not isinstance(given, Text | Registry):
            return given, self.convention
        namespace = given.value if isinstance(given, Text) else given.name.rpartition(".")[2]
        return Registry(f"{registry.prefix}.{namespace}"), registry.convention

    def types(self, maker: Name, opening: int) -> tuple[str, ...]:
        """The template arguments, which an alias may hold: `using Bound = class_<Shelf, Furniture>`."""
        if maker.template:
            return self.handles.template_arguments(maker, opening)
        return tuple(map(str, parse_type(self.source.type_at(maker.text, opening)).arguments))

    def _built_in_members(self, made: Made, maker: Name, type_: str, convention: str) -> Iterator[Binding]:
        """The library gives containers and exceptions members that the text does not name."""
        if maker.last.startswith("bind_") or maker.last.endswith(("exception", "warning_type", _REDIRECT)):
            yield Binding(UNREADABLE, "method", convention, (made,), made.function)
        if maker.last == "bind_vector" and type_:
            name = Text("__getitem__", self.handles.marks.at(self.source.span(*maker.span)))
            yield Binding(
                name, "method", convention, (made,), made.function, returns=Derivation(type_, ("[]",), is_guess=True)
            )


def doc_among(source: NativeSource, extras: list[Span]) -> str:
    """The first argument that is a bare string. One in a wrapper, such as `ARG("heat")`, is something else."""
    for start, end in extras:
        if source.code[start] in 'R"' and (literal := source.literal((start, end))):
            return literal.value
    return ""

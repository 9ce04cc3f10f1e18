"""Tables of methods, attributes and slots, and the types and modules that they belong to."""

from collections.abc import Iterator
from functools import cached_property

from ....patterns.cpp.source import Literal
from ....patterns.cpp.words import find_all
from ....patterns.expression import pattern
from ....patterns.names import last_part
from ....patterns.text import Span
from ....patterns.types import Derivation
from ...facts import SELF, UNREADABLE, Binding, Body, Extension, Fact, Handover, NativeClass, Ownership, Term, Text
from ...files import NativeFile
from .functions import Functions
from .initialisers import Fields, fields_of, rows_of
from .vocabulary import CONVENTION

_DECLARATION = pattern(r"""
    \b (?P<struct> Py (?: MethodDef | GetSetDef | MemberDef | ModuleDef_Slot | ModuleDef
                        | TypeObject | Type_Spec | Type_Slot ) ) \b
    (?: [\s\w,]{0,20}+ > )? \s*+ (?: const \s++ )?          # the rest of std::array<PyMethodDef, 3>
    (?P<name> [\w:]++ ) \s*+ (?: \[ [^\[\]]*+ \] \s*+ )?    # shelf_methods[]
    =? \s*+ (?=\{)
""")
_METHOD_FLAG = pattern(r"METH_(?:VARARGS|NOARGS|O|FASTCALL)\b")
# (PyMethodDef[]){
_TABLE_IN_PLACE = pattern(
    r"\( [\w\s]*? (?P<struct> Py(?:Method|GetSet|Member)Def | PyType_Slot ) [\s\[\]]++ \) \s*+ (?=\{)"
)
# tp_methods =
_ASSIGNED_TYPE_SLOT = pattern(r"\b (?P<slot> tp_(?: name | methods | getset | members | base ) ) \s*+ =(?!=) \s*+")
_ASSIGNED_MODULE_SLOT = pattern(r"\b (?P<slot> m_methods ) \s*+ =(?!=) \s*+")
_NEW_EXCEPTION = pattern(r"\b PyErr_NewException (?: WithDoc )? \s*+ (?=\()")
_INIT_FUNCTION = pattern(r"\b PyInit_(\w++) \s*+ \( [\w\s]*+ \) \s*+ \{")  # PyInit__kiln(void) {
_SIZE_OF = pattern(r"sizeof \s*+ \( \s*+ (?: struct \s++ )? (?P<type> \w++ )")  # sizeof(struct Shelf
_DOC_VARIABLE = pattern(r"PyDoc_STRVAR \s*+ (?=\()")

_SPEC_FIELDS_AS_SLOTS = {"name": "tp_name", "basicsize": "tp_basicsize"}
_SLOTS_WITH_TABLES = ("tp_methods", "tp_members", "tp_getset", "slots", "m_methods", "m_slots")
_GETSET_RANK = -1  # a getter wins over any other binding of its name


class Tables:
    def __init__(self, file: NativeFile) -> None:
        self.file, self.source, self.handles = file, file.source, file.handles
        self._functions = Functions(file.source)
        self._declarations = list(_DECLARATION.finditer(self.source.code))
        self._rows_read: set[int] = set()

    def facts(self) -> Iterator[Fact]:
        for found in self._declarations:
            yield from self._declaration(found["struct"], found["name"], found.end())
        yield from self._loose_rows()
        yield from self._assigned_slots()
        yield from self._exceptions()

    def _declaration(self, struct: str, name: str, brace: int) -> Iterator[Fact]:
        made = self.handles.made(brace)
        self.handles.offer(last_part(name))
        if struct in ("PyTypeObject", "PyType_Spec"):
            fields = fields_of(self.source, struct, brace)
            slots = {_SPEC_FIELDS_AS_SLOTS.get(field, field): part for field, part in fields.items()}
            yield from self._slots(made, slots, brace)
        elif struct == "PyModuleDef":
            yield from self._module(made, fields_of(self.source, struct, brace), brace)
        else:
            yield from self._table(struct, brace, made)

    def _loose_rows(self) -> Iterator[Binding]:
        """A `{"size", shelf_size, METH_NOARGS}` outside any table that we know."""
        for flag in _METHOD_FLAG.finditer(self.source.code):
            row = self.source.brackets.enclosing(flag.start())
            if row >= 0 and self.source.code[row] == "{" and row not in self._rows_read:
                yield from self._row("PyMethodDef", row, ())

    def _assigned_slots(self) -> Iterator[Fact]:
        """`ShelfType.tp_methods = shelf_methods;`"""
        source = self.source
        for found in find_all(source.code, _ASSIGNED_TYPE_SLOT, _ASSIGNED_MODULE_SLOT):
            end = source.receiver_end(found.start())
            if end is None or source.code[end - 1] in "{,":  # `{.tp_name = …` is an initialiser
                continue
            if whole := self.handles.value_before(end):
                yield from self._slots(whole, {found["slot"]: source.brackets.expression(found.end())}, found.start())

    def _exceptions(self) -> Iterator[Fact]:
        """`PyErr_NewException("kiln.Cracked", NULL, NULL)`"""
        for call in _NEW_EXCEPTION.finditer(self.source.code):
            if title := self.source.argument(call.end(), 0):
                yield from self._slots(self.handles.made(call.end()), {"tp_name": title}, call.end())

    def _table(self, struct: str, brace: int, owner: Term) -> Iterator[Fact]:
        for row in rows_of(self.source, brace):
            if struct.endswith("Slot"):
                yield from self._slot_row(owner, row)
            else:
                yield from self._row(struct, row, (owner,))
        has_unknown_macro = any(self.source.code[start] != "{" for start, _ in self.source.arguments(brace))
        if has_unknown_macro:
            yield Binding(UNREADABLE, "function", CONVENTION, (owner,), self.handles.function_at(brace))

    def _row(self, struct: str, brace: int, owners: tuple[Term, ...]) -> Iterator[Binding]:
        self._rows_read.add(brace)
        fields = fields_of(self.source, struct, brace)
        name = self._value(fields.get("ml_name") or fields.get("name"))
        if name is None or (not owners and not isinstance(name, Text)):
            return
        bodies = tuple(self._bodies(fields))
        yield Binding(
            name,
            "function" if struct == "PyMethodDef" else "attribute",
            CONVENTION,
            owners,
            self.handles.function_at(brace),
            bodies=bodies,
            returns=self._returns(fields, bodies),
            doc=self._doc(fields.get("ml_doc") or fields.get("doc")),
            rank=_GETSET_RANK if struct == "PyGetSetDef" else 0,
        )

    def _bodies(self, row: Fields) -> Iterator[Body]:
        for field in ("ml_meth", "get", "set"):
            if field in row:
                yield from map(self._functions.doing_the_work, self.file.bodies(self.file.callee(row[field])))

    def _returns(self, row: Fields, bodies: tuple[Body, ...]) -> Derivation | None:
        if "ml_flags" in row and "METH_CLASS" in self.source[row["ml_flags"]]:
            return Derivation(SELF)
        return self._functions.returns(bodies[0].symbol) if bodies else None

    def _slot_row(self, table: Term, brace: int) -> Iterator[Fact]:
        """`{Py_tp_methods, shelf_methods}`. With `{Py_mod_exec, set_up}`, Python hands the module to that function."""
        cells = self.source.arguments(brace)
        if len(cells) != 2:
            return
        key, value = cells
        _, _, slot = self.source[key].rpartition("Py_")
        if slot == "mod_exec" and (called := self.file.callee(value)):
            yield Handover(called.symbol, self.handles.place(brace), self.handles.function_at(brace), (table,))
        else:
            yield from self._slots(table, {slot: value}, brace)

    def _slots(self, whole: Term, slots: Fields, at: int) -> Iterator[Fact]:
        """What these slots say about the type or module `whole`: its tables, its name and its base."""
        function = self.handles.function_at(at)
        for slot in _SLOTS_WITH_TABLES:
            if slot not in slots:
                continue
            if in_place := _TABLE_IN_PLACE.match(self.source.code, *slots[slot]):
                yield from self._table(in_place["struct"], in_place.end(), whole)
            elif table := self.handles.value(slots[slot]):
                yield Ownership(table, whole, function, stands_for=slot == "m_slots")
        name, base = self._literal(slots.get("tp_name")), self._value(slots.get("tp_base"))
        if name or base:
            size = _SIZE_OF.search(self.source[slots["tp_basicsize"]]) if "tp_basicsize" in slots else None
            title = name and self.file.name(name.value, self._place_of_last_part(name))
            yield NativeClass(whole, function, size["type"] if size else "", (base,) if base else (), title, CONVENTION)

    def _module(self, definition: Term, fields: Fields, brace: int) -> Iterator[Fact]:
        literal = self._literal(fields.get("m_name"))
        name = self._imported_name(literal.value if literal else "")
        module, function = Extension(name), self.handles.function_at(brace)
        yield Ownership(definition, module, function, stands_for=True)
        yield from self._slots(module, fields, brace)
        if literal and name:
            title = self.file.name(_without_package(name), self._place_of_last_part(literal))
            yield Binding(title, "module", CONVENTION, (), function, module, doc=self._doc(fields.get("m_doc")))

    def _imported_name(self, declared: str) -> str:
        """The import system goes by the name of the init function, whatever the definition says."""
        inits: list[str] = _INIT_FUNCTION.findall(self.source.code)
        modules = [found for found in self._declarations if found["struct"] == "PyModuleDef"]
        is_one_module = len(inits) == len(modules) == 1
        return inits[0] if is_one_module and inits[0] != _without_package(declared) else declared

    def _value(self, part: Span | None) -> Term | None:
        return part and self.handles.value(part)

    def _literal(self, part: Span | None) -> Literal | None:
        return part and self.source.literal(part)

    def _place_of_last_part(self, dotted: Literal) -> Span:
        return self.source.place(dotted, dotted.value.rfind(".") + 1)

    def _doc(self, part: Span | None) -> str:
        if part is None:
            return ""
        literal = self.source.literal(part)
        return literal.value if literal else self._doc_variables.get(self.source[part], "")

    @cached_property
    def _doc_variables(self) -> dict[str, str]:
        """From `PyDoc_STRVAR(size_doc, "How many.")`."""
        docs: dict[str, str] = {}
        for call in _DOC_VARIABLE.finditer(self.source.code):
            match self.source.arguments(call.end()):
                case [name, text] if literal := self.source.literal(text):
                    docs[self.source[name]] = literal.value
                case _:
                    pass
        return docs


def _without_package(module: str) -> str:
    return module.rpartition(".")[2]

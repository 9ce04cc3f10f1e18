"""Tables of methods, attributes and slots, and the types and modules that they belong to."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from ....patterns.cpp.source import Literal
from ....patterns.cpp.words import find_all
from ....patterns.expression import WORD, Match, occurrences, pattern
from ....patterns.names import last_part
from ....patterns.text import Span
from ....patterns.types import Derivation
from ...facts import (
    SELF,
    UNREADABLE,
    Access,
    Binding,
    Body,
    Extension,
    Fact,
    NativeClass,
    Ownership,
    PassingCall,
    Term,
    Text,
)
from ...files import NativeFile
from . import sentinels
from .classes import base_of_exception, bases_in, python_class
from .flaws import arity_of, in_flags
from .functions import Functions
from .initialisers import Fields, fields_of, rows_of
from .results import type_of_member
from .signatures import without_signature
from .slots import SPECIAL_METHODS, rows_of_slots
from .vocabulary import CONVENTION, VOCABULARY

_DECLARATION = pattern(r"""
    \b (?P<struct> Py (?: MethodDef | GetSetDef | MemberDef | ModuleDef_Slot | ModuleDef
                        | TypeObject | Type_Spec | Type_Slot | Slot | StructSequence_(?:Field|Desc)
                        | (?: Number | Sequence | Mapping | Async ) Methods ) ) \b
    (?: [\s\w,]{0,20}+ > )? \s*+ (?: const \s++ )?          # the rest of std::array<PyMethodDef, 3>
    (?P<name> [\w:]++ ) \s*+ (?: \[ [^\[\]]*+ \] \s*+ )?    # shelf_methods[]
    =? \s*+ (?=\{)
""")
# KilnMeta ShelfType = {{{ PyVarObject_HEAD_INIT, where a type object is the first member of a larger struct
_TYPE_INSIDE = pattern(r"(?r) (?P<name> \w++ ) \s*+ = \s*+ (?: \{ \s*+ ){2,}+")
_TYPE_HEAD = "PyVarObject_HEAD_INIT"
_METHOD_FLAG = pattern(r"METH_(?:VARARGS|NOARGS|O|FASTCALL)\b")
# (PyMethodDef[]){
_TABLE_IN_PLACE = pattern(
    r"\( [\w\s]*? (?P<struct> Py(?:Method|GetSet|Member)Def | Py(?:Type_)?Slot ) [\s\[\]]++ \) \s*+ (?=\{)"
)
# tp_methods =
_ASSIGNED_TYPE_SLOTS = [pattern(rf"\b (?P<slot> {group}_\w++ ) \s*+ =(?!=) \s*+") for group in ("tp", "nb", "sq", "mp")]
_ASSIGNED_MODULE_SLOT = pattern(r"\b (?P<slot> m_methods ) \s*+ =(?!=) \s*+")
_NEW_EXCEPTION = pattern(r"\b PyErr_NewException (?: WithDoc )? \s*+ (?=\()")
_INIT_FUNCTION = pattern(r"\b PyInit_(\w++) \s*+ \( [\w\s]*+ \) \s*+ \{")  # PyInit__kiln(void) {
_AFTER_MACRO = pattern(r'(?: [A-Z][A-Z\d_]*+ \s*+ (?: "[ ]*+" \s*+ (?= [A-Z] ) )? )++ (?=")')
_SIZE_OF = pattern(r"sizeof \s*+ \( \s*+ (?: struct \s++ )? (?P<type> \w++ )")  # sizeof(struct Shelf
_DOC_VARIABLE = pattern(r"PyDoc_STRVAR \s*+ (?=\()")

_FIELDS_AS_SLOTS = {"name": "tp_name", "basicsize": "tp_basicsize", "doc": "tp_doc", "tp_bases": "tp_base"}
_SLOTS_WITH_TABLES = frozenset(
    """
    tp_methods tp_members tp_getset tp_as_number tp_as_sequence tp_as_mapping tp_as_async tp_slots slots fields
    m_methods m_slots mod_methods mod_slots slot_subslots
    """.split()
)
_FOR_ATTRIBUTES = ("tp_getattr", "tp_getattro", "tp_dictoffset")
_FOR_BUFFERS = ("tp_as_buffer", "bf_getbuffer")
_AS_USUAL = pattern(r"(?: \( [^()]*+ \) \s*+ )? (?: 0 | NULL | nullptr | PyObject_GenericGetAttr )")
_EXPORT_HOOK = "PyModExport_"
_SEQUENCE_RANK = 1  # Python tries a type's mapping and number slots first
_GETSET_RANK = -1  # a getter wins over any other binding of its name


class Tables:
    def __init__(self, file: NativeFile, functions: Functions) -> None:
        self.file, self.source, self.handles = file, file.source, file.handles
        self._functions = functions
        self._declarations = list(_DECLARATION.finditer(self.source.code))
        self._rows_read: set[int] = set()
        self._in_slots: set[str] = set()  # the names of the tables that slots are given

    def facts(self) -> Iterator[Fact]:
        for found in self._declarations:
            yield from self._declaration(found["struct"], found["name"], found.end())
        yield from self._types_inside_structs()
        yield from self._loose_rows()
        yield from self._assigned_slots()
        yield from self._exceptions()
        yield from self._export_hooks()
        for found in self._declarations:
            yield from sentinels.in_table(self.file, found.span("name"), found.end(), found["name"] in self._in_slots)

    def _declaration(self, struct: str, name: str, brace: int) -> Iterator[Fact]:
        made = self.handles.made(brace)
        self.handles.offer(last_part(name))
        if struct in ("PyTypeObject", "PyType_Spec", "PyStructSequence_Desc") or struct.endswith("Methods"):
            yield from self._slots(made, fields_of(self.source, struct, brace), brace)
        elif struct == "PyModuleDef":
            yield from self._module(made, fields_of(self.source, struct, brace), brace)
        elif struct == "PyMethodDef" and self._is_one_row(brace):
            yield from self._row(struct, brace, ())
        else:
            yield from self._table(struct, brace, self._specs_by_table.get(name, made))

    def _types_inside_structs(self) -> Iterator[Fact]:
        for head in occurrences(self.source.code, _TYPE_HEAD):
            if found := _TYPE_INSIDE.match(self.source.code, 0, head):
                yield from self._declaration("PyTypeObject", found["name"], self.source.brackets.enclosing(head))

    def _is_one_row(self, brace: int) -> bool:
        """`PyMethodDef row = {"fire", …};`, from which code makes a function."""
        name = fields_of(self.source, "PyMethodDef", brace).get("ml_name")
        return self._literal(name) is not None

    @cached_property
    def _specs_by_table(self) -> dict[str, Term]:
        """A table of slots that one spec names speaks of that type itself, as of its base."""
        specs: dict[str, list[Term]] = {}
        for found in self._declarations:
            if found["struct"] == "PyType_Spec" and (
                part := fields_of(self.source, "PyType_Spec", found.end()).get("slots")
            ):
                specs.setdefault(self.source[part], []).append(self.handles.made(found.end()))
        tables = Counter(found["name"] for found in self._declarations)
        return {table: users[0] for table, users in specs.items() if len(users) == tables[table] == 1}

    def _export_hooks(self) -> Iterator[Fact]:
        """`PyModExport__kiln(void) { return kiln_slots; }`"""
        for function in self.source.outline.functions:
            if function.name.startswith(_EXPORT_HOOK):
                module = Extension(function.name.removeprefix(_EXPORT_HOOK))
                yield Binding(self.file.name(module.name, function.span), "module", CONVENTION, (), value=module)
                for slots in filter(None, map(self.handles.value, self.source.returned(function.body))):
                    yield Ownership(slots, module, stands_for=True)

    def _loose_rows(self) -> Iterator[Fact]:
        """A `{"size", shelf_size, METH_NOARGS}` outside any table that we know."""
        for flag in _METHOD_FLAG.finditer(self.source.code):
            row = self.source.brackets.enclosing(flag.start())
            if row >= 0 and self.source.code[row] == "{" and row not in self._rows_read:
                yield from self._row("PyMethodDef", row, ())

    def _assigned_slots(self) -> Iterator[Fact]:
        """`ShelfType.tp_methods = shelf_methods;`"""
        source = self.source
        for found in find_all(source.code, *_ASSIGNED_TYPE_SLOTS, _ASSIGNED_MODULE_SLOT):
            end = source.receiver_end(found.start())
            if end is None or source.code[end - 1] in "{,":  # `{.tp_name = …` is an initialiser
                continue
            if whole := self.handles.value_before(end):
                yield from self._slots(whole, {found["slot"]: source.brackets.expression(found.end())}, found.start())

    def _exceptions(self) -> Iterator[Fact]:
        """`PyErr_NewException("kiln.Cracked", NULL, NULL)`"""
        for call in _NEW_EXCEPTION.finditer(self.source.code):
            fields = ("tp_name", "tp_doc") if "WithDoc" in call[0] else ("tp_name",)
            slots: Fields = dict(zip(fields, self.source.arguments(call.end()), strict=False))
            made = self.handles.made(call.end())
            for class_ in self._class(made, slots, call.end()):
                yield replace(class_, python_base=base_of_exception(self.file, call.end()))

    def _table(self, struct: str, brace: int, owner: Term) -> Iterator[Fact]:
        if struct.endswith("Slot"):
            yield from self._table_of_slots(owner, brace)
        else:
            for row in rows_of(self.source, brace):
                yield from self._row(struct, row, (owner,))
        rows = self.source.arguments(brace)
        has_unknown_macro = not all(self.source.code.startswith(("{", "PySlot_"), start) for start, _ in rows)
        if has_unknown_macro or self.source.includes_within((brace, self.source.brackets.closing[brace])):
            yield Binding(UNREADABLE, "function", CONVENTION, (owner,), self.handles.function_at(brace))

    def _row(self, struct: str, brace: int, owners: tuple[Term, ...]) -> Iterator[Fact]:
        self._rows_read.add(brace)
        fields = fields_of(self.source, struct, brace)
        name = self._value(fields.get("ml_name") or fields.get("name"))
        if name is None or (not owners and not isinstance(name, Text)):
            return
        bodies, doc = tuple(self._bodies(fields)), self._doc(fields.get("ml_doc") or fields.get("doc"))
        flags = self.source[fields["ml_flags"]] if "ml_flags" in fields else ""
        if flags:
            bodies = tuple(replace(body, arity=arity_of(flags)) if body.is_direct else body for body in bodies)
            yield from in_flags(
                self.file, fields["ml_flags"], self._functions.named(bodies[0].symbol) if bodies else None
            )
        described = self._functions.described(bodies[0].symbol) if bodies else None
        yield Binding(
            name,
            "function" if struct == "PyMethodDef" else "attribute",
            CONVENTION,
            owners,
            self.handles.function_at(brace),
            bodies=bodies,
            result=self._result(fields, bodies),
            access=self._access(struct, fields),
            returns=self._returns(fields, bodies),
            signature=self._functions.signature(bodies[0].symbol, flags, doc) if flags and bodies else None,
            doc=described.doc if described else without_signature(doc),
            rank=_GETSET_RANK if struct == "PyGetSetDef" else 0,
        )

    def _bodies(self, row: Fields) -> Iterator[Body]:
        for field in ("ml_meth", "get", "set"):
            if field in row:
                yield from map(self._functions.doing_the_work, self.file.bodies(self.file.callee(row[field])))

    def _result(self, row: Fields, bodies: tuple[Body, ...]) -> str:
        if "type" in row:
            return type_of_member(self.source[row["type"]])
        return self._functions.result(bodies[0].symbol) if bodies else ""

    def _access(self, struct: str, row: Fields) -> Access:
        flags, setter = (self.source[row[field]] if field in row else "" for field in ("ml_flags", "set"))
        if struct == "PyMethodDef":
            return "class" if "METH_CLASS" in flags else "static" if "METH_STATIC" in flags else ""
        if struct == "PyMemberDef":
            return "read-only" if "flags" in row and "READONLY" in self.source[row["flags"]] else ""
        return "" if setter and not _AS_USUAL.fullmatch(setter) else "read-only"

    def _returns(self, row: Fields, bodies: tuple[Body, ...]) -> Derivation | None:
        if "ml_flags" in row and "METH_CLASS" in self.source[row["ml_flags"]]:
            return Derivation(SELF, is_guess=True)
        return self._functions.returns(bodies[0].symbol) if bodies else None

    def _table_of_slots(self, whole: Term, brace: int) -> Iterator[Fact]:
        """With `{Py_mod_exec, set_up}`, Python hands the module to that function."""
        rows = list(rows_of_slots(self.source, brace))
        for slot, value in rows:
            if slot == "mod_exec" and (called := self.file.callee(value)):
                yield PassingCall(
                    called.symbol, self.handles.place(value[0]), self.handles.function_at(brace), (whole,)
                )
            else:
                yield from self._members(whole, slot, value, brace)
        is_type = whole in self._specs_by_table.values() or "tp_name" in dict(rows)
        if is_type:
            yield from self._class(whole, dict(rows), brace)

    def _slots(self, whole: Term, slots: Fields, at: int) -> Iterator[Fact]:
        """What these slots say about the type or module `whole`."""
        for slot, value in slots.items():
            yield from self._members(whole, slot, value, at)
        yield from self._class(whole, slots, at)

    def _members(self, whole: Term, slot: str, value: Span, at: int) -> Iterator[Fact]:
        if slot in SPECIAL_METHODS:
            yield from self._special_methods(whole, slot, value, at)
        elif slot not in _SLOTS_WITH_TABLES:
            return
        elif in_place := _TABLE_IN_PLACE.match(self.source.code, *value):
            yield from self._table(in_place["struct"], in_place.end(), whole)
        elif table := self.handles.value(value):
            self._in_slots.update(WORD.findall(self.source[value])[-1:])
            yield Ownership(table, whole, self.handles.function_at(at), stands_for=slot == "m_slots")

    def _special_methods(self, whole: Term, slot: str, value: Span, at: int) -> Iterator[Binding]:
        """Their names stand nowhere, so the function's does for them. One of the API's own is no binding."""
        called = self.file.callee(value)
        if called and called.symbol == "PyObject_SelfIter":
            name = self.file.name("__iter__", self.source.span(*value))
            yield Binding(name, "method", CONVENTION, (whole,), self.handles.function_at(at), returns=Derivation(SELF))
        if called is None or called.symbol in VOCABULARY.library_calls:
            return
        (body,) = map(self._functions.doing_the_work, self.file.bodies(called))
        span = self.source.span(called.start, called.start + max(len(called.symbol), 1))
        is_constructor = slot in ("tp_new", "tp_init")
        for name in SPECIAL_METHODS[slot]:
            yield Binding(
                self.file.name(name, span),
                "method",
                CONVENTION,
                (whole,),
                self.handles.function_at(at),
                bodies=(body,),
                result="" if is_constructor else self._functions.result(body.symbol),
                returns=None if is_constructor else self._functions.returns(body.symbol),
                signature=self._functions.signature(body.symbol, "", "")
                if is_constructor or slot == "tp_call"
                else None,
                rank=_SEQUENCE_RANK if slot.startswith("sq_") else 0,
            )

    def _class(self, whole: Term, given: Fields, at: int) -> Iterator[NativeClass]:
        slots = {_FIELDS_AS_SLOTS.get(field, field): part for field, part in given.items()}
        name, doc = self._name_of_type(slots.get("tp_name")), without_signature(self._doc(slots.get("tp_doc")))
        bases = bases_in(self.file, slots["tp_base"]) if "tp_base" in slots else ()
        is_open = any(not _AS_USUAL.fullmatch(self.source[slots[slot]]) for slot in _FOR_ATTRIBUTES if slot in slots)
        is_meta = "tp_base" in slots and "PyType_Type" in self.source[slots["tp_base"]]
        python_base = python_class(self.source[slots["tp_base"]]) if "tp_base" in slots else ""
        is_buffer = any(not _AS_USUAL.fullmatch(self.source[slots[slot]]) for slot in _FOR_BUFFERS if slot in slots)
        if name or bases or doc or is_open or is_meta or is_buffer:
            size = _SIZE_OF.search(self.source[slots["tp_basicsize"]]) if "tp_basicsize" in slots else None
            title = name and self.file.name(name.value, self._place_of_last_part(name))
            function = self.handles.function_at(at)
            type_ = size["type"] if size else ""
            class_ = NativeClass(whole, function, type_, bases, title, CONVENTION, doc, is_open, is_meta)
            yield replace(class_, python_base=python_base, is_buffer=is_buffer)

    def _module(self, definition: Term, fields: Fields, brace: int) -> Iterator[Fact]:
        literal = self._literal(fields.get("m_name"))
        name = self._imported_name(literal.value if literal else "")
        module, function = Extension(name), self.handles.function_at(brace)
        yield Ownership(definition, module, function, stands_for=True)
        yield from self._slots(module, fields, brace)
        if name:
            place = self._place_of_last_part(literal) if literal else self.source.span(*self._inits[0].span(1))
            title = self.file.name(_without_package(name), place)
            yield Binding(title, "module", CONVENTION, (), function, module, doc=self._doc(fields.get("m_doc")))

    @cached_property
    def _inits(self) -> list[Match]:
        return list(_INIT_FUNCTION.finditer(self.source.code))

    def _imported_name(self, declared: str) -> str:
        """The import system goes by the name of the init function, whatever the definition says."""
        inits: list[str] = [found[1] for found in self._inits]
        modules = [found for found in self._declarations if found["struct"] == "PyModuleDef"]
        is_one_module = len(inits) == len(modules) == 1
        return inits[0] if is_one_module and inits[0] != _without_package(declared) else declared

    def _value(self, part: Span | None) -> Term | None:
        return part and self.handles.value(part)

    def _literal(self, part: Span | None) -> Literal | None:
        return part and self.source.literal(part)

    def _name_of_type(self, part: Span | None) -> Literal | None:
        """It may be in a variable, or have its module in a macro: `KILN_MODULE ".Shelf"`."""
        if part is None:
            return None
        if literal := self.source.literal(part):
            return literal
        if after_macro := _AFTER_MACRO.match(self.source.code, *part):
            literal = self.source.literal((after_macro.end(), part[1]))
            return literal if literal and literal.value.startswith(".") else None
        history = self.handles.variables.history(self.source[part], None) if self.source[part].isidentifier() else []
        values = [self.source.brackets.expression(each.end) for each in history if each.sign == "="]
        return self.source.literal(values[0]) if len(values) == 1 else None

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

"""The CPython C API.

static PyMethodDef shelf_methods[] = {{"size", (PyCFunction)shelf_size, METH_NOARGS, "How many."}, {NULL}};
static PyTypeObject ShelfType = {.tp_name = "kiln.Shelf", .tp_methods = shelf_methods};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_kiln", NULL, -1, functions};
PyModule_AddObject(module, "Shelf", (PyObject*)&ShelfType);
"""

from collections.abc import Iterator
from functools import cached_property

from ..patterns.expression import WORD, occurrences, pattern
from ..patterns.names import last_part
from ..patterns.outline import Function
from ..patterns.text import Span
from ..patterns.types import Derivation
from .facts import (
    SELF,
    UNREADABLE,
    Binding,
    Body,
    Extension,
    Fact,
    Global,
    Handover,
    Kind,
    NativeClass,
    Ownership,
    Term,
    Text,
    Title,
)
from .files import NativeFile
from .provider import Provider

CONVENTION = "cpython"

_DECLARATION = pattern(r"""
    \b (?P<type> Py (?: MethodDef | GetSetDef | MemberDef | ModuleDef_Slot | ModuleDef | TypeObject |
    Type_Spec | Type_Slot ) )
    \b (?: [\s\w,]{0,20}+ > )? \s*+ (?: const \s++ )? (?P<name> [\w:]++ ) \s*+ (?: \[ [^\[\]]*+ \] \s*+ )?
    =? \s*+ (?=\{)
""")
_LOOSE_ROW = pattern(r"METH_(?:VARARGS|NOARGS|O|FASTCALL)\b")
_DESIGNATOR = pattern(r"\. \s*+ (\w++) \s*+ = \s*+")
_BRANCH = pattern(r"\n [ \t]*+ \# [ \t]*+ (if | el | endif)")
_IN_PLACE = pattern(r"\( [\w\s]*? (?P<type> Py(?:Method|GetSet|Member)Def | PyType_Slot ) [\s\[\]]++ \) \s*+ (?=\{)")
_OBJECT_HEAD = pattern(r"\s*+ (?: \.ob_base \s*+ = \s*+ )? Py(?P<variable>Var)?Object_HEAD_INIT \s*+ (?=\()")
_ASSIGNED_SLOT = pattern(
    r"(?: \. | -> ) \s*+ (?P<slot> tp_(?: name | methods | getset | members | base ) | m_methods ) \s*+ =(?!=) \s*+"
)
_ADD = pattern(r"""
    \b Py (?: Module_Add (?P<what> Object(?:Ref)? | (?:Int|String)(?:Constant|Macro) | Type | Functions | )
            | (?P<loose> Object_SetAttrString | Dict_SetItemString ) ) \s*+ (?=\()
""")
_EXCEPTION = pattern(r"\b PyErr_NewException (?: WithDoc )? \s*+ (?=\()")
_GATHERED = pattern(r"vector \s*+ < \s*+ PyMethodDef \s*+ > [\s&]*+ (\w++)")
_INIT = pattern(r"\b PyInit_(\w++) \s*+ \( [\w\s]*+ \) \s*+ \{")
_SIZE_OF = pattern(r"sizeof \s*+ \( \s*+ (?: struct \s++ )? (\w++)")
_DOC = pattern(r"PyDoc_STRVAR \s*+ (?=\()")
_OWN_POINTER = pattern(r"(?r) (?: struct \s+ )? \b (?! PyObject \b ) (?P<type> \w+ ) \s* \* \s*")
_NEW_OBJECT = pattern(r"""
      PyObject_(?:GC_)?N(?:ew|EW)\w*+ \s*+ \( \s*+ (?P<type> \w++ )
    | \( \s*+ (?P<type> \w++ ) \s*+ \* \s*+ \) \s*+ [\w.>-]*? (?: tp_alloc | PyType_Generic | PyObject_Call )
    | \b return \b \s*+ (?! NULL | nullptr ) (?: \( [\w\s*]++ \) \s*+ )? (?: \w++:: )*+ (?! PyObject_ )
      (?: (?P<type> \w+ ) _ (?: Wrap | New ) \s*+ \( | (?P<function> \w++ ) \s*+ \( | (?P<variable> \w++ ) \s*+ ; )
""")

_TYPE_FIELDS = {
    0: "tp_name",
    1: "tp_basicsize",
    19: "tp_doc",
    26: "tp_methods",
    27: "tp_members",
    28: "tp_getset",
    29: "tp_base",
}
_FIELDS = {
    "PyMethodDef": ("ml_name", "ml_meth", "ml_flags", "ml_doc"),
    "PyGetSetDef": ("name", "get", "set", "doc"),
    "PyMemberDef": ("name", "type", "offset", "flags", "doc"),
    "PyModuleDef": ("m_base", "m_name", "m_doc", "m_size", "m_methods", "m_slots"),
    "PyType_Spec": ("tp_name", "tp_basicsize", "itemsize", "flags", "slots"),
    "PyTypeObject": tuple(_TYPE_FIELDS.get(index, "") for index in range(30)),
}
_SPEC_FIELDS = {"name": "tp_name", "basicsize": "tp_basicsize"}
_PARTS = ("tp_methods", "tp_members", "tp_getset", "slots", "m_methods", "m_slots")


def scan(file: NativeFile) -> Iterator[Fact]:
    return _Scanner(file).facts()


class _Scanner:
    def __init__(self, file: NativeFile) -> None:
        self.file, self.source, self.handles = file, file.source, file.handles
        self._rows: set[int] = set()

    def facts(self) -> Iterator[Fact]:
        code = self.source.code
        for found in _DECLARATION.finditer(code):
            yield from self._declaration(found["type"], found["name"], found.end())
        for found in _LOOSE_ROW.finditer(code):
            row = self.source.brackets.enclosing(found.start())
            if row >= 0 and code[row] == "{" and row not in self._rows:
                yield from self._row("PyMethodDef", row, ())
        for found in _ASSIGNED_SLOT.finditer(code):
            end = self.source.brackets.trim(found.start())
            if code[end - 1] not in "{," and (whole := self.handles.value_before(end)):
                value = (
                    found.end(),
                    self.source.brackets.trim(self.source.brackets.expression_end(found.end(), len(code))),
                )
                yield from self._slots(whole, {found["slot"]: value}, found.start())
        for found in _EXCEPTION.finditer(code):
            for title in self.source.arguments(found.end())[:1]:
                yield from self._slots(self.handles.made(found.end()), {"tp_name": title}, found.end())
        for found in _ADD.finditer(code):
            yield from self._addition(found["what"], found.end())
        for name in sorted({found[1] for found in _GATHERED.finditer(code)}):
            yield from self._gathered(name)

    def _declaration(self, type_: str, name: str, brace: int) -> Iterator[Fact]:
        made = self.handles.made(brace)
        self.handles.offer(last_part(name))
        if type_ in ("PyTypeObject", "PyType_Spec"):
            fields = {_SPEC_FIELDS.get(field, field): part for field, part in self._fields(type_, brace).items()}
            yield from self._slots(made, fields, brace)
        elif type_ == "PyModuleDef":
            yield from self._module(made, self._fields(type_, brace), brace)
        else:
            yield from self._table(type_, brace, made)

    def _table(self, type_: str, brace: int, owner: Term) -> Iterator[Fact]:
        for row in self._braces(brace):
            yield from self._slot_row(owner, row) if type_.endswith("Slot") else self._row(type_, row, (owner,))
        if any(self.source.code[start] != "{" for start, _ in self.source.arguments(brace)):  # an unknown macro's rows
            yield Binding(UNREADABLE, "function", CONVENTION, (owner,), self.handles.function_at(brace))

    def _braces(self, table: int) -> Iterator[int]:
        """The rows of a table, with or without commas and foreign text between them."""
        code, closing = self.source.code, self.source.brackets.closing
        at = table + 1
        while (row := code.find("{", at, closing[table])) >= 0:
            doubled = code.startswith("{", self.source.brackets.skip_space(row + 1))
            at = row + 1 if doubled else closing[row]
            if not doubled:
                yield row

    def _fields(self, type_: str, brace: int) -> dict[str, Span]:
        brackets, names = self.source.brackets, _FIELDS[type_]
        first, index = brace + 1, 0
        if head := _OBJECT_HEAD.match(self.source.code, first):
            first, index = brackets.closing[head.end()] + 1, 0 if head["variable"] else -1
        fields: dict[str, Span] = {}
        branches: list[int] = []
        for start, end in brackets.split(first, brackets.closing[brace]):
            # Each arm of an `#if` fills the same fields.
            for directive in _BRANCH.findall(self.source.text, first, start):
                if directive == "if":
                    branches.append(index)
                elif branches and directive == "el":
                    index = branches[-1]
                else:
                    del branches[-1:]
            first = start
            if designator := _DESIGNATOR.match(self.source.code, start):
                fields[designator[1]] = designator.end(), end
                index = names.index(designator[1]) if designator[1] in names else len(names)
            elif 0 <= index < len(names):
                fields[names[index]] = start, end
            index += 1
        return fields

    def _row(self, type_: str, brace: int, owners: tuple[Term, ...]) -> Iterator[Binding]:
        self._rows.add(brace)
        fields = self._fields(type_, brace)
        part = fields.get("ml_name") or fields.get("name")
        name = part and self.handles.value(part)
        if name is None or (not owners and not isinstance(name, Text)):
            return
        is_class_method = "ml_flags" in fields and "METH_CLASS" in self.source[fields["ml_flags"]]
        accessors = [self.file.callee(fields[field]) for field in ("ml_meth", "get", "set") if field in fields]
        bodies = [body for called in accessors for body in self.file.bodies(called)]
        # Argument Clinic puts a generated wrapper in the row, and the work in `_impl`.
        for number, body in enumerate(bodies):
            if f"{body.symbol}_impl" in self._functions:
                bodies[number] = Body(f"{body.symbol}_impl")
        kind: Kind = "function" if type_ == "PyMethodDef" else "attribute"
        yield Binding(
            name,
            kind,
            CONVENTION,
            owners,
            self.handles.function_at(brace),
            bodies=tuple(bodies),
            returns=Derivation(SELF) if is_class_method else self._returns(bodies[0].symbol, 0) if bodies else None,
            doc=self._doc(fields.get("ml_doc") or fields.get("doc")),
            rank=-(type_ == "PyGetSetDef"),
        )

    def _slot_row(self, table: Term, brace: int) -> Iterator[Fact]:
        parts = self.source.arguments(brace)
        if len(parts) != 2:
            return
        slot = self.source[parts[0]].rpartition("Py_")[2]
        if slot == "mod_exec" and (called := self.file.callee(parts[1])):
            yield Handover(called.symbol, brace, self.handles.function_at(brace), (table,))
        else:
            yield from self._slots(table, {slot: parts[1]}, brace)

    def _slots(self, whole: Term, fields: dict[str, Span], at: int) -> Iterator[Fact]:
        function = self.handles.function_at(at)
        for field in _PARTS:
            if field in fields and (table := _IN_PLACE.match(self.source.code, *fields[field])):
                yield from self._table(table["type"], table.end(), whole)
            elif field in fields and (part := self.handles.value(fields[field])):
                yield Ownership(part, whole, function, stands_for=field == "m_slots")
        literal = self.source.literal(fields["tp_name"]) if "tp_name" in fields else None
        base = self.handles.value(fields["tp_base"]) if "tp_base" in fields else None
        if literal or base:
            size = _SIZE_OF.search(self.source[fields["tp_basicsize"]]) if "tp_basicsize" in fields else None
            title = literal and Text(literal.value, self.source.place(literal, literal.value.rfind(".") + 1))
            yield NativeClass(whole, function, size[1] if size else "", (base,) if base else (), title, CONVENTION)

    def _module(self, definition: Term, fields: dict[str, Span], brace: int) -> Iterator[Fact]:
        literal = self.source.literal(fields["m_name"]) if "m_name" in fields else None
        name = literal.value if literal else ""
        # The import system goes by the name of the init function, whatever the definition says.
        inits: list[str] = _INIT.findall(self.source.code)
        if len(inits) == 1 and name.rpartition(".")[2] != inits[0] and self._module_count == 1:
            name = inits[0]
        module, function = Extension(name), self.handles.function_at(brace)
        yield Ownership(definition, module, function, stands_for=True)
        yield from self._slots(module, fields, brace)
        if literal and name:
            title = Text(name.rpartition(".")[2], self.source.place(literal, literal.value.rfind(".") + 1))
            yield Binding(title, "module", CONVENTION, (), function, module, doc=self._doc(fields.get("m_doc")))

    def _addition(self, what: str | None, opening: int) -> Iterator[Fact]:
        parts = self.source.arguments(opening)
        around = self.source.function_at(opening + 1)
        if len(parts) < 2 or (around and around.name.startswith("PyModule_")):  # a backport of the API itself
            return
        owner, function = self.handles.value(parts[0]), self.handles.function_at(opening)
        if what and what.endswith("Macro"):
            name = Text(self.source[parts[1]], self.source.span(*parts[1]))
        else:
            name = self.handles.value(parts[1]) or UNREADABLE
        if what is None and owner is None:
            return
        owners = (owner,) if owner else ()
        if what == "Functions":
            yield from (Ownership(name, owner, function) for owner in owners)
        elif what == "Type":
            yield Binding(Title(name), "class", CONVENTION, owners, function, name)
        elif rows := self.handles.rows_read_by(parts[1]):
            for row in rows:
                cells = list(map(self.handles.value, row))
                value = next((cell for cell in cells if isinstance(cell, Global)), None)
                for name in [cell for cell in cells if isinstance(cell, Text)][:1]:
                    yield Binding(name, "constant", CONVENTION, owners, function, value, needs_owner=what is None)
        else:
            value = self.handles.value(parts[2]) if len(parts) > 2 and not (what or "").endswith("Constant") else None
            yield Binding(name, "constant", CONVENTION, owners, function, value, needs_owner=what is None)

    def _gathered(self, vector: str) -> Iterator[Ownership]:
        """`append_all(methods, table)` and `methods.insert(end, table, table + n)` add a table to a vector of rows."""
        code, brackets = self.source.code, self.source.brackets
        for at in occurrences(code, vector):
            method = WORD.match(code, at + len(vector) + 1) if code.startswith(".", at + len(vector)) else None
            opening = method.end() if method and method[0] != "data" else brackets.enclosing(at)
            function = self.source.function_at(at)
            if code[opening : opening + 1] != "(" or not function or opening < function.body[0]:
                continue
            whole = self.handles.value_before(at + len(vector))
            for part in self.source.arguments(opening):
                table = self.handles.value(part)
                if whole and table and table != whole:
                    yield Ownership(table, whole, function.opening)

    def _returns(self, symbol: str, depth: int) -> Derivation | None:
        """The C struct of the object that a function makes. Of another file's, only the declared type counts."""
        function = self._functions.get(last_part(symbol))
        if function is None or depth > 2:
            return None if depth else Derivation("", (symbol,))
        if declared := _OWN_POINTER.fullmatch(function.returns):
            return Derivation(declared["type"])
        for found in reversed(list(_NEW_OBJECT.finditer(self.source.code, *function.body))[-6:]):
            type_ = found["type"] or (found["variable"] and self._struct_of(found["variable"], function))
            if made := Derivation(type_) if type_ else self._returns(found["function"] or "", depth + 1):
                return made
        return None

    def _struct_of(self, variable: str, function: Function) -> str:
        """`Shelf`, if the function has a `Shelf* variable`."""
        code = self.source.code
        mentions = occurrences(code, variable, function.opening, function.body[1])
        declared = _OWN_POINTER.match(code, function.opening, mentions[0]) if mentions else None
        return declared["type"] if declared else ""

    def _doc(self, part: Span | None) -> str:
        if part is None:
            return ""
        if literal := self.source.literal(part):
            return literal.value
        return self._docs.get(self.source[part], "")

    @cached_property
    def _docs(self) -> dict[str, str]:
        pairs = (self.source.arguments(found.end()) for found in _DOC.finditer(self.source.code))
        return {self.source[p[0]]: text.value for p in pairs if len(p) == 2 and (text := self.source.literal(p[1]))}

    @cached_property
    def _functions(self) -> dict[str, Function]:
        return {last_part(function.name): function for function in self.source.outline.functions}

    @cached_property
    def _module_count(self) -> int:
        return sum(found["type"] == "PyModuleDef" for found in _DECLARATION.finditer(self.source.code))


PROVIDER = Provider(
    CONVENTION,
    (
        *("PyMethodDef", "PyGetSetDef", "PyMemberDef", "PyModuleDef", "PyModule_Add", "PyType_Spec", "PyType_From"),
        *(
            "PyTypeObject ",
            "METH_",
            "PyInit_",
            "tp_base",
            "_SetAttrString(",
            "PyDict_SetItemString(",
            "(getter)",
            "(PyObject *self",
            "(PyObject* self",
            "PyObject* module",
            "PyObject *module",
            "PyObject* m)",
            "PyObject *m)",
        ),
    ),
    scan,
    pattern(r"_?Py[A-Z_]\w*"),
)

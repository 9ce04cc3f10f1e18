"""CPython's C API, as Rust calls it without PyO3's attributes.

let row = PyMethodDef { ml_name: c"fire".as_ptr(), ml_meth: PyMethodDefPointer { PyCFunction: fire }, … };
PyModule_AddObjectRef(module, c"Shelf".as_ptr(), shelf_type);
let module = PyModuleDef { m_name: c"kiln".as_ptr(), … };
"""

from collections.abc import Iterator
from itertools import count

from ...patterns.expression import Match, pattern
from ...patterns.rust.source import RustSource, without_lexemes
from ..facts import UNREADABLE, Binding, Body, Escape, Extension, Fact, Host, Made, NativeClass, Term, Text
from ..files import ParsedFile
from ..provider import Provider
from .cpython.signatures import signature_in, without_signature
from .cpython.vocabulary import CONVENTION

_STRING = r""" [^",;]{0,40}? " (?P<name> [\w.]++ ) (?: \\0 )? " """  # c"fire", or cstr!("fire")
_ROW = pattern(rf"""
    \b Py (?P<table> Method | GetSet ) Def \s*+ \{{ \s*+ (?: ml_ )? name \s*+ : {_STRING}
    (?: [^{{}}]*? \b (?: ml_meth | get ) \s*+ : \s*+ (?: [\w:]++ \s*+ \{{ \s*+ \w++ \s*+ : \s*+ )?
        (?: Some \s*+ \( \s*+ )? (?P<function> [\w:]++ ) )?
""")
_MODULE = pattern(rf"\b m_name \s*+ : {_STRING}")
_TYPE = pattern(rf"\b (?: PyType_Spec \s*+ \{{ \s*+ name | tp_name ) \s*+ [:=] {_STRING}")
_ADDITION = pattern(rf"\b PyModule_Add \w*+ \s*+ \( [^,;]++ , {_STRING}")
# "fire(clay, /)\n--\n\nHeats it."
_DOC = pattern(r'''" (?P<doc> (?P<name> \w++ ) \( [^"\n]*? \\n -- \\n [^"]*+ ) "''')
_FIRST_PLACE = 1_000_000  # apart from PyO3's in the same file


def scan(file: ParsedFile[RustSource]) -> Iterator[Fact]:
    """A file's rows belong to its one type if it has no module, and else to the module."""
    text, places = file.source.text, count(_FIRST_PLACE)
    code = without_lexemes(text)

    def live(found: Iterator[Match]) -> list[tuple[Text, Match]]:
        in_code = (each for each in found if not code[each.start()].isspace())
        return [(file.marks.word(each["name"], each.start("name")), each) for each in in_code]

    modules, rows = live(_MODULE.finditer(text)), live(_ROW.finditer(text))
    for name, _ in modules:
        own = Text(name.value.rpartition(".")[2], name.mark)
        yield Binding(own, "module", CONVENTION, (), value=Extension(name.value))
        yield Escape(Extension(name.value), "fills it through the C API from Rust")
    classes = [(Made(next(places)), title) for title, _ in live(_TYPE.finditer(text))]
    for class_, title in classes:
        yield NativeClass(class_, title=title, convention=CONVENTION)
        yield Escape(class_, "fills it through the C API from Rust")
    owner: Term = classes[0][0] if len(classes) == 1 and not modules else Host()
    for name, row in rows:
        bodies = (Body(row["function"].rpartition("::")[2]),) if row["function"] else ()
        kind = "function" if row["table"] == "Method" else "attribute"
        doc = next((each["doc"] for each in _DOC.finditer(text) if each["name"] == name.value), "").replace("\\n", "\n")
        yield Binding(
            name, kind, CONVENTION, (owner,), bodies=bodies, signature=signature_in(doc), doc=without_signature(doc)
        )
    for name, _ in live(_ADDITION.finditer(text)):
        yield Binding(name, "constant", CONVENTION, (Host(),), value=UNREADABLE, is_fallback=True)


PROVIDER = Provider(
    CONVENTION,
    markers=("PyMethodDef", "PyGetSetDef", "PyModuleDef", "PyType_Spec", "PyModule_Add", "tp_name"),
    scan=scan,
)

"""What a convention's names mean to the code that follows handles: `handles.py` and `passing_calls.py`.

A *handle* is a C or C++ value that stands for a module, a class or a table of bindings. Libraries hand these to one
another, so the vocabularies of all native providers apply together in every file.
"""

from typing import NamedTuple

from msgspec import field

from ..patterns.cpp.callables import Wrappers
from ..patterns.cpp.deduction import STANDARD_TYPE_WORDS, TypeWords
from ..patterns.cpp.words import WordLists, Words


class ClassRegistry(NamedTuple):
    """A class that is made in the namespace `kiln` is a member of the registry `<prefix>.kiln`."""

    prefix: str
    convention: str


class Vocabulary(WordLists, frozen=True):
    """Unless its comment says otherwise, a word is the whole of a name without its namespaces."""

    # Calls.
    make_class: Words = Words()  # make(module, "Shelf")
    make_class_if_template: Words = Words()  # make<Shelf>(…), for words too loose to trust without the `<…>`
    pass_on: Words = Words()  # wrap(handle) is that handle
    pass_on_if_template: Words = Words()  # wrap<T>(handle), for words too loose to trust without the `<…>`
    pass_on_argument: dict[str, int] = field(default_factory=dict[str, int])  # the same, by the argument's index
    import_module: Words = Words()  # load("kiln")
    take_member: Words = Words()  # get(owner, "name")
    call_member: Words = Words()  # call(owner, "name", …)
    library_calls: Words = Words()  # other calls that lead into no function of the project
    filling_calls: Words = Words()  # those of the library's that may add any member to what they are given
    library_namespaces: Words = Words()  # the same, for every call in one of these

    # Methods and fields. Any other method is taken to return its receiver, as the links of a chain do.
    member_methods: Words = Words()  # owner.get("name")
    submodule_methods: Words = Words()  # owner.add("name")
    namespace_fields: Words = Words()  # owner->field holds the members of `owner`, and so stands for it

    # Macros that open a block, whose last parameter is a handle.
    module_blocks: Words = Words()  # BLOCK(kiln, m) { … }
    # Part of such a macro's name, with the registry in which `kiln` is then a namespace.
    registry_blocks: dict[str, str] = field(default_factory=dict[str, str])

    # Types. The words of all but the first are searched for anywhere in a declaration.
    module_types: Words = Words()  # `type m("kiln");` makes a module
    table_types: Words = Words()  # `type rows[] = {…};` makes a table
    # A table type, with its field for the name. The file that sets this field is the one that fills in the table.
    name_fields: dict[str, str] = field(default_factory=dict[str, str])
    handle_types: Words = Words()  # a parameter of this type is a handle; in lower case, and any case matches
    object_types: Words = Words()  # any Python object: a handle only in a function that sets something up
    result_types: Words = Words()  # a function of this type may return a handle
    table_result_types: Words = Words()  # a function of this type is sure to

    nothing: Words = Words()  # values that are no handle
    handle_sources: Words = Words()  # any text that shows that a function makes or fetches a handle
    # Where a class goes that is given a namespace in place of a module: make("kiln", "Shelf").
    class_registries: frozenset[ClassRegistry] = frozenset()

    wrappers: Wrappers = Wrappers()
    type_words: TypeWords = TypeWords()


PLAIN_CPP = Vocabulary(
    pass_on=Words("cast", "move", "forward", "ref", "string", r"\w*Ptr"),
    pass_on_if_template=Words(r"\w+_cast"),
    library_calls=Words("if", "while", "for", "switch", "return", "sizeof", "new", r"[A-Z\d_]+"),  # and macros
    filling_calls=Words("invoke", "apply", "bind"),
    library_namespaces=Words("std"),
    handle_types=Words("module", r"^auto\b"),
    result_types=Words("module", r"\bauto\b", r"\bchar\b"),  # a name is handed over as a handle is
    nothing=Words("NULL", "nullptr", "true", "false"),
    type_words=STANDARD_TYPE_WORDS,
)

"""What providers say about one file. Facts name things symbolically; the linker joins them across files.

A *term* says where a module, a class, a table or a name comes from. No fact holds an offset: a `mark` stands for a
span, and a `place` or a `function` is a number that tells one spot of a file from the others. `function` is the one
that a fact stands in; a function that is called twice makes its bindings twice.
"""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec.structs import astuple

from ..patterns.expression import pattern
from ..patterns.outline import Field
from ..patterns.record import Record
from ..patterns.types import Derivation

FILE_SCOPE = -1
SELF = "Self"  # as the type that a class method returns: the class that it is called on
FIRST_ARGUMENT = "first argument"  # as the type that a function returns: the very thing that it is given first


class Mark(Record, frozen=True, tag=False):
    """The span at this `number` in the list that is kept beside a file's facts."""

    number: int


class Text(Record, frozen=True):
    """A name as the file spells it."""

    value: str
    mark: Mark


class Named(Record, frozen=True):
    """The module or class that Python knows by this dotted name."""

    name: str


class Registry(Record, frozen=True):
    """A namespace that is filled by name at run time.

    Without a `family`, Python reaches it by its dotted `name`. With one, its members are fetched through functions, and
    the name, if it has any, tells it from the others of that family.
    """

    name: str = ""
    family: str = ""


SYMBOLS = Registry(family="symbols")  # of a shared library, which holds every C function that is not static
DECLARED_SYMBOLS = Registry(family="declared symbols")  # what stands for one of those where its source is not here
INTERNAL = Registry(family="internal")  # what a two-sided language defines for its own files, and not for Python
POINTERS = Registry(family="pointers")  # to the functions that a kernel calls to reach each backend


class Extension(Record, frozen=True):
    """The extension module that this file defines. The name may lack its package, or be empty if the build gives it.

    One that `is_at_its_path` is in the package around the file, unless the build says otherwise.
    """

    name: str
    is_at_its_path: bool = False


class Host(Record, frozen=True):
    """The extension module that this file is part of, where no handle says which.

    That is the one which includes it, if it is a `ModuleFile`, or else the one that is defined nearest: to the file, or
    to the `Routine` of the name that it is `registered_with`.
    """

    registered_with: str = ""


class Made(Record, frozen=True):
    """The class or table that the code at this place makes."""

    place: int
    function: int = FILE_SCOPE


class Global(Record, frozen=True):
    """A variable that is set elsewhere, perhaps in another file."""

    name: str


class Pathed(Record, frozen=True):
    """A `GlobalValue` by a path such as `shelves::Shelf`, whose first parts may be the names of files and folders."""

    path: str


class Handed(Record, frozen=True):
    """Whatever the callers of a native function pass at `index`."""

    function: int
    index: int


class PassingCall(Record, frozen=True, cache_hash=True):
    """A call that hands a module, a class or a table to a function. As a term, what that call returns."""

    callee: str
    place: int
    function: int
    arguments: tuple["Term | None", ...]
    types: tuple[str, ...] = ()


class Member(Record, frozen=True):
    """An attribute of `owner`: a submodule that it makes here, or whatever it holds under that name."""

    owner: "Term | None"
    name: "Term"
    submodule: bool = False


class Joined(Record, frozen=True):
    """Strings added together."""

    parts: tuple["Term", ...]


class Title(Record, frozen=True):
    """The name that a class gives itself, or that the build gives a module. `mark` stands for the latter."""

    of: "Term"
    mark: Mark


Term = (
    Text | Named | Registry | Extension | Host | Made | Global | Pathed | Handed | PassingCall | Member | Joined | Title
)

_BUILD_MACRO = pattern(r"[A-Z]{2,}+ (?: _ [A-Z]{2,}+ )++")  # KILN_MODULE_NAME


def with_build_name(registry: Registry, module: str) -> Registry:
    """`ops._core` for `ops.KILN_MODULE_NAME` and `_core`: the build defines such a macro as its module."""
    return Registry(_BUILD_MACRO.sub(module, registry.name), registry.family)


UNREADABLE = Global("")  # as the name or the value of a binding: it is computed at run time

Kind = Literal["module", "class", "function", "method", "attribute", "constant", "op"]
# A "static" method or attribute needs no instance, and a "class" method is given the class.
Access = Literal["", "static", "class", "read-only"]
Role = Literal["body", "meta", "decomposition", "derivative"]


class Body(Record, frozen=True):
    """An implementation of a binding: the place of inline code, or else a symbol that some file defines."""

    symbol: str  # `kiln::fire` for `&kiln::fire`
    mark: Mark | None = None  # of inline code, such as a lambda
    parameters: str | None = None  # a lambda's own, or those of a cast that picks among the symbol's overloads
    backends: tuple[str, ...] = ()  # `CPU` and `CUDA` for `CPU, CUDA: fire`
    role: Role = "body"
    kernel: bool = False  # its calls lead on to further implementations
    is_reference: bool = False  # the mark is at a name in Python for the function, which may be in another file
    header: str = ""  # that declares the symbol, which may then be a type or a macro too
    is_direct: bool = False  # it is called with just the binding's arguments
    arity: int = 0  # it is called with so many arguments, whatever the binding is given; 2 for `METH_O`
    is_kernel_in_string: bool = False  # the mark is in source that Python has compiled at run time
    calls: tuple[str, ...] = ()  # the names that a formula calls, which is no function of any outline


Passing = Literal["position", "either", "keyword", "rest", "rest of keywords"]


class Parameter(Record, frozen=True, tag=False):
    """Its type is an `annotation` as Python would write it, or a native `type`. `mark` is where its keyword stands."""

    name: str
    passing: Passing = "either"
    annotation: str = ""
    type: str = ""
    default: str = ""
    mark: Mark | None = None
    takes_none: bool = False  # whatever its type is


class Signature(Record, frozen=True, tag=False):
    """What a function takes.

    If it `may_take_self` and proves to be a method, the first parameter is the object. One that `lacks_types` has at
    most the names of the last parameters; the function that implements it has the rest. One that `is_exact` is
    known to refuse every call that does not fit it. Any other is only good enough to show. A method that `is_static`
    is never given an instance, as `Shelf.size(shelf)` gives one.
    """

    parameters: tuple[Parameter, ...]
    may_take_self: bool = False
    lacks_types: bool = False
    is_exact: bool = False
    is_static: bool = False
    written: tuple[Parameter, ...] | None = None  # how its author wants it shown, without `self`


class Binding(Record, frozen=True, cache_hash=True):
    """A name that Python can reach."""

    name: Term  # `fire` in `m.def("fire", &fire)`
    kind: Kind
    convention: str
    owners: tuple[Term, ...]  # `m` there; with none, it is found by its name alone
    function: int = FILE_SCOPE  # the one that it stands in, whose callers may give its terms their values
    value: Term | None = None  # the module or the class that the name stands for
    bodies: tuple[Body, ...] = ()
    result: str = ""  # what it returns or holds, as Python would annotate it, where its own file is sure
    returns: Derivation | None = None  # the same as a native type
    signature: Signature | None = None
    spelling: str = ""  # what the source gives after the name: parameters, a schema, a type or an enumerator's value
    doc: str = ""
    overload: str = ""  # `out` for the op `fire.out`
    rank: int = 0  # of the bindings of one name in one owner, only those of the lowest count
    delegate: str = ""  # `fire.out`, if the bodies of that binding serve this one
    needs_owner: bool = False  # an assignment, which binds only if its target proves to be a module or a class
    awaits_kernel: bool = False  # a bare schema, as in `m.def("fire(int a) -> ()")`
    is_fallback: bool = False  # it counts only where its owner has no other binding of the name
    access: Access = ""
    object_type: str = ""  # the native type of a function that is an object with members, as a ufunc is


class Implementation(Record, frozen=True):
    """An implementation that is registered apart from its binding. With no `overload`, it serves them all.

    `mark` is where the registration spells the name, if it does. In a helper that is given the `library`, the registry
    is not known until the linker has placed it.
    """

    registry: Registry
    name: str
    mark: Mark | None
    body: Body
    convention: str
    overload: str = ""
    library: Handed | None = None


class BackendBlock(Record, frozen=True):
    """A function in which, and in whose helpers, kernels are registered for one backend."""

    function: int
    backend: str


class RegistryBlock(Record, frozen=True):
    """Code that defines a registry, or else `is_fragment` of one that may be defined anywhere."""

    registry: Registry
    is_fragment: bool


class NativeClass(Record, frozen=True):
    """`term` is the Python class for the C++ `type`. A base is a term, or the name of a C++ type.

    The instances of one that `is_open` may have attributes that the class does not bind. Those of one that
    `is_meta` are classes. One that `is_enum` may derive from one of Python's own enumerations.
    """

    term: Term
    function: int = FILE_SCOPE
    type: str = ""
    bases: tuple[Term | str, ...] = ()
    title: Text | None = None
    convention: str = ""
    doc: str = ""
    is_open: bool = False
    is_meta: bool = False
    is_enum: bool = False
    is_hidden: bool = False  # its module leaves out its name
    is_buffer: bool = False
    takes_others: bool = False  # a parameter of its type also takes what can be converted to one
    python_base: str = ""  # one of Python's own classes that it derives from: `ValueError`, `enum.IntEnum`


class Ownership(Record, frozen=True):
    """The members of `part`, a table as a rule, belong to `whole`.

    A part that `stands_for` the whole can be used in its place, as a `PyModuleDef` can for its module.
    """

    part: Term
    whole: Term
    function: int = FILE_SCOPE
    stands_for: bool = False


class GlobalValue(Record, frozen=True):
    """A value of a `Global`."""

    name: str
    value: Term
    function: int = FILE_SCOPE


class Routine(Record, frozen=True):
    """A native function that takes or returns a module, a class, a table or a name: `void add_pots(Module& m)`."""

    name: str
    function: int
    private: bool
    template: tuple[str, ...] = ()
    specialisation: str = ""
    returns: tuple[Term, ...] = ()


class Escape(Record, frozen=True):
    """A module, a class or a registry comes within reach of code that is not read, which may add anything to it."""

    handle: Term
    cause: str  # what the file does, as the rest of a sentence: "gives it to `run_all`"
    function: int = FILE_SCOPE


class Export(Record, frozen=True):
    """Python names that are filled from `registry`, by the members that begin with `prefix`.

    `mark` is at the name of the class that has them, or at a name whose calls and instances have them. Without
    one, `module` has them, or else the file itself.
    """

    registry: Registry
    prefix: str = ""
    mark: Mark | None = None
    module: str = ""
    needs_declarations: bool = False  # a shared library that has only the functions which Python has declared


class Lookup(Record, frozen=True):
    """A lookup by name, in a string or in native code.

    The call around it calls the binding, as in `call("fire", clay)`, unless it `gives_binding`, as in `get("fire")`.
    """

    registry: Registry
    name: str
    mark: Mark
    gives_binding: bool = False


class Target(Record, frozen=True):
    """An extension module as a build file names it. `sources` are relative to that file."""

    name: str
    sources: tuple[str, ...]


class Unread(Record, frozen=True):
    """A module that `tool` builds, and whose names no provider reads. The name is without its package."""

    name: str
    tool: str


class ModuleFile(Record, frozen=True):
    """A file whose names are in one scope with those of the files that it `includes`, and of its `companion`.

    Others know it by `name`. Unless one of them includes it, it is compiled as `module`, if that is given.
    """

    name: str
    includes: tuple[Text, ...]
    module: str = ""
    companion: str = ""


class Fetch(Record, frozen=True):
    """Native code takes the attribute `name` of `receiver`, which as a rule is a Python module that it has imported."""

    receiver: Term
    name: Text
    function: int = FILE_SCOPE


class Takes(Record, frozen=True):
    """What a function accepts from Python, for a binding in another file that names it and states no signature."""

    function: str
    signature: Signature


class Gives(Record, frozen=True):
    """The annotation of what a function returns to Python, for a binding in another file that names it."""

    function: str
    result: str


class Flaw(Record, frozen=True):
    """A fault that shows within one file, to be reported at `mark`. `other_side` says what is at odds with it."""

    rule: Literal["format-mismatch", "flags-mismatch", "missing-sentinel", "surplus-argument"]
    message: str
    mark: Mark
    other_side: Text | None = None
    insertion: Text | None = None  # what mends it, after the span of that mark
    constants: tuple[str, ...] = ()  # it is no fault if one of these is a macro that stands for several values


class Mirror(Record, frozen=True):
    """A Python class that repeats a native struct, field by field. One that `is_allocated` by Python must be whole."""

    name: Text
    fields: tuple[Field, ...]
    marks: tuple[Mark, ...]  # of the fields' names
    is_allocated: bool


class Declares(Record, frozen=True):
    """A file tells Python which functions a shared library has. Unless `is_read`, it may take them from `headers`."""

    is_read: bool
    headers: tuple[str, ...] = ()


Fact = (
    Binding
    | Implementation
    | BackendBlock
    | RegistryBlock
    | NativeClass
    | Ownership
    | GlobalValue
    | Routine
    | PassingCall
    | Escape
    | Export
    | Lookup
    | Fetch
    | Target
    | Unread
    | ModuleFile
    | Takes
    | Gives
    | Mirror
    | Declares
    | Flaw
)


def member_names(facts: Iterable[Fact]) -> list[str]:
    """The names that these facts may look up in a module or a class, also by way of a function that they call."""
    names = set[str]()
    pending: list[Any] = [field for fact in facts for field in (fact, *astuple(fact))]
    for part in pending:
        if type(part) is tuple:
            pending += part
        elif type(part) in (Member, PassingCall, Joined, Title):
            terms = part.arguments if type(part) is PassingCall else (part.name,) if type(part) is Member else ()
            names.update(term.value for term in terms if type(term) is Text)
            pending += astuple(part)
    return sorted(names)

"""What the linker and the resolver have to know of a convention, as plain data. They know it in no other way."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple, TypeVar, cast

from ..patterns.expression import Match, Pattern
from ..patterns.types import TypeNames
from .facts import Passing, Registry

Lists = TypeVar("Lists", "Traits", TypeNames)


class Backend(NamedTuple):
    """A device that ops have kernels for. Its sources stand in its `folder`, or have one of its `suffixes`.

    They may also be in a folder whose name has one of its `other_names` as a word, as `kiln_rocm` has. One without a
    folder serves every device. A trace follows first those that are `is_main`.
    """

    name: str
    folder: str = ""
    suffixes: tuple[str, ...] = ()
    is_main: bool = False
    other_names: tuple[str, ...] = ()


class Loader(NamedTuple):
    """A way to load a shared library, whose functions are then the attributes of an object."""

    convention: str
    variable: Pattern  # finds the name of a variable that is likely to hold one
    call: Pattern  # finds the name of a function that is called on such a variable
    attribute: str  # under which a module that was built around a library holds it
    result_type: str  # the attribute that says what a function returns, which is else taken for an `int`
    other_attributes: tuple[str, ...]
    parameter_types: str  # the attribute of a function in which Python lists what it takes


class OpCalls(NamedTuple):
    """How native code calls the ops of a `registry`: as `namespace::fire(x)`, or as `x.fire()` on one of the `types`.

    The name may have one of the `suffixes`, as `fire_out` has. Only the ops of the `convention` have such functions.
    """

    registry: Registry
    convention: str
    namespaces: tuple[str, ...]
    types: tuple[str, ...]
    suffixes: tuple[str, ...]


class EntryMethod(NamedTuple):
    """A `method` that runs when a Python class's `apply` is called, or whatever else `through` names.

    One that `is_deferred` runs later, and is no part of that call's own work.
    """

    method: str
    through: str
    is_deferred: bool = False


class BareName(NamedTuple):
    """How to rename a binding of this `convention` whose name stands in no string, if `lead` matches backwards from it.

    With an `addition`, that is put where the lead begins, with the new name for `{}`, and the name itself stays.
    """

    convention: str
    lead: Pattern
    addition: str = ""


class Caster(NamedTuple):
    """In a convention, the native types of these qualified names are converted only if a header is included."""

    convention: str
    types: tuple[str, ...]
    headers: tuple[str, ...]  # any one of them; the first is the one to add
    own: Pattern  # finds what lets a file convert these types in a way of its own


class Traits(NamedTuple):
    # Dotted Python names whose attributes are registries, whether or not their package is in the workspace. Each comes
    # with the name that those registries begin with.
    namespaces: tuple[tuple[str, Registry], ...] = ()
    # Matches the dotted Python names of objects whose own attributes are the members of a registry.
    registry_objects: tuple[tuple[Pattern, Registry], ...] = ()
    # Which of the namespaces a name such as `kiln::fire` is looked up in, when the user types one.
    qualified_names_in: tuple[str, ...] = ()
    # The registries that stand for many modules at once, each loaded at run time and built from its own sources.
    of_loaded_modules: tuple[Registry, ...] = ()
    types: tuple[TypeNames, ...] = ()
    # In the order in which their kernels are shown. The first is that of a kernel which names none.
    backends: tuple[Backend, ...] = ()
    # Finds the backends whose kernels only prepare a call and hand it on. They are shown last.
    wrapping_backends: tuple[Pattern, ...] = ()
    # Finds the backends whose kernels are differentiated through the ops that they call.
    recording_backends: tuple[Pattern, ...] = ()
    # Finds the result types of the functions that do a kernel's work. What gives anything else only serves it.
    kernel_results: tuple[Pattern, ...] = ()
    loaders: tuple[Loader, ...] = ()
    op_calls: tuple[OpCalls, ...] = ()
    # Matches an op that only checks, allocates or reshapes, given its name and its schema as one text.
    minor_ops: tuple[Pattern, ...] = ()
    # Matches the functions by which a vendor's library does work, as opposed to being set up.
    vendor_calls: tuple[Pattern, ...] = ()
    # The decorators that make a Python function a device's kernel.
    kernel_decorators: tuple[str, ...] = ()
    entry_methods: tuple[EntryMethod, ...] = ()
    # Finds the names of the functions that run in the backward pass.
    derivative_names: tuple[Pattern, ...] = ()
    # The methods of a primitive that serve a transformation, and neither of the two passes.
    other_transformations: tuple[str, ...] = ()
    # How the name of an op may end, and how that of its backward op then does.
    pass_suffixes: tuple[tuple[str, str], ...] = ()
    # The words in functions' names that say nothing of what they compute, and those that mark a kernel as a helper.
    unspecific_words: tuple[str, ...] = ()
    helper_words: tuple[str, ...] = ()
    # Finds the names of the functions that are likely to launch a kernel, if they are given a stream.
    launcher_names: tuple[Pattern, ...] = ()
    # Finds a symbol that a macro or a generator writes. With each comes its name in the source, or its op's: as
    # a template, or as a function of the match.
    generated_names: tuple[tuple[Pattern, str | Callable[[Match], str]], ...] = ()
    # The folders of a wheel that are copies of others in its repository, each with that other.
    shipped_copies: tuple[tuple[str, str], ...] = ()
    # The native types of parameters that take all further arguments.
    rest_types: tuple[tuple[str, Passing], ...] = ()
    # The native types of a kernel's first parameter that stand for no argument of its op.
    context_types: tuple[str, ...] = ()
    # The native types of a parameter through which a kernel gets all its op's arguments at once.
    stack_types: tuple[str, ...] = ()
    # Types of a schema, each with what matches the native types that stand for it and for no other of these.
    schema_types: tuple[tuple[str, Pattern], ...] = ()
    # The decorators that register a Python function as a kernel, and give it back as it is.
    registering_decorators: tuple[str, ...] = ()
    typed_packages: tuple[str, ...] = ()  # whose classes the annotations in `types` name
    casters: tuple[Caster, ...] = ()
    # The conventions in which a second function of a name replaces the first, and those in which it is an overload.
    without_overloads: tuple[str, ...] = ()
    with_overloads: tuple[str, ...] = ()
    launched_by_subscript: tuple[str, ...] = ()  # the decorators of a kernel that is launched as `kernel[grid](…)`
    # The decorators that supply some of its parameters, each with the keyword of its first argument. That argument is a
    # dictionary of those parameters, or holds objects of the `configuration_classes`, which are each given one.
    supplying_decorators: tuple[tuple[str, str], ...] = ()
    configuration_classes: tuple[str, ...] = ()
    # The headers that hold no caster, though no file here has them.
    plain_headers: tuple[Pattern, ...] = ()
    # The conventions whose generators make further names of a binding's, so that it cannot be renamed.
    generated_from_name: tuple[str, ...] = ()
    bare_names: tuple[BareName, ...] = ()
    # The macros that look a method up in Python by its C++ name. Each matches backwards from that name, such as the
    # `fire` of `OVERRIDE(int, Shelf, fire)`.
    asking_macros: tuple[Pattern, ...] = ()
    # The macros that name a native function whose Python name is given elsewhere. Each matches backwards from that
    # name, such as the `fire` of `wrap!(fire)`.
    wrapping_macros: tuple[Pattern, ...] = ()


def joined(empty: Lists, parts: Iterable[Lists]) -> Lists:
    """A record with the entries of all the parts, field by field, each once."""
    fields = cast(Iterable[tuple[Iterable[object], ...]], zip(empty, *parts, strict=True))
    return empty._make(tuple(dict.fromkeys(chain(*entries))) for entries in fields)

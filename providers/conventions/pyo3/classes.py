"""Classes, with the members that their options and fields give them.

#[pyclass(extends = Furniture, get_all, rename_all = "camelCase", eq)]
struct Shelf { free_slots: usize }

create_exception!(kiln, Crack, PyException, "The pot has cracked.");
"""

import builtins
from collections.abc import Iterator

from msgspec.structs import replace

from ....patterns.expression import pattern
from ....patterns.rust.attributes import arguments_of, content_span
from ....patterns.rust.source import Item
from ....patterns.rust.types import plain_type
from ....patterns.types import Derivation
from ...facts import UNREADABLE, Binding, Fact, Made, NativeClass, Term, Text
from .context import CONVENTION, Context, option, option_value, options

_EXTRACTED = pattern(r"FromPyObject \s*+ (?: < [^<>]*+ > )? \s*+ for \s++ (\w++)")  # by code of the project's own
_METHODS_OF_OPTIONS = {
    "eq": ("__eq__", "__ne__"),
    "ord": ("__lt__", "__le__", "__gt__", "__ge__"),
    "eq_int": ("__int__",),
    "hash": ("__hash__",),
    "str": ("__str__",),
    "new": ("__new__",),
}


def class_of(context: Context, item: Item, row: Made) -> Iterator[Fact]:
    own, name = context.own_name(item), context.python_name(item)
    if own is None or name is None:
        return
    class_, module, base = context.made(), option_value(item, "module"), option_value(item, "extends")
    bases = (context.class_at(tuple(base.split("::"))),) if base else ()
    yield context.declare_class(own.value, class_)
    title = Text(f"{module}.{name.value}".removeprefix("."), own.mark)
    is_open = option(item, "dict") is not None
    known = NativeClass(class_, type=own.value, bases=bases, title=title, convention=CONVENTION, is_open=is_open)
    takes_others = own.value in _EXTRACTED.findall(context.source.text)
    yield replace(known, python_base=_python_class(base), takes_others=takes_others)
    yield Binding(name, "class", CONVENTION, (row,), value=class_, doc=item.doc)
    for each in options(item):
        for method in _METHODS_OF_OPTIONS.get(each.name, ()):
            yield Binding(Text(method, context.marks.at(each.span)), "method", CONVENTION, (class_,))
    rule = option_value(item, "rename_all")
    if item.kind == "enum_item":
        yield from _variants(context, item, class_, own.value, rule)
    else:
        yield from _fields(context, item, class_, rule, are_all_bound=bool(option(item, "get_all", "set_all")))


def exception(context: Context, macro: Item, row: Made) -> Iterator[Fact]:
    source = context.source
    match arguments_of(macro.node.named_children[-1]):
        case [module, [identifier], base, *doc]:
            name, class_ = context.identifier(identifier), context.made()
            title = Text(f"{source.text[slice(*content_span(module))]}.{name.value}", name.mark)
            yield context.declare_row(name.value, row)
            yield context.declare_class(name.value, class_)
            python_base = _python_class(source.text[slice(*content_span(base))]) or "Exception"
            yield NativeClass(class_, type=name.value, title=title, convention=CONVENTION, python_base=python_base)
            text = source.text[slice(*content_span(doc[0]))] if doc else ""
            yield Binding(name, "class", CONVENTION, (row,), value=class_, doc=text)
            yield Binding(UNREADABLE, "method", CONVENTION, (class_,))  # it has all that its base has
        case _:
            pass


def _python_class(path: str) -> str:
    """`ValueError` for `exceptions::PyValueError`, and `dict` for `PyDict`."""
    name = path.rpartition("::")[2].removeprefix("Py")
    return next((each for each in (name, name.lower()) if isinstance(getattr(builtins, each, None), type)), "")


def _fields(context: Context, holder: Item, class_: Term, rule: str, are_all_bound: bool) -> Iterator[Binding]:
    """A field of a tuple has a name only if it is given one."""
    for field in context.source.members(holder):
        if (are_all_bound or option(field, "get", "set")) and (name := context.python_name(field, rule)):
            type_ = plain_type(context.source.field(field.node, "type") or context.source[field.node])
            access = "" if option(field, "set") or option(holder, "set_all") else "read-only"
            yield Binding(
                name, "attribute", CONVENTION, (class_,), returns=Derivation(type_), doc=field.doc, access=access
            )


def _variants(context: Context, enum: Item, class_: Made, type_: str, rule: str) -> Iterator[Fact]:
    """A variant with fields is a subclass."""
    for variant in context.source.members(enum):
        if (name := context.python_name(variant, rule)) is None:
            continue
        if (body := variant.node.child_by_field_name("body")) is None:
            yield Binding(name, "constant", CONVENTION, (class_,), returns=Derivation(type_), doc=variant.doc)
            continue
        subclass = context.made()
        yield NativeClass(subclass, bases=(class_,))
        fields = context.marks.at((body.start_byte, body.start_byte + 1))
        yield Binding(Text("__new__", fields), "method", CONVENTION, (subclass,))
        yield Binding(name, "class", CONVENTION, (class_,), value=subclass, doc=variant.doc)
        yield from _fields(context, variant, subclass, "", are_all_bound=True)
        yield from _numbered_fields(context, variant, subclass)


def _numbered_fields(context: Context, variant: Item, class_: Term) -> Iterator[Binding]:
    """`Jug(u8, f32)` has `_0` and `_1`."""
    types = (field.node for field in context.source.members(variant) if field.kind != "field_declaration")
    for number, type_ in enumerate(types):
        name = Text(f"_{number}", context.marks.at((type_.start_byte, type_.end_byte)))
        yield Binding(name, "attribute", CONVENTION, (class_,), returns=Derivation(plain_type(context.source[type_])))

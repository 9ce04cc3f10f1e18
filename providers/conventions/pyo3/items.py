"""Going through a file's items. A `#[pymodule] mod` has those inside it without their being added.

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::{fire, Shelf};

    #[pyfunction]
    fn cool() {}
}
"""

from collections.abc import Iterator
from itertools import count

from ....patterns.rust.source import Item, RustSource, descendants
from ....patterns.rust.types import plain_type
from ....patterns.types import Derivation
from ...facts import UNREADABLE, Binding, Extension, Fact, Made, Ownership, Term
from ...files import ParsedFile
from . import classes, functions
from .additions import MODULE_TYPE, Additions
from .context import CONVENTION, Context, option


def scan(file: ParsedFile[RustSource]) -> Iterator[Fact]:
    source = file.source
    return _items(Context(source, file.marks, count(), (), {}), list(source.items(source.root)), None)


def _items(context: Context, items: list[Item], module: Term | None) -> Iterator[Fact]:
    """`module` is the Python module that these items are declared in, if they are."""
    uses = (item.node for item in items if item.kind == "use_declaration")
    imported = {name: path for use in uses for name, path in context.source.imports(use)}
    context = context._replace(imported=context.imported | imported)
    for item in items:
        if item.attribute("pyclass", "pyfunction", "pymodule") or _macro_name(context, item) == "create_exception":
            row = context.made()
            yield from _declared(context, item, row, is_nested=module is not None)
            if module and item.kind != "macro_invocation":
                yield Ownership(row, module)
        elif module and item.attribute("pymodule_export"):
            yield from _exported(context, item, module)
        elif module and item.attribute("pymodule_init"):
            yield from Additions(context, item, module).facts()
        elif item.attribute("pymethods"):
            yield from functions.methods(context, item)
        else:
            yield from _unmarked(context, item, module)


def _declared(context: Context, item: Item, row: Made, is_nested: bool) -> Iterator[Fact]:
    if item.kind == "macro_invocation":
        yield from classes.exception(context, item, row)
    elif own := context.own_name(item):
        yield context.declare_row(own.value, row)
        if item.attribute("pyclass"):
            yield from classes.class_of(context, item, row)
        elif item.attribute("pyfunction"):
            yield from functions.function(context, item, row)
        else:
            yield from _module(context, item, row, is_submodule=is_nested or bool(option(item, "submodule")))


def _module(context: Context, item: Item, row: Made, is_submodule: bool) -> Iterator[Fact]:
    """One that is not known to be a submodule may be an extension, or be added to another by a file elsewhere."""
    if (name := context.python_name(item)) is None:
        return
    module = context.made() if is_submodule else Extension(name.value)
    yield Binding(name, "module", CONVENTION, (row,), value=module, doc=item.doc)
    if not is_submodule:
        yield Binding(name, "module", CONVENTION, (), value=module, doc=item.doc)
    members = context.source.members(item)
    if item.kind == "mod_item":
        yield from _items(_inside(context, item), members, module)
        return
    yield from Additions(context, item, module).facts()
    for member in members:
        if member.attribute("pyfn"):
            yield from functions.function(context, member, module)
    yield from _items(context, [member for member in members if member.kind.endswith("_item")], None)


def _exported(context: Context, item: Item, module: Term) -> Iterator[Fact]:
    if item.kind == "use_declaration":
        yield from (Ownership(context.row_at(path), module) for _, path in context.source.imports(item.node))
    elif name := context.python_name(item):
        returns = Derivation(plain_type(context.source.field(item.node, "type")))
        yield Binding(name, "constant", CONVENTION, (module,), returns=returns, doc=item.doc)


def _unmarked(context: Context, item: Item, module: Term | None) -> Iterator[Fact]:
    """An item that PyO3 does not see may still fill a module, hold items that it does see, or write some."""
    source = context.source
    if item.kind == "mod_item":
        yield from _items(_inside(context, item), source.members(item), None)
    elif item.kind == "impl_item" and MODULE_TYPE in source[item.node]:
        type_ = source.path(item.node.children_by_field_name("type"))[-1:]
        yield from _items(context._replace(inline=(*context.inline, *type_)), source.members(item), None)
    elif item.kind == "function_item" and MODULE_TYPE in source[item.node] and (own := context.own_name(item)):
        row = context.made()
        yield context.declare_row(own.value, row)
        yield from Additions(context, item, row).facts()
    elif item.kind == "macro_invocation":
        words = dict.fromkeys(source[node] for node in descendants(item.node) if node.type == "identifier")
        owners = [context.class_at((word,)) for word in words if word[:1].isupper()]
        yield from (Binding(UNREADABLE, "method", CONVENTION, (each,)) for each in (*owners, module) if each)


def _inside(context: Context, block: Item) -> Context:
    return context._replace(inline=(*context.inline, context.source.field(block.node, "name")))


def _macro_name(context: Context, item: Item) -> str:
    return "".join(context.source.path(item.node.children_by_field_name("macro"))[-1:])

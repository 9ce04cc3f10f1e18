"""PyTorch operators and kernels registered in Python.

library = torch.library.Library("kiln", "DEF")
library.define("fire(Tensor clay) -> Tensor")
library.impl("fire", fire_on_cpu, "CPU")

@torch.library.custom_op("kiln::glaze", mutates_args=())
def glaze(clay): ...

@register_fake("kiln::glaze")
@register_decomposition(aten.cool.default)
def _(clay): ...
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...patterns.python.nodes import Attribute, Collection, Expression, Lambda, Name, String, dotted
from ..facts import UNREADABLE, Binding, Body, Fact, Implementation, Role, Text
from ..files import FoundCall, PythonFile
from ..provider import Provider
from .op_schema import OP_TRAITS, Schema, ops_of, read_schema

CONVENTION = "torch.library"

_LIBRARIES = ("Library", "_scoped_library")
_DEFINERS = ("custom_op", "triton_op", "define")
_ROLES: dict[str, Role] = {
    "impl": "body",
    "register_kernel": "body",
    "register_fake": "meta",
    "impl_abstract": "meta",
    "register_meta": "meta",
    "register_decomposition": "decomposition",
    "register_autograd": "derivative",
}


class _Library(NamedTuple):
    """`Library(namespace, kind)`, called at `at`."""

    at: int
    namespace: str


class _NamedOp(NamedTuple):
    """A schema with its namespace filled in, and its name as the file spells it."""

    schema: Schema
    name: Text


def scan(file: PythonFile) -> Iterator[Fact]:
    return _Scanner(file).facts()


class _Scanner:
    def __init__(self, file: PythonFile) -> None:
        self.file = file
        self._libraries: dict[str, list[_Library]] = {}  # by the variable that holds them
        self._own_namespace = ""  # of the first library that the module defines at its top level
        self._custom_ops: dict[str, Schema] = {}  # by the name of the decorated function
        self._defined: set[Text] = set()

    def facts(self) -> Iterator[Fact]:
        for found in self.file.calls((*_LIBRARIES, *_DEFINERS, *_ROLES)):
            if found.name in _LIBRARIES:
                yield from self._library(found)
            elif found.name in _DEFINERS:
                yield from self._definition(found)
            else:
                yield from self._kernel(found)
        if self._own_namespace:
            yield from self._loose_schemas()

    def _library(self, found: FoundCall) -> Iterator[Fact]:
        """Python may give a library any kernel, and any op too unless its kind is "IMPL"."""
        namespace = self.file.string(found.call.argument(0, "ns"))
        kind = self.file.string(found.call.argument(1, "kind"))
        if not namespace:
            return
        if kind != "IMPL":
            yield Binding(UNREADABLE, "op", CONVENTION, (ops_of(namespace),))
        yield Implementation(ops_of(namespace), "", None, Body(""), CONVENTION)
        for variable in self.file.targets(found):
            self._libraries.setdefault(variable, []).append(_Library(found.at, namespace))
        is_top_level = len(self.file.module.chain(found.at)) == 1
        if is_top_level and kind in ("DEF", "FRAGMENT") and not self._own_namespace:
            self._own_namespace = namespace

    def _definition(self, found: FoundCall) -> Iterator[Binding]:
        op = self._op_named_by(found)
        if op is None:
            return
        schema, name = op
        self._defined.add(name)
        if found.decorated:
            self._custom_ops[found.decorated.name] = schema
            yield _binding(schema, name, self.file.body_of(found.decorated))
            return
        second = found.call.argument(1)
        if not schema.signature and isinstance(second, String):  # define("kiln::fire", "(Tensor clay) -> Tensor")
            schema = schema._replace(signature=second.value)
        if schema.signature.startswith("("):
            yield _binding(schema, name)

    def _loose_schemas(self) -> Iterator[Binding]:
        """Schemas that reach `define` through a list or a function belong to the library that the module defines."""
        for scope in self.file.module.descendants():
            for site in scope.body.sites.values():
                if not isinstance(site, String) or ") ->" not in site.value:
                    continue
                op = self._named_op(site, self._own_namespace)
                if op and op.name not in self._defined and "Tensor" in op.schema.signature:
                    yield _binding(op.schema, op.name)

    def _kernel(self, found: FoundCall) -> Iterator[Implementation]:
        op = self._op_named_by(found)
        body = self._body(found, names_op=op is not None)
        if body is None:
            return
        function = found.call.function
        if op:
            schema, name = op
            registry = ops_of(schema.namespace)
            yield Implementation(registry, schema.name, name.mark, body, CONVENTION, schema.written_overload)
        elif isinstance(function, Attribute) and (schema := self._custom_ops.get(dotted(function.value))):
            yield Implementation(ops_of(schema.namespace), schema.name, None, body, CONVENTION)  # glaze.impl(…)
        elif first := found.call.argument(0):
            listed = first.items if isinstance(first, Collection) else (first,)
            for item in listed:
                match _path_below_ops(item):
                    case [namespace, name, *overload] if len(overload) <= 1:
                        yield Implementation(ops_of(namespace), name, None, body, CONVENTION, "".join(overload))
                    case _:
                        pass

    def _body(self, found: FoundCall, names_op: bool) -> Body | None:
        """The function that is decorated or passed. The last string is its backend, unless that string is the op."""
        arguments = found.call.arguments
        if found.decorated:
            body = self.file.body_of(found.decorated)
        else:
            body = self.file.body(next((given for given in arguments[1:] if isinstance(given, Name | Lambda)), None))
        if body is None:
            return None
        strings = [argument.value for argument in arguments if isinstance(argument, String)]
        backends = strings[1:] if names_op else strings
        backend = backends[-1] if backends else ""
        return Body(body.symbol, body.mark, backend=backend, role="meta" if backend == "Meta" else _ROLES[found.name])

    def _op_named_by(self, found: FoundCall) -> _NamedOp | None:
        """`library.impl("x")`, `impl(library, "x")` or `impl("ns::x")`"""
        function = found.call.function
        library = function.value if isinstance(function, Attribute) else None
        for argument in found.call.arguments[:2]:
            if isinstance(argument, String):
                return self._named_op(argument, self._namespace_of(library, found.at))
            library = argument
        return None

    def _named_op(self, string: String, namespace: str) -> _NamedOp | None:
        """`namespace` counts where the string has none of its own."""
        schema = read_schema(string.value)
        if schema is None or not (schema.namespace or namespace):
            return None
        name = schema.name_at(string.at, self.file.marks)
        return _NamedOp(schema._replace(namespace=schema.namespace or namespace), name)

    def _namespace_of(self, variable: Expression | None, at: int) -> str:
        """That of the last library that the variable is given before `at`, or else of the first after it."""
        libraries = self._libraries.get(dotted(variable) if variable else "")
        if not libraries:
            return ""
        return next((library for library in reversed(libraries) if library.at < at), libraries[0]).namespace


def _path_below_ops(op: Expression) -> list[str]:
    """`["aten", "cool", "default"]` for `torch.ops.aten.cool.default`, and for `aten.cool.default`."""
    _, _, path = dotted(op).rpartition("ops.")
    return path.split(".")


def _binding(schema: Schema, name: Text, *bodies: Body) -> Binding:
    return Binding(
        name,
        "op",
        CONVENTION,
        (ops_of(schema.namespace),),
        bodies=bodies,
        returns=schema.returns,
        signature=schema.signature,
        overload=schema.overload,
    )


PROVIDER = Provider(
    CONVENTION,
    markers=(
        *("Library(", "_scoped_library(", "custom_op(", "triton_op("),
        *("library.define", "library.impl", "library.register_", "library.custom_op"),
        *("@register_fake", "@impl_abstract", "@register_meta", "@register_decomposition"),
    ),
    scan=scan,
    traits=OP_TRAITS,
)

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

from ..patterns.python.nodes import Attribute, Call, Collection, Expression, Lambda, Name, String, dotted
from ..patterns.python.scopes import Scope
from .facts import UNREADABLE, Binding, Body, Fact, Implementation, Role, Text
from .files import PythonFile, body_of
from .provider import Provider
from .schema import DEFAULT_OVERLOAD, Schema, ops_of, read_schema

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


def scan(file: PythonFile) -> Iterator[Fact]:
    return _Scanner(file).facts()


class _Scanner:
    def __init__(self, file: PythonFile) -> None:
        self.file = file
        self._namespaces: dict[str, list[tuple[int, str]]] = {}
        self._custom_ops: dict[str, Schema] = {}
        self._defined: set[int] = set()

    def facts(self) -> Iterator[Fact]:
        calls = self.file.calls((*_LIBRARIES, *_DEFINERS, *_ROLES))
        defining = ""
        for found in calls:
            name = found.name
            if name in _LIBRARIES:
                namespace = self.file.string(found.call.argument(0, "ns"))
                if namespace and self.file.string(found.call.argument(1, "kind")) != "IMPL":  # it may define anything
                    yield Binding(UNREADABLE, "op", CONVENTION, (ops_of(namespace),))
                if namespace:
                    yield Implementation(ops_of(namespace).name, "", (0, 0), Body(""), CONVENTION)
                for variable in self.file.targets(found) if namespace else ():
                    self._namespaces.setdefault(variable, []).append((found.at, namespace))
                if not defining and len(self.file.module.chain(found.at)) == 1:
                    defining = (
                        namespace if self.file.string(found.call.argument(1, "kind")) in ("DEF", "FRAGMENT") else ""
                    )
            elif name in _DEFINERS:
                yield from self._definition(found.call, found.at, found.decorated)
            else:
                yield from self._kernel(found.call, found.at, found.decorated, _ROLES[name])
        if defining:
            yield from self._loose_schemas(defining)

    def _namespace(self, library: Expression | None, at: int) -> str:
        history = self._namespaces.get(dotted(library) if library else "", [])
        return next((namespace for made, namespace in reversed(history) if made < at), history[0][1] if history else "")

    def _schema(self, call: Call, at: int) -> tuple[Schema, Text] | None:
        """The op that a call names: `library.impl("x")`, `impl(library, "x")` or `impl("ns::x")`."""
        library = call.function.value if isinstance(call.function, Attribute) else None
        for argument in call.arguments[:2]:
            if isinstance(argument, String):
                return _named(argument, self._namespace(library, at))
            library = argument
        return None

    def _definition(self, call: Call, at: int, decorated: Scope | None) -> Iterator[Binding]:
        if named := self._schema(call, at):
            schema, name = named
            self._defined.add(name.span[0])
            if decorated:
                self._custom_ops[decorated.name] = schema
            elif not schema.signature and len(call.arguments) > 1 and isinstance(call.arguments[1], String):
                schema = schema._replace(signature=call.arguments[1].value)
            if decorated or schema.signature.startswith("("):
                yield _binding(schema, name, (body_of(decorated),) if decorated else ())

    def _loose_schemas(self, namespace: str) -> Iterator[Binding]:
        """Schemas that reach `define` through a list or a helper belong to the library that the module defines."""
        for scope in self.file.module.descendants():
            for site in scope.body.sites.values():
                named = _named(site, namespace) if isinstance(site, String) and ") ->" in site.value else None
                if named and named[1].span[0] not in self._defined and "Tensor" in named[0].signature:
                    yield _binding(*named, ())

    def _kernel(self, call: Call, at: int, decorated: Scope | None, role: Role) -> Iterator[Implementation]:
        given = next((a for a in call.arguments[1:] if isinstance(a, Name | Lambda)), None) if not decorated else None
        body = body_of(decorated) if decorated else given and self.file.body(given)
        if body is None:
            return
        strings = [argument.value for argument in call.arguments if isinstance(argument, String)]
        named = self._schema(call, at)
        backend = strings[-1] if len(strings) > bool(named) else ""
        body = Body(body.symbol, body.span, backend=backend, role="meta" if backend == "Meta" else role)
        if named:
            schema, name = named
            overload = "" if schema.overload == DEFAULT_OVERLOAD else schema.overload
            yield Implementation(ops_of(schema.namespace).name, schema.name, name.span, body, CONVENTION, overload)
        elif isinstance(call.function, Attribute) and (schema := self._custom_ops.get(dotted(call.function.value))):
            yield Implementation(ops_of(schema.namespace).name, schema.name, (at, at), body, CONVENTION)
        elif first := call.argument(0):
            for op in first.items if isinstance(first, Collection) else (first,):
                parts = dotted(op).rpartition("ops.")[2].split(".")
                if len(parts) in (2, 3):
                    yield Implementation(
                        ops_of(parts[0]).name, parts[1], (at, at), body, CONVENTION, "".join(parts[2:])
                    )


def _named(string: String, namespace: str) -> tuple[Schema, Text] | None:
    schema = read_schema(string.value)
    if schema is None or not (schema.namespace or namespace):
        return None
    start, end = schema.name_span
    return schema._replace(namespace=schema.namespace or namespace), Text(
        schema.name, (string.at + start, string.at + end)
    )


def _binding(schema: Schema, name: Text, bodies: tuple[Body, ...]) -> Binding:
    owners = (ops_of(schema.namespace),)
    return Binding(
        name,
        "op",
        CONVENTION,
        owners,
        bodies=bodies,
        returns=schema.returns,
        signature=schema.signature,
        overload=schema.overload,
    )


PROVIDER = Provider(
    CONVENTION,
    (
        *(
            "Library(",
            "_scoped_library(",
            "library.define",
            "library.impl",
            "library.register_",
            "library.custom_op",
            "custom_op(",
            "triton_op(",
        ),
        *("@register_fake", "@impl_abstract", "@register_meta", "@register_decomposition"),
    ),
    scan,
)

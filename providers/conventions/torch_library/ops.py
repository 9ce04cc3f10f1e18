"""The ops and kernels that a file's calls of `torch.library` come to."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ....patterns.python.nodes import Collection, Defined, Expression, String, dotted
from ....patterns.python.scopes import Scope
from ...facts import UNREADABLE, Binding, Body, Fact, Implementation, Signature, Text
from ...files import PythonFile
from ...signatures import of_python
from ..op_schema import Schema, ops_of, read_schema, signature_of
from .calls import CONVENTION, DEFINERS, GIVE_JUST_THE_ARGUMENTS, INFERRED_SCHEMA, ROLES, Calls, Request
from .helpers import requests_through_helpers


class _NamedOp(NamedTuple):
    """A schema with its namespace filled in, its name as the file spells it, and the string that has its parameters."""

    schema: Schema
    name: Text
    written: String


def scan(file: PythonFile) -> Iterator[Fact]:
    return _Scanner(file).facts()


class _Scanner:
    def __init__(self, file: PythonFile) -> None:
        self.file, self._calls = file, Calls(file)
        self._custom_ops: dict[str, Schema] = {}  # by the name of the function or variable that holds them
        self._defined: set[Text] = set()

    def facts(self) -> Iterator[Fact]:
        yield from self._libraries()
        for found, request in self._calls.requests():
            variables = [found.decorated.name] if found.decorated else self.file.targets(found)
            yield from self._definition(request, variables) if request.method in DEFINERS else self._kernel(request)
        for request in requests_through_helpers(self.file, self._calls):
            yield from self._definition(request, []) if request.method in DEFINERS else self._kernel(request)
        yield from self._loose_schemas()

    def _libraries(self) -> Iterator[Fact]:
        """Python may give a library any kernel, and any op too unless its kind is "IMPL"."""
        for _, namespace, kind in self._calls.libraries:
            if kind != "IMPL":
                yield Binding(UNREADABLE, "op", CONVENTION, (ops_of(namespace),))
            yield Implementation(ops_of(namespace), "", None, Body(""), CONVENTION)

    def _definition(self, request: Request, variables: list[str]) -> Iterator[Binding]:
        op = self._named_op(request.name, request.namespace)
        if op is None:
            return
        self._defined.add(op.name)
        given = self.file.value(request.schema)
        if not op.schema.signature and isinstance(given, String):  # define("kiln::fire", "(Tensor clay) -> Tensor")
            op = op._replace(schema=op.schema._replace(signature=given.value), written=given)
        if request.method != "define" or request.function:
            self._custom_ops |= dict.fromkeys(variables, op.schema)
            yield self._binding(op, request.function)
        elif op.schema.signature.startswith("("):
            yield self._binding(op, None)

    def _loose_schemas(self) -> Iterator[Binding]:
        """Schemas that reach `define` through a list or a loop belong to the first library that the module defines."""
        own = (each for each in self._calls.libraries if each.kind in ("DEF", "FRAGMENT"))
        library = next((each for each in own if len(self.file.module.chain(each.at)) == 1), None)
        if library is None:
            return
        for scope in self.file.module.descendants():
            for site in scope.body.sites.values():
                if not isinstance(site, String) or ") ->" not in site.value:
                    continue
                op = self._named_op([site], library.namespace)
                if op and op.name not in self._defined and "Tensor" in op.schema.signature:
                    yield self._binding(op, None)

    def _kernel(self, request: Request) -> Iterator[Implementation]:
        if schema := self._custom_ops.get(dotted(request.library) if request.library else ""):
            # `glaze.register_kernel("cuda", f)` names no op, so what was taken for one is the backend or the function.
            is_backend = bool(self.file.string(request.op))
            request = (
                request._replace(backend=request.op)
                if is_backend
                else request._replace(function=request.function or request.op)
            )
            if body := self._body(request):
                yield Implementation(ops_of(schema.namespace), schema.name, None, body, CONVENTION)
        elif body := self._body(request):
            yield from self._implementations(request, body)

    def _implementations(self, request: Request, body: Body) -> Iterator[Implementation]:
        if op := self._named_op(request.name, request.namespace):
            schema = op.schema
            yield Implementation(
                ops_of(schema.namespace), schema.name, op.name.mark, body, CONVENTION, schema.written_overload
            )
        elif request.op:
            for item in request.op.items if isinstance(request.op, Collection) else (request.op,):
                match _path_below_ops(item):
                    case [namespace, name, *overload] if len(overload) <= 1:
                        yield Implementation(ops_of(namespace), name, None, body, CONVENTION, "".join(overload))
                    case _:
                        pass

    def _body(self, request: Request) -> Body | None:
        body, backend = self.file.body(request.function), self.file.string(request.backend)
        role = "meta" if backend == "Meta" else ROLES[request.method]
        is_direct = request.method in GIVE_JUST_THE_ARGUMENTS and not request.passes_keys
        return body and replace(body, backends=(backend,) if backend else (), role=role, is_direct=is_direct)

    def _named_op(self, pieces: list[Expression], namespace: str) -> _NamedOp | None:
        """`namespace` counts where the name has none of its own. The name stands where the file spells part of it."""
        strings = [piece for piece in pieces if isinstance(piece, String)]
        schema = read_schema("".join(string.value for string in strings)) if len(strings) == len(pieces) else None
        if schema is None or not (schema.namespace or namespace):
            return None
        (start, end), offset = schema.name_span, 0
        for string in strings:
            first, last = max(start - offset, 0), min(end - offset, len(string.value))
            if string.at >= 0 and first < last:
                name = Text(schema.name, self.file.marks.at((string.at + first, string.at + last)))
                return _NamedOp(schema._replace(namespace=schema.namespace or namespace), name, strings[-1])
            offset += len(string.value)
        return None

    def _binding(self, op: _NamedOp, function: Expression | Scope | None) -> Binding:
        schema, name, written = op
        if schema.signature == INFERRED_SCHEMA.value:
            schema = schema._replace(signature="")
        # A schema that is cut into several strings is longer in the file than its value is.
        span = (written.at, written.at + 2 * len(written.value)) if written.at >= 0 else (0, 0)
        body, (inferred, result) = self.file.body(function), self._inferred(function)
        return Binding(
            name,
            "op",
            CONVENTION,
            (ops_of(schema.namespace),),
            bodies=(body,) if body else (),
            result=schema.result or result,
            returns=schema.returns,
            signature=signature_of(schema, self.file.text, span, self.file.marks.at) or inferred,
            spelling=schema.signature,
            overload=schema.overload,
        )

    def _inferred(self, function: Expression | Scope | None) -> tuple[Signature | None, str]:
        """An op without a written schema takes and returns what its function does."""
        value = function if isinstance(function, Scope) else self.file.value(function)
        scope = self.file.module.chain_to(value.at)[-1] if isinstance(value, Defined) else value
        if not isinstance(scope, Scope):
            return None, ""
        result = dotted(scope.annotation) if scope.annotation else ""
        return Signature(of_python(scope.parameters), is_exact=True), result


def _path_below_ops(op: Expression) -> list[str]:
    """`["aten", "cool", "default"]` for `torch.ops.aten.cool.default`, and for `aten.cool.default`."""
    _, _, path = dotted(op).rpartition("ops.")
    return path.split(".")

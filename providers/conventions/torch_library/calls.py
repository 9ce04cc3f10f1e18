"""What each call of `torch.library` asks for, in whichever form its arguments are given."""

from collections.abc import Iterator
from typing import NamedTuple

from ....patterns.python.nodes import Attribute, Call, Either, Expression, Formatted, Name, String, dotted, last_name
from ....patterns.python.scopes import Scope
from ...facts import Role
from ...files import FoundCall, PythonFile

CONVENTION = "torch.library"

LIBRARIES = ("Library", "_scoped_library")
DEFINERS = ("custom_op", "triton_op", "define")
ROLES: dict[str, Role] = {
    "impl": "body",
    "register_kernel": "body",
    "register_fake": "meta",
    "_register_fake": "meta",
    "impl_abstract": "meta",
    "register_meta": "meta",
    "register_decomposition": "decomposition",
    "register_autograd": "derivative",
}
GIVE_JUST_THE_ARGUMENTS = ("impl", "register_kernel", "register_fake", "_register_fake", "impl_abstract")
INFERRED_SCHEMA = String("(inferred)", -1)  # stands for one that is worked out at run time

_OP_KEYWORDS = ("qualname", "name", "op_name", "op", "schema")
_FUNCTION_KEYWORDS = ("fn", "func", "backward")
_BACKEND_KEYWORDS = ("dispatch_key", "types", "device_types")


class Request(NamedTuple):
    """One call. `name` has the pieces that its op's name is joined from; `op` is that argument as it is written.

    The `function` is an expression, or the definition that the call decorates. `schema` is one that is given apart.
    One that `passes_keys` has its function called with the dispatch keys first.
    """

    method: str
    at: int
    op: Expression | None
    name: list[Expression]
    library: Expression | None
    namespace: str
    function: Expression | Scope | None
    backend: Expression | None
    schema: Expression | None = None
    passes_keys: bool = False


class Library(NamedTuple):
    """`Library(namespace, kind)`, called at `at`."""

    at: int
    namespace: str
    kind: str


class Calls:
    def __init__(self, file: PythonFile) -> None:
        self._file = file
        self.libraries: list[Library] = []
        self._by_variable: dict[str, list[Library]] = {}
        for found in file.calls(LIBRARIES):
            namespace, kind = (file.string(found.call.argument(*place)) for place in ((0, "ns"), (1, "kind")))
            if namespace:
                self.libraries.append(Library(found.at, namespace, kind))
                for variable in file.targets(found):
                    self._by_variable.setdefault(variable, []).append(self.libraries[-1])

    def requests(self) -> Iterator[tuple[FoundCall, Request]]:
        return ((found, self._request(found)) for found in self._file.calls((*DEFINERS, *ROLES)))

    def namespace_of(self, library: Expression | None, at: int) -> str:
        """That of the last library that the variable is given before `at`, or else of the first after it."""
        for option in self.options(library):
            if libraries := self._by_variable.get(dotted(option)):
                return next((each for each in reversed(libraries) if each.at < at), libraries[0]).namespace
        return ""

    def options(self, library: Expression | None) -> list[Expression]:
        """`library` itself, and `given` and `own` after `library = given or own`."""
        if library is None:
            return []
        value = self._file.value(library) if isinstance(library, Name) else library
        if isinstance(value, Either):
            return [library, *value.options]
        return [library, value] if isinstance(value, Name) else [library]

    def pieces(self, node: Expression | None) -> list[Expression]:
        pieces = self._file.pieces(node) if node else []
        return [INFERRED_SCHEMA if number and _is_schema(piece) else piece for number, piece in enumerate(pieces)]

    def _request(self, found: FoundCall) -> Request:
        """`library.impl("x", f, "CPU")`, `impl(library, "x", "CPU")` or `impl("ns::x", "cpu", f)`"""
        call, given = found.call, list(found.call.arguments)
        library = call.function.value if isinstance(call.function, Attribute) else None
        if self._begins_with_library(found, library):
            library = given.pop(0)
        op = given.pop(0) if given else _keyword(call, _OP_KEYWORDS)
        texts = [each for each in given if self._is_text(each)]
        passed = next((each for each in given if each not in texts), None)
        function = found.decorated or _keyword(call, _FUNCTION_KEYWORDS) or passed
        namespace = self.namespace_of(library, found.at)
        request = Request(found.name, found.at, op, self.pieces(op), library, namespace, function, None)
        if found.name in DEFINERS:
            return request._replace(schema=next(iter(texts), None) or _keyword(call, ("schema",)))
        backend = _keyword(call, _BACKEND_KEYWORDS) or next(reversed(texts), None)
        return request._replace(backend=backend, passes_keys=_keyword(call, ("with_keyset",)) is not None)

    def _begins_with_library(self, found: FoundCall, receiver: Expression | None) -> bool:
        """Only the module's own `impl` and `define` take one, and not a library's methods."""
        is_of_module = receiver is None or last_name(receiver) == "library"
        if found.name not in ("impl", "define") or not is_of_module or len(found.call.arguments) < 2:
            return False
        first = found.call.arguments[0]
        return bool(self.namespace_of(first, found.at)) and not self._is_text(first)

    def _is_text(self, node: Expression) -> bool:
        return isinstance(node, Formatted) or any(isinstance(piece, String) for piece in self._file.pieces(node))


def _keyword(call: Call, names: tuple[str, ...]) -> Expression | None:
    return next(filter(None, (call.argument(-1, name) for name in names)), None)


def _is_schema(piece: Expression) -> bool:
    """`infer_schema(f)`, or a variable such as `schema`."""
    return "schema" in last_name(piece.function if isinstance(piece, Call) else piece).lower()

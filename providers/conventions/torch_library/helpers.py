"""A project's own functions around `torch.library`: finding them, and what a call of one then asks for."""

from collections.abc import Iterator

from ....patterns.python.nodes import UNKNOWN, Attribute, Call, Defined, Expression, Import, Name, String
from ....patterns.python.scopes import Scope
from ...files import FoundCall, PythonFile
from ...helpers import DECORATED, Given, Helper, Registration
from .calls import DEFINERS, ROLES, Calls, Request


def helpers_in(file: PythonFile) -> Iterator[Helper]:
    """The functions at the top of the module that register an op under a name which their callers give."""
    calls = Calls(file)
    found: dict[Scope, list[Registration]] = {}
    for _, request in calls.requests():
        _, *functions = file.module.chain(request.at)
        is_candidate = functions and functions[0].kind == "function" and functions[0].name not in (*DEFINERS, *ROLES)
        if is_candidate and (registration := _registration(file, calls, functions, request)):
            found.setdefault(functions[0], []).append(registration)
    for function, registrations in found.items():
        names = tuple(parameter.name for parameter in function.parameters)
        defaults = tuple(file.string(parameter.default) for parameter in function.parameters)
        yield Helper(function.name, names, defaults, tuple(registrations))


def _registration(file: PythonFile, calls: Calls, functions: list[Scope], request: Request) -> Registration | None:
    def given(node: Expression | Scope | None) -> Given | None:
        match node:
            case Attribute(inner, "__name__") if function := given(inner):
                return Given(function.index, takes_name=True)
            case Name(name):
                return _parameter(functions, name)
            case _:
                return None

    name = [piece.value if isinstance(piece, String) else given(piece) for piece in request.name]
    if None in name or not any(isinstance(piece, Given) for piece in name):
        return None
    function = request.function or _applied_to(functions[-1], request.at)
    library = next(filter(None, map(given, calls.options(request.library))), None)
    backend = given(request.backend) or file.string(request.backend)
    pieces = tuple(piece for piece in name if piece is not None)
    return Registration(request.method, pieces, request.namespace, library, given(function), backend)


def _parameter(functions: list[Scope], name: str) -> Given | None:
    """One of the helper's, or the one of a decorator that the helper returns."""
    helper, *inner = functions
    if any([parameter.name for parameter in function.parameters] == [name] for function in inner):
        return Given(DECORATED)
    return next((Given(index) for index, each in enumerate(helper.parameters) if each.name == name), None)


def _applied_to(function: Scope, at: int) -> Expression | None:
    """`body` in `custom_op(name)(body)`."""
    inner = function.body.calls.get(at)
    outer = (call for call in function.body.nodes if isinstance(call, Call) and inner and call.function is inner)
    return next((call.argument(0) for call in outer), None)


def requests_through_helpers(file: PythonFile, calls: Calls) -> Iterator[Request]:
    own = {helper.name: helper for helper in helpers_in(file)} if file.helpers else {}
    for found in file.calls({helper.name for helper in file.helpers}):
        is_defined_here = isinstance(file.value(found.call.function), Defined)
        if helper := own.get(found.name) if is_defined_here else _imported(file, found):
            yield from (_request(calls, found, helper, registration) for registration in helper.registrations)


def _imported(file: PythonFile, found: FoundCall) -> Helper | None:
    """The helper of that name in the module that it is taken from, or else in that module's package."""
    function = file.value(found.call.function)
    modules = _module_names(file, function.value) if isinstance(function, Attribute) else []
    namesakes = [helper for helper in file.helpers if helper.name == found.name]
    exact = [helper for helper in namesakes if modules and helper.home[:1] == (modules[-1],)]
    is_import = isinstance(function, Attribute) and isinstance(function.value, Import)
    around = modules[:1] + modules[-1:] if is_import else modules[-1:]
    related = [helper for helper in namesakes if any(name in ("", *helper.home) for name in around)]
    return next(iter(exact or related), None)


def _module_names(file: PythonFile, node: Expression | None) -> list[str]:
    """`["kiln", "ops"]` for what `import kiln.ops` or `from kiln import ops` gives. A relative one begins with ""."""
    match file.value(node):
        case Import(int() as dots, name):
            return ["", name] if dots else [name]
        case Import(Import() as package, name) | Attribute(package, name) if names := _module_names(file, package):
            return [*names, name]
        case _:
            return []


def _request(calls: Calls, found: FoundCall, helper: Helper, registration: Registration) -> Request:
    def argument(given: Given | None) -> Expression | Scope | None:
        if given is None:
            return None
        is_bare_decorator = found.call.at < 0  # it has no parenthesis
        if given.index == DECORATED or (is_bare_decorator and given.index == 0):
            return found.decorated
        default = helper.defaults[given.index]
        return found.call.argument(given.index, helper.parameters[given.index]) or (
            String(default, -1) if default else None
        )

    def expression(piece: str | Given | None) -> Expression | None:
        if isinstance(piece, str):
            return String(piece, -1)
        match argument(piece):
            case Scope(name=name, at=at) | Name(name, at) if piece and piece.takes_name:
                return String(name, at)
            case Scope():
                return None
            case node:
                return node

    name = [part for piece in registration.name for part in calls.pieces(expression(piece) or UNKNOWN)]
    library = expression(registration.library)
    namespace = calls.namespace_of(library, found.at) if library else registration.namespace
    function, backend = argument(registration.function), expression(registration.backend)
    return Request(registration.method, found.at, None, name, None, namespace, function, backend)

"""A project's own functions around `torch.library`: finding them, and what a call of one then asks for."""

from collections.abc import Iterator

from ....patterns.python.nodes import UNKNOWN, Attribute, Call, Defined, Expression, Name, String, last_name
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
    by_name: dict[str, Helper] = {}
    for helper in file.helpers:
        by_name.setdefault(helper.name, helper)
    own = {helper.name: helper for helper in helpers_in(file)} if by_name else {}
    for found in file.calls(by_name):
        is_defined_here = isinstance(file.value(Name(last_name(found.call.function), found.at)), Defined)
        helper = own.get(found.name) if is_defined_here else by_name[found.name]
        if helper:
            yield from (_request(calls, found, helper, registration) for registration in helper.registrations)


def _request(calls: Calls, found: FoundCall, helper: Helper, registration: Registration) -> Request:
    def argument(given: Given | None) -> Expression | Scope | None:
        if given is None:
            return None
        is_bare_decorator = found.call.at < 0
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

"""Whether a word in code that is the old name, and that does not change, is known to be something else.

Each `doubt` is the cause for which a place must be reviewed. It is empty for something else.
"""

from ....patterns.expression import pattern
from ....patterns.languages import STUBS, uses_bindings
from ....patterns.python import nodes
from ....patterns.python.scopes import Scope
from ....providers import TRAITS
from ...python.resolver import attributes, imports, two_sided
from ...python.resolver.values import (
    NONE,
    External,
    Instance,
    Module,
    Native,
    PythonClass,
    PythonFunction,
    Super,
    Unsure,
    Value,
    Values,
)
from .. import keywords
from .rename import Rename
from .stars import STANDS_IN, values_of_all
from .words import after, before

# Backwards from `fire` in `ADD(module, fire` and `_Py_ID(fire`, and forwards from it
_BEFORE_MACRO_ARGUMENT = pattern(r"(?r) (?: [A-Z]{2} [A-Z\d_]* \s* | \w ! ) \( (?: [^(){};]{0,200} , )? \s*")
_AFTER_ARGUMENT = pattern(r"\s*+ [,)]")
_UNLINKED_STUB = "a stub declares it, and for which binding is not known"


def doubt_in_native_code(rename: Rename, code: str, at: int) -> str:
    """A native function keeps its name, so only a macro can make the binding's name of a word in code."""
    if any(before(macro, code, at) for macro in TRAITS.asking_macros):
        return "a macro asks Python for this name"
    if any(before(macro, code, at) for macro in TRAITS.wrapping_macros):
        return ""
    is_argument = after(_AFTER_ARGUMENT, code, at + len(rename.names.old)) and before(_BEFORE_MACRO_ARGUMENT, code, at)
    return "a macro may make a string of it" if is_argument else ""


def doubt_in_python_code(rename: Rename, path: str, at: int) -> str:
    if rename.is_of_symbol and two_sided.sees_internals(path):
        return "it may be the native function"
    scope = rename.resolver.chain(path, at)[-1]
    match scope.body.sites.get(at):
        case nodes.Import():
            is_module = any(rename.project.linker.kind(link) == "module" for link in rename.links)
            return "a module has the name" if is_module else ""
        case nodes.Attribute(nodes.Import()):
            return "" if _is_other_at(rename, path, at) else "what is imported is not known"
        case nodes.Attribute() as site:
            return "" if _is_other_attribute(rename, path, site) else "what it is an attribute of is not known"
        case nodes.Name():
            return "" if _is_other_variable(rename, path, at) else "what the name stands for is not known"
        case _ if call := scope.body.by_keyword.get(at):
            return "" if _is_parameter_of(rename, path, call) else "a keyword argument may name it"
        case _ if _is_parameter(rename, scope, at):
            return ""
        case _ if at in scope.body.defined_at:
            return _doubt_at_definition(rename, path, scope, at)
        case _:
            return "bindnav does not follow this code"


def is_other_in_string(rename: Rename, path: str, at: int) -> bool:
    """`getattr(os, "fire")`, and a name between the braces of an f-string."""
    body = rename.resolver.chain(path, at)[-1].body
    if isinstance(body.sites.get(at), nodes.Name | nodes.Attribute):
        return not doubt_in_python_code(rename, path, at)
    return at in body.looked_up and _is_other_attribute(rename, path, body.looked_up[at])


def ends_of_other_exports(rename: Rename, path: str) -> set[int]:
    """Where the strings in `__all__` end, if the module's variable of the name is something else."""
    if not uses_bindings(path):
        return set()
    module = rename.project.sources.module(path)
    if not _is_other_variable(rename, path, module.end):
        return set()
    return {part.at + len(part.value) for part in values_of_all(module.body) if isinstance(part, nodes.String)}


def _is_other_at(rename: Rename, path: str, at: int) -> bool:
    values, is_guess = rename.values_at(path, at)
    return not is_guess and _are_other(rename, values)


def _are_other(rename: Rename, values: Values) -> bool:
    return bool(values) and all(map(_is_identified, values)) and not rename.is_among(values)


def _is_identified(value: Value) -> bool:
    """A package that is not here may be an extension of ours, a call may give anything, and a stub only declares."""
    match value:
        case External(name):
            return "(" not in name and ("." not in name or name.partition(".")[0] in imports.WELL_KNOWN)
        case PythonClass(path) | PythonFunction(path):
            return not path.endswith(STUBS)
        case _:
            return not isinstance(value, Unsure)


def _is_other_variable(rename: Rename, path: str, at: int) -> bool:
    """One that the code itself defines keeps its name, unless a star import replaces it with the binding."""
    scope, definitions, _ = rename.resolver.definitions(path, rename.names.old, at)
    values = rename.resolver.lookup(path, rename.names.old, at)
    if definitions and not any(_is_import(each.value) for each in definitions):
        return not (scope.kind == "module" and rename.is_among(values))
    return _are_other(rename, values)


def _is_import(value: nodes.Expression) -> bool:
    return isinstance(value, nodes.Attribute) and isinstance(value.value, nodes.Import)


def _is_other_attribute(rename: Rename, path: str, site: nodes.Attribute) -> bool:
    receivers = [each for each in rename.resolver.evaluate(path, site.value) if each != NONE]
    if receivers and all(_defines_its_own(rename, each) for each in receivers):
        return True
    values, _ = rename.values_at(path, site.at)
    is_only_stubbed = any(map(_is_stubbed, receivers)) and not all(isinstance(value, Native) for value in values)
    return _is_other_at(rename, path, site.at) and not is_only_stubbed and not any(map(_is_unsure, receivers))


def _is_unsure(value: Value) -> bool:
    return isinstance(value, Unsure)


def _is_stubbed(receiver: Value) -> bool:
    """Its members' types come from a stub, which does not say which bindings those are."""
    if isinstance(receiver, Module):
        return not receiver.source and bool(receiver.stub)
    class_ = receiver.of if isinstance(receiver, Instance) else receiver
    return isinstance(class_, PythonClass) and class_.path.endswith(STUBS)


def _defines_its_own(rename: Rename, receiver: Value) -> bool:
    """Whether it is a module or a class in Python whose code defines the name."""
    resolver, name = rename.resolver, rename.names.old
    if isinstance(receiver, Module):
        history = resolver.sources.module(receiver.source).body.definitions.get(name, []) if receiver.source else []
        return bool(history) and not any(_is_import(each.value) for each in history)
    class_ = receiver.of if isinstance(receiver, Instance | Super) else receiver
    if not (isinstance(class_, PythonClass) and _has_known_bases(rename, class_)):
        return False
    classes = (each for each in attributes.lineage(resolver, class_) if isinstance(each, PythonClass))
    return any(name in resolver.scope(each).body.definitions or resolver.fields(each, name) for each in classes)


def _has_known_bases(rename: Rename, class_: PythonClass) -> bool:
    return all(map(_is_identified, attributes.lineage(rename.resolver, class_)))


def _is_parameter_of(rename: Rename, path: str, call: nodes.Call) -> bool:
    """Other keywords may set an attribute, as in `patch.multiple(kiln, fire=…)`."""
    resolver, name = rename.resolver, rename.names.old

    def has_it(callee: Value) -> bool:
        functions = attributes.attribute(resolver, callee, "__init__") if isinstance(callee, PythonClass) else (callee,)
        scopes = (resolver.scope(each) for each in functions if isinstance(each, PythonFunction))
        return any(parameter.name == name for scope in scopes for parameter in scope.parameters)

    return any(map(has_it, resolver.evaluate(path, call.function))) or bool(
        keywords.places(rename.project, path, call, name)
    )


def _is_parameter(rename: Rename, scope: Scope, at: int) -> bool:
    function = scope.child_before(at)
    if function is None or not function.at < at < function.start:
        return False
    return any(parameter.name == rename.names.old for parameter in function.parameters)


def _doubt_at_definition(rename: Rename, path: str, scope: Scope, at: int) -> str:
    resolver, module = rename.resolver, rename.resolver.modules.of_file(path)
    if path.endswith(STUBS):
        values, _ = rename.values_at(path, at)
        names = [*(each.name for each in resolver.chain(path, at)[1:]), rename.names.old]
        in_source = attributes.along(resolver, (module,), names) if module.source else ()
        return "" if _are_other(rename, values or in_source) else _UNLINKED_STUB
    if scope.kind == "module" and rename.is_among(imports.member(resolver, module, rename.names.old)):
        return STANDS_IN
    if scope.kind == "class" and rename.classes and not _has_known_bases(rename, PythonClass(path, scope.at)):
        return "it may override the method"
    return ""

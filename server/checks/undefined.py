"""The rule `undefined-function`: a bound function is declared with other parameters than it is defined with."""

from collections.abc import Iterator

from ...patterns.languages import language_of
from ...patterns.names import ends_with, last_part
from ...patterns.outline import Prototype
from ...patterns.types import Type, size_of_number
from ...providers.facts import Binding, Body, Implementation
from ..bindings.symbols import NativeFunction
from ..calls.visibility import FEW_FILES
from ..project import Place, Project
from .findings import Finding
from .fit import counted
from .includes import Includes

_C_SUFFIXES = (".c", ".m")  # whose functions the linker knows by their names alone

LinkedTypes = list[tuple[str, str]]


def undefined_functions(project: Project, includes: Includes, path: str) -> Iterator[Finding]:
    language = language_of(path)
    if not (language and language.prototypes and language.linked_types) or path.endswith(_C_SUFFIXES):
        return
    named = (includes.meant_by(path, each)[:1] for each in project.store.outlines.of(path).includes)
    seen = [path, *(header for own in named for header in own)]
    for symbol in dict.fromkeys(body.symbol for body in _bodies_in(project, path) if not body.mark):
        definitions = _definitions(project, symbol)
        if not definitions or any(each.path in seen or _links_by_name(each) for each in definitions):
            continue
        name = last_part(symbol)
        texts = ((file, text) for file in seen if name in (text := project.sources.text(file)))
        declared = [(file, each) for file, text in texts for each in language.prototypes(text, name)]
        if len(declared) != 1:
            continue
        ((file, prototype),) = declared
        if not all(ends_with(each.function.name, prototype.name) for each in definitions):
            continue
        types = language.linked_types(prototype.parameters)
        aliases = {name for name, _ in types if name and project.symbols.alias(Type(name), path)}
        causes = [_difference(types, language.linked_types(each.function.parameters), aliases) for each in definitions]
        if all(causes):
            yield _finding(file, prototype, definitions[0], causes[0])


def _links_by_name(definition: NativeFunction) -> bool:
    """Its written parameters do not decide which declarations it serves."""
    return bool(definition.function.is_c or definition.function.template)


def _bodies_in(project: Project, path: str) -> Iterator[Body]:
    for fact in project.store.facts.of_file(path):
        yield from fact.bodies if isinstance(fact, Binding) else [fact.body] if isinstance(fact, Implementation) else ()


def _definitions(project: Project, symbol: str) -> list[NativeFunction]:
    """All of that name, in whichever module."""
    outlines, name = project.store.outlines, last_part(symbol)
    paths = outlines.definers(name) if name.isidentifier() else []
    if len(paths) > FEW_FILES:
        return []
    found = (NativeFunction(path, each) for path in paths for each in outlines.index(path).functions(name))
    return [each for each in found if not each.path.endswith(_C_SUFFIXES)]


def _difference(declared: LinkedTypes, defined: LinkedTypes, aliases: set[str]) -> str:
    """Empty where an alias or a macro may make two spellings one type."""
    if any(name.isupper() or not name for name, _ in (*declared, *defined)) and len(declared) != len(defined):
        return ""
    if len(declared) != len(defined):
        return f"this takes {counted(len(declared))}, and its definition {len(defined)}"
    for number, ((one, passing), (other, others_passing)) in enumerate(zip(declared, defined, strict=True), 1):
        numbers = size_of_number(one or "?"), size_of_number(other or "?")
        are_other_numbers = all(size for size, _ in numbers) and numbers[0] != numbers[1]
        if are_other_numbers or (one and one == other and one not in aliases and passing != others_passing):
            here, there = (f"{name} {how}".strip() for name, how in ((one, passing), (other, others_passing)))
            return f"parameter {number} is `{here}` here, and `{there}` in its definition"
    return ""


def _finding(path: str, declared: Prototype, definition: NativeFunction, cause: str) -> Finding:
    message = f"{cause}, so `{declared.name}` is an undefined symbol at import; give both the same parameters"
    return Finding(
        path,
        declared.span,
        "undefined-function",
        message,
        Place(definition.path, definition.function.span, "the definition"),
    )

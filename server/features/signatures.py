"""What a binding takes and returns, in Python's types."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from ...patterns.python.specials import CONSTRUCTORS
from ...providers.facts import Parameter, Signature
from ...providers.signatures import as_text
from ..bindings.conversion import Conversion
from ..bindings.frames import type_in
from ..bindings.links import Link
from ..bindings.parameters import signatures_of
from ..bindings.python_types import MAYBE_NONE, NONE, ONE_OF, UNKNOWN, PythonType, spelled, union
from ..project import Project
from .results import result_of

_SHOWN_BARE = ("collections.abc.", "_typeshed.", "typing_extensions.", "numpy.typing.")  # in an editor


class TypedParameter(NamedTuple):
    parameter: Parameter
    type: PythonType


class TypedSignature(NamedTuple):
    """Without `self`. One that is not `is_exact` is only good enough to show."""

    parameters: tuple[TypedParameter, ...] | None  # none if nothing is known of them
    result: PythonType
    is_exact: bool

    def annotated(self, spell: Callable[[PythonType], str]) -> Signature:
        return Signature(tuple(replace(each, annotation=spell(type_)) for each, type_ in self.parameters or ()))


def signature_of(project: Project, link: Link) -> TypedSignature:
    """Of a function with several definitions, the first one's, with the types on which they agree."""
    link = next(iter(project.linker.originals(link)), link)
    result = NONE if link.name == "__init__" else result_of(project, link)
    conversion = Conversion(project.linker, project.symbols, link.file, is_parameter=True)
    written = link.binding.signature and link.binding.signature.written
    seen = (
        signatures_of(project.linker, project.symbols, link) if written is None else [Signature(written, is_exact=True)]
    )
    if not seen:
        return TypedSignature(None, result, is_exact=False)

    scope = next((body.symbol.rpartition("::")[0] for body in link.binding.bodies[:1]), "")

    def type_of(parameter: Parameter) -> PythonType:
        if parameter.annotation:
            type_ = conversion.of_annotation(parameter.annotation)
        elif parameter.type and not parameter.passing.startswith("rest"):
            type_ = conversion.of_native(conversion.in_scope(type_in(parameter.type, link.frame), scope))
        else:
            return UNKNOWN
        takes_none = parameter.takes_none or parameter.default == "None"
        return union((type_, NONE)) if takes_none and type_.of != "object" else type_

    alike = [each.parameters for each in seen if len(each.parameters) == len(seen[0].parameters)]
    columns = ((column[0], set(map(type_of, column))) for column in zip(*alike, strict=True))
    parameters = tuple(TypedParameter(each, types.pop() if len(types) == 1 else UNKNOWN) for each, types in columns)
    return TypedSignature(parameters, result, seen[0].is_exact)


def called_by(project: Project, link: Link) -> list[Link]:
    """The constructors of a class. Anything else stands for itself."""
    linker = project.linker
    if linker.kind(link) != "class":
        return [link]
    found = (linker.inherited(class_, name) for class_ in linker.structure.values(link) for name in CONSTRUCTORS)
    return next(filter(None, found), list[Link]())


class Speller:
    """Types as an editor shows them. One that is not known has its native name, or none."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def __call__(self, type_: PythonType) -> str:
        return spelled(type_, self._name_of) if type_ != UNKNOWN else ""

    def heading(self, name: str, signature: TypedSignature, result: PythonType) -> str:
        """`kiln.fire(clay: Clay, heat: int = 900) -> Pot`"""
        listed = "(...)" if signature.parameters is None else as_text(signature.annotated(self))
        return f"{name}{listed} -> {self(result)}" if self(result) else name + listed

    def _name_of(self, type_: PythonType) -> str:
        if type_.of == ONE_OF:
            return self._name_of(type_.arguments[0])
        if not isinstance(type_.of, str):
            return next(iter(self._project.linker.structure.titles(type_.of)), type_.of.name.rpartition(".")[2])
        if type_ == MAYBE_NONE:
            return "None"
        return type_.of.rpartition(".")[2] if type_.of.startswith(_SHOWN_BARE) else type_.of or type_.spelling or "Any"


def likely_result(project: Project, link: Link, signature: TypedSignature) -> PythonType:
    """What is sure, or else a guess."""
    is_unknown = signature.result == UNKNOWN and not link.is_read_as_python
    guess = project.resolver.derived_result(link) if is_unknown else UNKNOWN
    return UNKNOWN if link.name in CONSTRUCTORS else guess if guess.of else signature.result

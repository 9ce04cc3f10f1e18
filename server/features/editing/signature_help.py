"""The overloads of the native function that is being called, and the parameter that the cursor is at."""

from typing import NamedTuple

from ....patterns.python.specials import CONSTRUCTORS
from ....patterns.text import Span
from ....providers.facts import Parameter, Signature
from ....providers.signatures import parts_of
from ...bindings.links import Link
from ...project import Project
from ...python.resolver import specials
from ...python.resolver.values import Native, Values, union
from ..hover import doc_of
from ..jumps import title
from ..signatures import Speller, likely_result, signature_of
from .stubbed import has_stub
from .unfinished import OpenCall


class Overload(NamedTuple):
    label: str  # `fire(clay: Clay, heat: int = 900) -> Pot`
    parameters: list[Span]  # in the label
    active: int | None  # none if it takes no such argument
    doc: str


class SignatureHelp(NamedTuple):
    overloads: list[Overload]
    active: int  # the first that takes the arguments so far


def signature_help(project: Project, call: OpenCall) -> SignatureHelp | None:
    found: dict[str, tuple[Overload, bool]] = {}
    for link in callees(project, call.callee):
        speller, typed = Speller(project), signature_of(project, link)
        if typed.parameters is not None:
            signature, full = typed.annotated(speller), title(project, link).split(".")
            name = full[-2] if link.name in CONSTRUCTORS and len(full) > 1 else link.name
            label = speller.heading(name, typed, likely_result(project, link, typed))
            active = _active(signature.parameters, call.number, call.keyword, has_keywords=bool(call.keywords))
            takes_keywords = all(_active(signature.parameters, 0, each, True) is not None for each in call.keywords)
            overload = Overload(label, _spans(signature, len(name)), active, doc_of(project, link))
            found.setdefault(
                label, (overload, takes_keywords and (active is not None or not (call.number or call.keyword)))
            )
    fitting = (number for number, (_, fits) in enumerate(found.values()) if fits)
    return SignatureHelp([overload for overload, _ in found.values()], next(fitting, 0)) if found else None


def callees(project: Project, values: Values) -> list[Link]:
    """The functions, the constructors or the `__call__` that a call of these runs, unless a stub declares them."""
    linker = project.linker
    functions = [each for each in values if isinstance(each, Native) and linker.kind(each.links[0]) != "class"]
    called = functions or union(specials.of_call(project.resolver, values).values())
    links = (link for each in called if isinstance(each, Native) for link in linker.preferred(each.links))
    return [link for link in links if not (link.owner and has_stub(project, link.owner))]


def _active(parameters: tuple[Parameter, ...], number: int, keyword: str, has_keywords: bool) -> int | None:
    for index, each in enumerate(parameters):
        if keyword:
            fits = each.passing == "rest of keywords" or (
                each.name == keyword and each.passing in ("either", "keyword")
            )
        else:
            fits = not has_keywords and (
                each.passing == "rest" or (index == number and each.passing in ("position", "either"))
            )
        if fits:
            return index
    return None


def _spans(signature: Signature, opening: int) -> list[Span]:
    spans, at = list[Span](), opening + 1
    for part in parts_of(signature):
        if part not in ("/", "*"):
            spans.append((at, at + len(part)))
        at += len(part) + len(", ")
    return spans

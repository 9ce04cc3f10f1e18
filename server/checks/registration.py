"""Faults in the order and the names of a module's registrations: `bound-too-early` and `duplicate-binding`."""

from collections.abc import Iterator
from itertools import pairwise

from ...patterns.expression import pattern
from ...patterns.names import last_part
from ...patterns.types import Type
from ...providers import TRAITS
from ...providers.facts import FILE_SCOPE
from ..bindings.conversion import Conversion
from ..bindings.frames import type_in
from ..bindings.links import Link
from ..bindings.owners import Owner
from ..features.jumps import title
from ..project import Project
from ..ranking import grouped
from .findings import Finding

_TYPE_OF_DEFAULT = pattern(r"(?P<type> [A-Za-z]\w*+ ) (?: \. \w++ ) | (?P<type> [\w:]++ ) [({] .*")  # Glaze.Matt, Pot()
_DIRECTIVE = pattern(r"\# [ \t]*+ (?: el | endif ) | \b cfg (?: _if )? [(!]")
_CONFIGURATION = pattern(r"\b cfg \w*+ [(!]")
_CONDITION = pattern(r"\b (?: else | case ) \b | \b cfg \w*+ [(!]")
_NEXT_TABLE = pattern(r"\w \s*+ \[ \w*+ \] \s*+ = \s*+ \{")
_JUST_BEFORE = 300  # characters before a binding, in which a condition for it may stand


def bound_too_early(project: Project, links: list[Link]) -> Iterator[Finding]:
    for link in (each for each in links if each.binding.convention in TRAITS.with_overloads):
        for type_, role in _needed_types(project, link):
            later = _only_binding_of(project, link, type_)
            if later and _precedes(project, link, later):
                name = title(project, link)
                message = (
                    f"`{name}` is bound before `{later.name}`, {role}, so the import fails; bind `{later.name}` first"
                )
                other_side = project.place(later, "it is bound here")
                yield Finding(link.path, project.linker.span(link), "bound-too-early", message, other_side)


def duplicate_bindings(project: Project, links: list[Link]) -> Iterator[Finding]:
    linker = project.linker
    named = [link for link in links if link.binding.kind in ("function", "method", "attribute", "class")]
    for namesakes in grouped(named, lambda link: link.name).values():
        for first, second in pairwise(linker.in_order({link.place: link for link in namesakes}.values())):
            if _replaces(project, first, second):
                message = (
                    f"`{title(project, second)}` is bound twice, and only one of the two counts; rename or remove one"
                )
                yield Finding(
                    second.path, linker.span(second), "duplicate-binding", message, project.place(first, "the other")
                )


def _needed_types(project: Project, link: Link) -> Iterator[tuple[Type, str]]:
    structure = project.linker.structure
    facts = (each for value in structure.values(link) for each in structure.classes.get(value, ()))
    for _, fact, frame in facts if link.binding.kind == "class" else ():
        yield from ((type_in(base, frame), "which is its base") for base in fact.bases if isinstance(base, str))
    for each in link.binding.signature.parameters if link.binding.signature else ():
        if found := _TYPE_OF_DEFAULT.fullmatch(each.default):
            yield Type(found["type"]), f"which is the type of the default of `{each.name}`"


def _only_binding_of(project: Project, user: Link, type_: Type) -> Link | None:
    structure = project.linker.structure
    class_: Owner | str = Conversion(project.linker, project.symbols, user.file).of_native(type_).of
    links = [] if isinstance(class_, str) else structure.standing_for.get(class_, [])
    made = {link.place: link for link in links if link.binding.kind == "class"}
    return next(iter(made.values())) if len(made) == len(structure.bound_types.get(type_.last, ())) == 1 else None


def _precedes(project: Project, one: Link, other: Link) -> bool:
    """Surely, as two statements of one function do, or two that it leads to."""
    for ours, theirs in zip(_steps(project, one), _steps(project, other), strict=False):
        if ours[:2] != theirs[:2] or None in (ours[2], theirs[2]):
            return False
        if ours[2] != theirs[2]:
            return (ours[2] or 0) < (theirs[2] or 0)
    return False


def _steps(project: Project, link: Link) -> Iterator[tuple[str, int, int | None]]:
    """The file, the function and the offset of each call that leads to it, and then of itself."""
    outlines = project.store.outlines
    for caller, call, _, _ in link.frame:
        sites = (site for function in outlines.of(caller).functions for site in outlines.calls(caller, function))
        offsets = [site.at for site in sites if last_part(site.name) == last_part(call.callee)]
        yield caller, call.function, offsets[0] if len(offsets) == 1 else None
    yield link.file, link.binding.function, project.linker.span(link)[0] if link.path == link.file else None


def _replaces(project: Project, first: Link, second: Link) -> bool:
    linker, one, other = project.linker, first.binding, second.binding
    has_same_owner = first.owner is not None and first.owner == second.owner
    is_namesake = has_same_owner or not set(linker.full_names(first)).isdisjoint(linker.full_names(second))
    if not is_namesake or one.rank != other.rank or first.frame != second.frame:
        return False
    if first.name.startswith("__") or one.is_fallback or other.is_fallback or one.function != other.function:
        return False
    are_functions = {linker.kind(first), linker.kind(second)} <= {"function", "method"}
    if one.convention not in (
        TRAITS.without_overloads if are_functions else (*TRAITS.without_overloads, *TRAITS.with_overloads)
    ):
        return False
    is_same_twice = (one.bodies, one.value) == (other.bodies, other.value)
    return not is_same_twice and not _may_be_variants(project, first, second)


def _may_be_variants(project: Project, first: Link, second: Link) -> bool:
    """They are in two tables, or a directive stands between them, or a condition just before one."""
    text = project.sources.text(first.path)
    start, end = (project.linker.span(each)[0] for each in (first, second))
    if start == end or _NEXT_TABLE.search(text, start, end):
        return True
    before = (text[max(0, at - _JUST_BEFORE) : at] for at in (start, end))
    condition = _CONFIGURATION if first.binding.function == FILE_SCOPE else _CONDITION
    return bool(_DIRECTIVE.search(text, start, end)) or any(map(condition.search, before))

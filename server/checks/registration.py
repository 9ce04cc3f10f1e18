"""Faults in the order and the names of a module's registrations: `bound-too-early` and `duplicate-binding`."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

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

_MEMBER = pattern(r"(?P<type> [A-Za-z]\w*+ ) \. \w++")  # `Glaze.Matt`, as a signature shows `Glaze::Matt`
# `Pot(1)` and `Pot{}`, but not `Pot().heat`
_MADE = pattern(r"(?P<type> [\w:]++ ) (?P<brackets> [({] (?: [^(){}]++ | (?&brackets) )*+ [)}] )")
_DIRECTIVE = pattern(r"\# [ \t]*+ (?: el | endif ) | \b cfg (?: _if )? [(!]")
_CONFIGURATION = pattern(r"\b cfg \w*+ [(!]")
_CONDITION = pattern(r"\b (?: else | case ) \b | \b cfg \w*+ [(!]")
_NEXT_TABLE = pattern(r"\w \s*+ \[ \w*+ \] \s*+ = \s*+ \{")
_JUST_BEFORE = 300  # characters before a binding, in which a condition for it may stand


class _Step(NamedTuple):
    """A statement on the way to a binding. It has no `offset` if it cannot be told from others in its function."""

    path: str
    function: int
    offset: int | None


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
        member = _MEMBER.fullmatch(each.default)
        # A constant of a class that is no enum has a type of its own.
        found = member if member and _is_enum(project, link, Type(member["type"])) else _MADE.fullmatch(each.default)
        if found:
            yield Type(found["type"]), f"which is the type of the default of `{each.name}`"


def _is_enum(project: Project, user: Link, type_: Type) -> bool:
    structure, bound = project.linker.structure, _only_binding_of(project, user, type_)
    values = structure.values(bound) if bound else ()
    return any(fact.is_enum for value in values for _, fact, _ in structure.classes.get(value, ()))


def _only_binding_of(project: Project, user: Link, type_: Type) -> Link | None:
    structure = project.linker.structure
    class_: Owner | str = Conversion(project.linker, project.symbols, user.file).of_native(type_).of
    links = [] if isinstance(class_, str) else structure.standing_for.get(class_, [])
    made = {link.place: link for link in links if link.binding.kind == "class"}
    return next(iter(made.values())) if len(made) == len(structure.bound_types.get(type_.last, ())) == 1 else None


def _precedes(project: Project, one: Link, other: Link) -> bool:
    """Surely, as two statements of one function do, or two that it leads to."""
    for ours, theirs in zip(_steps(project, one), _steps(project, other), strict=False):
        is_same_function = (ours.path, ours.function) == (theirs.path, theirs.function)
        if not is_same_function or ours.offset is None or theirs.offset is None:
            return False
        if ours.offset != theirs.offset:
            return ours.offset < theirs.offset
    return False


def _steps(project: Project, link: Link) -> Iterator[_Step]:
    """Each call that leads to it, and then its own statement."""
    outlines = project.store.outlines
    for caller, call, _, _ in link.frame:
        sites = (site for function in outlines.of(caller).functions for site in outlines.calls(caller, function))
        offsets = [site.at for site in sites if last_part(site.name) == last_part(call.callee)]
        yield _Step(caller, call.function, offsets[0] if len(offsets) == 1 else None)
    yield _Step(link.file, link.binding.function, project.linker.span(link)[0] if link.path == link.file else None)


def _replaces(project: Project, first: Link, second: Link) -> bool:
    one, other = first.binding, second.binding
    is_harmless = (one.bodies, one.value) == (other.bodies, other.value) or one.is_fallback or other.is_fallback
    return (
        not is_harmless
        and not first.name.startswith("__")
        and _are_bound_side_by_side(project, first, second)
        and _leaves_only_one(project, first, second)
        and not _may_be_variants(project, first, second)
    )


def _are_bound_side_by_side(project: Project, first: Link, second: Link) -> bool:
    """In one owner, by one run of one function."""
    linker, one, other = project.linker, first.binding, second.binding
    has_same_owner = first.owner is not None and first.owner == second.owner
    is_namesake = has_same_owner or not set(linker.full_names(first)).isdisjoint(linker.full_names(second))
    return is_namesake and (one.rank, one.function, first.frame) == (other.rank, other.function, second.frame)


def _leaves_only_one(project: Project, first: Link, second: Link) -> bool:
    """Where a convention has overloads, only two functions can share a name."""
    convention = first.binding.convention
    are_functions = {project.linker.kind(first), project.linker.kind(second)} <= {"function", "method"}
    return convention in TRAITS.without_overloads or (convention in TRAITS.with_overloads and not are_functions)


def _may_be_variants(project: Project, first: Link, second: Link) -> bool:
    """They are in two tables, or a directive stands between them, or a condition just before one."""
    text = project.sources.text(first.path)
    start, end = (project.linker.span(each)[0] for each in (first, second))
    if start == end or _NEXT_TABLE.search(text, start, end):
        return True
    before = (text[max(0, at - _JUST_BEFORE) : at] for at in (start, end))
    condition = _CONFIGURATION if first.binding.function == FILE_SCOPE else _CONDITION
    return bool(_DIRECTIVE.search(text, start, end)) or any(map(condition.search, before))

"""The rule `missing-caster`."""

from collections.abc import Iterator

from ...patterns.expression import pattern
from ...patterns.languages import HEADERS
from ...patterns.types import Type
from ...providers import TRAITS
from ...providers.traits import Caster
from ..bindings.frames import type_in
from ..bindings.links import Link
from ..bindings.parameters import signatures_of
from ..bindings.results import native_result
from ..features.jumps import title
from ..project import Project
from .findings import Finding
from .includes import Included, Includes

_CONVENTIONS = {each.convention for each in TRAITS.casters}
_FOLDERS = tuple({header.partition("/")[0] + "/" for each in TRAITS.casters for header in each.headers})
_INCLUDE = pattern(r"""(?m) ^ \#include [ ]*+ [<"] (?P<name> [^>"\n]++ ) [^\n]*+ \n""")


def missing_casters(project: Project, includes: Includes, path: str, links: list[Link]) -> Iterator[Finding]:
    """One finding for each header. A file that others include may rely on what they have included before."""
    links = [link for link in links if link.binding.convention in _CONVENTIONS and link.binding.kind != "class"]
    if not links or path.endswith(HEADERS) or not _is_all_seen(included := includes.of(path)):
        return
    lacking = [each for each in TRAITS.casters if included.written.isdisjoint(each.headers)]
    needs: dict[Caster, tuple[Link, Type]] = {}  # the first binding that needs each
    for link in links:
        for type_ in _converted_types(project, link):
            caster = next((each for each in lacking if _is_for(each, link, type_)), None)
            if caster and type_.last not in project.linker.structure.bound_types:
                needs.setdefault(caster, (link, type_))
    for caster, (link, type_) in needs.items():
        if not _has_own(project, included, caster) and not includes.is_included(path):
            yield _finding(project, link, type_, caster.headers[0])


def _is_for(caster: Caster, link: Link, type_: Type) -> bool:
    return caster.convention == link.binding.convention and type_.name in caster.types


def _is_all_seen(included: Included) -> bool:
    others = (name for name in included.unseen if not name.startswith(_FOLDERS))
    are_plain = all(any(header.fullmatch(name) for header in TRAITS.plain_headers) for name in others)
    return are_plain and any(name.startswith(_FOLDERS) for name in included.written)


def _has_own(project: Project, included: Included, caster: Caster) -> bool:
    own = (file for file in included.files if not any(f"/include/{folder}" in file for folder in _FOLDERS))
    return any(caster.own.search(project.sources.text(file)) for file in own)


def _converted_types(project: Project, link: Link) -> Iterator[Type]:
    """Those that all its definitions have, and the ones inside the standard library's."""
    signatures = signatures_of(project.linker, project.symbols, link)
    each_has = [{each.type for each in signature.parameters} for signature in signatures if signature.is_exact]
    pending = [type_in(each, link.frame) for each in sorted(set[str].intersection(*each_has))] if each_has else []
    pending += filter(None, [native_result(project.linker, project.symbols, link)])
    for type_ in pending:
        if type_.name.startswith("std::"):
            yield type_
            pending += type_.arguments if type_.last != "function" else ()


def _finding(project: Project, link: Link, type_: Type, header: str) -> Finding:
    found = [each for each in _INCLUDE.finditer(project.sources.text(link.file)) if each["name"].startswith(_FOLDERS)]
    insertion = (found[-1].end(), f"#include <{header}>\n") if found and link.file == link.path else None
    message = (
        f"`{title(project, link)}` fails on `{type_.name}`, since its file does not include `{header}`; include it"
    )
    return Finding(link.path, project.linker.span(link), "missing-caster", message, insertion=insertion)

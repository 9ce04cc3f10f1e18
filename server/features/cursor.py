"""What stands under the cursor, in a file of any language."""

from typing import NamedTuple

from ...patterns.expression import pattern
from ...patterns.names import last_part
from ...patterns.text import Span
from ...providers.facts import STUBS, Binding, Implementation, Text, Use
from ..index.linker import Link
from ..index.terms import Owner
from ..paths import Language, language
from ..project import Project
from ..resolver import sites
from ..resolver.values import Values
from ..workspace.scan import Job

_WORD_START = pattern(r"(?r)\w*+")
_MACRO_START = pattern(r"(?r) \# [ \t]* define [ \t]+ (\w+) \b (?: [^\n] | \\\n ){0,2000}?")
_WORD_END = pattern(r"\w*+")


class Subject(NamedTuple):
    """`values` are what a Python name evaluates to. The path is empty for a name that was typed, not pointed at."""

    path: str
    span: Span
    links: list[Link]
    values: Values = ()


def word_at(text: str, offset: int) -> Span:
    before, after = _WORD_START.match(text, 0, offset), _WORD_END.match(text, offset)
    return before.start() if before else offset, after.end() if after else offset


def subject_at(project: Project, path: str, offset: int) -> Subject:
    text = project.sources.text(path)
    span = word_at(text, offset)
    in_python = language(path) is Language.PYTHON
    facts = project.resolver.facts(path) if in_python else project.index.facts_of(path)
    for fact in facts:
        if (
            isinstance(fact, Use | Implementation)
            and fact.span[0] <= offset <= fact.span[1] != fact.span[0]
            and fact.registry != STUBS
        ):
            links = project.linker.members(Owner(fact.registry), fact.name)
            overloads = [
                link for link in links if isinstance(fact, Implementation) and link.binding.overload == fact.overload
            ]
            if links:
                return Subject(path, fact.span, project.linker.preferred(overloads or links))
    # Plain Python must not wait for the other files' bindings.
    names = (fact.name.span for fact in facts if isinstance(fact, Binding) and isinstance(fact.name, Text))
    may_be_bound = not in_python or any(start - 1 <= offset <= end for start, end in names)
    if may_be_bound and (bound := _bound_at(project, path, offset, Job.PYTHON if in_python else Job.BINDINGS)):
        return Subject(path, span, bound)
    if not in_python or span[0] == span[1]:
        return Subject(path, span, [])
    values = sites.values_at(project.resolver, path, span[0], text[span[0] : span[1]])
    return Subject(path, span, sites.links_of(project.resolver, values), values)


def implemented_at(project: Project, path: str, offset: int) -> list[Link]:
    """The bindings that the C++ function under the cursor implements."""
    if language(path) is not Language.NATIVE:
        return []
    text = project.sources.text(path)
    start, end = word_at(text, offset)
    defined = [
        function
        for function in project.sources.outline(path).functions
        if function.span[0] <= offset <= function.span[1]
    ]
    definitions = [(path, function) for function in defined] or (
        project.symbols.functions(text[start:end], path) if start < end else []
    )
    places = {(file, function.span) for file, function in definitions}
    candidates = (
        link
        for name in {last_part(function.name) for _, function in definitions}
        for link in project.bodies.bound_by(name)
    )
    links = [
        link
        for link in dict.fromkeys(candidates)
        if any((found.path, found.span) in places for found in project.bodies.of([link]))
    ]
    if not links and definitions:
        links = [
            link for link in project.resolver.library.functions(text[start:end]) if (link.path, link.span) in places
        ]
    return sorted(links, key=lambda link: link.place)


def _bound_at(project: Project, path: str, offset: int, job: Job) -> list[Link]:
    linker = project.linker
    if here := [link for link in linker.in_file(path, job) if link.span[0] - 1 <= offset <= link.span[1]]:
        return here
    text = project.sources.text(path)
    start, end = word_at(text, offset)
    if job is Job.PYTHON or text[end : end + 1] != '"':
        return []
    # The name may also be spelled where a type gives itself one, and in the body of a macro that binds it.
    macro = _MACRO_START.match(text, 0, start)

    def spelled_here(link: Link) -> bool:
        classes = (found for value in linker.values(link) for found in linker.classes.get(value, ()))
        titled = any(
            found.path == path and found.fact.title and found.fact.title.span == (start, end) for found in classes
        )
        return titled or (macro is not None and project.sources.text(link.path)[slice(*link.span)] == macro[1])

    return list(filter(spelled_here, linker.named(text[start:end])))

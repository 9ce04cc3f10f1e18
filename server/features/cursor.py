"""What stands under the cursor, in a file of any language."""

from typing import NamedTuple

from ...patterns.expression import pattern
from ...patterns.languages import OUTLINED, PREPROCESSED, defines_bindings, only_uses_bindings, uses_bindings
from ...patterns.python import nodes
from ...patterns.text import Span
from ...providers.facts import POINTERS, Binding, Fetch, Implementation, Lookup, Text
from ...providers.scanning import Scanned
from ..bindings.links import Link
from ..bindings.symbols import NativeFunction
from ..calls.nodes import Bound, Definition, Node
from ..db.inputs.facts import job_for
from ..db.jobs.job import Job
from ..paths import nearness
from ..project import Place, Project
from ..python.resolver import sites, specials, two_sided
from ..python.resolver.values import Values, union
from ..ranking import best
from . import fetches, keywords, plain_names

# Of the other builtins, such as `str` and `abs`, the definition is Python's, and only the implementation is native.
_MERE_SPELLINGS = ("len", "iter")
_WORD_START = pattern(r"(?r)\w*+")
_WORD_END = pattern(r"\w*+")
# Backwards from a macro's body to its `#define NAME`
_MACRO_START = pattern(r"(?r) \# [ \t]* define [ \t]+ (?P<name> \w+ ) \b (?: [^\n] | \\\n ){0,2000}?")


class Subject(NamedTuple):
    """The bindings that a name denotes or, if there are none, the `values` that it has in Python.

    The path is empty for a name that was typed, not pointed at. `places` are where something that is no binding is
    defined: a keyword's parameter, or the Python function that a native string names. It is seen to come from the
    `external_modules`. `functions` have the name that was typed, or hold the line that was pasted. If they are generic
    kernels, their template arguments may say which code they have `served`.
    """

    path: str
    span: Span
    links: list[Link]
    values: Values = ()
    places: tuple[Place, ...] = ()
    external_modules: tuple[str, ...] = ()
    functions: tuple[NativeFunction | Definition, ...] = ()
    served: tuple[Node, ...] = ()


def word_at(text: str, offset: int) -> Span:
    before, after = _WORD_START.match(text, 0, offset), _WORD_END.match(text, offset)
    return before.start() if before else offset, after.end() if after else offset


def subject_at(project: Project, path: str, offset: int) -> Subject:
    text = project.sources.text(path)
    start, end = span = word_at(text, offset)
    if only_uses_bindings(path) and not _is_python_read(project) and _is_string_argument(project, path, start):
        project.store.require(Job.PYTHON)  # a helper in another file may make it the name of a binding
    scanned = own_facts(project, path)
    if named := _named_by_string(project, path, scanned, offset):
        return named
    # Plain Python must not wait for the other files' bindings.
    if (not uses_bindings(path) or _binds_at(scanned, offset)) and (bound := _bound_at(project, path, offset)):
        return Subject(path, span, bound)
    if not uses_bindings(path):
        return _fetched_at(project, path, scanned, offset) or Subject(path, span, [])
    named = _name_at(project, path, span) if start < end else Subject(path, span, [])
    if named.links or named.places:
        return named
    if two_sided.sees_internals(path) and (places := plain_names.places(project, path, offset, start, named.values)):
        return named._replace(places=tuple(places))
    return _special_at(project, path, offset) or named


def _is_python_read(project: Project) -> bool:
    """From then on, a jump from a stored use parses nothing."""
    return Job.PYTHON in project.store.db.ready


def _is_string_argument(project: Project, path: str, at: int) -> bool:
    calls = project.resolver.chain(path, at)[-1].body.calls.values()
    arguments = (part for call in calls for part in nodes.parts(call))
    return any(isinstance(each, nodes.String) and each.at <= at <= each.at + len(each.value) for each in arguments)


def _name_at(project: Project, path: str, span: Span) -> Subject:
    start, word = span[0], project.sources.text(path)[slice(*span)]
    if stored := project.uses.links_at(path, start, word):
        return Subject(path, span, stored)
    if call := project.resolver.chain(path, start)[-1].body.by_keyword.get(start):
        return Subject(path, span, [], places=tuple(keywords.places(project, path, call, word)))
    values = sites.values_at(project.resolver, path, start, word)
    return Subject(path, span, sites.links_of(project.resolver, values), values)


def _special_at(project: Project, path: str, offset: int) -> Subject | None:
    """The special methods behind an operator, a bracket, `len`, `for` or `with`."""
    resolver = project.resolver
    body = resolver.chain(path, offset)[-1].body
    here = [special for special in body.specials if special.at <= offset < special.at + special.length]
    here = [special for special in here if special.builtin is None or special.builtin.name in _MERE_SPELLINGS]
    methods = [values for special in here for values in specials.of_special(resolver, path, special).values()]
    span = (here[0].at, here[0].at + here[0].length) if here else (offset, offset + 1)
    for call in body.nodes:
        if isinstance(call, nodes.Call) and call.at == offset:
            methods += specials.of_call(resolver, resolver.evaluate(path, call.function)).values()
    links = sites.links_of(resolver, union(methods))
    return Subject(path, span, links) if links else None


def _fetched_at(project: Project, path: str, scanned: Scanned, offset: int) -> Subject | None:
    for fetch in scanned.facts:
        if isinstance(fetch, Fetch) and _touches(span := scanned.spans[fetch.name.mark.number], offset):
            links = sites.links_of(project.resolver, fetches.values_of(project, path, fetch))
            return Subject(path, span, links, places=() if links else tuple(fetches.definitions(project, path, fetch)))
    return None


def own_facts(project: Project, path: str) -> Scanned:
    if job_for(path) is Job.PYTHON and not (_is_python_read(project) and path in project.store.files):
        return project.sources.own_facts(path).scanned
    return Scanned(project.store.facts.of_file(path), project.store.facts.spans(path), "")


def bindings_meant(project: Project, subject: Subject) -> list[Link]:
    """Its own or, for a native function's typed name, those that the function implements."""
    served = [link for each in subject.served if isinstance(each, Bound) for link in each.links]
    functions = (each for each in subject.served or subject.functions if isinstance(each, NativeFunction | Definition))
    return subject.links or served or [link for each in functions for link in project.implementations.listing(each)]


def implemented_at(project: Project, path: str, offset: int) -> list[Link]:
    """The bindings that the function under the cursor implements."""
    written = _written_at(project, path, offset) if defines_bindings(path) and not path.endswith(PREPROCESSED) else []
    listing = (project.implementations.listing(function) for function in functions_at(project, path, offset))
    return written or project.linker.in_order(dict.fromkeys(link for links in listing for link in links))


def functions_at(project: Project, path: str, offset: int) -> list[NativeFunction | Definition]:
    """The native function or the kernel whose name is under the cursor, where it is defined or elsewhere."""
    if only_uses_bindings(path):
        scope = project.resolver.chain(path, offset)[-1].child_before(offset)
        named = Definition(path, scope.at) if scope and offset <= scope.at + len(scope.name) else None
        return [named] if named and project.graph.is_kernel(named) else []
    if not path.endswith(OUTLINED):
        return []
    text, outline = project.sources.text(path), project.store.outlines.of(path)
    defined = [NativeFunction(path, each) for each in outline.functions if each.span[0] <= offset <= each.span[1]]
    word = text[slice(*word_at(text, offset))]
    return [*(defined or (project.symbols.functions(word, path) if word else ()))]


def _written_at(project: Project, path: str, offset: int) -> list[Link]:
    """The bindings of the function or the type that is defined here, which have another name in Python."""
    linker = project.linker

    def is_here(link: Link) -> bool:
        titles = (
            found.fact.title
            for value in linker.structure.values(link)
            for found in linker.structure.classes.get(value, ())
            if found.path == path
        )
        marks = (*(body.mark for body in link.binding.bodies), *(title.mark for title in titles if title))
        return any(mark and _touches(linker.facts.span(path, mark), offset) for mark in marks)

    return list(filter(is_here, linker.in_file(path)))


def _named_by_string(project: Project, path: str, scanned: Scanned, offset: int) -> Subject | None:
    """The binding that a lookup or a kernel's registration names."""
    for fact in scanned.facts:
        if not isinstance(fact, Lookup | Implementation) or fact.mark is None or fact.registry == POINTERS:
            continue
        start, end = span = scanned.spans[fact.mark.number]
        if not (start <= offset <= end and start < end):
            continue
        placed = project.linker.placed(path, fact)[:1] if isinstance(fact, Implementation) else [fact]
        if links := [link for each in placed for link in project.linker.members(each.registry, fact.name)]:
            if isinstance(fact, Implementation):
                links = [link for link in links if link.binding.overload == fact.overload] or links
            elif fact.registry.family:  # several programs in one tree may each fill theirs
                links = best(links, lambda link: nearness(link.path, path))
            return Subject(path, span, project.linker.preferred(links))
    return None


def _binds_at(scanned: Scanned, offset: int) -> bool:
    names = (fact.name for fact in scanned.facts if isinstance(fact, Binding))
    return any(_touches(scanned.spans[name.mark.number], offset) for name in names if isinstance(name, Text))


def _touches(name: Span, offset: int) -> bool:
    """The opening quote counts as part of the name."""
    return name[0] - 1 <= offset <= name[1]


def _bound_at(project: Project, path: str, offset: int) -> list[Link]:
    linker = project.linker
    if here := [link for link in linker.in_file(path) if _touches(linker.span(link), offset)]:
        return here
    text = project.sources.text(path)
    start, end = word_at(text, offset)
    if uses_bindings(path) or text[end : end + 1] != '"':
        return []
    macro = _MACRO_START.match(text, 0, start)

    def is_titled_here(link: Link) -> bool:
        """A type gives itself a name, which may not be the literal that adds it to its module."""
        classes = (
            found for value in linker.structure.values(link) for found in linker.structure.classes.get(value, ())
        )
        titles = (found.fact.title for found in classes if found.path == path)
        return any(title and linker.facts.span(path, title.mark) == (start, end) for title in titles)

    def is_bound_by_macro(link: Link) -> bool:
        """The name stands in a macro's body, and the binding where the macro is used."""
        return macro is not None and project.sources.text(link.path)[slice(*linker.span(link))] == macro["name"]

    return [link for link in linker.named(text[start:end]) if is_titled_here(link) or is_bound_by_macro(link)]

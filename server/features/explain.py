"""Why a question has the answer that it has, or none."""

import difflib
from collections.abc import Iterator
from itertools import islice

from ...patterns.languages import STUBS, uses_bindings
from ...patterns.python import nodes
from ..bindings.symbols import NativeFunction
from ..calls.nodes import Bound, Definition
from ..db.jobs.job import Job
from ..packages.environment.names import PYTHON
from ..project import Project
from ..python.resolver import imports, natives
from ..python.resolver.values import (
    Builtin,
    External,
    Instance,
    Module,
    Namespace,
    NativeObject,
    PythonClass,
    PythonFunction,
    Unsure,
    Value,
    Values,
    known,
)
from ..workspace.files.left_out import excluded_with, why_left_out
from . import packages
from .cursor import Subject, implemented_at
from .external_modules import homes
from .jumps import guess, title, wrapped, wrappers_in
from .packages import Package
from .steps import place_of
from .targets import dotted_name

_MOST_HINTS = 5  # names or files in one explanation; more would bury its first sentence
_MOST_FUNCTIONS = 40  # in Python, that are searched for a call of native code
_LEAST_LIKENESS = 0.75  # of a near name: `fire` for `fyre` just has it


def explain(project: Project, subject: Subject, target: str = "", lacking: Package | None = None) -> list[str]:
    """Sentences, the most important first. `target` is the name that was typed, if the subject has no place."""
    exclusions = [] if lacking else _about_exclusions(project, subject, target)
    return [*exclusions, *_about_subject_and_package(project, subject, target, lacking)]


def _about_exclusions(project: Project, subject: Subject, target: str) -> list[str]:
    is_in_python = any(isinstance(each, PythonFunction | PythonClass | Module | Builtin) for each in subject.values)
    if subject.links or subject.functions or is_in_python or (subject.path and not uses_bindings(subject.path)):
        return []
    listing = project.store.listing
    name = project.sources.text(subject.path)[slice(*subject.span)] if subject.path else target.rpartition(".")[2]
    files = map(listing.relative, islice(excluded_with(listing, name), _MOST_HINTS)) if name else ()
    return [f"`{name}` appears in {file}, which the `exclude` setting leaves out." for file in files]


def _about_subject_and_package(project: Project, subject: Subject, target: str, lacking: Package | None) -> list[str]:
    first, *rest = _about_subject(project, subject, target)
    if lacking:
        name, version, _ = lacking
        advice = f"The native source of {name} {version} is not here; `bindnav fetch {name}` gets it."
        is_reason = name != PYTHON and not (subject.links or wrapped(project, subject))
        return [advice] if is_reason else [first, advice, *(rest if subject.links else ())]
    # A name that is typed and leads nowhere is more likely misspelled than from a package.
    may_be_in_package = subject.external_modules and (subject.path or External in map(type, subject.values))
    if subject.links or subject.functions or not may_be_in_package:
        return [first, *rest]
    lead = subject.external_modules[0]
    if library := project.store.listing.library_of(lead):
        is_unseen = library.source and not wrapped(project, subject) and not any(map(_is_in_python, subject.values))
        return (
            [f"The source of {library.name} is here, and no binding of this name is recognised in it.", *rest]
            if is_unseen
            else [first, *rest]
        )
    installed = packages.installed_for(project, subject.path)
    reason = packages.about_module(installed, lead)
    if installed and installed.providing([lead]):
        return [reason]
    if lead == target and "." not in target and reason:
        return [f"No binding, native function or module is named `{target}`.", *rest]
    return list(filter(None, (first, reason, *rest)))


def _is_in_python(value: Value) -> bool:
    return isinstance(value, PythonFunction | PythonClass) and not value.path.endswith(STUBS)


def lacking_source(project: Project, subject: Subject) -> Package | None:
    """The installed package that the subject leads into, if its source would take the answer further."""
    modules = [*homes(project, subject), *subject.external_modules]
    if not modules or any(found.role == "body" for found in project.bodies.of(subject.links)):
        return None
    installed = packages.installed_for(project, subject.path)
    return packages.without_source(project, installed, modules) if installed else None


def offered_package(project: Project, subject: Subject) -> Package | None:
    """As `lacking_source`, where nobody has asked: not for Python itself, a module, or what is seen to be Python."""
    if not subject.external_modules or any(isinstance(each, Module) or _is_in_python(each) for each in subject.values):
        return None
    lacking = lacking_source(project, subject) if "." in subject.external_modules[0] else None
    return lacking if lacking and lacking.name != PYTHON else None


def _about_subject(project: Project, subject: Subject, target: str) -> list[str]:
    if subject.links:
        return list(_about_binding(project, subject))
    if subject.functions:
        links = [link for function in subject.functions for link in project.implementations.listing(function)]
        implemented = (
            f"implements `{title(project, links[0])}`" if links else "no binding lists; `callers` goes up from it"
        )
        function = subject.functions[0]
        name, is_native = target or place_of(project, function).label, isinstance(function, NativeFunction)
        return [f"`{name}` is a {'native ' * is_native}function that {implemented}."]
    if not subject.path:
        dotted = dotted_name(target)
        if reason := _about_unread_module(project, subject):
            return [reason]
        return [*_about_typed_name(project, subject, dotted), *_hints(project, subject, dotted.rpartition(".")[2])]
    if problem := _about_unread_file(project, subject.path):
        return [problem]
    start, end = subject.span
    name = project.sources.text(subject.path)[start:end]
    if reason := _about_unread_module(project, subject):
        return [reason]
    if guessed := guess(project, subject):
        file = project.store.listing.relative(guessed[0].path)
        return [f"No binding has `{name}`. It appears as a string in {file}, so that is given as a guess."]
    left_out = why_left_out(project.store.listing, subject.path)
    return list(filter(None, (left_out, _about_position(project, subject, name), *_hints(project, subject, name))))


def _about_unread_file(project: Project, path: str) -> str:
    """Empty if all of the file was read."""
    problem = project.store.problem(path)
    if not problem and uses_bindings(path):
        problem = project.sources.summary(path).find_problem()
    if problem.startswith("skipped"):
        return f"{project.store.listing.relative(path)} is {problem}."
    return f"In this file, {problem}." if problem else ""


def _about_unread_module(project: Project, subject: Subject) -> str:
    """Empty unless the subject is, or comes from, a module that is built from something which we do not read."""
    for value in subject.values:
        match value:
            case External(dotted):
                names = [dotted.rsplit(".", count)[0] for count in range(dotted.count(".") + 1)]
            case Module(name):
                names = [name]
            case PythonFunction(path) | PythonClass(path):
                names = [project.modules.of_file(path).name]
            case _:
                names = []
        for name in names:
            if unread := project.linker.structure.unread(name, subject.path):
                return f"The module `{name}` is built by {unread.tool}, whose bindings bindnav does not read."
    return ""


def _about_binding(project: Project, subject: Subject) -> Iterator[str]:
    link, bodies = subject.links[0], project.bodies.of(subject.links)
    symbols = sorted({body.symbol for each in subject.links for body in each.binding.bodies if body.role == "body"})
    if not any(found.role == "body" for found in bodies):
        cause = f"`{symbols[0]}` is not defined in the workspace" if symbols else "its binding names no function"
        yield f"`{title(project, link)}` is bound, but {cause}."
    kind, file = project.linker.kind(link), project.store.listing.relative(link.path)
    article = "an" if link.binding.convention.startswith(tuple("aeiou")) else "a"
    yield f"`{title(project, link)}` is {article} {link.binding.convention} {kind}, bound in {file}."
    if link.is_internal:
        yield "Python does not see it."
    elif not project.linker.full_names(link):
        yield "Its module or class could not be traced, so it is found by its name alone."


def _about_position(project: Project, subject: Subject, name: str) -> str:
    path, (start, _) = subject.path, subject.span
    if not name:
        return "There is no name at this position."
    if links := implemented_at(project, path, start):
        return f"`{name}` implements `{title(project, links[0])}`."
    if not uses_bindings(path):
        return f"`{name}` is neither a bound name nor a function that implements one."
    site = project.resolver.chain(path, start)[-1].body.sites.get(start)
    if isinstance(site, nodes.Attribute) and not known(subject.values):
        receivers = project.resolver.evaluate(path, site.value)
        return _why_lacking(project, receivers, nodes.dotted(site.value) or "(…)", name)
    return _what_it_is(project, subject, name)


def _about_typed_name(project: Project, subject: Subject, dotted: str) -> list[str]:
    """Of `kiln.oven.fyre`, it is the longest known beginning that tells most: `kiln.oven` has no `fyre`."""
    if any(map(_is_in_python, subject.values)):
        return [_what_it_is(project, subject, dotted)]
    parts = dotted.split(".")
    for count in range(len(parts), 0, -1):
        prefix = ".".join(parts[:count])
        if values := known(imports.by_name(project.resolver, project.anchor, prefix)):
            if prefix == dotted:
                return [_what_it_is(project, subject, dotted)]
            return [_why_lacking(project, values, prefix, parts[count])]
    return [f"`{dotted}` is not the name of a binding."]


def _what_it_is(project: Project, subject: Subject, name: str) -> str:
    values = subject.values
    match next(iter(known(values)), None):
        case External(origin) if packages.is_standard(origin) or origin.partition(".")[0] not in imports.WELL_KNOWN:
            return _about_absent_module(origin)
        case PythonFunction() | PythonClass() if behind := wrapped(project, subject):
            return f"`{name}` wraps `{title(project, behind[0])}`; implementation and trace go through it."
        case PythonFunction() | PythonClass() if sentence := _about_calls(project, subject, name):
            return sentence
        case PythonFunction() | PythonClass() | Module() | External() | Builtin():
            return f"`{name}` is plain Python, or from a library that is not in the workspace."
        case None if Unsure.MISSING in values:
            return f"`{name}` is not defined, or comes from a module that is not in the workspace."
        case _:
            return f"`{name}` is not the name of a binding."


def _about_calls(project: Project, subject: Subject, name: str) -> str:
    """Empty if all that a Python function calls, however indirectly, is seen to be plain Python too."""
    graph, functions = project.graph, wrappers_in(project, subject)
    for function in functions:
        for edge in graph.callees(function):
            if isinstance(edge.node, Bound):
                return f"`{name}` is Python that calls native code, such as `{title(project, edge.node.links[0])}`."
            if isinstance(edge.node, Definition) and edge.node not in functions:
                functions.append(edge.node)
        if len(functions) > _MOST_FUNCTIONS:
            return f"`{name}` is Python. The functions nearest below it call no native code, and there are more."
    if call := next((call for function in functions for call in graph.python.unfollowed(function)), None):
        called = nodes.dotted(call.function) or nodes.last_name(call.function)
        return f"`{name}` is Python. It may reach native code through `{called}`, which cannot be followed."
    return ""


def _why_lacking(project: Project, receivers: Values, receiver: str, name: str) -> str:
    value: Value | None = next(iter(known(natives.opened(project.resolver, receivers))), None)
    match value:
        case None if Unsure.MISSING in receivers:
            return f"`{receiver}` is not defined, or comes from a module that is not in the workspace."
        case None:
            return f"The type of `{receiver}` is unknown. An annotation, or an `isinstance` test, would settle it."
        case External(origin):
            return _about_absent_module(origin)
        case NativeObject() | Namespace() | Instance(NativeObject()) | Module(is_native=True):
            return f"`{receiver}` is native, and no binding gives it `{name}`."
        case _:
            return f"`{receiver}` is Python, and is not seen to have `{name}`."


def _about_absent_module(origin: str) -> str:
    module = origin.partition(".")[0]
    if packages.is_standard(module):
        return f"`{module}` is part of Python's standard library, where any name may lead to C."
    return f"The module `{module}` is not in the workspace. A checkout of it can go in `extra-roots`."


def _hints(project: Project, subject: Subject, name: str) -> Iterator[str]:
    """The bindings that may have been meant, and the files that were not read in full, in the subject's own package."""
    linker, listing = project.linker, project.store.listing
    library = next(filter(None, map(listing.library_of, subject.external_modules)), None) or listing.library_at(
        subject.path
    )

    def titles(names: list[str]) -> str:
        links = (
            link for name in names for link in linker.named_anywhere(name) if listing.library_at(link.path) == library
        )
        return ", ".join(
            f"`{each}`" for each in list(dict.fromkeys(title(project, link) for link in links))[:_MOST_HINTS]
        )

    if not name or wrapped(project, subject):
        return
    if not linker.all_names():
        yield "No bindings were found in the workspace."
    elif namesakes := titles([name]):
        yield f"Bindings of this name: {namesakes}."
    elif near := titles(difflib.get_close_matches(name, _all_names(project), _MOST_HINTS, _LEAST_LIKENESS)):
        yield f"Near names: {near}."
    problems = sorted(item for item in project.store.problems().items() if listing.library_at(item[0]) == library)
    for path, problem in problems[:_MOST_HINTS]:
        yield f"{listing.relative(path)} might hold it: {problem}."


def _all_names(project: Project) -> Iterator[str]:
    """Comparing a name with them all is slow, so a more urgent question may stop it between any two."""
    for name in project.linker.all_names():
        project.store.require(Job.BINDINGS)
        yield name

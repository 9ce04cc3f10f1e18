"""What is worked out for one file at a time. These are the jobs that workers run and the cache keeps."""

import os
from collections.abc import Callable
from enum import StrEnum
from functools import cache
from typing import NamedTuple

import msgspec
from ahocorasick_rs import AhoCorasick

from ... import providers
from ...patterns.cpp.expand import Shared
from ...patterns.cpp.macros import Macro
from ...patterns.cpp.names import last_part
from ...patterns.cpp.source import NativeSource
from ...patterns.limits import UnusableFile
from ...patterns.python import sketch
from ...patterns.python.sketch import ClassSketch
from ...patterns.python.statements import summarise
from ...patterns.python.summary import Scope
from ...providers.custom import Convention
from ...providers.facts import Fact
from ...providers.files import NativeFile, PythonFile, TextFile
from ...providers.handles import Handles
from ...providers.provider import File, Provider
from ..paths import HEADERS, Language, is_read_as_text, language
from .macros import MacroTable, defined_in, digest, leads_to_binding
from .reading import check_size, read_text


class Job(StrEnum):
    MACROS = "macros"
    BINDINGS = "bindings"
    PYTHON = "python"
    DEFINITIONS = "definitions"
    SUMMARIES = "summaries"


ACTIVITIES = {
    Job.MACROS: "reading headers",
    Job.BINDINGS: "finding bindings",
    Job.PYTHON: "reading Python",
    Job.DEFINITIONS: "finding C++ definitions",
    Job.SUMMARIES: "summarising Python",
}
NOTICEABLE = 60  # files: a job on fewer gets neither workers nor a progress bar


class Findings(msgspec.Struct, omit_defaults=True, gc=False):
    """The result of a job; each fills in its own fields. `problem` says what was skipped, and why."""

    macros: list[Macro] = []
    facts: list[Fact] = []
    words: str = ""
    classes: list[ClassSketch] = []
    defines: list[str] = []
    problem: str = ""


class Context(NamedTuple):
    """What a job takes besides the file."""

    table: MacroTable
    conventions: tuple[Convention, ...] = ()


class Task(NamedTuple):
    """`text` is an unsaved document's. With `macros_used` unchanged, so is the result, and the job is not run."""

    path: str
    text: str | None = None
    macros_used: int | None = None


class Result(NamedTuple):
    """`data` is an encoded `Findings`, or a summary; None if the earlier result still holds."""

    path: str
    macros_used: int
    data: bytes | None


def run(job: Job, task: Task, context: Context) -> Result:
    used = 0
    try:
        text = read_text(task.path) if task.text is None else task.text
        check_size(len(text))
        if job is Job.SUMMARIES:
            return Result(task.path, 0, msgspec.msgpack.encode(summarise(text)))
        if job is Job.MACROS:
            findings = Findings(macros=defined_in(text))
        elif job is Job.PYTHON:
            findings = scan_python(text, lambda: summarise(text), context.conventions)
            findings.words, findings.classes = sketch.words(text), sketch.classes(text)
        elif language(task.path) is not Language.NATIVE:
            name = os.path.basename(task.path)
            findings = _scan(tuple(p for p in providers.TEXT if name in p.names), text, lambda: TextFile(name, text))
        else:
            shared = context.table.seen_from(task.path, text)
            if (used := digest((shared, context.conventions))) == task.macros_used:
                return Result(task.path, used, None)
            findings = _native(job, text, shared, context.conventions)
    except UnusableFile as error:
        findings = Findings(problem=f"skipped, because {error}")
    except Exception as error:
        findings = Findings(problem=f"skipped, because reading it failed: {error!r}")
    return Result(task.path, used, b"" if job is Job.SUMMARIES else msgspec.msgpack.encode(findings))


def scan_python(text: str, summary: Callable[[], Scope], conventions: tuple[Convention, ...]) -> Findings:
    findings = _scan(providers.PYTHON, text, lambda: PythonFile(text, summary()))
    findings.facts += (use for convention in conventions for use in convention.uses(text))
    return findings


def concerns(job: Job, path: str) -> bool:
    if job is Job.MACROS:
        return path.endswith(HEADERS)
    if job in (Job.PYTHON, Job.SUMMARIES):
        return language(path) is Language.PYTHON
    return language(path) is Language.NATIVE or (job is Job.BINDINGS and is_read_as_text(path))


def _native(job: Job, text: str, shared: Shared, conventions: tuple[Convention, ...]) -> Findings:
    if job is Job.DEFINITIONS:
        outline = NativeSource(text, shared, leads_to_binding).outline
        members = {"::".join(function.name.split("::")[-2:]) for function in outline.functions if function.is_qualified}
        return Findings(
            defines=sorted(
                members | {last_part(item.name) for item in (*outline.functions, *outline.classes, *outline.aliases)}
            )
        )
    if not (
        shared.active
        or _marked(providers.NATIVE, text)
        or any(convention.occurs_in(text) for convention in conventions)
    ):
        return Findings()
    source = NativeSource(text, shared, leads_to_binding)
    file = NativeFile(source, Handles(source))
    findings = _scan(providers.NATIVE, source.text, lambda: file)
    findings.facts += (binding for convention in conventions for binding in convention.bindings(file))
    findings.facts += file.handles.facts()
    return findings


def _scan(among: tuple[Provider[File], ...], text: str, read: Callable[[], File]) -> Findings:
    findings = Findings()
    marked = _marked(among, text)
    if not marked:
        return findings
    file = read()
    for provider in marked:
        try:
            findings.facts += list(provider.scan(file))
        except UnusableFile:
            raise
        except Exception as error:
            findings.problem = f"its {provider.name} bindings are left out, because reading them failed: {error!r}"
    return findings


def _marked(among: tuple[Provider[File], ...], text: str) -> list[Provider[File]]:
    markers = tuple(marker for provider in among for marker in provider.markers)
    found = set(_searcher(markers).find_matches_as_strings(text, overlapping=True))
    return [provider for provider in among if not found.isdisjoint(provider.markers)] if found else []


@cache
def _searcher(markers: tuple[str, ...]) -> AhoCorasick:
    return AhoCorasick(markers)

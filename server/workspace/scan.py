"""What is worked out for one file at a time. These are the jobs that workers run and the cache keeps."""

import os
from collections.abc import Callable
from enum import StrEnum
from functools import cache
from typing import NamedTuple

import msgspec
from ahocorasick_rs import AhoCorasick

from ... import providers
from ...patterns.cpp.macros import Macro
from ...patterns.cpp.names import last_part
from ...patterns.cpp.source import NativeSource
from ...patterns.limits import UnusableFile
from ...patterns.python import sketch
from ...patterns.python.sketch import ClassSketch
from ...patterns.python.statements import summarise
from ...patterns.python.summary import Scope
from ...providers.facts import Fact
from ...providers.files import NativeFile, PythonFile, TextFile
from ...providers.handles import Handles
from ...providers.provider import File, Provider
from ..paths import HEADERS, Language, is_read_as_text, language
from .macros import MacroTable, defined_in, digest_of, leads_to_binding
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


def run(job: Job, task: Task, table: MacroTable) -> Result:
    used = 0
    try:
        text = read_text(task.path) if task.text is None else task.text
        check_size(len(text))
        if job is Job.SUMMARIES:
            return Result(task.path, 0, msgspec.msgpack.encode(summarise(text)))
        if job is Job.MACROS:
            findings = Findings(macros=defined_in(text))
        elif job is Job.PYTHON:
            findings = scan_python(text, lambda: summarise(text))
            findings.words, findings.classes = sketch.words(text), sketch.classes(text)
        elif language(task.path) is not Language.NATIVE:
            name = os.path.basename(task.path)
            findings = _scan(tuple(p for p in providers.TEXT if name in p.names), text, lambda: TextFile(name, text))
        else:
            shared = table.seen_from(task.path, text)
            if (used := digest_of(shared)) == task.macros_used:
                return Result(task.path, used, None)
            findings = _native(job, text, bool(shared.active), lambda: NativeSource(text, shared, leads_to_binding))
    except UnusableFile as error:
        findings = Findings(problem=f"skipped, because {error}")
    except Exception as error:
        findings = Findings(problem=f"skipped, because reading it failed: {error!r}")
    return Result(task.path, used, b"" if job is Job.SUMMARIES else msgspec.msgpack.encode(findings))


def scan_python(text: str, summary: Callable[[], Scope]) -> Findings:
    return _scan(providers.PYTHON, text, lambda: PythonFile(text, summary()))


def concerns(job: Job, path: str) -> bool:
    if job is Job.MACROS:
        return path.endswith(HEADERS)
    if job in (Job.PYTHON, Job.SUMMARIES):
        return language(path) is Language.PYTHON
    return language(path) is Language.NATIVE or (job is Job.BINDINGS and is_read_as_text(path))


def _native(job: Job, text: str, uses_binding_macro: bool, read: Callable[[], NativeSource]) -> Findings:
    if job is Job.DEFINITIONS:
        outline = read().outline
        members = {"::".join(function.name.split("::")[-2:]) for function in outline.functions if function.is_qualified}
        return Findings(
            defines=sorted(
                members | {last_part(item.name) for item in (*outline.functions, *outline.classes, *outline.aliases)}
            )
        )
    if not (uses_binding_macro or _marked(providers.NATIVE, text)):
        return Findings()
    source = read()
    file = NativeFile(source, Handles(source))
    findings = _scan(providers.NATIVE, source.text, lambda: file)
    findings.facts += file.handles.facts()
    return findings


def _scan(among: tuple[Provider[File], ...], text: str, read: Callable[[], File]) -> Findings:
    findings = Findings()
    marked = _marked(among, text)
    file = read() if marked else None
    for provider in marked if file else ():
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

"""What is worked out for one file at a time. These are the jobs that workers run and the cache keeps."""

import os
import zlib
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

import msgspec

from ....patterns.languages import (
    HEADERS,
    OUTLINED,
    PREPROCESSED,
    language_of,
    only_uses_bindings,
    uses_bindings,
)
from ....patterns.limits import Mishap, UnusableFile
from ....patterns.names import last_part
from ....patterns.outline import Outline
from ....patterns.python import sketch
from ....patterns.python.sketch import ClassSketch
from ....patterns.python.summary import Summary
from ....patterns.text import Span
from ....providers import UserPattern, scanning
from ....providers.facts import Fact
from ....providers.helpers import Helper
from ....providers.macros import Macro, MacroTable, defined_in
from ...workspace.digests import digest, text_digest
from ...workspace.kinds import may_bind
from ...workspace.reading import check_size, read_text


class Job(StrEnum):
    """The value is what the user is shown while it runs."""

    LISTING = "listing files"
    MACROS = "reading headers"
    BINDINGS = "finding bindings"
    HELPERS = "looking for helpers"
    PYTHON = "reading Python"
    OUTLINES = "outlining native code"
    USES = "finding uses"


class Findings(msgspec.Struct, omit_defaults=True, gc=False):
    """The result of a job on one file; each job fills in its own fields. `problem` says what was skipped, and why.

    The marks in `facts` count in `spans`. `outline` and `calls` are packed, since few of them are ever asked for.
    `words` are those of a Python file, or the names that a native one calls, each with a space on both sides.
    `imports` are the top-level modules that a Python file imports, or all the dotted names that a setup script does.
    `digest` is of a Python file's text, or of a native file's declarations without their positions.
    """

    macros: list[Macro] = []
    helpers: list[Helper] = []
    facts: list[Fact] = []
    spans: list[Span] = []
    words: str = ""
    imports: list[str] = []
    classes: list[ClassSketch] = []
    class_offsets: list[int] = []
    defines: list[str] = []
    outline: bytes = b""
    calls: bytes = b""
    has_kernels: bool = False
    digest: int = 0
    problem: str = ""


class Request(NamedTuple):
    """`text` is an unsaved document's. If the macros or helpers that it needs are as they were, its findings hold."""

    path: str
    text: str | None = None
    context_used: int | None = None


class Result(NamedTuple):
    """`data` is an encoded `Findings`, or None if the earlier ones hold. After a mishap, it must not be cached."""

    context_used: int
    data: bytes | None
    is_mishap: bool = False


def skipped(cause: object, is_mishap: bool) -> Result:
    return Result(0, msgspec.msgpack.encode(Findings(problem=f"skipped, because {cause}")), is_mishap)


@dataclass(frozen=True, eq=False)
class Scanner:
    """A job, with what it takes besides the file."""

    job: Job
    macros: MacroTable
    patterns: tuple[UserPattern, ...] = ()
    helpers: tuple[Helper, ...] = ()

    def __call__(self, request: Request) -> Result:
        try:
            text = read_text(request.path) if request.text is None else request.text
            check_size(len(text))
            if self.job in (Job.BINDINGS, Job.OUTLINES) and request.path.endswith(PREPROCESSED):
                return self._native(request, text)
            if self.job is Job.PYTHON:
                return self._python(request, text)
            return Result(0, msgspec.msgpack.encode(self._other(request.path, text)))
        except UnusableFile as error:
            return skipped(error, isinstance(error, Mishap))
        except Exception as error:
            return skipped(f"reading it failed: {error!r}", is_mishap=True)

    def _native(self, request: Request, text: str) -> Result:
        file = scanning.NativeText(request.path, text, self.macros, self.patterns)
        context_used = digest(file.context)
        if context_used == request.context_used:
            return Result(context_used, None)
        findings = Findings()
        if self.job is Job.OUTLINES:
            _keep_outline(findings, file.outline())
        elif file.may_bind():
            findings.facts, findings.spans, findings.problem = file.scan()
        return Result(context_used, msgspec.msgpack.encode(findings))

    def _python(self, request: Request, text: str) -> Result:
        helpers = tuple(helper for helper in self.helpers if helper.name in text)
        context_used = digest((helpers, self.patterns))
        if context_used == request.context_used:
            return Result(context_used, None)
        findings = Findings(words=sketch.words(text), imports=sketch.imports(text), digest=text_digest(text))
        if not concerns(Job.BINDINGS, request.path):
            summary = summary_of(request.path, text)
            findings.facts, findings.spans, findings.problem = scanning.scan_python(summary, self.patterns, helpers)
        if only_uses_bindings(request.path):
            findings.classes, findings.class_offsets = sketch.classes(text)
        return Result(context_used, msgspec.msgpack.encode(findings))

    def _other(self, path: str, text: str) -> Findings:
        findings = Findings()
        if self.job is Job.MACROS:
            findings.macros = defined_in(text)
        elif self.job is Job.OUTLINES:
            _keep_outline(findings, scanning.outline_alone(path, text))
        elif self.job is Job.HELPERS:
            findings.helpers = scanning.helpers_in(path, summary_of(path, text))
        elif os.path.basename(path) == scanning.SETUP_SCRIPT or not concerns(Job.BINDINGS, path):
            findings.facts, findings.spans, findings.problem = scanning.scan_setup_script(text)
            findings.imports = sketch.dotted_imports(text)
        else:
            findings.facts, findings.spans, findings.problem = scanning.scan_alone(os.path.basename(path), text)
        return findings


def concerns(job: Job, path: str) -> bool:
    if job is Job.MACROS:
        return path.endswith(HEADERS)
    if job is Job.HELPERS:
        return only_uses_bindings(path)
    if job is Job.PYTHON:
        return uses_bindings(path)
    if job is Job.OUTLINES:
        return path.endswith(OUTLINED)
    return may_bind(path)


@lru_cache(maxsize=1)
def summary_of(path: str, text: str) -> Summary:
    """After a key, the job and the question that waits for it share one summary of the document."""
    language = language_of(path)
    return language.summary(text) if language and language.summary else Summary("")


def _keep_outline(findings: Findings, outline: Outline) -> None:
    functions, classes, aliases = outline.functions, outline.classes, outline.aliases
    members = {"::".join(function.name.split("::")[-2:]) for function in functions if function.is_qualified}
    names = {last_part(item.name) for item in (*functions, *classes, *aliases, *outline.relays)}
    findings.defines = sorted(names.union(members, outline.macros))
    findings.outline = _packed(msgspec.structs.replace(outline, calls={}, macros=[]))
    findings.words = (
        f" {' '.join(sorted({last_part(site.name) for sites in outline.calls.values() for site in sites}))} "
    )
    findings.has_kernels = any(function.is_kernel for function in functions)
    findings.calls = _packed(outline.calls)
    findings.digest = digest(
        (
            [(f.name, f.returns, f.parameters, f.private, f.template, f.is_c, f.is_qualified) for f in functions],
            [(class_.name, class_.bases, class_.template, class_.members) for class_ in classes],
            [(alias.name, alias.type) for alias in aliases],
        )
    )


def _packed(value: object) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(value), 1)

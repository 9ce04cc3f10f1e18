"""Each tool converts the question, asks the Navigator, and words the answer. Agents read the doc strings."""

import asyncio
import os
from asyncio import wrap_future
from collections.abc import Callable
from concurrent.futures import Future
from typing import Annotated, TypeVar

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from ...navigator import (
    NO_DERIVATIVE,
    RULES,
    UNUSED,
    BadTarget,
    Location,
    NoChanges,
    Target,
    as_unicode,
    how_much_checked,
    is_within,
    notes_on,
    rules_in_force,
    rules_named,
    why_nothing,
    why_unplaced,
)
from .project import Project
from .server import CurrentProject
from .text import fitted, worth_reading

T = TypeVar("T")

_TARGET = (
    "A dotted Python name, an op (`kiln::fire`), a native function's name, `file:line[:column]` counted from 1, or text"
    " as it was printed: a kernel's name from a profile, a mangled symbol, a backtrace or an error's message."
)
_Target = Annotated[str, Field(description=_TARGET)]
_Under = Annotated[str | None, Field(description="Only what is in this file or folder, relative to the root.")]
_Source = Annotated[bool, Field(description="Also give the source of the functions, which saves reading their files.")]
_Depth = Annotated[int | None, Field(ge=1, description="Open each way to this many levels. By default, the main ones.")]

_MOST_LOST = 10  # they come first, and must leave room for the tests
_BY_FOLDER = "Narrow it with `under`."
_BY_TARGET = "Ask about a narrower `target`, such as one of these places."
_BY_DEPTH = "Give a smaller `depth`, or one of these places as the `target`."


async def definition(project: CurrentProject, target: _Target) -> str:
    """Where native code binds a Python name: the `m.def`, the table's row or the op's schema, for each overload.

    Use it to change a binding's name or arguments. To read the code that runs, use `implementation`.
    """
    parsed = project.target(target)
    found = await _result(project.navigator.definition(parsed))
    return fitted(project.text.places(found), _BY_TARGET) or await _why_nothing(project, parsed)


async def implementation(project: CurrentProject, target: _Target, source: _Source = False) -> str:
    """The native functions that run for a Python name, CPU first, and then the GPU kernels that they launch.

    Use it when Python leads to a compiled module, a stub or `torch.ops`, in place of grepping for the name.
    """
    parsed = project.target(target)
    found = await _result(project.navigator.implementation(parsed, source))
    text = project.text.with_sources(project.text.places(found), found, _BY_TARGET)
    if not text and any(step.children for step in await _result(project.navigator.trace(parsed))):
        return f"{await _why_nothing(project, parsed)} `trace` shows the native code below it."
    return text or await _why_nothing(project, parsed)


async def references(project: CurrentProject, target: _Target, under: _Under = None) -> str:
    """Every Python use of a binding, or of the native function behind one, the project's own first.

    Use it before changing a binding. Unlike grep, it follows aliases and re-exports, and leaves out namesakes.
    """
    parsed, is_wanted = project.target(target), _within(project, under)
    found = await _result(project.navigator.references(parsed))
    if found and not any(map(is_wanted, found)):
        return f"None of its {len(found)} uses is under {under}."
    text = fitted(project.text.places(filter(is_wanted, found)), _BY_FOLDER)
    return text or await _why_nothing(project, parsed, UNUSED)


async def trace(
    project: CurrentProject,
    target: _Target,
    depth: _Depth = None,
    backend: Annotated[str, Field(description="Only the code of this backend, such as `cpu`, as traces name it.")] = "",
    backward: Annotated[bool, Field(description="Follow the derivatives, down to the backward kernels.")] = False,
    source: _Source = False,
) -> str:
    """Find the CUDA or Triton kernels of a Python function or layer: the whole way through wrappers, bindings and ops.

    Use it in place of opening one file after another. Only ways that end in a kernel, an op or a vendor's library are
    shown, the main one first. A `gap` is a call that cannot be followed. Where there is no such way, a `depth` shows
    the native calls instead.
    """
    parsed = project.target(target)
    steps = await _result(project.navigator.trace(parsed, depth, backend, backward, source))
    if backward and not steps and await _result(project.navigator.trace(parsed)):
        return f"Nothing found. {NO_DERIVATIVE}"
    lines = [*(f"Note: {note}." for note in notes_on(steps, backend)), *project.text.tree(steps, quotes=not source)]
    text = project.text.with_sources(lines, worth_reading(steps), f"{_BY_DEPTH} Or name a `backend`.")
    return text or await _why_nothing(project, parsed)


async def callers(project: CurrentProject, target: _Target, depth: _Depth = None) -> str:
    """Find the Python that reaches a native function, a kernel or a binding: the whole way up, to the tests.

    Use it on a kernel's name from a profile, a frame of a crash or an error's message, pasted as it was printed.
    """
    parsed = project.target(target)
    steps = await _result(project.navigator.callers(parsed, depth))
    return fitted(list(project.text.tree(steps)), _BY_DEPTH) or await _why_nothing(project, parsed)


async def explain(project: CurrentProject, target: _Target) -> str:
    """Whether a name is native, how far it resolves, and what would help. Use it when an answer surprises you."""
    explanation = await _result(project.navigator.explain(project.target(target)))
    return fitted(explanation.sentences, _BY_TARGET)


async def symbols(
    project: CurrentProject, query: Annotated[str, Field(description="Such as `rope`, `Shelf.add` or `shadd`.")]
) -> str:
    """Search the project's bindings, GPU kernels and native functions by a part of their name. Whole words come first.

    Use it when you know a word and no exact name. Unlike grep, it lists only definitions, and 200 at most.
    """
    found = await wrap_future(project.navigator.symbols(query, with_functions=True))
    return fitted(project.text.symbols(found), "Give a longer `query`.") or "No binding or function has such a name."


async def affected(
    project: CurrentProject, since: Annotated[str, Field(description="A git revision.")] = "HEAD"
) -> str:
    """The test files that reach the functions changed since a revision, uncommitted changes included.

    Use it after changing native code. Run the first ones first; it is no proof that other tests are safe.
    """
    try:
        found = await wrap_future(await asyncio.to_thread(project.navigator.affected, since))
    except NoChanges as error:
        raise ToolError(as_unicode(str(error))) from None
    tests = list(project.text.tests(found)) or [f"No test is seen to reach a change since {since}."]
    lost = [why_unplaced(change, project.root) for change in found.lost]
    if len(lost) > _MOST_LOST:
        lost[_MOST_LOST:] = [f"{len(lost) - _MOST_LOST} more changes cannot be followed."]
    return fitted([*lost, *tests], "The nearest are shown; `bindnav affected` in a shell prints all.")


async def check(
    project: CurrentProject,
    select: Annotated[str, Field(description="Rules, or `default`, `recommended` or `all`, with commas.")] = "",
    under: _Under = None,
) -> str:
    """Find what would fail at import or at a call, with no build: missing names, wrong arguments, stale stubs.

    Run it after changing a binding. Without `select`, it runs the project's rules or else the recommended ones. On a
    very large project the first run takes minutes. Its first line says what was not checked.
    """
    names, is_wanted, navigator = _rule_names(select), _within(project, under), project.navigator
    rules = rules_in_force(await wrap_future(navigator.settings()), "recommended", names)
    everywhere = await wrap_future(navigator.check(rules))
    found = [each for each in everywhere if is_wanted(each.location)]
    count = f"{len(found)} under {under}, and {len(everywhere) - len(found)} elsewhere" if under else len(found)
    summary = f"Findings: {count}; {how_much_checked(await wrap_future(navigator.coverage()))}."
    return fitted([summary, *project.text.problems(found)], "Narrow it with `under` or `select`.")


TOOLS = (definition, implementation, references, trace, callers, explain, symbols, affected, check)


async def _why_nothing(project: Project, target: Target, reason_if_bound: str = "") -> str:
    explanation = await _result(project.navigator.explain(target))
    return fitted([f"Nothing found. {why_nothing(explanation, reason_if_bound)}"], _BY_TARGET)


def _within(project: Project, under: str | None) -> Callable[[Location], bool]:
    folder = os.path.normpath(os.path.join(project.root, under or ""))
    if not os.path.exists(folder):
        raise ToolError(f"{under}: no such file or folder")
    return lambda location: not under or is_within(location.path, folder)


async def _result(question: Future[T]) -> T:
    try:
        return await wrap_future(question)
    except BadTarget as error:
        raise ToolError(as_unicode(str(error))) from None


def _rule_names(select: str) -> list[str]:
    names = select.replace(",", " ").split()
    try:
        rules_named(names)
    except ValueError as error:
        raise ToolError(str(error)) from None
    if comparing := [name for name in names if name in RULES and RULES[name].needs_dump]:
        raise ToolError(f"`{comparing[0]}` needs an earlier dump, which only `bindnav check --against` takes")
    return names

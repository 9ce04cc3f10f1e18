"""Each tool converts the question, asks the Navigator, and words the answer. Agents read the doc strings."""

import asyncio
import os
from asyncio import wrap_future
from collections.abc import Awaitable, Callable, Iterable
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
    Navigator,
    NoChanges,
    Target,
    as_unicode,
    how_much_judged,
    is_within,
    notes_on,
    parse_target,
    rules_in_force,
    rules_named,
    why_nothing,
    why_unplaced,
)
from .text import Text, fitted

T = TypeVar("T")

_TARGET = (
    "A dotted Python name, an op (`kiln::fire`), a native function's name, `file:line[:column]` counted from 1, or text"
    " as it was printed: a kernel's name from a profile, a mangled symbol, a backtrace or an error's message."
)
_Target = Annotated[str, Field(description=_TARGET)]
_Under = Annotated[str | None, Field(description="Only what is in this file or folder, relative to the root.")]
_Depth = Annotated[int | None, Field(ge=1, description="Open each way to this many levels. By default, the main ones.")]

_MOST_LOST = 10  # they come first, and must leave room for the tests
_BY_FOLDER = "Narrow it with `under`."
_BY_TARGET = "Ask about a narrower `target`, such as one of these places."
_BY_DEPTH = "Give a smaller `depth`, or one of these places as the `target`."


class Tools:
    def __init__(self, navigator: Navigator, root: str) -> None:
        self._navigator, self._root, self._text = navigator, root, Text(root)

    def all(self) -> list[Callable[..., Awaitable[str]]]:
        about_a_name = [self.definition, self.implementation, self.references, self.trace, self.callers, self.explain]
        return [*about_a_name, self.symbols, self.affected, self.check]

    async def definition(self, target: _Target) -> str:
        """Where native code binds a Python name, once for each overload."""
        parsed = await self._target_on_disk(target)
        found = await _result(self._navigator.definition(parsed))
        return await self._answer(parsed, self._text.places(found), _BY_TARGET)

    async def implementation(self, target: _Target) -> str:
        """The native functions that do a Python name's work, CPU first, and then the device kernels they launch."""
        parsed = await self._target_on_disk(target)
        found = await _result(self._navigator.implementation(parsed))
        return await self._answer(parsed, self._text.places(found), _BY_TARGET)

    async def references(self, target: _Target, under: _Under = None) -> str:
        """The Python uses of a binding, or of the native function behind one. Aliases are followed."""
        parsed, is_wanted = await self._target_on_disk(target), self._within(under)
        found = await _result(self._navigator.references(parsed))
        if found and not any(map(is_wanted, found)):
            return f"None of its {len(found)} uses is under {under}."
        return await self._answer(parsed, self._text.places(filter(is_wanted, found)), _BY_FOLDER, UNUSED)

    async def trace(
        self,
        target: _Target,
        depth: _Depth = None,
        backend: Annotated[str, Field(description="Only the code of this backend, such as `cpu`.")] = "",
        backward: Annotated[bool, Field(description="Follow the derivatives, down to the backward kernels.")] = False,
    ) -> str:
        """The way down from a Python function or layer, through wrappers, bindings and ops, to its kernels.

        Only ways that end in a kernel, an op or a vendor's library are shown, the main one first. A `gap` is a call
        that cannot be followed. Where there is no such way, a `depth` shows the native calls instead.
        """
        parsed = await self._target_on_disk(target)
        steps = await _result(self._navigator.trace(parsed, depth, backend, backward))
        if backward and not steps and await _result(self._navigator.trace(parsed)):
            return f"Nothing found. {NO_DERIVATIVE}"
        notes = [f"Note: {note}." for note in notes_on(steps, backend)]
        return await self._answer(parsed, [*notes, *self._text.tree(steps)], f"{_BY_DEPTH} Or name a `backend`.")

    async def callers(self, target: _Target, depth: _Depth = None) -> str:
        """The way up from a native function, a kernel or a binding, through Python wrappers, to the tests."""
        parsed = await self._target_on_disk(target)
        steps = await _result(self._navigator.callers(parsed, depth))
        return await self._answer(parsed, self._text.tree(steps), _BY_DEPTH)

    async def explain(self, target: _Target) -> str:
        """How far a name resolves, why it has no answer, and what would help."""
        explanation = await _result(self._navigator.explain(await self._target_on_disk(target)))
        return fitted(explanation.sentences, _BY_TARGET)

    async def symbols(self, query: Annotated[str, Field(description="Such as `fire`, `Shelf.add` or `shadd`.")]) -> str:
        """Search the project's bindings by a part of their Python or native name. The best 200 at most, best first."""
        await self._look_at_disk()
        found = await wrap_future(self._navigator.symbols(query))
        return fitted(self._text.symbols(found), "Give a longer `query`.") or "No binding has such a name."

    async def affected(self, since: Annotated[str, Field(description="A git revision.")] = "HEAD") -> str:
        """The test files that reach the functions changed since a revision, uncommitted changes included.

        The nearest come first. Run these first; it is no proof that the others are safe.
        """
        await self._look_at_disk()
        try:
            found = await wrap_future(await asyncio.to_thread(self._navigator.affected, since))
        except NoChanges as error:
            raise ToolError(as_unicode(str(error))) from None
        tests = list(self._text.tests(found)) or [f"No test is seen to reach a change since {since}."]
        lost = [why_unplaced(change, self._root) for change in found.lost]
        if len(lost) > _MOST_LOST:
            lost[_MOST_LOST:] = [f"{len(lost) - _MOST_LOST} more changes cannot be followed."]
        return fitted([*lost, *tests], "The nearest are shown; `bindnav affected` in a shell prints all.")

    async def check(
        self,
        select: Annotated[str, Field(description="Rules, or `default`, `recommended` or `all`, with commas.")] = "",
        under: _Under = None,
    ) -> str:
        """Find breaks between Python and its bindings: missing names, wrong arguments, stale stubs.

        Run it after changing a binding. Without `select`, it runs the project's rules or else the recommended ones. On
        a very large project the first run takes minutes. Its first line says what was not checked.
        """
        names, is_wanted = _rule_names(select), self._within(under)
        await self._look_at_disk()
        rules = rules_in_force(await wrap_future(self._navigator.settings()), "recommended", names)
        everywhere = await wrap_future(self._navigator.check(rules))
        found = [each for each in everywhere if is_wanted(each.location)]
        count = f"{len(found)} under {under}, and {len(everywhere) - len(found)} elsewhere" if under else len(found)
        summary = f"Findings: {count}; {how_much_judged(await wrap_future(self._navigator.coverage()))}."
        return fitted([summary, *self._text.problems(found)], "Narrow it with `under` or `select`.")

    async def _look_at_disk(self) -> None:
        """A watcher would report too late: an agent asks right after it has written."""
        self._navigator.disk_changed()
        if errors := await wrap_future(self._navigator.settings_errors()):
            raise ToolError(as_unicode("\n".join(errors)))

    async def _target_on_disk(self, target: str) -> Target:
        """With the disk as it is now."""
        await self._look_at_disk()
        try:
            return parse_target(target, self._root)
        except BadTarget as error:
            raise ToolError(str(error)) from None

    async def _answer(self, target: Target, lines: Iterable[str], to_narrow: str, reason_if_bound: str = "") -> str:
        if text := fitted(list(lines), to_narrow):
            return text
        explanation = await _result(self._navigator.explain(target))
        return fitted([f"Nothing found. {why_nothing(explanation, reason_if_bound)}"], to_narrow)

    def _within(self, under: str | None) -> Callable[[Location], bool]:
        folder = os.path.normpath(os.path.join(self._root, under or ""))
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

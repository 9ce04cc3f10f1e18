"""Changes to a binding's parameters that break a known call. They are made and judged without bindnav.

A change is made to each list that spells the parameters, and Python's own `inspect.Signature` says whether a call
still fits.
"""

from __future__ import annotations

import ast
import functools
import inspect
import json
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import corpora
import regex
from spellings import ADDED, Listing, Parameter, Spelling, read, spelling_of


class Call(NamedTuple):
    file: str
    count: int
    keywords: tuple[str, ...]


class Change(NamedTuple):
    corpus: str
    name: str
    convention: str
    kind: str
    texts: dict[Path, str]
    broken: list[Call]


def breaking_changes(corpus: str) -> Iterator[list[Change]]:
    """For each binding with one overload and a direct call, the changes that break such a call."""
    root, calls = corpora.HOME / corpus, defaultdict(list)
    for case in map(json.loads, (corpora.CASES / f"{corpus}.jsonl").open()):
        if len(case["bindings"]) == 1 and case["reach"] != "instance" and (call := call_at(root, case)):
            body = tuple(next(iter(case.get("bodies") or ()), ()))
            calls[case["name"], tuple(case["bindings"][0]), body].append(call)
    for (name, binding, body), known in sorted(calls.items()):
        if spelling := spelling_of(root, name, binding, body):
            known = [call for call in known if fits(spelling.parameters, call)]
            changes = [
                Change(corpus, name, spelling.convention, kind, texts, broken)
                for kind, parameters, texts in changed(spelling, known)
                if (broken := [call for call in known if not fits(parameters, call)])
            ]
            if changes:
                yield changes


def call_at(root: Path, case: dict) -> Call | None:
    for node in calls_in(root / case["file"]):
        end = node.func.end_lineno, node.func.end_col_offset
        spreads = any(isinstance(each, ast.Starred) for each in node.args) or not all(k.arg for k in node.keywords)
        if end == (case["line"], case["column"] + len(case["name"])) and not spreads:
            return Call(case["file"], len(node.args), tuple(each.arg for each in node.keywords))
    return None


@functools.cache
def calls_in(file: Path) -> list[ast.Call]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return [node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.Call)]
    except SyntaxError:  # Cython
        return []


def fits(parameters: list[Parameter], call: Call) -> bool:
    kind, empty = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.empty
    listed = [
        inspect.Parameter(each.name or f"_{number}", kind, default=None if each.is_optional else empty)
        for number, each in enumerate(parameters)
    ]
    try:
        inspect.Signature(listed).bind(*range(call.count), **dict.fromkeys(call.keywords))
    except (TypeError, ValueError):
        return False
    return True


def changed(spelling: Spelling, calls: list[Call]) -> Iterator[tuple[str, list[Parameter], dict[Path, str]]]:
    """A required parameter added at the front, the last one dropped, and one that a call names renamed."""
    parameters, listings = spelling.parameters, spelling.listings
    yield "add", [Parameter(ADDED, False), *parameters], rewritten(listings, lambda each: [each.new, *each.items])
    if parameters and all(len(each.items) == len(parameters) for each in listings):
        yield "drop", parameters[:-1], rewritten(listings, lambda each: each.items[:-1])
    if old := next((keyword for call in calls for keyword in call.keywords), None):
        renamed = [each._replace(name=f"{old}_renamed") if each.name == old else each for each in parameters]
        word = regex.compile(rf"\b{old}\b")
        yield "rename", renamed, rewritten(listings, lambda each: [word.sub(f"{old}_renamed", i) for i in each.items])


def rewritten(listings: list[Listing], change) -> dict[Path, str]:
    texts = {each.file: read(each.file) for each in listings}
    for each in sorted(listings, key=lambda each: -each.start):
        before, after = each.separator.join(each.items), each.separator.join(change(each))
        head, tail = texts[each.file][: each.start], texts[each.file][each.start + len(before) :]
        if not after and each.separator:
            head, tail = (head.removesuffix(","), tail) if head.endswith(",") else (head, tail.removeprefix(","))
        texts[each.file] = head + ("" if before else each.lead) + after + tail
    return texts

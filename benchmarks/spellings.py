"""Where a binding spells its parameters: in parallel lists, such as a lambda's and its `py::arg`s."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import NamedTuple

import regex

ADDED = "added"
BRACKETED = r"(?P<nest>[(\[{](?:[^()\[\]{}\"]++|\"(?:\\.|[^\"\\])*+\"|(?&nest))*+[)\]}])"
ITEM = regex.compile(rf'(?:{BRACKETED}|(?P<angle><(?:[^<>;]++|(?&angle))*+>)|"(?:\\.|[^"\\])*+"|[^,])++')
UNIT = regex.compile(r"\([^()]*\)|e?[A-Za-z][!&#*]?")  # of a format: `i`, `s#`, `O!`, `(ii)`
PARSE = regex.compile(r'PyArg_ParseTuple\(\s*\w+,\s*"(?P<format>[^":;]*)[^"]*"\s*[,)]')
NAMED = regex.compile(r'\s*(?:\w+::arg\("(?P<name>\w+)"\)|"(?P<name>\w+)"_a)')  # py::arg("glaze"), "glaze"_a


class Listing(NamedTuple):
    """A list in a file, of which `items` stand for the parameters. `new` is the item for one more."""

    file: Path
    start: int
    items: list[str]
    new: str
    separator: str = ","
    lead: str = ""  # what an empty list needs before its first item


class Parameter(NamedTuple):
    name: str  # empty if it can be given only by position
    is_optional: bool


class Spelling(NamedTuple):
    convention: str
    parameters: list[Parameter]
    listings: list[Listing]


@functools.cache
def read(file: Path) -> str:
    return file.read_bytes().decode("latin-1")


def offset_of(file: Path, line: int) -> int:
    return sum(len(each) + 1 for each in read(file).split("\n")[: line - 1])


def bracket_after(file: Path, start: int, lead: str, new: str, skipped: int = 0) -> Listing | None:
    """The list in the bracket that follows `lead`, without its first items."""
    found = regex.compile(rf"{lead}\s*(?P<all>{BRACKETED})").search(read(file), start, start + 6000)
    if found is None:
        return None
    items = [
        item for item in ITEM.finditer(read(file), found.start("all") + 1, found.end("all") - 1) if item[0].strip()
    ]
    if len(items) > skipped:
        return Listing(file, items[skipped].start(), [item[0] for item in items[skipped:]], new)
    return Listing(file, items[-1].end() if items else found.end("all") - 1, [], new, lead="," if items else "")


def spelling_of(root: Path, name: str, binding: tuple, body: tuple) -> Spelling | None:
    """None where the parameters are written in a way that this script cannot change."""
    file = root / binding[0]
    start = offset_of(file, binding[1])
    line = read(file)[start:].partition("\n")[0]
    function = (root / body[0], offset_of(root / body[0], body[1])) if body else None
    if file.suffix in (".pyx", ".pxi"):
        return of_cython(file, start, name) if regex.search(rf"def (?!class ).*\b{name}\(", line) else None
    if file.suffix == ".rs":
        return of_pyo3(*function) if function and "struct " not in line else None
    if regex.search(r"\bdef(_static)?\(", line):
        return of_pybind(root, file, start, function)
    if regex.match(rf'\s*{{\s*"{name}"', line):
        return of_format(*function) if function else None
    if regex.search(rf"\b{name}\(", line) and (listings := of_c_function(root, file, start, name)):
        return Spelling("ctypes", [Parameter("", False)] * len(listings[0].items), listings)
    return None


def of_cython(file: Path, start: int, name: str) -> Spelling | None:
    listing = bracket_after(file, start, name, ADDED)
    if listing is None or any(regex.match(r"\s*(\*|/|self\b)", item) or "#" in item for item in listing.items):
        return None
    declared = [regex.sub(r"(?s)=.*|\w+ None|(?<=\w): .*", "", item) for item in listing.items]  # `int count`
    names = [regex.findall(r"\w+", each)[-1] for each in declared]
    parameters = [Parameter(name, "=" in item) for name, item in zip(names, listing.items, strict=True)]
    return Spelling("Cython", parameters, [listing])


def of_pyo3(file: Path, start: int) -> Spelling | None:
    lead, new = r"fn \w+(?:<[^(]*>)?", f"{ADDED}: i64"
    whole = bracket_after(file, start, lead, new)
    implicit = [item for item in whole.items if regex.search(r"\bPython\b|PyType|\bself\b", item)] if whole else []
    if whole is None or whole.items[: len(implicit)] != implicit:
        return None
    listings = [bracket_after(file, start, lead, new, len(implicit))]
    attributes = max(read(file).rfind(end, 0, start) for end in ("}\n", ";\n"))
    if regex.search(r"\bsignature\s*=", read(file)[attributes:start]):
        listings.append(bracket_after(file, attributes, r"\bsignature\s*=", ADDED))
    if any(regex.match(r"\s*[*/]", item) for item in listings[-1].items):
        return None
    parameters = [Parameter(regex.search(r"(?!mut\b)\b\w+", item)[0], "=" in item) for item in listings[-1].items]
    return Spelling("PyO3", parameters, listings)


def of_format(file: Path, start: int) -> Spelling | None:
    end = read(file).find("\n}", start)
    call = PARSE.search(read(file), start, end)
    if call is None or read(file).count("PyArg_Parse", start, end) > 1:
        return None
    required, _, optional = call["format"].partition("|")
    parameters = [Parameter("", False) for _ in UNIT.findall(required)]
    parameters += [Parameter("", True) for _ in UNIT.findall(optional)]
    units = Listing(file, call.start("format"), regex.findall(rf"\|?(?:{UNIT.pattern})", call["format"]), "O", "")
    addresses = bracket_after(file, call.start(), "PyArg_ParseTuple", f"&{ADDED}", 2)
    return Spelling("C API", parameters, [units, addresses]) if "".join(units.items) == call["format"] else None


def of_pybind(root: Path, file: Path, start: int, function: tuple[Path, int] | None) -> Spelling | None:
    call = bracket_after(file, start, r"\bdef(?:_static)?", "")
    if call is None or len(call.items) < 2 or regex.search(r"kw_only|pos_only|::(kw)?args\b", ",".join(call.items)):
        return None
    if call.items[1].strip().startswith("["):
        listings = [bracket_after(file, call.start, r"\[[&=]?\]", f"int {ADDED}")]
    elif (pointer := regex.fullmatch(r"\s*&?(?:\w+::)*(\w+)\s*", call.items[1])) and function:
        listings = of_c_function(root, *function, pointer[1])
    else:
        return None
    named = [number for number, item in enumerate(call.items) if NAMED.match(item)]
    if not listings or None in listings or (named and named[-1] - named[0] + 1 != len(listings[0].items)):
        return None
    if not named:
        return Spelling("pybind11, nanobind", [Parameter("", False)] * len(listings[0].items), listings)
    items = call.items[named[0] : named[-1] + 1]
    at = call.start + sum(len(item) + 1 for item in call.items[: named[0]])
    new = NAMED.match(items[0])[0].replace(f'"{NAMED.match(items[0])["name"]}"', f'"{ADDED}"')
    parameters = [Parameter(NAMED.match(item)["name"], "=" in item) for item in items]
    return Spelling("pybind11, nanobind", parameters, [*listings, Listing(file, at, items, new)])


def of_c_function(root: Path, file: Path, start: int, name: str) -> list[Listing]:
    """The function at that place, and its declarations in headers."""
    own = bracket_after(file, start, rf"\b{name}", f"int {ADDED}")
    if own is None or [item.strip() for item in own.items] == ["void"]:
        return []
    declaration = regex.compile(rf"(?m)^[\w:<>,*& ]*(?<!return)[ *&](?P<name>{name})\s*{BRACKETED}\s*;")
    others = [
        bracket_after(header, found.start("name"), name, own.new)
        for header in sorted([*root.rglob("*.h"), *root.rglob("*.hpp")])
        if name in read(header)
        for found in declaration.finditer(read(header))
    ]
    return [own, *(each for each in others if each[:2] != own[:2] and len(each.items) == len(own.items))]

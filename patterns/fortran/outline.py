"""The routines of a Fortran file, and their calls. Each is named by its symbol: `fire_` for `FIRE`."""

from collections.abc import Iterator

from ..expression import pattern
from ..outline import CallSite, Function, Outline
from ..text import Span
from .source import FortranSource, Unit, symbol_of

_CALL = pattern(r"""(?i)
    (?<! % ) \b (?: (?P<call> call ) [ \t]++ (?P<name> \w++ ) (?! [ \t]*+ % )   # call fire
                  | (?P<name> [a-z]\w*+ ) (?= [ \t]*+ \( ) )                    # heat(
""")
_NO_FUNCTIONS = frozenset(
    """if elseif while do case select where write read open close format allocate deallocate dimension intent parameter
    real integer complex logical character precision type class result bind abs min max sqrt size mod""".split()
)


def outline(source: FortranSource) -> Outline:
    in_file, functions, calls = source.written.span, list[Function](), dict[int, list[CallSite]]()
    inner: dict[Span, list[Span]] = {}
    for unit in source.units:
        inner.setdefault(unit.around[-1].span if unit.around else (0, 0), []).append(unit.extent)
    for unit in source.units:
        if unit.is_routine and all(each.kind != "interface" for each in unit.around):
            is_contained = any(each.is_routine or each.kind == "program" for each in unit.around)
            opening, body, extent = unit.span[1], (unit.span[1], unit.extent[1]), in_file(*unit.extent)
            # It takes no overloads to tell apart, and C gives it hidden arguments.
            functions.append(
                Function(unit.symbol, in_file(*unit.span), opening, body, "", "...", is_contained, extent=extent)
            )
            calls[opening] = list(_calls(source, unit, inner.get(unit.span, [])))
    return Outline(functions, [], [], calls=calls)


def _calls(source: FortranSource, routine: Unit, inner: list[Span]) -> Iterator[CallSite]:
    """Each once. Those of the units inside it are their own."""
    edges = [routine.span[1], *(edge for extent in inner for edge in extent), routine.extent[1]]
    seen = {*_NO_FUNCTIONS, *routine.arguments, routine.name}
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        for found in _CALL.finditer(source.code, start, end):
            if (name := found["name"].lower()) not in seen:
                seen.add(name)
                at, _ = source.written.span(*found.span("name"))
                yield CallSite(symbol_of(name), at, "function" if found["call"] else "subscript")

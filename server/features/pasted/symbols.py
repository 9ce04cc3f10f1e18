"""A function's symbol, in the spellings of compilers, debuggers and profilers."""

from typing import NamedTuple

from ....patterns.expression import Match, pattern

_MANGLED = pattern(r"""
      (?<! \w ) _? (?P<symbol> _[ZR] [\w$.]{3,}+ ) (?: @ [\w@.]++ )?      # _ZN4kiln4fireEi@plt
    | (?<! \S ) (?P<symbol> \? [\w?@$]*? @@ [\w?@$]++ )                   # ?fire@kiln@@YAXH@Z
""")
_RUST_HASH = pattern(r"::h [0-9a-f]{16} \b | \[ [0-9a-f]{8,16} \]")
_RUST_ESCAPES = {
    "$LT$": "<",
    "$GT$": ">",
    "$RF$": "&",
    "$C$": ",",
    "$u20$": " ",
    "$u7b$": "{",
    "$u7d$": "}",
    "..": "::",
}
# `<kiln::Shelf as Trait>::size` and `kiln::<impl Trait for Shelf>::size` are methods of `Shelf`.
_RUST_IMPL = pattern(r"""
    (?: ^ _? | (?<= \s ) | [\w:]*+ (?<= :: ) ) < (?: impl \s (?: [^<>]*? \s for \s )? )? &? (?P<type> [\w:]++ )
    (?P<arguments> < (?: [^<>]++ | (?&arguments) )*+ > )? (?: \s as \s (?: [^<>]++ | (?&arguments) )++ )? > (?= :: )
""")
_NOISE = pattern(r"""
      (?: \(anonymous[ ]namespace\) | <unnamed> | `anonymous[ ]namespace' | \{anonymous\} | _GLOBAL__N_\w++ ) ::
    | \[ abi: \w++ \] | \b decltype \s*+ (?P<group> \( (?: [^()]++ | (?&group) )*+ \) )
    | :: \{ \{? closure [^:]*+
""")
_TOKEN = pattern(r"""
      (?P<word> \b operator \s*+ (?: \(\) | \[\] | [-+*/%&|^<>=!~]{1,3} (?= [\s(<] | \Z ) ) | ~? [^\W\d] \w*+ )
    | :: | \S
""")
_CLOSING = {"(": ")", "<": ">", "[": "]", "{": "}"}


class Named(NamedTuple):
    """A qualified name without its template arguments, inside so many lists of those."""

    name: str
    depth: int
    parameters: str | None = None  # if it is a function around a lambda


class Symbol(NamedTuple):
    name: str
    parameters: str | None  # as they are printed
    template_arguments: tuple[Named, ...]  # the names among them, in their order
    rest: str  # what follows the name and the parameters


def demangled(text: str) -> str:
    """With each mangled symbol in it written out."""
    if not _MANGLED.search(text):
        return text
    import pycxxfilt  # here, since few questions need it

    def written_out(found: Match) -> str:
        try:
            return _without_escapes(pycxxfilt.demangle(found["symbol"]) or found[0])
        except ValueError:  # it is cut off, or is a mere word such as `_ZERO_COPY`
            return found[0]

    return _MANGLED.sub(written_out, text)


def read_symbol(text: str) -> Symbol | None:
    """Of `void kiln::heat<4, Glaze<float>>(float*)`, which may be cut off. The last name before a `(` counts."""
    text = _RUST_IMPL.sub(r"\g<type>", _NOISE.sub("", _RUST_HASH.sub("", text)))
    names: list[Named] = []
    growing = [-1]  # for each depth of template arguments, the index of the name that a `::` would go on with
    at, is_joined = 0, False
    while token := _TOKEN.search(text, at):
        at, sign, depth = token.end(), token[0], len(growing) - 1
        if token["word"] and is_joined and growing[-1] >= 0:
            names[growing[-1]] = Named(f"{names[growing[-1]].name}::{sign.replace(' ', '')}", depth)
        elif token["word"]:
            growing[-1] = len(names)
            names.append(Named(sign.replace(" ", ""), depth))
        elif sign == "<":
            growing.append(-1)
        elif sign == ">" and depth:
            growing.pop()
        elif sign == "(" and not depth:
            end = _group_end(text, token.start())
            return _symbol(names, growing[0], text[at:end].removesuffix(")"), text[end:])
        elif sign in _CLOSING:  # a lambda, or the parameters of the function around one
            at = _group_end(text, token.start())
            if sign == "(" and growing[-1] >= 0:
                names[growing[-1]] = names[growing[-1]]._replace(parameters=text[token.end() : at - 1])
            growing[-1] = -1 if depth else growing[-1]
        elif sign not in ("::", "*", "&", ":") and not depth:
            return _symbol(names, growing[0], None, text[token.start() :])
        is_joined = sign == "::"
    return _symbol(names, growing[0], None, "")


def _symbol(names: list[Named], index: int, parameters: str | None, rest: str) -> Symbol | None:
    """The names before that at `index` are of the result's type."""
    if index < 0:
        return None
    return Symbol(names[index].name, parameters, tuple(each for each in names[index:] if each.depth), rest)


def _group_end(text: str, start: int) -> int:
    opening, depth = text[start], 0
    for at in range(start, len(text)):
        depth += (text[at] == opening) - (text[at] == _CLOSING[opening])
        if not depth:
            return at + 1
    return len(text)


def _without_escapes(name: str) -> str:
    """Rust's older mangling is that of C++, with its own signs spelled out."""
    for escape, sign in _RUST_ESCAPES.items() if "$" in name else ():
        name = name.replace(escape, sign)
    return name

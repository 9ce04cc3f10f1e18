"""Blank what is not code, with lengths kept, so that offsets stay true and dead text never matches."""

from typing import NamedTuple

from ..expression import pattern
from ..text import Span, without_conflict_marks

_AS_QUOTES = bytes.maketrans(b"'/", b'""')
_COMMENT = pattern(r"""
      (?: // (?: [^\n\\]++ | \\.? )*+ (?: \s++ (?=//) )?+ )++     # line comments in a row; a backslash continues one
    | /\* (?: [^*]++ | \*(?!/) )*+ (?: \*/ )?                     # a block comment, perhaps never closed
""")
_STRING = pattern(r"""
      " (?<= \b (?:u8|[uUL])? R" )                                # R"fence(a raw string)fence"
        (?P<fence> [^\s()\\]{0,16} ) \( .*? (?: \) (?P=fence) " | \Z )
    | " (?: [^"\\\n]++ | \\. )*+ "?                               # "a string", which ends with its line at the latest
""")
_CHARACTER = pattern(r"' (?<! \b \d \w{0,20} ' ) (?: [^'\\\n] | \\. ){1,10}+ '")  # 'c', but not the mark in 1'000
_LEXEMES = {"/": _COMMENT, '"': _STRING, "'": _CHARACTER}
# `#define FIRE 1`, with the lines that a backslash joins to it.
_DIRECTIVE = pattern(r"\# [ \t]*+ (?P<name> \w*+ ) (?P<rest> (?: [^\n\\]++ | \\[ \t]*+\n | \\ )*+ )")
_LAST_DEFINE = pattern(r"(?r) \b define \b")
_BLANKED_STRING = pattern(r'"[ ]*+"')
_BRACKET = pattern(r"[(){}]")
_CONSTANT_CONDITIONS = {"0": False, "(0)": False, "false": False, "1": True, "(1)": True, "true": True}


class Directive(NamedTuple):
    """A live `#define` or `#undef`. `text` follows that word, and has its strings but no comments."""

    name: str
    start: int
    text: str


class Masked(NamedTuple):
    code: str
    directives: list[Directive]


class _Conditional:
    """An open `#if`. Every arm counts unless a constant condition rules it out."""

    def __init__(self, enclosing_live: bool) -> None:
        self.live = enclosing_live
        self._settled = not enclosing_live  # no further arm can be live
        self._live_arms = 0
        self._first_piece = 0

    def begin_arm(self, condition: str, pieces: list[str]) -> None:
        holds = _CONSTANT_CONDITIONS.get(condition.strip())
        self.live = not self._settled and holds is not False
        self._settled = self._settled or holds is True
        self._first_piece = len(pieces)
        if self.live:
            self._live_arms += 1

    def end_arm(self, pieces: list[str]) -> None:
        """Where each arm opens or closes the same bracket, only the first arm may do so."""
        if self.live and self._live_arms > 1:
            pieces[self._first_piece :] = [_balanced("".join(pieces[self._first_piece :]))]


def mask(text: str) -> Masked:
    """Comments, directives and `#if 0` blocks become spaces. So does what stands between a string's quotes."""
    code = without_lexemes(without_conflict_marks(text))
    pieces: list[str] = []
    directives: list[Directive] = []
    conditionals: list[_Conditional] = []
    done, live = 0, True
    for directive in _DIRECTIVE.finditer(code):
        start, end = directive.span()
        pieces += code[done:start] if live else " " * (start - done), " " * (end - start)
        done = end
        name = directive["name"]
        if name in ("define", "undef") and live:
            directives.append(Directive(name, start, _with_strings(text, code, *directive.span("rest"))))
        elif name in ("if", "ifdef", "ifndef"):
            conditionals.append(_Conditional(live))
            conditionals[-1].begin_arm(directive["rest"], pieces)
        elif name.startswith("el") and conditionals:
            conditionals[-1].end_arm(pieces)
            conditionals[-1].begin_arm(directive["rest"], pieces)
        elif name == "endif" and conditionals:
            conditionals.pop().end_arm(pieces)
        live = not conditionals or conditionals[-1].live
    pieces.append(code[done:] if live else " " * (len(code) - done))
    return Masked("".join(pieces), directives)


def definitions(text: str) -> list[Directive]:
    """The live `#define`s. Most headers have theirs at the top, so only that part is masked where it can be."""
    last = _LAST_DEFINE.search(text)
    if last is None:
        return []
    blank_line = text.find("\n\n", last.end())
    masked = mask(text if blank_line < 0 else text[: blank_line + 2])
    is_cut_in_comment = blank_line >= 0 and not masked.code.endswith("\n")
    directives = mask(text).directives if is_cut_in_comment else masked.directives
    return [directive for directive in directives if directive.name == "define"]


def strings(text: str) -> list[Span]:
    return [(found.start() + 1, found.end() - 1) for found in _BLANKED_STRING.finditer(mask(text).code)]


def blank_string(string: str) -> str:
    return '"' + " " * (len(string) - 2) + '"' if len(string) > 1 else " "


def without_lexemes(text: str) -> str:
    """Comments become spaces, strings keep only their quotes, and a character such as `'{'` becomes a number."""
    # With all three ways to begin a lexeme made one byte, `find` skips the rest far faster than an expression does.
    next_start = text.encode("ascii", "replace").translate(_AS_QUOTES).find
    pieces: list[str] = []
    done, at = 0, next_start(b'"')
    while at >= 0:
        first = text[at]
        lexeme = _LEXEMES[first].match(text, at)
        if lexeme is None:
            at = next_start(b'"', at + 1)
            continue
        pieces.append(text[done:at])
        done = lexeme.end()
        if first == '"':
            pieces.append(blank_string(text[at:done]))
        else:
            pieces.append(("0" if first == "'" else " ") * (done - at))
        at = next_start(b'"', done)
    pieces.append(text[done:])
    return "".join(pieces)


def _with_strings(text: str, code: str, start: int, end: int) -> str:
    """This part of `code` on one line, with its strings put back from `text`."""
    parts = code[start:end].split('"')
    for number, part in enumerate(parts):
        is_between_quotes = number % 2 == 1
        if is_between_quotes:
            parts[number] = text[start : start + len(part)]
        start += len(part) + 1
    return '"'.join(parts).replace("\\\n", " ")


def _balanced(arm: str) -> str:
    """`arm` with spaces for the brackets that have no partner in it."""
    if arm.count("{") == arm.count("}") and arm.count("(") == arm.count(")"):
        return arm
    unmatched: list[int] = []
    for bracket in _BRACKET.finditer(arm):
        if unmatched and arm[unmatched[-1]] + bracket[0] in ("()", "{}"):
            unmatched.pop()
        else:
            unmatched.append(bracket.start())
    characters = list(arm)
    for at in unmatched:
        characters[at] = " "
    return "".join(characters)

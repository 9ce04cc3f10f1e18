"""Blank what is not code, with lengths kept, so that offsets stay true and dead text never matches."""

from typing import NamedTuple

from ..expression import Match, pattern
from ..text import without_conflict_marks

_LEXEME = pattern(r"""
    (?= ["'/] ) (?:
      / (?: / (?: [^\n\\]++ | \\.? )*+  |  \* .*? (?: \*/ | \Z ) )
    | " (?: (?<= \b (?:u8|[uUL])? R" ) (?P<fence> [^\s()\\]{0,16} ) \( .*? (?: \) (?P=fence) " | \Z )
          | (?: [^"\\\n]++ | \\. )*+ "? )
    | ' (?<! \b \d \w{0,20} ' ) (?: [^'\\\n] | \\. ){1,10}+ '
    )
""")
_DIRECTIVE = pattern(r"\# [ \t]*+ (?P<name> \w*+ ) (?P<rest> (?: [^\n\\]++ | \\[ \t]*+\n | \\ )*+ )")
_BRACKET = pattern(r"[(){}]")
_CONSTANT = {"0": False, "(0)": False, "false": False, "1": True, "(1)": True, "true": True}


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
        self.settled = not enclosing_live
        self.live = enclosing_live
        self.live_arms = 0
        self.first_piece = 0

    def begin_arm(self, condition: bool | None, piece: int) -> None:
        self.live = not self.settled and condition is not False
        self.settled = self.settled or condition is True
        self.live_arms += self.live
        self.first_piece = piece


def mask(text: str) -> Masked:
    """Comments, directives and `#if 0` blocks become spaces. So does what stands between a string's quotes."""
    code = _LEXEME.sub(_blank_lexeme, without_conflict_marks(text))
    pieces: list[str] = []
    directives: list[Directive] = []
    conditionals: list[_Conditional] = []
    done = 0
    for directive in _DIRECTIVE.finditer(code):
        start, end = directive.span()
        live = not conditionals or conditionals[-1].live
        pieces += code[done:start] if live else " " * (start - done), " " * (end - start)
        done = end
        name = directive["name"]
        if name in ("define", "undef"):
            if live:
                directives.append(Directive(name, start, _with_strings(text, code, *directive.span("rest"))))
        elif name in ("if", "ifdef", "ifndef"):
            conditionals.append(_Conditional(live))
            conditionals[-1].begin_arm(_CONSTANT.get(directive["rest"].strip()), len(pieces))
        elif name.startswith(("el", "endif")) and conditionals:
            conditional = conditionals[-1]
            if conditional.live and conditional.live_arms > 1:
                pieces[conditional.first_piece :] = [_balanced("".join(pieces[conditional.first_piece :]))]
            if name == "endif":
                conditionals.pop()
            else:
                conditional.begin_arm(_CONSTANT.get(directive["rest"].strip()), len(pieces))
    pieces.append(code[done:] if not conditionals or conditionals[-1].live else " " * (len(code) - done))
    return Masked("".join(pieces), directives)


def blank_string(string: str) -> str:
    return '"' + " " * (len(string) - 2) + '"' if len(string) > 1 else " "


def _blank_lexeme(lexeme: Match) -> str:
    text = lexeme[0]
    return blank_string(text) if text[0] == '"' else "0" * len(text) if text[0] == "'" else " " * len(text)


def _with_strings(text: str, code: str, start: int, end: int) -> str:
    parts = code[start:end].split('"')
    for number, part in enumerate(parts):
        parts[number] = text[start : start + len(part)] if number % 2 else part
        start += len(part) + 1
    return '"'.join(parts).replace("\\\n", " ")


def _balanced(arm: str) -> str:
    """Where each arm of an `#if` opens or closes the same bracket, only the first arm may do so."""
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

"""A file's lines without their comments, to tell whether two versions differ in code."""

from .expression import Match, pattern
from .languages import CPP, CYTHON, PYTHON, RUST, language_of
from .python.blocks import STRING

# A comment that a compiler or a build reads is none: `/**begin repeat`, `# cython: boundscheck=False`.
_IN_C = pattern(r"""
      (?P<comment> // (?: [^\n\\]++ | \\.? )*+ | /\* (?! \* (?: begin | end ) [ ] repeat ) .*? (?: \*/ | \Z ) )
    | R" (?P<fence> [^\s()\\]{0,16} ) \( .*? (?: \) (?P=fence) " | \Z )
    | " (?: [^"\\\n]++ | \\. )*+ "? | ' (?: [^'\\\n] | \\. ) '
""")
_IN_RUST = pattern(r"""
      (?P<comment> // [^\n]*+ | /\* .*? (?: \*/ | \Z ) )
    | r (?P<fence> \#*+ ) " .*? (?: " (?P=fence) | \Z )
    | " (?: [^"\\]++ | \\. )*+ "? | ' (?: [^'\\\n] | \\. ) '
""")
_IN_PYTHON = pattern(rf"(?P<comment> \# (?! [ ]*+ (?: cython | distutils ) : ) [^\n]*+ ) | {STRING}")
_COMMENT_OR_STRING = {CPP: _IN_C, RUST: _IN_RUST, CYTHON: _IN_PYTHON, PYTHON: _IN_PYTHON}


def code_lines(path: str, text: str) -> list[str]:
    """One for each line of the text. It is empty if the line has no code, and never in the middle of a string."""
    if language := language_of(path):
        text = _COMMENT_OR_STRING[language].sub(_as_code, text)
    return [line.rstrip() for line in text.split("\n")]


def _as_code(lexeme: Match) -> str:
    return "\n" * lexeme[0].count("\n") if lexeme["comment"] else lexeme[0].replace("\n", "\\\n")

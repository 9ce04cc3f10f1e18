"""A notebook's cell as plain Python, with its lines and columns kept."""

from functools import lru_cache

from ..expression import pattern, skip
from .blocks import STRING
from .summary import running_on

_TAKE_PYTHON = r"(?: timeit | time | prun | capture | debug | memit | lprun | mprun ) \b"
_CELL_MAGIC = pattern(rf"\s*+ %% (?! {_TAKE_PYTHON} ) \w")  # `%%bash`, under which the cell is not Python
# `%timeit -n 10 -o `, before the statement that it runs
_BEFORE_STATEMENT = pattern(rf"""
    %%?+ (?! capture ) {_TAKE_PYTHON} (?: [ ]++ - (?: [nrplsfTD] [ ]*+ [!-~]++ | [-a-z]++ ) )*+ [ ]++ (?= \S )
""")
# `%load_ext x`, `names = !ls` and `?torch.mm`, each with the lines that `\` joins to it; or `torch.mm??`
_MAGIC_LINE = pattern(r"""
    [ \t]*+ (?: \w [\w.,\[\] ]*+ = [ ]*+ )? (?P<magic> [%!?] (?: \\\n | [^\n] )*+ )
  | [ \t]*+ [\w.]++ (?P<question> \?{1,2} ) [ \t]*+ (?= \n | \Z )
""")
# Up to where the next statement may begin: the `% x` that starts a line within brackets is no magic.
_LOGICAL_LINE = pattern(rf"""
    (?: [^\n()\[\]{{}}"'\#\\]++ | {STRING} | \# [^\n]*+ | \\ .
      | (?P<brackets> [(\[{{] (?: [^()\[\]{{}}"'\#]++ | {STRING} | \# [^\n]*+ | (?&brackets) )*+ [)\]}}] )
    )*+ [^\n]*+ \n?
""")
_STRING_OR_COMMENT = pattern(rf"{STRING} | \# [^\n]*+")
_INDENT = pattern(r"[ \t]*+")
_NOT_A_LINE_END = pattern(r"[^\n]")


@lru_cache(maxsize=1024)  # a key in one cell leaves the others as they are
def as_python(cell: str) -> str:
    """Without IPython's magics and shell lines, and without an unfinished end."""
    if _CELL_MAGIC.match(cell):
        return blanked(cell)
    pieces: list[str] = []
    at = 0
    while at < len(cell):
        pieces.append(_line_at(cell, at))
        at += len(pieces[-1])
    return _finished(_without_open_string("".join(pieces)))


def _line_at(cell: str, at: int) -> str:
    line = _MAGIC_LINE.match(cell, at)
    if line is None:
        logical = _LOGICAL_LINE.match(cell, at)
        return logical[0] if logical else cell[at:]
    if line["question"]:
        return line[0].replace("?", " ")
    return cell[at : line.start("magic")] + _in_place_of(line["magic"])


def _in_place_of(magic: str) -> str:
    """`_` for `%pwd`, and `_;    fire()` for `%time fire()`. The name keeps a block from being empty."""
    if head := _BEFORE_STATEMENT.match(magic):
        return "_;".ljust(head.end()) + magic[head.end() :]
    return "_" + blanked(magic[1:])


def _without_open_string(cell: str) -> str:
    """Three quotes that are not closed yet would run on into the next cells. They match as an empty string here."""
    for found in _STRING_OR_COMMENT.finditer(cell):
        if found[0] in ('""', "''") and cell.startswith(found[0][0], found.end()):
            return cell[: found.end()] + blanked(cell[found.end() :])
    return cell


def _finished(cell: str) -> str:
    """An error in the last statement, such as `fire(` or `kiln.`, would run on into the next cells."""
    error = running_on(cell)
    if error is None:
        return cell
    statement, fault = error
    line_start = cell.rfind("\n", 0, fault) + 1
    without_line = _cut_at(cell, skip(_INDENT, cell, line_start, len(cell)))
    return _cut_at(cell, statement) if running_on(without_line) else without_line


def _cut_at(cell: str, at: int) -> str:
    rest = blanked(cell[at:])
    return cell[:at] + (f"_{rest[1:]}" if rest.startswith(" ") else rest)


def blanked(text: str) -> str:
    return _NOT_A_LINE_END.sub(" ", text)

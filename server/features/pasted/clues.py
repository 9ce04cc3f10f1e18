"""What each line of a pasted text says of a place in the code."""

from typing import NamedTuple

from ....patterns.expression import Match, pattern
from ...workspace.kinds import is_read
from .symbols import Symbol, demangled, read_symbol

_LONGEST_LINE = 20_000  # characters; a kernel's name may have several thousand
_MOST_LINES = 300  # at each end: a native backtrace begins with its innermost frame, and Python's ends with it

_PYTHON_FRAME = pattern(
    r'File [ ] " (?P<file> [^"]++ ) ", [ ] line [ ] (?P<line> \d{1,9} ) (?: , [ ] in [ ] (?P<function> \S++ ) )?'
)
_FILE = r"(?P<file> {0} \. [A-Za-z][\w+]{{0,5}} ) \"? (?: : (?P<line> \d{{1,9}} ) | \( (?P<line> \d{{1,9}} ) \) )"
_ONLY_PLACE = pattern(_FILE.format(r"[^\n:\"]*? (?: : [\\/] [^\n:\"]*? )?") + r"(?: : (?P<column> \d{1,9} ) )? :?")
_PLACE = pattern(r"(?<! [^\s\"'(\[=] )" + _FILE.format(r"[^\s\"'()\[=]+?") + r"(?: : (?P<column> \d{1,9} ) )?")
# What stands before the function in a frame
_FRAME = pattern(r"""
    [\s*]*+
    (?: (?: frame [ ] )? \# \d++ :? \s++ (?: 0x \w++ \s++ (?: in \s++ )? )? (?: [\w.+-]++ ` )?
                                                                # gdb, lldb, c10, sanitizers
      | \d++ : \s++ (?: 0x \w++ [ ] - [ ] )?                    # Rust
      | \d++ \s++ \S++ \s++ 0x \w++ \s++                        # macOS
      | (?: \[ \w++ \] [ ] )* \S*? (?: \.so [.\d]*+ | / [\w.-]++ ) \( (?= \w )  # backtrace_symbols
      | =+ \w*+ =* \s++ (?: at | by ) [ ] (?: 0x \w++ (?: : | [ ] in ) [ ] )?   # Valgrind, compute-sanitizer
      | Exception [ ] raised [ ] from [ ]
      | [\d.]++ % \s [^\[]*+ \[ [.k] \] \s++                    # perf
      | [\w:]++ (?<= :: \w++ : ) [ ] (?= \w++ $ ) )                # a profiler's `engine::evaluate: FireBackward0`
""")
_AFTER_FUNCTION = pattern(
    r"\s (?: at | from | in ) \s .* | \s*+ \+ \s*+ (?: 0x | \d ) .* | \s \[ (?: 0x | with | clone ) .*"
)
_END_OF_SYMBOL = pattern(
    r"(?: [\s&]++ | const \b | volatile \b | noexcept \b | \.{3} | … )*+ (?: (?: :: | \[ | \(\. ) .* )?"
)
_LIKE_CODE = pattern(r"[(<] | ::")
# After the place in `fire.cu:12: heat_rows: block: [0,0,0], thread: [1,0,0] Assertion `i < n` failed.`
_ASSERTION = pattern(r"""
    : \s*+ (?P<function> .*? ) (?: \s \[ with [ ] .*? )? (?: : [ ] block: .*? | : ) \s*+
    (?: Device-side [ ] )? [Aa]ssertion [ ] [`'] (?P<condition> .* ) [`'] [ ] failed
""")


class Clue(NamedTuple):
    """Lines and columns count from 1, and 0 is none."""

    file: str = ""
    line: int = 0
    column: int = 0
    symbol: Symbol | None = None
    function: str = ""  # of a frame in Python
    condition: str = ""  # of an assertion that has failed


class Pasted(NamedTuple):
    """A text that is no plain name. Its `clues` are in the order in which to try them. The rest is `prose`."""

    text: str
    prose: str
    clues: tuple[Clue, ...]


def read_pasted(text: str) -> Pasted:
    """Of a Python traceback the last frame counts, and of any other the first."""
    prose: list[str] = []
    native: list[Clue] = []
    in_python: list[Clue] = []
    for line in _lines_of(text):
        if frame := _PYTHON_FRAME.search(line):
            in_python.append(Clue(frame["file"], int(frame["line"]), function=frame["function"] or ""))
            continue
        if clue := _clue_in(demangled(line)):
            native.append(clue)
        is_only_clue = clue and (clue.condition or clue.symbol or _FRAME.match(line) or _ONLY_PLACE.fullmatch(line))
        if not is_only_clue:
            prose.append(line)
    return Pasted(" ".join(_lines_of(text)), " ".join(prose), (*native, *reversed(in_python)))


def _lines_of(text: str) -> list[str]:
    lines = [line.strip()[:_LONGEST_LINE] for line in text.splitlines() if line.strip()]
    return lines[:_MOST_LINES] + lines[_MOST_LINES:][-_MOST_LINES:]


def _clue_in(line: str) -> Clue | None:
    frame = _FRAME.match(line)
    place = _place_in(line, may_be_whole_line=frame is None)
    clue = Clue(place["file"], int(place["line"]), int(place["column"] or 0)) if place else Clue()
    if place and (assertion := _ASSERTION.match(line, place.end())):
        return clue._replace(symbol=read_symbol(assertion["function"]), condition=assertion["condition"])
    if frame:
        function = line[frame.end() : place.start() if place and place.start() >= frame.end() else None]
        clue = clue._replace(symbol=read_symbol(_AFTER_FUNCTION.sub("", function)))
    elif not place and (symbol := read_symbol(_AFTER_FUNCTION.sub("", line))) and _is_all_symbol(line, symbol):
        clue = clue._replace(symbol=symbol)
    return clue if clue.file or clue.symbol else None


def _place_in(line: str, may_be_whole_line: bool) -> Match | None:
    """Only a place that is the whole line may have spaces in its path."""
    whole = _ONLY_PLACE.fullmatch(line) if may_be_whole_line else None
    return next((each for each in (whole, *_PLACE.finditer(line)) if each and is_read(each["file"])), None)


def _is_all_symbol(line: str, symbol: Symbol) -> bool:
    """`void kiln::fire(int) const` is, and `fire(): the clay is wet` is a message."""
    is_one_word = len(line.split()) == 1
    return _END_OF_SYMBOL.fullmatch(symbol.rest) is not None and (is_one_word or _LIKE_CODE.search(line) is not None)

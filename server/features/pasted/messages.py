"""From an error's message, with its values filled in, to the statement that raises it."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ....patterns.expression import pattern
from ....patterns.languages import language_of
from ....patterns.needles import Needles
from ....patterns.text import Span
from ...project import Place, Project
from ...ranking import best

_MOST_FILES = 100  # with the most of the message's rare phrases, whose statements are compared with it
_MOST_PHRASES = 200
_FEWEST_LETTERS = 10  # of a statement's own, that the message must have
_LEAST_SHARE = 0.6  # of a statement's letters; the rest may be the other arm of a `?:`

MACRO = pattern(r"(?m) ^ [ \t]*+ \# [ \t]*+ define \b (?: \\ \r?+ \n | [^\n] )*+ \n")
_KIND_OF_ERROR = pattern(r"^ (?: [\w.]++ (?<= Error | Exception | Warning | what\(\) ) : \s*+ )++")
_PLACEHOLDER = pattern(
    r"% [-+#.\d*]*+ (?: hh? | ll? | [zjt] )? [A-Za-z] | (?<! \{ ) \{ [\w:.?\#<>]*+ \} | \\[nt] | \\\n"
)
_PAIR_OF_WORDS = pattern(r"\b (?= ( \w++ \W{1,4} \w++ ) )")
_ESCAPE = pattern(r"\\ (.) | % (%)")
_RAISES = pattern(r"(?i) check | throw | err | assert | enforce | raise | fail | warn | panic | exception | require")


class _Fit(NamedTuple):
    """Of a statement to the message. The first signal weighs most."""

    letters: int  # of its strings that the message has, less half of those that it lacks
    is_no_test: bool  # a test may expect the same words
    raises: bool  # unlike a comparison, or a line of a log


def raising(project: Project, prose: str) -> list[Place]:
    """Each place is the first of a statement's strings that the message has."""
    message = " ".join(_KIND_OF_ERROR.sub("", prose).split())
    fits = (each for path in _likely_files(project, message) for each in _fits_in(project, path, message))
    return [place for _, place in best(fits, lambda each: each[0])]


def _likely_files(project: Project, message: str) -> list[str]:
    """By the pairs of words that they share with it. A pair counts the more, the fewer files have it."""
    phrases = list(dict.fromkeys(_PAIR_OF_WORDS.findall(message)))[:_MOST_PHRASES]
    if not phrases:
        return []
    needles = Needles(phrases)
    held = {path: needles.found_in(project.sources.text(path)) for path in project.store.outlines.paths()}
    files_with = Counter(phrase for own in held.values() for phrase in own)
    weights = {path: sum(len(phrase) / files_with[phrase] for phrase in own) for path, own in held.items() if own}
    return sorted(sorted(weights, key=lambda path: -weights[path])[:_MOST_FILES])


def _fits_in(project: Project, path: str, message: str) -> Iterator[tuple[_Fit, Place]]:
    text = project.sources.text(path)
    for head, strings in _statements(path, text):
        found, total, at = list[tuple[int, Span]](), 0, 0
        for piece, span in ((part, each) for each in strings for part in _pieces(text[slice(*each)])):
            total += len(piece)
            if (start := message.find(piece, at)) >= 0:
                found.append((len(piece), span))
                at = start + len(piece) if len(piece) > 2 else at  # a comma may be found anywhere
            elif at < len(message) - _FEWEST_LETTERS and message[at:].strip() in piece:  # the message is cut off
                found.append((len(message) - at, span))
                total -= len(piece) - (len(message) - at)
                break
        letters = sum(length for length, _ in found)
        if letters >= max(_FEWEST_LETTERS, _LEAST_SHARE * total) and any(
            " " in text[slice(*span)].strip() for _, span in found
        ):
            fit = _Fit(
                letters - (total - letters) // 2, not project.store.listing.is_test(path), bool(_RAISES.search(head))
            )
            yield fit, Place(path, found[0][1])


def _statements(path: str, text: str) -> Iterator[tuple[str, list[Span]]]:
    """The strings of each, with the code before the first."""
    language = language_of(path)
    if not (language and language.strings and language.code):
        return
    text = MACRO.sub(lambda macro: macro[0].replace("#", " ")[:-1] + ";", text)  # each as a statement, in its place
    code, strings = language.code(text), list[Span]()
    for string in (*language.strings(text), (len(code), len(code))):
        if strings and (string[0] == len(code) or ";" in code[strings[-1][1] : string[0]]):
            first = strings[0][0]
            yield code[code.rfind(";", 0, first) + 1 : first], strings
            strings = []
        strings.append(string)


def _pieces(literal: str) -> Iterator[str]:
    """What stands between its placeholders."""
    for piece in _PLACEHOLDER.split(literal):
        if plain := " ".join(_ESCAPE.sub(lambda found: found[1] or found[2], piece).split()):
            yield plain

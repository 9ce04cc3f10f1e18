"""An earlier output of `check --format json`, and the findings that are new since."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Hashable

import msgspec

from ...navigator import Problem
from .reports import Report, report
from .terminal import UnusableInput


def load_baseline(path: str) -> list[Report]:
    try:
        with open(path, "rb") as file:
            return msgspec.convert(json.load(file), list[Report])
    except OSError as error:
        raise UnusableInput(f"{path}: it cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UnusableInput(f"{path}: this is not a whole output of `bindnav check --format json`: {error}") from None


def new_ones(problems: list[Problem], known: list[Report], root: str) -> list[Problem]:
    """Each known finding excuses one of today's, in the same file, wherever its line has moved.

    The two have messages of the same words or, since a later release may word it otherwise, the same rule and line
    of code.
    """
    new = {number: report(problem, os.path.abspath(root)) for number, problem in enumerate(problems)}
    for likeness in (_message_and_code, _words_of_message, _marked_code):
        known = _without_matches(new, known, likeness)
    return [problems[number] for number in new]


def _without_matches(
    new: dict[int, Report], known: list[Report], likeness: Callable[[Report], Hashable]
) -> list[Report]:
    """Takes the matched ones out of `new` too."""
    waiting: dict[Hashable, list[Report]] = defaultdict(list)
    for each in known:
        waiting[each.file, likeness(each)].append(each)
    for number, each in list(new.items()):
        if alike := waiting.get((each.file, likeness(each))):
            alike.pop()
            del new[number]
    return [each for alike in waiting.values() for each in alike]


def _message_and_code(finding: Report) -> tuple[str, str]:
    return finding.message, _code(finding)


def _words_of_message(finding: Report) -> tuple[str, ...]:
    return tuple(sorted(word.rstrip(":,;") for word in finding.message.split()))


def _code(finding: Report) -> str:
    return "".join(finding.text.split())


def _marked_code(finding: Report) -> tuple[str, str, str]:
    """A finding in a file that is gone has no line, and only its message tells it from others."""
    return finding.rule, _code(finding) or finding.message, finding.text[finding.column - 1 : finding.end_column - 1]

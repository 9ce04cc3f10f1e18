"""The findings of `check` in SARIF 2.1.0, with all that GitHub's code scanning asks for."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote

from ... import VERSION
from ...navigator import RULES, Location, Problem, relative_to

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def sarif(problems: list[Problem], top: str) -> dict[str, object]:
    """The paths start at `top`."""
    tool = {"driver": {"name": "bindnav", "version": VERSION, "rules": list(map(_rule, RULES))}}
    results = [_result(problem, top, mark) for problem, mark in zip(problems, _fingerprints(problems), strict=True)]
    run = {"tool": tool, "columnKind": "unicodeCodePoints", "results": results}
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(name: str) -> dict[str, object]:
    rule = RULES[name]
    return {
        "id": name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.summary},
        "help": {"text": f"{rule.summary} {rule.remedy}"},
    }


def _result(problem: Problem, top: str, fingerprint: str) -> dict[str, object]:
    result: dict[str, object] = {
        "ruleId": problem.rule,
        "level": "error",
        "message": {"text": problem.message.replace("[", "\\[").replace("]", "\\]")},  # brackets would make a link
        "locations": [_location(problem.location, top)],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    }
    if other := problem.other_side:
        result["relatedLocations"] = [_location(other, top) | {"id": 1, "message": {"text": other.label}}]
    return result


def _location(at: Location, top: str) -> dict[str, object]:
    file = {"uri": quote(os.fsencode(relative_to(at.path, top))), "uriBaseId": "%SRCROOT%"}
    start = {"startLine": at.line + 1, "startColumn": at.column + 1}
    region = start | {"endLine": at.end_line + 1, "endColumn": at.end_column + 1}
    return {"physicalLocation": {"artifactLocation": file, "region": region}}


def _fingerprints(problems: list[Problem]) -> Iterator[str]:
    """Each stays the same when its line moves or is indented. Equal ones in a file are numbered."""
    seen = Counter[tuple[str, str]]()
    for rule, message, at, *_ in problems:
        line = "".join(at.text.split()) or message  # a finding in a file that is gone has no line
        digest = hashlib.sha256(ascii((rule, line)).encode()).hexdigest()[:16]
        seen[at.path, digest] += 1
        yield f"{digest}:{seen[at.path, digest]}"

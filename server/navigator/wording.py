"""What the front ends word alike."""

from collections.abc import Sequence

from ..bindings.backends import backend_named
from ..checks.coverage import Coverage
from ..features.affected import LostChange
from ..paths import shown
from .answers import Explanation, Location, TraceStep

UNUSED = "It is bound, and no Python code here uses it."
NO_DERIVATIVE = "No derivative is seen on the ways down from it."
_MOST_NAMED = 3  # things of one kind in a sentence
_LONGEST_LINE = 200  # characters of a quoted line; generated code has lines of megabytes


def heading_of(step: TraceStep) -> str:
    return step.backend if step.kind == "implementation" and step.backend else step.kind


def remark_on(step: TraceStep) -> str:
    """`(a guess)`, `(shown elsewhere)` or `… down to fire`; as a rule, empty."""
    cuts = {"": "", "repeated": "(shown elsewhere)", "more": f"… down to {step.leads_to}" if step.leads_to else "…"}
    remarks = (
        step.cause and f"(not followed: {step.cause})",
        step.alike and f"(one of {step.alike + 1} specialisations)",
        step.is_backward and "(in its backward pass)",
        step.is_guess and "(a guess)",
        cuts[step.cut],
    )
    return " ".join(remark for remark in remarks if remark)


def marks_of(step: TraceStep) -> dict[str, object]:
    """The keys that a step has in JSON only where they say something."""
    marks: dict[str, object] = {
        "guess": step.is_guess,
        "cut": step.cut,
        "leads_to": step.leads_to,
        "cause": step.cause,
        "specialisations": step.alike and step.alike + 1,
        "backward": step.is_backward,
        "lacks_source": step.lacks_source,
    }
    return {key: value for key, value in marks.items() if value} | ({} if step.url is None else {"url": step.url})


def notes_on(steps: Sequence[TraceStep], backend: str) -> list[str]:
    """What a trace lacks: the source of a package, or anything for the backend that it was narrowed to."""
    every = list(steps)
    for step in every:
        every += step.children
    packages = dict.fromkeys(step.lacks_source for step in every if step.lacks_source)
    notes = [
        f"{name} is here as a wheel; `bindnav fetch {name}` adds its native functions and kernels" for name in packages
    ]
    if every and not any(backend_named(backend).lower() in step.backend.lower() for step in every):
        others = "; trace again with no backend to see which there are"
        notes.append(f"nothing here is for the backend {backend} in particular{others}")
    return notes


def source_line(location: Location) -> str:
    return location.text.strip()[:_LONGEST_LINE]


def why_nothing(explanation: Explanation, reason_if_bound: str = "") -> str:
    return reason_if_bound if reason_if_bound and explanation.is_bound else " ".join(explanation.sentences[:2])


def why_unplaced(change: LostChange, root: str) -> str:
    path, line, cause, tests = change
    where = shown(path, root) if line is None else f"{shown(path, root)}:{line + 1}"
    outcome = f"the list is widened to {counted(tests, 'test file')}" if tests else "no test is seen to import it"
    return f"{where}: {cause}, {'so' if tests else 'and'} {outcome}"


def how_much_checked(coverage: Coverage) -> str:
    """It never calls the check complete, since text cannot show all that a program does."""
    if coverage.checked or coverage.unchecked:
        line = f"missing names were checked in {counted(len(coverage.checked), 'native module')}"
    else:
        line = "no native module was found under this root, so no missing name can be reported"
    left_out = {
        "native module": list(coverage.unchecked),
        "skipped file": list(coverage.skipped),
        "vendored folder": coverage.vendored,
    }
    parts = [f"{counted(len(names), noun)} ({_first_few(names)})" for noun, names in left_out.items() if names]
    return f"{line}. Not checked: {'; '.join(parts)}. `bindnav status` says why" if parts else line


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _first_few(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (", …" if len(names) > _MOST_NAMED else "")

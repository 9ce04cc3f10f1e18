"""How every front end words a step of a tree."""

from .answers import TraceStep


def heading_of(step: TraceStep) -> str:
    return step.backend if step.kind == "implementation" and step.backend else step.kind


def remark_on(step: TraceStep) -> str:
    """`(a guess)`, `(shown elsewhere)` or `… down to fire`; as a rule, empty."""
    cuts = {"": "", "repeated": "(shown elsewhere)", "more": f"… down to {step.leads_to}" if step.leads_to else "…"}
    return " ".join(filter(None, ("(a guess)" if step.is_guess else "", cuts[step.cut])))


def marks_of(step: TraceStep) -> dict[str, object]:
    """The keys that a step has in JSON only where they say something."""
    marks: dict[str, object] = {"guess": step.is_guess, "cut": step.cut, "leads_to": step.leads_to}
    return {key: value for key, value in marks.items() if value} | ({} if step.url is None else {"url": step.url})

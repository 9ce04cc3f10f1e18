"""`bindnav check`: which rules run, and what is said at the end."""

import sys
from collections.abc import Collection

import click

from ...navigator import RULES, Coverage, how_much_checked, rules_in_force, rules_named
from . import baselines, dumps, output, reports
from .session import session
from .terminal import printable


def check(
    root: str, format_: str, against: str | None, baseline: str | None, select: tuple[str, ...], ignore: tuple[str, ...]
) -> None:
    selected, ignored = _names(select, "--select"), _names(ignore, "--ignore")
    _require_file(against, "--against", "a dump")
    _require_file(baseline, "--baseline", "an earlier output")
    _require_dump(against, set(selected) - rules_named(ignored))
    earlier = dumps.load_dump(against) if against else None
    known = baselines.load_baseline(baseline) if baseline else []
    with session(root) as navigator:
        rules = rules_in_force(navigator.settings().result(), "default", selected, ignored)
        found = navigator.check(rules, earlier).result()
        coverage = navigator.coverage().result()
    problems = baselines.new_ones(found, known, root)
    output.write(reports.formatted(problems, root, format_))
    click.echo(printable(f"bindnav: {_summary(coverage, len(found) - len(problems))}"), err=True)
    sys.exit(1 if problems else 0)


def _names(lists: tuple[str, ...], option: str) -> list[str]:
    names = [name.strip() for listed in lists for name in listed.split(",")]
    try:
        rules_named(names)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint=option) from None
    return names


def _require_file(path: str | None, option: str, what: str) -> None:
    if path == "":  # as from a variable that is not set
        raise click.BadParameter(f"it is empty, and must name {what}", param_hint=option)


def _require_dump(against: str | None, names: Collection[str]) -> None:
    """A comparison that was asked for must not pass for want of anything to compare with."""
    comparing = sorted(name for name in names if name in RULES and RULES[name].needs_dump)
    if comparing and against is None:
        raise click.BadParameter(f"`{comparing[0]}` needs an earlier dump; give --against", param_hint="--select")


def _summary(coverage: Coverage, in_baseline: int) -> str:
    line = how_much_checked(coverage)
    return f"{line}. The baseline hides {in_baseline} of the findings." if in_baseline else f"{line}."

"""The commands. Each imports what it needs, so that `serve` and `--help` start quickly."""

import gc
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from .. import VERSION

if TYPE_CHECKING:
    from ..features.cursor import Subject
    from ..project import Place, Project

_FOLDER = click.Path(exists=True, file_okay=False)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="bindnav")
def main() -> None:
    """Jump between Python and the C, C++ or CUDA behind it, with no build.

    TARGET is a dotted name (torch.nn.functional.gelu), an op (aten::gelu) or FILE:LINE:COLUMN.

    The exit status is 0 if something was found, 1 if nothing was, and 2 for a wrong call or unusable input.
    """


@main.command()
@click.option("--stdio", is_flag=True, help="The default, and the only transport. Some editors pass it.")
def serve(stdio: bool) -> None:
    """Run the language server on standard input and output."""
    # The protocol gets descriptors of its own, which no stray print and no child process can touch.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    gc.set_threshold(
        50_000
    )  # most of what is allocated lives long, and the default would go through it again and again
    from ..lsp.requests import server

    server.start_io(requests, replies)
    server.leave()


def query(function: Callable[..., None]) -> click.Command:
    options: list[Callable[[Any], Any]] = [
        click.option("--json", "as_json", is_flag=True, help="Print JSON."),
        click.option("--root", type=_FOLDER, default=".", help="The project's top folder.  [default: .]"),
        click.argument("target"),
    ]
    for option in options:
        function = option(function)
    return main.command()(function)


@query
def definition(target: str, root: str, as_json: bool) -> None:
    """Show where TARGET is bound."""
    from ..features import jumps

    _list_places(target, root, as_json, jumps.definition)


@query
def implementation(target: str, root: str, as_json: bool) -> None:
    """Show the functions that do TARGET's work."""
    from ..features import jumps

    _list_places(target, root, as_json, jumps.implementation)


@query
def references(target: str, root: str, as_json: bool) -> None:
    """Show the Python uses of TARGET, which may be a C++ function's position."""
    from ..features import references

    _list_places(
        target, root, as_json, lambda project, subject: sorted(p for ps in references.of(project, subject) for p in ps)
    )


@query
def trace(target: str, root: str, as_json: bool) -> None:
    """Show the whole way from TARGET to its kernels, as a tree."""
    from ..features.trace import trace
    from . import output

    def answer(project: "Project", subject: "Subject") -> tuple[bytes, bool]:
        steps = trace(project, subject)
        if as_json:
            return output.as_json([output.tree_record(project, step) for step in steps]), bool(steps)
        return output.as_text([target, *output.tree_lines(project, steps)] if steps else []), bool(steps)

    _answer(target, root, answer)


@main.command()
@click.argument("target")
@click.option("--root", type=_FOLDER, default=".", help="The project's top folder.  [default: .]")
def explain(target: str, root: str) -> None:
    """Say how far TARGET resolves, and what would help."""
    from ..features.explain import explain
    from . import output
    from .session import locate, session

    subject = locate(target, root)
    with session(root) as navigator:
        sentences, found = navigator.ask(
            lambda project: (explain(project, s := subject(project), target), bool(s.links))
        )
    output.write(output.as_text(map(output.printable, sentences)))
    sys.exit(0 if found else 1)


@main.command()
@click.argument("root", type=_FOLDER, default=".")
def status(root: str) -> None:
    """Show the roots, the settings, the bindings by convention, skipped files and the cache."""
    from ..features.status import status
    from . import output
    from .session import session

    with session(root) as navigator:
        output.write(output.as_text(output.status_lines(navigator.ask(status), navigator.workspace.cache.path)))


@main.command()
@click.argument("root", type=_FOLDER, default=".")
@click.option("--format", "format_", type=click.Choice(["json", "ctags"]), default="json", show_default=True)
@click.option("-o", "--output", "file", metavar="FILE", help="Write to FILE instead of standard output.")
@click.option(
    "--brief", is_flag=True, help="Leave out implementations and uses. Much quicker, and enough for --against."
)
def dump(root: str, format_: str, file: str | None, brief: bool) -> None:
    """Write every binding under ROOT, with its implementations and uses."""
    from ..features.dump import dump
    from ..workspace.workspace import JOBS
    from . import output, reports
    from .session import session

    whole = format_ == "json" and not brief
    with session(root) as navigator:
        navigator.ask(lambda project: project.index.require(*JOBS if whole else ()))
        dumped = navigator.ask(lambda project: dump(project, whole, whole))
    output.write(output.as_json(dumped) if format_ == "json" else reports.ctags(dumped), file)


@main.command()
@click.argument("root", type=_FOLDER, default=".")
@click.option(
    "--format", "format_", type=click.Choice(["text", "json", "github", "sarif"]), default="text", show_default=True
)
@click.option("--against", metavar="DUMP", help="Also report what was removed or changed since this dump.")
@click.option(
    "--select",
    metavar="RULES",
    multiple=True,
    help="Run these rules, separated by commas. `default` and `all` are sets.",
)
@click.option("--ignore", metavar="RULES", multiple=True, help="Leave these rules out.")
def check(root: str, format_: str, against: str | None, select: tuple[str, ...], ignore: tuple[str, ...]) -> None:
    """Find breaks between Python and its bindings. Exits with 1 if there are any.

    \b
    The default rules are missing-binding, stale-stub and missing-implementation,
    and with --against, removed-binding and changed-schema.
    The others are unused-binding and missing-stub.
    """
    from ..checks.run import check
    from ..workspace.workspace import JOBS
    from . import output, reports
    from .session import session

    rules = _rules(select or ("default",), "--select") - _rules(ignore, "--ignore")
    earlier = reports.load_dump(against) if against else None
    with session(root) as navigator:
        navigator.ask(lambda project: project.index.require(*JOBS))
        found = navigator.ask(lambda project: [reports.report(project, f) for f in check(project, rules, earlier)])
    output.write(reports.CHECK_FORMATS[format_](found))
    sys.exit(1 if found else 0)


def _rules(lists: tuple[str, ...], option: str) -> set[str]:
    from ..checks.findings import DEFAULT_RULES, RULES

    sets = {"default": set(DEFAULT_RULES), "all": set(RULES)} | {name: {name} for name in RULES}
    names = [name.strip() for listed in lists for name in listed.split(",")]
    if unknown := [name for name in names if name not in sets]:
        raise click.BadParameter(f"there is no rule `{unknown[0]}`; choose from {', '.join(sets)}", param_hint=option)
    return {rule for name in names for rule in sets[name]}


def _list_places(target: str, root: str, as_json: bool, feature: "Callable[[Project, Subject], list[Place]]") -> None:
    from . import output

    def answer(project: "Project", subject: "Subject") -> tuple[bytes, bool]:
        places = feature(project, subject)
        if as_json:
            return output.as_json([output.place_record(project, place) for place in places]), bool(places)
        return output.as_text([output.place_line(project, place) for place in places]), bool(places)

    _answer(target, root, answer)


def _answer(target: str, root: str, answer: "Callable[[Project, Subject], tuple[bytes, bool]]") -> None:
    from ..features.explain import explain
    from . import output
    from .session import locate, session

    subject = locate(target, root)
    with session(root) as navigator:
        data, found = navigator.ask(lambda project: answer(project, subject(project)))
        output.write(data)
        if not found:
            reasons = navigator.ask(lambda project: explain(project, subject(project), target))
            click.echo(output.printable(" ".join(("bindnav: nothing found.", *reasons[:2]))), err=True)
            sys.exit(1)

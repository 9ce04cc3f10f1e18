"""The commands. Each imports what it needs, so that `serve` and `--help` start quickly."""

import gc
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import click

from ... import VERSION
from .exits import Commands
from .terminal import UnusableInput, printable

if TYPE_CHECKING:
    from concurrent.futures import Future

    from ...navigator import Location, Navigator, Target, TraceStep

T = TypeVar("T")
Ask: TypeAlias = "Callable[[Navigator, Target], Future[list[T]]]"

_FOLDER = click.Path(exists=True, file_okay=False)
_DEPTH = "Show all down to this many levels, and not just what fits a screen or two."
_NEEDS_EXTRA = (
    "this command needs the extra `bindnav[mcp]`, with version 2 of the package `mcp`. In a clone of bindnav, run"
    " `pipx install --force '.[mcp]'`, or `{python} -m pip install '.[mcp]'`."
)
_root_option = click.option("--root", type=_FOLDER, default=".", help="The project's top folder.  [default: .]")


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="bindnav")
def main() -> None:
    """Jump between Python and the C, C++, CUDA, Cython or Rust behind it, with no build.

    TARGET is a dotted name (torch.nn.functional.gelu), an op (aten::gelu), FILE:LINE[:COLUMN], or what a profiler, a
    debugger or an error has printed.

    The exit status is 0 if something was found, 1 if nothing was, 2 for a wrong call or any failure, and 130 after
    Ctrl-C.
    """
    # Most of what is allocated lives long, and the default would go through it again and again.
    gc.set_threshold(100_000)


@main.command()
@click.option("--stdio", is_flag=True, help="The default, and the only transport. Some editors pass it.")
def serve(stdio: bool) -> None:
    """Run the language server on standard input and output."""
    from ..lsp.start import serve

    serve()


@main.command()
@click.option("--root", type=_FOLDER, help="The project's top folder.  [default: the client's roots, or .]")
def mcp(root: str | None) -> None:
    """Answer coding agents over the Model Context Protocol, on standard input and output."""
    try:
        from ..mcp.start import serve
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != "mcp":
            raise
        raise UnusableInput(_NEEDS_EXTRA.format(python=sys.executable)) from None
    serve(root)


def query(function: Callable[..., None]) -> click.Command:
    options: list[Callable[[Any], Any]] = [
        click.option("--json", "as_json", is_flag=True, help="Print JSON."),
        _root_option,
        click.argument("target"),
    ]
    for option in options:
        function = option(function)
    return main.command()(function)


@query
def definition(target: str, root: str, as_json: bool) -> None:
    """Show where TARGET is bound."""
    _list_places(target, root, as_json, lambda navigator, parsed: navigator.definition(parsed))


@query
def implementation(target: str, root: str, as_json: bool) -> None:
    """Show the functions that do TARGET's work."""
    _list_places(target, root, as_json, lambda navigator, parsed: navigator.implementation(parsed))


@query
def references(target: str, root: str, as_json: bool) -> None:
    """Show the Python uses of TARGET, which may be a native function's position."""
    from ...navigator import UNUSED

    _list_places(target, root, as_json, lambda navigator, parsed: navigator.references(parsed), UNUSED)


@query
@click.option("--depth", type=click.IntRange(min=1), metavar="N", help=_DEPTH)
@click.option("--backend", metavar="NAME", default="", help="Show only the code of this backend, such as cpu.")
@click.option("--backward", is_flag=True, help="Follow the derivatives down to their kernels.")
def trace(target: str, root: str, as_json: bool, depth: int | None, backend: str, backward: bool) -> None:
    """Show the whole way from TARGET down to its kernels, as a tree."""
    from ...navigator import NO_DERIVATIVE, notes_on

    def ask(navigator: "Navigator", parsed: "Target") -> "Future[list[TraceStep]]":
        steps = navigator.trace(parsed, depth, backend, backward)
        if backward and not steps.result() and navigator.trace(parsed).result():
            click.echo(f"bindnav: nothing found. {NO_DERIVATIVE}", err=True)
            sys.exit(1)
        return steps

    steps = _show_tree(target, root, as_json, ask)
    for note in notes_on(steps, backend):
        click.echo(printable(f"bindnav: {note}."), err=True)


@query
@click.option("--depth", type=click.IntRange(min=1), metavar="N", help=_DEPTH)
def callers(target: str, root: str, as_json: bool, depth: int | None) -> None:
    """Show the way from TARGET up through bindings and wrappers to the tests, as a tree."""
    _show_tree(target, root, as_json, lambda navigator, parsed: navigator.callers(parsed, depth))


@main.command()
@_root_option
@click.option(
    "--since",
    metavar="REV",
    default="HEAD",
    show_default=True,
    help="The revision to compare with.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the test functions, and the way to each.")
def affected(root: str, since: str, as_json: bool) -> None:
    """List the test files that reach the changed functions, the nearest first.

    Where a change cannot be followed, the tests of the modules that hold it come last. It is no proof that the others
    are safe.
    """
    from ...navigator import NoChanges, why_unplaced
    from . import output
    from .session import session

    printer = output.Printer(root)
    with session(root) as navigator:
        try:
            found = navigator.affected(since).result()
        except NoChanges as error:
            raise UnusableInput(str(error)) from None
    output.write(printer.tests_as_json(found) if as_json else printer.tests_as_text(found))
    for change in found.lost:
        click.echo(printable(f"bindnav: {why_unplaced(change, os.path.abspath(root))}"), err=True)
    if not found.tests:
        click.echo(
            printable(f"bindnav: no test under {os.path.abspath(root)} is seen to reach a change since {since}."),
            err=True,
        )
        sys.exit(1)


@main.command()
@click.argument("target")
@_root_option
def explain(target: str, root: str) -> None:
    """Say how far TARGET resolves, and what would help."""
    from . import output
    from .session import parse, session

    parsed = parse(target, root)
    with session(root) as navigator:
        explanation = navigator.explain(parsed).result()
    output.write(output.as_text(map(printable, explanation.sentences)))
    sys.exit(0 if explanation.is_bound else 1)


@main.command()
@click.argument("root", type=_FOLDER, default=".")
def status(root: str) -> None:
    """Show the roots, the settings, the environment, the bindings, what check leaves out, and the cache."""
    from . import output
    from .session import session

    with session(root) as navigator:
        lines = output.status_lines(navigator.status().result(), navigator.coverage().result(), navigator.cache_file)
        output.write(output.as_text(lines))


@main.command()
@click.argument("root", type=_FOLDER, default=".")
@click.option("--format", "format_", type=click.Choice(["json", "ctags"]), default="json", show_default=True)
@click.option("-o", "--output", "file", metavar="FILE", help="Write to FILE instead of standard output.")
@click.option(
    "--brief", is_flag=True, help="Leave out implementations and uses. Much quicker, and enough for --against."
)
def dump(root: str, format_: str, file: str | None, brief: bool) -> None:
    """Write every binding under ROOT, with its implementations and uses."""
    from . import dumps, output
    from .session import session

    with session(root) as navigator:
        dumped = navigator.dump(brief or format_ == "ctags").result()
    output.write(output.as_json(dumped) if format_ == "json" else dumps.ctags(dumped, root, file), file)


@main.command()
@click.argument("root", type=_FOLDER, default=".")
@click.option(
    "--format", "format_", type=click.Choice(["text", "json", "github", "sarif"]), default="text", show_default=True
)
@click.option("--against", metavar="DUMP", help="Also report what was removed or changed since this dump.")
@click.option("--baseline", metavar="FILE", help="Leave out the findings of this earlier `--format json` output.")
@click.option(
    "--select",
    metavar="RULES",
    multiple=True,
    help="Run these rules, separated by commas. `default`, `recommended` and `all` are sets.",
)
@click.option("--ignore", metavar="RULES", multiple=True, help="Leave these rules out.")
def check(
    root: str, format_: str, against: str | None, baseline: str | None, select: tuple[str, ...], ignore: tuple[str, ...]
) -> None:
    """Find breaks between Python and its bindings. Exits with 1 if there are any.

    \b
    default:      missing-binding, missing-attribute, call-mismatch,
                  missing-implementation, kernel-mismatch, format-mismatch,
                  flags-mismatch, stale-stub, missing-sentinel, missing-caster,
                  bound-too-early, undefined-function, struct-mismatch,
                  missing-restype, undeclared-function, declaration-mismatch
                  and launch-mismatch, and with --against, removed-binding,
                  changed-schema and changed-signature
    recommended:  also stub-mismatch, swapped-names, duplicate-binding,
                  misspelt-attribute and surplus-argument
    all:          also unused-binding and missing-stub
    """
    from . import checking

    checking.check(root, format_, against, baseline, select, ignore)


@main.command()
@click.argument("target")
@click.argument("name")
@_root_option
@click.option("--write", "writes", is_flag=True, help="Change the files: all of them, or none.")
def rename(target: str, name: str, root: str, writes: bool) -> None:
    """Print the diff that gives the binding TARGET the Python name NAME, wherever it is bound or surely used."""
    from . import renaming

    renaming.rename(target, name, root, writes)


@main.command()
@click.argument("modules", metavar="[MODULE]...", nargs=-1)
@_root_option
@click.option("-o", "--output", "folder", metavar="DIR", help="Write DIR/pkg/_core.pyi, and not beside the package.")
@click.option("--check", "checks", is_flag=True, help="Write nothing, and exit with 1 if a stub is out of date.")
def stubs(modules: tuple[str, ...], root: str, folder: str | None, checks: bool) -> None:
    """Write stubs for the project's native modules, or for those that are named, with no build."""
    from . import stubs

    if folder == "":  # as from a variable that is not set
        raise click.BadParameter("it is empty", param_hint="--output")
    stubs.update(modules, root, folder or "", writes=not checks)


@main.command()
@click.argument("packages", metavar="[PACKAGE]...", nargs=-1)
@_root_option
@click.option("--index-url", metavar="URL", default="", help="The index to ask, in place of the installer's.")
@click.option("--from", "origin", metavar="URL", help="A repository (URL or URL@REV), an archive or a folder.")
@click.option("--list", "lists", is_flag=True, help="List the fetched sources.")
@click.option("--remove", "removes", is_flag=True, help="Remove the sources of PACKAGE, or of PACKAGE==VERSION.")
def fetch(packages: tuple[str, ...], root: str, index_url: str, origin: str | None, lists: bool, removes: bool) -> None:
    """Download the source of installed packages, so that jumps lead into it.

    With no PACKAGE, that of the native packages which the project imports. `python` is the interpreter's own.
    """
    from . import sources

    if sum(map(bool, (lists, removes, origin or index_url))) > 1:
        raise click.UsageError("--list and --remove go with no other option.")
    if origin == "":  # as from a variable that is not set
        raise click.BadParameter("it is empty", param_hint="--from")
    if origin and len(packages) != 1:
        raise click.UsageError("--from needs exactly one PACKAGE.")
    if removes and not packages:
        raise click.UsageError("--remove needs a PACKAGE; --list shows which there are.")
    if lists:
        sources.show(packages)
    elif removes:
        sources.remove_all(packages)
    else:
        sources.fetch_all(packages, root, index_url, origin or "")


def _list_places(target: str, root: str, as_json: bool, ask: "Ask[Location]", reason_if_bound: str = "") -> None:
    from .output import Printer

    printer = Printer(root)
    _answer(target, root, ask, printer.as_json if as_json else printer.as_text, reason_if_bound)


def _show_tree(target: str, root: str, as_json: bool, ask: "Ask[TraceStep]") -> "list[TraceStep]":
    from .output import Printer

    printer = Printer(root)
    return _answer(target, root, ask, printer.tree_as_json if as_json else partial(printer.tree_as_text, target))


def _answer(
    target: str, root: str, ask: "Ask[T]", show: Callable[[list[T]], bytes], reason_if_bound: str = ""
) -> list[T]:
    from ...navigator import NoSuchFunction, why_nothing
    from . import output
    from .session import parse, session

    parsed = parse(target, root)
    with session(root) as navigator:
        try:
            found = ask(navigator, parsed).result()
            reason = "" if found else why_nothing(navigator.explain(parsed).result(), reason_if_bound)
        except NoSuchFunction as error:
            found, reason = list[T](), str(error)
        output.write(show(found))
        if not found:
            click.echo(printable(f"bindnav: nothing found. {reason}"), err=True)
            sys.exit(1)
    return found

"""The names that a language does not allow, or would not leave as they are."""

import keyword
from itertools import groupby

from ....patterns.languages import code_of, language_of, uses_bindings
from .changes import Change, Names, Refused, where
from .rename import Rename


def require_valid(names: Names) -> None:
    old, new = names
    if not (new.isascii() and new.isidentifier()):
        raise Refused(f"`{new}` is no valid name: give one word of ASCII letters, digits and underscores")
    if keyword.iskeyword(new):
        raise Refused(f"`{new}` is a keyword of Python")
    if special := next((name for name in names if name.startswith("__") and name.endswith("__")), None):
        raise Refused(f"Python itself gives `{special}` a meaning")
    if new == old:
        raise Refused(f"it is named `{new}` already")


def require_unmangled(rename: Rename, changes: list[Change]) -> None:
    """In `class Shelf`, Python reads `__fire` as `_Shelf__fire`."""
    if not rename.names.new.startswith("__"):
        return
    reason = f"Python makes another name of `{rename.names.new}` in a class"
    if rename.classes:
        raise Refused(f"{reason}, and this is a member of one")
    for path, (at, _), _ in changes:
        if uses_bindings(path) and any(scope.kind == "class" for scope in rename.resolver.chain(path, at)):
            raise Refused(f"{reason}, as at {where(rename.project, path, at)}")


def require_no_keyword(rename: Rename, changes: list[Change]) -> None:
    """A keyword does no harm in a string, which is where most conventions have the name."""
    new = rename.names.new
    for path, in_file in groupby(changes, key=lambda change: change.path):
        language = language_of(path)
        if not (language and language.is_keyword):
            continue
        code = code_of(path, rename.project.sources.text(path))
        for _, (at, end), _ in in_file:
            if code[at:end] == rename.names.old and language.is_keyword(new, code, at):
                place = where(rename.project, path, at)
                raise Refused(f"`{new}` is a keyword of {language.name}, and would be a name at {place}")

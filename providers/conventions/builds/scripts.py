"""CMake and Meson, whose commands both read `name(arguments)`."""

from collections.abc import Iterator

from ....patterns.expression import pattern
from ...facts import Target
from .sources import target_of

_COMMENT = pattern(r"""(?: "[^"\n]*+" | '[^'\n]*+' ) (*SKIP)(*FAIL) | \# [^\n]*+""")  # from a `#` outside strings
# (a, f(g(b)), c. The count bounds the work on a parenthesis that is never closed.
_ARGUMENTS = r"\( (?P<arguments> (?: [^()]++ | \( (?: [^()]++ | \( [^()]*+ \) )*+ \) ){0,2000}+ )"

_MESON_MODULE = pattern(rf"extension_module \s*+ {_ARGUMENTS}")
_MESON_NAME = pattern(r"""\s*+ ["'] (?P<name> [\w.]++ ) ["']""")  # '_core'
_MESON_FOLDER = pattern(r"subdir \s*+ : \s*+ '(?P<folder> [\w/]++ )'")  # subdir: 'kiln/clay'

_MESON_JOIN = pattern(r"join_paths \s*+ \( (?P<listed> [^()]*+ ) \)")  # join_paths('kiln', 'clay')
_MESON_SLASH = pattern(r"' \s*+ / \s*+ '")  # the middle of 'kiln' / 'clay'

_CMAKE_COMMAND = pattern(rf"""
    (?i) \b (?: (?P<makes_module> (?:pybind11|nanobind)_add_module | python3?_add_library )
              | install | set_target_properties | set_property ) \s*+ {_ARGUMENTS}
""")
# DESTINATION ${PREFIX}/kiln/clay
_CMAKE_FOLDER = pattern(r"""DESTINATION \s++ "? (?: \$\{\w++\}/ | \./ )? (?P<folder> [\w/]++ ) "? (?!\S)""")
_CMAKE_NAME = pattern(r"""\b OUTPUT_NAME \s++ "? (?P<name> \w++ )""")  # OUTPUT_NAME "_core"


def meson_targets(text: str) -> Iterator[Target]:
    for call in _MESON_MODULE.finditer(_COMMENT.sub("", text)):
        joined = _MESON_JOIN.sub(lambda parts: parts["listed"].replace(",", "/"), call["arguments"])
        arguments = _MESON_SLASH.sub("/", joined)
        if name := _MESON_NAME.match(arguments):
            installed = _MESON_FOLDER.search(arguments)
            yield _target(installed["folder"] if installed else "", name["name"], arguments)


def cmake_targets(text: str) -> Iterator[Target]:
    """Other commands say where a target is installed and what its file is called. Any of their words may be one."""
    modules: dict[str, str] = {}
    folders: dict[str, str] = {}
    names: dict[str, str] = {}
    for command in _CMAKE_COMMAND.finditer(_COMMENT.sub("", text)):
        arguments = command["arguments"]
        words = arguments.split()
        if command["makes_module"] and words:
            modules[words[0]] = arguments
        elif installed := _CMAKE_FOLDER.search(arguments):
            folders |= dict.fromkeys(words, installed["folder"])
        elif renamed := _CMAKE_NAME.search(arguments):
            names |= dict.fromkeys(words, renamed["name"])
    for target, arguments in modules.items():
        name = names.get(target, target)
        if name.isidentifier():
            yield _target(folders.get(target, ""), name, arguments)


def _target(folder: str, name: str, arguments: str) -> Target:
    packages = [part for part in folder.split("/") if part]
    return target_of(".".join([*packages, name]), arguments)

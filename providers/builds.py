"""Build files, for the package of an extension module and for a name that only the build gives it.

Extension("kiln._core", ["src/core.cpp"])                       # setup.py
pybind11_add_module(_core core.cpp)                             # CMakeLists.txt
install(TARGETS _core DESTINATION kiln)
py.extension_module('_core', 'core.cpp', subdir: 'kiln')        # meson.build
"""

from collections.abc import Iterator

from ..patterns.expression import pattern
from .facts import Target
from .files import TextFile
from .provider import Provider

_COMMENT = pattern(r"""(?: "[^"\n]*+" | '[^'\n]*+' ) (*SKIP)(*FAIL) | \# [^\n]*+""")
_ARGUMENTS = r"\( (?P<arguments> (?: [^()]++ | \( (?: [^()]++ | \( [^()]*+ \) )*+ \) ){0,2000}+ )"
_SETUP = pattern(rf"Extension \s*+ {_ARGUMENTS}")
_SETUP_NAME = pattern(r"""(?: \A | \b name \s*+ = ) \s*+ ["'] ([\w.]++) ["']""")
_MESON = pattern(rf"extension_module \s*+ {_ARGUMENTS}")
_MESON_PACKAGE = pattern(r"subdir \s*+ : \s*+ '([\w/]++)'")
_CMAKE = pattern(
    rf"""
    (?i) \b (?P<command> (?:pybind11|nanobind)_add_module | python3?_add_library | install |
    set_target_properties | set_property ) \s*+ {_ARGUMENTS}
    """
)
_CMAKE_PACKAGE = pattern(r"""DESTINATION \s++ "? (?: \$\{\w++\}/ | \./ )? ([\w/]++) "? (?!\S)""")
_CMAKE_NAME = pattern(r"""\b OUTPUT_NAME \s++ "? (\w++)""")
_SOURCE = pattern(r"(?<![\w/.*-]) /? ( [\w./*-]+ \. (?: c | cc | cpp | cxx | cu | mm | hip ) ) \b")


def scan(file: TextFile) -> Iterator[Target]:
    text = _COMMENT.sub("", file.text)
    if file.name == "CMakeLists.txt":
        yield from _cmake(text)
        return
    for call in (_SETUP if file.name == "setup.py" else _MESON).finditer(text):
        arguments = call["arguments"]
        if name := _SETUP_NAME.search(arguments):
            package = _MESON_PACKAGE.search(arguments)
            yield _target(package[1] if package else "", name[1], arguments)


def _cmake(text: str) -> Iterator[Target]:
    modules: dict[str, str] = {}
    packages: dict[str, str] = {}
    names: dict[str, str] = {}
    for call in _CMAKE.finditer(text):
        arguments = call["arguments"]
        words = arguments.split()
        if "add" in call["command"].lower() and words:
            modules[words[0]] = arguments
        elif package := _CMAKE_PACKAGE.search(arguments):
            packages |= dict.fromkeys(words, package[1])
        elif name := _CMAKE_NAME.search(arguments):
            names |= dict.fromkeys(words, name[1])
    for target, arguments in modules.items():
        if names.get(target, target).isidentifier():
            yield _target(packages.get(target, ""), names.get(target, target), arguments)


def _target(folder: str, name: str, arguments: str) -> Target:
    return Target(".".join([*filter(None, folder.split("/")), name]), tuple(_SOURCE.findall(arguments)))


PROVIDER = Provider(
    "build",
    ("Extension", "extension_module", "_add_module", "_add_library"),
    scan,
    names=("setup.py", "CMakeLists.txt", "meson.build"),
)

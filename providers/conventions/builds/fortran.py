"""The modules that f2py makes of Fortran sources alone, with no signature file.

f2py -c -m kiln fire.f90 cool.f
Extension("kiln._core", ["fire.f90"])
"""

from collections.abc import Iterator

from ....patterns.expression import pattern
from ....patterns.languages import FIXED_FORTRAN, FREE_FORTRAN, language_of
from ...facts import Target
from . import scripts, setuptools
from .sources import sources_in

# One line of a Makefile, or one call or command of another build
_COMMAND = pattern(r"(?P<call> \( (?: [^()]++ | \( [^()]*+ \) )*+ \) )")
_LINE = pattern(r"(?: [^\n\\]++ | \\. )++")
_MODULE_OPTION = pattern(r"""(?<! [\w-] ) -m [\s'",]++ (?! numpy \b ) (?P<name> \w++ )""")
_READERS = {"setup.py": setuptools.targets, "meson.build": scripts.meson_targets}


def fortran_modules(file_name: str, text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each name, with its sources."""
    if ".pyf" in text or ".f" not in text.lower() or not any(map(_is_fortran, sources_in(text))):
        return
    read = _READERS.get(file_name)
    targets = [each for each in read(text) if isinstance(each, Target)] if read else []
    full_names = {each.name.rpartition(".")[2]: each.name for each in targets}
    yield from ((each.name, each.sources) for each in targets if each.sources and all(map(_is_fortran, each.sources)))
    for command in (_LINE if file_name == "Makefile" else _COMMAND).finditer(text):
        if "f2py" in command[0].lower() and (module := _MODULE_OPTION.search(command[0])):
            yield full_names.get(module["name"], module["name"]), sources_in(command[0])


def _is_fortran(source: str) -> bool:
    return language_of(source) in (FIXED_FORTRAN, FREE_FORTRAN) or source.endswith("fortranobject.c")

"""f2py, which binds Fortran: the routines of a signature file, or all those of the sources that it is given.

python module _kiln                        ! kiln.pyf
  interface
    subroutine fire(clay, pot)
      real intent(out) :: pot
    end subroutine fire
  end interface
end python module _kiln

f2py -c -m kiln fire.f90                   # Makefile
"""

from collections.abc import Iterator

from ...patterns.expression import WORD, pattern
from ...patterns.fortran.source import FortranSource, Unit, symbol_of
from ..facts import (
    Binding,
    Body,
    Escape,
    Extension,
    Fact,
    Host,
    Member,
    ModuleFile,
    Parameter,
    Signature,
    Term,
    Text,
)
from ..files import ParsedFile
from ..interfaces import Interface
from ..provider import Provider
from ..traits import Traits
from .builds import fortran_modules

CONVENTION = "f2py"

_OF_CALLBACKS = "__user__"  # in the name of a module that only describes them
_DIRECTIVE = pattern(r"(?im) ^ (?: [c*] | [ \t]*+ ! ) f2py \b")
_OTHER_NAME = pattern(r"(?im) ^ [ \t]*+ fortranname \b [ \t]*+ (?: F_\w++ [ \t]*+ \( [ \t]*+ )? (?P<name> \w*+ )")
_IS_IN_C = pattern(r"(?im) ^ [ \t]*+ intent [ \t]*+ \( [ \t]*+ c [ \t]*+ \) [ \t:]*+ (?P<name> \w*+ )")
_GROUP = r"(?P<group> \( (?: [^()\n]++ | (?&group) )*+ \) )"
# `real, intent(in, out) :: clay`, or `intent(out) pot`
_ATTRIBUTES = pattern(r"""(?im)
    ^ (?P<attributes> [^\n]*? \b (?: intent | optional ) \b (?: [^\n]*? (?= :: ) | [ \t]*+ (?: \( [^()\n]*+ \) )? ) )
    (?: :: )? (?P<names> [^\n]*+ )
""")
_INTENT = pattern(r"(?i) \b intent [ \t]*+ \( ([^()]*+)")
_IN_BRACKETS = pattern(_GROUP)


def interfaces(name: str, text: str) -> Iterator[Interface]:
    return (Interface(CONVENTION, module, sources) for module, sources in fortran_modules(name, text))


def scan_signatures(file: ParsedFile[FortranSource]) -> Iterator[Fact]:
    """A file that another includes has no module of its own."""
    source, marks = file.source, file.marks
    modules = [each for each in source.units if each.kind == "python" and _OF_CALLBACKS not in each.name]
    names = [source.text[slice(*each.span)] for each in modules]
    yield ModuleFile(file.name, tuple(marks.word(name, at) for name, at in source.includes()), "".join(names[:1]))
    for module, name in zip(modules[:1], names, strict=False):
        yield Binding(marks.word(name, module.span[0]), "module", CONVENTION, (), value=Extension(name, True))
    yield _incomplete(Host())
    for unit in source.units:
        if not any(each.is_routine or _OF_CALLBACKS in each.name for each in unit.around):
            yield from _bindings(file, unit, Host())


def scan_source(file: ParsedFile[FortranSource]) -> Iterator[Fact]:
    """With directives for f2py and no build that is seen, the module is taken to be named as the file is."""
    names = [each.module for each in file.wrappings if each.convention == CONVENTION]
    if not names and _DIRECTIVE.search(file.source.text):
        names = [file.name.partition(".")[0]]
    for name in names:
        module = Extension(name)
        yield Binding(Text(name.rpartition(".")[2], file.marks.at((0, 0))), "module", CONVENTION, (), value=module)
        yield _incomplete(module)
        for unit in file.source.units:
            if all(each.kind == "module" for each in unit.around):
                yield from _bindings(file, unit, module)


def _bindings(file: ParsedFile[FortranSource], unit: Unit, module: Term) -> Iterator[Fact]:
    """A Fortran module is an object in Python's."""
    name = Text(unit.name, file.marks.at(unit.span))
    if unit.kind == "module":
        yield Binding(name, "module", CONVENTION, (module,), value=Member(module, name, submodule=True))
        yield _incomplete(Member(module, name, submodule=True))
    elif unit.is_routine:
        outer = (Text(each.name, file.marks.at(each.span)) for each in unit.around if each.kind == "module")
        owner = next((Member(module, each, submodule=True) for each in outer), module)
        code = file.source.code[slice(*unit.extent)]
        signature = Signature(tuple(_parameters(unit, code)))
        yield Binding(name, "function", CONVENTION, (owner,), bodies=tuple(_bodies(unit, code)), signature=signature)


def _bodies(routine: Unit, code: str) -> Iterator[Body]:
    """None for one that only runs its `callstatement`."""
    other = _OTHER_NAME.search(code)
    is_in_c = any(found["name"].lower() == routine.name for found in _IS_IN_C.finditer(code))
    if name := other["name"] if other else routine.name:
        yield Body(name if is_in_c else routine.c_name or routine.scope + symbol_of(name))


def _parameters(routine: Unit, code: str) -> list[Parameter]:
    """Without the hidden ones and the results. Those that are optional come last."""
    said: dict[str, set[str]] = {}
    for line in _ATTRIBUTES.finditer(code):
        attributes = line["attributes"].lower()
        intents = WORD.findall(" ".join(_INTENT.findall(attributes)))
        for declared in _IN_BRACKETS.sub("", line["names"].lower()).split(","):
            name, _, default = declared.partition("=")
            words = said.setdefault(name.strip(), set())
            words.update(intents)
            if default or "optional" in attributes:
                words.add("optional")
    given = ((name, said.get(name, set[str]())) for name in routine.arguments)
    shown = [(name, words) for name, words in given if "hide" not in words and ("out" not in words or "in" in words)]
    parameters = (Parameter(name, default="..." if "optional" in words else "") for name, words in shown)
    return sorted(parameters, key=lambda each: bool(each.default))


def _incomplete(module: Term) -> Escape:
    return Escape(module, "leaves its common blocks and variables to f2py")


PROVIDER = Provider(
    CONVENTION,
    markers=("",),
    scan=scan_source,
    interfaces=interfaces,
    traits=Traits(generated_from_name=(CONVENTION,)),
    interface_names=("setup.py", "meson.build", "CMakeLists.txt", "Makefile"),
)
SIGNATURES_PROVIDER = Provider(CONVENTION, markers=("",), scan=scan_signatures)

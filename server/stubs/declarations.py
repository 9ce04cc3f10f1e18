"""The text of one module's stub."""

import builtins
from collections.abc import Callable, Iterator

from ...patterns.python.specials import CONSTRUCTORS
from ...providers.facts import NativeClass
from ..bindings.conversion import Conversion
from ..bindings.frames import type_in
from ..bindings.links import Link
from ..bindings.owners import Owner
from ..bindings.python_types import NONE, UNKNOWN, PythonType, union
from ..checks.certainty import Certainty
from ..features.hover import doc_of
from ..features.results import result_of
from ..project import Project
from .contents import Member
from .functions import Scope, function_lines
from .names import INCOMPLETE, Home, Names
from .text import definition, doc_lines, indented

# Native classes override and overload more freely than a checker allows. A formatter must not change the hash.
_DIRECTIVES = """\
# fmt: off
# mypy: disable-error-code="assignment, misc, no-redef, overload-cannot-match, overload-overlap, override"
# pyright: reportIncompatibleMethodOverride=false, reportIncompatibleVariableOverride=false
# pyright: reportInconsistentConstructor=false, reportOverlappingOverload=false
"""
_SCALARS = ("int", "float", "bool", "str", "bytes")


class Declarations:
    def __init__(self, project: Project, certainty: Certainty, home_of: Callable[[Owner], Home | None]) -> None:
        self._project, self._certainty, self._home_of = project, certainty, home_of
        self._structure = project.linker.structure

    def of_module(self, name: str, module: Member, may_have_more_names: bool) -> str:
        scope = Scope(Names(name, module.members, self._home_of))
        blocks = self._blocks(module, scope)
        if may_have_more_names and all(each.name != "__getattr__" for each in module.members):
            incomplete = scope.names.imported(INCOMPLETE)
            blocks.append([f"def __getattr__(name: {scope.names.imported('str')}) -> {incomplete}: ..."])
        submodules = [f"from . import {each.name} as {each.name}" for each in module.members if each.form == "module"]
        sections = (doc_lines(self._doc(module)), scope.names.import_lines(), submodules, _spaced(blocks))
        return _DIRECTIVES + "".join("\n" + "\n".join(lines) + "\n" for lines in sections if lines)

    def _blocks(self, parent: Member, scope: Scope) -> list[list[str]]:
        """Variables first, then constructors, and then the rest."""
        is_enum = self._python_base(parent).startswith("enum.")
        variables = [each for each in parent.members if each.form == "variable"]
        blocks = [[self._variable(each, scope, is_enum)] for each in variables]
        for each in sorted(parent.members, key=lambda each: each.name not in CONSTRUCTORS):
            if each.form == "class":
                blocks.append(self._class(each, scope))
            elif each.form == "alias":
                blocks.append([self._alias(each, scope)])
            elif each.form == "function":
                blocks.append(function_lines(self._project, each.name, each.links, scope))
            elif each.form == "attribute":
                blocks.append(self._attribute(each, scope))
        return blocks

    def _class(self, class_: Member, outer: Scope) -> list[str]:
        names = frozenset(each.name for each in class_.members)
        bases = ", ".join(self._bases(class_, outer))
        scope = Scope(outer.names, outer.depth + 1, names, has_self=self._python_base(class_) != "type")
        blocks = self._blocks(class_, scope)
        if any(fact.is_buffer for fact in self._facts(class_)) and "__buffer__" not in names:
            flags, view = f"flags: {outer.names.imported('int')}", outer.names.imported("memoryview")
            blocks.append(definition("__buffer__", ["self", flags, "/"], view, "", scope.depth))
        if self._takes_any_attribute(class_):
            incomplete, name = outer.names.imported(INCOMPLETE), f"name: {outer.names.imported('str')}"
            if "__getattr__" not in names:
                blocks.append(definition("__getattr__", ["self", name, "/"], incomplete, "", scope.depth))
            if "__setattr__" not in names:
                blocks.append(definition("__setattr__", ["self", name, f"value: {incomplete}", "/"], "None", "", 1))
        doc, members = doc_lines(self._doc(class_)), _spaced(blocks)
        body = [*doc, "", *members] if doc and members else doc or members
        head = f"class {class_.name}" + (f"({bases})" if bases else "") + (":" if body else ": ...")
        marks = [f"@{outer.names.imported('typing.type_check_only')}"] if class_.is_hidden else []
        return [*marks, head, *indented(body)]

    def _bases(self, class_: Member, scope: Scope) -> list[str]:
        """With `Incomplete` among them, a checker allows any member."""
        bases = list(dict.fromkeys(base for owner in class_.owners[:1] for base in self._bases_of(owner)))
        bound = [each.of for each in bases if not isinstance(each.of, str)]
        # A base that another one has would make the order of the bases impossible.
        inherited = {above for each in bound for above in self._structure.lineage(each)[1:]}
        python_base = self._python_base(class_)
        if python_base.startswith("enum.") or (python_base and not bound):
            return [scope.names.imported(python_base)]
        kept = [each for each in bases if each.of not in inherited and each.of not in class_.owners]
        nameable = [each for each in kept if scope.names.can_name(each, scope.members)]
        is_incomplete = nameable != kept or self._may_have_more(class_)
        return [scope.annotation(each) for each in (*nameable, *([UNKNOWN] if is_incomplete else ()))]

    def _bases_of(self, class_: Owner) -> Iterator[PythonType]:
        """A C++ type among them that is not bound is a holder or a trampoline."""
        for path, fact, frame in self._structure.classes.get(class_, ()):
            conversion = Conversion(self._project.linker, self._project.symbols, path)
            for base in fact.bases:
                if not isinstance(base, str):
                    owners = self._structure.terms.owners(base, path, frame)
                    yield PythonType(owners[0]) if owners and owners[0] in self._structure.classes else UNKNOWN
                elif self._is_read_as_python(class_):
                    yield from [] if base == "object" else [_as_base(conversion.of_annotation(base))]
                elif self._structure.classes_of(type_ := type_in(base, frame), path):
                    yield _as_base(conversion.of_native(type_))

    def _python_base(self, class_: Member) -> str:
        """An enumeration with no members would be an error."""
        base = next((fact.python_base for fact in self._facts(class_) if fact.python_base), "")
        is_empty_enum = base.startswith("enum.") and all(each.form != "variable" for each in class_.members)
        return base if not is_empty_enum and ("." in base or hasattr(builtins, base)) else ""

    def _facts(self, class_: Member) -> list[NativeClass]:
        return [each.fact for owner in class_.owners for each in self._structure.classes.get(owner, ())]

    def _is_read_as_python(self, class_: Owner) -> bool:
        return any(link.is_read_as_python for link in self._structure.standing_for.get(class_, ()))

    def _may_have_more(self, class_: Member) -> bool:
        """One with no members at all is known to have none."""
        owners = (each for each in class_.owners if not self._is_read_as_python(each))
        return any(map(self._certainty.doubt if class_.members else self._certainty.may_add_unread_names, owners))

    def _takes_any_attribute(self, class_: Member) -> bool:
        """As one does whose `__init__` is Python's, and sets whatever it likes."""
        if self._python_base(class_).startswith("enum."):
            return False
        in_python = (owner for owner in class_.owners if self._is_read_as_python(owner))
        return any(fact.is_open for fact in self._facts(class_)) or any(
            map(self._certainty.may_add_unread_names, in_python)
        )

    def _alias(self, alias: Member, scope: Scope) -> str:
        target = scope.names.class_name(alias.owners[0], scope.members)
        is_other = target and target != alias.name
        return f"{alias.name} = {target}" if is_other else f"{alias.name}: {scope.annotation(UNKNOWN)}"

    def _variable(self, variable: Member, scope: Scope, is_in_enum: bool) -> str:
        if is_in_enum:
            return f"{variable.name} = ..."
        held = union(self._held_by(link) for link in variable.links)
        annotation = scope.annotation(held if len(held.options) == 1 or NONE in held.options else UNKNOWN)
        if scope.depth and not variable.links[0].is_read_as_python:
            annotation = f"{scope.names.imported('typing.ClassVar')}[{annotation}]"
        return f"{variable.name}: {annotation}"

    def _held_by(self, link: Link) -> PythonType:
        """A member of an enumeration may be one of its module too."""
        facts = self._structure.classes.get(link.owner, ()) if link.owner else ()
        if link.owner and any(each.fact.is_enum for each in facts):
            return PythonType(link.owner)
        return result_of(self._project, link) if link.binding.kind == "constant" else UNKNOWN

    def _attribute(self, attribute: Member, scope: Scope) -> list[str]:
        name, first = attribute.name, attribute.links[0]
        held, doc = result_of(self._project, first), self._doc(attribute)
        annotation = scope.annotation(held)
        if not scope.depth:
            return [f"{name}: {annotation}"]
        if first.binding.access == "static":
            return [f"{name}: {scope.names.imported('typing.ClassVar')}[{annotation}]"]
        is_read_only = all(link.binding.access == "read-only" for link in attribute.links)
        # A `vector` gives a list and takes any sequence, and a pointer takes None, so those need a property.
        takes_what_it_gives = not held.is_known or (not first.binding.bodies and held.of in _SCALARS)
        if takes_what_it_gives and not is_read_only:
            return [f"{name}: {annotation}", *doc_lines(doc)]
        getter = [f"@{scope.names.imported('property')}", *definition(name, ["self"], annotation, doc, scope.depth)]
        if is_read_only:
            return getter
        value = f"value: {scope.annotation(UNKNOWN)}"
        return [*getter, f"@{name}.setter", *definition(name, ["self", value], "None", "", scope.depth)]

    def _doc(self, member: Member) -> str:
        return next(filter(None, (doc_of(self._project, link) for link in member.links)), "")


def _as_base(type_: PythonType) -> PythonType:
    """A generic of the standard library's would need its arguments, and may make the class abstract."""
    return PythonType(type_.of) if type_.is_known and not (isinstance(type_.of, str) and "." in type_.of) else UNKNOWN


def _spaced(blocks: list[list[str]]) -> list[str]:
    """With an empty line around classes, after a doc string, and between variables and functions."""
    lines: list[str] = []
    for before, block in zip([list[str](), *blocks], blocks, strict=False):
        if before and (_kind(before) != _kind(block) or _kind(block) == "class" or before[-1].endswith('"""')):
            lines.append("")
        lines += block
    return lines


def _kind(block: list[str]) -> str:
    first = next(line for line in block if not line.startswith("@"))
    return next((word for word in ("class", "def") if first.startswith(f"{word} ")), "variable")

"""OpenCV, whose generator binds the declarations that its headers mark.

namespace cv { namespace kiln {
CV_EXPORTS_W void fire(InputArray clay, OutputArray pot, int heat = 900);     // cv2.kiln.fire
class CV_EXPORTS_W Shelf { public: CV_WRAP_AS(count) int size(); CV_PROP_RW int slots; };
}}
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ...patterns.cpp.prototypes import Declaration, declarations
from ...patterns.expression import pattern
from ...patterns.names import snake_case
from ...patterns.types import TypeNames
from ..declarations import Binder, is_static
from ..facts import Binding, Fact, Named, Parameter, Term
from ..files import NativeFile
from ..provider import Provider
from ..traits import Traits

CONVENTION = "opencv"

_NAMESPACE, _MODULE = "cv", "cv2"
_MARK = pattern(r"""
    \b CV_ (?: (?: EXPORTS | WRAP ) _AS \s*+ \( \s*+ (?P<name> \w++ )
             | (?: EXPORTS_W (?: _SIMPLE | _MAP | (?P<all_fields> _PARAMS ) )? | WRAP | PROP (?: _RW )? ) \b )
""")
_PHANTOM = pattern(r"\b CV_WRAP_PHANTOM \s*+ (?=\()")  # a method that only Python has
_INLINE_NAMESPACE = pattern(r"\w+ _v \d{6,} | \w* INLINE_NS | __\w+ | ")
_RESULT = pattern(r"(?: cv:: )? OutputArray \w*")


class _Parent(NamedTuple):
    """Where declarations go. A class's module also has some of them, under a `prefix` such as `Shelf_`."""

    module: Named
    scope: str
    class_: Term | None = None
    prefix: str = ""
    has_all_fields: bool = False

    @property
    def owner(self) -> Term:
        return self.class_ or self.module


def scan(file: NativeFile) -> Iterator[Fact]:
    scanner = _Scanner(file)
    for each in declarations(file.source.brackets):
        if (each.kind, each.name) == ("namespace", _NAMESPACE):
            yield scanner.binder.incomplete(Named(_MODULE))
            yield from scanner.facts(each.members, _Parent(Named(_MODULE), f"{_NAMESPACE}::"))


class _Scanner:
    def __init__(self, file: NativeFile) -> None:
        self._source, self.binder = file.source, Binder(CONVENTION, file.marks, file.source.span)

    def facts(self, declared: Iterable[Declaration], parent: _Parent) -> Iterator[Fact]:
        for each in declared:
            marks = list(_MARK.finditer(each.lead))
            name = next((mark["name"] for mark in marks if mark["name"]), each.name)
            if each.kind == "namespace":
                yield from self._namespace(each, parent)
            elif each.kind == "enum" and each.is_public:
                yield from self._enumeration(each, parent)
            elif each.kind == "class" and marks:
                yield from self._class(each, name, parent._replace(has_all_fields=any(m["all_fields"] for m in marks)))
            elif each.kind == "class" and each.name:  # its enumerations are bound all the same
                inside = parent._replace(class_=None, prefix=f"{parent.prefix}{each.name}_")
                yield from self.facts((member for member in each.members if member.kind == "enum"), inside)
            elif each.kind == "function" and marks:
                yield from self._function(each, name, parent)
            elif each.kind == "variable" and parent.class_ and (marks or parent.has_all_fields):
                yield self.binder.variable(each, name, parent.class_, is_field=True)

    def _namespace(self, declared: Declaration, outer: _Parent) -> Iterator[Fact]:
        if _INLINE_NAMESPACE.fullmatch(declared.name):
            yield from self.facts(declared.members, outer)
            return
        module = Named(f"{outer.module.name}.{declared.name}")
        if inside := list(self.facts(declared.members, _Parent(module, f"{outer.scope}{declared.name}::"))):
            name = self.binder.name(declared.name, declared.span)
            yield from (Binding(name, "module", CONVENTION, (outer.module,), value=module), *inside)
            yield self.binder.incomplete(module)

    def _class(self, declared: Declaration, name: str, outer: _Parent) -> Iterator[Fact]:
        """`cv2.kiln.Shelf` is also `cv2.kiln_Shelf`, and a nested `Shelf.Slot` is also `Shelf_Slot`."""
        class_, binder = self.binder.made(), self.binder
        yield from binder.class_(declared, class_, outer.scope)
        yield binder.class_named(name, declared.span, class_, outer.owner)
        flat = "_".join((*outer.module.name.split(".")[1:], outer.prefix + name))
        if flat != name:
            yield binder.class_named(flat, declared.span, class_, Named(_MODULE))
        scope, prefix = f"{outer.scope}{declared.name}::", f"{outer.prefix}{name}_"
        inside = outer._replace(scope=scope, class_=class_, prefix=prefix)
        yield from self.facts((*declared.members, *self._phantoms(declared)), inside)

    def _phantoms(self, class_: Declaration) -> Iterator[Declaration]:
        brackets, code = self._source.brackets, self._source.code
        body = code.find("{", class_.span[1])
        for found in _PHANTOM.finditer(code, body, brackets.closing[body]):
            inside = declarations(brackets, found.end() + 1, brackets.closing[found.end()])
            yield from (each._replace(lead=f"CV_WRAP {each.lead}") for each in inside)

    def _function(self, declared: Declaration, name: str, parent: _Parent) -> Iterator[Binding]:
        """A static method `Shelf.make` is also the module's `Shelf_make`."""
        is_method = parent.class_ is not None
        name = "__init__" if is_method and not declared.type else name
        if not name.isidentifier():
            return
        binding = _with_results_last(self.binder.function(declared, name, parent.owner, parent.scope, is_method))
        yield binding
        if is_method and is_static(declared):
            flat = self.binder.name(parent.prefix + name, declared.span)
            yield replace(binding, name=flat, kind="function", owners=(parent.module,))

    def _enumeration(self, declared: Declaration, parent: _Parent) -> Iterator[Binding]:
        """Each member is the module's, both as it is written and in capitals."""
        prefix = parent.prefix + (f"{declared.name}_" if declared.is_scoped else "")
        for member in declared.members:
            names = dict.fromkeys((prefix + member.name, snake_case(prefix + member.name).upper()))
            spelled = names if not (prefix + member.name).isupper() else [prefix + member.name]
            yield from (self.binder.variable(member, name, parent.module) for name in spelled)


def _with_results_last(function: Binding) -> Binding:
    """An array that the function fills is optional, and follows the parameters that are not."""
    assert function.signature
    parameters = [_as_result(each) if _RESULT.fullmatch(each.type) else each for each in function.signature.parameters]
    in_order = sorted(parameters, key=lambda each: bool(each.default))
    return replace(function, signature=replace(function.signature, parameters=tuple(in_order)))


def _as_result(parameter: Parameter) -> Parameter:
    return replace(parameter, default="None")


PROVIDER = Provider(
    CONVENTION,
    markers=("CV_EXPORTS_W", "CV_EXPORTS_AS", "CV_WRAP"),
    scan=scan,
    reserved=pattern(r"CV_(?:EXPORTS|WRAP|PROP)\w*"),
    traits=Traits(types=(TypeNames(pointers=("Ptr",)),), generated_from_name=(CONVENTION,)),
)

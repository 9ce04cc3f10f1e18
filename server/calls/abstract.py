"""The methods by which a class fills in its base, whose own entry method calls them in ways that are not seen.

class Step(Module):
    def forward(self, x): return Runner([self])(x)
    @abstractmethod
    def step_forward(self, x): ...

class Norm(Step):
    def step_forward(self, x): ...
"""

from collections.abc import Iterator

from ...patterns.python import nodes
from ...patterns.python.scopes import Scope
from ...patterns.python.specials import is_special
from ..python.resolver import attributes
from ..python.resolver.resolver import Resolver
from ..python.resolver.values import PythonClass
from . import roles
from .definitions import scopes_of
from .nodes import Definition, Edge, mention


def filled_in(resolver: Resolver, class_: PythonClass, entry: Definition) -> Iterator[Edge]:
    """The methods of `class_` and its nearer bases that implement abstract ones of the base that has `entry`.

    Only those count that the entry calls, or that are named for it or for the backward pass.
    """
    lineage = [each for each in attributes.lineage(resolver, class_) if isinstance(each, PythonClass)]
    methods = [(each.path, resolver.scope(each).body.children) for each in lineage]
    homes = (number for number, (path, own) in enumerate(methods) if any(Definition(path, m.at) == entry for m in own))
    home = next(homes, None)
    if not home:  # the entry is in no base
        return
    abstract = {each.name for _, own in methods[home:] for each in own if _is_abstract(each)}
    entry_scope = scopes_of(resolver, entry)[-1]
    called = {nodes.last_name(call.function) for call in entry_scope.body.calls.values()}
    abstract = {name for name in abstract if name in called or entry_scope.name in name or roles.is_derivative(name)}
    for path, own in methods[:home]:
        for method in own:
            if method.name in abstract and not is_special(method.name) and (role := roles.of_method(method.name)):
                abstract.remove(method.name)
                yield mention(Definition(path, method.at), role)


def _is_abstract(method: Scope) -> bool:
    if "abstractmethod" in method.decorator_names:
        return "property" not in method.decorator_names
    names = (node.name for node in method.body.nodes if isinstance(node, nodes.Name))
    return not method.body.returns and "NotImplementedError" in names

"""The rule `missing-binding`."""

from collections.abc import Iterator

from ...patterns.python import nodes
from ...patterns.python.scopes import Scope
from ..bindings.owners import Owner
from ..project import Project
from ..python.resolver import natives, two_sided
from ..python.resolver.values import Module, Values
from .certainty import Certainty
from .findings import Finding, did_you_mean
from .guards import is_guarded
from .import_fixes import replacement_for
from .receivers import Receivers
from .stubs import is_for_typing


class MissingBindings:
    def __init__(self, project: Project, certainty: Certainty, receivers: Receivers) -> None:
        self._project, self._resolver = project, project.resolver
        self._members, self._additions = certainty.members, certainty.additions
        self._receivers = receivers

    def in_scope(self, path: str, scope: Scope) -> Iterator[Finding]:
        for site in scope.body.sites.values():
            if type(site) is nodes.Attribute and (finding := self.judge(path, site)):
                yield finding

    def judge(self, path: str, site: nodes.Attribute) -> Finding | None:
        name = site.name
        if name.startswith("__") or not self._is_plainly_named(path, site.value):
            return None
        if two_sided.has_internal(self._resolver, path, name):
            return None
        receivers = self._sure_receivers(path, site.value)
        if not receivers or any(self._receivers.has(receiver, name) for receiver in receivers):
            return None
        owners = [owner for receiver in receivers for owner in self._receivers.owners(receiver)]
        if self._is_for_typing(receivers, owners, name) or is_guarded(self._resolver, path, site.at):
            return None
        owner = owners[0]
        if self._additions.is_filled(nodes.last_name(site.value)) or self._additions.may_add(name, owner):
            return None
        title = next(iter(self._project.linker.structure.names(owner)), "?")
        nearest = self._members.nearest(owner, name)
        if nearest and not all(self._receivers.has(receiver, nearest) for receiver in receivers):
            nearest = ""  # `_fire`, which a star import does not bring
        message = f"`{title}` has no binding `{name}`{did_you_mean(nearest)}"
        replacement = replacement_for(self._project, path, site, nearest)
        return Finding(path, (site.at, site.at + len(name)), "missing-binding", message, replacement=replacement)

    def _is_plainly_named(self, path: str, expression: nodes.Expression) -> bool:
        """What is inferred about `core` in `def f(core): core.cool()` is good enough for a jump, not for an alarm."""
        if isinstance(expression, nodes.Import):
            return True
        while isinstance(expression, nodes.Attribute):
            expression = expression.value
        if not isinstance(expression, nodes.Name):
            return False
        scope, definitions, _ = self._resolver.definitions(path, expression.name, expression.at)
        values = [each.value for each in definitions]
        if scope.kind == "function":
            return all(map(_is_import_or_alias, values))
        return not any(isinstance(each, nodes.Argument | nodes.Element | nodes.Typed) for each in values)

    def _sure_receivers(self, path: str, expression: nodes.Expression) -> Values:
        """All that the receiver may be, or nothing unless the members of each are known."""
        values = self._resolver.evaluate(path, expression)
        # Beside a native module, anything else is what a failed import leaves in its place.
        values = tuple(value for value in values if isinstance(value, Module)) or values
        receivers = natives.opened(self._resolver, values)
        is_any_lost = len(receivers) < len(values)
        return receivers if not is_any_lost and all(map(self._receivers.owners, receivers)) else ()

    def _is_for_typing(self, receivers: Values, owners: list[Owner], name: str) -> bool:
        """`Clay`, if the module's stub says `Clay = int | str`."""
        modules = [*receivers, *(self._resolver.modules.stub_named(owner.name) for owner in owners)]
        stubs = [module.stub for module in modules if isinstance(module, Module) and module.stub]
        return any(is_for_typing(self._project, stub, name) for stub in stubs)


def _is_import_or_alias(value: nodes.Expression) -> bool:
    """`import core`, `from kiln import core` or `core = kiln._core`"""
    while isinstance(value, nodes.Attribute):
        value = value.value
    return isinstance(value, nodes.Import | nodes.Name)

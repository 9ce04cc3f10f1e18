"""What a name says of whether its function runs in the forward or the backward pass."""

from ...providers import TRAITS
from ...providers.facts import Role


def of_method(name: str) -> Role | None:
    """None for one that serves another transformation, such as `vmap`."""
    if is_derivative(name):
        return "derivative"
    return None if name in TRAITS.other_transformations else "body"


def is_derivative(name: str) -> bool:
    return any(derivative.search(name) for derivative in TRAITS.derivative_names)


def backward_names(name: str) -> list[str]:
    """`fire_backward` for `fire` or `fire_forward`."""
    return [name.removesuffix(forward) + backward for forward, backward in TRAITS.pass_suffixes]


def forward_names(name: str) -> list[str]:
    """`fire` and `fire_forward` for `fire_backward`."""
    stems = ((name.removesuffix(backward), forward) for forward, backward in TRAITS.pass_suffixes)
    return [each for stem, forward in stems if stem != name for each in (stem, stem + forward)]

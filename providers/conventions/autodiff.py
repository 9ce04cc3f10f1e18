"""How libraries for automatic differentiation name the backward pass.

class Firing(Function):
    def backward(context, grad): ...

std::vector<array> Fire::vjp(…);

These make no bindings, so there is nothing to scan for.
"""

from ...patterns.expression import pattern
from ..traits import Traits

TRAITS = Traits(
    derivative_names=(pattern(r"(?i) (?<! [a-z] ) (?: backward | bwd | bprop | vjp | grad ) (?! [a-z] )"),),
    other_transformations=("jvp", "vmap"),
    pass_suffixes=(("_forward", "_backward"), ("_fwd", "_bwd")),
)

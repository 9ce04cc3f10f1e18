"""PyTorch operators and kernels registered in Python, directly or through a helper of the project's own.

library = torch.library.Library("kiln", "DEF")
library.define("fire(Tensor clay) -> Tensor")
library.impl("fire", fire_on_cpu, "CPU")

@torch.library.custom_op("kiln::glaze", mutates_args=())
def glaze(clay): ...

@register_fake("kiln::glaze")
@register_decomposition(aten.cool.default)
def _(clay): ...
"""

from ...provider import Provider
from ...traits import Traits, joined
from ..op_schema import OP_TRAITS
from .calls import CONVENTION, GIVE_JUST_THE_ARGUMENTS
from .helpers import helpers_in
from .ops import scan

PROVIDER = Provider(
    CONVENTION,
    markers=(
        *("Library(", "_scoped_library(", "custom_op(", "triton_op(", "register_kernel(", "register_fake("),
        *("library.define", "library.impl", "library.register_", "library.custom_op", "torch.library import"),
        *("@register_fake", "@impl_abstract", "@register_meta", "@register_decomposition"),
    ),
    scan=scan,
    helpers=helpers_in,
    traits=joined(OP_TRAITS, [Traits(registering_decorators=GIVE_JUST_THE_ARGUMENTS)]),
)

"""ATen, whose bindings PyTorch's build generates from `native_functions.yaml`.

`declarations` reads that file and `derivatives.yaml`. `native` reads what C++ files add: kernels and dtypes.
"""

from . import declarations, native

YAML_PROVIDER = declarations.PROVIDER
NATIVE_PROVIDER = native.PROVIDER

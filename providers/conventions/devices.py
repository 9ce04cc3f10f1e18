"""Where the way down ends without a kernel of the project's own: in a vendor's library, or in a kernel in Python.

cublasSgemm(handle, …);

@triton.jit
def heat_each(clay): ...

These make no bindings, so there is nothing to scan for.
"""

from ...patterns.expression import pattern
from ..traits import Traits

_SETS_UP = r"""
    Create | Destroy | Set[A-Z] | Get[A-Z] | Init | Free | Alloc | alloc | Descr | Finalize | Version | [Bb]ufferSize
    | Workspace | Plan | Find | Comm[A-Z] | Error | _t \Z | _ (?: set | get | create | destroy | free | init )
"""

TRAITS = Traits(
    vendor_calls=(
        pattern(rf"""
            (?! .*? (?: {_SETS_UP} ) )
            (?: (?: cudnn | cublas | cusparse | cusolver | cufft | nccl | miopen | hipblas | hipsparse | hipsolver
                  | hipfft | Dfti ) [A-Z]                                             # cudnnConvolutionForward
              | (?: rocblas | rocsolver | cblas | mkl | magma | dnnl | LAPACKE | xnn_run | nnp ) _     # cblas_sgemm
              | [sdcz] [a-z]{{3,5}} _ \Z                                              # sgemm_
              | (?: \w++ :: )* (?: cub :: Device\w++ | ideep :: \w++ ) :: \w++ \Z  # cub::DeviceScan::Sum
              | thrust :: (?: (?: stable_ )? sort | (?: in | ex ) clusive_scan | reduce | transform \b | unique ) )
        """),
    ),
    kernel_decorators=("triton.jit", "numba.cuda.jit", "cuda.jit", "gluon.jit"),
)

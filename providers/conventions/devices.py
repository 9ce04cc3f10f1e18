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
    launched_by_subscript=("triton.jit",),
    supplying_decorators=(("triton.autotune", "configs"), ("triton.heuristics", "values")),
    configuration_classes=("Config",),
    kernel_decorators=(
        "triton.jit",
        "numba.cuda.jit",
        "cuda.jit",
        "gluon.jit",
        "cute.kernel",
        "cutlass.cute.kernel",
        "helion.kernel",
        "warp.kernel",
        "taichi.kernel",
        "cupyx.jit.rawkernel",
    ),
    unspecific_words=tuple(
        """apply backward bwd call cpu cuda dispatch eval forward func function fused fwd get gpu impl kernel lambda
        launch native operator ops out run with""".split()
    ),
    helper_words=tuple(
        "cast clear combine convert copy fill finalize init postprocess prepare preprocess reset setup zero".split()
    ),
    launcher_names=(
        pattern(r"""
            ^ (?! (?: cuda | hip | cu ) [A-Z] )                # the runtime's own
            .*? (?: (?i: launch | dispatch | invoke | exec | kernel | gemm | fwd | bwd | forward | backward )
                  | (?<! [A-Za-z] ) run (?! [a-z] ) | Run (?! [a-z] ) | operator \(\) )
        """),
    ),
)

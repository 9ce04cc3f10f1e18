"""Which functions are a device's kernels."""

from ..expression import pattern

# CUTLASS_GLOBAL, KILN_KERNEL: a macro from a header that may not be here
_MARKED_BY_MACRO = pattern(r"\b [A-Z][A-Z\d_]*? _ (?: GLOBAL | KERNEL (?: _ATTRIBUTES )? ) \b (?! \s*+ \( )")
_SIGN_OF_DEVICE_CODE = ("threadIdx", "blockIdx", "__device__", "_DEVICE", "<<<")
_FOR_DEVICE = pattern(r"__device__ | \b [A-Z\d_]*? DEVICE")  # CUTLASS_DEVICE
_FOR_HOST = pattern(r"__host__ | HOST")
_VOID = pattern(r"\b void \s*+ (?! \* )")


def is_kernel(name: str, before: str, parameters: str, code: str) -> bool:
    """`before` is what stands before the function's name, and `code` is the whole file.

    A functor for the device alone that gives no result is the body of a generic kernel, so it counts as one. One
    that only forwards a pack of arguments wraps another.
    """
    if "__global__" in before or "__launch_bounds__" in before:
        return True
    if name == "operator()":
        is_for_device = _FOR_DEVICE.search(before) and not _FOR_HOST.search(before)
        return bool(is_for_device and _VOID.search(before) and ("," in parameters or "..." not in parameters))
    is_marked = ("_GLOBAL" in before or "_KERNEL" in before) and _MARKED_BY_MACRO.search(before) is not None
    return is_marked and _VOID.search(before) is not None and any(sign in code for sign in _SIGN_OF_DEVICE_CODE)

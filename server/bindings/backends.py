"""The devices and layers that an op has kernels for, by the names that the conventions declare."""

import os
from functools import lru_cache

from ...providers import TRAITS


@lru_cache(maxsize=16384)
def backend_of(path: str) -> str:
    """The backend whose sources hold this file, going by its suffix or by one of the two folders above it."""
    folders = path.split(os.sep)[-3:-1]
    for backend in TRAITS.backends:
        if path.endswith(backend.suffixes):
            return backend.name
    by_folder = {backend.folder: backend.name for backend in TRAITS.backends if backend.folder}
    return next((by_folder[folder] for folder in reversed(folders) if folder in by_folder), "")


def default_backend() -> str:
    return TRAITS.backends[0].name if TRAITS.backends else ""


def only_wraps(backend: str) -> bool:
    """Whether its kernels prepare the call and hand it on to a device's."""
    return any(wrapping.search(backend) for wrapping in TRAITS.wrapping_backends)


def backend_order(backend: str) -> tuple[bool, int]:
    """In the declared order, and all plain backends before their sparse, quantized and other variants."""
    names = [declared.name for declared in TRAITS.backends]
    keys = backend.split(", ")
    for number, name in enumerate(names):
        if not backend or any(key.startswith(name) for key in keys):
            return False, number
    return True, next((number for number, name in enumerate(names) if name in backend), len(names))


def serves(keys: str, backend: str) -> bool:
    """Whether code of one backend, or of none, may serve what is registered for `CPU, SparseCUDA`, or for no device."""
    return not backend or backend in keys or not any(each.folder and each.name in keys for each in TRAITS.backends)


def narrowed(keys: str, backend: str) -> str:
    """`CUDA` of `CPU, CUDA`, for the twin that stands in that backend's sources."""
    own = [key for key in keys.split(", ") if backend and backend in key]
    return ", ".join(own) or keys


def is_main(keys: str) -> bool:
    """Whether it is for no backend, or for one of those that a trace follows first."""
    main = tuple(each.name for each in TRAITS.backends if each.is_main)
    return not keys or (any(key.startswith(main) for key in keys.split(", ")) and not only_wraps(keys))


def is_for(keys: str, wanted: str) -> bool:
    """Whether what is registered for `CPU, CUDA` may run for the backend that the user names, or for none."""
    return not (keys and wanted) or has_backend(keys, wanted) or is_for_all(keys)


def has_backend(keys: str, wanted: str) -> bool:
    """Whether `CPU, CUDA` has the backend that the user names, in any case."""
    return wanted.lower() in keys.lower().split(", ")


def is_for_all(keys: str) -> bool:
    """Whether it serves each backend that has nothing of its own."""
    of_all = tuple(each.name.lower() for each in TRAITS.backends if not each.folder)
    return any(key.startswith(of_all) for key in keys.lower().split(", "))


def is_of_host(keys: str) -> bool:
    """Whether it is registered for the default backend alone, which launches no kernels."""
    return bool(keys) and all(key.endswith(default_backend()) for key in keys.split(", "))

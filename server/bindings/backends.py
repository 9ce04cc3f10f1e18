"""The devices and layers that an op has kernels for, by the names that the conventions declare."""

import os
from functools import lru_cache

from ...providers import TRAITS


class Backends(tuple[str, ...]):
    """Those that a function is registered for, such as `CPU` and `SparseCUDA`. One that names none serves any."""

    def __str__(self) -> str:
        return ", ".join(self)

    @property
    def only_wrap(self) -> bool:
        """Whether their kernels prepare the call and hand it on to a device's."""
        return any(wrapping.search(key) for key in self for wrapping in TRAITS.wrapping_backends)

    @property
    def record_gradients(self) -> bool:
        """Whether the ops that their kernels call are differentiated, as those of one for no backend are."""
        return not self or any(recording.search(key) for key in self for recording in TRAITS.recording_backends)

    @property
    def are_main(self) -> bool:
        """Whether they are none, or have one of those that a trace follows first."""
        main = tuple(each.name for each in TRAITS.backends if each.is_main)
        return not self or (any(key.startswith(main) for key in self) and not self.only_wrap)

    @property
    def are_for_all(self) -> bool:
        """Whether they serve each backend that has nothing of its own."""
        of_all = tuple(each.name.lower() for each in TRAITS.backends if not each.folder)
        return any(key.lower().startswith(of_all) for key in self)

    @property
    def are_of_host(self) -> bool:
        """Whether they are all of the default device, which launches no kernels."""
        return bool(self) and all(key.endswith(default_backend()) for key in self)

    @property
    def order(self) -> tuple[bool, int]:
        """In the declared order, and all plain backends before their sparse, quantized and other variants."""
        names = [declared.name for declared in TRAITS.backends]
        for number, name in enumerate(names):
            if not self or any(key.startswith(name) for key in self):
                return False, number
        return True, next((number for number, name in enumerate(names) if self.are_on(name)), len(names))

    def are_on(self, device: str) -> bool:
        """`SparseCUDA` is on `CUDA`."""
        return any(device in key for key in self)

    def may_be_served_by(self, device: str) -> bool:
        """By code in the sources of that device, or of none."""
        has_device = any(each.folder and self.are_on(each.name) for each in TRAITS.backends)
        return not device or self.are_on(device) or not has_device

    def narrowed_to(self, device: str) -> "Backends":
        """`CUDA` of `CPU, CUDA`, for the twin that stands in that device's sources."""
        return Backends(key for key in self if device and device in key) or self

    def include(self, typed: str) -> bool:
        """Whether they have the one that the user names, in any case."""
        return any(key.lower() == typed.lower() for key in self)

    def may_run_for(self, typed: str) -> bool:
        """For the backend that the user names, or for none."""
        return not (self and typed) or self.include(typed) or self.are_for_all


NO_BACKENDS = Backends()


@lru_cache(maxsize=16384)
def backend_of(path: str) -> str:
    """Whose sources hold this file: by its suffix, one of the two folders above it, or a name such as `fire_cpu`."""
    folders = path.split(os.sep)[-3:-1]
    for backend in TRAITS.backends:
        if path.endswith(backend.suffixes):
            return backend.name
    for folder in reversed(folders):
        for backend in TRAITS.backends:
            if (backend.folder and folder == backend.folder) or not set(folder.split("_")).isdisjoint(
                backend.other_names
            ):
                return backend.name
    stem = os.path.splitext(path)[0]
    return next((each.name for each in TRAITS.backends if each.folder and stem.endswith(f"_{each.folder}")), "")


def backend_named(typed: str) -> str:
    """`HIP` for `rocm`. A name that no convention declares stays as it is."""
    return next((each.name for each in TRAITS.backends if typed.lower() in each.other_names), typed)


def backends_at(path: str) -> Backends:
    return Backends(filter(None, [backend_of(path)]))


def default_backend() -> str:
    return TRAITS.backends[0].name if TRAITS.backends else ""

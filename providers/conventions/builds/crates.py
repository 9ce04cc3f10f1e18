"""What maturin and setuptools-rust are told about the module that a crate builds."""

import posixpath
from collections.abc import Iterator

import msgspec

from ...facts import Target
from .tables import table_in

_MANIFEST = "Cargo.toml"


class _Maturin(msgspec.Struct, rename="kebab"):
    """`[tool.maturin]`. Before maturin 0.14, `[package.metadata.maturin]` in `Cargo.toml` had the `name`."""

    module_name: str = ""
    name: str = ""
    manifest_path: str = _MANIFEST


class _RustExtension(msgspec.Struct):
    target: str
    path: str = _MANIFEST


class _SetuptoolsRust(msgspec.Struct, rename="kebab"):
    ext_modules: list[_RustExtension] = []


def project_targets(text: str) -> Iterator[Target]:
    maturin = table_in(text, "tool.maturin", _Maturin)
    if maturin.module_name:
        yield _target(maturin.module_name, maturin.manifest_path)
    yield from (
        _target(each.target, each.path) for each in table_in(text, "tool.setuptools-rust", _SetuptoolsRust).ext_modules
    )


def manifest_targets(text: str) -> Iterator[Target]:
    if name := table_in(text, "package.metadata.maturin", _Maturin).name:
        yield _target(name, _MANIFEST)


def _target(name: str, manifest: str) -> Target:
    return Target(name, (posixpath.join(posixpath.dirname(manifest), "*.rs"),))

"""Modules and libraries that Python loads at run time."""

import pytest

TWO_MODULES = """
    --- csrc/warp.cpp
    PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("go", &warp); }
    --- csrc/weft.cpp
    PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("«go»", &weft); }
    --- app.py
    from torch.utils.cpp_extension import load
"""


def test_the_sources_say_which_module_is_loaded(navigate):
    navigate.definition(f"""{TWO_MODULES}
    warp = load("warp", ["csrc/warp.cpp"])
    weft = load("weft", sources=["csrc/weft.cpp"])
    weft.g│o()
    """)


def test_a_builder_class_names_the_sources(navigate):
    navigate.definition(f"""{TWO_MODULES}
    class Builder:
        def build(self): return load("any", self.inputs())
    class Weft(Builder):
        def inputs(self): return ["csrc/weft.cpp"]
    class Shuttle:
        def __init__(self): self.native = Weft().build()
        def fly(self): self.native.g│o()
    """)


def test_a_source_in_a_string(navigate):
    navigate.implementation("""
        --- app.py
        from torch.utils import cpp_extension
        CODE = "int other() { return 0; } int «count»(int rows) { return rows; }"
        cpp_extension.load_inline("loom", [CODE], functions=["count", "other"]).cou│nt(1)
    """)


def test_a_function_that_is_exported_for_tvm_ffi(navigate):
    navigate.implementation("""
        --- weave.cu
        void «WeaveRows»(int rows) {}
        TVM_FFI_DLL_EXPORT_TYPED_FUNC(weave, WeaveRows);
        --- app.py
        from tvm_ffi import load_module
        load_module("weave.so").we│ave(2)
    """)


@pytest.mark.parametrize(
    "use",
    [
        'library["loom_we│ave"]()',
        'ctypes.CFUNCTYPE(None)(("loom_we│ave", library))',
        "Guarded(library).loom_we│ave()",
    ],
)
def test_ways_to_a_function_of_a_shared_library(navigate, use):
    navigate.definition(f"""
        --- loom.c
        void «loom_weave»(void) {{}}
        --- app.py
        import ctypes
        class Guarded:
            def __init__(self, inner): self.inner = inner
            def __getattr__(self, name):
                function = getattr(self.inner, name, None)
                if function is None:
                    return lambda: None
                return function
        library = ctypes.CDLL("libloom.so")
        {use}
    """)


@pytest.mark.parametrize("made", ['open("csrc/weft.cpp").read()', 'load("other", ["csrc/other.cpp"])'])
def test_what_is_not_built_from_a_source_has_none_of_its_names(navigate, made):
    other = "    --- csrc/other.cpp\n    PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { }"
    navigate.definition(f"{TWO_MODULES.replace('«go»', 'go')}    thing = {made}\n    thing.g│o()\n{other}")


def test_of_two_sources_with_one_name_the_nearer_is_meant(navigate):
    navigate.definition("""
        --- warp/op.cpp
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("go", &warp); }
        --- weft/op.cpp
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("«go»", &weft); }
        --- weft/__init__.py
        from torch.utils.cpp_extension import load
        load("weft", [HERE / "op.cpp"]).g│o()
    """)

"""Among functions and modules of one name, the build and the namespaces decide."""

import pytest
from bindnav.server.features import jumps

TWO_EXTENSIONS = """
    --- setup.py
    {setup}
    --- kiln/__init__.py
    --- kiln/gas/bind.cpp
    PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {{ m.def("«fire»", &fire); }}
    --- kiln/wood/bind.cpp
    PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {{ m.def("fire", &fire); }}
    --- support/__init__.py
    from .ovens import gas, wood
    --- support/ovens.py
    def gas():
        files = glob("kiln/gas/*.cpp")
        return CppExtension("kiln_gas", files)
    def wood():
        files = glob("kiln/wood/*.cpp")
        return CppExtension("kiln_wood", files)
    --- app.py
    import kiln_gas
    kiln_gas.fi│re
"""


@pytest.mark.parametrize(
    "setup", ["import support.ovens", "from support import (\n      ovens,\n    )", "from support import gas"]
)
def test_an_extension_that_a_helper_of_the_setup_script_names(navigate, setup):
    navigate.definition(TWO_EXTENSIONS.format(setup=setup))


def test_the_helpers_follow_edits(sample):
    project = sample(TWO_EXTENSIONS.format(setup="import support"))

    def after(name, text):
        project.navigator.set_document(project.path(name), text)
        return [place.path for place in project.ask(jumps.definition)]

    gas, wood = project.path("kiln/gas/bind.cpp"), project.path("kiln/wood/bind.cpp")
    assert after("setup.py", "") == [gas, wood]
    assert after("setup.py", None) == [gas]
    assert after("support/ovens.py", 'Extension("kiln_gas", ["wood/bind.cpp"]), Extension("b", ["gas/bind.cpp"])') == [
        wood
    ]


def test_a_build_that_is_named_as_the_package_names_no_module(navigate):
    navigate.definition("""
        --- setup.py
        setup(ext_modules=[CMakeExtension("kiln"), *more_extensions()])
        --- kiln/__init__.py
        --- kiln/bind.cpp
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("«fire»", &fire); }
        --- app.py
        import kiln_gas
        kiln_gas.fi│re
    """)


@pytest.mark.parametrize("other_sources", ['["fire.cu"]', "find_sources()"])
def test_the_body_and_the_kernel_are_those_of_the_same_extension(navigate, other_sources):
    navigate.implementation(f"""
        --- setup.py
        sources = ["gas/bind.cpp", "gas/fire.cu"]
        CUDAExtension("_gas", sources + ["shared/rows.cu"])
        --- gas/bind.cpp
        PYBIND11_MODULE(_gas, m) {{ m.def("fire", &fire); }}
        --- gas/fire.cu
        void «fire»(int heat) {{ heat_rows<<<1, 1>>>(heat); }}
        --- shared/rows.cu
        __global__ void «heat_rows»(int heat) {{}}
        --- wood/setup.py
        CUDAExtension("_wood", {other_sources})
        --- wood/fire.cu
        __global__ void heat_rows(int logs) {{}}
        void fire(int logs, int air) {{}}
        --- app.py
        import _gas
        _gas.fi│re
    """)


@pytest.mark.parametrize(
    ("alias", "symbol"), [("namespace kg = kiln::gas;", "kg::fire"), ('#include "aliases.h"', "k::gas::fire")]
)
def test_a_namespace_under_another_name(navigate, alias, symbol):
    navigate.implementation(f"""
        --- bind.cpp
        {alias}
        NB_MODULE(_core, m) {{ m.def("fire", &{symbol}); }}
        --- gas.cpp
        namespace kiln::gas {{ void «fire»() {{}} }}
        --- wood.cpp
        namespace kiln::wood {{ void fire() {{}} }}
        --- app.py
        import _core
        _core.fi│re
    """)


ALIASES = """
    --- bind.cpp
    void {fire}(int heat) {{}}
    PYBIND11_MODULE(_core, m) {{
      m.def("fire", &fire);
      m.attr("bake") = m.attr("fire");
      auto oven = py::class_<Oven>(m, "Oven").def_static("fire", &fire);
      oven.attr("bake") = oven.attr("fire");
    }}
    --- app.py
    import _core
    _core.{bake}(1), _core.Oven.{bake}(1)
"""


def test_a_function_under_a_second_name(navigate):
    navigate.implementation(ALIASES.format(fire="«fire»", bake="ba│ke"))
    navigate.references(ALIASES.format(fire="fi│re", bake="«bake»"))

import pytest

NATIVE = """
    --- src/module.cpp
    PYBIND11_MODULE(_core, m) { m.def("«fire»", &fire); m.def("append", &append); }
    --- src/kiln/__init__.py
"""
SILENT = NATIVE.replace("«fire»", "fire")


def with_app(native, code, more=""):
    return native + more + "\n    --- src/kiln/app.py\n" + "".join(f"    {line}\n" for line in code.split("\n"))


@pytest.mark.parametrize(
    "code",
    [
        "import kiln._core as core\ncore.fi│re()",
        "import kiln._core\nkiln._core.fi│re()",
        "from . import _core\n_core.│fire(_core.fire│)",
        "from ._core import fi│re as he│at\nhe│at()",
        "from ._core import *\nfi│re()",
        "try:\n  from ._core import fire\nexcept ImportError:\n  def fire(): ...\nfi│re()",
        "from . import _core\nhe│at = _core.fire\ndef f(): he│at()",
        "def f(): fi│re()\nfrom ._core import fire",
        "from . import _core\nhasattr(_core, 'fi│re'), getattr(_core, 'fi│re', None)",
        "from . import _core\nheat = getattr(_core, 'fire')\nhe│at()",
        "import importlib\nimportlib.import_module('kiln._core').fi│re()",
        "from . import _core\nclass A:\n  heat = staticmethod(_core.fire)\nA.he│at()",
        "def load():\n  global core\n  from . import _core as core\ndef f(): core.fi│re()",
        "from ._core import fire\nclass A:\n  fire = 1\n  def f(self): fi│re()",
        "from ._core import fire\n[fire for fire in fi│re()], f'{fi│re()}'",
        "from ._core import fire\ndef f[T](x: T = fi│re()): ...\ntype Late = int",
        "from ._core import fire\nx = '😀é'; fi│re(1,",
        "<<<<<<< ours\nfrom ._core import fire\n=======\nimport os\n>>>>>>> theirs\nfi│re()",
        "lost.fi│re()",
    ],
)
def test_reaches_the_binding(navigate, code):
    navigate.definition(with_app(NATIVE, code))


@pytest.mark.parametrize(
    "code",
    [
        "from ._core import fire\ndef f(fire): fi│re()",
        "from ._core import fire\ndef fire(): ...\nfi│re()",
        "from ._core import fire\nlambda fire: fi│re, [fi│re for fire in x]",
        "from ._core import fire\n# fi│re\n'fi│re'\nf(fi│re=1)",
        "from ._core import fire\nfor f in [fire]: │f()",
        "inputs = []\ninputs.app│end(1)",
        "def f(inputs): inputs.app│end(1)",
        "import numpy as np, os\nnp.app│end, os.fi│re",
        "import elsewhere\nelsewhere.fi│re()",
        "class A:\n  def fire(self): ...\nA().fi│re()",
        "if x:\n  from ._core import fire\nelse:\n  fi│re = 1",
    ],
)
def test_plain_python_is_silent(navigate, code):
    navigate.definition(with_app(SILENT, code))


def test_re_exports_through_a_cycle(navigate):
    more = """    from .a import *
    --- src/kiln/a.py
    from .b import *
    --- src/kiln/b.py
    from .a import *
    from ._core import fire as _fire
    heat = _fire"""
    navigate.definition(with_app(NATIVE, "import kiln\nkiln.he│at()", more))


def test_all_limits_a_star_import(navigate):
    more = "    from ._core import fire\n    __all__ = ['other']"
    navigate.definition(with_app(SILENT, "def fire(): ...\nfrom kiln import *\nfi│re()", more))


def test_a_name_in_a_stub(navigate):
    navigate.definition(
        with_app(NATIVE, "from ._core import fi│re", "    --- src/kiln/_core.pyi\n    def fi│re() -> int: ...")
    )


def test_an_extension_is_loaded_before_its_python_fallback(navigate):
    navigate.definition(with_app(NATIVE, "from ._core import fi│re", "    --- src/kiln/_core.py\n    def fire(): ..."))


def test_references_follow_aliases_and_skip_namesakes(navigate):
    navigate.references("""
        --- module.cpp
        void he│at_up() {}
        PYBIND11_MODULE(_core, m) { m.def("fi│re", &heat_up); m.def("fi│re", &other); m.def_submodule("pit").def("fire", &f); }
        --- a.py
        import _core
        from _core import «fire» as bake
        def fire(): ...
        «bake»(_core.«fi│re»()), fire(), _core.pit.fire()
        --- b.py
        from a import «bake»
        def f():
            local = «bake»
            «local»()
        def g(bake): bake()
    """)


@pytest.mark.parametrize(
    "layout",
    [
        'setup.py\n        setup(package_dir={"kiln": "lib"})',
        'pyproject.toml\n        [tool.setuptools.package-dir]\n        kiln = "lib"',
    ],
)
def test_a_package_in_a_folder_of_another_name(navigate, layout):
    navigate.definition(f"""
        --- {layout}
        --- module.cpp
        PYBIND11_MODULE(_core, m) {{ m.def("«fire»", &fire); }}
        --- lib/__init__.py
        from kiln._core import fire as bake
        --- app.py
        import kiln
        kiln.ba│ke()
    """)


@pytest.mark.parametrize(
    ("name", "package", "use"),
    [
        (
            "_core",
            "try:\n          import kiln._core\n        except ImportError:\n          _core = Absent()",
            "kiln._core.fi│re",
        ),
        (
            "TORCH_EXTENSION_NAME",
            "def load(name): return importlib.import_module('kiln.' + name)",
            "kiln.load('x').fi│re",
        ),
    ],
)
def test_modules_that_are_loaded_with_care(navigate, name, package, use):
    navigate.definition(f"""
        --- module.cpp
        PYBIND11_MODULE({name}, m) {{ m.def("«fire»", &fire); }}
        --- kiln/__init__.py
        import importlib
        class Absent: ...
        {package}
        --- app.py
        import kiln
        {use}
    """)


def test_a_packages_stub_speaks_for_what_it_takes_from_native_code(navigate):
    navigate.definition("""
        --- module.cpp
        PYBIND11_MODULE(_core, m) { m.def("throw_pot", &make); py::class_<Pot>(m, "Pot").def("«copy»", &copy); }
        --- kiln/__init__.py
        from ._core import *
        --- kiln/__init__.pyi
        class Pot:
            def co│py(self) -> Pot: ...
    """)


def test_a_folder_named_after_a_well_known_package_is_not_that_package(navigate):
    navigate.definition("""
        --- module.cpp
        void add(py::module& m) { m.def("zeros", &zeros); }
        --- bench/numpy/run.py
        --- bench/app.py
        import numpy
        numpy.ze│ros(3)
    """)


def test_a_broken_def_costs_nothing_below_it(navigate):
    navigate.definition("""
        --- loom.cpp
        PYBIND11_MODULE(_loom, m) { m.def("«weave»", &weave); }
        --- app.py
        import _loom
        def half(rows,:
            pass
        def whole():
            _loom.we│ave(1,
    """)


def test_only_a_function_that_returns_its_argument_passes_it_on(navigate):
    navigate.definition("""
        --- loom.cpp
        PYBIND11_MODULE(_loom, m) { py::class_<Yarn>(m, "Yarn").def("plies", &Yarn::plies); m.def("add_docket", &f); }
        --- app.py
        import _loom
        def add_docket(yarn) -> str: ...
        add_docket(_loom.Yarn).pl│ies
    """)


def test_a_constant_that_is_given_itself(navigate):
    navigate.definition("""
        --- _core.pyx
        def «fire»(): pass
        glaze = slip
        slip = glaze
        kiln = kiln
        --- app.py
        import _core
        (_core.glaze.heat or _core.kiln.heat or _core).fi│re
    """)

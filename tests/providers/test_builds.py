import pytest
from bindnav.providers import renamed_packages


@pytest.mark.parametrize(
    "call",
    [
        'Extension("kiln._C", define_macros=[("A", str(int(flag())))], sources=["a/ext.cpp"])',
        'Extension("kiln._C", extra_compile_args=["-DSMILE=:)"], sources=["a/ext.cpp"])',
        'Extension(libraries=[find(name="clay")], name="kiln._C", sources=["a/ext.cpp"])',
        'setuptools.Extension("kiln._C", sorted(glob("a/*.cpp")) + more)',
        'Extension("kiln._C", [f"{ROOT}/a/ext.cpp"])',
    ],
)
def test_setup_py_is_read_as_python(navigate, call):
    navigate.definition(f"""
        --- setup.py
        '''As in Extension("example._C", ["a/ext.cpp"]).'''
        def modules():
            return [{call}, Extension("pit._C", ["b/ext.cpp"])]
        --- a/ext.cpp
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {{ m.def("«fire»", &f); }}
        --- b/ext.cpp
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {{ m.def("fire", &f); }}
        --- app.py
        from kiln._C import fi│re
    """)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("setup.py", 'setup(package_dir={"": "src", "kiln": "lib", "kiln.clay": "clay", "pit": computed})'),
        ("setup.py", 'package_dir: dict = {"kiln": "lib"}'),
        ("setup.py", 'options = {"package_dir": {"kiln": "lib"}}'),
        ("setup.py", 'def main():\n    options["package_dir"] = {"kiln": "lib"}'),
        ("setup.py", '# package_dir={"pit": "old"}\nsetup(package_dir={"kiln": "lib"})'),
        ("pyproject.toml", '[tool.setuptools]\npackage-dir = {kiln = "lib", pit = 1}'),
        ("pyproject.toml", '[tool.setuptools.package-dir]\n# pit = "old"\n"kiln" = "lib"'),
    ],
)
def test_renamed_packages(file, text):
    assert renamed_packages(file, text) == {"kiln": "lib"}


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("pyproject.toml", "[tool.setuptools.package-dir"),
        ("pyproject.toml", '[tool.setuptools]\npackage-dir = "lib"'),
        ("setup.py", "package_dir = " + "[" * 1000 + "]" * 1000),
    ],
)
def test_a_broken_build_file_renames_nothing(file, text):
    assert renamed_packages(file, text) == {}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "pyproject.toml",
            '[[tool.setuptools.ext-modules]]\nname = "mill.wool._core"\nsources = ["a.cpp"]\n'
            '[[tool.setuptools.ext-modules]]\nname = "mill.flax._core"\nsources = ["b.cpp"]',
        ),
        (
            "meson.build",
            "py.extension_module('_core', 'a.cpp', subdir: 'mill' / 'wool')\n"
            "py.extension_module('_core', 'b.cpp', subdir: join_paths('mill', 'flax'))",
        ),
    ],
)
def test_modules_of_one_name_in_two_packages(navigate, name, text):
    navigate.definition(
        f"--- {name}\n{text}\n"
        '--- a.cpp\nPYBIND11_MODULE(_core, m) { m.def("spin", &f); }\n'
        '--- b.cpp\nPYBIND11_MODULE(_core, m) { m.def("«spin»", &g); }\n'
        "--- app.py\nfrom mill.flax._core import sp│in"
    )

"""The fix for a missing binding leaves code that works. The module binds `fires` and `_cool`."""

import pytest
from sample import PATIENCE

PROJECT = """
    --- module.cpp
    PYBIND11_MODULE(_core, m) {{ m.def("fires", &fire); m.def("_cool", &cool); }}
    --- kiln/__init__.py
    {package}
    --- app.py
    {app}
"""


def changes_offered(project, name):
    (problem,) = project.navigator.problems_in(project.path(name)).result(PATIENCE)
    return [fix.edit.text for fix in problem.fixes if fix.title.startswith("Change")]


@pytest.mark.parametrize(
    ("package", "app", "fix"),
    [
        ("from ._core import fire", "import kiln; kiln.fire()", "fires as fire"),
        ("from ._core import fire", "from kiln import fire as heat", "fires as fire"),
        ("from ._core import fire", "from kiln import *; fire()", "fires as fire"),
        ("from ._core import fire", "patch('kiln.fire')", "fires as fire"),
        ("from ._core import fire; __all__ = ['fire']", "", "fires as fire"),
        ("def f():\n      from ._core import fire\n      fire()", "", "fires as fire"),
        ("def fires(): ...\n    from ._core import fire", "", "fires as fire"),
        ("from ._core import fire as heat", "import kiln; kiln.heat(), kiln.stove.fire()", "fires"),
        ("from ._core import fire  # to fire pots", "import kiln; kiln.fires()", "fires"),
        ("def f():\n      from ._core import fire\n      fires()", "stove.fire()", "fires"),
        ("from . import _core; fire = _core.fire", "import kiln; kiln.fire()", "fires"),
    ],
)
def test_an_import_keeps_the_name_that_code_relies_on(sample, package, app, fix):
    assert changes_offered(sample(PROJECT.format(package=package, app=app)), "kiln/__init__.py") == [fix]


def test_a_name_that_a_star_does_not_bring_is_not_offered(sample):
    project = sample(PROJECT.format(package="from ._core import *", app="import kiln; kiln.cool()"))
    assert changes_offered(project, "app.py") == []

import pytest
from bindnav.server.features import hover

LOOM = """
    --- loom.cpp
    #include <boost/python.hpp>
    using namespace boost::python;
    void export_dyes() { def("dye", &dye); }
    BOOST_PYTHON_MODULE(_loom) {
      export_dyes();
      scope().attr("WIDEST") = 80;
      class_<Fibre>("Fibre").def("twist", &Fibre::twist);
      scope inside = class_<Yarn, bases<Fibre>>("Yarn", init<int>()).add_property("plies", &Yarn::plies);
      enum_<Lay>("Lay").value("LEFT", LEFT);
    }
    --- app.py
    import _loom
"""


@pytest.mark.parametrize("use", ["dye", "WIDEST", "Yarn", "Yarn(2).plies", "Yarn(2).twist", "Yarn.Lay.LEFT"])
def test_names_are_bound_in_the_current_scope(navigate, use):
    name = use.rpartition(".")[2]
    navigate.definition(LOOM.replace(f'"{name}"', f'"«{name}»"') + f"    _loom.{use[:-1]}│{use[-1]}")


def test_it_is_not_taken_for_pybind11(sample):
    assert sample(LOOM + "    _loom.Fibre.tw│ist").ask(hover.describe).convention == "boost.python"

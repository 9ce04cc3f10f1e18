#include <pybind11/pybind11.h>

#include "shelf.h"

namespace py = pybind11;

PYBIND11_MODULE(_core, m) {
  py::class_<Pot>(m, "Pot")
      .def_readonly("glaze", &Pot::glaze)
      .def_readonly("fired", &Pot::fired);

  py::class_<Shelf>(m, "Shelf")
      .def(py::init<>())
      .def("add", &Shelf::add, py::arg("glaze"))
      .def("size", &Shelf::size);

  m.def("fire", &fire, py::arg("shelf"), py::arg("degrees"), "Heats the shelf and counts the pots that are done.");
}

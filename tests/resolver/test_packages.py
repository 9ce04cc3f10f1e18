"""How a package dresses its native module: with decorators, star imports and stubs of its own."""

CORE = """
    --- src/core.c
    static PyMethodDef tile_methods[] = {{"%s", tile_flip, METH_NOARGS}, {NULL}};
    static PyMethodDef coin_methods[] = {{"flip", coin_flip, METH_NOARGS}, {NULL}};
    static PyTypeObject Tile = {.tp_name = "mosaic.Tile", .tp_methods = tile_methods};
    static PyTypeObject Coin = {.tp_name = "mosaic.Coin", .tp_methods = coin_methods};
    static PyObject *%s(PyObject *module, PyObject *arguments) { return make(arguments); }
    static PyMethodDef functions[] = {{"%s", core_cut, METH_VARARGS}, {NULL}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "mosaic._core", NULL, -1, functions};
    PyMODINIT_FUNC PyInit__core(void) {
      PyObject *module = PyModule_Create(&definition);
      PyModule_AddObject(module, "Tile", (PyObject *)&Tile);
      PyModule_AddObject(module, "Coin", (PyObject *)&Coin);
      return module;
    }"""
AT_FLIP, AT_BODY, AT_CUT = (
    CORE % names
    for names in (("«flip»", "core_cut", "cut"), ("flip", "«core_cut»", "cut"), ("flip", "core_cut", "«cut»"))
)
DECORATED = """
    --- mosaic/__init__.py
    from . import _core
    def checked(native):
        def decorate(check):
            return lambda *arguments: check(*arguments) and native(*arguments)
        return decorate
    def documented_like(native):
        def decorate(function):
            DOCS[function] = native
            return function
        return decorate
    @%s(_core.cut)
    def %s(size): return size > 0
    --- app.py
    import mosaic
    """
TILE_STUB = """
    class Tile:
        def flip(self) -> None: ...
    """


def test_a_function_of_the_same_name_that_a_decorator_backs_is_the_native_one(navigate):
    navigate.definition(AT_CUT + DECORATED % ("checked", "cut") + "mosaic.c│ut(1)")


def test_one_of_another_name_is_its_wrapper(navigate):
    navigate.implementation(AT_BODY + DECORATED % ("checked", "slice") + "mosaic.sl│ice(1)")


def test_a_decorator_that_only_files_the_native_function_backs_nothing(navigate):
    navigate.implementation(
        CORE % ("flip", "core_cut", "cut") + DECORATED % ("documented_like", "cut") + "mosaic.c│ut(1)"
    )


def test_names_that_are_appended_to_all_are_brought_by_a_star(navigate):
    navigate.definition(
        AT_CUT
        + """
    --- mosaic/tools.py
    from ._core import cut
    __all__ = ["Tile"]
    def offer(name): __all__.append(name)
    --- mosaic/__init__.py
    from .tools import *
    --- app.py
    import mosaic
    mosaic.c│ut(1)"""
    )


def test_the_packages_stub_types_a_native_result_through_an_import(navigate):
    navigate.definition(
        AT_FLIP
        + """
    --- mosaic/__init__.py
    from ._core import Coin, Tile, cut
    --- mosaic/tools.pyi
    from . import Tile
    _T = TypeVar("_T", bound=Tile)
    def cut(size: int) -> _T: ...
    --- mosaic/__init__.pyi
    from .tools import cut"""
        + TILE_STUB
        + """--- app.py
    import mosaic
    mosaic.cut(1).fl│ip()"""
    )


def test_a_stub_may_declare_a_function_as_an_object_that_is_called(navigate):
    navigate.definition(
        AT_FLIP
        + """
    --- mosaic/__init__.py
    from ._core import Coin, Tile, cut
    --- mosaic/__init__.pyi
    class _Cutter:
        def __call__(self, size: int) -> Tile: ...
    cut: _Cutter"""
        + TILE_STUB
        + """--- app.py
    import mosaic
    mosaic.cut(1).fl│ip()"""
    )


def test_the_stub_beside_a_python_function_types_its_result(navigate):
    navigate.definition(
        AT_FLIP
        + """
    --- mosaic/__init__.py
    from ._core import Coin, Tile
    def spare(): return STOCK[KIND]()
    --- mosaic/__init__.pyi
    def spare() -> Tile: ..."""
        + TILE_STUB
        + """--- app.py
    import mosaic
    mosaic.spare().fl│ip()"""
    )


def test_a_function_that_hands_its_work_to_an_unknown_namesake_wraps_nothing(navigate):
    wrapper = """
    --- app.py
    from mosaic import _core
    def %s(tile): return _core.cut(tile.polish())
    %s(1)"""
    navigate.implementation(AT_BODY + wrapper % ("finish", "fin│ish"))
    navigate.implementation(CORE % ("flip", "core_cut", "cut") + wrapper % ("polish", "pol│ish"))


def test_what_a_stub_calls_incomplete_may_be_anything(navigate):
    navigate.definition("""
        --- core.cpp
        PYBIND11_MODULE(_core, m) { py::class_<Tile>(m, "Tile").def("«flip_over»", &Tile::flip); }
        --- tray.py
        def top(): return TILES[0]
        --- tray.pyi
        from _typeshed import Incomplete
        def top() -> Incomplete: ...
        --- app.py
        import tray
        tray.top().flip│_over()
    """)

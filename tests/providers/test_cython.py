import pytest
from bindnav.server.features import hover, jumps
from bindnav.server.rules import DEFAULT_RULES

YARN = """
    --- loom/__init__.py
    --- loom/_yarn.pxd
    cdef class Yarn:
        cdef readonly double grams
        cdef int knots
        cdef tidy(self)
    --- loom/_yarn.pyx
    WIDEST = 80
    cdef int spare = 2
    IF UNAME_SYSNAME == "Linux":
        def wind(): pass
    ELSE:
        def unwind(): pass
    cpdef enum Lay:
        LEFT = 1, RIGHT
    cdef enum Hidden:
        SECRET
    cdef class Fibre:
        cpdef int twist(self, unsigned int turns=2) except? -1:
            return <int>turns
    cdef class Yarn(Fibre):
        cdef public int plies, ends
        cdef readonly:
            Fibre core
        cdef tidy(self): pass
        @property
        def colour(self): return 1
        @colour.setter
        def colour(self, value): pass
        property metres:
            def __get__(self): return self.core
    class Skein(Yarn):
        async def untangle(self): pass
    cdef inline double *measure(const Yarn yarn) noexcept nogil:
        return &yarn.grams
    --- app.py
    from loom import _yarn
"""


def at_last_name(use):
    return f"{use[:-1]}│{use[-1]}"


@pytest.mark.parametrize(
    ("use", "line"),
    [
        ("WIDEST", "«WIDEST» ="),
        ("wind", "def «wind»"),
        ("unwind", "def «unwind»"),
        ("Lay", "enum «Lay»"),
        ("Lay.RIGHT", ", «RIGHT»"),
        ("Yarn", "class «Yarn»(Fibre)"),
        ("Yarn().twist", "int «twist»"),
        ("Yarn().ends", ", «ends»"),
        ("Yarn().grams", "double «grams»"),
        ("Yarn().core.twist", "int «twist»"),
        ("Yarn().colour", "def «colour»(self):"),
        ("Yarn().metres", "property «metres»"),
        ("Yarn().metres.twist", "int «twist»"),
        ("Skein().untangle", "def «untangle»"),
        ("Skein().grams", "double «grams»"),
    ],
)
def test_what_python_sees(navigate, use, line):
    plain = line.replace("«", "").replace("»", "")
    navigate.definition(YARN.replace(plain, line) + f"    _yarn.{at_last_name(use)}")


@pytest.mark.parametrize("use", ["measure", "spare", "SECRET", "Yarn().tidy", "Yarn().knots"])
def test_what_python_does_not_see(navigate, use):
    navigate.definition(YARN + f"    _yarn.{at_last_name(use)}")


def test_a_dump_has_only_what_python_sees(sample):
    names = [binding.name.removeprefix("loom._yarn") for binding in sample(YARN).dump().bindings]
    assert " ".join(names) == (
        " .Fibre .Fibre.twist .Lay .Lay.LEFT .Lay.RIGHT .Skein .Skein.untangle .WIDEST .Yarn .Yarn.colour .Yarn.core"
        " .Yarn.ends .Yarn.grams .Yarn.metres .Yarn.plies .unwind .wind"
    )


def test_a_property_is_implemented_by_its_accessors(navigate):
    marked = YARN.replace("def colour", "def «colour»")
    navigate.implementation(marked + "    _yarn.Yarn().col│our", ordered=True)


def test_a_class_is_implemented_by_its_constructors(navigate):
    navigate.implementation("""
        --- yarn.pyx
        cdef class Yarn:
            def «__cinit__»(self): pass
            def __dealloc__(self): pass
        --- app.py
        from yarn import Yarn
        Ya│rn()
    """)


def test_hover_and_keywords(sample, navigate):
    text = '''
        --- yarn.pyx
        cpdef Yarn spin(Wool wool not None, double[:] «twists», *, bint tight=False):
            """Makes a yarn."""
        --- app.py
        from yarn import spin
        sp│in(None, twists=[])
    '''
    project = sample(text)
    project.ask(jumps.implementation)
    described = project.ask(hover.describe)
    assert described.signatures == ["yarn.spin(wool: Wool, twists: double[:], *, tight: bool | int = False) -> Yarn"]
    assert described.doc == "Makes a yarn."
    navigate.definition(text.replace("sp│in(None, twists", "spin(None, twi│sts"))


@pytest.mark.parametrize("included", ["parts/yarn.pxi", "yarn.pyx", "yarn.pxi.in"])
def test_an_included_file_is_part_of_the_module(sample, included):
    project = sample(f"""
        --- loom/__init__.py
        --- loom/_core.pyx
        include "{included.removesuffix(".in")}"
        --- loom/{included}
        def «spin»(): pass
        --- app.py
        from loom._core import sp│in
    """)
    project.check(jumps.definition)
    assert [(each.name, each.aliases) for each in project.dump().bindings] == [
        ("loom._core", []),
        ("loom._core.spin", []),
    ]


def test_a_template_binds_its_literal_names(navigate):
    navigate.definition("""
        --- loom/__init__.py
        --- loom/_yarn.pyx.tp
        {{py:
        widths = ["32", "64"]  # it's a list
        }}
        {{for width in widths}}
        cdef class Yarn{{width}}:
            def «cut»(self, float{{width}}_t at): pass
        {{endfor}}
        class Yarn(Yarn64): pass
        --- app.py
        from loom._yarn import Yarn
        Yarn().c│ut(1)
    """)


def test_the_build_names_the_module(navigate):
    navigate.definition("""
        --- setup.py
        setup(ext_modules=cythonize([Extension("loom._fast", ["src/speedups.pyx"])]))
        --- loom/__init__.py
        --- src/speedups.pyx
        def «spin»(): pass
        --- other/_fast.pyx
        def spin(): pass
        --- app.py
        from loom._fast import sp│in
    """)


def test_a_namesake_in_c_does_not_answer(sample):
    project = sample("""
        --- loom/__init__.py
        --- loom/meson.build
        py.extension_module('_spin', 'spin.c', subdir: 'loom')
        --- loom/spin.c
        static PyMethodDef rows[] = {{"slowly", f, METH_O}, {NULL}};
        static PyModuleDef module = {PyModuleDef_HEAD_INIT, "_spin", NULL, -1, rows};
        --- loom/quick/__init__.py
        --- loom/quick/_spin.pyx
        def «quickly»(): pass
        --- app.py
        from loom.quick._spin import qui│ckly
    """)
    project.check(jumps.definition)
    assert project.navigator.check(DEFAULT_RULES).result() == []


@pytest.mark.parametrize(
    "maker",
    [
        "cpdef Yarn make(): pass",
        "def make() -> Yarn: pass",
        "def make(thing):\n    cdef Yarn made\n    made = unknown(thing)\n    return made",
        "def make(thing): return <Yarn?>thing",
        "cdef Yarn inner(): pass\ndef make(): return inner()",
        "class make:\n    def __new__(cls): return Yarn()",
        "make = Yarn",
    ],
)
def test_declared_types_feed_inference(navigate, maker):
    classes = "cdef class Cloth:\n    def cut(self): pass\ncdef class Yarn:\n    def «cut»(self): pass"
    navigate.definition(f"--- yarn.pyx\n{classes}\n{maker}\n--- app.py\nfrom yarn import make\nmake().c│ut()")


INSIDE = """
    --- loom/__init__.py
    --- loom/tools.py
    def oil(): ...
    --- loom/_yarn.pxd
    cdef class Yarn:
        cdef int knots
        cdef tidy(self)
    cdef Yarn spin(int turns)
    ctypedef Yarn Thread
    --- loom/_yarn.pyx
    cdef class Yarn:
        cdef tidy(self): pass
    cdef Yarn spin(int turns):
        return None
    --- loom/parts.pxi
    cdef int ROWS = 2
    --- loom/_weave.pyx
    from ._yarn cimport Yarn, Thread, spin
    cimport loom._yarn as yarns
    from .tools import oil
    include "parts.pxi"
    cdef weave(Yarn warp, object other):
        cdef Thread weft = other
"""


@pytest.mark.parametrize(
    ("use", "line"),
    [
        ("sp│in(1)", "Yarn «spin»(int turns):"),
        ("yarns.sp│in(1)", "Yarn «spin»(int turns):"),
        ("warp.ti│dy()", "«tidy»(self): pass"),
        ("spin(1).kno│ts", "int «knots»"),
        ("weft.kno│ts", "int «knots»"),
        ("(<Yarn>other).kno│ts", "int «knots»"),
        ("cdef Thr│ead another", "Yarn «Thread»"),
        ("RO│WS", "int «ROWS»"),
        ("oi│l()", "def «oil»"),
        ("wa│rp", "Yarn «warp»"),
        ("we│ft", "Thread «weft»"),
        ("yar│ns", "_yarn.pyx\n    «»cdef"),
    ],
)
def test_jumps_inside_cython(navigate, use, line):
    plain = line.replace("«", "").replace("»", "")
    navigate.definition(INSIDE.replace(plain, line) + f"        {use}")


def test_an_include_leads_to_its_file(navigate):
    navigate.definition(INSIDE.replace('"parts', '"pa│rts').replace("cdef int ROWS", "«»cdef int ROWS"))


@pytest.mark.parametrize(
    ("declaration", "body"),
    [
        ("Yarn sp│in(int turns)\n", "Yarn «spin»(int turns):"),
        ("ti│dy(self)\n", "«tidy»(self): pass"),
        ("class Ya│rn:\n        cdef int", "class «Yarn»:\n        cdef tidy"),
    ],
)
def test_a_declaration_leads_to_its_body(navigate, declaration, body):
    text = INSIDE.replace(declaration.replace("│", ""), declaration)
    navigate.definition(text.replace(body.replace("«", "").replace("»", ""), body))


def test_references_of_a_c_level_function(navigate):
    text = INSIDE.replace("Yarn spin(int turns):", "Yarn sp│in(int turns):").replace(", spin", ", «spin»")
    navigate.references(text + "        «spin»(1)")


EXTERN = """
    --- src/loom.h
    #define WIDEST 80
    struct shuttle;
    struct shuttle { int speed; };
    int loom_weave(int rows);
    namespace mill { class Wheel { public: void turn() {} }; }
    --- src/loom.c
    int loom_weave(int rows) { return rows; }
    --- src/other.cpp
    static void free(void* memory) {}
    struct Crank { void turn() {} };
    --- loom.pyx
    cdef extern from "loom.h" nogil:
        enum: WIDEST
        struct shuttle:
            int speed
        int weave "loom_weave" (int rows)
    cdef extern from "loom.h" namespace "mill":
        cdef cppclass Wheel:
            void turn() except +
    cdef extern from "<stdlib.h>":
        void free(void*)
    cdef run(shuttle* fly, Wheel& wheel):
"""


@pytest.mark.parametrize(
    ("use", "line"),
    [
        ("we│ave(1)", "int «loom_weave»(int rows) {"),
        ("WID│EST", "#define «WIDEST»"),
        ("cdef shu│ttle other", "struct «shuttle» {"),
        ("fly.spe│ed", "int «speed»;"),
        ("wheel.tu│rn()", "public: void «turn»"),
        ("cdef Wh│eel* other = new Wheel()", "class «Wheel» {"),
        ("fr│ee(fly)", "void «free»(void*)"),
    ],
)
def test_an_external_name_leads_to_c(navigate, use, line):
    plain = line.replace("«", "").replace("»", "")
    navigate.definition(EXTERN.replace(plain, line) + f"        {use}")


def test_a_c_function_lists_its_uses_in_cython(navigate):
    navigate.references(EXTERN.replace("loom_weave(int rows) {", "loom_we│ave(int rows) {") + "        «weave»(1)")


def test_check(sample):
    project = sample("""
        --- loom/__init__.py
        --- loom/_yarn.pyx
        from os import getcwd
        cdef int hidden(): pass
        def spin(): pass
        class Plain:
            def __init__(self): self.size = 1
        --- loom/_yarn.pyi
        def spin() -> None: ...
        def getcwd() -> str: ...
        def gone() -> None: ...
        class Plain:
            size: int
        --- loom/_open.pyx
        include "generated.pxi"
        def spin(): pass
        --- loom/_user.pyx
        from ._yarn cimport hidden
        from ._yarn import spun
        --- app.py
        from loom._yarn import spin, getcwd, hidden
        from loom._open import anything
    """)
    problems = project.navigator.check(DEFAULT_RULES).result()
    assert [problem.message.split("`")[3] for problem in problems] == ["hidden", "spun", "gone"]


def test_a_bracket_that_is_still_open_costs_only_its_line(navigate):
    navigate.definition("""
        --- yarn.pyx
        def first():
            print(1,
        cdef class Yarn:
            cpdef int «cut»(self): pass
        --- app.py
        from yarn import Yarn
        Yarn.c│ut
    """)


def test_a_variable_that_holds_a_method_leads_to_its_body(navigate):
    navigate.implementation("""
        --- _core.pyx
        cdef class Kiln:
            def «fire»(self): pass
        _only = Kiln()
        fire = _only.fire
        --- app.py
        import _core
        _core.fi│re()
    """)

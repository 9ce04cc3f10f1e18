"""Bindings that a generator writes: every feature on one small project of each, and then each generator's rules."""

import pytest
from bindnav.server.features import explain, hover, jumps
from bindnav.server.navigator import Position, Refused
from checking import findings
from sample import PATIENCE, all_references

# Each has the files, the start of `app.py`, the callee, what hover shows, and the lines of its binding and its body.
PROJECTS = {
    "swig": (
        """
--- kiln.i
%module kiln
%include "kiln.h"
--- kiln.h
int fire(int clay, int hours = 2);
--- kiln.cpp
void heat() {}
int fire(int clay, int hours) { heat(); }
""",
        "import kiln",
        "kiln.fi│re",
        "fire(clay: int, hours: int = 2)",
        ("kiln.h:1", "kiln.cpp:2"),
    ),
    "opencv": (
        """
--- kiln.hpp
namespace cv { CV_EXPORTS_W void fire(InputArray clay, OutputArray pot, int hours); }
--- kiln.cpp
void heat() {}
void cv::fire(InputArray clay, OutputArray pot, int hours) { heat(); }
""",
        "import cv2",
        "cv2.fi│re",
        "hours: int, pot",
        ("kiln.hpp:1", "kiln.cpp:2"),
    ),
    "f2py": (
        """
--- kiln.pyf
python module kiln
  interface
    subroutine fire(hours, clay, pot)
      integer optional :: hours
      real intent(out) :: pot
    end subroutine fire
  end interface
end python module kiln
--- fire.f
      SUBROUTINE FIRE(HOURS,
     $   CLAY, POT)
C     CALL COOL
      CALL HEAT
      END
      SUBROUTINE HEAT
      END
""",
        "import kiln",
        "kiln.fi│re",
        "fire(clay, hours=...)",
        ("kiln.pyf:3", "fire.f:1"),
    ),
    "tensorflow": (
        """
--- ops.cc
REGISTER_OP("Fire").Input("clay: T").Attr("T: type").Attr("hours: int = 2");
--- kernel.cc
__global__ void heat() {}
struct FireOp : OpKernel { void Compute(OpKernelContext* context) override { heat<<<1, 1>>>(); } };
REGISTER_KERNEL_BUILDER(Name("Fire").Device(DEVICE_CPU).TypeConstraint<float>("T"), FireOp);
""",
        "from tensorflow.python.ops import gen_kiln_ops",
        "gen_kiln_ops.fi│re",
        "fire(clay, hours=2, name=None)",
        ("ops.cc:1", "kernel.cc:2"),
    ),
    "paddle": (
        """
--- ops.yaml
- op : fire
  args : (Tensor clay,
          int hours = 2)
  kernel :
    func : bake
--- kernel.cu
__global__ void heat() {}
template <typename T> void BakeKernel(const DenseTensor& clay) { heat<<<1, 1>>>(); }
PD_REGISTER_KERNEL(bake, GPU, ALL_LAYOUT, phi::BakeKernel, float) {}
""",
        "from paddle import _C_ops",
        "_C_ops.fi│re",
        "fire(clay, hours=2)",
        ("ops.yaml:1", "kernel.cu:2"),
    ),
}


def project_of(convention):
    files, imports, callee, *_ = PROJECTS[convention]
    return f"{files}--- app.py\n{imports}\ndef start():\n    {callee}(1)\n    {callee[:-5]}unheard_of()\n"


def lines_of(project, places):
    return [":".join(project.shown(place.path, place.span).split(":")[:2]) for place in places]


def assert_rename_is_refused(project):
    file, offset = project.cursors[0]
    before = project.files[file][:offset]
    position = Position(project.path(file), before.count("\n"), len(before.rpartition("\n")[2]))
    with pytest.raises(Refused):
        project.navigator.rename(position, "glaze").result(PATIENCE)


@pytest.mark.parametrize("convention", PROJECTS)
def test_jumps_references_hover_and_dump(sample, convention):
    project, (*_, signature, (binding, body)) = sample(project_of(convention)), PROJECTS[convention]
    assert lines_of(project, project.ask(jumps.definition)) == [binding]
    assert lines_of(project, project.ask(jumps.implementation))[0] == body
    assert lines_of(project, project.ask(all_references)) == ["app.py:3"]
    assert signature in project.ask(hover.describe).signatures[0]
    assert f"'{convention}'" in repr(project.dump())


@pytest.mark.parametrize("convention", PROJECTS)
def test_trace_and_callers(ask_tree, convention):
    assert "heat" in ask_tree("trace", project_of(convention), "app.start", depth=9)[-1].lower()
    assert "start" in ask_tree("callers", project_of(convention), "heat")[-1]


@pytest.mark.parametrize("convention", PROJECTS)
def test_check_is_silent_and_rename_refuses(sample, convention):
    project = sample(project_of(convention))
    assert findings(project) == []
    assert_rename_is_refused(project)


# SWIG


def swig(directives, header, use):
    return f"--- kiln.i\n%module kiln\n{directives}\n--- kiln.h\n{header}\n--- app.py\nimport kiln\n{use}"


INCLUDE = '%include "kiln.h"'


@pytest.mark.parametrize(
    ("directives", "header", "use"),
    [
        (f"%rename(bake) fire;\n{INCLUDE}", "int «fire»(int);", "kiln.ba│ke"),
        (f"%rename(bake) fire;\n{INCLUDE}", "int fire(int);", "kiln.fi│re"),
        (f'%rename("%(strip:[kiln_])s") "";\n{INCLUDE}', "int «kiln_fire»(int);", "kiln.fi│re"),
        (f"%ignore Shelf::tidy;\n{INCLUDE}", "struct Shelf { void tidy(); };", "kiln.Shelf().ti│dy()"),
        (INCLUDE, "class Shelf { void tidy(); };", "kiln.Shelf().ti│dy()"),
        (INCLUDE, "namespace a { struct Rack { int «size»(); }; struct Shelf : Rack {}; }", "kiln.Shelf().si│ze()"),
        (INCLUDE, "enum class Glaze { «Matt» };", "kiln.Glaze_Ma│tt"),
        (f"%rename(bake) fire(int);\n{INCLUDE}", "int fire(int a); int «fire»(Clay a);", "kiln.fi│re"),
        (f"%ignore fire(int);\n{INCLUDE}", "int fire(int a); int «fire»(Clay a);", "kiln.fi│re"),
        ("%constant int «HOT» = 1280;", "", "kiln.HO│T"),
        ("#define «HOT» 1280", "", "kiln.HO│T"),
        (f"%ignore HOT;\n{INCLUDE}", "#define HOT 1280", "kiln.HO│T"),
        (INCLUDE, "#define «HOT» 1280", "kiln.HO│T"),
        (f"{INCLUDE}\n%template(Pots) Shelf<Pot>;", "template <class T> struct Shelf { T «top»(); };", "kiln.Pots().t│op()"),
        (f"{INCLUDE}\n%extend Pot {{ int «weight»() {{ return 1; }} }}", "struct Pot {};", "kiln.Pot().wei│ght()"),
        ("%inline %{\nint «fire»(int clay) { return 1; }\n%}", "", "kiln.fi│re"),
        ('%{\n#include "kiln.h"\nint cool(int clay) { return 1; }\n%}', "int fire(int);", "kiln.fi│re, kiln.co│ol"),
        ('%include "more.swig"', f"int «fire»(int);\n--- more.swig\n{INCLUDE}", "kiln.fi│re"),
    ],
)  # fmt: skip
def test_swig(navigate, directives, header, use):
    navigate.definition(swig(directives, header, use))


def test_a_proxy_that_is_in_the_tree_leads_to_the_flat_names(navigate):
    navigate.implementation("""
        --- kiln.i
        %module kiln
        %inline %{ struct Shelf { int «size»() { return 1; } }; %}
        --- kiln.py
        import _kiln
        class Shelf:
            def size(self): return _kiln.Shelf_size(self)
        Shelf().si│ze()
    """)
    navigate.definition(swig(INCLUDE, "int «fire»(int);", "import _kiln\n_kiln.fi│re"))


def test_a_package_whose_folder_is_called_python(navigate):
    navigate.definition("""
        --- kiln/Shelf.h
        struct «Shelf» {};
        --- kiln/python/core.swig
        %module core;
        %include <kiln/Shelf.h>
        --- kiln/python/setup.py
        --- kiln/python/__init__.py
        from .core import *
        --- tests/test_shelf.py
        import kiln
        kiln.She│lf()
    """)


# OpenCV


@pytest.mark.parametrize(
    ("declared", "use"),
    [
        ("CV_EXPORTS_AS(bake) void «fire»(int);", "cv2.ba│ke"),
        ("CV_EXPORTS void fire(int); CV_EXPORTS_W void cool();", "cv2.fi│re"),
        ("namespace kiln { CV_EXPORTS_W void «fire»(); }", "cv2.kiln.fi│re"),
        ("class CV_EXPORTS_W Shelf { public: CV_WRAP_AS(count) int «size»(); };", "cv2.Shelf().cou│nt()"),
        ("class CV_EXPORTS_W Shelf { public: CV_WRAP static Shelf «make»(); };", "cv2.Shelf_ma│ke, cv2.Shelf.ma│ke"),
        ("class CV_EXPORTS_W Shelf { public: CV_PROP_RW int «slots»; };", "cv2.Shelf().slo│ts"),
        ("class CV_EXPORTS_W Shelf { public: enum { «TopRow» }; };", "cv2.SHELF_TOP_R│OW, cv2.Shelf_TopR│ow"),
        ("struct CV_EXPORTS_W Pot { CV_WRAP void «tip»(); }; CV_EXPORTS_W Ptr<Pot> make();", "cv2.make().t│ip()"),
    ],
)
def test_opencv(navigate, declared, use):
    navigate.definition(f"--- kiln.hpp\nnamespace cv {{ {declared} }}\n--- app.py\nimport cv2\n{use}")


# f2py


def test_a_signature_file_is_a_template_that_includes_another(navigate):
    navigate.implementation("""
        --- kiln.pyf.src
        ! <real=s,d>
        python module _kiln
          interface
            include 'rows.pyf.src'
          end interface
        end python module _kiln
        --- rows.pyf.src
        subroutine <real>fire(clay)
          fortranname <real>bake
        end subroutine <real>fire
        --- bake.f90
        subroutine sbake(clay)
        end
        subroutine «dbake»(clay)
        end
        --- app.py
        import _kiln
        _kiln.dfi│re(1)
    """)


def test_a_routine_that_is_only_described_has_no_implementation(navigate):
    navigate.implementation("""
        --- kiln.pyf
        python module kiln
          interface
            include 'rows.pyf'
          end interface
        end python module kiln
        --- rows.pyf
        subroutine fire(clay)
        end subroutine fire
        --- app.py
        import kiln
        kiln.fi│re(1)
    """)


@pytest.mark.parametrize(
    "build",
    [
        "--- Makefile\nall:\n\tf2py -c -m kiln fire.f90",
        "--- setup.py\nExtension('kiln', ['fire.f90'])",
        "--- meson.build\ncustom_target('c', input: 'fire.f90', command: [py, '-m', 'numpy.f2py', '-m', 'kiln'])",
    ],
)
def test_fortran_sources_with_no_signature_file(navigate, build):
    source = "module shelves\ncontains\n  pure real function «Weigh»(pot)\n  end function\nend module"
    navigate.definition(f"{build}\n--- fire.f90\n{source}\n--- app.py\nimport kiln\nkiln.shelves.wei│gh(1)")


def test_a_fortran_module_keeps_its_routines_and_may_have_variables(sample):
    modules = (
        f"module {name}\ncontains\nsubroutine {fire}\nend subroutine\nend module\n"
        for name, fire in [("oven", "«fire»"), ("pit", "fire")]
    )
    project = sample(
        f"--- Makefile\nall:\n\tf2py -c -m kiln fire.f90\n--- fire.f90\n{''.join(modules)}"
        "--- app.py\nimport kiln\nkiln.oven.fi│re(kiln.oven.heat)"
    )
    project.check(jumps.implementation)
    assert findings(project) == []


def test_the_number_of_a_punched_card_is_no_code(navigate):
    lines = ("      SUBROUTINE COOL", "      END", "      SUBROUTINE «FIRE»", "      END")
    cards = "\n".join(f"{line:{72 + 2 * line.count('«')}}OLD{number:05}" for number, line in enumerate(lines))
    navigate.definition(
        f"--- Makefile\nf2py -c -m kiln old.f\n--- old.f\n{cards}\n--- app.py\nimport kiln\nkiln.fi│re()"
    )


# cffi

CFFI = '''
--- build.py
builder = cffi.FFI()
builder.cdef("""
    int {declared}(int heat);
""")
builder.set_source("_kiln", "#include <kiln.h>")
--- app.py
from _kiln import ffi, lib
lib.kiln_fi│re(1)
'''


def test_cffi_leads_to_the_function_and_else_to_its_declaration(navigate):
    navigate.definition(CFFI.format(declared="kiln_fire") + "--- kiln.c\nint «kiln_fire»(int heat) { return 0; }")
    navigate.definition(CFFI.format(declared="«kiln_fire»"))


def test_cffi_with_its_declarations_in_headers(navigate):
    navigate.definition("""
        --- setup.py
        setup(cffi_modules=["kiln/build.py:builder"])
        --- kiln/declared/fire.h
        int «kiln_fire»(int heat);
        --- other/fire.h
        int kiln_fire(int heat);
        --- kiln/use.py
        from ._kiln import ffi
        from ._kiln import lib as C
        C.kiln_fi│re(1)
    """)


def test_rename_refuses_a_function_that_cffi_declares(sample):
    assert_rename_is_refused(sample(CFFI.format(declared="kiln_fire")))
    assert_rename_is_refused(sample(CFFI.format(declared="kiln_fire") + "--- kiln.c\nint kiln_fire(int heat) {}"))


# TensorFlow and XLA


@pytest.mark.parametrize("use", ["tf.raw_ops.FireCl│ay2D", "tf.load_op_library('kiln.so').fire_cl│ay2d"])
def test_tensorflow_kernels_for_each_device_also_in_a_macro(navigate, use):
    navigate.implementation(f"""
        --- ops.cc
        REGISTER_OP("FireClay2D").Input("clay: float");
        struct OnHost {{ void «Compute»(Context*) {{}} }};
        template <class T> struct OnDevice {{ void «ComputeAsync»(Context*) {{}} }};
        REGISTER_KERNEL_BUILDER(Name("FireClay2D").Device(DEVICE_CPU), OnHost);
        #define FOR_TYPE(T) REGISTER_KERNEL_BUILDER(Name("FireClay2D").Device(DEVICE_GPU), OnDevice<T>)
        --- app.py
        import tensorflow as tf
        {use}(clay)
    """)


@pytest.mark.parametrize(
    ("native", "python"),
    [
        ('void all(Dict targets) { targets["fire"] = Capsule(Fire); }', ""),
        ('XLA_FFI_REGISTER_HANDLER(api, "fire", "Host", Fire);', ""),
        ("", 'jax.ffi.register_ffi_target("fire", jax.ffi.pycapsule(library.Fire))'),
    ],
)
def test_xla_targets(navigate, ask_tree, native, python):
    text = f"""
        --- kiln.cc
        Error «FireImpl»(Buffer clay) {{}}
        XLA_FFI_DEFINE_HANDLER_SYMBOL(Fire, FireImpl, ffi::Ffi::Bind());
        {native}
        --- app.py
        import jax
        {python}
        def start():
            jax.ffi.ffi_call("fi│re", shape)(clay)
    """
    navigate.implementation(text)
    assert "  python: start" in ask_tree("callers", text, "FireImpl")


def test_of_two_programs_targets_of_one_name_the_nearer_counts(navigate):
    handler = "Error {}(Buffer clay) {{}}\nXLA_FFI_DEFINE_HANDLER_SYMBOL(Fire, FireImpl, Bind());\n"
    registration = 'XLA_FFI_REGISTER_HANDLER(api, "fire", "Host", Fire);\n'
    navigate.implementation(
        f"--- a/kiln.cc\n{handler.format('FireImpl')}{registration}--- b/kiln.cc\n{handler.format('«FireImpl»')}"
        f'{registration}--- b/app.py\nimport jax\njax.ffi.ffi_call("fi│re", shape)'
    )


def test_ufuncs_from_a_table_in_json(navigate):
    navigate.implementation("""
        --- kiln/functions.json
        {"fire": {"fire.h": {"fire_double": "d->d"}}}
        --- kiln/fire.h
        double «fire_double»(double clay) { return clay; }
        --- kiln/_ufuncs.pyi
        fire: ufunc
        --- kiln/__init__.py
        from ._ufuncs import fire
        fi│re(1)
    """)


# What is still not read

NAMESAKE = """
    --- other/spin.c
    static PyMethodDef rows[] = {{"turn", turn, METH_O}, {NULL}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, "_spin", NULL, -1, rows};
    --- loom/__init__.py
    from . import _spin
    _spin.tu│rn()
"""


def test_no_namesake_answers_and_explain_says_why(sample):
    files = "--- loom/_spin.py\n    def turn(): ...\n    --- loom/setup.py\n    mypycify(['_spin.py'])"
    project = sample(f"{NAMESAKE}    {files}")
    assert project.ask(jumps.definition) == []
    assert "`loom._spin` is built by mypyc" in project.ask(explain.explain)[0]


@pytest.mark.parametrize("interface", ["spin.pyf\n    python module _spin", 'spin.i\n    %module(package="loom") spin'])
def test_no_namesake_answers_for_a_generated_module(navigate, interface):
    navigate.definition(f"{NAMESAKE}    --- loom/{interface}")


def test_a_generated_wrapper_that_is_in_the_tree_still_answers(navigate):
    wrapper = NAMESAKE.replace("other/spin.c", "loom/spin_wrap.c").replace('"turn"', '"«turn»"')
    navigate.definition(f"{wrapper}    --- loom/spin.i\n    %module spin")

import pytest
from bindnav.server.features import jumps


def in_module(statements, use, before=""):
    return f"""
        --- module.cpp
        {before}
        PYBIND11_MODULE(_kiln, m) {{ {statements} }}
        --- app.py
        import _kiln
        {use}
    """


@pytest.mark.parametrize(
    ("statements", "use"),
    [
        ('m.def("«fire»", &a); m.def("«fire»", &b);', "_kiln.fi│re()"),
        ('m.def( // hot\n          "«fire»", &a); /* m.def("fire", &old); */', "_kiln.fi│re()"),
        ('m.def("fire", &a); m.def_submodule("clay").def("«fire»", &b);', "_kiln.clay.fi│re()"),
        ('auto c = m.def_submodule("«clay»");', "import _kiln.cl│ay"),
        ('m.attr("«HOT»") = 1280;', "_kiln.H│OT"),
        ('py::register_exception<Crack>(m, "«Crack»");', "_kiln.Cr│ack"),
        ('py::enum_<G>(m, "Glaze").value("«Matt»", G::Matt);', "_kiln.Glaze.M│att"),
        ('py::enum_<G>(m, "Glaze").value("«Matt»", G::Matt).export_values();', "_kiln.M│att"),
        ('py::class_<S> s(m, "Shelf"); py::class_<S::Peg>(s, "«Peg»"); py::class_<P>(m, "Peg");', "_kiln.Shelf.P│eg"),
        (
            'auto s = py::class_<S>(m, "Shelf").def("a", &a); m.def("size", &f); s.def("«size»", &g);',
            "_kiln.Shelf().si│ze",
        ),
        ('py::class_<B>(m, "B").def("«size»", &f); py::class_<S, std::shared_ptr<S>, B>(m, "S");', "_kiln.S().si│ze"),
        ('auto b = py::class_<B>(m, "B").def("«size»", &f); py::class_<S>(m, "S", b);', "_kiln.S().si│ze"),
        ('using Bound = py::class_<S>; Bound(m, "S").def("«size»", &f); m.def("size", &g);', "_kiln.S().si│ze"),
        (
            '{ auto c = py::class_<A>(m, "A"); c.def("n", &f); } { auto c = py::class_<B>(m, "B"); c.def("«n»", &f); }',
            "_kiln.B.│n",
        ),
    ],
)
def test_statements(navigate, statements, use):
    navigate.definition(in_module(statements, use))


@pytest.mark.parametrize(
    "form",
    [
        "def",
        "def_static",
        "def_readonly",
        "def_readwrite",
        "def_property",
        "def_property_readonly_static",
        "def_ro",
        "def_rw",
        "def_prop_ro",
    ],
)
def test_def_forms(navigate, form):
    navigate.definition(in_module(f'nb::class_<S>(m, "Shelf").{form}("«size»", &S::size);', "_kiln.Shelf().si│ze"))


def test_a_wrapped_spelling(navigate):
    before = "template <class T> using Shared = py::class_<T, std::shared_ptr<T>>;"
    navigate.definition(in_module('Shared<S>(m, "Shelf").def("«size»", &f);', "_kiln.Shelf().si│ze", before))


def test_dead_code_binds_nothing(navigate):
    navigate.definition(
        in_module('\n        #if 0\n        m.def("fire", &f);\n        #endif\n        ', "_kiln.fi│re()")
    )


def test_a_module_obtained_by_import(navigate):
    navigate.definition("""
        --- module.cpp
        NB_MODULE(kiln_ext, unused) { nb::module_ m = nb::module_::import_("kiln"); add_firing(m); }
        --- firing.cpp
        void add_firing(nb::module_& m) { m.def("«fire»", &fire); }
        void never_called(nb::module_& m) { m.def("fire", &fire); }
        --- kiln/__init__.py
        from . import kiln_ext
        --- app.py
        import kiln
        kiln.fi│re()
    """)


def test_equal_function_names_in_several_namespaces(navigate):
    navigate.definition("""
        --- module.cpp
        void bind(py::module& m) { m.def("dip", &f); }
        PYBIND11_MODULE(_kiln, m) { clay::bind(m.def_submodule("clay")); glaze::bind(m.def_submodule("glaze")); }
        --- clay.cpp
        namespace clay { void bind(py::module m) { m.def("dip", &f); } }
        --- glaze.cpp
        void glaze::bind(py::module m) { m.def("«dip»", &f); }
        --- app.py
        from _kiln.glaze import d│ip
    """)


TEMPLATE = """
    --- shelves.h
    template <class T, class... Rest> py::class_<T> bind_shelf(py::module& m, Rest&&... rest) {{
      return py::class_<T>(m, std::forward<Rest>(rest)...).def("{size}", &T::size);
    }}
    --- module.cpp
    PYBIND11_MODULE(_kiln, m) {{
      bind_shelf<Low>(m, "LowShelf").def("height", &low);
      bind_shelf<Tall>(m, "{tall}").def("{height}", &tall);
    }}
    --- app.py
    from _kiln import TallShelf
    {use}
"""


@pytest.mark.parametrize(
    ("marked", "use"), [("size", "TallShelf().si│ze"), ("tall", "Tall│Shelf"), ("height", "TallShelf().hei│ght")]
)
def test_a_template_that_makes_several_classes(navigate, marked, use):
    names = {"size": "size", "tall": "TallShelf", "height": "height"}
    navigate.definition(TEMPLATE.format(**names | {marked: f"«{names[marked]}»"}, use=use))


def test_a_name_that_a_helper_adds_to(navigate):
    before = 'void bind(py::module& m, std::string name) { py::class_<S>(m, (name + "Shelf").c_str()); }'
    navigate.definition(in_module('bind(m, "«Tall»");', "_kiln.Tall│Shelf", before))


def test_a_name_from_a_specialisation(navigate):
    before = """template <> inline const char* title<Low>() { return "Low"; }
        template <> inline const char* title<Tall>() { return "«Tall»"; }
        template <class T> void bind(py::module& m) { py::class_<T>(m, title<T>()); }"""
    navigate.definition(in_module("bind<Low>(m); bind<Tall>(m);", "_kiln.Ta│ll", before))


@pytest.mark.parametrize(
    ("callable_", "before"),
    [
        ("«[»](int n) { return n; }", ""),
        ("py::cpp_function(«[»](int n) { return n; })", ""),
        ("&fire", "int fire(int); int «fire»(int n) { return n; }"),
        ("&fire<float>", "template <class T> T «fire»(T n) { return n; }"),
        ("py::overload_cast<double>(&fire)", "int fire(int n) {} int «fire»(double n) {}"),
        ("static_cast<int (*)(int)>(&fire)", "int «fire»(int n) {} int fire(double n) {}"),
        ("(int (Kiln::*)(double)) &Kiln::fire", "struct Kiln { int fire(int n) {} int «fire»(double n) {} };"),
        ("&Kiln::fire", "struct Oven { int «fire»() {} }; struct Pit { int fire() {} }; struct Kiln : Oven {};"),
    ],
)
def test_implementations(navigate, callable_, before):
    navigate.implementation(in_module(f'm.def("fire", {callable_});', "_kiln.fi│re", before))


def test_macros_from_a_header(navigate):
    project = """
        --- macros.h
        #define JOIN(a, b) a##b
        #define BIND(name) m.def(#name, &JOIN(name, _impl));
        #define BIND_BOTH(a, b) BIND(a) BIND(b)
        --- module.cpp
        void {impl}() {{}}
        PYBIND11_MODULE(_kiln, m) {{ BIND_BOTH(fire, {name}) }}
        --- app.py
        from _kiln import co│ol
    """
    navigate.definition(project.format(impl="cool_impl", name="«cool»"))
    navigate.implementation(project.format(impl="«cool_impl»", name="cool"))


def test_a_list_macro(navigate):
    before = "#define GLAZES(X) X(Matt) X(Gloss)\n        #define VALUE(g) .value(#g, Glaze::g)"
    navigate.definition(in_module('py::enum_<Glaze>(m, "Glaze") «GLAZES»(VALUE);', "_kiln.Glaze.Gl│oss", before))


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (
            "setup.py",
            'setup(ext_modules=[CUDAExtension(name="kiln._C", sources=["a/ext.cpp"]), CppExtension("pit._C", ["b/ext.cpp"])])',
        ),
        (
            "setup.py",
            'extension = CUDAExtension; extension("kiln._C", ["a/ext.cpp"]); extension("pit._C", ["b/ext.cpp"])',
        ),
        ("a/CMakeLists.txt", "pybind11_add_module(_C ext.cpp) install(TARGETS _C DESTINATION kiln)"),
        ("a/meson.build", "py.extension_module('_C', 'ext.cpp', subdir: 'kiln')"),
    ],
)
def test_a_name_from_the_build(navigate, file, text):
    navigate.definition(f"""
        --- {file}
        {text}
        --- a/ext.cpp
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {{ m.def("«fire»", &f); }}
        --- b/ext.cpp
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {{ m.def("fire", &f); }}
        --- kiln/__init__.py
        from . import _C
        _C.fi│re()
    """)


def test_a_nameless_module_is_the_import_that_matches_its_members(navigate):
    navigate.definition("""
        --- ext.cu
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("«fire»", &f); }
        --- app.py
        import kiln_cuda
        kiln_cuda.fi│re()
    """)


def test_two_modules_of_one_name(navigate):
    navigate.definition("""
        --- kiln/csrc/ext.cpp
        PYBIND11_MODULE(_C, m) { m.def("«fire»", &f); }
        --- pit/csrc/ext.cpp
        PYBIND11_MODULE(_C, m) { m.def("fire", &f); }
        --- kiln/__init__.py
        --- app.py
        from kiln._C import fi│re
    """)


def test_own_code_comes_before_vendored_code_and_tests_come_last(sample):
    sample("""
        --- z/ops.cpp
        TORCH_LIBRARY(kiln, m) { m.def("«fire»() -> ()"); }
        --- third_party/ops.cpp
        TORCH_LIBRARY(kiln, m) { m.def("«fire»() -> ()"); }
        --- a/ops_test.cpp
        TORCH_LIBRARY(kiln, m) { m.def("fire() -> ()"); }
        --- app.py
        import torch
        torch.ops.kiln.fi│re()
    """).check(jumps.definition, ordered=True)


def test_the_old_plugin_macro(navigate):
    navigate.definition("""
        --- module.cpp
        PYBIND11_PLUGIN(_core) { py::module m("_core"); py::class_<Shelf>(m, "«Shelf»"); return m.ptr(); }
        --- app.py
        from _core import Sh│elf
    """)


@pytest.mark.parametrize(
    ("bound", "source"),
    [
        ("fire", 'const char* doc = R"""(a ) and a ")"""; void «fire»() {}'),
        ("fire", "namespace Kiln { void «fire»() {} }"),
        (
            "Oven::fire",
            "struct Oven { virtual void fire() = 0; }; struct Gas : Oven { void «fire»() {} }; struct Gun { void fire() {} };",
        ),
    ],
)
def test_where_a_body_may_stand(navigate, bound, source):
    navigate.implementation(f"""
        --- module.cpp
        PYBIND11_MODULE(_core, m) {{ m.def("fire", &{bound}); }}
        --- fire.h
        {source}
        --- app.py
        from _core import fi│re
    """)


@pytest.mark.parametrize(
    ("native", "use"),
    [
        ('PYBIND11_MODULE(_loom, m) { py::classh<Yarn>(m, "Yarn").def("«cut»", &Yarn::cut); }', "Yarn.c│ut"),
        ('PYBIND11_MODULE(_loom, m) { py::add_ostream_redirect(m, "«Quiet»"); }', "Qu│iet"),
        ('NB_MODULE(_loom, m) { nb::enum_<Lay>(m, "Lay").str_value("«LEFT»", Lay::S, "s"); }', "Lay.LE│FT"),
        ('#define ADD(name) m.def(name, &f)\nPYBIND11_MODULE(_loom, m) { ADD("«cut»"); }', "c│ut"),
        ('#define PYBIND11_WIDTH(n) m.attr("W" #n) = n\nPYBIND11_MODULE(_loom, m) { PYBIND11_WIDTH(«8»); }', "W│8"),
        (
            "template <class T, class... Rest> auto make(Rest&&... rest) { return py::class_<T>(rest...); }\n"
            'PYBIND11_MODULE(_loom, m) { make<Yarn>(m, "Yarn").def("«cut»", &Yarn::cut); }',
            "Yarn.c│ut",
        ),
        (
            'struct Cuts : nb::def_visitor<Cuts> { template <class C> void execute(C& c) { c.def("«cut»", &f); } };\n'
            'NB_MODULE(_loom, m) { nb::class_<Yarn>(m, "Yarn").def(Cuts()); nb::class_<Cloth>(m, "Cloth").def("cut", &g); }',
            "Yarn.c│ut",
        ),
        (
            'void fill_wool(py::module_& m) { m.def("«spin»", &f); } Section wool("wool", fill_wool);\n'
            'void fill_flax(py::module_& m) { m.def("spin", &g); } Section flax("flax", fill_flax);\n'
            "PYBIND11_MODULE(_loom, m) { Section::run_all(m); }",
            "wool.sp│in",
        ),
        (
            'void add_forecast(py::module_& m) { m.def("«spin»", &f); }\n'
            'PYBIND11_MODULE(_loom, m) { auto wool = m.def_submodule("wool"); add_forecast(wool); m.def("spin", &g); }',
            "wool.sp│in",
        ),
    ],
    ids=[
        "classh",
        "redirect",
        "str enum",
        "macro",
        "prefixed macro",
        "pack",
        "visitor",
        "enrolled",
        "named like a cast",
    ],
)
def test_less_common_forms(navigate, native, use):
    navigate.definition(f"--- loom.cpp\n{native}\n--- app.py\nimport _loom\n_loom.{use}")


def test_a_section_that_a_macro_opens_belongs_to_the_module_of_its_registrar(sample):
    project = sample("""
        --- section.h
        #define SECTION(name, m) void fill_##name(py::module_&); Section name(#name, fill_##name); void fill_##name(py::module_ &(m))
        --- dyes.h
        inline void add_dyes(py::module_& m) { m.def("dye", &dye); }
        --- wool.cpp
        SECTION(wool, m) { add_dyes(m); }
        --- loom.cpp
        Section::Section(const char* name, Filler fill) { all.push_back([=](py::module_& m) { fill(m.def_submodule(name)); }); }
        PYBIND11_MODULE(_loom, m) { }
        --- mill.cpp
        PYBIND11_MODULE(_mill, m) { }
    """)
    assert [(each.name, each.aliases) for each in project.dump().bindings if "dye" in each.name] == [
        ("_loom.wool.dye", [])
    ]


def test_a_build_is_not_that_of_a_nameless_module_if_another_spells_its_name(ask_tree):
    text = """
        --- setup.py
        setup(ext_modules=[Extension("kiln_gas", sources_of("gas")), Extension("kiln_wood", sources_of("wood"))])
        set_up_extension("sources")
        --- a/ext.cpp
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("fire", &fire); }
        --- b/ext.cpp
        PYBIND11_MODULE(kiln_wood, m) {}
    """
    assert ask_tree("trace", text, "fire") == ["binding: kiln_gas.fire"]


@pytest.mark.parametrize("made", ["shelf.add(shelf)", "(shelf + shelf)"])
def test_the_first_argument_chooses_among_overloads(navigate, made):
    overloads = "".join(
        f'.def("{name}", [](Shelf&, const {type_}& other) -> {type_} {{ return other; }})'
        for name in ("add", "__add__")
        for type_ in ("Pot", "Shelf")
    )
    body = f'py::class_<Pot>(m, "Pot").def("size", &f); py::class_<Shelf>(m, "Shelf").def("«size»", &g){overloads};'
    navigate.definition(in_module(body, f"shelf = _kiln.Shelf(); {made}.si│ze"))


def test_a_result_is_of_its_functions_own_class_among_namesakes(navigate):
    before = "struct Gas { static Row& first() { return row; } }; struct Wood { static Row& first() { return row; } };"
    rows = 'py::class_<Gas::Row>(m, "GasRow").def("size", &f); py::class_<Wood::Row>(m, "WoodRow").def("«size»", &g);'
    body = rows + 'm.def("first", []() { return Wood::first(); });'
    navigate.definition(in_module(body, "_kiln.first().si│ze", before))

from functools import partial

import pytest
from bindnav.server.features import jumps, trace


@pytest.mark.parametrize(
    "registration",
    [
        'TORCH_LIBRARY(kiln, m) { m.def("«fire»(Tensor clay) -> Tensor"); }',
        'TORCH_LIBRARY_FRAGMENT(kiln, m) { m.def("«fire»(Tensor clay, " "int degrees) -> Tensor"); }',
        'STABLE_TORCH_LIBRARY(kiln, m) { m.def("«fire»", &fire); }',
        'TORCH_LIBRARY(kiln, m) { m.def(TORCH_SELECTIVE_SCHEMA("kiln::«fire»(Tensor clay) -> Tensor")); }',
        'TORCH_LIBRARY(pit, m) { m.def("fire() -> ()"); } static auto r = torch::RegisterOperators().op("kiln::«fire»", &f);',
        'RegisterOperators r({Operator("kiln::«fire»(int n) -> int", run, aliasAnalysisFromSchema())});',
        'void add(torch::Library& l) { l.def("«fire»() -> ()"); } TORCH_LIBRARY(kiln, m) { add(m); }',
        '#define NS kiln\n        #define LIBRARY(n, m) TORCH_LIBRARY(n, m)\n        LIBRARY(NS, ops) { ops.def("«fire»() -> ()"); }',
    ],
)
def test_schemas(navigate, registration):
    navigate.definition(f"""
        --- ops.cpp
        {registration}
        --- app.py
        import torch
        from torch import ops
        kiln = ops.kiln
        torch.ops.kiln.fi│re(1), kiln.fi│re.default
    """)


def test_an_overload_suffix_selects_one(navigate):
    navigate.definition("""
        --- ops.cpp
        TORCH_LIBRARY(kiln, m) { m.def("fire() -> ()"); m.def("«fire».slow(int hours) -> ()"); }
        --- app.py
        import torch
        torch.ops.kiln.fire.sl│ow(1)
    """)


def test_kernels_with_cpu_first(navigate):
    navigate.implementation(
        """
        --- z_cpu.cpp
        Tensor «fire_cpu»(Tensor t) { return t; }
        TORCH_LIBRARY(kiln, m) { m.def("fire(Tensor t) -> Tensor"); }
        TORCH_LIBRARY_IMPL(kiln, CPU, m) { m.impl("fire", TORCH_FN(fire_cpu)); }
        TORCH_LIBRARY_IMPL(pit, CPU, m) { m.impl("fire", [](Tensor t) { return t; }); }
        --- a_cuda.cu
        Tensor «fire_cuda»(Tensor t) { return t; }
        TORCH_LIBRARY_IMPL(kiln, CUDA, m) { m.impl("fire", &fire_cuda); }
        --- app.py
        import torch
        torch.ops.kiln.fi│re(1)
        """,
        ordered=True,
    )


@pytest.mark.parametrize(
    "class_", ['static auto c = torch::class_<S>("kiln", "Shelf")', 'TORCH_LIBRARY(kiln, m) { m.class_<S>("Shelf")']
)
def test_custom_classes(navigate, class_):
    navigate.definition(f"""
        --- ops.cpp
        {class_}.def("«size»", &S::size); }}
        --- app.py
        import torch
        torch.classes.kiln.Shelf().si│ze()
    """)


@pytest.mark.parametrize(
    "registration",
    [
        'lib = torch.library.Library("kiln", "DEF"); lib.define("«fire»(Tensor t) -> Tensor")',
        'lib = Library("kiln", "DEF"); schemas = ["«fire»(Tensor t) -> Tensor"]',
        'torch.library.define("kiln::«fire»", "(Tensor t) -> Tensor")',
        '@torch.library.custom_op("kiln::«fire»", mutates_args=())\n        def anything(t): ...',
    ],
)
def test_ops_defined_in_python(navigate, registration):
    navigate.definition(f"""
        --- ops.py
        {registration}
        --- app.py
        import torch
        torch.ops.kiln.fi│re(1)
    """)


def test_kernels_registered_in_python(navigate):
    navigate.implementation("""
        --- ops.py
        import torch
        lib = torch.library.Library("kiln", "DEF")
        lib.define("fire(Tensor t) -> Tensor")
        def «on_cpu»(t): ...
        lib.impl("fire", on_cpu, "CPU")
        @torch.library.impl(lib, "fire", "CUDA")
        def «on_cuda»(t): ...
        @torch.library.register_fake("kiln::fire")
        def shape_only(t): ...
        torch.ops.kiln.fi│re(1)
    """)


TORCH = """
    --- anywhere/native_functions.yaml
    - func: bake.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
      structured: True
      python_module: nn
      dispatch:
        CUDA: bake_out_cuda
        CPU: bake_out_cpu

    - func: bake(Tensor self) -> Tensor
      structured_delegate: bake.out
      python_module: nn

    - func: sieve(Tensor self) -> Tensor[]
      variants: function, method
      autogen: sieve.out

    - func: dry(Tensor(a) self) -> Tensor(a)
      variants: method

    - func: weight(Tensor self) -> Tensor
      variants: method
    --- anywhere/derivatives.yaml
    - name: bake(Tensor self) -> Tensor
      self: unbake(grad)
    --- native/Bake.cpp
    namespace at::meta { TORCH_META_FUNC(bake)(const Tensor& self) {} }
    namespace at::native {
    #define KERNEL(name, stub) TORCH_IMPL_FUNC(name)(const Tensor& self) { stub(kCPU, *this); }
    KERNEL(bake_out_cpu, bake_stub)
    TORCH_IMPL_FUNC(bake_out_cuda)(const Tensor& self) { launch_bake(*this); }
    std::vector<Tensor> sieve(const Tensor& self) {}
    }
    namespace other { int sieve(int n) {} }
    --- native/cpu/BakeKernel.cpp
    static void bake_kernel(Iterator& it) {}
    REGISTER_DISPATCH(bake_stub, &bake_kernel);
    --- native/cuda/BakeKernel.cu
    void launch_bake(Iterator& it) {}
    --- torch/csrc/module.cpp
    static PyGetSetDef properties[] = {{"weight", (getter)weight}, {nullptr}};
    static PyMethodDef methods[] = {{"cpu", THPVariable_cpu, METH_NOARGS}, {nullptr}};
    static PyObject* THPVariable_cpu(PyObject* self) { return THPVariable_Wrap(to_cpu(self)); }
    PyTypeObject Variable = {.tp_name = "torch._C.TensorBase", .tp_basicsize = sizeof(THPVariable), .tp_methods = methods, .tp_getset = properties};
    PyTypeObject Functions = {.tp_name = "torch._C._VariableFunctionsClass"};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "torch._C"}, nn = {};
    static PyModuleDef nn_definition = {PyModuleDef_HEAD_INIT, "torch._C._nn"};
    void init() {
      PyObject* m = PyModule_Create(&definition);
      PyModule_AddObject(m, "TensorBase", (PyObject*)&Variable);
      PyModule_AddObject(m, "_VariableFunctions", PyType_GenericNew(&Functions, Py_None, Py_None));
      PyModule_AddObject(m, "_nn", PyModule_Create(&nn_definition));
    }
    std::pair<std::string, std::string> getDtypeNames(ScalarType t) {
      switch (t) { case ScalarType::Float: return std::make_pair("float32", "float"); }
    }
    --- torch/__init__.py
    from torch import _C
    class Tensor(_C.TensorBase):
        def report(self): ...
    for name in dir(_C._VariableFunctions):
        globals()[name] = getattr(_C._VariableFunctions, name)
    --- torch/_VF.py
    import sys, torch
    class Forward:
        def __init__(self): self.to = torch._C._VariableFunctions
        def __getattr__(self, name): return getattr(self.to, name)
    sys.modules[__name__] = Forward()
    --- torch/csrc/Docs.cpp
    PyObject* set_doc(PyObject* module, PyObject* args) {
      PyObject *target = nullptr, *text = nullptr;
      if (!PyArg_ParseTuple(args, "OO", &target, &text)) return nullptr;
      return target;
    }
    static PyMethodDef rows[] = {{"_add_docstr", set_doc, METH_VARARGS}, {nullptr}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "torch._C", nullptr, -1, rows};
    --- torch/functional.py
    import torch
    from torch._C import _add_docstr
    bake = _add_docstr(torch._C._nn.bake, "Bakes.")
    def sift(t, twice=False):
        if has_override(t):
            return handle_override(sift, t)
        result = torch.sieve(t)
        return result
    --- torch/_refs.py
    aten = torch._ops.ops.aten
    @register_decomposition(aten.bake)
    def bake_in_python(t): ...
    --- app.py
    import torch
    import torch.functional as F
"""


def torch_with(use, *marks):
    text = TORCH
    for mark in marks:
        plain = mark.replace("«", "").replace("»", "").replace("│", "")
        assert text.count(plain) == 1
        text = text.replace(plain, mark)
    return f"{text}    {use}\n"


@pytest.mark.parametrize(
    ("use", "marks"),
    [
        ("torch.si│eve, torch._VF.si│eve, torch.Tensor.si│eve, torch.ops.aten.si│eve", ["func: «sieve»"]),
        ("F.ba│ke, torch._C._nn.ba│ke", ["func: «bake».out", "func: «bake»("]),
        ("torch.ops.aten.bake.o│ut", ["func: «bake».out"]),
        ("torch.ops.aten.sieve.o│ut", ["autogen: «sieve»"]),
        ("torch.ba│ke, torch.d│ry, torch.Tensor().rep│ort", []),
        ("torch.Tensor().wei│ght", ['{"«weight»"']),
        ("torch.floa│t32", ['"«float32»"']),
        ("def f(t: torch.Tensor): return t.dry().cpu().sieve()[0].d│ry()", ["func: «dry»"]),
    ],
)
def test_aten_definitions(navigate, use, marks):
    navigate.definition(torch_with(use, *marks))


def test_aten_implementations(navigate):
    marks = "KERNEL(«bake_out_cpu»", "FUNC(«bake_out_cuda»)", "void «bake_kernel»", "void «launch_bake»"
    navigate.implementation(torch_with("F.ba│ke(1)", *marks), ordered=True)


def test_a_thin_wrapper_leads_to_the_default_kernel(navigate):
    navigate.implementation(torch_with("F.si│ft(1)", "> «sieve»("))


@pytest.mark.parametrize("cursor", ["func: ba│ke.out", "void bake_│kernel", "void launch_│bake"])
def test_references_from_the_yaml_and_from_kernels(navigate, cursor):
    navigate.references(torch_with("F.«bake»(1), torch.ops.aten.«bake»", cursor, "_nn.«bake»", "(aten.«bake»)"))


def test_trace(sample):
    def outline(steps):
        return [(step.backend or step.kind, step.place.label, *outline(step.children)) for step in steps]

    assert outline(sample(torch_with("F.ba│ke")).ask(partial(trace.trace, way=trace.Way())))[0] == (
        "binding",
        "torch._C._nn.bake",
        ("CPU", "bake_out_cpu", ("CPU", "bake_kernel")),
        ("CUDA", "bake_out_cuda", ("CUDA", "launch_bake")),
        ("meta function", "bake"),
        ("decomposition", "bake_in_python"),
        ("derivative", "bake"),
    )


def test_a_model_with_pytorch_in_extra_roots(sample):
    sample(torch_with(""), folder="pytorch")
    model = sample("""
        --- bindnav.toml
        extra-roots = ["../pytorch"]
        --- model.py
        from torch import Tensor
        def f(t: Tensor):
            x = t.d│ry().c│pu()
            x.si│eve()
    """)
    found = [model.ask(lambda project, subject: subject.links, number) for number in range(3)]
    assert [links[0].name for links in found] == ["dry", "cpu", "sieve"]


def test_a_decorator_under_another_name(navigate):
    navigate.definition("""
        --- app.py
        import torch
        define_op = torch.library.custom_op
        if too_old:
            define_op = do_nothing
        @define_op("kiln::«fire»", mutates_args=())
        def fire(clay): ...
        torch.ops.kiln.fi│re
    """)


def test_a_namespace_that_the_build_names(navigate):
    navigate.implementation("""
        --- setup.py
        CMakeExtension(name="kiln._C")
        --- ops.cpp
        #define LIBRARY(name, m) TORCH_LIBRARY(name, m)
        LIBRARY(TORCH_EXTENSION_NAME, ops) { ops.def("fire(Tensor clay) -> ()"); }
        TORCH_LIBRARY_IMPL(_C, CUDA, ops) { ops.impl("fire", &fire); }
        TORCH_LIBRARY(JOIN(TORCH_EXTENSION_NAME, _more), ops) { ops.def("fire", &fire); }
        TORCH_LIBRARY(other, ops) { ops.def("fire", &other_fire); }
        void «fire»(Tensor clay) {}
        void other_fire(Tensor clay) {}
        --- app.py
        import torch
        torch.ops._C.fi│re(), torch.ops._C_more.fi│re()
    """)


def test_a_namesake_in_another_namespace_is_no_kernel(navigate):
    navigate.implementation("""
        --- ops.cpp
        TORCH_LIBRARY(loom, m) { m.def("weave(Tensor yarn) -> ()"); m.impl("weave", &weave); }
        --- weave.cpp
        void «weave»(at::Tensor yarn) {}
        --- inner.h
        namespace inner { inline void weave(float* yarn, int rows) {} }
        --- app.py
        import torch
        torch.ops.loom.we│ave(None)
    """)


HELPER = """
    --- module.cpp
    TORCH_LIBRARY(kiln, m) { m.def("fire(Tensor clay) -> Tensor"); }
    TORCH_LIBRARY(pit, m) { m.def("fire(Tensor clay) -> Tensor"); }
    TORCH_LIBRARY_IMPL(kiln, CUDA, m) { add_kernels(m); }
    --- kernels.cpp
    Tensor %s(Tensor clay) {}
    void add_kernels(torch::Library& m) { m.impl("fire", %s); }
    --- app.py
    import torch
    torch.ops.%s.fi│re(1)
"""


@pytest.mark.parametrize("kernel", ["&fire_cuda", "boxed<&fire_cuda>"])
def test_a_kernel_that_a_helper_registers_serves_the_library_that_it_is_given(sample, navigate, kernel):
    (found,) = sample(HELPER % ("fire_cuda", kernel, "kiln")).ask(jumps.implementation)
    assert found.label == "fire_cuda [CUDA]"
    navigate.implementation(HELPER % ("fire_cuda", kernel, "pit"))


@pytest.mark.parametrize(
    ("helper", "use"),
    [
        ("return getattr(torch.ops.kiln, name)", 'op("%s")(1)'),
        ("return lambda *given: getattr(torch.ops.kiln, name)(*given)", 'op(name="%s")(1)'),
        ("return getattr(torch.ops.kiln, name)(*given)", 'op("%s", 1)'),
    ],
)
def test_an_op_that_a_helper_fetches_by_its_name(navigate, ask_tree, helper, use):
    text = f"""
        --- module.cpp
        TORCH_LIBRARY(kiln, m) {{{{ m.def("{{}}(Tensor clay) -> Tensor"); }}}}
        --- app.py
        import torch
        def op(name, *given):
            {helper}
        def start():
            print("fire")
            return {use % "{}"}
    """
    navigate.definition(text.format("«fire»", "fi│re"))
    navigate.references(text.format("fi│re", "«fire»"))
    assert ask_tree("trace", text.format("fire", "fire"), "app.start")[1] == " binding: torch.ops.kiln.fire"

"""What profilers, debuggers and errors print, as a target."""

import pytest
from bindnav.server.navigator import BadTarget, parse_target
from conftest import write
from sample import PATIENCE

PROJECT = r"""
    --- src/cuda/fire.cu
    namespace kiln {
    template <int N, class F> __global__ void each_row(F f) {}
    template <class T> struct Scale { __device__ T operator()(T x) { return x; } };
    template <class F> struct Unary { __device__ float operator()(float x) { return F()(x); } };
    namespace { template <class T> __global__ void heat_rows(T* clay, int n) {
      DEVICE_ASSERT(row < n && n > 0);
    } }
    void fire(int heat) {
      CHECK(heat < 1300, "fire(): a heat of ", heat, " would melt the "
            "clay, which takes at most ", most);
      heat_rows<float><<<1, 1>>>(clay, n);
    }
    void fire(Shelf& shelf, float heat) { each_row<4><<<1, 1>>>([] __device__ () {}); }
    void glaze() { each_row<4><<<1, 1>>>(Unary<Scale<float>>()); }
    bool Shelf::operator<(const Shelf& other) const { throw std::runtime_error("Shelves cannot be \"ordered\" yet"); }
    Shelf::~Shelf() {}
    void Shelf::add(PotPtr pot) {}
    void Shelf::add(CupPtr cup) {}
    }
    --- src/module.c
    static PyObject* dry(PyObject* self, PyObject* pot) {
      return PyErr_Format(PyExc_TypeError, "expected a pot of %zd grams or more, not '%.200s'", least, name);
    }
    static PyMethodDef rows[] = {{"dry", dry, METH_O}, {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, "_core", 0, -1, rows};
    --- tests/module.c
    void test_message() { expect_error("expected a pot of %zd grams or more, not '%.200s'"); }
    --- src/shelf.rs
    impl Shelf { fn size(&self) -> usize { panic!("the shelf {} has no room for {n} more pots", self.name); } }
    fn stack() {}
    --- src/checks.h
    #define ON_SHELF(pot) \
      CHECK(pot.shelf, "The pot " #pot " must stand on a shelf")
    #define IS_DRY(pot) CHECK(pot.is_dry, #pot " must be bone dry first.")
    void load(Pot pot) { ON_SHELF(pot); }
    --- kiln/__init__.py
    def light():
        return 1
    --- app.py
    import _core
    def prepare(pot):
        pot = list(pot)
        return _core.dry(pot)
"""


@pytest.fixture
def asked(sample):
    """The first lines of the callers, as `name:line`."""

    def ask(text):
        project = sample(PROJECT)
        steps = project.navigator.callers(parse_target(text, str(project.root))).result(PATIENCE)
        return " ".join(f"{step.location.label}:{step.location.line + 1}" for step in steps)

    return ask


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fire.cu:11", "fire:8"),
        ("/build/my kiln/src/cuda/fire.cu:11:3", "fire:8"),
        (r"C:\work\src\cuda\fire.cu(11)", "fire:8"),
        ("src/module.c:4", "_core.dry:4"),
        ("app.py:3", "prepare:2"),
        ("app.py:4", "_core.dry:4"),
        ("_ZN4kiln4fireEi", "fire:8"),
        ("__ZN4kiln4fireERNS_5ShelfEf", "fire:13"),
        ("_ZN4kiln5ShelfD2Ev", "Shelf::~Shelf:16"),
        ("kiln::Shelf::add(std::shared_ptr<kiln::Cup>)", "Shelf::add:18"),
        ("void vendor::device_kernel<kiln::Scale<int>>(int)", "Scale::operator():3"),
        ("?fire@kiln@@YAXH@Z", "fire:8"),
        ("_ZNK4kiln5ShelfltERKS0_", "Shelf::operator<:15"),
        ("_ZN4kiln12_GLOBAL__N_19heat_rowsIfEEvPT_i", "heat_rows:5"),
        ("_ZN4kiln5shelf5stack17h0123456789abcdefE", "stack:2"),
        ("_ZN50_$LT$kiln..shelf..Shelf$u20$as$u20$kiln..Sized$GT$4size17h0123456789abcdefE", "Shelf::size:1"),
        ("_RNvNtCs1234_4kiln5shelf5stack", "stack:2"),
        ("#3  0x00007f12 in kiln::fire (heat=1400) at /old/src/cuda/fire.cu:90", "fire:8"),
        ("frame #5: kiln::fire(kiln::Shelf&, float) + 0x5c (0x7f12 in /opt/lib/libkiln.so)", "fire:13"),
        ("  * frame #0: 0x0000000100003f80 libkiln.dylib`kiln::glaze() + 12", "glaze:14"),
        ("/opt/lib/libkiln.so(_ZN4kiln5glazeEv+0x1a) [0x7f12]", "glaze:14"),
        ("  12: kiln::shelf::Shelf::size::{{closure}}", "Shelf::size:1"),
        ("#0 0x7f in raise () from /lib/libc.so.6\n#1 0x7f in kiln::glaze() () from libkiln.so", "glaze:14"),
        ("void kiln::<unnamed>::heat_rows<(int)4>(T1 *, int)", "heat_rows:5"),
        ("kiln::AVX2::glaze()::{lambda(int)#1}::operator()(int) const", "glaze:14"),
        (
            "/x/fire.cu:77: heat_rows: block: [0,0,0], thread: [3,0,0] Assertion `row < n && n > 0` failed.",
            "heat_rows:5",
        ),
        ("RuntimeError: fire(): a heat of 1400 would melt the clay, which takes at most 1299", "fire:8"),
        ("a heat of 1400 would melt the clay, which takes at most 1299", "fire:8"),
        ('Shelves cannot be "ordered" yet', "Shelf::operator<:15"),
        ("the shelf top has no room for 3 more pots", "Shelf::size:1"),
        (
            "  File \"/srv/app.py\", line 3, in prepare\nTypeError: expected a pot of 20 grams or more, not 'list'",
            "dry:1",
        ),
        ('  File "/srv/app.py", line 3, in prepare\nValueError: something of Python\'s own', "prepare:2"),
        ('File "/srv/app.py", line 3, in prepare\nFile "/lib/json/__init__.py", line 2, in loads', "prepare:2"),
        ('File "/site-packages/kiln/__init__.py", line 2, in renamed', "light:1"),
        ("#0 0x7f in other::thing (a=1) at /usr/other/fire.cu:11\n#1 0x7f in kiln::glaze() ()", "glaze:14"),
        pytest.param(
            'File "/lib/deep.py", line 1, in f\n' * 900 + 'File "/srv/app.py", line 3, in prepare',
            "prepare:2",
            id="long",
        ),
        ("_ZN4kiln4fireEi@plt", "fire:8"),
        ("    12.50%  python  _core.so  [.] kiln::glaze", "glaze:14"),
        ("RuntimeError: The pot jug must stand on a shelf", "ON_SHELF:1"),
        ("jug must be bone dry first.", "IS_DRY:3"),
    ],
)
def test_it_leads_to_the_function(asked, text, expected):
    assert asked(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("the clay is a fine thing to work with", "no function, file or message here fits"),
        ("/elsewhere/oven.cu:3", "/elsewhere/oven.cu: no such file"),
        ("module.c:1", "several files fit, such as src/module.c, tests/module.c"),
        ("_ZN4kiln5smashEv", "No function here is named `kiln::smash`"),
        ("_ZN4kiln9heat_ro and _ZERO_COPY", "no function, file or message here fits"),
        ("fire.cu:999", "src/cuda/fire.cu has no line 999"),
        ('File "/lib/json/__init__.py", line 2, in loads', "is not a file of this project"),
        ("<" * 5000 + "(" * 5000, "no function, file or message here fits"),
    ],
)
def test_a_text_that_fits_nothing_is_said_so(asked, text, message):
    with pytest.raises(BadTarget, match=message):
        asked(text)


def test_the_command_line_ends_with_that_message(tmp_path, bindnav):
    write(tmp_path, {"a.c": "void fire() {}"})
    assert "fits this text" in bindnav("definition", "no such words", cwd=tmp_path, status=2).stderr
    assert bindnav("callers", "void smash<int>(int)", "--json", cwd=tmp_path, status=1).stdout == "[]\n"


def test_definition_of_a_message_is_its_statement(sample):
    project = sample(PROJECT)
    target = parse_target("expected a pot of 20 grams or more, not 'list'", "")
    (found,) = project.navigator.definition(target).result(PATIENCE)
    assert (found.path, found.line, found.label) == (project.path("src/module.c"), 1, "dry")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("kiln::Unary<kiln::Scale<float> >", [" function: Scale::operator()", "  function: glaze"]),
        ("kiln::fire(kiln::Shelf&, float)::{lambda()#1}", [" function: fire"]),
        ("kiln::glaze()::[lambda() (instance 1)], std::array<char *, 2>", [" function: glaze"]),
    ],
)
def test_template_arguments_choose_the_callers_of_a_generic_kernel(ask_tree, arguments, expected):
    lines = ask_tree("callers", PROJECT, f"void kiln::each_row<4, {arguments}>(T2)")
    assert [line.removesuffix(" (a guess)") for line in lines] == ["kernel: each_row", *expected]


def test_a_generated_functor_or_class_leads_to_what_it_is_made_of(ask_tree):
    text = """
        --- native_functions.yaml
        - func: stir.Tensor(Tensor self) -> Tensor
        --- script.cpp
        RegisterOperators reg({Operator("aten::stir(int a) -> int", stir_numbers)});
        --- rows.cu
        template <class F> __global__ void each_row(F f) {}
        TORCH_IMPL_FUNC(bake_out)(Tensor t) { each_row<<<1, 1>>>(f); }
    """
    lines = ask_tree("callers", text, "void each_row<at::native::CUDAFunctorOnSelf_stir<float>>(int)")
    assert lines == ["kernel: each_row", " binding: torch.ops.aten.stir.Tensor"]
    assert ask_tree("callers", text, "at::native::structured_bake_out::impl(at::Tensor)") == ["function: bake_out"]
    assert ask_tree("callers", text, "at::cuda::stir_outf(at::Tensor)") == ["binding: torch.ops.aten.stir.Tensor"]


@pytest.mark.parametrize(
    ("text", "op"),
    [
        ("HotBake2DBackward0", "hot_bake2d"),
        ("autograd::engine::evaluate_function: HotBake2DBackward0", "hot_bake2d"),
        ("torch::autograd::generated::StirBackward1::apply(std::vector<at::Tensor>&&)", "_stir"),
    ],
)
def test_a_node_of_the_backward_pass_leads_to_its_op(ask_tree, text, op):
    project = """
        --- native_functions.yaml
        - func: hot_bake2d(Tensor self) -> Tensor
        - func: _stir(Tensor self) -> Tensor
    """
    assert ask_tree("callers", project, text) == [f"binding: torch.ops.aten.{op}"]


def test_an_operator_of_another_namespace_is_not_found(ask_tree):
    with pytest.raises(BadTarget):
        ask_tree(
            "callers", "--- a.cpp\nOut& operator<<(Out& out, Pot pot) {}", "vendor::operator<<(Out&, Counts const&)"
        )

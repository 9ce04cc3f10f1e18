"""The ways to a kernel that are no plain calls. Each must hold in both directions."""

import pytest


@pytest.fixture
def kernels(ask_tree):
    """The kernels in the trace of `start`. The callers of each must have `start` too."""

    def ask(text, start="start"):
        lines = (line.strip() for line in ask_tree("trace", text, start))
        found = [line.split()[1] for line in lines if line.startswith("kernel:")]
        for name in found:
            above = ask_tree("callers", text, name.rpartition(".")[2])
            assert any(line.split()[1] == start.rpartition(".")[2] for line in above), above
        return found

    return ask


@pytest.mark.parametrize(
    ("header", "definition"),
    [
        (
            "#define KERNEL(name, ...) template <__VA_ARGS__> __global__ void name(float* clay)",
            "KERNEL(heat, int N) {}",
        ),
        ("#define ON_DEVICE __global__", "template <int N> ON_DEVICE void heat(float* clay) {}"),
        ("", "template <int N> VENDOR_GLOBAL void heat(float* clay) { clay[threadIdx.x] = N; }"),
        ("", "template <int N> VENDOR __launch_bounds__(N) void heat(float* clay) {}"),
        ("#define WHOLE(name) template <int N> __global__ void name(float* clay) { *clay = N; }", "WHOLE(heat)"),
        ("", "template <int N> __global__ enable_if_t<N == 4> heat(float* clay) {}"),
    ],
)
def test_a_kernel_that_a_macro_writes_or_marks(kernels, header, definition):
    assert kernels(f"""
        --- marks.h
        {header}
        --- a.cu
        #include "marks.h"
        {definition}
        void start(float* clay) {{ auto entry = &heat<WIDTH <= 4 ? 4 : 8>; entry<<<1, 1>>>(clay); }}
    """) == ["heat"]


def test_a_macro_of_that_name_marks_nothing_on_the_host(ask_tree):
    assert ask_tree("callers", "--- a.c\nKILN_GLOBAL void heat(void) {}", "heat") == ["function: heat"]


@pytest.mark.parametrize(
    ("opening", "closing", "qualifier"),
    [
        ("namespace KILN_NAMESPACE {", "}", "kiln"),
        ("namespace kiln {", "}", "KILN_NAMESPACE"),
        ("KILN_NAMESPACE_BEGIN", "KILN_NAMESPACE_END", "kiln"),
    ],
)
def test_a_namespace_that_a_macro_names(kernels, opening, closing, qualifier):
    assert kernels(f"""
        --- config.h
        #define KILN_NAMESPACE_BEGIN namespace kiln {{ inline namespace v2 {{
        #define KILN_NAMESPACE_END }} }}
        --- heat.cu
        {opening}
        __global__ void heat_rows() {{}}
        void launch() {{ heat_rows<<<1, 1>>>(); }}
        {closing}
        --- a.cpp
        void start() {{ {qualifier}::launch(); }}
    """) == ["heat_rows"]


FUNCTORS = """
    --- rows.h
    template <class Tile> struct HeatRows { VENDOR_DEVICE void operator()(Params const& p, char* shared) {} };
    template <class Tile> struct CoolRows { __device__ void operator()(Params p) {} };
    struct Halve { __device__ float operator()(float x) { return x / 2; } };
    template <class K> struct Guarded : K { template <class... A> __device__ void operator()(A&&... all) {} };
    template <class Tile> using Chosen = Guarded<HeatRows<Tile>>;
    struct Traits { using Work = Chosen<Wide>; };
    --- a.cu
    #include "rows.h"
    void start() { %s }
"""


@pytest.mark.parametrize(
    "body",
    [
        "vendor::device_kernel<HeatRows<Wide>><<<1, 1>>>(p);",
        "using K = conditional_t<ARCH >= 90, Guarded<HeatRows<Wide>>, Halve>; vendor::launch<K>(grid, p);",
        "auto entry = vendor::device_kernel<Chosen<Wide>>; entry<<<1, 1>>>(p);",
        "vendor::launch<typename Traits::Work>(grid, p);",
        "for_each_chunk(chunks, HeatRows<Wide>(), stream);",
    ],
)
def test_a_functor_that_a_generic_kernel_is_given(kernels, body):
    assert kernels(FUNCTORS % body) == ["HeatRows::operator()"]


@pytest.mark.parametrize("call", ["heating.run(stream);", "this->heating.run(stream);", "steps.first.run(stream);"])
def test_a_functor_in_the_type_of_a_field(kernels, call):
    text = f"""
        {FUNCTORS % "Oven oven; oven.bake(steps, stream);"}
        struct Oven {{
            using Heating = vendor::Launcher<Chosen<Wide>>;
            struct Steps {{ Heating first; vendor::Launcher<CoolRows<Wide>> last; }};
            Heating heating;
            void bake(Steps& steps, Stream stream) {{ {call} }}
        }};
    """
    assert kernels(text.replace("\n        ", "\n    ")) == ["HeatRows::operator()"]


def test_a_method_of_a_field_of_a_variable(kernels):
    assert kernels("""
        --- a.cu
        __global__ void heat() {} __global__ void cool() {}
        struct Burner { void go() { heat<<<1, 1>>>(); } };
        struct Fan { void go() { cool<<<1, 1>>>(); } };
        struct Oven { Burner* burner; Fan fan; };
        void start(Oven& oven) { oven.burner->go(); }
    """) == ["heat"]


def test_a_field_that_a_constructor_initialises_with_braces(kernels):
    assert kernels("""
        --- a.cu
        __global__ void heat() {}
        struct Burner { void go() { heat<<<1, 1>>>(); } };
        struct Oven { Oven(Burner* given) : size{1}, burner{given} {} void bake() { burner->go(); } int size; Burner* burner; };
        void start(Oven& oven) { oven.bake(); }
    """) == ["heat"]


def test_a_class_with_one_method_as_a_template_argument(kernels):
    assert kernels("""
        --- a.cu
        __global__ void heat() {} __global__ void cool() {}
        template <int N> struct Heating { static void go(float* clay) { heat<<<1, 1>>>(); } };
        struct Settings { static void reset() { cool<<<1, 1>>>(); } static int size(); };
        void start(float* clay) { for_each_size<Heating, Settings, 1, 8>(clay); }
    """) == ["heat"]


@pytest.mark.parametrize("call", ["given.work();", "given.run();"])
def test_the_overrides_of_a_virtual_method_that_has_a_body(kernels, call):
    assert kernels(f"""
        --- a.cu
        __global__ void heat() {{}} __global__ void cool() {{}}
        struct Plan {{ virtual void work() {{ fail(); }} void run() {{ work(); }} }};
        struct Hot : Plan {{ void work() override {{ heat<<<1, 1>>>(); }} }};
        struct Other {{ virtual void work() {{ cool<<<1, 1>>>(); }} }};
        void start(Plan& given) {{ {call} }}
    """) == ["heat"]


def test_a_macro_before_an_access_specifier_hides_no_method(kernels):
    assert kernels("""
        --- a.cu
        __global__ void heat() {}
        class Oven { SUPPORTS(Clay::Red, Clay::White) public: void bake(int minutes) { heat<<<1, 1>>>(); } };
        void start(Oven& oven) { oven.bake(3); }
    """) == ["heat"]


PLANS = """
    --- plans.h
    struct Plan { virtual void work() = 0; void run() { work(); } int size() { return 1; } };
    struct Hot : Plan { DECLARE_NAME(Hot) void work() override; void idle(); };
    struct Cold : Plan { void work() final; };
    template <class Derived> struct Runtime { static void launch() { Derived::emit(); } };
    struct Glazing : Runtime<Glazing> { static void emit(); };
    struct Drying : Runtime<Drying> { static void emit(); };
    --- plans.cu
    #include "plans.h"
    __global__ void heat() {} __global__ void cool() {} __global__ void glaze() {} __global__ void dry() {}
    void Hot::work() { heat<<<1, 1>>>(); }
    void Hot::idle() { cool<<<1, 1>>>(); }
    void Cold::work() { cool<<<1, 1>>>(); }
    void Glazing::emit() { glaze<<<1, 1>>>(); }
    void Drying::emit() { dry<<<1, 1>>>(); }
    --- a.cpp
    #include "plans.h"
    void start(Plan& given) { %s }
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Hot plan; plan.run();", ["heat"]),
        ("given.run();", ["heat", "cool"]),
        ("later(std::make_shared<Hot>());", ["heat"]),
        ("later(new Cold());", ["cool"]),
        ("Glazing::launch();", ["glaze"]),
        ("Hot plan; plan.size();", []),
        ("std::shared_ptr<Hot> nothing;", []),
    ],
)
def test_an_override_runs_for_the_object_that_is_made(kernels, body, expected):
    assert kernels(PLANS % body) == expected


def test_a_method_that_a_headers_macro_defines(kernels):
    assert kernels("""
        --- steps.h
        struct Bake : Step { void on_device() override; };
        #define ON_DEVICE(step) void step::on_device() { device::each<device::step><<<1, 1>>>(); }
        namespace device { template <class F> __global__ void each() {} }
        --- bake.cu
        #include "steps.h"
        ON_DEVICE(Bake)
        --- a.cpp
        #include "steps.h"
        void start() { later(make_shared<Bake>()); }
    """) == ["each"]


@pytest.mark.parametrize(
    "registration",
    [
        "static int added = add_oven(4, &fire_small);",
        "static Entry entry(4, fire_small);",
        "SmallEntry entry(fire_small);",
        "static SmallEntry<4>\n        entry(fire_small);",
        "#define OVEN(n) void fire_##n() { fire_small(); } static SmallEntry<n> entry_##n(fire_##n)\n        OVEN(4);",
        "REGISTER_OVEN(4, fire_small);",
        "void set_up() { OVENS[4] = fire_small; }",
        "void set_up() { add_oven(4, [] { heat<<<1, 1>>>(); }); }",
    ],
)
def test_a_launcher_in_a_table_that_is_filled_at_run_time(kernels, registration):
    assert kernels(f"""
        --- table.h
        typedef void (*Oven)();
        using Ovens = std::map<int, Oven>;
        extern Ovens SPARE_OVENS, OVENS;
        extern std::map<int, int> SIZES;
        inline int add_oven(int size, Oven oven) {{ OVENS.emplace(size, oven); }}
        struct Entry {{ Entry(int size, Oven oven) {{ add_oven(size, oven); }} }};
        struct SmallEntry {{ SmallEntry(Oven oven) {{ add_oven(4, oven); }} }};
        #define REGISTER_OVEN(size, oven) static Entry entry(size, oven)
        --- small.cu
        #include "table.h"
        __global__ void heat() {{}} __global__ void measure() {{}}
        void fire_small() {{ heat<<<1, 1>>>(); }}
        void note_size() {{ SIZES[4] = 1; measure<<<1, 1>>>(); }}
        {registration}
        --- a.cpp
        #include "table.h"
        void start(int size) {{ OVENS.at(SIZES.at(size))(); }}
    """) == ["heat"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('build(format(R"(auto p = &kiln::heat_rows<{}>;)", n));', ["heat_rows"]),
        ('nvrtcAddNameExpression(program, "kiln::heat_rows");', ["heat_rows"]),
        ('cuModuleGetFunction(&found, module, "heat_rows");', ["heat_rows"]),
        ('CHECK(ok, "heat_rows"); log("heat_rows has failed");', []),
        ('build("&pit::heat_rows<4>");', []),
    ],
)
def test_a_kernel_that_a_string_names(kernels, body, expected):
    text = f"--- rows.cuh\nnamespace kiln {{ template <int N> __global__ void heat_rows() {{}} }}\n--- a.cpp\nvoid start(int n) {{ {body} }}"
    assert kernels(text) == expected


def test_an_op_that_native_code_asks_for_by_name(kernels):
    assert kernels("""
        --- ops.cu
        __global__ void heat() {}
        Tensor fire_cuda(Tensor clay) { heat<<<1, 1>>>(); }
        TORCH_LIBRARY(kiln, m) { m.def("fire", &fire_cuda); }
        --- a.cpp
        void start(Tensor clay) { dispatcher().findSchemaOrThrow("kiln::fire", "").call(clay); }
    """) == ["heat"]


def test_a_kernel_in_a_class_that_is_compiled_later(kernels):
    assert kernels(
        """
        --- oven.py
        from cutlass import cute
        class Heater:
            def __call__(self, clay):
                self.heat_rows(clay).launch()
            @cute.kernel
            def heat_rows(self, clay): ...
        def start(clay):
            parts = [Heater(), clay]
            return cute.compile(*parts)(clay)
    """,
        "oven.start",
    ) == ["Heater.heat_rows"]


def test_a_kernel_that_a_tuner_has_rebound_and_an_import_has_renamed(kernels):
    assert kernels(
        """
        --- kiln/rows.py
        import triton
        @triton.jit
        def heat_rows(clay): ...
        heat_rows = triton.heuristics({})(heat_rows)
        --- kiln/__init__.py
        from .rows import heat_rows as heat
        --- app.py
        from kiln import heat as warm
        def start(clay):
            warm[grid](clay)
    """,
        "app.start",
    ) == ["heat_rows"]


def test_a_method_that_fills_in_a_base(kernels):
    assert kernels(
        """
        --- oven.py
        import triton
        @triton.jit
        def heat_rows(): ...
        @triton.jit
        def export_rows(): ...
        class Step:
            def forward(self, clay):
                return run_all([self], clay)
            def step_forward(self): raise NotImplementedError
            def export(self): raise NotImplementedError
        class Firing(Step):
            def step_forward(self): heat_rows[grid]()
            def export(self): export_rows[grid]()
    """,
        "oven.Firing",
    ) == ["heat_rows"]


def test_callers_go_through_a_method_that_is_attached_to_a_class(ask_tree):
    assert ask_tree(
        "callers",
        """
        --- a.cpp
        PYBIND11_MODULE(_core, m) { m.def("fire", &fire); }
        --- pots.py
        import _core
        class Pot: ...
        class Cup:
            def bake(self): ...
        Pot.bake = lambda self: _core.fire(self)
        def with_pot(): Pot().bake()
        def with_cup(): Cup().bake()
    """,
        "_core.fire",
    ) == ["binding: _core.fire", " python: with_pot (a guess)", " python: pots.py"]


@pytest.mark.parametrize(
    "making",
    ['cupy.RawKernel(source, "heat_rows")', 'cupy.RawModule(code=source).get_function("heat_rows<float>")'],
)
@pytest.mark.parametrize("place", ["--- rows.cu\n%s", '--- app.py\nsource = r"""%s"""'])
def test_a_kernel_that_python_compiles_from_source(navigate, ask_tree, making, place):
    head = "" if "app.py" in place else "\n--- app.py"
    text = place % "__global__ void «heat_rows»(float* clay) {}" + head
    text += f"\nimport cupy\nheat = {making}\ndef start(clay):\n    he│at((1,), (1,), (clay,))"
    navigate.implementation(text)
    assert ask_tree("trace", text, "app.start") == ["wrapper: start", " binding: heat_rows", "  kernel: heat_rows"]


def test_a_lambda_that_only_hands_on_lists_its_callee(navigate):
    code = """
        --- a.cpp
        int %s(int heat) { return heat; }
        int scaled(int heat) { return heat; }
        PYBIND11_MODULE(_core, m) { m.def("fire", «[»](int heat) { %s }); }
        --- app.py
        from _core import fi│re
    """
    navigate.implementation(code % ("«fire»", "return fire(scaled(heat));"))
    navigate.implementation(code % ("fire", "heat = scaled(heat); return fire(heat);"))


def test_the_main_kernel_comes_first_and_specialisations_are_one_line(ask_tree):
    sizes = "".join(f"--- size{n}.cu\ntemplate <> void sized<{n}>() {{ glaze_all(); }}\n" for n in range(20))
    text = f"""{sizes}--- a.cu
__global__ void seed_numbers() {{}} __global__ void glaze_prepare() {{}} __global__ void glaze_rows() {{}}
void glaze_all() {{ glaze_prepare<<<1, 1>>>(); glaze_rows<<<1, 1>>>(); }}
--- b.cu
void glaze() {{ seed_numbers<<<1, 1>>>(); sized<N>(); }}
"""
    assert ask_tree("trace", text, "glaze") == [
        "function: glaze",
        " function: sized (one of 20 specialisations) (a guess)",
        "  function: glaze_all",
        "   kernel: glaze_rows",
        "   kernel: glaze_prepare",
        " kernel: seed_numbers",
    ]
    assert ask_tree("callers", text, "glaze_all")[1] == " function: sized (one of 20 specialisations)"


@pytest.mark.parametrize(("backend", "kernel"), [("cuda", "heat_rows"), ("rocm", "heat_waves")])
def test_a_backend_leaves_out_another_vendors_port(ask_tree, backend, kernel):
    module = '__global__ void %s() {}\nstatic void fire() { %s<<<1, 1>>>(); }\nPYBIND11_MODULE(_core, m) { m.def("fire", &fire); }'
    text = f"--- kiln/a.cu\n{module % (('heat_rows',) * 2)}\n--- kiln_rocm/a.cpp\n{module % (('heat_waves',) * 2)}"
    lines = ask_tree("trace", text, "_core.fire", backend=backend)
    assert [line.strip() for line in lines if "kernel" in line] == [f"kernel: {kernel}"]


@pytest.mark.parametrize(
    ("body", "gap"),
    [
        (
            "auto entry = pick(); entry<<<1, 1>>>();",
            "entry (not followed: the kernel that is launched here is not known)",
        ),
        ("cuLaunchKernel(loaded, 1, 1);", "loaded (not followed: the kernel that is launched here is not known)"),
        ("vendor::run_gemm(clay, stream);", "vendor::run_gemm (not followed: its definition is not in the workspace)"),
        ("pick().inner_run(stream);", "inner_run (not followed: it is a method of something"),
        ("Gemm gemm; gemm.run(stream);", "run (not followed: it is a method of something whose class is not known"),
    ],
)
def test_a_launch_that_cannot_be_followed_is_a_line(ask_tree, body, gap):
    text = f"--- a.cu\n__global__ void seed() {{}}\nvoid inner_run() {{ {body} }}\nvoid start() {{ seed<<<1, 1>>>(); inner_run(); }}"
    *known, last = ask_tree("trace", text, "start")
    assert known == ["function: start", " kernel: seed", " function: inner_run"]
    assert last.startswith(f"  gap: {gap}")


@pytest.mark.parametrize("body", ["entry<<<1, 1>>>();", "cudaStreamSynchronize(stream);", "vendor::run_checks(clay);"])
def test_what_is_unlikely_to_hide_a_kernel_is_no_gap(ask_tree, body):
    assert ask_tree("trace", f"--- a.cu\nvoid start(Kernel entry) {{ {body} }}", "start") == ["function: start"]


@pytest.mark.parametrize(
    ("body", "gap"),
    [
        ("rows.heat[grid](clay)", "heat (not followed: the kernel that is launched here is not known)"),
        ("getattr(_core, clay.kind)(clay)", "getattr (not followed: the name of the binding is computed at run time)"),
        ('named(f"fire_{clay}")(clay)', "named (not followed: the name of the binding is computed at run time)"),
        ("handlers[clay.kind](clay)", None),
    ],
)
def test_gaps_in_python(ask_tree, body, gap):
    text = f"""
        --- a.cpp
        PYBIND11_MODULE(_core, m) {{ m.def("fire", &fire); }}
        --- app.py
        import _core
        from elsewhere import rows
        def named(name):
            return getattr(_core, name)
        def start(clay):
            {body}
    """
    assert ask_tree("trace", text, "app.start") == (["wrapper: start", f" gap: {gap}"] if gap else [])


@pytest.mark.parametrize("use", ["import lazy; lazy.burn()", "from lazy import burn as bake; bake()"])
def test_a_name_for_what_a_helper_fetches(kernels, use):
    text = """
        --- a.cu
        __global__ void heat() {}
        void fire() { heat<<<1, 1>>>(); }
        PYBIND11_MODULE(_core, m) { m.def("fire", &fire); }
        --- lazy.py
        import _core
        def later(name):
            return lambda *given: getattr(_core, name)(*given)
        burn = later("fire")
        --- app.py
        def start(): {use}
    """
    assert kernels(text.replace("{use}", use), "app.start") == ["heat"]


def test_a_kernel_calls_no_namesake_that_it_cannot_see(ask_tree):
    text = """
        --- rows.cu
        using namespace vendor;
        __global__ void heat() { multiply(tile); }
        --- api/ops.cpp
        namespace kiln { void multiply(Tensor clay) {} }
    """
    assert ask_tree("callers", text, "multiply") == ["function: multiply"]


def test_native_tests_do_not_crowd_out_the_way_to_python(ask_tree):
    tests = "\n".join(f"void check_{number}() {{ launch(); }}" for number in range(12))
    text = f"""
--- kernels/a.cu
__global__ void heat() {{}}
void launch() {{ heat<<<1, 1>>>(); }}
--- kernels/tests/test_a.cu
{tests}
--- api/module.cpp
void fire() {{ launch(); }}
PYBIND11_MODULE(_kiln, m) {{ m.def("fire", &fire); }}
"""
    assert "   binding: _kiln.fire" in ask_tree("callers", text, "heat")


TWINS = """
    --- fire.h
    void fire(Clay clay) { check_shape(clay); if (clay.is_cuda()) fire_on_gpu(clay); else fire_on_host(clay); }
    --- fire.cu
    __global__ void heat() {}
    void fire_on_gpu(Clay clay) { heat<<<1, 1>>>(); }
    --- fire_cpu.cpp
    void fire_on_host(Clay clay) { at::get_num_threads(); }
    --- shapes.cpp
    void check_shape(Clay clay) {}
"""


def test_the_hosts_twin_of_a_launcher_is_shown_though_it_launches_nothing(ask_tree):
    assert [line.split()[-1] for line in ask_tree("trace", TWINS, "fire", backend="cpu")] == ["fire", "fire_on_host"]
    assert [line.split()[-1] for line in ask_tree("trace", TWINS, "fire")] == [
        "fire",
        "fire_on_gpu",
        "heat",
        "fire_on_host",
    ]


def test_a_helper_is_not_the_main_kernel_for_being_named_like_its_own_binding(ask_tree):
    text = """
        --- a.cu
        __global__ void pad_rows_kernel() {} __global__ void int8_glaze_kernel() {}
        void pad_rows() { pad_rows_kernel<<<1, 1>>>(); }
        void run_int8() { int8_glaze_kernel<<<1, 1>>>(); }
        PYBIND11_MODULE(_kiln, m) { m.def("pad_rows", &pad_rows); m.def("run_int8", &run_int8); }
        --- app.py
        import _kiln
        def hotglaze(clay):
            _kiln.pad_rows(clay)
            _kiln.run_int8(clay)
    """
    kernels = [line.split()[1] for line in ask_tree("trace", text, "app.hotglaze") if "kernel:" in line]
    assert kernels == ["int8_glaze_kernel", "pad_rows_kernel"]

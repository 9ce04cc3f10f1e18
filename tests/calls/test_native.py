"""The calls between native functions."""

import pytest
from bindnav.server.features.steps import place_of
from bindnav.server.features.targets import functions_named

OPS = """
    --- native_functions.yaml
    - func: bake(Tensor self) -> Tensor
      variants: function, method
    - func: bake.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
    - func: empty(int[] size) -> Tensor
    - func: flip(Tensor(a) self) -> Tensor(a)
      variants: method
    """


@pytest.fixture
def calls(sample):
    """What `start` calls, as `file name`, with a `?` for a guess. Each must know `start` for its caller."""

    def ask(text):
        def callees(project):
            (start,) = functions_named(project, "start")
            edges = project.graph.callees(start)
            for edge in edges:
                callers = [each.node for group in project.graph.callers(edge.node) for each in group]
                assert start in callers or type(edge.node).__name__ == "Outside"
            places = (place_of(project, edge.node) for edge in edges)
            relative = project.store.listing.relative
            return [f"{relative(p.path)} {p.label}{'?' * edge.is_guess}" for p, edge in zip(places, edges, strict=True)]

        return sample(text).about_project(callees)

    return ask


@pytest.mark.parametrize(
    "body",
    [
        "heat<float, (N > 2)><<<grid(), 32, 0, s->stream>>>(clay);",
        'DISPATCH(type, "start", [&] { kn::heat<scalar_t><<<1, 1>>>(clay); });',
        "auto kernel = wide ? heat<float, 1> : nullptr; kernel<<<1, 1>>>(clay);",
        "cudaLaunchKernelEx(&config, &heat<float, 1>, clay);",
        "hipLaunchKernelGGL((heat<float, 1>), 1, 1, 0, 0, clay);",
        "\n#define LAUNCH(T) heat<T, 1><<<1, 1>>>(clay)\n#define BOTH LAUNCH(float); LAUNCH(int)\nBOTH;",
        "\n#define RUN(f) f<float, 1><<<1, 1>>>(clay)\nRUN(heat);",
    ],
)
def test_each_form_of_launch(calls, body):
    code = f"namespace kiln {{ template <class T, int N> __global__ void heat(T* clay) {{}} }}\nnamespace kn = kiln;\nvoid start(float* clay) {{ {body} }}"
    assert calls(f"--- a.cu\n{code}") == ["a.cu heat"]


def test_a_variable_or_a_parameter_is_no_function_of_its_name(calls):
    assert (
        calls("""
        --- a.cpp
        void heat() {} void cool() {} void dry(int) {}
        void start(Step heat) { auto cool = make(); Timer dry(3); heat(); cool(); use(dry); }
    """)
        == []
    )


def test_namespace_arity_and_file_choose_among_namesakes(calls):
    assert calls("""
        --- a.cpp
        namespace pit { void heat() {} void cool() {} }
        namespace kiln { void heat() {} static void dry() {} void start() { heat(); pit::cool(); dry(); stack(1, 2); std::sort(); } }
        --- b.cpp
        namespace kiln { static void dry() {} void cool() {} void stack(int a) {} void sort() {} }
        --- c.cpp
        namespace kiln { void stack(std::pair<int, int> a, int b) {} }
    """) == ["a.cpp heat", "a.cpp cool", "a.cpp dry", "c.cpp stack"]


def test_includes_and_backend_choose_too_and_twins_are_guesses(calls):
    assert calls("""
        --- cuda/a.cu
        #include "x/shelf.h"
        void start() { load(); heat(); poll(); }
        --- x/shelf.h
        inline void load() {}
        --- y/shelf.h
        inline void load() {}
        --- one/cpu/heat.cpp
        void heat() {}
        --- one/cuda/heat.cpp
        void heat() {}
        --- os/linux.c
        void poll() {}
        --- os/mac.c
        void poll() {}
    """) == ["x/shelf.h load", "one/cuda/heat.cpp heat?", "os/linux.c poll?", "os/mac.c poll?"]


def test_a_method_goes_by_its_receivers_type(calls):
    assert calls("""
        --- a.cpp
        struct Ware { void weigh() {} };
        struct Pot : Ware { void turn() {} void operator()(int) {} };
        struct Jug { void turn() {} void pour() {} };
        struct Shelf { Jug jug_; void wipe() {} void start(std::shared_ptr<Pot> pot); };
        void Shelf::start(std::shared_ptr<Pot> pot) { pot->turn(); pot->weigh(); jug_.pour(); wipe(); other().turn(); Pot spare; spare(1); }
    """) == ["a.cpp Pot::turn", "a.cpp Ware::weigh", "a.cpp Jug::pour", "a.cpp Shelf::wipe", "a.cpp Pot::operator()"]


def test_a_table_passes_calls_on(calls):
    assert calls("""
        --- a.c
        static void to_grey(void) {}
        static struct { const char *mode; Convert convert; } converters[] = {{"L", to_grey}, {NULL}};
        void start(int i) { converters[i].convert(); }
    """) == ["a.c to_grey"]


def test_a_stub_leads_to_each_backends_function(calls):
    assert calls("""
        --- a.cpp
        void start(Iterator& it) { bake_stub(it.device(), it); }
        --- cpu/b.cpp
        static void bake_rows(Iterator& it) {}
        REGISTER_DISPATCH(bake_stub, &bake_rows);
    """) == ["cpu/b.cpp bake_rows"]


def test_one_backends_function_leads_to_its_own_side_of_a_stub(calls):
    assert calls("""
        --- native_functions.yaml
        - func: bake(Tensor self) -> Tensor
          dispatch:
            CPU: start
        --- a.cpp
        void start(Iterator& it) { bake_stub(kCPU, it); }
        --- cpu/b.cpp
        static void bake_rows(Iterator& it) {}
        REGISTER_DISPATCH(bake_stub, &bake_rows);
        --- b.cu
        static void bake_blocks(Iterator& it) {}
        REGISTER_DISPATCH(bake_stub, &bake_blocks);
    """) == ["cpu/b.cpp bake_rows"]


@pytest.mark.parametrize(
    "body, label",
    [
        ("at::bake(clay)", "bake"),
        ("at::bake_out(out, clay)", "bake.out"),
        ("clay.bake()", "bake"),
        ("clay.flip().bake()", "bake?"),
    ],
)
def test_calls_back_into_ops_leave_out_allocation_and_views(calls, body, label):
    found = calls(OPS + f"--- a.cpp\n    void start(const Tensor& clay) {{ auto out = at::empty({{1}}); {body}; }}")
    assert found == [f"native_functions.yaml torch.ops.aten.{label}"]


def test_ops_and_vendors_outside_the_workspace_are_named_and_their_set_up_is_not(calls):
    code = "void start() { at::empty(1); cublasSetStream(h); cublasSgemm(h); at::mm(a, b); }"
    assert calls(f"--- a.cu\n{code}") == ["a.cu cublasSgemm", "a.cu at::mm"]


def test_a_parenthesis_that_is_never_closed_does_not_hide_the_file(calls):
    assert calls("--- a.cpp\nstatic_assert(fine(1),\nvoid heat() {}\nvoid start() { heat(); }") == ["a.cpp heat"]


def test_rust(calls):
    assert calls("""
        --- src/lib.rs
        impl Shelf {
            fn wipe(&self) {}
            fn new() -> Self {}
            fn start(&self, pot: &Pot) { self.wipe(); Self::new(); pot.turn(); crate::oven::heat(); all.map(oven::cool); log!(dry(1)); }
        }
        fn dry(n: u8) {}
        impl Jug { fn turn(&self) {} }
        --- src/oven.rs
        pub fn heat() {}
        pub fn cool() {}
        impl Pot { pub fn turn(&self) {} }
        --- src/pit.rs
        pub fn heat() {}
    """) == [
        "src/lib.rs Shelf::wipe",
        "src/lib.rs Shelf::new",
        "src/oven.rs Pot::turn",
        "src/oven.rs heat",
        "src/oven.rs cool",
        "src/lib.rs dry",
    ]


def test_each_branch_has_its_own_variable_and_a_declaration_calls_its_constructor(calls):
    assert calls("""
        --- a.cpp
        struct Pot { Pot(int size) {} void turn() {} };
        struct Jug { void turn() {} void pour() {} };
        void start() { if (a) { Pot it(3); } else { Jug it; it.turn(); } auto made = Jug(); made.pour(); }
    """) == ["a.cpp Pot::Pot", "a.cpp Jug::turn", "a.cpp Jug::pour"]

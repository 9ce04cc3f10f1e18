"""Go to Implementation and references, below the binding and above it."""

MODULE = """
    --- src/module.cpp
    void %s(Tensor out, Tensor clay) {}
    void %s(Tensor clay) {}
    PYBIND11_MODULE(_oven, m) { m.def("bake", &bake_all); m.def("note", &take_note); }
    --- layers.py
    import _oven, torch
    """
BAKES = MODULE % ("«bake_all»", "take_note")
LAUNCHES = """
    --- src/module.cpp
    void %s(Tensor clay) { start_fan(clay); }
    PYBIND11_MODULE(_oven, m) { m.def("cool", &cool); m.def("chill", [](Tensor clay) { %s; }); }
    --- src/fan.cuh
    __global__ void %s(float* pots) {}
    inline void start_fan(Tensor pots) { blow<<<1, 1>>>(pots); }
    --- app.py
    import _oven
    """


def test_kernels_follow_the_bodies_and_a_launcher_in_a_header_is_passed_over(navigate):
    navigate.implementation(LAUNCHES % ("«cool»", "", "«blow»") + "_oven.co│ol(1)", ordered=True)


def test_references_from_a_kernel_are_the_uses_of_all_that_launch_it(navigate):
    navigate.references(LAUNCHES % ("cool", "start_fan(clay)", "bl│ow") + "_oven.«cool»(1); _oven.«chill»(1)")


def test_a_lambda_that_launches_nothing_does_not_borrow_its_neighbours_kernel(navigate):
    navigate.references(LAUNCHES % ("cool", "", "bl│ow") + "_oven.«cool»(1); _oven.chill(1)")


def test_what_a_utility_of_many_launches_is_not_listed(navigate):
    others = "".join(f"void other{number}(Tensor t) {{ start_fan(t); }}" for number in range(7))
    navigate.implementation(LAUNCHES % ("«cool»", "", "blow") + f"_oven.co│ol(1)\n    --- src/others.cpp\n    {others}")


def test_twins_of_one_name_are_each_their_own_backends(sample):
    project = sample("""
        --- ops.cpp
        TORCH_LIBRARY(kiln, m) { m.def("bake(Tensor t) -> ()"); }
        TORCH_LIBRARY_IMPL(kiln, CPU, m) { m.impl("bake", &bake); }
        TORCH_LIBRARY_IMPL(kiln, CUDA, m) { m.impl("bake", &bake); }
        --- cpu/bake.cpp
        void bake(Tensor t) {}
        --- bake.cu
        void bake(Tensor t) {}
    """)
    found = project.navigator.implementation("kiln::bake").result()
    assert [(each.path, each.label) for each in found] == [
        (project.path("cpu/bake.cpp"), "bake [CPU]"),
        (project.path("bake.cu"), "bake [CUDA]"),
    ]


def test_a_wrapper_has_what_fills_its_result_and_not_what_it_does_on_the_side(navigate):
    navigate.implementation(
        BAKES
        + """def bake(clay):
        out = torch.empty_like(clay)
        _oven.note(clay)
        if clay.is_wet: _oven.bake(out, clay)
        return out
    ba│ke(1)"""
    )


def test_a_layer_leads_through_its_forward_and_an_autograd_function(navigate):
    navigate.implementation(
        BAKES
        + """class Baking(torch.autograd.Function):
        def forward(context, clay): return _oven.bake(clay, clay)
        def backward(context, slope): return _oven.note(slope)
    class Layer(torch.nn.Module):
        def forward(self, clay): return Baking.apply(clay)
    layer = Lay│er()
    lay│er(1), Baking.ap│ply(1)"""
    )


def test_an_op_in_python_leads_on_to_the_binding_that_it_calls(navigate):
    navigate.implementation(
        BAKES
        + """@torch.library.custom_op("kiln::bake", mutates_args=())
    def «bake»(clay): return _oven.bake(clay, clay)
    torch.ops.kiln.ba│ke(1)"""
    )


TRITON = """
    --- ops.py
    import torch
    from triton import jit
    @jit
    def %s(clay): pass
    @torch.library.triton_op("kiln::bake", mutates_args={})
    def %s(clay): torch.library.wrap_triton(heat_rows)[(1,)](clay)
    def direct(clay):
        heat_rows[(1,)](clay)
        return clay.size
    """


def test_triton_kernels_are_listed_and_lead_back(navigate):
    navigate.implementation(TRITON % ("«heat_rows»", "«bake»") + "torch.ops.kiln.ba│ke(1)")
    navigate.implementation(TRITON % ("«heat_rows»", "bake") + "dir│ect(1)")
    navigate.references(TRITON % ("heat│_rows", "bake") + "torch.ops.kiln.«bake»(1)")

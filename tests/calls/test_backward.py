"""`trace --backward`, and the callers of a backward kernel."""

import pytest
from conftest import write

KERNELS = """
    --- rows.cu
    __global__ void heat_rows() {}
    __global__ void cool_rows() {}
    Tensor heat(Tensor clay) { heat_rows<<<1, 1>>>(); }
    Tensor cool_down(Tensor clay) { cool_rows<<<1, 1>>>(); }
"""
CALLS_OP = "    --- app.py\n    import torch\n    def start(clay):\n        return torch.ops.%s.fire(clay)\n"
WAYS = {
    "a function in Python": """
    --- module.cpp
    PYBIND11_MODULE(_core, m) { m.def("heat", &heat); m.def("cool_down", &cool_down); }
    --- app.py
    import _core, torch
    class Firing(torch.autograd.Function):
        def forward(context, clay): return _core.heat(clay)
        def backward(context, grad): return _core.cool_down(grad)
    fire = Firing.apply
    def start(clay):
        return fire(clay)
""",
    "a function in C++": """
    --- ops.cpp
    struct Firing : torch::autograd::Function<Firing> {
      static Tensor forward(Context* context, Tensor clay) { return heat(clay); }
      static Tensor backward(Context* context, Tensor grad) { return cool_down(grad); }
    };
    Tensor recorded(Tensor clay) { return Firing::apply(clay); }
    TORCH_LIBRARY(kiln, m) { m.def("fire(Tensor clay) -> Tensor"); }
    TORCH_LIBRARY_IMPL(kiln, CUDA, m) { m.impl("fire", &heat); }
    TORCH_LIBRARY_IMPL(kiln, Autograd, m) { m.impl("fire", &recorded); }
"""
    + CALLS_OP % "kiln",
    "register_autograd": """
    --- ops.cpp
    TORCH_LIBRARY(kiln, m) { m.def("fire", &heat); m.def("cool", &cool_down); }
    --- gradients.py
    import torch
    def undo(context, grad):
        return torch.ops.kiln.cool(grad)
    torch.library.register_autograd("kiln::fire", undo)
"""
    + CALLS_OP % "kiln",
    "an op that is named so": """
    --- ops.cpp
    TORCH_LIBRARY(kiln, m) { m.def("fire", &heat); m.def("fire_bwd", &cool_down); }
"""
    + CALLS_OP % "kiln",
    "a primitive": """
    --- ops.cpp
    struct Cooling : Primitive { void eval_gpu() override { cool_down(clay); } };
    struct Firing : Primitive {
      void eval_gpu() override { heat(clay); }
      array vjp() override { return array(make_shared<Cooling>()); }
      array jvp() override { return cool_down(clay); }
    };
    array fire(array clay) { return array(make_shared<Firing>()); }
    NB_MODULE(_core, m) { m.def("fire", &fire); }
    --- app.py
    import _core
    def start(clay):
        return _core.fire(clay)
""",
    "a formula with an op": """
    --- native_functions.yaml
    - func: fire(Tensor self) -> Tensor
      dispatch:
        CUDA: heat
    - func: fire_backward(Tensor grad) -> Tensor
      dispatch:
        CUDA: cool_down
    --- derivatives.yaml
    - name: fire(Tensor self) -> Tensor
      self: fire_backward_symint(grad.contiguous())
      result: fire(self_t)
"""
    + CALLS_OP % "aten",
    "a formula with a function": """
    --- native_functions.yaml
    - func: fire(Tensor self) -> Tensor
      dispatch:
        CUDA: heat
    --- derivatives.yaml
    - name: fire(Tensor self) -> Tensor
      self: cool_down(grad) * 2
"""
    + CALLS_OP % "aten",
}


def kernels_in(lines):
    return {line.split()[1] for line in lines if line.strip().startswith("kernel:")}


@pytest.mark.parametrize("way", WAYS)
def test_each_pass_has_only_its_own_kernel(ask_tree, way):
    text = KERNELS + WAYS[way]
    assert kernels_in(ask_tree("trace", text, "app.start")) == {"heat_rows"}
    backward = ask_tree("trace", text, "app.start", backward=True)
    assert kernels_in(backward) == {"cool_rows"}
    assert sum("derivative:" in line for line in backward) == 1
    assert any("python: start" in line for line in ask_tree("callers", text, "cool_rows"))


def test_the_command_says_where_no_derivative_is_seen(tmp_path, bindnav):
    write(tmp_path, {"a.cu": "__global__ void heat() {}\nvoid fire() { heat<<<1, 1>>>(); }"})
    assert "No derivative is seen" in bindnav("trace", "fire", "--backward", cwd=tmp_path, status=1).stderr

import pytest
import yaml


@pytest.fixture(autouse=True, params=["C", "Python"])
def loader(request, monkeypatch):
    if request.param == "Python":
        monkeypatch.delattr(yaml, "CSafeLoader", raising=False)


@pytest.mark.parametrize(
    "entry",
    [
        '- func: "«fire»(Tensor self) -> Tensor"',
        "- func: >-\n            «fire»(Tensor self)\n            -> Tensor",
        "- variants: function  # 窯 🔥\n          func: «fire»(Tensor self) -> Tensor",
    ],
)
def test_an_entry_may_use_any_of_yaml(navigate, entry):
    navigate.definition(f"""
        --- native_functions.yaml
        # 窯 🔥
        - func: cool(Tensor self) -> Tensor
        {entry}
        --- app.py
        import torch
        torch.ops.aten.fi│re
    """)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("dispatch: CPU: cool", "it is not valid YAML: mapping values are not allowed"),
        ("tags: [core", "it is not valid YAML"),
        ("tags: \x01", "it cannot be read as YAML: unacceptable character"),
        ("tags: " + "[" * 100_000, "it has more lists and keys than the limit of 500"),
    ],
    ids=["colon", "bracket", "character", "nesting"],
)
def test_a_broken_entry_costs_only_itself(navigate, caplog, line, cause):
    navigate.definition(f"""
        --- native_functions.yaml
        - func: glaze(Tensor self) -> Tensor
        - func: cool(Tensor self) -> Tensor
          {line}
        - func: «fire»(Tensor self) -> Tensor
        --- app.py
        import torch
        torch.ops.aten.fi│re
    """)
    assert f"native_functions.yaml: the entry at line 2 is left out, because {cause}" in caplog.text


def test_a_header_that_only_calls_the_op_is_no_kernel(navigate):
    navigate.implementation("""
        --- native_functions.yaml
        - func: bake(Tensor self) -> Tensor
        --- include/bake.h
        namespace at { inline Tensor bake(const Tensor& clay) { return dispatch_bake(clay); } }
        --- app.py
        import torch
        torch.ops.aten.ba│ke(1)
    """)

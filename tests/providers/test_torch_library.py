"""`torch.library` by keyword, with constants, and through a project's own helpers."""

import pytest
from bindnav.server.features import jumps

USE = """
    --- app.py
    import torch
    torch.ops.loom.we│ave(None)
"""
HELPER = """
    --- loom/__init__.py
    --- loom/registration.py
    from torch.library import Library
    OPS = Library("loom", "FRAGMENT")
    def announce(op_name, kernel, key="CUDA"):
        OPS.define(f"{op_name}(Tensor yarn) -> Tensor")
        OPS.impl(op_name, kernel, dispatch_key=key)
"""


@pytest.mark.parametrize(
    "code",
    [
        'torch.library.custom_op(name="«loom::weave»", fn=f, mutates_args=())',
        'NAME = "«loom::weave»"; torch.library.define(NAME, "(Tensor yarn) -> Tensor")',
        'torch.library.Library(ns="loom", kind="DEF").define(schema="«weave»(Tensor yarn) -> Tensor")',
    ],
)
def test_forms_of_a_definition(navigate, code):
    navigate.definition(f"""{USE}
    --- ops.py
    import torch
    def f(yarn): ...
    {code.replace("«loom::", "loom::«")}
    """)


def test_an_op_that_a_helper_defines(navigate):
    navigate.definition(f"""{USE}{HELPER}
    --- loom/ops.py
    from .registration import announce
    announce(kernel=print, op_name="«weave»")
    """)


def test_a_kernel_from_a_third_file_that_a_helper_registers(navigate):
    navigate.implementation(f"""{USE}{HELPER}
    --- loom/kernels.py
    def «weave_fast»(yarn): ...
    --- loom/ops.py
    from .kernels import weave_fast
    from .registration import announce
    announce("weave", weave_fast)
    """)


def test_an_edit_to_a_helper_reaches_its_callers(sample):
    project = sample(f"""{USE}{HELPER}
    --- loom/ops.py
    from .registration import announce
    announce("«weave»", print)
    """)
    project.check(jumps.definition)
    helper = "loom/registration.py"
    project.navigator.set_document(project.path(helper), project.files[helper].replace('"loom"', '"mill"'))
    assert project.ask(jumps.definition) == []


def test_a_fake_is_a_reference_to_its_op(navigate):
    navigate.references("""
        --- loom.cpp
        TORCH_LIBRARY(loom, m) { m.def("we│ave(Tensor yarn) -> Tensor"); }
        --- fakes.py
        import torch
        @torch.library.register_fake("loom::«weave»")
        def _(yarn): ...
    """)


@pytest.mark.parametrize(
    "call",
    [
        'from mill.news import announce; announce("weave", print)',
        'from loom.media import RADIO; RADIO.announce("weave", print)',
    ],
)
def test_a_namesake_of_a_helper_registers_nothing(navigate, call):
    navigate.definition(f"{USE}{HELPER}    --- loom/ops.py\n    {call}")


def test_of_two_helpers_with_one_name_the_imported_counts(navigate):
    navigate.definition(f"""{USE}{HELPER}{HELPER.replace("registration", "extras").replace('"loom"', '"mill"')}
    --- loom/ops.py
    from loom import registration
    registration.announce("«weave»", print)
    """)


def test_a_keyword_of_an_op_without_a_schema_leads_to_its_function(navigate):
    navigate.definition("""
        --- ops.py
        import torch
        @torch.library.custom_op("loom::weave", mutates_args=())
        def weave(yarn, «rows»: int): ...
        torch.ops.loom.weave(None, ro│ws=1)
    """)

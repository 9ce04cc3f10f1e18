"""The SDK's own client, against the real process."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from conftest import TOP, git, write
from mcp import Client, StdioServerParameters
from mcp.types import ListRootsResult, Root

PROGRAM = str(Path(sys.executable).with_name("bindnav"))
FIRE = 'src/module.cpp:17:10 kiln._core.fire | m.def("fire", &fire, py::arg("shelf")'


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def ask(self, tool, fails=False, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        (content,) = result.content
        assert result.is_error == fails, content.text
        return content.text


@contextmanager
def connected(*arguments, cwd=None, env=(), **options):
    server = StdioServerParameters(command=PROGRAM, args=["mcp", *arguments], env=os.environ | dict(env), cwd=cwd)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, **options)) as client:
        yield Agent(portal, client)


@pytest.fixture
def agent(kiln):
    with connected("--root", str(kiln)) as agent:
        yield agent


def test_offers_tools_that_only_read(agent):
    tools = agent.portal.call(agent.client.list_tools).tools
    by_target = {tool.name for tool in tools if tool.input_schema.get("required") == ["target"]}
    assert by_target == {"definition", "implementation", "references", "trace", "callers", "explain"}
    assert {tool.name for tool in tools} - by_target == {"symbols", "affected", "check"}
    assert all(tool.description and tool.annotations.read_only_hint for tool in tools)


def test_answers_carry_the_source_line_and_can_be_asked_about(agent, kiln):
    before = sorted(kiln.rglob("*"))
    assert agent.ask("definition", target="kiln.fire").startswith(FIRE)
    body = agent.ask("implementation", target="studio.py:10:17")
    assert body == "src/shelf.cpp:11:5 fire | int fire(Shelf& shelf, int degrees) {"
    use = "studio.py:10:17 | return kiln.fire(shelf, 1280), glazes"
    assert agent.ask("references", target=body.split()[0], under="studio.py") == use
    assert (
        agent.ask("trace", target="kiln.fire").split("\n")[1].startswith("  implementation: fire src/shelf.cpp:11:5 | ")
    )
    assert "python: celadon_batch studio.py:4:5 | def celadon_batch(count):" in agent.ask("callers", target="fire")
    assert agent.ask("definition", target="Shelf::add").split()[1] == "kiln._core.Shelf.add"
    assert "No derivative" in agent.ask("trace", target="kiln.fire", backward=True)
    assert agent.ask("callers", target="/build/src/shelf.cpp:12").startswith("function: fire ")
    assert "fits this text" in agent.ask("callers", target="no such words", fails=True)
    assert agent.ask("trace", target="kiln.fire", backend="gpu").startswith("Note: nothing here is for the backend gpu")
    assert "pybind11 function" in agent.ask("explain", target="kiln.fire")
    assert "method kiln._core.Shelf.add | .def(" in agent.ask("symbols", query="shelf.ad")
    assert sorted(kiln.rglob("*")) == before


def test_says_why_nothing_is_found(agent):
    assert "Near names: `kiln._core.fire`" in agent.ask("definition", target="kiln._core.fyre")
    assert "no Python code here uses it" in agent.ask("references", target="kiln.Shelf.size")
    assert agent.ask("references", target="kiln.fire", under="src") == "None of its 2 uses is under src."
    assert agent.ask("symbols", query="zzz") == "No binding or function has such a name."


def test_sees_the_disk_as_of_each_call(agent, kiln):
    module = kiln / "src/module.cpp"
    assert agent.ask("check").startswith("Findings: 0; missing names were checked in 1 native module")
    module.write_text(module.read_text().replace('"fire"', '"bake"'))
    assert agent.ask("definition", target="kiln._core.bake").startswith("src/module.cpp:17:10 ")
    assert "\nkiln/__init__.py:1:32 missing-binding: " in agent.ask("check")
    assert agent.ask("check", under="src").startswith("Findings: 0 under src, and 1 elsewhere;")
    write(kiln, {"new/use.py": "from kiln._core import bake\nbake()\n"})
    assert agent.ask("check", under="new").endswith("degrees)` (the binding: src/module.cpp:17:10) | bake()")
    assert agent.ask("check", select="missing-binding", under="new").startswith("Findings: 0")
    module.unlink()
    assert agent.ask("definition", target="kiln._core.bake").startswith("Nothing found.")


def test_affected(agent, kiln):
    assert "git cannot tell" in agent.ask("affected", fails=True)
    write(kiln, {"tests/test_fire.py": "import kiln\ndef test_hot(): kiln.fire(1, 2)\n"})
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "First"]):
        git(kiln, *command)
    assert agent.ask("affected") == "No test is seen to reach a change since HEAD."
    shelf = kiln / "src/shelf.cpp"
    shelf.write_text(shelf.read_text().replace("int degrees) {", "int degrees) { degrees++;"))
    assert agent.ask("affected") == "tests/test_fire.py: test_hot"
    write(
        kiln, {f"tests/test_{'long' * 20}_{n}.py": "import kiln\ndef test_hot(): kiln.fire(1, 2)\n" for n in range(150)}
    )
    write(kiln, {"CMakeLists.txt": "project(kiln)\n"})
    answer = agent.ask("affected")
    assert "[Cut at" in answer and "CMakeLists.txt" in answer
    assert "no such revision" in agent.ask("affected", since="--output=x", fails=True)


def test_a_long_answer_is_cut_with_a_word_on_how_to_narrow_it(agent, kiln):
    write(kiln, {"many.py": "import kiln\n" + "kiln.fire(1, 2)\n" * 2000})
    answer = agent.ask("references", target="kiln.fire")
    *lines, note = answer.split("\n")
    assert 11_000 < len(answer) <= 12_000
    assert note == f"[Cut at 12,000 characters: {len(lines)} of 2002 lines are shown. Narrow it with `under`.]"


def test_bad_input_fails_one_call_and_names_the_cause(agent, kiln):
    assert "nowhere.py: no such file" in agent.ask("definition", target="nowhere.py:1:1", fails=True)
    assert "depth" in agent.ask("trace", target="kiln.fire", depth=0, fails=True)
    assert "no rule `typo`" in agent.ask("check", select="typo", fails=True)
    assert "needs an earlier dump" in agent.ask("check", select="removed-binding", fails=True)
    assert "no such file or folder" in agent.ask("check", under="typo", fails=True)
    write(kiln, {"bindnav.toml": "exclude = 1"})
    assert "bindnav.toml" in agent.ask("definition", target="kiln.fire", fails=True)
    (kiln / "bindnav.toml").unlink()
    (kiln / os.fsdecode(b"caf\xe9\n.py")).write_text("import kiln; kiln.fire")
    assert agent.ask("references", target="kiln.fire").startswith("caf\\xe9 .py:1:19 | ")


def test_ends_with_its_input(bindnav, kiln):
    assert bindnav("mcp", cwd=kiln, stdin=subprocess.DEVNULL).stdout == ""


def test_says_how_to_install_the_extra(bindnav, tmp_path):
    """A module of the SDK's name, which is not its version 2."""
    environment = os.environ | {"PYTHONPATH": str(write(tmp_path / "old", {"mcp/__init__.py": ""}))}
    assert "bindnav[mcp]" in bindnav("mcp", env=environment, status=2).stderr


def test_an_unknown_argument_is_refused(agent):
    assert "no argument `max_depth`; it takes target, depth" in agent.ask("trace", target="x", max_depth=1, fails=True)


KERNELS = """__global__ void rope_kernel(float* pots) {
  pots[0] += 1;
}
void get_property() {}
void fused_rope() { rope_kernel<<<1, 1>>>(0); }
void rms_forward_mixed_types() {}
PYBIND11_MODULE(_more, m) { m.def("rms_forward_mixed_types", &rms_forward_mixed_types); m.def("spin", &fused_rope); }
"""


def test_symbols_has_kernels_and_functions_and_whole_words_first(agent, kiln):
    write(kiln, {"src/more.cu": KERNELS, "tri.py": "import triton\n@triton.jit\ndef rope_back(): ...\ndef rope(): ..."})
    found = [line.partition(" ")[2].partition(" |")[0] for line in agent.ask("symbols", query="rope").split("\n")]
    assert found == [
        *("function _more.spin", "kernel rope_kernel", "kernel rope_back", "native function fused_rope"),
        *("native function get_property", "function _more.rms_forward_mixed_types"),
    ]


@pytest.mark.parametrize("query", ["ropekernel", "rope kernel", "Rope_Kernel"])
def test_symbols_join_words_in_any_way(agent, kiln, query):
    write(kiln, {"src/more.cu": KERNELS})
    assert "kernel rope_kernel |" in agent.ask("symbols", query=query).split("\n")[0]


def test_a_kernel_is_its_own_source(agent, kiln):
    write(kiln, {"src/more.cu": KERNELS, "turn.py": "import triton\n@triton.jit\ndef turn(pots):\n    pots += 2\n"})
    for target in ("src/more.cu:1:17", "rope_kernel"):
        assert agent.ask("implementation", target=target, source=True).endswith("2|  pots[0] += 1;\n3|}")
    assert agent.ask("implementation", target="turn.py:3:5", source=True).endswith("4|    pots += 2")


def test_a_python_name_needs_no_module(agent, kiln):
    assert agent.ask("trace", target="celadon_batch") == agent.ask("trace", target="studio.celadon_batch")
    body = "import kiln\ndef celadon_batch(): kiln.fire()\nclass Oven:\n    def bake(self): kiln.fire()\n"
    write(kiln, {"other.py": body})
    assert agent.ask("trace", target="celadon_batch").count("wrapper: celadon_batch") == 2
    assert agent.ask("trace", target="Oven.bake").startswith("wrapper: Oven.bake other.py:4:9")


def test_an_empty_answer_names_trace_only_if_that_has_more(agent):
    assert "`trace`" not in agent.ask("implementation", target="kiln.Shelf")
    assert agent.ask("symbols", query="__").count("native function") == 0


def test_the_source_comes_on_request_and_within_the_limit(agent, kiln):
    write(kiln, {"src/more.cu": KERNELS})
    kernel = "rope_kernel src/more.cu:1-3\n1|__global__ void rope_kernel(float* pots) {\n2|  pots[0] += 1;\n3|}"
    assert agent.ask("trace", target="_more.spin", source=True).split("\n\n")[1] == kernel
    assert kernel.partition(" ")[2] in agent.ask("implementation", target="_more.spin", source=True)
    assert "pots[0]" not in agent.ask("implementation", target="_more.spin")
    write(kiln, {"src/more.cu": KERNELS.replace("  pots[0] += 1;\n", "  pots[0] += 1;\n" * 5000)})
    answer = agent.ask("trace", target="_more.spin", source=True)
    assert 7_000 < len(answer) <= 12_000 and "The file has the rest" in answer and "5004|void fused_rope" in answer


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_project_is_the_clients_root_unless_one_is_given(kiln, tmp_path, mode):
    async def roots(_):
        return ListRootsResult(roots=[Root(uri=kiln.as_uri())])

    elsewhere = write(tmp_path / "elsewhere", {"plain.py": ""})
    with connected(cwd=elsewhere, list_roots_callback=roots, mode=mode) as agent:
        assert agent.ask("definition", target="kiln.fire").startswith(FIRE)
    with connected("--root", str(elsewhere), list_roots_callback=roots, mode=mode) as agent:
        assert agent.ask("definition", target="kiln.fire").startswith("Nothing found")
    with connected(cwd=kiln, mode=mode) as agent:
        assert agent.ask("definition", target="kiln.fire").startswith(FIRE)


def test_a_long_call_reports_progress(kiln, tmp_path):
    """It waits for a git that ends only once a report has come."""
    reported = tmp_path / "reported"
    slow = f'#!/bin/sh\ncase "$*" in *rev-parse*|*merge-base*) until [ -e {reported} ]; do sleep 0.1; done;; esac\nexit 1\n'
    write(tmp_path, {"bin/git": slow}).joinpath("bin/git").chmod(0o755)

    async def on_progress(progress, total, message):
        reported.write_text(f"{progress} {message}")

    git(kiln, "init", "-q")
    with connected(cwd=kiln, env={"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}) as slowed:
        slowed.portal.call(partial(slowed.client.call_tool, "affected", {}, 60, on_progress))
    assert reported.read_text() == "1.0 searching"


def test_the_skill_names_only_commands_that_exist(bindnav):
    commands = set(
        re.findall(r"bindnav (\w+)", "".join(re.findall("`.*?`", (TOP / "skills/bindnav/SKILL.md").read_text())))
    )
    assert {"trace", "callers"} <= commands <= set(bindnav("--help").stdout.split())

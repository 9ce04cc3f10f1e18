import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
from bindnav.patterns.python import nodes
from bindnav.patterns.python.summary import Summary
from hypothesis import given
from hypothesis import strategies as st

NESTED = """
class Kiln(Oven):
    @timed
    def fire(self, clay, heat=(1, 2)) -> "Pot":
        def glaze(pot):
            return mix(pot, [each for each in clay])
        if isinstance(clay, str):
            return glaze(dig(clay))
        elif heat:
            class Pot: pass
        return Pot(
            lambda: heat,
        )

    def cool(self): ...

def dig(place):
    with open(place) as pit:
        return pit.read()
"""


def names(text):
    """Each scope with the names that stand in it."""
    scopes = Summary(textwrap.dedent(text)).module.descendants()
    return {
        scope.name: sorted({site.name for site in scope.body.sites.values() if isinstance(site, nodes.Name)})
        for scope in scopes
    }


def test_threads_can_summarise_at_once():
    """The server's indexing thread and its requests both do."""
    texts = [f"def f{number}(x):\n  return x.y(1, 2)\n" * 1000 for number in range(12)]

    def bodies(text):
        return [scope.body.returns for scope in Summary(text).module.descendants()]

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(bodies, texts)) == list(map(bodies, texts))


@pytest.mark.parametrize(
    "body",
    [
        "\n    return inner",
        "  # why: (\n\n# at the margin\n    return inner  # )",
        '\n    """\ndef not_one():\n    pass\n"""\n    return inner',
        "\n    return [\n1,\n    inner]",
        "\n    return (\n        inner\n)",
        "\n    return 1 + \\\ninner",
        "\n\treturn inner",
        " return (\n    inner)",
    ],
)
def test_a_body_ends_where_python_ends_it(body):
    text = f"def fire(clay=(1, ':'), heat: dict[str, int] = {{1: 2}}) -> 'a:b':{body}\nouter\ndef cool():\n    last\n"
    assert names(text) == {"": ["a", "b", "dict", "int", "outer", "str"], "fire": ["inner"], "cool": ["last"]}


def test_a_function_is_parsed_only_when_it_is_asked_for():
    deep = "(" * 1500 + ")" * 1500
    summary = Summary(f"def fire():\n    {deep}\ndef cool():\n    return 1\n")
    fire, cool = summary.module.body.children
    assert (len(cool.body.returns), summary.problem) == (1, "")
    assert fire.body.expressions == []
    assert summary.problem == "what nests deeper than the limit of 1,000 is left out, at line 2"


def test_an_open_bracket_spoils_no_other_function():
    found = names("""
        class Kiln:
            def fire(self):
                heat(clay, [
            def cool(self):
                return air
    """)
    assert found["cool"] == ["air"]


@pytest.mark.parametrize(
    "body",
    [
        "        lambda pot: glaze(pot) if hot(pot) else pot,\n    )\n    return pot",
        '    eli"f isinstance(clay, str):\n        return getattr(super(), glaze)(clay)',
    ],
)
def test_a_syntax_error_in_a_body_invents_no_function(body):
    assert list(names(f"def fire(clay):\n{body}\n")) == ["", "fire"]


@given(st.lists(st.tuples(st.floats(0, 1), st.sampled_from([*"x ()[\"':\n", "def ", "class "])), max_size=4))
def test_however_code_is_damaged_each_scope_is_found_at_its_name(insertions):
    text = NESTED
    for share, inserted in insertions:
        at = int(share * len(text))
        text = text[:at] + inserted + text[at:]
    module = Summary(text).module
    assert [scope.name for scope in module.descendants() if module.chain_to(scope.at)[-1] is not scope] == []


def test_a_global_that_a_function_sets_is_the_modules():
    assert "library" in Summary("def load():\n    global library\n    library = 1\n").module.body.definitions


def test_calls_subscripts_keywords_and_operators_have_positions():
    text = "def f():\n    return kiln.fire (shelf [0], heat=a + b - -c) not in d"
    (function,) = Summary(text).module.body.children
    marked = set()
    for node in nodes.walk(function.body.returns):
        if isinstance(node, nodes.Call | nodes.Subscript):
            marked.add(text[node.at :][:3])
        if isinstance(node, nodes.Call):
            marked.update(text[at:][:4] for at in node.keywords_at)
        if isinstance(node, nodes.Operation):
            marked.update(text[sign.at : sign.at + len(sign.text) + 2] for sign in node.signs)
    assert marked == {"(sh", "[0]", "heat", "+ b", "- -", "-c)", "not in d"}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_header_goes_on_after_a_backslash(line_end):
    text = "def fire(clay,\n         heat=3) \\\n        -> None:\n    clay.dry()\n    clay.bake(heat)\n"
    function = Summary(text.replace("\n", line_end)).module.body.children[0]
    assert [each.name for each in function.parameters] == ["clay", "heat"]

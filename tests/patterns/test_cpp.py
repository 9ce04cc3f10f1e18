import pytest
from bindnav.patterns.cpp import substitution
from bindnav.patterns.cpp.brackets import Brackets
from bindnav.patterns.cpp.expand import Shared
from bindnav.patterns.cpp.mask import definitions, mask
from bindnav.patterns.cpp.source import NativeSource
from bindnav.patterns.limits import UnusableFile
from hypothesis import given
from hypothesis import strategies as st

LIVE = ["live(1'000);", "x = a / b;", "{ live }", "\n#if FLAG\nlive\n#else\nlive\n#endif\n"]
DEAD = [
    "// dead\n",
    "// a \\\n dead\n",
    "/* dead \n */",
    '"de\\"ad dead"',
    'R"x(dead )" dead)x"',
    "'\"'",
    "\n#if 0\ndead\n#if 1\ndead\n#endif\n#endif\n",
]
nested = st.recursive(
    st.just("x"),
    lambda inner: st.tuples(st.sampled_from(["()", "[]", "{}"]), st.lists(inner)).map(
        lambda b: b[0][0] + ",".join(b[1]) + b[0][1]
    ),
)


def source(text):
    return NativeSource(text, Shared({}, frozenset()), lambda macro: True)


@given(st.lists(st.sampled_from(LIVE + DEAD)))
def test_masking_keeps_live_code_in_place_and_hides_the_rest(pieces):
    text = " ".join(pieces)
    code = mask(text).code
    assert "dead" not in code
    assert code.count("live") == text.count("live")
    assert all(masked in (original, " ", "0", '"') for original, masked in zip(text, code, strict=True))


@given(st.text("\"'/*\\\n#R(){}if0 else"))
def test_masking_any_text_keeps_its_length(text):
    assert len(mask(text).code) == len(text)


@given(
    st.lists(st.sampled_from([*LIVE, *DEAD, "\n#define A 1", "\n\n", "/*", "*/", "\\\n", "\n#if 0\n", "\n#endif\n"]))
)
def test_definitions_are_those_of_the_whole_file(pieces):
    text = " ".join(pieces)
    assert definitions(text) == mask(text).directives


def test_a_definition_goes_on_after_a_comment_with_a_blank_line():
    (directive,) = definitions("#define A 1 /*\n\n*/ + 2\n\nint a;")
    assert directive.text.split() == ["A", "1", "+", "2"]


@given(st.lists(nested, min_size=1))
def test_arguments_are_split_at_the_top_level(items):
    text = f"f( {' , '.join(items)} )"
    assert [text[a:b] for a, b in Brackets(text).arguments(1)] == items


@given(st.text("()[]{}x,<>;"))
def test_brackets_of_any_text_nest(text):
    closing = Brackets(text).closing
    assert sorted(closing) == [at for at, character in enumerate(text) if character in "([{"]
    assert all(a < closing[a] and not a < b < closing[a] < closing[b] for a in closing for b in closing)


def test_a_comma_in_template_arguments_splits_nothing():
    text = "f(cast<int, pair<a, b>>(x), a < b, c)"
    assert [text[a:b] for a, b in Brackets(text).arguments(1)] == ["cast<int, pair<a, b>>(x)", "a < b", "c"]


@pytest.mark.parametrize(
    ("text", "expanded"),
    [
        ("#define A(x) #x x##_cpu\nA(fire)", '"fire"fire_cpu'),
        ("#define S(x) #x\n#define T(x) S(x)\n#define N kiln\nT(N) S(N)", '"kiln""N"'),
        ("#define V(f, ...) f(0, ##__VA_ARGS__)\nV(g, 1, 2)", "g(0,1,2)"),
        ("#define LOOP LOOP + 1\nLOOP", "LOOP+1"),
        ("#define A 1\nA\n#undef A\nA\n#define A 2\nA", "1A2"),
    ],
)
def test_expansion(text, expanded):
    lines = [line for line in source(text).text.split("\n") if not line.startswith("#")]
    assert "".join("".join(lines).split()) == expanded


def test_runaway_macros_meet_a_limit(monkeypatch):
    monkeypatch.setattr(substitution, "MACRO_TOKENS", 50_000)
    doubling = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(40))
    with pytest.raises(UnusableFile, match="limit"):
        source(f"#define M0 x\n{doubling}M40")


def test_outline():
    functions = source("""
        namespace a::b { namespace { int hidden() { return 0; } }
        struct API Shelf final : public Base<int> { Shelf(int n) : n_(n) {} int size() const noexcept { return 1; } };
        template <class T> static T* make(T (*f)(int));
        NO_SEMICOLON(x)
        auto Shelf::top(int n) -> Pot& { if (n) { } }
        #if OLD
        void twice(int a) {
        #else
        void twice(long a) {
        #endif
        }
        KERNEL(fire)(int n) {}
        int table[] = {f(1)};
        }
    """).outline.functions
    assert [(f.name, f.private) for f in functions] == [
        ("a::b::hidden", True),
        ("a::b::Shelf::Shelf", False),
        ("a::b::Shelf::size", False),
        ("a::b::Shelf::top", False),
        ("a::b::twice", False),
        ("a::b::KERNEL(fire)", False),
    ]
    assert functions[3].returns == "Pot&"

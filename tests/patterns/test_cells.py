import pytest
from bindnav.patterns.python.cells import as_python


@pytest.mark.parametrize(
    ("cell", "python"),
    [
        ("%load_ext x\nfire()", "_          \nfire()"),
        ("if a:\n  !echo ( '\nfire()", "if a:\n  _        \nfire()"),
        ("a, b = !ls \\\n  -l\nfire()", "a, b = _    \n    \nfire()"),
        ("?kiln.fire\nkiln.fire??", "_         \nkiln.fire  "),
        ("%timeit -n 10 -o fire()", "_;               fire()"),
        ("%%time\nfire()", "_     \nfire()"),
        ("%%capture out\nfire()", "_            \nfire()"),
        ("\n%%bash\nfire()", "\n      \n      "),
        ("fire(\n%pwd", "_    \n    "),
    ],
)
def test_magics_go_and_positions_stay(cell, python):
    assert as_python(cell) == python


@pytest.mark.parametrize(
    "cell", ["x = ('%d'\n  % n)", "x = (a\n != b)", "a != b", "a %= b", "x = 1 \\\n % 2", "'''\n!ls\n'''", "# why?"]
)
def test_python_that_looks_like_a_magic_stays(cell):
    assert as_python(cell) == cell


@pytest.mark.parametrize(
    ("cell", "python"),
    [
        ("a = 1\nkiln.", "a = 1\n_    "),
        ("import ", "_      "),
        ("x = [1,\n  2,", "_      \n    "),
        ("def f():\n  a = 1\n  kiln.", "def f():\n  a = 1\n  _    "),
        ("print('ä", "_       "),
    ],
)
def test_an_unfinished_statement_does_not_run_on_into_the_next_cell(cell, python):
    assert as_python(cell) == python

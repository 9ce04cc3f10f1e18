import pytest
from bindnav.server.navigator import Position


@pytest.mark.parametrize(
    ("body", "sentence"),
    [
        ("return len(str(pot))", "is plain Python"),
        ("log(pot)\n      return 1", "is Python that calls native code, such as `_core.fire`"),
        ("return pot.glaze()", "may reach native code through `pot.glaze`, which cannot be followed"),
        ("return glazes.mix(pot)", "may reach native code through `glazes.mix`, which cannot be followed"),
    ],
)
def test_a_function_is_called_plain_only_where_that_is_known(sample, body, sentence):
    project = sample(f"""
    --- module.cpp
    PYBIND11_MODULE(_core, m) {{ m.def("fire", &fire); }}
    --- app.py
    import _core, glazes
    def log(pot):
      _core.fire(pot)
    def finish(pot):
      {body}
    """)
    assert sentence in project.navigator.explain("app.finish").result().sentences[0]


@pytest.mark.parametrize("typed", [True, False])
def test_a_binding_in_an_excluded_file(sample, typed):
    project = sample("""
    --- bindnav.toml
    exclude = ["src"]
    --- src/module.cpp
    PYBIND11_MODULE(_core, m) { m.def("fire", &fire); }
    --- app.py
    import _core; _core.fire
    """)
    target = "_core.fire" if typed else Position(project.path("app.py"), 0, 21)
    sentences = project.navigator.explain(target).result().sentences
    assert "`fire` appears in src/module.cpp, which the `exclude` setting leaves out." in sentences[:2]

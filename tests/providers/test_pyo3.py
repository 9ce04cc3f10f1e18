import pytest
from bindnav.server.features import hover, jumps
from bindnav.server.rules import DEFAULT_RULES

YARN = """
    --- pyproject.toml
    [tool.maturin]
    module-name = "loom._core"
    --- loom/__init__.py
    --- src/lib.rs
    use crate::yarn::{PyYarn as Thread, Lay};
    pyo3::create_exception!(loom, Snag, PyException, "It has caught.");
    #[pymodule]
    fn _core(py: Python, m: &Bound<'_, PyModule>) -> PyResult<()> {
        m.add_class::<Thread>()?;
        m.add_class::<Lay>()?;
        m.add_class::<yarn::Knot>()?;
        m.add("WIDEST", 80)?;
        m.add("Snag", py.get_type::<Snag>())?;
        m.add("Tangle", py.get_type::<Snag>())?;
        m.add_function(wrap_pyfunction!(yarn::spin, m)?)
    }
    --- src/yarn.rs
    #[pyclass(subclass, get_all, rename_all = "camelCase")]
    pub struct Fibre { staple_length: f32 }
    #[cfg_attr(feature = "python", pyo3::pyclass(
        extends = Fibre,
        name = "Yarn",
    ))]
    pub struct PyYarn<'a> {
        #[pyo3(get, set)]
        pub plies: u8,
        #[pyo3(get, name = "core")]
        inner: Py<Fibre>,
        label: &'a str,
    }
    #[pymethods]
    impl PyYarn<'_> {
        #[new]
        fn start() -> (Self, Fibre) {}
        #[getter]
        fn get_colour(&self) -> u8 {}
        #[setter]
        fn set_colour(&mut self, colour: u8) {}
        #[getter(metres)]
        fn length(&self) -> f64 {}
        #[staticmethod]
        fn skeins() -> PyResult<Vec<Py<Self>>> {}
        #[classattr]
        const FINEST: u8 = 1;
        fn r#type(slf: PyRef<'_, Self>) -> Option<Bound<'_, Fibre>> {}
    }
    impl PyYarn<'_> { fn tidy(&self) {} }
    #[pyclass(eq, rename_all = "SCREAMING_SNAKE_CASE")]
    pub enum Lay { LeftHand, #[pyo3(name = "Z")] RightHand }
    #[pyclass]
    pub enum Knot { Loop { size: u8 } }
    /// Makes a yarn.
    #[pyfunction]
    #[pyo3(signature = (fibre, /, turns = 2, *, tight = false))]
    pub fn spin<'py>(py: Python<'py>, fibre: &Fibre, turns: u32, tight: bool) -> PyResult<Bound<'py, PyYarn>> {}
    --- app.py
    from loom import _core
"""


def marked(line):
    return YARN.replace(line.replace("«", "").replace("»", ""), line)


@pytest.mark.parametrize(
    ("use", "line"),
    [
        ("spin", "fn «spin»"),
        ("WIDEST", '"«WIDEST»"'),
        ("Snag", "loom, «Snag»"),
        ("Tangle", '"«Tangle»"'),
        ("Yarn", '"«Yarn»"'),
        ("Yarn().plies", "pub «plies»"),
        ("Yarn().core", '"«core»"'),
        ("Yarn().stapleLength", "«staple_length»"),
        ("Yarn().colour", "«get_colour»"),
        ("Yarn().metres", "(«metres»)"),
        ("Yarn.FINEST", "«FINEST»"),
        ("Yarn().type", "«r#type»"),
        ("Yarn().type().stapleLength", "«staple_length»"),
        ("Yarn.skeins()[0].core.stapleLength", "«staple_length»"),
        ("spin(None).plies", "pub «plies»"),
        ("Lay.LEFT_HAND", "«LeftHand»"),
        ("Lay.Z", '"«Z»"'),
        ("Knot.Loop(1).size", "«size»"),
        ("Yarn().tidy", ""),
        ("Yarn().label", ""),
    ],
)
def test_names(navigate, use, line):
    navigate.definition(marked(line) + f"    _core.{use[:-1]}│{use[-1]}")


def test_a_class_is_implemented_by_its_constructor(navigate):
    navigate.implementation(marked("fn «start»") + "    _core.Ya│rn()")


def test_an_operator_from_an_option_and_a_keyword(navigate):
    navigate.definition(marked("(«eq»,") + "    _core.Lay.Z │== 1")
    navigate.definition(marked("«turns»: u32") + "    _core.spin(None, tu│rns=1)")


@pytest.mark.parametrize(
    ("place", "use"),
    [("struct PyY│arn", "«Yarn»"), ("fn len│gth", "Yarn().«metres»"), ("fn set_col│our", "Yarn().«colour»")],
)
def test_references_from_the_rust_name(navigate, place, use):
    navigate.references(YARN.replace(place.replace("│", ""), place) + f"    _core.{use}")


def test_hover(sample):
    project = sample(YARN + "    _core.sp│in")
    project.ask(jumps.implementation)
    described = project.ask(hover.describe)
    assert described.signatures == ["loom._core.spin(fibre: Fibre, /, turns: int = 2, *, tight: bool = False) -> Yarn"]
    assert (described.doc, described.convention) == ("Makes a yarn.", "pyo3")


MIX = "#[pyfunction] pub fn «mix»() {}"
DECOY = "--- src/clay.rs\n#[pyfunction] pub fn mix() {}\npub fn register(m: &Bound<PyModule>) { m.add_function(wrap_pyfunction!(mix, m)?); }"
TOP_MODULE = "#[pymodule] fn _core(m: &Bound<PyModule>) -> PyResult<()> {{ clay::register(m)?; {} }}"
ADD_MIX = "add_function(wrap_pyfunction!(mix, m)?)?;"


@pytest.mark.parametrize(
    ("top", "dyes"),
    [
        (
            TOP_MODULE.format("m.add_wrapped(wrap_pymodule!(dyes::dyes))"),
            f"{MIX} #[pymodule] pub fn dyes(m: &Bound<PyModule>) {{ m.{ADD_MIX} }}",
        ),
        (
            TOP_MODULE.format('let sub = PyModule::new(m.py(), "dyes")?; dyes::register(&sub)?; m.add_submodule(&sub)'),
            f"{MIX} pub fn register(m: &Bound<PyModule>) {{ m.{ADD_MIX} }}",
        ),
        (
            TOP_MODULE.format("m.add_submodule(&dyes::create(m.py())?)"),
            f'{MIX} pub fn create(py: Python) -> PyResult<Bound<PyModule>> {{ let m = PyModule::new(py, "dyes")?; m.{ADD_MIX} Ok(m) }}',
        ),
        (
            "#[pymodule] mod _core { #[pymodule_export] use crate::clay::mix; #[pymodule] mod dyes { #[pymodule_export] use crate::dyes::mix; } }",
            MIX,
        ),
        (
            "#[pyo3::pymodule] mod _core { #[pymodule_export] use crate::{dyes::inner, clay::mix}; }",
            f'#[pymodule(name = "dyes")] pub mod inner {{ {MIX} }}',
        ),
        (
            "#[pymodule] mod _core { #[pymodule_init] fn init(m: &Bound<PyModule>) { clay::register(m); m.add_wrapped(wrap_pymodule!(dyes::dyes)); } }",
            "#[pymodule] pub fn dyes(m: &Bound<PyModule>) { #[pyfn(m)] fn «mix»() {} }",
        ),
    ],
    ids=["wrapped", "handed", "returned", "nested", "exported", "init"],
)
def test_ways_to_make_a_submodule(sample, top, dyes):
    project = sample(
        f"--- src/lib.rs\n{top}\n--- src/dyes.rs\n{dyes}\n{DECOY}\n--- app.py\nfrom _core.dyes import mi│x"
    )
    project.check(jumps.definition)
    assert [each.name for each in project.dump().bindings] == ["_core", "_core.dyes", "_core.dyes.mix", "_core.mix"]


def test_a_submodule_is_not_taken_for_python_of_its_name(sample):
    project = sample("""
        --- src/lib.rs
        #[pymodule] mod dyes { #[pyfunction] fn mix() {} }
        #[pymodule] mod _core { #[pymodule_export] use super::dyes; }
        --- loom/__init__.py
        --- loom/dyes.py
        def stir(): ...
        --- app.py
        from loom import dyes
        dyes.stir()
    """)
    assert project.navigator.check(DEFAULT_RULES).result() == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", '[tool.maturin]\nmodule-name = "loom._core"\nmanifest-path = "rust/Cargo.toml"'),
        ("python/pyproject.toml", '[tool.maturin]\nmodule-name = "loom._core"\nmanifest-path = "../rust/Cargo.toml"'),
        ("pyproject.toml", '[[tool.setuptools-rust.ext-modules]]\ntarget = "loom._core"\npath = "rust/Cargo.toml"'),
        ("setup.py", 'setup(rust_extensions=[RustExtension("loom._core", "rust/Cargo.toml")])'),
        ("rust/Cargo.toml", '[package.metadata.maturin]\nname = "loom._core"'),
    ],
)
def test_the_package_comes_from_the_build(sample, name, text):
    project = sample(f"--- {name}\n{text}\n--- rust/src/lib.rs\n#[pymodule] mod _core {{}}")
    assert [each.name for each in project.dump().bindings] == ["loom._core"]


def test_what_cargo_builds_and_what_only_tests_compile_is_not_read(sample):
    project = sample("""
        --- Cargo.toml
        --- src/lib.rs
        #[pymodule] mod _core {}
        // #[pyfunction] fn commented() {}
        #[cfg(test)]
        mod tests { #[pyclass] struct Probe; }
        --- target/package/src/lib.rs
        #[pymodule] mod _copy {}
    """)
    assert [each.name for each in project.dump().bindings] == ["_core"]


@pytest.mark.parametrize(
    ("statement", "is_judged"),
    [("", True), ("add_all!(m, a, b);", False), ("other_crate::register(m)?;", False), ("m.add(name, 1)?;", False)],
)
def test_check_judges_only_a_module_that_is_fully_known(sample, statement, is_judged):
    project = sample(f"""
        --- src/lib.rs
        #[pymodule] fn _core(m: &Bound<PyModule>) {{ m.add("WIDEST", 80)?; {statement} }}
        --- app.py
        from _core import WIDEST, NARROWEST
    """)
    assert len(project.navigator.check(DEFAULT_RULES).result()) == (1 if is_judged else 0)


@pytest.mark.parametrize(("depth", "is_skipped"), [(400, False), (6000, True)])
def test_calls_that_nest_past_the_limit_cost_their_file(sample, depth, is_skipped):
    in_strings = f'"{"(" * 600}"; ' + "'('; " * 600
    project = sample(f"""
        --- src/lib.rs
        #[pyfunction]
        fn fire() {{ {in_strings} {"heat(" * depth}{")" * depth} }}
    """)
    skipped = project.navigator.status().result().skipped
    assert list(skipped.values()) == ["skipped, because its brackets nest deeper than the limit of 500"] * is_skipped

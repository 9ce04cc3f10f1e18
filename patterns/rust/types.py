"""Rust's types, spelled as `patterns.types` reads them."""

from ..expression import pattern
from ..types import TypeNames

_INTEGERS = [f"{sign}{width}" for sign in "iu" for width in (8, 16, 32, 64, 128, "size")]
STANDARD_TYPES = TypeNames(
    pointers=("Result", "Box", "Arc", "Rc", "Cow"),
    optionals=("Option",),
    sequences=("Vec", "VecDeque"),
    sets=("HashSet", "BTreeSet"),
    mappings=("HashMap", "BTreeMap"),
    tuples=("tuple",),
    in_python=(
        *((name, "int") for name in _INTEGERS),
        *((name, "str") for name in ("String", "str", "char")),
        *(("f32", "float"), ("f64", "float"), ("bool", "bool"), ("unit", "None")),
        *(("Vec<u8>", "bytes"), ("PathBuf", "pathlib.Path")),
    ),
    as_parameters=(("Vec<u8>", "Sequence[int]"), ("PathBuf", "StrPath")),
)

_UNSEEN = pattern(
    r"' \w++ \s*+ ,? | \b (?: mut | dyn | impl ) \b | & | ; [^\]]*+"
)  # 'py,   &mut   the length of [u8; 4]
_BRACKETS = str.maketrans({"(": "tuple<", ")": ">", "[": "Vec<", "]": ">"})
_SELF = pattern(r"\b Self \b")


def plain_type(written: str, self_type: str = "") -> str:
    """`Bound<Shelf>` for `&Bound<'py, Self>`, and `tuple<u8,Vec<u8>>` for `(u8, [u8; 4])`."""
    tight = "".join(_UNSEEN.sub("", written).split()).replace("()", "unit").replace("<>", "")
    return _SELF.sub(lambda _: self_type, tight).translate(_BRACKETS)

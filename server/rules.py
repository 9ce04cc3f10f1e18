"""The rules of `check`, and the sets that select them."""

from collections.abc import Iterable
from typing import Literal, NamedTuple


class Rule(NamedTuple):
    """A rule is in the set that it names, and in the wider ones.

    One whose finding is a certain failure, an exception or undefined behaviour, belongs in `default`. One whose finding
    is likely to be a mistake belongs in `recommended`.
    """

    summary: str
    remedy: str
    narrowest_set: Literal["default", "recommended", "all"]
    needs_dump: bool = False


RULES = {
    "missing-binding": Rule(
        "Python uses a name that a native module, class or op namespace does not have.",
        "Correct the name or bind it. If another package binds it, name that package's checkout in `extra-roots`.",
        "default",
    ),
    "stale-stub": Rule(
        "A stub declares what is not bound.", "Remove the declaration, or give it the binding's name.", "default"
    ),
    "missing-implementation": Rule(
        "An op has a schema and no kernel, or a kernel has no schema.",
        "Register the missing half under the same name and overload, or remove the other.",
        "default",
    ),
    "unused-binding": Rule(
        "No Python code in the workspace uses a binding.", "Remove the binding, or add a test that uses it.", "all"
    ),
    "missing-stub": Rule("A module's stub leaves out a binding.", "Declare it in the stub.", "all"),
    "removed-binding": Rule(
        "A binding in the earlier dump is gone or renamed.",
        "Bind the old name too, or take a new dump if its callers may break.",
        "default",
        needs_dump=True,
    ),
    "changed-schema": Rule(
        "An op's schema differs from the one in the earlier dump.",
        "Add an overload in place of the change, or take a new dump if its callers may break.",
        "default",
        needs_dump=True,
    ),
    "missing-attribute": Rule(
        "Python uses an attribute that an instance of a native class does not have.",
        "Correct the name or bind it.",
        "default",
    ),
    "call-mismatch": Rule(
        "A call, or a list of a C function's argument types, fits no overload of its binding.",
        "Pass what the binding takes, or give its new parameter a default.",
        "default",
    ),
    "kernel-mismatch": Rule(
        "The parameters of an op's kernel or fake differ from its schema.",
        "Give both the same parameters, in the same order.",
        "default",
    ),
    "swapped-names": Rule(
        "A binding or a schema names a function's parameters in another order than the function does.",
        "Put the names in the function's order.",
        "recommended",
    ),
    "stub-mismatch": Rule(
        "A stub allows calls that its binding refuses.", "Give the stub the binding's parameters.", "recommended"
    ),
    "format-mismatch": Rule(
        "A format of the C API disagrees with its keywords, its addresses or its values.",
        "Give each unit of the format one keyword, and a variable of the type that it writes.",
        "default",
    ),
    "flags-mismatch": Rule(
        "The flags of a C function's row are invalid, or give it fewer arguments than it takes.",
        "Choose the flags that go with the function's parameters.",
        "default",
    ),
    "changed-signature": Rule(
        "A binding refuses calls that it took in the earlier dump.",
        "Keep the old parameters and add new ones at the end with defaults, or take a new dump if callers may break.",
        "default",
        needs_dump=True,
    ),
    "missing-sentinel": Rule(
        "A table of methods, attributes or slots does not end in a row of zeros.", "Add that row.", "default"
    ),
    "surplus-argument": Rule(
        "A format that builds a value has no unit for one of its arguments.",
        "Add the unit, or remove the argument.",
        "recommended",
    ),
    "missing-caster": Rule(
        "A binding takes or returns a standard type whose converter its file does not include.",
        "Include the header that the message names.",
        "default",
    ),
    "bound-too-early": Rule(
        "A class is bound before its base, or a function before the type of one of its defaults.",
        "Bind that type first.",
        "default",
    ),
    "duplicate-binding": Rule(
        "Two bindings have one name, and are not overloads.", "Rename or remove one of them.", "recommended"
    ),
    "undefined-function": Rule(
        "A bound function is declared with other parameters than it is defined with.",
        "Give both the same parameters.",
        "default",
    ),
    "struct-mismatch": Rule(
        "A Python class repeats a C struct with other fields, in number, order or size.",
        "Give both the same fields, in the same order.",
        "default",
    ),
    "misspelt-attribute": Rule(
        "A function of a shared library is given an attribute that has no effect.", "Correct its name.", "recommended"
    ),
    "missing-restype": Rule(
        "The pointer or the floating-point number that a shared library's function returns is read as an `int`.",
        "Set the function's result type before it is called.",
        "default",
    ),
    "undeclared-function": Rule(
        "Python calls a function of a shared library that it has not declared.",
        "Declare it with the others.",
        "default",
    ),
    "declaration-mismatch": Rule(
        "Python declares a function of a shared library otherwise than it is defined.",
        "Give the declaration the definition's types.",
        "default",
    ),
    "launch-mismatch": Rule(
        "The launch of a kernel in Python does not fit its parameters.", "Pass what the kernel takes.", "default"
    ),
}


def _within(*sets: str) -> frozenset[str]:
    return frozenset(name for name, rule in RULES.items() if rule.narrowest_set in sets)


DEFAULT_RULES, RECOMMENDED_RULES = _within("default"), _within("default", "recommended")
_BY_NAME = {"default": DEFAULT_RULES, "recommended": RECOMMENDED_RULES, "all": frozenset(RULES)} | {
    name: frozenset([name]) for name in RULES
}


def rules_named(names: Iterable[str]) -> frozenset[str]:
    """Each name is a rule's or a set's. Any other is a `ValueError`."""
    found = frozenset[str]()
    for name in names:
        if name not in _BY_NAME:
            raise ValueError(f"there is no rule `{name}`; choose from {', '.join(_BY_NAME)}")
        found |= _BY_NAME[name]
    return found

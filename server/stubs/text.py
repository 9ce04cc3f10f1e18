"""Doc strings, defaults and definitions as the lines of a stub. What comes from the source stays text."""

import ast
import inspect
import math

INDENT = "    "
_WIDTH = 88
_TAKES_LITERALS: dict[type, tuple[str, ...]] = {
    int: ("int", "float"),
    float: ("float",),
    bool: ("bool", "int"),
    str: ("str",),
    bytes: ("bytes",),
}
_LONGEST_DEFAULT = 50  # characters


def doc_lines(doc: str) -> list[str]:
    lines = [_escaped(line.rstrip()) for line in inspect.cleandoc(doc).strip().split("\n")]
    if lines == [""]:
        return []
    if len(lines) == 1 and not lines[0].endswith('"'):
        return [f'"""{lines[0]}"""']
    return [f'"""{lines[0]}', *lines[1:], '"""']


def default_text(written: str, types: list[str] | None) -> str:
    """The literal, if it is one that fits one of the parameter's types. Those are None if they are not known."""
    try:
        value: object = ast.literal_eval(written) if len(written) <= _LONGEST_DEFAULT else ...
    except (SyntaxError, ValueError, TypeError):
        return "..."
    if value is None:
        return "None"
    if value in (0, 1) and types and "bool" in types:
        return repr(bool(value))
    takers = _TAKES_LITERALS.get(type(value), ())
    if not takers or (types is not None and set(takers).isdisjoint(types)):
        return "..."
    if isinstance(value, str):
        return '"' + _escaped(value).replace('"', '\\"') + '"' if '"""' not in value else "..."
    return "..." if isinstance(value, float) and not math.isfinite(value) else repr(value)


def definition(name: str, parameters: list[str], result: str, doc: str, depth: int) -> list[str]:
    """`depth` is how far it will be indented."""
    body = doc_lines(doc)
    end = f") -> {result}:" + ("" if body else " ...")
    head = [f"def {name}({', '.join(parameters)}{end}"]
    if parameters and len(INDENT * depth + head[0]) > _WIDTH:
        head = [f"def {name}(", *(f"{INDENT}{each}," for each in parameters), end]
    return [*head, *indented(body)]


def indented(lines: list[str]) -> list[str]:
    return [line and INDENT + line for line in lines]


def _escaped(text: str) -> str:
    plain = (each if each.isprintable() and each != "\\" else repr(each)[1:-1] for each in text)
    return "".join(plain).replace('"""', '\\"\\"\\"')

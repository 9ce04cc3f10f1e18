"""What can be told about a Python file without parsing it: its words, and roughly what its classes declare."""

from ..expression import pattern
from ..record import Record

_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
_CLASS = pattern(
    r"class [ ]++ (?<= (?: \A | \n ) (?P<indent> [ \t]*+ ) class [ ]+ ) (?P<name> \w++ ) (?P<bases> [^:]{0,500}+ ) :"
)
_LINE = pattern(
    r"""
    \n (?P<indent> [ \t]*+ ) (?: (?: async [ ] )? (?P<method> def [ ]++ ) | (?= \w++ [ ]*+ [:=] ) |
    (?=class[ ]|@) ) (?P<name> \w*+ )
    """
)
_ON_SAME_LINE = pattern(r"(?: \A | ; ) [ ]*+ (\w++) [ ]*+ [:=]")
_FIELD = pattern(r"self\. (\w++) [ ]*+ (?: : | =(?!=) )")
_BASE = pattern(r"\w++ (?= [,)\[] )")


class ClassSketch(Record, frozen=True, tag=False):
    """`members` are names with a space on each side, so that a substring test finds one."""

    name: str
    at: int
    bases: tuple[str, ...]
    members: str


def words(text: str) -> str:
    """Each word of the text once, with a space on each side."""
    unique = set(text.encode(errors="replace").translate(_SEPARATORS).split())
    return f" {b' '.join(sorted(word for word in unique if word[0] > ord('9'))).decode()} "


def classes(text: str) -> list[ClassSketch]:
    found: list[ClassSketch] = []
    for header in _CLASS.finditer(text):
        end, body_indent, members = len(text), 0, set[str]()
        for line in _LINE.finditer(text, header.end()):
            indent = len(line["indent"])
            if indent <= len(header["indent"]):
                end = line.start()
                break
            body_indent = body_indent or indent
            if indent == body_indent:
                members.add(line["name"])
        members.update(_ON_SAME_LINE.findall(text[header.end() : header.end() + 200].partition("\n")[0]))
        members.update(_FIELD.findall(text, header.end(), end))
        bases = tuple(_BASE.findall(header["bases"]))
        found.append(ClassSketch(header["name"], header.start("name"), bases, f" {' '.join(sorted(members))} "))
    return found

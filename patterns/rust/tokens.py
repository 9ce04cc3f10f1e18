"""Rust as trees of tokens, which is how its macros see it."""

from typing import NamedTuple

from ..expression import pattern
from ..limits import deeper
from ..text import Span

_TOKEN = pattern(r"""
      (?P<doc> /// (?!/) [^\n]*+ )
    | (?: // [^\n]*+ | /\* .*? (?: \*/ | \Z ) ) (*SKIP)(*FAIL)
    | (?P<literal> [bc]? r (?P<fence> \#*+ ) " .*? (?: " (?P=fence) | \Z ) | [bc]? " (?: [^"\\]++ | \\. )*+ "?
                 | b? ' (?: \\ [^\n]{1,9}? | [^\n] ) ' | \d \w*+ (?: \. \d \w*+ )? | (?: true | false ) \b )
    | (?P<word> (?: r\# )? \w++ )
    | ' \w++ | :: | => | -> | \S
""")
_CLOSING = {"(": ")", "[": "]", "{": "}"}


class Token(NamedTuple):
    text: str
    kind: str  # "word", "literal", or empty for a sign
    origin: Span | None = None  # where the file spells it
    spelled_at: str = ""  # names its place in another file's macro
    is_joint: bool = False  # no space follows it, as none may in `&&`


class Group(NamedTuple):
    opening: Token
    trees: list["Token | Group"]
    closing: Token

    @property
    def text(self) -> str:
        return self.opening.text


Tree = Token | Group


def trees_in(text: str, start: int = 0, end: int | None = None, of_macro: str = "") -> list[Tree]:
    """With `of_macro`, the text is the body of another file's macro. A bracket that is never closed is dropped."""
    stack: list[tuple[Token | None, list[Tree]]] = [(None, [])]
    for found in _TOKEN.finditer(text, start, len(text) if end is None else end):
        kind = "word" if found["word"] else "literal" if found["literal"] else ""
        is_joint = not kind and not text[found.end() : found.end() + 1].isspace()
        origin, spelled_at = (None, place_in(of_macro, found.start())) if of_macro else (found.span(), "")
        token = Token(found[0], kind, origin, spelled_at, is_joint)
        opening, trees = stack[-1]
        if found["doc"]:
            trees += _as_attribute(found["doc"])
        elif token.text in _CLOSING:
            deeper(len(stack))
            stack.append((token, []))
        elif opening and token.text == _CLOSING[opening.text]:
            stack.pop()
            stack[-1][1].append(Group(opening, trees, token))
        else:
            trees.append(token)
    return [tree for _, trees in stack for tree in trees]


def place_in(macro: str, offset: int) -> str:
    return f"{macro}!{offset}"


def flattened(trees: list[Tree]) -> list[Token]:
    tokens: list[Token] = []
    for tree in trees:
        tokens += (tree.opening, *flattened(tree.trees), tree.closing) if isinstance(tree, Group) else (tree,)
    return tokens


def _as_attribute(comment: str) -> list[Tree]:
    """`#[doc = "Heats it."]`, which is what a macro gets for `/// Heats it.`"""
    text = comment.removeprefix("///").replace("\\", "/").replace('"', "'")
    inside: list[Tree] = [Token("doc", "word"), Token("=", ""), Token(f'"{text}"', "literal")]
    return [Token("#", "", is_joint=True), Group(Token("[", ""), inside, Token("]", ""))]

"""What is kept of the uses in one file."""

from typing import Literal

from msgspec import Struct

from ...bindings.links import Key

# kiln.fire(), from kiln import fire, bake = kiln.fire, getattr(kiln, "fire"), def fire(): ... in a stub, a call
# of a special method that the text does not name, or any other
UseKind = Literal["call", "import", "alias", "string", "stub", "operator", "mention"]


class Use(Struct, frozen=True, array_like=True, gc=False):
    """A word or a sign at the offset `at`, in the function whose name stands at `function`, or else -1.

    Lines and columns count from 0. The column is None where it depends on the encoding.
    """

    at: int
    length: int
    line: int
    column: int | None
    kind: UseKind
    is_guess: bool
    function: int


class Alias(Struct, frozen=True, array_like=True, gc=False):
    """A name that a use gives to these bindings. A local one is a function's variable."""

    name: str
    is_local: bool
    keys: tuple[Key, ...]


class WordUses(Struct, array_like=True, gc=False):
    """The uses of one word in a file that denote the same bindings."""

    keys: tuple[Key, ...]
    uses: list[Use]
    aliases: list[Alias]


class FileUses(Struct, frozen=True, array_like=True):
    """All the uses in a file."""

    by_word: bytes  # an encoded `dict[str, list[WordUses]]`, of which a search needs only one word
    mentions: bytes  # packed

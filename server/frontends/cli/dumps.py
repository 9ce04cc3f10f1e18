"""A dump as a tags file, and reading one that was written earlier."""

import json
import os

import msgspec

from ...navigator import FORMAT, Dump, relative_to
from .output import as_text
from .terminal import UnusableInput


def ctags(dump: Dump, root: str, tags_file: str | None) -> bytes:
    """Each binding under its last name, which is the word that an editor looks up, and under its full names.

    Vim takes the paths from the folder of the tags file, which for standard output is assumed to be the root.
    """
    root = os.path.realpath(root)
    folder = root if tags_file in (None, "-") else os.path.realpath(os.path.dirname(tags_file))
    rows = {
        f'{tag}\t{relative_to(os.path.join(root, binding.file), folder)}\t{binding.line};"\tkind:{binding.kind}'
        for binding in dump.bindings
        for tag in (binding.name.rpartition(".")[2], binding.name, *binding.aliases)
        if f"{tag}{binding.file}".isprintable() and tag
    }
    header = ["!_TAG_FILE_FORMAT\t2\t/extended/", "!_TAG_FILE_SORTED\t1\t/by byte/", "!_TAG_PROGRAM_NAME\tbindnav\t//"]
    return as_text(header + sorted(rows))


class _Versioned(msgspec.Struct):
    format: int


def load_dump(path: str) -> Dump:
    try:
        with open(path, "rb") as file:
            values = json.load(file)
        if (version := msgspec.convert(values, _Versioned).format) > FORMAT:
            raise UnusableInput(
                f"{path}: this dump has format {version}, and this bindnav reads up to {FORMAT}; upgrade bindnav"
            )
        return msgspec.convert(values, Dump)
    except OSError as error:
        raise UnusableInput(f"{path}: it cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UnusableInput(f"{path}: this is not a whole bindnav dump: {error}") from None

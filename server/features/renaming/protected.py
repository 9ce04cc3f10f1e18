"""The files that a rename never changes."""

import os

from ...workspace.files.left_out import is_left_out
from ...workspace.listing import Listing


def why_protected(listing: Listing, path: str) -> str:
    """It is empty for a file of the user's own. A hidden folder that the settings include is one of theirs."""
    root, relative = listing.root_of(path), listing.relative(path)
    if root is None:
        return "its file is outside the workspace"
    if root in listing.libraries:
        return "it is in a library"
    if listing.vendored_folder(path):
        return "its file is vendored"
    is_skipped = is_left_out(listing, path)
    if any(name.startswith(".") for name in (relative.split(os.sep) if is_skipped else [os.path.basename(path)])):
        return "its file is hidden"
    return "its file is excluded or ignored" if is_skipped else ""

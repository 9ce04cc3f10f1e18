"""Which files include a native one."""

import os
from collections import defaultdict
from functools import cached_property

from ....patterns.languages import is_two_sided
from ....providers.facts import Binding
from ...project import Project


class Includes:
    """It goes by the name as an `#include` writes it, so a header's namesakes count too."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def of(self, path: str) -> list[str]:
        """The file, and all that include it, however indirectly. It need not exist any more."""
        files, seen = [path], {path}
        for file in files:
            written = self._by_name.get(os.path.basename(file), ())
            new = {includer for includer, ending in written if file.endswith(ending)} - seen
            files += sorted(new)
            seen |= new
        return files

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[str, str]]]:
        """For a file's name: each file that includes one of that name, with the end of the path that it gives."""
        store, found = self._project.store, defaultdict[str, list[tuple[str, str]]](list)
        included = {path: store.outlines.in_passing(path).includes for path in store.outlines.paths()}
        included |= {path: self._headers_declared_in(path) for path in store.files if is_two_sided(path)}
        for path, names in included.items():
            for name in names:
                ending = os.sep + os.path.normpath(name).lstrip(f".{os.sep}")
                found[os.path.basename(ending)].append((path, ending))
        return found

    def _headers_declared_in(self, path: str) -> list[str]:
        bindings = (fact for fact in self._project.store.facts.of_file(path) if isinstance(fact, Binding))
        return sorted({body.header for binding in bindings for body in binding.bodies if body.header})

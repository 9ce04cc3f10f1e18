"""The questions that are asked while Python is typed. Each goes on into an installed package if a name leads there."""

from collections.abc import Callable
from typing import TypeVar

from ...patterns.languages import uses_bindings
from ..features.cursor import Subject
from ..features.editing import completion
from ..features.editing.completion import Completion
from ..features.editing.signature_help import SignatureHelp, signature_help
from ..features.editing.unfinished import Unfinished
from ..features.external_modules import foreign_names
from ..features.hover import Description, describe
from ..project import Project
from .libraries import Libraries

T = TypeVar("T")


class Editing:
    def __init__(self, project: Project, libraries: Libraries, path: str, offset: int) -> None:
        self._own, self._libraries, self._path, self._offset = project, libraries, path, offset

    def completions(self) -> list[Completion] | None:
        def answer(project: Project, typed: Unfinished) -> list[Completion]:
            if (receivers := typed.receiver()) is not None:
                return completion.members(project, receivers)
            return completion.keywords(project, call) if (call := typed.call()) else []

        return self._ask(answer)

    def description(self, name: str) -> Description | None:
        """Of one of the completions."""

        def answer(project: Project, typed: Unfinished) -> Description | None:
            links = completion.links_of_member(project, typed.receiver() or (), name)
            return describe(project, Subject(self._path, (self._offset, self._offset), links))

        return self._ask(answer)

    def signature_help(self) -> SignatureHelp | None:
        return self._ask(lambda project, typed: signature_help(project, call) if (call := typed.call()) else None)

    def _ask(self, answer: Callable[[Project, Unfinished], T]) -> T | None:
        if not uses_bindings(self._path):
            return None
        typed = Unfinished(self._own, self._path, self._offset)
        if found := answer(self._own, typed):
            return found
        call = typed.call()
        wider = self._libraries.having(
            foreign_names((*(typed.receiver() or ()), *(call.callee if call else ()))), self._path
        )
        return wider and answer(wider, Unfinished(wider, self._path, self._offset))

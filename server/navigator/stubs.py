"""Writing stubs, or only comparing them, for any front end."""

from typing import NamedTuple

from ..paths import shown
from ..stubs.files import Stubs
from ..workspace.stub_files import State
from .wording import counted

_NO_MODULES = "no native module is found in the project; name one, or see `bindnav status`"


class Outcome(NamedTuple):
    """The paths are relative to the root."""

    changed: list[str]  # that were written or, if only compared, would be
    current: list[str]
    notes: list[str]
    failures: list[str]

    def sentences(self, writes: bool) -> list[str]:
        count = f"{counted(len(self.changed), 'stub')} {'written' if writes else 'missing or out of date'}"
        summary = [f"{count}, {len(self.current)} up to date"] if self.changed or self.current else []
        return [f"{each}." for each in (*self.notes, *summary)]


def update_stubs(stubs: Stubs, root: str, writes: bool) -> Outcome:
    """One that fails does not stop the others."""
    outcome = Outcome([], [], [], [])
    for name, own in stubs.skipped.items():
        outcome.notes.append(f"{name} is skipped, since it has {shown(own, root)}")
    for name in stubs.unknown:
        outcome.failures.append(f"{name} is no native module whose source is here; `bindnav explain {name}` says why")
    if not (stubs.files or stubs.skipped or stubs.unknown):
        outcome.failures.append(_NO_MODULES)
    for file in stubs.files:
        path, state = shown(file.path, root), file.state()
        if state in (State.EDITED, State.FOREIGN):
            outcome.failures.append(f"{path} {state.value}, and is left as it is; delete it, or choose another folder")
        elif state is State.CURRENT:
            outcome.current.append(path)
        else:
            try:
                if writes:
                    file.write()
                outcome.changed.append(path)
            except OSError as error:
                outcome.failures.append(f"{path} cannot be written: {error.strerror}")
    return outcome

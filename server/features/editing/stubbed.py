"""Whether a stub lets the user's Python server answer, so that we must not."""

import os

from ....providers.facts import Registry
from ...bindings.owners import Owner
from ...paths import module_stem
from ...project import Project

_READ_BY_OTHERS = ".pyi"  # and not a template of one


def has_stub(project: Project, owner: Owner) -> bool:
    """A class may also be declared in the stub of a package that offers it."""
    structure = project.linker.structure
    if isinstance(owner, Registry):
        return False
    wholes = structure.wholes(owner)
    titles = (title for whole in wholes if whole in structure.classes for title in structure.titles(whole))
    declared = (each.path for title in titles for each in project.store.python_index.named(title).in_stubs)
    names = [name for whole in wholes for name in structure.names(whole)]
    prefixes = {name.rsplit(".", count)[0] for name in names for count in range(name.count(".") + 1)}
    return any(path.endswith(_READ_BY_OTHERS) for path in declared) or any(
        module_has_stub(project, each) for each in prefixes
    )


def module_has_stub(project: Project, name: str) -> bool:
    own = project.modules.stub_named(name)
    ending = os.sep + name.replace(".", os.sep)
    written = (module_stem(path).replace("-stubs", "") for path in project.store.listing.written_stubs)
    return (own is not None and own.stub.endswith(_READ_BY_OTHERS)) or any(each.endswith(ending) for each in written)

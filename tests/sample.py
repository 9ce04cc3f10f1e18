"""Tiny projects written inline. `--- name` begins a file, `│` is the cursor, and «…» are the expected places."""

import textwrap
from pathlib import Path

from bindnav.server.features import cursor, jumps, references
from bindnav.server.navigator import Navigator
from bindnav.server.project import Place

PATIENCE = 60  # seconds; only a hang comes near it


class Sample:
    def __init__(self, root: Path, text: str):
        self.root = root
        self.cursors = []
        self.expected = []
        self.files = {}
        for part in ("\n" + textwrap.dedent(text)).split("\n--- ")[1:]:
            name, _, marked = part.partition("\n")
            self.files[name] = self._unmarked(name, marked + "\n")
            self.write(name, self.files[name])
        self.navigator = Navigator([str(root)])

    def about_project(self, question):
        return self.navigator.ask(question).result(PATIENCE)

    def text(self, path):
        return self.about_project(lambda project: project.sources.text(path))

    def dump(self):
        return self.navigator.dump().result(PATIENCE)

    def path(self, name):
        return str(self.root / name)

    def write(self, name, content):
        file = self.root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def ask(self, feature, number=0):
        name, offset = self.cursors[number]
        return self.about_project(lambda project: feature(project, cursor.subject_at(project, self.path(name), offset)))

    def check(self, feature, ordered=False):
        """Every cursor must lead to exactly the marked places."""
        assert self.cursors
        for number, (name, offset) in enumerate(self.cursors):
            found = [self.shown(place.path, place.span) for place in self.ask(feature, number)]
            expected = [self.shown(self.path(file), span) for file, span in self.expected]
            where = self.shown(self.path(name), (offset, offset))
            assert (found if ordered else sorted(found)) == (expected if ordered else sorted(expected)), f"from {where}"

    def shown(self, path, span):
        text = self.text(path)
        start, end = text.rfind("\n", 0, span[0]) + 1, (text + "\n").find("\n", span[1])
        line = f"{text[start : span[0]]}«{text[span[0] : span[1]]}»{text[span[1] : end]}"
        return f"{Path(path).relative_to(self.root).as_posix()}:{text.count(chr(10), 0, start) + 1}: {line.strip()}"

    def _unmarked(self, name, marked):
        text = start = ""
        for character in marked:
            if character == "│":
                self.cursors.append((name, len(text)))
            elif character == "«":
                start = len(text)
            elif character == "»":
                self.expected.append((name, (start, len(text))))
            else:
                text += character
        return text


def all_references(project, subject):
    places, found = references.references(project, subject)
    return places + [Place(path, (use.at, use.at + use.length)) for path, _, uses in found for use in uses]


class Navigation:
    def __init__(self, make):
        self._make = make

    def definition(self, text):
        self._make(text).check(jumps.definition)

    def implementation(self, text, ordered=False):
        self._make(text).check(jumps.implementation, ordered)

    def references(self, text):
        """Both as they are resolved for the question, and as they are stored."""
        project = self._make(text)
        project.check(all_references)
        project.dump()
        project.check(all_references)

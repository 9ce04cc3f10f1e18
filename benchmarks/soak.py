"""Hard use of one server: typing, saving, switching branches, logs and killed workers, in a copy of a corpus.

    python soak.py [NAME] [--seconds N] [--seed N]

Exits with 1 unless every request gets its reply, and the answers at the end equal those of a server with no cache.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import random
import shutil
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import corpora
import psutil
from client import Client
from score import Case
from speed import family, wait_until_idle

SERVER = "bindnav serve"
METHODS = ["definition", "implementation", "references", "hover"]
EXPECTED_ERRORS = {-32800, -32801}  # cancelled, and outdated by an edit
CASES_IN_PLAY = 150
FILES_CHANGED_IN_BRANCH = 400
MOST_OPEN = 6


def git(root: Path, *arguments: str) -> None:
    identity = ["-c", "user.name=soak", "-c", "user.email=soak@example.invalid", "-c", "gc.auto=0"]
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)


def edited(text: str, name: str, rng: random.Random) -> str:
    """With a letter added to the name or taken away again, with a line moved down, or with a bracket left open."""
    at = rng.randrange(len(text) + 1)
    return rng.choice(
        [
            text.replace(name, f"{name}X", 1),
            text.replace(f"{name}X", name),
            f"\n{text}",
            text[:at] + rng.choice(["x", " ", "(", '"', "\n"]) + text[at:],
        ]
    )


def make_repository(corpus: Path, root: Path, cases: list[Case], rng: random.Random) -> None:
    """On the branch `other`, files are changed, moved and gone."""
    shutil.copytree(corpus, root, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    with (root / ".gitignore").open("a") as rules:
        rules.write("\n/soak-output/\n")
    git(root, "init", "--initial-branch", "main")
    git(root, "add", ".")
    git(root, "commit", "-m", "main")
    git(root, "checkout", "-b", "other")
    sources = sorted(path for path in root.rglob("*") if path.suffix in (".py", ".cpp", ".h", ".hpp", ".c"))
    for number, path in enumerate(rng.sample(sources, min(FILES_CHANGED_IN_BRANCH, len(sources) // 2))):
        if number % 20 == 0:
            path.rename(path.with_stem(f"moved_{path.stem}"))
        else:
            path.write_bytes(b"\n" + path.read_bytes())
    for case in rng.sample(cases, len(cases) // 10):
        with contextlib.suppress(FileNotFoundError):
            path = root / case["bindings"][0][0]
            path.write_text(edited(path.read_text(), case["name"], rng))
    git(root, "add", ".")
    git(root, "commit", "-m", "other")
    git(root, "checkout", "main")


@contextlib.contextmanager
def logs_running(root: Path) -> Iterator[None]:
    """A log in the top folder and a build's output in an ignored one, each a thousand times a second."""

    def write() -> None:
        number = 0
        while not stop.wait(0.001):
            number += 1
            with (root / "train.log").open("a") as log:
                log.write(f"step {number}\n")
            (root / f"soak-output/part{number % 200}.cpp").write_text(f"int part = {number};\n")

    (root / "soak-output").mkdir()
    stop, writer = threading.Event(), threading.Thread(target=write)
    writer.start()
    try:
        yield
    finally:
        stop.set()
        writer.join()


class User:
    """Each public method but the last two is one thing that a person or their machine does."""

    def __init__(self, client: Client, cases: list[Case], rng: random.Random) -> None:
        self.documents: dict[Path, str] = {}
        self.killed = 0
        self._client, self._root, self._cases, self._rng = client, client.root, cases, rng
        self._branch = "main"

    def type(self) -> None:
        case = self._rng.choice(self._cases)
        path = self._root / self._rng.choice([case["file"], case["bindings"][0][0]])
        if path not in self.documents:
            open_document(self._client, path, self.text(path))
        self.documents[path] = edited(self.text(path), case["name"], self._rng)
        change = {"textDocument": {"uri": path.as_uri(), "version": 1}, "contentChanges": [{"text": self.text(path)}]}
        self._client.notify("textDocument/didChange", change)
        if len(self.documents) > MOST_OPEN:
            del self.documents[oldest := next(iter(self.documents))]
            self._client.notify("textDocument/didClose", {"textDocument": {"uri": oldest.as_uri()}})

    def save(self) -> None:
        for path, text in list(self.documents.items())[-1:]:
            written = self._rng.choice([path, path.with_name(f"{path.name}.tmp")])
            written.write_text(text)
            written.replace(path)
            self._client.notify("textDocument/didSave", {"textDocument": {"uri": path.as_uri()}})

    def copy_or_remove_a_file(self) -> None:
        folder, case = self._root / f"added{self._rng.randrange(3)}", self._rng.choice(self._cases)
        if self._rng.random() < 0.3:
            shutil.rmtree(folder, ignore_errors=True)
            return
        (folder / "inner").mkdir(parents=True, exist_ok=True)
        path = self._root / self._rng.choice([case["file"], case["bindings"][0][0]])
        (folder / "inner" / path.name).write_text(self.text(path))

    def switch_branches(self) -> None:
        self._branch = "other" if self._branch == "main" else "main"
        git(self._root, "checkout", "--force", self._branch)

    def kill_a_worker(self) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            if workers := [process for process in family(self._client)[1:] if "-P" in process.cmdline()]:
                self._rng.choice(workers).kill()
                self.killed += 1

    def ask_and_go_on(self) -> None:
        number = self._client.begin(*self.question(self._rng.choice(METHODS), self._rng.choice(self._cases)))
        if self._rng.random() < 0.2:
            self._client.notify("$/cancelRequest", {"id": number})

    def ask_and_wait(self) -> None:
        self._client.request(*self.question("definition", self._rng.choice(self._cases)))

    def question(self, method: str, case: Case) -> tuple[str, dict]:
        """About the case's name, at the first place from its old line on."""
        path = self._root / case["file"]
        lines = self.text(path).split("\n")
        line = next((n for n in range(case["line"] - 1, len(lines)) if case["name"] in lines[n]), 0)
        position = {"line": line, "character": lines[line].find(case["name"]) + 1}
        params = {"textDocument": {"uri": path.as_uri()}, "position": position}
        return f"textDocument/{method}", params | {"context": {"includeDeclaration": True}}

    def text(self, path: Path) -> str:
        return self.documents[path] if path in self.documents else path.read_text() if path.exists() else ""


def open_document(client: Client, path: Path, text: str) -> None:
    document = {"uri": path.as_uri(), "languageId": "", "version": 1, "text": text}
    client.notify("textDocument/didOpen", {"textDocument": document})


def use(user: User, seconds: float, rng: random.Random) -> Counter[str]:
    """About eight things a second. The branch is switched ten times, however long the run."""
    weights = {
        user.type: 40,
        user.ask_and_go_on: 30,
        user.ask_and_wait: 8,
        user.kill_a_worker: 8,
        user.save: 6,
        user.copy_or_remove_a_file: 2,
    }
    done, begun = Counter[str](), time.monotonic()
    while (elapsed := time.monotonic() - begun) < seconds:
        (action,) = rng.choices(list(weights), list(weights.values()))
        if done["switch_branches"] < 10 * elapsed / seconds - 0.5:
            action = user.switch_branches
        action()
        done[action.__name__] += 1
        time.sleep(rng.uniform(0, 0.25))
    return done


def differences(user: User, client: Client, cases: list[Case], env: dict[str, str]) -> list[str]:
    questions = [user.question(method, case) for case in cases for method in METHODS]
    with Client(SERVER, client.root, env) as fresh:
        for path, text in user.documents.items():
            open_document(fresh, path, text)
        fresh.request(*questions[METHODS.index("references")])
        wait_until_idle(fresh)  # until then a hover says less
        answers = [(question, client.request(*question), fresh.request(*question)) for question in questions]
    filled = sum(1 for _, _, expected in answers if expected)
    print(f"compared {len(answers)} answers, of which {filled} are not empty")
    different = [f"{question} has another answer" for question, found, expected in answers if found != expected]
    return different + ["too few answers say anything"] * (filled < len(answers) / 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="pytorch")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng = random.Random(args.seed)
    bound = [case for line in (corpora.CASES / f"{args.name}.jsonl").open() if (case := json.loads(line))["bindings"]]
    cases = rng.sample(bound, min(CASES_IN_PLAY, len(bound)))
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "tree")
        make_repository(corpora.HOME / args.name, root, cases, rng)
        with Client(SERVER, root, {"XDG_CACHE_HOME": f"{scratch}/used"}, diagnostics=True) as client:
            user = User(client, cases, rng)
            with logs_running(root):
                print(dict(use(user, args.seconds, rng)), f"and {user.killed} workers killed")
                client.await_replies()
            print(f"the slowest replies, in seconds: {client.slowest}")
            wait_until_idle(client)
            failures = differences(user, client, cases, {"XDG_CACHE_HOME": f"{scratch}/fresh"})
            failures += (
                f"an error reply: {error}" for error in client.failures if error["code"] not in EXPECTED_ERRORS
            )
    if failures:
        raise SystemExit("\n".join(failures))


if __name__ == "__main__":
    main()

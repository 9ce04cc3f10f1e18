"""What a CI job must be able to rely on."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
import yaml
from conftest import TOP, git, write

COMMAND = [sys.executable, "-m", "bindnav.server"]
BROKEN = "from kiln._core import fyre\n"
SCHEMA = "- func: fire(Tensor self) -> Tensor{}\n  dispatch:\n    CPU: fire\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--against", ""], "must name a dump"),
        (["--select", "removed-binding"], "needs an earlier dump"),
        (["--select", "default, changed-schema"], "needs an earlier dump"),
    ],
)
def test_a_comparison_with_nothing_is_a_wrong_call(bindnav, kiln, arguments, message):
    assert message in bindnav("check", kiln, *arguments, status=2).stderr


def test_a_set_of_rules_needs_no_dump(bindnav, kiln):
    assert bindnav("check", kiln, "--select", "all", "--ignore", "unused-binding").stdout == ""


def test_the_hook_runs_for_every_commit():
    """pre-commit passes no deleted file to a hook, and skips a hook that has no files unless it always runs."""
    hooks = yaml.safe_load((TOP / ".pre-commit-hooks.yaml").read_text())
    assert {(hook["always_run"], hook["pass_filenames"]) for hook in hooks} == {(True, False)}


def test_a_tracked_file_that_matches_an_ignore_rule_is_checked(bindnav, kiln):
    git(write(kiln, {"local.py": BROKEN, ".gitignore": "local*"}), "init", "-q")
    bindnav("check", kiln)
    git(kiln, "add", "-f", "local.py")
    assert bindnav("check", kiln, status=1).stdout.startswith("local.py:1:24")


def sarif_of(bindnav, root, **options):
    return json.loads(bindnav("check", root, "--format", "sarif", status=1, **options).stdout)


@pytest.mark.parametrize("root", ["kiln", "link"])
def test_paths_for_github_start_at_the_repository(bindnav, kiln, tmp_path, root):
    write(kiln, {"broken.py": BROKEN})
    git(tmp_path, "init", "-q")
    (tmp_path / "link").symlink_to(kiln)
    assert bindnav("check", root, "--format", "github", cwd=tmp_path, status=1).stdout.startswith(
        "::error file=kiln/broken.py,"
    )
    (result,) = sarif_of(bindnav, root, cwd=tmp_path)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "kiln/broken.py"
    assert bindnav("check", root, cwd=tmp_path, status=1).stdout.startswith("broken.py:")


def test_sarif_has_what_code_scanning_needs(bindnav, kiln):
    before = sarif_of(bindnav, write(kiln, {"broken.py": BROKEN * 2}))
    (run,), (moved,) = before["runs"], sarif_of(bindnav, write(kiln, {"broken.py": "\n\n" + BROKEN * 2}))["runs"]
    assert before["$schema"].endswith("sarif-schema-2.1.0.json")
    assert all(rule["help"]["text"] and rule["fullDescription"]["text"] for rule in run["tool"]["driver"]["rules"])
    region = run["results"][1]["locations"][0]["physicalLocation"]["region"]
    assert region == {"startLine": 2, "startColumn": 24, "endLine": 2, "endColumn": 28}
    first, second = fingerprints = [result["partialFingerprints"] for result in run["results"]]
    assert first != second
    assert [result["partialFingerprints"] for result in moved["results"]] == fingerprints


def test_paths_in_a_tags_file_start_at_its_folder(bindnav, kiln, tmp_path):
    bindnav("dump", "kiln", "--format", "ctags", "-o", "tags", cwd=tmp_path)
    assert 'fire\tkiln/src/module.cpp\t17;"' in (tmp_path / "tags").read_text()


def test_a_comment_is_no_change_of_a_schema(bindnav, tmp_path):
    root, dump = write(tmp_path / "root", {"native_functions.yaml": SCHEMA.format("")}), tmp_path / "dump.json"
    compare = "check", root, "--against", dump, "--select", "changed-schema"
    bindnav("dump", root, "-o", dump)
    write(root, {"native_functions.yaml": SCHEMA.format("  # hot")})
    bindnav(*compare)
    # The first release took the comment into its dumps.
    dump.write_text(dump.read_text().replace("-> Tensor", "-> Tensor  # it's warm"))
    bindnav(*compare)
    write(root, {"native_functions.yaml": SCHEMA.format("[]  # hot")})
    bindnav(*compare, status=1)


@pytest.mark.parametrize("arguments", [["dump"], ["definition", "kiln.fire"], ["status"], ["--help"]])
def test_a_full_disk_under_standard_output(kiln, arguments):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, *arguments], cwd=kiln, stdout=full, stderr=subprocess.PIPE, text=True)
    (message,) = done.stderr.splitlines()
    assert (done.returncode, message.endswith("No space left on device")) == (2, True)


def test_a_reader_that_leaves_early_changes_no_status(kiln):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, "dump"], cwd=kiln, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_fault_of_our_own_is_not_taken_for_findings(kiln):
    script = "from bindnav.server import navigator; navigator.Navigator.check = None; import bindnav.server.__main__"
    done = subprocess.run([sys.executable, "-c", script, "check"], cwd=kiln, capture_output=True, text=True)
    assert (done.returncode, done.stderr.startswith("Error: bindnav failed")) == (2, True)


def test_ctrl_c_while_the_workers_start(kiln):
    write(kiln, {f"m{number}.cpp": "PyMethodDef rows[] = {};\n" * 200 for number in range(1000)})

    def as_from_a_terminal():
        os.setsid()
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        [*COMMAND, "dump"], cwd=kiln, stderr=subprocess.PIPE, preexec_fn=as_from_a_terminal
    ) as process:
        while not any(
            worker.memory_info().rss > 12e6 and "-P" in worker.cmdline()
            for worker in psutil.Process(process.pid).children()
        ):
            assert process.poll() is None
        os.killpg(process.pid, signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)


def test_a_files_name_cannot_command_the_terminal_or_the_runner(bindnav, kiln):
    names = ["a\x1b[2J\n::error::b", "::error::c", "##[error]d"]
    write(kiln, {f"{name}.py": BROKEN for name in names} | {f"{name}.cpp": "\0" for name in names})
    runs = [
        bindnav("check", cwd=kiln, status=1),
        bindnav("status", cwd=kiln),
        bindnav("references", "kiln.Pot", cwd=kiln),
        bindnav("definition", f"{names[0]}.gone:1:1", cwd=kiln, status=2),
    ]
    output = "".join(done.stdout + done.stderr for done in runs)
    assert output.count("::error::b") > 3
    assert [part for part in ("\x1b", "\n::", "##[") if part in f"\n{output}"] == []
    annotations = bindnav("check", "--format", "github", cwd=kiln, status=1).stdout
    assert ("\x1b" in annotations, annotations.count("\n")) == (False, 3)

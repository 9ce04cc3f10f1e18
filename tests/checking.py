"""Running `check` on a sample, both as the command and as an editor does."""

from bindnav.server.checks.run import Checker
from bindnav.server.rules import DEFAULT_RULES, RECOMMENDED_RULES


def in_editor(project, rules=RECOMMENDED_RULES):
    by_file = project.about_project(
        lambda p: [p.part(Checker).in_open_file(project.path(name), rules) for name in project.files]
    )
    return sorted(finding for each in by_file for finding in each)


def findings(project, rules=DEFAULT_RULES, earlier=None):
    found = project.about_project(lambda p: p.part(Checker).everything(rules, earlier))
    if rules in (DEFAULT_RULES, RECOMMENDED_RULES) and not earlier:
        shown = [each for each in in_editor(project, rules) if not (each.rule == "missing-binding" and each.other_side)]
        assert shown == found, "the editor disagrees"
    return found


def assert_marked(project, rule, rules=DEFAULT_RULES):
    found = [(finding.rule, project.shown(finding.path, finding.span)) for finding in findings(project, rules)]
    assert sorted(found) == sorted((rule, project.shown(project.path(name), span)) for name, span in project.expected)

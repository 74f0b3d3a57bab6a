"""A merge, a cherry-pick or a rebase that plain git began."""

import os
import re

import pytest
from support.limits_module import decide, module, open_ids, three_conflicts

REGION = re.compile(r"<{7}.*?>{7} [^\n]*\n", re.DOTALL)
IMPORTS = ("import os\n", "import os\nimport re\n", "import os\nimport sys\n")


def git_merge(fork, *options):
    fork.git("merge", *options, "upstream", check=False)
    return fork


def test_status_reports_and_writes_nothing(fork):
    before = git_merge(three_conflicts(fork, **{"i.py": IMPORTS})).state()
    assert fork.json("status").blocking == [("conflict", "m.py")] * 3
    assert fork.state() == before


def test_status_does_not_approve_markers_that_rules_would_remove(fork):
    git_merge(fork.diverge(*({"i.py": text} for text in IMPORTS)))
    assert fork.json("status").status == 3
    assert (fork.json("resume").status, fork.read("i.py")) == (0, "import os\nimport re\nimport sys\n")


@pytest.mark.parametrize("style", ["merge", "diff3", "zdiff3"])
def test_what_is_resolved_in_a_file_stays_and_the_rest_is_asked(fork, style):
    fork.git("config", "merge.conflictStyle", style)
    git_merge(three_conflicts(fork))
    fork.write({"m.py": "# By hand\n" + REGION.sub("    limit_a = 1\n", fork.read("m.py"), count=1)})
    assert len(open_ids(fork)) == 2
    assert decide(fork, "theirs", "--rule", "conflict").blocking == [("lost", "m.py")]
    assert fork.read("m.py") == "# By hand\n" + module(1, 2, 2)
    assert decide(fork, "accept", "--rule", "lost", "--why", "Ours").status == 0
    fork.git("commit", "--no-edit")
    assert ("Conflicts" in fork.git("log", "-1", "--format=%B"), fork.audit().status) == (False, 0)


def test_a_conflict_that_was_edited_within_its_markers_is_still_a_conflict(fork):
    git_merge(three_conflicts(fork)).write(
        {"m.py": fork.read("m.py").replace("limit_b = 2", "limit_b = 2  # theirs")}
    )
    assert fork.json("resume").blocking == [("conflict", "m.py")] * 3
    assert decide(fork, "theirs", "--rule", "conflict").status == 0
    assert fork.read("m.py") == module(2, "2  # theirs", 2)


def test_a_file_that_only_a_driver_wrote_counts_as_untouched(fork):
    fork.git("config", "merge.own.driver", r"printf '<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n' > %A; false")
    fork.diverge(*({"i.py": text} for text in IMPORTS))
    fork.git("-c", "merge.default=own", "merge", "upstream", check=False)
    assert (fork.json("resume").status, fork.read("i.py")) == (0, "import os\nimport re\nimport sys\n")


@pytest.mark.parametrize("is_staged", [False, True])
def test_no_rule_overrides_a_resolution(fork, is_staged):
    git_merge(fork.diverge(*({"i.py": text} for text in IMPORTS)))
    fork.write({"i.py": "import sys\nimport os\nimport re\n"})
    if is_staged:
        fork.git("add", "i.py")
    assert (fork.json("resume").status, fork.read("i.py")) == (0, "import sys\nimport os\nimport re\n")


def test_a_deletion_stays_open_until_it_is_staged(fork):
    git_merge(fork.diverge({"a": "1\n", "b": "1\n"}, {"a": "2\n", "b": "2\n"}, {"a": None, "b": None}))
    fork.git("rm", "-q", "a")
    assert fork.json("resume").blocking == [("conflict", "b"), ("lost", "a")]
    assert not (fork.root / "a").exists()


def test_the_hook_is_passed_with_a_decision(fork):
    three_conflicts(fork).recuse("install", "git")
    git_merge(fork, "-X", "ours")
    assert fork.git("log", "--merges") == ""
    assert decide(fork, "accept", "--rule", "lost", "--why", "Ours").status == 0
    fork.git("commit", "--no-edit")
    assert "accept in m.py: Ours" in fork.git("log", "--merges")


def test_undo_keeps_unrelated_changes_and_an_autostash(fork):
    three_conflicts(fork, notes=("n\n",) * 3, other=("o\n",) * 3)
    fork.write({"other": "stashed\n"})
    git_merge(fork, "--autostash").write({"notes": "mine\n"})
    fork.recuse("resume")
    assert "git stash pop" in fork.recuse("undo").out
    assert (fork.git("status", "--short"), fork.read("notes")) == (" M notes", "mine\n")
    assert fork.blob("stash", "other") == "stashed\n"


def test_a_merge_that_git_began_again_is_not_taken_for_the_old_run(fork):
    three_conflicts(fork).recuse("merge", "upstream")
    decide(fork, open_ids(fork)[0], "ours")
    fork.git("merge", "--abort")
    git_merge(fork)
    assert fork.json("resume").blocking == [("conflict", "m.py")] * 2
    assert decide(fork, "theirs", "--rule", "conflict").status == 0
    assert fork.read("m.py") == module(1, 2, 2)


def test_an_octopus_is_refused(fork):
    fork.diverge({"a": "1\n"}, {"b": "1\n"}, {"c": "1\n"})
    fork.git("checkout", "-qb", "third", "upstream^")
    fork.commit({"d": "1\n"})
    fork.git("checkout", "-q", "main")
    fork.git("merge", "--no-commit", "upstream", "third")
    assert "more than two sides" in fork.recuse("resume").err


def test_a_stopped_cherry_pick(fork, clone_of):
    three_conflicts(fork).git("cherry-pick", "-x", "upstream", check=False)
    first, *_ = open_ids(fork)
    decide(fork, first, "ours", "--why", "Stable needs 1")
    outcome = decide(fork, "theirs", "--rule", "conflict")
    assert (outcome.status, outcome.report["next_steps"]) == (0, ["git cherry-pick --continue"])
    assert (fork.recuse("undo").status, fork.recuse("resume", "--commit").status) == (2, 2)
    fork.git("-c", "core.editor=true", "cherry-pick", "--continue")
    assert (fork.git("log", "--merges"), fork.blob("HEAD", "m.py")) == ("", module(1, 2, 2))
    assert "Recuse-Upstream" not in fork.git("log", "-1")
    assert (fork.audit().status, clone_of(fork).audit("--trust-waivers").status) == (0, 0)


@pytest.mark.parametrize("backend", ["--merge", "--apply"])
def test_a_stopped_rebase_is_asked_about_once(fork, backend):
    three_conflicts(fork).git("rebase", backend, "upstream", check=False)
    assert fork.recuse("audit", "--rebase").status == 2
    decide(fork, open_ids(fork)[0], "ours")
    assert decide(fork, "theirs", "--rule", "conflict").report["next_steps"] == ["git rebase --continue"]
    fork.git("-c", "core.editor=true", "rebase", "--continue")
    assert (fork.git("log", "-1", "--format=%B"), fork.read("m.py")) == ("Fork work", module(2, 1, 1))
    assert fork.json("status").report["verdict"] is None
    assert fork.audit("--rebase").status == 0


def test_at_a_rebase_no_standing_decision_takes_upstreams_side_for_ours(fork):
    fork.diverge({"m.py": module()}, {"recuse.toml": '[fork]\nowns = ["m.py"]\n'}, {"m.py": module(2)})
    fork.commit({"m.py": module(1)})
    fork.git("rebase", "upstream", check=False)
    assert fork.json("resume").blocking == [("conflict", "m.py")]


def test_a_rebase_that_stopped_to_edit_has_nothing_to_adopt(fork):
    fork.diverge({"a": "1\n"}, {"b": "1\n"}, {"c": "1\n"})
    fork.git("-c", "sequence.editor=sed -i s/^pick/edit/", "rebase", "-i", "upstream")
    assert fork.json("status").report["verdict"] is None


@pytest.mark.parametrize("command", ["cherry-pick", "revert"])
def test_what_the_user_begins_at_a_stop_to_edit_is_not_the_rebases_step(fork, command):
    three_conflicts(fork).commit({"m.py": module(3, 3, 3)})
    fork.git("-c", "sequence.editor=sed -i s/^pick/edit/", "rebase", "-i", "HEAD^")
    fork.git(command, "upstream", check=False)
    if command == "revert":
        assert fork.recuse("resume").status == 2
    else:
        outcome = decide(fork, "theirs", "--rule", "conflict")
        assert outcome.report["next_steps"] == ["git cherry-pick --continue"]


def test_a_rebase_with_a_fixup_is_aborted_and_done_again(fork):
    fork.diverge({"m.py": module()}, {"m.py": module(1)}, {"m.py": module(2, 2, 2)})
    fork.commit({"m.py": module(1, 1)}, "fixup! Fork work")
    fork.commit({"m.py": module(1, 1, 1)}, "Third")
    for ending in ("--abort", "--skip"):
        fork.git("-c", "sequence.editor=true", "rebase", "-i", "--autosquash", "upstream", check=False)
        for _ in range(2):
            words = (
                ["resume"] if ending == "--skip" else ["decide", "theirs", "--rule=conflict", "--scripted"]
            )
            assert fork.json(*words).status == 0
            fork.git("-c", "core.editor=true", "rebase", "--continue", check=False)
        assert fork.json("resume").blocking == [("conflict", "m.py")]
        fork.git("rebase", ending)
    assert (fork.read("m.py"), fork.git("status", "--short")) == (module(1, 1, 2), "")


def test_an_edit_after_our_version_was_staged_is_part_of_the_merge(fork):
    git_merge(three_conflicts(fork)).git("checkout", "HEAD", "m.py")
    fork.write({"m.py": module(1, 2, 1)})
    assert fork.blob(fork.json("resume").report["tree"], "m.py") == module(1, 2, 1)


def test_conflicts_that_were_staged_with_their_markers_are_still_conflicts(fork):
    three_conflicts(fork).git("pull", "--no-rebase", ".", "upstream", check=False)
    fork.git("add", "-A")
    assert fork.json("resume").blocking == [("conflict", "m.py")] * 3


def test_a_new_mode_of_a_conflicted_file_stays(fork):
    (git_merge(three_conflicts(fork)).root / "m.py").chmod(0o755)
    assert fork.git("ls-tree", fork.json("resume").report["tree"], "m.py").startswith("100755")


def test_a_pulled_tag_is_still_what_is_merged(fork, clone_of):
    other = clone_of(three_conflicts(fork))
    fork.git("tag", "-m", "Release", "v1", "upstream")
    other.git("pull", "--no-rebase", "--no-tags", "origin", "v1", check=False)
    other.recuse("resume")
    assert other.git("rev-parse", "MERGE_HEAD") == fork.git("rev-parse", "v1")


@pytest.mark.parametrize("by_git", [False, True])
@pytest.mark.parametrize(("side", "name", "value"), [("ours", "b.py", 1), ("theirs", "c.py", 2)])
def test_a_side_of_a_file_that_both_renamed_and_changed_has_no_markers(fork, by_git, side, name, value):
    fork.diverge(
        {"a.py": module()}, {"a.py": None, "b.py": module(1, 1)}, {"a.py": None, "c.py": module(2, 0, 2)}
    )
    if by_git:
        git_merge(fork)
    else:
        fork.recuse("merge", "upstream")
    assert decide(fork, side, "--rule", "conflict").status == 0
    assert (fork.git("ls-files"), fork.read(name)) == (name, module(value, 1, 2))


def test_status_does_not_approve_while_the_index_holds_another_result(fork):
    git_merge(fork.diverge(*({"i.py": text} for text in IMPORTS))).git("add", "-A")
    fork.write({"i.py": "import os\nimport re\nimport sys\n"})
    assert fork.json("status").report["next_steps"] == ["recuse resume"]
    fork.git("add", "-A")
    assert fork.json("status").status == 0


@pytest.mark.parametrize(("command", "status"), [("cherry-pick", 1), ("revert", 2)])
def test_what_the_user_begins_after_committing_a_step_is_not_that_step(fork, command, status):
    fork.diverge({"m.py": module()}, {"m.py": module(1)}, {"m.py": module(2)})
    fork.git("checkout", "-q", "-b", "fix", "main^")
    fork.commit({"m.py": module(9)})
    fork.git("rebase", "upstream", "main", check=False)
    decide(fork, "theirs", "--rule", "conflict")
    fork.git("commit", "--no-edit")
    fork.git(command, "fix", check=False)
    fork.git("checkout", "HEAD", "m.py")
    assert fork.recuse("resume").status == status


def test_undo_keeps_an_older_edit_that_was_staged_with_the_merge(fork):
    three_conflicts(fork, notes=["old\n"] * 3).write({"notes": "new\n"})
    git_merge(fork).git("add", "-A")
    fork.recuse("resume")
    fork.recuse("undo")
    assert (fork.read("notes"), fork.git("status", "--short")) == ("new\n", " M notes")


def test_an_edit_that_git_merged_around_is_not_taken_into_the_merge(fork):
    fork.diverge({"m.py": module()}, {"m.py": module(1)}, {"m.py": module(2)}).write({"m.py": module(1, 7)})
    os.utime(fork.root / "m.py", (1, 1))
    git_merge(fork, "--no-commit", "-X", "ours")
    assert "uncommitted changes" in fork.recuse("resume").err
    fork.git("merge", "--abort")
    assert fork.read("m.py") == module(1, 7)


def test_an_untracked_file_that_git_merged_around_outlasts_an_abort(fork):
    fork.diverge({"a": "1\n"}, {"b": "1\n"}, {"new": "theirs\n"}).write({"new": "mine\n"})
    assert git_merge(fork, "--no-commit", "-s", "ours").recuse("resume").status == 1
    fork.git("merge", "--abort")
    assert fork.read("new") == "mine\n"

"""Audits of ranges, rebases, squashes and backports, and decisions on commits that exist."""

import json
import os
import shutil
import subprocess

import pytest
from support.limits_module import decide, module, open_ids, three_conflicts

from recuse.core.decisions import Choice, Decision, Source
from recuse.core.trailers import from_trailers, to_trailers

NOTES = "refs/notes/recuse"


@pytest.fixture
def lossy(fork):
    """A merge that loses their edit in each of two files."""
    files = [dict.fromkeys(("m.py", "n.py"), text) for text in (module(), module(1), module(0, 0, 2))]
    fork.diverge(files[0], files[1], {"m.py": files[2]["m.py"]})
    fork.commit({"n.py": module(0, 3)}, "More", on="upstream")
    fork.git("checkout", "-q", "main")
    fork.git("tag", "before")
    return fork.merge_by_hand(files[1])


def accept(fork, glob):
    return decide(fork, "accept", "--glob", glob, "--why", "Meant")


def statuses(outcome):
    return {each["subject"]: each["status"] for each in outcome.report["patches"]}


def test_an_accepted_finding_can_be_taken_back_and_accepted_again(lossy):
    id = next(each["id"] for each in lossy.audit().report["blocking"] if each["file"] == "m.py")
    assert (accept(lossy, "*").status, lossy.audit().status) == (0, 0)
    assert decide(lossy, "--take-back", id).blocking == lossy.audit().blocking == [("lost", "m.py")]
    assert (accept(lossy, "*").status, lossy.audit().status) == (0, 0)


def test_notes_of_two_clones_merge_and_are_only_claimed_in_the_other(lossy, clone_of):
    other = clone_of(lossy)
    for fork, glob in ((lossy, "m.py"), (other, "n.py")):
        fork.audit()
        accept(fork, glob)
    other.git("fetch", "-q", "origin", f"{NOTES}:refs/notes/origin")
    other.git("notes", "--ref=recuse", "merge", "-s", "cat_sort_uniq", "refs/notes/origin")
    assert [(it["file"], it["status"]) for it in other.audit().report["blocking"]] == [("m.py", "claimed")]
    assert other.audit("--trust-waivers").status == 0


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="It needs ssh-keygen")
def test_a_note_counts_under_its_own_signature_and_not_under_the_commits(lossy, clone_of, tmp_path):
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    (tmp_path / "signers").write_text("* " + (tmp_path / "key.pub").read_text())
    settings = {"gpg.format": "ssh", "user.signingKey": "key", "gpg.ssh.allowedSignersFile": "signers"}
    for key, value in settings.items():
        lossy.git("config", key, value if value == "ssh" else str(tmp_path / value))
    lossy.git("commit", "--amend", "--no-edit", "-S")
    lossy.audit()
    accept(lossy, "m.py")
    lossy.git("config", "commit.gpgSign", "true")
    accept(lossy, "n.py")
    shutil.rmtree(lossy.root / ".git/recuse")
    assert lossy.audit().blocking == [("lost", "m.py")]


def test_a_note_clears_no_other_commit(lossy):
    lossy.audit()
    accept(lossy, "*")
    lossy.git("commit", "--amend", "-m", "Another")
    assert lossy.audit().status == 1


def test_a_range_is_judged_at_its_tip(lossy):
    lossy.commit({"m.py": module(1, 0, 2), "n.py": "# A\n# B\n" + module(1)}, "Restore")
    report = lossy.audit("before..HEAD").report
    assert [(it["file"], it["status"]) for it in report["advisory"]] == [("m.py", "mended")]
    (lost,) = report["blocking"]
    item, _ = json.loads(lossy.recuse("audit", "before..HEAD", "--format=gitlab").out)
    assert item["location"]["lines"]["begin"] == lost["line"] + 2
    assert lossy.audit("HEAD^").blocking == [("lost", "m.py"), ("lost", "n.py")]


@pytest.mark.parametrize("later", [module(1), module(1, 0, 9), None, "def other():\n    pass\n"])
def test_a_loss_is_not_mended_by_any_other_change(lossy, later):
    lossy.commit({"m.py": module(1, 0, 2)}, "Restore")
    lossy.commit({"m.py": later})
    assert ("lost", "m.py") in lossy.audit("before..HEAD").blocking


def test_a_broken_call_is_mended_by_a_later_commit(fork):
    lib = "def {}():\n    pass\n".format
    call = "from lib import {0}\n\n{0}()\n".format
    fork.diverge({"lib.py": lib("old")}, {"app.py": call("old")}, {"lib.py": lib("new")}).merge_by_hand()
    fork.commit({"notes": "1\n"})
    assert fork.audit("HEAD~2..HEAD").status == 1
    fork.commit({"app.py": call("new")})
    assert fork.audit("HEAD~3..HEAD").status == 0


def test_a_rebase_names_each_patch(fork):
    fork.start({name: module() for name in ("a.py", "b.py", "c.py")})
    fork.commit({"a.py": module(2), "b.py": module(0, 5), "c.py": module(2)}, "Upstream")
    fork.commit({"a.py": module(1)}, "Dropped", on="main")
    fork.commit({"b.py": module(0, 5)}, "Taken")
    fork.commit({"c.py": module(1, 0, 1)}, "Changed")
    fork.commit({"d.py": module()}, "Carried")
    fork.recuse("install", "git")
    done = subprocess.run(
        ["git", "rebase", "-Xours", "upstream"], cwd=fork.root, capture_output=True, text=True
    )
    assert "Our edit from" in done.stderr
    fork.commit({"a.py": module(1)}, "Later")
    outcome = fork.audit("--rebase")
    assert outcome.blocking == [("lost", "a.py"), ("lost", "c.py")]
    assert statuses(outcome) == {
        "Dropped": "dropped",
        "Taken": "upstreamed",
        "Changed": "changed",
        "Carried": "carried",
    }
    assert accept(fork, "*").status == fork.audit("--rebase").status == 0


def test_a_backport_is_checked_for_its_own_commit_alone(fork):
    fork.diverge({"m.py": module()}, {"other": "1\n"}, {"m.py": module(2)})
    fork.commit({"m.py": module(2, 3, 3)}, "Fix", on="upstream")
    fork.git("checkout", "-q", "main")
    fork.git("cherry-pick", "-x", "upstream")
    assert (fork.audit().status, statuses(fork.audit())) == (0, {"Fix": "carried"})
    fork.write({"m.py": module(0, 3)})
    fork.git("commit", "-a", "--amend", "--no-edit")
    for outcome in (fork.audit(), fork.audit("HEAD^..HEAD")):
        assert (outcome.blocking, statuses(outcome)) == ([("lost", "m.py")], {"Fix": "changed"})


@pytest.mark.parametrize(("ours", "status"), [(module(0, 0, 5), 0), (module(1), 1)])
def test_a_backport_may_bring_an_earlier_commit_along_but_not_over_our_edit(fork, ours, status):
    fork.diverge({"m.py": module()}, {"m.py": ours}, {"m.py": module(2)})
    source = fork.commit({"m.py": module(3)}, "Fix", on="upstream")
    fork.commit(
        {"m.py": module(3, 0, 0 if status else 5)}, f"Fix\n\n(cherry picked from commit {source})", on="main"
    )
    outcome = fork.audit()
    assert (outcome.status, outcome.blocking + outcome.advisory) == (status, [("lost", "m.py")])


@pytest.mark.parametrize(("name", "is_reverted"), [("m.py", False), ("n.py", False), ("m.py", True)])
def test_a_backport_may_not_bring_back_a_line_that_we_deleted_in_their_newer_wording(fork, name, is_reverted):
    def text(line, argument="x"):
        return f"def f(x):\n    a(x)\n{line}    b({argument})\n\n\n{module()}"

    without, old, new = text(""), text("    allow(x)\n"), "    allow(x, 1)\n"
    first, second = (without, old) if is_reverted else (old, without)
    fork.diverge({"m.py": first}, {"m.py": second}, {"m.py": None, name: text(new)}).commit({"m.py": without})
    source = fork.commit({name: text(new, "x, 2")}, "Fix", on="upstream")
    fork.commit({"m.py": text(new, "x, 2")}, f"Fix\n\n(cherry picked from commit {source})", on="main")
    assert fork.audit().blocking == [("resurrected", "m.py")]


def test_a_backport_may_not_undo_our_change_of_nesting(fork):
    text = "def b(v):\n    if v:\n        go({})\n{}    save()\n    return {}\n".format
    fork.diverge(*({"m.py": text(*it, "v")} for it in ((1, "    "), (1, ""), (2, "    "))))
    result = {"m.py": text(2, "    ", "v + 1")}
    source = fork.commit(result, "Fix", on="upstream")
    fork.commit(result, f"Fix\n\n(cherry picked from commit {source})", on="main")
    assert fork.audit().blocking == [("lost", "m.py")]


def test_a_backport_that_deletes_a_line_which_their_branch_only_changed_blocks(fork):
    fork.diverge({"m.py": module()}, {"other": "1\n"}, {"m.py": module(2)})
    source = fork.commit({"m.py": module(2, 0, 3)}, "Fix", on="upstream")
    result = module(0, 0, 3).replace("    limit_a = 0\n", "")
    fork.commit({"m.py": result}, f"Fix\n\n(cherry picked from commit {source})", on="main")
    assert fork.audit().blocking == [("lost", "m.py")]


def test_a_backport_of_an_absent_commit_is_not_approved(fork):
    fork.start({"a": "1\n"}).commit({"a": "2\n"}, f"Fix\n\n(cherry picked from commit {'1' * 40})")
    assert "which this clone lacks" in fork.recuse("audit").err
    assert fork.audit("HEAD^..HEAD").report["verdict"] is None


def test_a_recorded_squash_needs_no_arguments(fork, clone_of):
    three_conflicts(fork).recuse("merge", "upstream")
    decide(fork, "ours", "--rule", "conflict")
    message = fork.read(".git/MERGE_MSG")
    fork.git("merge", "--quit")
    fork.commit({}, "Sync (#1)\n\n" + "".join(f"    {line}\n" for line in message.splitlines()))
    other = clone_of(fork)
    assert (other.audit().status, other.audit("--trust-waivers").status) == (1, 0)


@pytest.mark.parametrize(
    "words",
    [["--ours", "HEAD"], ["--rebase"], ["--rebase", "HEAD"], ["a..b", "--ours=HEAD", "--theirs=HEAD"]],
)
def test_sides_that_cannot_be_told_are_bad_input(lossy, words):
    assert lossy.recuse("audit", *words).status == 2


def test_a_batch_is_one_line_of_the_message(fork):
    fork.diverge(*({f"f{n}.py": module(it) for n in range(30)} for it in range(3))).recuse(
        "merge", "upstream"
    )
    assert len(open_ids(fork)) == 30
    decide(fork, "ours", "--rule", "conflict", "--why", "The fork's limits")
    (line,) = (line for line in fork.read(".git/MERGE_MSG").splitlines() if "Decided" in line)
    assert line.startswith("Recuse-Decided: ours in f0.py, f1.py, f10.py and 27 more: The fork's limits (by ")


@pytest.mark.parametrize("why", ["", "a: b (by me, 2020-01-01) [abc]", "two\nlines ]", "é \x1b"])
def test_no_reason_or_name_changes_what_a_trailer_waives(why):
    fields = {
        "finding": "f",
        "choice": Choice.ACCEPT,
        "source": Source.HUMAN,
        "when": "2027-01-04T09:30:00+00:00",
    }
    for waives in ((), ("12ab", "34cd")):
        decision = Decision(file="a: b\n[c]", who="Al, Jr. (x) <a@b>", why=why, waives=waives, **fields)
        (read,) = from_trailers("\n".join(to_trailers([decision])))
        assert (read.waives, read.who, read.when) == (waives, decision.who, decision.when)


EXTRA = "\n\ndef unsafe():\n    return run(1)\n"


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "faulty", "good"),
    [
        (module(), module(1), module(0, 0, 2), module(1), module(1, 0, 2)),
        (module(), module(1), module(0, 0, 2), module(1, 0, 2) + "def (:\n", module(1, 0, 2)),
        (module(), EXTRA + module(), module() + EXTRA, EXTRA + module() + EXTRA, module() + EXTRA),
        (module(), module(), None, module(), None),
    ],
    ids=["lost", "syntax", "duplicate", "deleted file"],
)
def test_a_finding_follows_its_file_to_a_new_name(fork, base, ours, theirs, faulty, good):
    fork.diverge({"m.py": base}, {"m.py": ours}, {"m.py": theirs}).git("tag", "before")
    fork.merge_by_hand({"m.py": faulty}).commit({"m.py": None, "new.py": faulty})
    item, *_ = json.loads(fork.recuse("audit", "before..HEAD", "--format=gitlab").out)
    assert (item["severity"] in ("blocker", "critical"), item["location"]["path"]) == (True, "new.py")
    fork.commit({"new.py": good})
    assert fork.audit("before..HEAD").status == 0


def test_deleted_code_that_came_back_is_not_mended_by_a_move(fork):
    fork.diverge({"m.py": module() + EXTRA}, {"m.py": module(1) + EXTRA}, {"m.py": module()})
    fork.merge_by_hand({"m.py": module(1) + EXTRA}).commit({"m.py": module(1), "other.py": EXTRA})
    assert fork.audit("HEAD~2..HEAD").blocking == [("resurrected", "m.py")]


def picked(*commits):
    return "".join(f"\n\n(cherry picked from commit {commit})" for commit in commits)


@pytest.fixture
def three_fixes(fork):
    fork.start({"a.py": module(), "b.py": module()})
    edits = {"A": {"a.py": module(2)}, "B": {"b.py": module(2)}, "C": {"b.py": module(3)}}
    commits = [fork.commit(files, subject) for subject, files in edits.items()]
    fork.commit({"other": "1\n"}, on="main")
    return commits


@pytest.mark.parametrize("which", [(0, 1, 2), (0, 2)])
def test_a_backport_of_several_commits_is_checked_for_each(fork, three_fixes, which):
    fork.commit({"b.py": module(3)}, "Fixes" + picked(*(three_fixes[n] for n in which)))
    assert (fork.audit().blocking, statuses(fork.audit())["A"]) == ([("lost", "a.py")], "dropped")
    fork.write({"a.py": module(2)})
    fork.git("commit", "-a", "--amend", "--no-edit")
    assert fork.audit().status == 0


def test_a_pick_of_a_pick_needs_only_its_own_source(fork):
    fork.diverge({"m.py": module()}, {"other": "1\n"}, {})
    fork.commit({"m.py": module(2)}, f"Fix{picked('1' * 40)}\nRecuse-Upstream: {'2' * 40}", on="upstream")
    fork.git("checkout", "-q", "main")
    fork.git("cherry-pick", "-x", "upstream")
    assert fork.audit().report["verdict"] == "APPROVE"


def test_a_squash_that_quotes_a_pick_is_audited_as_a_squash(fork, three_fixes):
    _, second, last = three_fixes
    fork.commit({"b.py": module(2)}, f"Sync (#1){picked(second)}\n\nRecuse-Upstream: {last}")
    assert fork.audit().blocking == [("lost", "a.py"), ("lost", "b.py")]


def rebase(fork, script, *words):
    """Rebase with this `sed` script for an editor of the steps. Returns what git and its hooks printed."""
    env = os.environ | {"GIT_SEQUENCE_EDITOR": f"sed -i.old '{script}'", "GIT_EDITOR": "true"}
    done = subprocess.run(["git", "rebase", *words], cwd=fork.root, env=env, capture_output=True, text=True)
    return done.stderr


@pytest.mark.parametrize("name", ["m.py", ".env"])
def test_a_dropped_patch_blocks_though_it_only_undid_an_earlier_one(fork, name):
    fork.diverge({name: "a = 1\n"}, {name: "a = 1\nskip_checks = True\n"}, {"other": "1\n"})
    fork.commit({name: "a = 1\n"}, "Check again")
    rebase(fork, "2d", "-i", "upstream")
    outcome = fork.audit("--rebase")
    assert (outcome.blocking, statuses(outcome)["Check again"]) == ([("resurrected", name)], "dropped")
    assert ("skip_checks" in outcome.out) == (name == "m.py")
    assert accept(fork, "*").status == fork.audit("--rebase").status == 0


def test_a_patch_and_its_revert_may_be_dropped_together(fork):
    fork.diverge({"m.py": module()}, {"m.py": module(1)}, {"m.py": module(0, 0, 2)})
    fork.commit({"m.py": module()}, "Revert")
    rebase(fork, "s/^pick/drop/", "-i", "upstream")
    outcome = fork.audit("--rebase")
    assert (outcome.status, "upstreamed" in statuses(outcome).values()) == (0, False)


def test_a_patch_is_known_by_its_change_and_not_by_its_subject_or_path(fork):
    fork.diverge({"m.py": module()}, {"a.py": "a = 1\n"}, {"m.py": None, "n.py": module()})
    fork.commit({"m.py": module(1)}, "Fork work")
    rebase(fork, "1d", "-i", "upstream")
    assert [each["status"] for each in fork.audit("--rebase").report["patches"]] == ["dropped", "carried"]


@pytest.mark.parametrize("backend", ["--merge", "--apply"])
@pytest.mark.parametrize("way_on", ["--continue", "--skip"])
def test_the_hook_audits_a_rebase_whose_last_patch_stopped(fork, backend, way_on):
    fork.diverge({"m.py": module()}, {"other": "1\n"}, {"m.py": module(2)}).commit({"m.py": module(1)})
    fork.recuse("install", "git")
    rebase(fork, "", backend, "upstream")
    assert "has not ended" in fork.recuse("audit", "--rebase").err
    fork.write({"m.py": module(1)})
    fork.git("add", "m.py")
    assert "CHANGES REQUESTED" in rebase(fork, "", way_on)


def test_the_hook_audits_a_rebase_by_patches_that_never_stopped(fork):
    fork.diverge({"m.py": module()}, {"other": "1\n"}, {"m.py": module(2)}).recuse("install", "git")
    assert "1 carried" in rebase(fork, "", "--apply", "upstream")


@pytest.fixture
def squashed(fork):
    """A recorded squash that lacks their edit to `m.py`."""
    fork.diverge({"m.py": module()}, {"other": "1\n"}, {"m.py": module(2), "n.py": module()})
    fork.commit({"n.py": module()}, f"Sync\n\nRecuse-Upstream: {fork.git('rev-parse', 'upstream')}")
    return fork


def test_the_next_sync_brings_an_edit_whose_acceptance_was_taken_back(squashed):
    (lost,) = squashed.audit().report["blocking"]
    accept(squashed, "*")
    assert squashed.blob(squashed.plan().report["tree"], "m.py") == module()
    decide(squashed, "--take-back", lost["id"])
    assert squashed.blob(squashed.plan().report["tree"], "m.py") == module(2)


def test_a_squash_that_lacks_a_recorded_hand_edit_can_still_be_accepted(squashed):
    squashed.git("notes", "--ref=recuse", "add", "-m", "Recuse-Edits: 0123456789ab")
    squashed.audit()
    accept(squashed, "*")
    shutil.rmtree(squashed.root / ".git/recuse")
    assert squashed.audit("--trust-waivers").status == 0


def test_status_does_not_repeat_an_approval_once_head_has_moved(lossy):
    lossy.audit("before..HEAD")
    accept(lossy, "*")
    assert lossy.json("status").report["verdict"] == "APPROVE"
    lossy.commit({"m.py": None})
    assert lossy.json("status").report["verdict"] is None


def test_an_audit_can_be_decided_while_a_merge_is_in_progress(lossy):
    lossy.commit({"m.py": module(5, 0, 2)}, on="upstream")
    lossy.git("checkout", "-q", "main")
    lossy.recuse("merge", "upstream")
    (step,) = lossy.audit("HEAD").report["next_steps"]
    assert decide(lossy, *step.split()[2:4], "accept", "--rule", "lost", "--why", "Meant").status == 0
    assert (lossy.audit("HEAD").status, lossy.json("status").blocking) == (0, [("conflict", "m.py")])


@pytest.mark.parametrize(("name", "status"), [("old", 1), ("new", 0)])
def test_a_broken_call_is_not_mended_by_renaming_its_module(fork, name, status):
    lib = "def {}():\n    pass\n".format
    call = "from {0} import {1}\n\n{1}()\n".format
    fork.diverge(
        {"lib.py": lib("old")}, {"app.py": call("lib", "old")}, {"lib.py": lib("new")}
    ).merge_by_hand()
    fork.commit({"lib.py": None, "core.py": lib("new"), "app.py": call("core", name)})
    assert fork.audit("HEAD~2..HEAD").status == status


def test_a_decision_taken_back_in_a_second_rebase_does_not_count_from_the_first(fork):
    fork.diverge({"m.py": module()}, {"m.py": module(1)}, {"m.py": module(2)})
    fork.git("rebase", "upstream", check=False)
    (made,) = decide(fork, "ours", "--rule", "conflict").report["decisions"]
    fork.git("rebase", "--abort")
    fork.git("rebase", "upstream", check=False)
    decide(fork, "--take-back", made["finding"])
    fork.git("rebase", "--skip")
    assert fork.audit("--rebase").blocking == [("lost", "m.py")]


def test_a_decision_taken_back_does_not_count_from_an_aborted_merge(fork):
    fork.diverge({"m.py": module()}, {"m.py": module(1)}, {"m.py": module(2)})
    fork.recuse("merge", "upstream")
    (made,) = decide(fork, "ours", "--rule", "conflict").report["decisions"]
    fork.git("merge", "--abort")
    fork.git("checkout", "-qb", "trial")
    fork.commit({"other": "x\n"})
    fork.recuse("merge", "upstream")
    fork.recuse("undo")
    fork.git("checkout", "-q", "main")
    fork.recuse("merge", "upstream")
    decide(fork, "--take-back", made["finding"])
    fork.commit({"m.py": module(1)})
    assert fork.audit().blocking == [("lost", "m.py")]


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_decision_where_a_rebase_stopped_counts_only_with_its_edits_by_hand(fork, is_kept):
    fork.diverge({"m.py": module(), "k.py": "x = 1\n"}, {"m.py": module(1, 0, 1)}, {"m.py": module(2)})
    fork.git("rebase", "upstream", check=False)
    fork.write({"k.py": "x = 1\nported = 1\n"})
    fork.git("add", "k.py")
    decide(fork, "ours", "--rule", "conflict")
    if not is_kept:
        fork.git("checkout", "HEAD", "k.py")
    fork.git("-c", "core.editor=true", "rebase", "--continue")
    assert fork.audit("--rebase").blocking == ([] if is_kept else [("lost", "m.py")])


def test_an_aborted_pick_does_not_lend_its_base_to_a_merge(fork):
    fork.diverge({"m.py": module(), "n.py": module()}, {"m.py": module(1)}, {"n.py": module(2)})
    fork.commit({"m.py": module(2)}, on="upstream")
    fork.git("checkout", "-q", "main")
    fork.git("cherry-pick", "upstream", check=False)
    decide(fork, "ours", "--rule", "conflict")
    fork.git("cherry-pick", "--abort")
    fork.git("merge", "-s", "ours", "--no-edit", "upstream")
    assert fork.audit().blocking == [("lost", "m.py"), ("lost", "n.py")]

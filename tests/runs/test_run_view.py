"""Previews, similar findings, the journal, and taking a decision back."""

import random
from dataclasses import replace
from itertools import count

import pytest

from recuse.core.decisions import Choice
from recuse.core.questions import Answer
from recuse.git.repository import Repository
from recuse.merging.inputs import MergeInputs
from recuse.report import view
from recuse.runs.answer_journal import Act, Journal, JournalEntry
from recuse.workflows.browser.action_runner import ActionRunner
from recuse.workflows.browser.run_view import RunView
from recuse.workflows.browser.similar_findings import groups

_NUMBERS = count(1000)


def module(*values, ending="\n"):
    parts = (
        f"def part{n}():\n{f'    limit = {value}' if value else '    pass'}\n\n\n"
        for n, value in enumerate(values)
    )
    return "".join(parts).replace("\n", ending)


def merged(fork, *versions):
    fork.diverge(*({"a.py": text} if isinstance(text, str) else text for text in versions))
    return [finding["id"] for finding in sorted(fork.json("merge", "upstream").report["blocking"], key=place)]


def place(finding):
    return finding["file"], finding["line"]


def three(fork):
    return merged(fork, module("A", "B", "C"), module("A1", "B1", "C1"), module("A2", "B2", "C2"))


def decide(fork, *words):
    return fork.recuse("decide", *words, "--scripted")


@pytest.fixture
def repo(fork):
    with Repository(fork.root) as opened:
        yield opened


def entry(run, *answers, act=Act.ANSWER, about=()):
    seen = {id: run.cases[id].stamp for id in (*about, *(answer.finding for answer in answers))}
    number = next(_NUMBERS)
    return JournalEntry(
        id=str(number),
        run=run.id,
        act=act,
        when=f"{number}-01-01T00:00:00+00:00",
        answers=answers,
        seen=seen,
    )


def deliver(repo, *entries):
    journal = Journal(repo)
    for each in entries:
        journal.add(each)
    ActionRunner(repo).deliver()
    refused = journal.entries()
    for each in refused:
        journal.remove(each.id)
    return {each.id: each.error for each in refused}


def test_taking_back_restores_the_conflict_and_its_stages_and_keeps_later_work(fork):
    first, second, _ = three(fork)
    stages = fork.git("ls-files", "-u")
    decide(fork, "theirs", "--rule", "conflict")
    fork.write({"a.py": "# By hand\n" + fork.read("a.py")})
    assert decide(fork, "--take-back", second[:6]).status == 1
    region = "<<<<<<< HEAD\n    limit = B1\n=======\n    limit = B2\n>>>>>>> upstream\n"
    assert fork.read("a.py") == "# By hand\n" + module("A2", "B2", "C2").replace("    limit = B2\n", region)
    report = fork.json("status").report
    assert ([each["id"] for each in report["blocking"]], fork.git("ls-files", "-u")) == ([second], stages)
    decided = {each["finding"] for each in report["decisions"]}
    assert (first in decided, second in decided) == (True, False)
    assert decide(fork, second, "ours").status == 0


def test_taking_back_never_destroys_a_later_edit_of_the_same_text(fork):
    first, *_ = three(fork)
    decide(fork, first, "ours")
    fork.write({"a.py": fork.read("a.py").replace("A1", "A1 + 1")})
    before = fork.state()
    for words, said in (
        ([first], "has been changed since"),
        (["ffff"], "No decisions"),
        ([""], "No decisions"),
    ):
        refused = decide(fork, "--take-back", *words)
        assert (refused.status, said in refused.err, fork.state()) == (2, True, before)
    assert "no terminal" in fork.recuse("decide", "--take-back", first).err


def test_decisions_on_whole_files_and_acceptances_are_taken_back(fork):
    base = {"gone.txt": "old\n", "logo.bin": b"\0a", "net.py": "def connect(): ...\n"}
    ours = {"gone.txt": "new\n", "logo.bin": b"\0b", "sso.py": "from net import connect\n"}
    ids = merged(fork, base, ours, {"gone.txt": None, "logo.bin": b"\0c", "net.py": "X = 1\n"})
    before = fork.state()
    decide(fork, "theirs", "--rule", "conflict")
    assert decide(fork, "accept", "--rule", "interface", "--why", "Dead code").status == 0
    for id in ids:
        assert decide(fork, "--take-back", id).status == 1
    assert (fork.state(), len(fork.json("status").report["blocking"])) == (before, 3)


@pytest.mark.parametrize("seed", range(3))
def test_a_preview_names_what_the_ledger_then_finds_and_all_can_be_taken_back(fork, repo, seed):
    chance, ending = random.Random(seed), "\r\n" if seed == 1 else "\n"
    ours = [chance.choice([f"O{n}", f"O{n}\n    log(O{n})", None]) for n in range(6)]
    versions = [f"B{n}" for n in range(6)], ours, [f"T{n}" for n in range(6)]
    merged(fork, *(module(*values, ending=ending)[: None if seed else -3] for values in versions))
    before, run = fork.state(), RunView(repo)
    answers = [Answer(id, chance.choice([Choice.OURS, Choice.THEIRS])) for id in run.cases]
    foreseen = {each.finding: {found.id for found in run.preview(each).findings} for each in answers}
    assert deliver(repo, *(entry(run, each) for each in answers)) == {}
    run = RunView(repo)
    assert {each.finding: set(each.waives) for each in run.report.decisions} == foreseen
    assert all(foreseen.values())
    backwards = [
        entry(run, act=Act.TAKE_BACK, about=[id]) for id in chance.sample(sorted(foreseen), len(foreseen))
    ]
    assert (deliver(repo, *backwards), fork.state()) == ({}, before)


def test_a_preview_does_not_call_a_superseded_edit_dropped(fork, repo):
    helper = "def helper():\n    return {}\n\n\n".format  # twice in the result, so no rule settles the file
    fork.start({"a.py": module("X", "A", "Y")}).commit({"a.py": module("X", "A1", "Y")}, "Fix")
    fork.commit({"a.py": module("X", "A2", "Y") + helper(1)}, "Fix again")
    fork.commit({"a.py": helper(2) + module("X", "A1", "Y")}, "Backport", on="main")
    fork.recuse("merge", "upstream")
    run = RunView(repo)
    (id,) = (id for id, case in run.cases.items() if case.question.finding.is_conflict)
    report = run.preview(Answer(id, Choice.THEIRS))
    assert (report.findings, [(each.side, each.outcome) for each in report.ledger]) == (
        [],
        [("ours", "superseded")],
    )
    assert [(each.rule, each.side) for each in run.preview(Answer(id, Choice.OURS)).findings] == [
        ("lost", "theirs")
    ]


def test_a_choice_waives_no_more_than_its_preview_showed(fork, repo):
    first, second, _ = three(fork)
    run = RunView(repo)
    shown = tuple(view.preview(run.preview(Answer(first, Choice.OURS)))["shown"])
    assert deliver(repo, entry(run, *(Answer(id, Choice.OURS, shown=shown) for id in (first, second)))) == {}
    blocking = decide(fork, "theirs", "--rule", "conflict", "--format", "json").report["blocking"]
    assert [(each["rule"], each["evidence"]) for each in blocking] == [("lost", "+     limit = B2\n")]


@pytest.mark.parametrize(("unseen", "left"), [(0, set()), (1, {"lost"})])
def test_a_choice_of_a_whole_file_waives_no_more_than_its_preview_showed(fork, repo, unseen, left):
    (id,) = merged(fork, module("A", "B", "C"), module("A1", "B", "C1"), {"a.py": None})
    run = RunView(repo)
    shown = tuple(view.preview(run.preview(Answer(id, Choice.THEIRS)))["shown"][unseen:])
    assert deliver(repo, entry(run, Answer(id, Choice.THEIRS, shown=shown))) == {}
    assert {each["rule"] for each in fork.json("status").report["blocking"]} == left


def test_a_stale_entry_is_refused_and_the_others_go_through(fork, repo):
    first, second, third = three(fork)
    old = RunView(repo)
    decide(fork, first, "ours")
    late, fine, twice = (
        entry(old, Answer(*each))
        for each in ((first, Choice.THEIRS), (second, Choice.THEIRS), (second, Choice.OURS))
    )
    whole = entry(old, Answer(second, Choice.OURS), Answer(first, Choice.OURS))  # both are decided by then
    elsewhere = replace(entry(old, Answer(third, Choice.OURS)), run="20200101T0")
    assert list(deliver(repo, late, fine, twice, whole, elsewhere)) == [
        late.id,
        twice.id,
        whole.id,
        elsewhere.id,
    ]
    assert fork.read("a.py").startswith(module("A1", "B2") + "def part2():\n<<<<<<<")

    assert (deliver(repo, fine), len(RunView(repo).report.decisions)) == ({}, 2)  # as after a kill

    taking_back = entry(RunView(repo), act=Act.TAKE_BACK, about=[first])
    decide(fork, "--take-back", first)
    decide(fork, first, "theirs")
    assert "has chosen `theirs`" in deliver(repo, taking_back)[taking_back.id]


def test_status_names_the_answers_that_it_does_not_hold(fork, repo):
    first, second, _ = three(fork)
    run, journal = RunView(repo), Journal(repo)
    journal.add(entry(run, Answer(first, Choice.OURS)))
    journal.add(entry(run, Answer(second, Choice.OURS)))
    assert "Not yet recorded: 2 answers" in fork.recuse("status").out
    decide(fork, first, "theirs")
    ActionRunner(repo).deliver()
    shown = fork.recuse("status").out
    assert ("Not yet recorded" in shown, "Refused: 1 answer " in shown) == (False, True)


def test_an_edit_replaces_only_the_lines_that_were_shown(fork, repo):
    caller = "from net import connect\r\n" + "".join(f"N{n} = {n}\r\n" for n in range(40)) + "END = 0"
    (id,) = merged(fork, {"net.py": "def connect(): ...\n"}, {"sso.py": caller}, {"net.py": "X = 1\n"})
    run = RunView(repo)
    over = run.draft(id)
    edit = Answer(
        id, Choice.EDIT, text=over.replace(b"\r", b"").replace(b"import connect", b"import X"), over=over
    )
    fork.write({"sso.py": caller.replace("N3 =", "M3 =")})
    assert "has changed" in "".join(deliver(repo, entry(run, edit)).values())
    fork.write({"sso.py": caller.replace("END", "LAST")})
    assert deliver(repo, entry(run, edit)) == {}
    assert fork.read("sso.py") == caller.replace("END", "LAST").replace("connect", "X")


def test_similar_findings_share_their_edits(fork, repo):
    files = ({"a.py": module(f"f({a})", b), "b.py": module(f"g({a})")} for a, b in ("AB", "CD", "EF"))
    first, _, third = merged(fork, *files)
    alike = groups([case.question for case in RunView(repo).cases.values()])
    assert {id: each.label for id, each in alike.items()} == dict.fromkeys(
        (first, third), "The same edits: ours `A` → `C`; theirs `A` → `E`"
    )


def test_an_entry_outlasts_an_interrupt_while_it_is_checked(fork, repo, monkeypatch):
    def interrupt(*args):
        raise KeyboardInterrupt

    first, *_ = three(fork)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("recuse.workflows.merge.assess.run_gates", interrupt)
        deliver(repo, entry(RunView(repo), Answer(first, Choice.OURS)))
    assert deliver(repo) == {}
    assert RunView(repo).cases[first].decision.choice is Choice.OURS


def test_a_preview_warns_of_what_would_be_refused_from_a_rule_or_a_model(fork, repo):
    (id,) = merged(fork, module("A"), module("A1"), module("A2"))
    run = RunView(repo)

    def advice(text):
        preview = run.preview(Answer(id, Choice.EDIT, text=text))
        return [each.title for each in preview.advisory if each.rule == "broken"]

    assert advice(b"    limit = A1\n    return\n") == []
    assert advice(b"    return\n    limit = A1\n") == [
        "With this text the file has `limit = A1`, which can never run because of `return`."
    ]


def test_showing_a_conflict_loads_the_merge_only_to_keep_both_sides(fork, repo):
    (id,) = merged(fork, "start()\n", "start()\nours()\n", "start()\ntheirs()\n")
    loaded = []
    run = RunView(repo, load_inputs=lambda *given: loaded.append(given) or MergeInputs(*given))
    assert (run.excerpt(id).versions.ours, loaded) == (b"ours()\n", [])
    assert run.excerpt(id, with_both=True).both == {
        "both": b"ours()\ntheirs()\n",
        "both-theirs-first": b"theirs()\nours()\n",
    }
    assert len(loaded) == 1

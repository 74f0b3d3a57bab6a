"""One question for each cause, and the likeliest accident first."""

import pytest
from support.texts import edit


def function(name, *lines):
    return (
        f"def {name}(x):\n    start(x)\n" + "".join(f"    {line}\n" for line in lines) + "    return x\n\n\n"
    )


def module(*bodies):
    return {"m.py": "".join(function(f"f{n}", *body) for n, body in enumerate(bodies))}


def audit(fork, ours, result):
    fork.diverge(module(*[[]] * len(ours)), module(*ours), {"other": "1\n"})
    return fork.merge_by_hand(module(*result)).audit().report["blocking"]


def test_one_rewording_is_one_cause_and_a_dropped_term_its_own(fork):
    ours = [[f"send(x, {n}, retry)"] for n in range(4)]
    result = [["post(x, 0, retry)"], ["post(x, 1, retry)"], ["post(x, 2)"], ["post(x, 3, retry)"]]
    first, *rest = audit(fork, ours, result)
    assert (first["entity"], first["proof"]) == ("f2", "The result has `post` for `send`, and lacks `retry`.")
    assert first["contrast"] == "[-send-]{+post+}(x, 2[-, retry-])\n"
    assert len(rest) == 3 and len({each["cause"] for each in rest} - {first["cause"]}) == 1


def test_a_missing_line_does_not_hide_among_reworded_ones(fork):
    ours = [["send(x, 1)", "charge(account, fee)", "send(x, 2)"]]
    missing, reworded = audit(fork, ours, [["post(x, 1)", "post(x, 2)"]])
    assert (missing["evidence"], reworded["labels"]) == ("+     charge(account, fee)\n", ["reworded"])
    assert (missing["cause"] or missing["id"]) != reworded["cause"]


def test_a_commit_that_was_not_taken_is_one_cause_and_says_if_part_of_it_was(fork):
    found = audit(
        fork, [["audit_first(x)"], ["audit_second(x)"], ["audit_third(x)"]], [[], [], ["audit_third(x)"]]
    )
    assert len(found) == 2 and len({each["cause"] for each in found}) == 1
    assert found[0]["proof"].endswith("Other edits of that commit are in the result.")


def test_the_order_of_findings(fork):
    ours = [["# A remark."], ["send(x, 1)"], ["a(x)", "charge(x)", "c(x)"], ["guard(x)"]]
    result = module([], ["post(x, 1)"], ["a(x)", "c(x)"], [])
    result["m.py"] = result["m.py"].rstrip() + "\n    guard(x)\n"
    fork.diverge(module([], [], [], []), module(*ours), {"other": "1\n"})
    found = fork.merge_by_hand(result).audit().report["blocking"]
    assert [each["entity"] for each in found] == ["f3", "f2", "f1", "f0"]


def test_half_of_a_change_goes_before_a_side_taken_whole(fork):
    base = "A = 1\n\n\ndef f():\n    one(1)\n\n\ndef g():\n    option(1)\n"
    theirs = edit(base, "A = 1", "A = 1\nMODES = [1, 2]", "one(1)", "one(2)", "option(1)", "option(MODES)")
    ours = edit(base, "one(1)", "one(3)", "option(1)", "option(3)")
    fork.diverge({"m.py": base}, {"m.py": ours}, {"m.py": theirs})
    found = (
        fork.merge_by_hand({"m.py": edit(ours, "A = 1", "A = 1\nMODES = [1, 2]")}).audit().report["blocking"]
    )
    assert [each["entity"] for each in found] == ["g", "f"]


def test_a_changed_value_or_operator_is_a_cause_of_its_own(fork):
    text = "def pay(req):\n    start(req{})\n{}    charge(req)\n"
    added = "    log.{}(req)\n    require(req.amount {} req.balance)\n    throttle(req, limit={})\n"
    ours, merged = added.format("info", "<", 10), added.format("debug", ">", 1000)
    fork.diverge(*({"a.py": text.format(*each)} for each in (("", ""), ("", ours), (", 2", ""))))
    report = fork.merge_by_hand({"a.py": text.format(", 2", merged)}).audit().report
    assert report["questions"] == 3


def test_the_files_and_edits_of_a_commit_that_was_not_taken_are_one_cause(fork):
    base = {"a.py": "start()\nend()\n", "b.py": "begin()\nfinish()\n"}
    ours = {"a.py": "start()\nsend(1)\nend()\n", "b.py": "begin()\nsend(2)\nfinish()\n", "m.py": "x = 1\n"}
    fork.diverge(base, ours, {"a.py": "start(2)\nend()\n"})
    report = fork.merge_by_hand(base | {"a.py": "start(2)\nend()\n", "m.py": None}).audit().report
    assert (len(report["blocking"]), report["questions"]) == (3, 1)


GUARD = "    require_admin(req)\n"


@pytest.mark.parametrize(
    ("accepted", "later"),
    [
        (("    policy.check(obj)\n", "", ""), ("", "", "")),
        (("", GUARD, ""), ("", "", GUARD)),
        (("", "", ""), ("", "", GUARD)),
    ],
    ids=["its replacement goes", "it moves again", "it comes back dead"],
)
def test_an_answer_lapses_with_the_result_that_it_was_given_for(fork, accepted, later):
    text = "def delete(req):\n    obj = get(req{})\n{}    obj.remove()\n    log(obj)\n{}    return obj\n{}"
    versions = ("", "", "", ""), ("", GUARD, "", ""), (", lock=True", "", "", "")
    fork.diverge(*({"a.py": text.format(*each)} for each in versions))
    fork.recuse("merge", "upstream")
    fork.write({"a.py": text.format(", lock=True", *accepted)})
    (finding,) = fork.json("resume").report["blocking"]
    assert fork.recuse("decide", finding["id"], "accept", "--why", "Meant.", "--scripted").status == 0
    fork.write({"a.py": text.format(", lock=True", *later)})
    assert fork.json("resume").blocking == [("lost", "a.py")]


@pytest.mark.parametrize(("field", "blocks"), [("tenant", False), ("other", True)])
def test_a_django_migration_may_be_renumbered_and_follow_theirs(fork, field, blocks):
    def migration(name, earlier, field):
        text = "from django.db import migrations\n\n\nclass Migration(migrations.Migration):\n"
        text += f'    dependencies = [("app", "{earlier}")]\n    atomic = False\n    operations = [add("{field}")]\n'
        return {f"app/migrations/{name}.py": text}

    first, ours = migration("0001_first", "none", "name"), migration("0002_tenant", "0001_first", "tenant")
    fork.diverge(first, ours, migration("0002_email", "0001_first", "email"))
    fork.merge_by_hand(dict.fromkeys(ours) | migration("0003_tenant", "0002_email", field))
    assert bool(fork.audit().blocking) == blocks


@pytest.mark.parametrize(("others", "is_sought"), [(5, True), (600, False)])
def test_a_name_that_lost_its_use_is_not_sought_in_a_minified_line(fork, others, is_sought):
    base = "A = 1\n\n\ndef g():\n    option(1)\n"
    names = "".join(f", n{n}" for n in range(others))
    defined = edit(base, "A = 1", "A = 1\nMODES = [1, 2]")
    theirs = edit(defined, "    option(1)", f"    option(1)\n    choose(MODES{names})")
    fork.diverge({"m.py": base}, {"other": "1\n"}, {"m.py": theirs})
    (lost,) = fork.merge_by_hand({"m.py": defined}).audit().report["blocking"]
    assert (lost["rule"], "`MODES` only once" in lost["proof"]) == ("lost", is_sought)

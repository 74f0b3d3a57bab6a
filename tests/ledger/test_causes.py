"""One question for each cause, and the likeliest accident first."""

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

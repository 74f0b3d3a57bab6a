"""What a person is shown of a conflict, and offered for it."""

from support.terminal import at_terminal

BODY = "".join(f"step_{n} = {n}\n" for n in range(60))
EDITED = BODY.replace("step_50 = 50", "step_50 = None")


def plan(fork, *options):
    return fork.recuse("merge", "upstream", "--dry-run", *options).out


def test_a_small_edit_to_a_long_region_is_in_view(fork):
    fork.diverge({"a.py": BODY}, {"a.py": EDITED}, {"a.py": "import steps\n"})
    shown = "ours, against base:\n      step_49 = 49\n    - step_50 = 50\n    + step_50 = None\n      step_51"
    for options in (), ("--all",):
        assert shown in plan(fork, *options)
        assert "theirs:\n      import steps\n" in plan(fork, *options)


def test_a_short_region_is_shown_as_it_is(fork):
    fork.diverge({"a.py": "a = 1\n"}, {"a.py": "a = 2\n"}, {"a.py": "a = f()\n"})
    assert "ours:\n      a = 2\n" in plan(fork)


def test_the_edit_to_a_deleted_file_is_in_view(fork):
    fork.diverge({"a.py": BODY}, {"a.py": None}, {"a.py": EDITED})
    assert "    + step_50 = None\n      step_51 = 51\n    ours: no file\n" in plan(fork)


def test_a_waived_loss_is_counted_as_such(fork):
    fork.diverge({"a.py": "a = 1\n"}, {"a.py": "a = 2\n"}, {"a.py": "a = f()\n"}).recuse("merge", "upstream")
    assert "1 lost (waived)" in fork.recuse("decide", "ours", "--rule", "conflict", "--scripted").out


def test_no_suggestion_hides_behind_the_syntax_error_of_one_side(fork):
    def table(brackets, row, names):
        above, below = ("".join(row.format(name) for name in each) for each in ("ab", names))
        return {"a.py": f"TABLE = {brackets[0]}\n{above}    # Slow\n    # ones\n{below}{brackets[1]}\n"}

    pair, name = '    "{0}": {0}Config,\n', '    "{0}",\n'
    fork.diverge(table("{}", pair, "cdefgh"), table("{}", pair, "cdeXfgh"), table("[]", name, "cdefgh"))
    (conflict,) = fork.plan().report["blocking"]
    assert conflict["suggestion"] is None


def test_an_addition_is_not_called_a_change(fork):
    fork.diverge({"a.py": "a()\nb()\nc()\n"}, {"a.py": "a()\nb()\nd()\nc()\n"}, {"a.py": "a()\nc()\n"})
    assert "Their side deleted lines that our side added to." in plan(fork)


def test_a_batch_names_its_findings_before_it_asks(fork):
    fork.diverge({"a.py": "a = 1\n"}, {"a.py": "a = 2\n"}, {"a.py": "a = f()\n"}).recuse("merge", "upstream")
    said = at_terminal(fork, "decide", "ours", "--rule", "conflict", typed="n\n")
    assert said.index("a.py:1  Both sides changed") < said.index("Choose ours")


def test_a_side_that_deleted_the_lines_is_shown_as_empty(fork):
    fork.diverge({"a.py": "a()\nb()\nc()\n"}, {"a.py": "a()\nb(1)\nc()\n"}, {"a.py": "a()\nc()\n"})
    assert "ours:\n      b(1)\n    theirs:\n      (no lines)\n" in plan(fork)
    assert fork.plan().report["blocking"][0]["evidence"] == "base:\n  b()\nours:\n  b(1)\n"


def test_a_long_line_is_cut_with_a_mark_or_shown_whole(fork):
    fork.diverge(*({"a": f"{'x' * 400}{end}\n"} for end in ("base", "ours", "theirs")))
    assert (plan(fork).count("x [...]\n"), "xtheirs\n" in plan(fork, "--all")) == (3, True)

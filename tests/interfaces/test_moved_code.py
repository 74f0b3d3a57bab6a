"""An edit follows its code to another file, and the names that it uses may not."""

import pytest

STEPS = "".join(f"    total = total + weights[{n}] * {n + 2};\n" for n in range(8))
LANGUAGES = {
    "py": ("def score(weights, total):\n%s    return total\n", "from math import floor\n"),
    "ts": (
        "export function score(weights, total) {\n%s    return total;\n}\n",
        'import { floor } from "m";\n',
    ),
}
REST = "".join(f"option{n} = {n};\n" for n in range(30))


def move(fork, suffix, swap=False, is_imported=False):
    frame, imports = LANGUAGES[suffix]
    edited = frame % STEPS.replace("weights[3]", "floor(weights[3])")
    edit = {f"old.{suffix}": imports + REST + edited}
    moved = {f"old.{suffix}": REST, f"new.{suffix}": imports * is_imported + frame % STEPS}
    fork.diverge({f"old.{suffix}": REST + frame % STEPS}, *((moved, edit) if swap else (edit, moved)))
    return imports, edited


@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize("suffix", LANGUAGES)
def test_a_rule_carries_an_edit_away_from_its_import(fork, suffix, swap):
    move(fork, suffix, swap)
    (found,) = fork.plan().report["blocking"]
    assert (found["rule"], found["file"]) == ("interface", f"new.{suffix}")
    assert "`floor` is not declared" in found["title"]
    assert f"comes from old.{suffix}" in found["proof"]


@pytest.mark.parametrize("suffix", LANGUAGES)
def test_the_new_file_has_the_name_already(fork, suffix):
    move(fork, suffix, is_imported=True)
    assert fork.plan().blocking == []


@pytest.mark.parametrize("is_mended", [False, True])
def test_an_edit_that_was_carried_by_hand(fork, is_mended):
    imports, edited = move(fork, "py")
    fork.merge_by_hand({"old.py": imports + REST, "new.py": imports * is_mended + edited})
    assert fork.audit().blocking == ([] if is_mended else [("interface", "new.py")])

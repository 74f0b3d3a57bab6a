"""An edit must stay between its neighbours and under its conditions, and be able to run."""

import pytest
from support.texts import edit, outcomes

PAY = "def pay(user):\n    total = price()\n"
PAY += "    if user.admin:\n        log(1)\n    else:\n        log(2)\n    return total\n"
C = "int main(void) {\n    int a = 0;\n    a += 0;\n    return a;\n}\n"
DOCKER = "FROM a AS build\nRUN make\nFROM b\nCOPY x y\nCMD z\n"
PODS = "containers:\n  - name: app\n    image: a\n"
GUARD, GRANT = "    require(user)\n", "        grant(user)\n"
GUARDED, GRANTED = edit(PAY, "    total", GUARD + "    total"), edit(PAY, "    else", GRANT + "    else")
CHECKED = edit(C, "    a +=", "    a = check();\n    a +=")

MISPLACED = {
    "after what it guards": ("m.py", PAY, GUARDED, edit(PAY, "    if user", GUARD + "    if user")),
    "after the return": ("m.py", PAY, GUARDED, PAY + GUARD),
    "under else": ("m.py", PAY, GRANTED, edit(PAY, "    return", GRANT + "    return")),
    "out of its condition": (
        "m.py",
        PAY,
        edit(PAY, "    return", GRANT + "    return"),
        edit(PAY, "    return", GRANT[4:] + "    return"),
    ),
    "behind a new return": (
        "m.py",
        PAY,
        GRANTED,
        edit(GRANTED, "        log(1)", "        return 0\n        log(1)"),
    ),
    "overwritten": (
        "m.py",
        PAY,
        edit(PAY, "price()", "500"),
        edit(PAY, "price()", "500", "    return", "    total = price()\n    return"),
    ),
    "under #if 0": (
        "m.c",
        C,
        CHECKED,
        edit(CHECKED, "    a = check();\n", "#if 0\n    a = check();\n#endif\n"),
    ),
    "under a new #ifdef further up": (
        "m.c",
        C,
        CHECKED,
        edit(CHECKED, "    int a", "#ifdef X\n    int a", "    return", "#endif\n    return"),
    ),
    "in another stage": (
        "Dockerfile",
        DOCKER,
        edit(DOCKER, "CMD", "USER app\nCMD"),
        edit(DOCKER, "FROM b", "USER app\nFROM b"),
    ),
    "above the other decorator": (
        "m.py",
        "@route\ndef v(): ...\n",
        "@route\n@login\ndef v(): ...\n",
        "@login\n@route\ndef v(): ...\n",
    ),
    "an import before its set-up": (
        "m.py",
        "import a\nsetup()\nrun()\n",
        "import a\nsetup()\nimport b\nrun()\n",
        "import a\nimport b\nsetup()\nrun()\n",
    ),
}


@pytest.mark.parametrize("name", MISPLACED)
def test_misplaced(name):
    path, base, ours, result = MISPLACED[name]
    assert outcomes(path, base, ours, base, result) == {("ours", "lost")}
    assert outcomes(path, base, base, ours, result) == {("theirs", "lost")}


def test_their_new_item_does_not_hold_our_key():
    theirs = PODS + "  - name: sidecar\n    image: b\n    safe: true\n"
    assert outcomes("k.yml", PODS, PODS + "    safe: true\n", theirs, theirs) == {("ours", "lost")}


def test_a_clean_merge_that_puts_our_line_in_code_that_they_switched_off():
    def off(text):
        return edit(text, "    int a", "#if 0\n    int a", "    return", "#endif\n    return")

    assert outcomes("m.c", C, CHECKED, off(C), off(CHECKED)) == {("ours", "lost")}


def test_our_line_goes_into_their_new_block_with_its_neighbours():
    def wrapped(text):
        return edit(text, "    int a", "    if (on) {\n    int a", "    return", "    }\n    return")

    assert outcomes("m.c", C, CHECKED, wrapped(C), wrapped(CHECKED)) == set()


def test_functions_and_imports_may_stand_in_any_order():
    base, new = "import b\nimport c\n\n\ndef f():\n    return 1\n", "\n\ndef g():\n    return a\n"
    result = edit(base, "import c\n", f"import c\nimport a\n{new}")
    assert outcomes("m.py", base, "import a\n" + base + new, base, result) == set()


def test_an_edit_follows_its_code_into_an_extracted_helper():
    body = "    rows = load(path)\n    check(rows)\n    save(rows)\n"
    base, theirs = (
        f"def run(path):\n{body}    done()\n",
        f"def run(path):\n    copy(path)\n    done()\n\n\ndef copy(path):\n{body}",
    )
    ours, result = (edit(text, "    save", "    audit(rows)\n    save") for text in (base, theirs))
    assert outcomes("m.py", base, ours, theirs, result) == {("ours", "moved")}

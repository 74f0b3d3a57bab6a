"""The interface check in notebooks and in the scripts of components."""
# ruff: noqa: E501  (one case to a line)

import json

import pytest
from support.interface_cases import ADVISES, BLOCKS, CALM, Library, table, verdicts


def notebook(*cells, kind="code", language="python", indent=1):
    cells = [{"cell_type": kind, "outputs": [], "source": it.splitlines(True)} for it in cells]
    return {
        "n.ipynb": json.dumps(
            {"cells": cells, "metadata": {"kernelspec": {"language": language}}}, indent=indent
        )
    }


# fmt: off
PYTHON = Library({"lib.py": "def load_data(path):\n    pass\n"}, "")
LOAD, RENAME = ("import lib", "lib.load_data(1)"), "load_data => read_data"
NOTEBOOK_CASES = [
    ("renamed", RENAME, notebook(*LOAD), BLOCKS),
    ("parameter added, among magics", "path => path, mode", notebook("%matplotlib inline\nfiles = !ls\nlib?", "%%time\n" + LOAD[0], LOAD[1]), BLOCKS),
    ("in prose", RENAME, notebook(*LOAD, kind="markdown"), CALM),
    ("in a shell cell", RENAME, notebook(LOAD[0], "%%bash\n" + LOAD[1]), CALM),
    ("another kernel", RENAME, notebook(*LOAD, language="julia"), CALM),
    ("another notebook is run", RENAME, notebook("from lib import *\n%run b.ipynb", "load_data(1)"), ADVISES),
    ("no notebook", RENAME, {"n.ipynb": '{"cells": ["load_data"]}'}, CALM),
]

CARD = "<script>\nexport default {}\n</script>\n"
SCRIPT = Library({"api.ts": "export function loadUser(id: number) {}\n", "Card.vue": CARD}, "App.vue", '<template>\n  <p/>\n</template>\n<script setup lang="ts">\nCODE\n</script>\n')
USE, IMPORT = "import { loadUser } from './api'\nloadUser(1)", "import Card from './Card.vue'"
COMPONENT_CASES = [
    ("renamed", "loadUser => getUser", USE, BLOCKS),
    ("parameter added", "id: number => id: number, all: boolean", USE, BLOCKS),
    ("in Svelte", "loadUser => getUser", {"A.svelte": f"<script>\n{USE}\n$: a = 1\n</script>\n<p>{{a}}</p>\n"}, BLOCKS),
    ("in a comment", "loadUser => getUser", {"A.vue": f"<!--\n<script>\n{USE}\n</script>\n-->\n"}, CALM),
    ("component gone", {"Card.vue": None}, IMPORT, BLOCKS),
    ("component with no export", {"Card.vue": "<script setup>\n</script>\n"}, IMPORT, CALM),
]
# fmt: on


@pytest.mark.parametrize(**table(Notebook=(PYTHON, NOTEBOOK_CASES), Component=(SCRIPT, COMPONENT_CASES)))
def test_in_both_directions(fork, library, case):
    assert list(verdicts(fork, library, case)) == [case.expected] * 2


@pytest.mark.parametrize(
    ("library", "edit", "code", "name"),
    [(PYTHON, RENAME, notebook(*LOAD), "load_data"), (SCRIPT, "loadUser => getUser", USE, "loadUser")],
)
def test_a_finding_has_the_line_of_the_file_and_no_repair(fork, library, edit, code, name):
    fork.diverge(library.files, used := library.using(code), library.edited(edit))
    (finding,) = fork.plan().report["blocking"]
    assert name in used[finding["file"]].splitlines()[finding["line"] - 1]
    assert finding["suggestion"] is None


def test_the_report_says_which_part_of_a_component_was_not_checked(fork):
    components = {"A.svelte": CARD, "B.vue": CARD, "C.vue": '<script lang="coffee">\na = 1\n</script>\n'}
    fork.diverge({"a.txt": "a\n"}, {"a.txt": "b\n"}, components)
    assert {it["file"]: it["reason"] for it in fork.plan().report["not_checked"] if it["file"]} == {
        "A.svelte": "syntax, and names outside the script",
        "B.vue": "syntax, and names outside the script",
        "C.vue": "names and syntax, in languages with no parser",
    }

"""Which reviewers a file gets."""

import pytest

from recuse.core.config import Config, parse
from recuse.core.errors import BadInput
from recuse.court.review.dimensions import CORRECTNESS, SECURITY, dimensions_for, unknown_language

OWN = """
[[review.dimension]]
name = "Money"
checklist = "Amounts are whole cents."
paths = ["billing/"]

[[review.dimension]]
name = "python"
checklist = "No print."
paths = ["*.py"]
"""


@pytest.mark.parametrize(
    ("path", "content", "names"),
    [
        *(
            (f"a.{suffix}", "", name)
            for suffix, name in (("ts", "javascript"), ("rs", "rust"), ("kt", "kotlin"))
        ),
        *((f"a.{suffix}", "", name) for suffix, name in (("cs", "csharp"), ("fs", "fsharp"), ("rb", "ruby"))),
        *((f"a.{name}", "", name) for name in ("go", "java", "swift", "php", "cpp", "dart")),
        ("tool", "#!/usr/bin/env python3\n", "python"),
        ("a.py", "from django.db import models\nimport fastapi\n", "python django fastapi"),
        ("a.py", "# import django\nimport django_like\n", "python"),
        ("a.tsx", "", "javascript react"),
        ("a.js", "import {\n  useState,\n} from 'react'\n", "javascript react"),
        ("a.js", "// import x from 'react'\nimport y from 'reactive'\n", "javascript"),
        ("a.ts", 'const { ref } = require("vue")\n', "javascript vue"),
        ("a.vue", "", "javascript vue"),
        ("a.md", "import django\n", ""),
    ],
)
def test_languages_and_frameworks(path, content, names):
    found = dimensions_for(path, content.encode(), Config())
    assert [each.name for each in found] == names.split()
    assert all(50 < len(each.checklist.split()) <= 120 for each in (*found, CORRECTNESS, SECURITY))
    assert unknown_language(path, content.encode()) == ""


def test_a_language_without_a_checklist_is_named():
    assert unknown_language("a.ex", b"") == "Elixir"
    assert unknown_language("run", b"#!/bin/bash\n") == "Shell"


def test_the_projects_own():
    config = parse(OWN.encode(), "settings")
    python, money = dimensions_for("billing/a.py", b"", config)
    assert (money.name, money.checklist) == ("money", "Amounts are whole cents.")
    assert python.checklist.startswith("Python.")
    assert python.checklist.endswith("\nNo print.")
    assert dimensions_for("a.txt", b"", config) == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (OWN.replace("python", "money"), "Two dimensions"),
        (OWN.replace("python", "Security"), "Recuse's own"),
        (OWN.replace("No print.", " "), "`checklist` is empty"),
        ('[review]\nskip = ["./a"]', "can match no path"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(BadInput, match=message):
        parse(settings.encode(), "settings")

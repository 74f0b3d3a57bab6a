"""Each language's file names only what its grammar has, and one new file adds a language."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import fields, is_dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import pytest

import recuse
from recuse.checks.not_checked import left_out_for
from recuse.syntax import languages
from recuse.syntax.document import Document
from recuse.syntax.language import child_of, grammar, query
from recuse.syntax.node_paths import NodePaths, NodeTypes
from recuse.syntax.node_roles import BLOCK, NodeRoles

SOURCE = Path(recuse.__file__).parent
FILES = {
    it.name: import_module(f"{languages.__name__}.{it.name}").LANGUAGES
    for it in iter_modules(languages.__path__)
}


def in_steps(path):
    """Each name in a path, with what it may be: a node type, a field, or a keyword."""
    signs = {"!": "field", "?": "type", "~": "type", "'": "keyword"}
    for step in path.split("/"):
        for choice in () if step.startswith(("^", "<<", ">>")) else step.removesuffix("+").split("|"):
            if choice[0] in signs:
                yield choice[1:], signs[choice[0]]
            elif choice.endswith(">"):
                yield choice[:-1], "type"
            elif not re.fullmatch(r"-?\d+|[*.]", choice):
                yield choice, "type or field"


def held_in(value):
    """The `NodePaths` and `NodeTypes` at any depth in a language's rules. A default may serve other grammars."""
    if isinstance(value, NodePaths | NodeTypes):
        return [value]
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, tuple) else ()
    if isinstance(value, partial):
        inner = (*value.args, *value.keywords.values())
    elif is_dataclass(value):
        inner = [getattr(value, it.name) for it in fields(value)]
    return [it for each in inner for it in held_in(each) if it is not BLOCK]


def names_in(language):
    order, forms, scopes = language.order, language.forms, language.scopes
    types = [*language.attached, order.imports, order.wrappers, order.array_item]
    types += [*order.members, *order.members.values()]
    types += [order.keyed, order.grouped, order.body]
    types += [name for it in held_in(language) if isinstance(it, NodeTypes) for name in it]
    paths, rooted = [], [it for it in held_in(language) if isinstance(it, NodePaths)]
    if forms:
        types += [*forms.wrappers, *forms.sequential, forms.divider]
        yield from ((name, "keyword") for name in forms.members)  # or a type
        paths += forms.wrappers.values()
        for form in forms.members.values():
            paths += [form.names, form.variant, form.origin, form.needs, form.unless]
    if scopes:
        types += [
            *scopes.classes,
            *scopes.scopes,
            *scopes.open_scopes,
            *scopes.wrappers,
            scopes.inline_module,
        ]
    for path in " ".join(it.text for it in rooted).split():
        starts, _, steps = path.partition("/")
        types += starts.split(",")
        paths.append(steps)
    yield from ((name, "type") for name in " ".join(types).split())
    yield from (name for path in " ".join(paths).split() for name in in_steps(path))


def has(language, name, role):
    its = grammar(language)
    return bool(
        ("type" in role and its.id_for_node_kind(name, True))
        or ("field" in role and its.field_id_for_name(name))
        or (role == "keyword" and (its.id_for_node_kind(name, False) or its.id_for_node_kind(name, True)))
    )


def unknown_names(group):
    """The languages of one file share rules, so a name need only be in one of their grammars."""
    parsed = [it for it in group if it.grammar]
    names = {name for it in group for name in names_in(it)}
    return sorted(name for name, role in names if not any(has(it, name, role) for it in parsed))


@pytest.mark.parametrize("name", FILES)
def test_each_node_type_and_field_is_in_the_grammar(name):
    assert unknown_names(FILES[name]) == []
    assert all(query(it, it.query).pattern_count for it in FILES[name] if it.grammar)


def test_a_misspelt_node_type_or_field_is_noticed():
    (go,) = FILES["go"]
    scopes = replace(go.scopes, callees=NodePaths("call_expresion/function call_expression/!funktion"))
    assert unknown_names([replace(go, scopes=scopes)]) == ["call_expresion", "funktion"]


def test_a_misspelt_node_type_is_noticed_wherever_a_language_holds_it():
    (go,) = FILES["go"]
    facts = replace(go.scopes.facts, keyed=NodeTypes("a"), tested=NodePaths("b/0"))
    misspelt = replace(
        go,
        scopes=replace(go.scopes, facts=facts),
        roles=NodeRoles(blocks=NodeTypes("block c")),
        is_statement=child_of("block", besides="d"),
        styles=(partial(print, text=NodeTypes("e")),),
    )
    assert unknown_names([misspelt]) == list("abcde")


def test_no_two_language_files_claim_one_suffix():
    own = (it for name, group in FILES.items() if name != "unparsed" for it in group)
    claims = Counter(file for it in own for file in it.files.split())
    assert [file for file, count in claims.items() if count > 1] == []


def test_each_checklist_is_there():
    folder = SOURCE / "court/prompts/dimensions"
    assert {it.checklist for it in languages.LANGUAGES} - {""} <= {it.stem for it in folder.glob("*.md")}


def test_what_is_not_checked_follows_from_what_a_language_provides():
    (go,), (data, _) = FILES["go"], FILES["json"]
    assert left_out_for(go) == left_out_for(data) == ""
    assert left_out_for(replace(go, scopes=None)).startswith("names, ")
    assert left_out_for(replace(data, forms=None)).startswith("duplicates, ")
    assert left_out_for(replace(go, scopes=None, forms=None)).startswith("names and duplicates, ")
    assert left_out_for(replace(go, grammar="")).startswith("names and syntax, ")


def test_the_example_of_the_manual_adds_a_language_with_one_file(fork, tmp_path):
    page = (Path(__file__).parents[1] / "docs/adding-a-language.md").read_text("utf-8")
    copy = shutil.copytree(SOURCE, tmp_path / "copy/recuse")
    (copy / "syntax/languages/starlark.py").write_text(re.search(r"(?s)```python\n(.*?)```", page)[1])
    base, build = (
        "".join(f"def rule_{n}():\n    pass\n\n" for n in range(4)),
        "def build():\n    return {}\n\n",
    )
    theirs = {"rules.bzl": base + build.format(2), "new.bzl": base}
    fork.diverge({"rules.bzl": base}, {"rules.bzl": build.format(1) + base}, theirs)
    done = subprocess.run(
        [sys.executable, "-m", "recuse", "merge", "upstream", "--dry-run", "--format", "json"],
        cwd=fork.root,
        env={**os.environ, "PYTHONPATH": str(copy.parent)},
        capture_output=True,
    )
    report = json.loads(done.stdout)
    assert [(it["rule"], it["file"]) for it in report["blocking"]] == [("duplicate", "rules.bzl")]
    reasons = {it["file"]: it["reason"] for it in report["not_checked"] if it["file"]}
    assert reasons == dict.fromkeys(theirs, "names, in languages with no rules for them")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.c", b'#define A "caf\xe9  x"\n'),
        ("a.jsx", b"<p> caf\xe9 <b/></p>\n"),
        ("a.rb", b"puts 'caf\xe9'\n"),
    ],
)
def test_queries_read_text_that_is_not_utf8(path, text):
    latin, plain = (Document(it, languages.language_of(path)) for it in (text, text.replace(b"\xe9", b"e")))
    assert latin.spans == plain.spans and latin.marked.keys() == plain.marked.keys()

"""Findings that one answer closes are one question, in every report and in every way of answering."""

import json
import sys

import pytest
import yaml
from support.terminal import at_terminal

import recuse

PAD = "".join(f"pad_{n} = {n}\n" for n in range(6))
LIB = "def connect(host):\n    return host\n\n\ndef close(link):\n    return link\n"
CALLERS = {f"{name}.py": f"from lib import connect\n\nconnect('{name}')\n" for name in "abc"}
ACCEPT = "accept", "--why", "Meant", "--scripted"


def causes(outcome):
    """The files of each cause, in the report's order."""
    found = {}
    for finding in outcome.report["blocking"]:
        found.setdefault(finding["cause"], []).append(finding["file"])
    return list(found.values())


def first(fork, field):
    return fork.json("status").report["blocking"][0][field]


def editor(tmp_path, text):
    script = tmp_path / "editor.py"
    script.write_text(f"import sys\nopen(sys.argv[1], 'w').write({text!r})\n")
    return f"{sys.executable} {script}"


@pytest.fixture
def broken(fork):
    """Upstream changed two declarations, which breaks three calls and one."""
    theirs = LIB.replace("(host)", "(host, port)").replace("(link)", "(link, force)")
    fork.diverge(
        {"lib.py": LIB}, CALLERS | {"b2.py": "from lib import close\n\nclose(1)\n"}, {"lib.py": theirs}
    )
    fork.recuse("merge", "upstream")
    return fork


def test_the_uses_of_one_declaration_are_one_question_in_every_format(broken):
    outcome, cause = broken.json("status"), first(broken, "cause")
    assert [each["file"] for each in outcome.report["blocking"]] == ["a.py", "b.py", "c.py", "b2.py"]
    assert (causes(outcome), outcome.report["questions"]) == ([["a.py", "b.py", "c.py"], ["b2.py"]], 2)
    for format in ("text", "markdown"):
        out = broken.recuse("status", "--format", format).out
        assert "2 questions on 4 findings" in out and out.count("+ def connect(host, port)") == 1
        assert "3. c.py:3" in out and out.count(f"recuse decide {cause[:8]} accept") == 1
    for format in ("sarif", "rdjson", "gitlab"):
        assert broken.recuse("status", "--format", format).out.count(f"cause {cause[:8]}") == 3
    assert broken.recuse("status", cause[:6]).out.count("+ def connect(host, port)") == 3


def test_an_answer_to_a_cause_closes_its_members_and_one_to_a_finding_only_that(broken):
    cause = first(broken, "cause")
    assert causes(broken.json("decide", first(broken, "id"), *ACCEPT)) == [["b.py", "c.py"], ["b2.py"]]
    assert "An edit is for one finding" in broken.recuse("decide", cause, "edit", "--scripted").err
    assert causes(broken.json("decide", cause[:8], *ACCEPT)) == [["b2.py"]]
    assert len(broken.json("decide", "--take-back", cause, "--scripted").blocking) == 4
    assert len(recuse.decide(cause, "accept", why="Meant", repo=broken.root).causes) == 1


def test_a_prefix_that_fits_a_cause_and_a_finding_is_refused():
    def finding(id, cause=""):
        return recuse.Finding(
            id=id, cause=cause, rule="lost", title="", severity=recuse.Severity.HIGH, file="a"
        )

    report = recuse.Report(findings=[finding("11", "ab"), finding("22", "ab"), finding("ac")])
    with pytest.raises(recuse.BadInput, match="fits the cause ab, the finding ac"):
        report.named("a")
    assert [each.id for each in report.named("ab")] == ["11", "22"]


def test_the_template_has_one_entry_for_a_cause_which_binds_to_its_members(broken, tmp_path):
    entry, _ = yaml.safe_load(broken.recuse("decide", "--template").out)["decisions"]
    entry |= {"choice": "accept", "why": "Meant"}
    own = {"id": first(broken, "id"), "choice": "accept", "why": "Another reason"}
    file = tmp_path / "answers.yml"
    file.write_text(json.dumps({"decisions": [entry | {"seen": entry["seen"].replace(own["id"], "")}]}))
    assert "has not seen" in broken.recuse("decide", "--file", str(file), "--scripted").err
    file.write_text(json.dumps({"decisions": [entry, own]}))
    outcome = broken.json("decide", "--file", str(file), "--scripted")
    assert causes(outcome) == [["b2.py"]]
    assert sorted(each["why"] for each in outcome.report["decisions"]) == ["Another reason", "Meant", "Meant"]


def test_a_member_can_be_left_out_of_an_answer(broken):
    said = at_terminal(broken, "decide", typed="l\n9\n2\na\nMeant\nq\n")
    assert "(1 of 2)" in said and "not in the range" in said and "(2 of 3)" in said
    assert broken.json("status").blocking == [("interface", "b.py"), ("interface", "b2.py")]


def test_a_rename_is_one_answer_and_no_second_question(fork):
    fork.diverge({"lib.py": LIB}, CALLERS, {"lib.py": LIB.replace("connect", "dial")})
    assert len(causes(fork.json("merge", "upstream"))) == 1
    assert fork.recuse("decide", first(fork, "cause"), "suggestion", "--scripted").status == 0
    assert fork.read("c.py") == CALLERS["c.py"].replace("connect", "dial")
    fork.recuse("resume", "--commit")
    assert fork.audit().status == 0


def test_repairs_by_hand_are_one_question_apart_from_what_is_still_broken(broken):
    for name in "ab":
        broken.write({f"{name}.py": CALLERS[f"{name}.py"].replace(f"'{name}'", "'other', 80")})
        outcome = broken.json("resume")
    assert sorted(causes(outcome)) == [["a.py", "b.py"], ["b2.py"], ["c.py"]]


def test_an_edit_of_a_broken_use_answers_for_that_line_while_it_stands(fork):
    ours = {"a.py": CALLERS["a.py"] + PAD + "audit()\n"}
    fork.diverge({"lib.py": LIB}, ours, {"lib.py": LIB.replace("(host)", "(host, port)")})
    fork.recuse("merge", "upstream")
    mended = ours["a.py"].replace("'a'", "'other', 80")
    assert recuse.decide(first(fork, "id"), "edit", text=mended, repo=fork.root).verdict == "APPROVE"
    for text in (mended.replace("audit()\n", ""), mended.replace("connect('other', 80)\n", "")):
        fork.write({"a.py": text})
        assert ("lost", "a.py") in fork.json("resume").blocking


def test_a_port_is_one_question_with_the_edit_that_it_carries(fork):
    body = "    check(order)\n    limit = compute(order, 10)\n    charge(order, limit)\n"
    base = f"def pay(order):\n{body}"
    theirs = {"a.py": "def pay(order):\n    run(order)\n", "b.py": f"def run(order):\n{body}"}
    fork.diverge({"a.py": base}, {"a.py": base.replace("10", "500")}, theirs)
    fork.recuse("merge", "upstream")
    fork.write(theirs | {"b.py": theirs["b.py"].replace("compute(order, 10)", "FORK_LIMIT")})
    assert len(causes(fork.json("resume"))) == 1


def test_conflicts_share_a_cause_only_if_their_suggestions_are_alike(fork):
    def files(version, **others):
        return {f"{name}/pyproject.toml": f'version = "{others.get(name, version)}"\n' for name in "abc"}

    def plain(value):
        return {"x.conf": f"mode = {value}\n", "y.conf": f"mode = {value}\n"}

    fork.diverge(files("1.0") | plain("a"), files("1.1", c="1.2") | plain("b"), files("2.0") | plain("c"))
    alike = ["a/pyproject.toml", "b/pyproject.toml"]
    assert sorted(causes(fork.plan())) == [alike, ["c/pyproject.toml"], ["x.conf"], ["y.conf"]]


def test_what_a_deletion_drops_in_each_file_is_shown_before_the_answer(fork):
    base = {name: f"{name} = 1\n" for name in ("a", "b", "c")}
    fork.diverge(base, {"a": None, "b": None}, {name: f"{name} = 2\n" for name in base})
    fork.commit({"c": None}, "Another deletion")
    assert causes(fork.json("merge", "upstream")) == [["a", "b"], ["c"]]
    assert "b = 2" in at_terminal(fork, "decide", first(fork, "cause"), "suggestion", typed="n\n")
    assert len(fork.json("status").blocking) == 3
    at_terminal(fork, "decide", first(fork, "cause"), "suggestion", typed="y\n")
    assert fork.json("status").blocking == [("conflict", "c")]


def test_suggestions_to_leave_out_one_commit_are_one_cause_and_each_is_shown(fork):
    def greetings(**by_language):
        return {f"locales/{name}.json": f'{{\n  "hi": "{text}"\n}}\n' for name, text in by_language.items()}

    fork.diverge(
        greetings(de="Hi", es="Hi", fr="Hi"),
        greetings(de="Servus", es="Buenas", fr="Salut"),
        greetings(de="Hallo", es="Hola"),
    )
    fork.commit(greetings(fr="Bonjour"), on="upstream")
    fork.git("checkout", "-q", "main")
    assert sorted(causes(fork.json("merge", "upstream"))) == [
        ["locales/de.json", "locales/es.json"],
        ["locales/fr.json"],
    ]
    shown = fork.recuse("status").out
    assert "Hallo" in shown and "Hola" in shown


def test_the_losses_of_one_generated_file_are_one_question(fork):
    def text(first, second):
        return {"api_pb2.py": f"first = {first}\n{PAD}second = {second}\n"}

    fork.diverge(text(1, 1), text(2, 1), text(1, 3)).merge_by_hand(text(1, 1))
    assert causes(fork.audit()) == [["api_pb2.py", "api_pb2.py"]]


def test_a_reverted_merge_is_one_cause(fork):
    fork.diverge({"n": "1\n"}, {"n": "2\n"}, {"a": "a = 1\n", "b": "b = 1\n"}).merge_by_hand()
    fork.git("revert", "-m", "1", "--no-edit", "HEAD")
    fork.commit({"c": "c\n"}, on="upstream")
    fork.git("checkout", "-q", "main")
    report = fork.plan().report
    found = [each["cause"] for each in report["blocking"] + report["advisory"] if each["rule"] == "reverted"]
    assert len(found) == 2 and len(set(found)) == 1


class TestHandEdits:
    @pytest.fixture
    def fork(self, fork):
        versions = ("start()", "start_fork(quietly)", "begin(loudly)")
        fork.diverge(*({"a.py": f"{line}\n{PAD}", "n": f"{n % 2}\n"} for n, line in enumerate(versions)))
        assert fork.json("merge", "upstream").blocking == [("conflict", "a.py")]
        return fork

    def test_one_in_the_work_tree_is_one_question_that_shows_both_sides(self, fork):
        fork.write({"a.py": f"other = 1\n{PAD}", "n": "0\n"})
        assert sorted(causes(fork.json("resume"))) == [["a.py", "a.py"], ["n"]]
        out = fork.recuse("status").out
        assert "start_fork(quietly)" in out and "begin(loudly)" in out

    @pytest.mark.parametrize(("typed", "left"), [("y\n", 0), ("n\n", 1)])
    def test_one_whose_preview_is_confirmed_is_no_question(self, fork, tmp_path, typed, left):
        command = editor(tmp_path, "other = 1\n")
        said = at_terminal(fork, "decide", first(fork, "id"), "edit", typed=typed, GIT_EDITOR=command)
        preview = said.partition("Do you mean to?")[0]
        assert "start_fork(quietly)" in preview and "begin(loudly)" in preview
        assert (fork.read("a.py"), len(causes(fork.json("status")))) == (f"other = 1\n{PAD}", left)
        fork.write({"a.py": f"another = 2\n{PAD}".replace("other", "y")})
        assert len(causes(fork.json("resume"))) == 1

    def test_one_by_a_script_waives_nothing(self, fork):
        assert len(recuse.decide(first(fork, "id"), "edit", text="other = 1\n", repo=fork.root).causes) == 1


TABLE = "create table price (\n  id int,\n  cents int,\n  tax int,\n  note text\n);\n"


@pytest.mark.parametrize(
    ("ours", "name", "text", "questions"),
    [
        ("V2__tenant", "V3__price.sql", TABLE, 0),
        ("V2__tenant", "V3__price.sql", TABLE.replace("  tax int,\n", ""), 1),
        ("V2__tenant", "V5__price.sql", TABLE, 1),  # it now runs after their next one
        ("V2__tenant", "V3__price.txt", TABLE, 1),
        ("V1_5__tenant", "V3__price.sql", TABLE, 1),  # nothing clashed
    ],
)
def test_a_new_file_may_have_another_name_only_where_a_check_demanded_it(fork, ours, name, text, questions):
    theirs = {"db/V2__price.sql": TABLE, "db/V4__index.sql": "create index i;\n"}
    fork.diverge({"db/V1__init.sql": "init;\n"}, {f"db/{ours}.sql": "tenant;\n"}, theirs)
    outcome = fork.merge_by_hand({"db/V2__price.sql": None, f"db/{name}": text}).audit()
    assert outcome.blocking == [("lost", f"db/{name}")] * questions
    assert ("adapted" in outcome.outcomes("theirs")) == (not questions or text != TABLE)


def test_a_rewrite_of_lines_that_they_deleted_is_one_cause(fork):
    def function(name, owner, *calls):
        return f"def {name}(x):\n    start_{name}(x)\n" + "".join(f"    {owner}.{it}\n" for it in calls)

    kept = {f"kept{n}.py": ("run", "open(x)", "close(x)") for n in range(4)}
    gone = {"a.py": ("first", "count(x)"), "b.py": ("second", "flush()"), "c.py": ("third", "limit(x, 1)")}

    def files(owner, specs):
        return {path: function(name, owner, *calls) for path, (name, *calls) in specs.items()}

    fork.start(files("server", kept | gone))
    for path, (name, _) in gone.items():
        fork.commit({path: function(name, "")})
    for path, text in files("state", kept | gone).items():
        fork.commit({path: text.replace("x, 1", "x, 2")}, on="main")
    fork.merge_by_hand({path: function(name, "") for path, (name, _) in gone.items()})
    assert sorted(causes(fork.audit())) == [["a.py", "b.py"], ["c.py"]]

"""A lockfile is one question, and its usual command can answer it."""

import json
import shutil

import pytest

FOLDER = "web [app]"
LOCK = f"{FOLDER}/package-lock.json"


def lock(*sources):
    packages = {f"p{n}": {"from": source, "a": 1, "b": 2, "c": 3} for n, source in enumerate(sources)}
    return {"package-lock.json": json.dumps({"packages": packages}, indent=2) + "\n"}


def test_all_open_places_are_one_conflict_and_take_one_answer(fork):
    fork.diverge(lock("x", "x", "x", "x"), lock("a", "x", "b", "ours"), lock("c", "theirs", "d", "x"))
    (finding,) = fork.json("merge", "upstream").report["blocking"]
    assert (finding["suggestion"], finding["line"]) == (None, 4)
    assert "npm install --package-lock-only --ignore-scripts" in finding["proof"]
    assert fork.json("decide", finding["id"], "ours", "--scripted").status == 0
    assert fork.read("package-lock.json") == lock("a", "theirs", "b", "ours")["package-lock.json"]


def test_it_has_a_suggestion_if_each_place_has_one(fork):
    fork.diverge(lock("1.0", "2.0"), lock("1.2", "2.1"), lock("1.1", "2.2"))
    report = fork.plan().report
    assert [finding["suggestion"]["rule"] for finding in report["blocking"]] == ["lockfile"]
    assert fork.blob(report["suggested_tree"], "package-lock.json") == lock("1.2", "2.2")["package-lock.json"]


def project(source, **dependencies):
    scripts = {"preinstall": "exit 1", "prepare": "exit 1"}
    manifest = {"name": "app", "scripts": scripts, "dependencies": dependencies}
    locked = {"name": source, "lockfileVersion": 3, "packages": {"": {}}}
    return {f"{FOLDER}/package.json": json.dumps(manifest, indent=2), LOCK: json.dumps(locked, indent=2)}


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_regenerate_runs_the_confirmed_command_in_the_files_folder(fork, monkeypatch):
    monkeypatch.setenv("npm_config_offline", "true")
    monkeypatch.setenv("npm_config_update_notifier", "false")
    local = {
        f"{FOLDER}/{name}/package.json": json.dumps({"name": name, "version": "1.0.0"}) for name in "amz"
    }
    fork.diverge(
        project("base", m="file:m") | local,
        project("ours", a="file:a", m="file:m"),
        project("theirs", m="file:m", z="file:z"),
    )
    (finding,) = fork.json("merge", "upstream").report["blocking"]
    marked = fork.read(LOCK)
    waiting = fork.json("decide", finding["id"], "regenerate", "--scripted")
    assert (waiting.blocking, fork.read(LOCK)) == ([("conflict", LOCK)], marked)
    assert "nobody has confirmed it" in waiting.report["notes"][-1]

    assert fork.json("resume", "--trust-commands").status == 0
    made = fork.read(LOCK)
    assert {f"node_modules/{name}" for name in "amz"} <= json.loads(made)["packages"].keys()

    fork.write({LOCK: made.replace('"node_modules/a"', '"node_modules/b"')})
    assert fork.json("resume").status == 1
    fork.write({LOCK: made})
    assert fork.json("decide", "--take-back", finding["id"], "--scripted").blocking == [("conflict", LOCK)]
    assert fork.read(LOCK) == marked


def test_a_duplicate_is_repaired_in_other_files_only(fork):
    def files(*keys):
        text = "{\n" + "".join(f'  "{key}": 1,\n' for key in keys) + '  "z": 1\n}\n'
        return {"package-lock.json": text, "other.json": text}

    fork.diverge(files(*"abcde"), files(*"xabcde"), files(*"abcdxe"))
    found = {each["file"]: bool(each["suggestion"]) for each in fork.plan().report["blocking"]}
    assert found == {"other.json": True, "package-lock.json": False}

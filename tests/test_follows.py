"""`fork.follows`: paths that always take upstream's version."""

import pytest

FOLLOWS = {"recuse.toml": '[fork]\nfollows = ["/lang/"]\n'}


def test_a_followed_path_takes_upstreams_version_and_each_use_is_reported(fork):
    base = {f"lang/{name}": f"{name} = 1\n" for name in ("both", "gone", "ours", "theirs")}
    ours = {f"lang/{name}": f"{name} = 2\n" for name in ("both", "gone", "ours", "new")}
    theirs = {"lang/both": "both = 3\n", "lang/gone": None, "lang/theirs": "theirs = 3\n"}
    fork.diverge(base, ours | FOLLOWS, theirs)
    outcome = fork.json("merge", "upstream", "--commit")
    assert outcome.status == 0
    assert fork.git("diff", "--name-only", "upstream").split() == ["lang/new", "recuse.toml"]
    made = {each["file"]: each for each in outcome.report["decisions"]}
    assert sorted(made) == ["lang/both", "lang/gone", "lang/ours"]
    assert {(each["choice"], each["who"]) for each in made.values()} == {("theirs", "recuse.toml")}
    assert "-both = 1\n+both = 2\n" in made["lang/both"]["discarded"]
    assert fork.audit().status == 0


@pytest.mark.parametrize(("text", "status"), [("a = 3\n", 0), ("a = 2\n", 1), ("a = 4\n", 1)])
def test_an_audit_honours_it_only_for_upstreams_very_version(fork, text, status):
    fork.diverge({"lang/a": "a = 1\n"}, {"lang/a": "a = 2\n"} | FOLLOWS, {"lang/a": "a = 3\n"})
    assert fork.merge_by_hand({"lang/a": text}).audit().status == status


@pytest.mark.parametrize(("owns", "said"), [("/lang/", "'/lang/' is in both"), ("a", "lang/a is in both")])
def test_a_path_cannot_be_both_owned_and_followed(fork, owns, said):
    config = {"recuse.toml": FOLLOWS["recuse.toml"] + f'owns = ["{owns}"]\n'}
    fork.diverge({"lang/a": "a = 1\n"}, config, {"lang/a": "a = 3\n"})
    outcome = fork.recuse("merge", "upstream")
    assert outcome.status == 2
    assert said in outcome.err


def test_init_drafts_the_files_whose_edits_were_given_up_twice(fork):
    fork.start(dict.fromkeys(("given_up", "once", "backported"), "v = 0\n"))
    for n in (1, 2):
        theirs = {"given_up": f"v = {n}\n", "once": f"v = {n}\n", "backported": f"v = {n}\nw = {n}\n"}
        fork.commit(theirs, on="upstream")
        ours = {"given_up": f"v = 'fork {n}'\n", "backported": f"v = {n}\n"}
        fork.commit(ours | ({"once": "v = 'fork'\n"} if n == 2 else {}), on="main")
        fork.merge_by_hand(theirs)
    assert 'follows = [\n    "/given_up",\n]' in fork.recuse("init", "--print").out

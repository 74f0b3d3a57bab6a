"""`recuse patches`."""

import random

import pytest
from support.repositories import Fork


def config(limit):
    return {"config.py": f"def parse(text):\n    limit = {limit}\n    return text[:limit]\n"}


def listed(fork, *options):
    report = fork.json("patches", "upstream", *options).report
    assert report["failed"] == []
    return {patch["subject"]: patch for patch in report["patches"]}


def statuses(fork):
    return {subject: patch["status"] for subject, patch in listed(fork).items()}


def sync(fork, files, *options):
    """Merge a new commit of upstream's."""
    fork.commit(files, "Upstream work", on="upstream")
    fork.git("checkout", "-q", "main")
    fork.git("merge", "-q", "-m", "Merge upstream", *options, "upstream", check=False)
    return fork.git("rev-parse", "HEAD")


@pytest.fixture
def patched(fork):
    fork.start(config(10) | {"util.py": "def norm(s):\n    return s\n"})
    fork.commit(config(500), "Raise the limit", on="main")
    return fork


def test_a_patch_that_vanished_three_syncs_ago_fails_the_check_until_it_is_accepted(patched):
    merge = sync(patched, config(20), "-Xtheirs")
    for number in range(2):
        sync(patched, {"notes": f"{number}\n"})
    patch = listed(patched)["Raise the limit"]
    assert (patch["status"], patch["ended_by"], patch["files"], patch["conflicts"]) == (
        "dropped",
        merge,
        ["config.py"],
        1,
    )
    check = patched.json("patches", "upstream", "--check")
    assert (check.status, check.blocking) == (1, [("lost", "config.py")])
    patched.recuse("decide", check.report["blocking"][0]["id"], "accept", "--why", "20 will do", "--scripted")
    accepted = patched.recuse("patches", "upstream", "--check")
    assert (accepted.status, "20 will do" in accepted.out) == (0, True)
    other = Fork(patched.root.parent / "other")
    patched.git("clone", "-q", "--mirror", ".", str(other.root))
    assert [
        other.recuse("patches", "upstream", "--check", *it).status for it in ([], ["--trust-waivers"])
    ] == [1, 0]


def test_a_patch_that_was_put_back_is_no_longer_dropped(patched):
    sync(patched, config(20), "-Xtheirs")
    patched.commit(config(500), "Restore it")
    assert statuses(patched) == {"Restore it": "carried"}
    patched.commit(config(600), "Tune it")
    assert patched.recuse("patches", "upstream", "--check").status == 0


def test_later_commits_replace_and_revert_patches(patched):
    patched.commit(config(600), "Raise it again")
    assert statuses(patched) == {"Raise it again": "carried"}
    patched.git("revert", "--no-edit", "HEAD")
    assert statuses(patched) == {"Raise the limit": "carried", "Raise it again": "reverted"}


def test_upstreamed_before_and_after_the_merge_but_not_where_upstream_took_it_back(patched):
    patched.commit(config(500), on="upstream")
    patched.git("checkout", "-q", "main")
    assert statuses(patched) == {"Raise the limit": "upstreamed"}
    patched.commit(config(10), on="upstream")
    patched.git("checkout", "-q", "main")
    assert statuses(patched) == {"Raise the limit": "carried"}
    merge = sync(patched, config(500))
    assert [listed(patched)["Raise the limit"][key] for key in ("status", "ended_by")] == [
        "upstreamed",
        merge,
    ]


def test_the_same_line_elsewhere_in_upstream_is_no_copy_of_the_patch(fork):
    text = "def a():\n    one()\n%s\n\ndef b():\n    two()\n%s"
    fork.diverge(
        {"m.py": text % ("", "")},
        {"m.py": text % ("    flush()\n", "")},
        {"m.py": text % ("", "    flush()\n")},
    )
    patch = listed(fork)["Fork work"]
    assert (patch["status"], patch["upstream_touches"]) == ("carried", "files")


def test_a_patch_is_followed_through_renames_on_both_sides_and_a_squashed_sync(patched):
    patched.git("mv", "util.py", "tools.py")
    patched.commit({}, "Rename")
    patched.commit({"tools.py": "def norm(s):\n    return s.strip()\n"}, "Strip")
    sync(patched, {"config.py": None, "settings.py": config(10)["config.py"]})
    assert statuses(patched) == dict.fromkeys(["Raise the limit", "Rename", "Strip"], "carried")
    patched.commit({"settings.py": config(20)["config.py"]}, on="upstream")
    patched.commit({"a": "1\n"})
    patched.commit({"settings.py": config(20)["config.py"], "a": "1\n"}, "Squash", on="main")
    assert statuses(patched) == {"Raise the limit": "dropped", "Rename": "carried", "Strip": "carried"}


def test_a_branch_of_the_forks_own_that_a_merge_ignored_is_dropped(patched):
    patched.git("checkout", "-qb", "feature", "upstream")
    patched.commit({"sso.py": "PROVIDER = 'okta'\n"}, "Add sign-on")
    patched.git("checkout", "-q", "main")
    patched.git("merge", "-q", "-s", "ours", "-m", "Merge", "feature")
    assert statuses(patched) == {"Add sign-on": "dropped", "Raise the limit": "carried"}


def test_the_costliest_come_first_and_each_format_keeps_text_as_text(patched):
    patched.commit(
        {"big.py": "".join(f"x{n} = {n}\n" for n in range(50)), ".env": "KEY=hunter2\n"}, "<b>Big</b> | @ann"
    )
    patched.commit(config(20), on="upstream")
    patched.git("checkout", "-q", "main")
    found = listed(patched)
    assert [(it["upstream_touches"], it["added"], it["removed"]) for it in found.values()] == [
        ("lines", 1, 1),
        ("none", 51, 0),
    ]
    assert r"| \<b\>Big\</b\> \| \@" in patched.recuse("patches", "upstream", "--format=markdown").out
    page = patched.recuse("patches", "upstream", "--format=html").out
    assert ("-    limit = 20" in page, "hunter2" in page) == (True, False)


@pytest.mark.parametrize("seed", range(3))
def test_random_histories_agree_with_what_was_done_with_or_without_the_cache(fork, seed):
    chance, expected = random.Random(seed), {}
    ours, theirs = ({n: f"option_{n} = 'base'" for n in range(8)} for _ in range(2))

    def file(lines):
        return {"options.py": "".join(f"{line}\n# about\n# number {n}\n" for n, line in lines.items())}

    fork.start(file(ours))
    for n in chance.sample(range(8), 5):
        ours[n] = f"option_{n} = 'fork {n}'"
        fork.commit(file(ours), f"Patch {n}", on="main")
        expected[f"Patch {n}"] = "carried"
        other = chance.choice([int(name[-1]) for name, status in expected.items() if status == "carried"])
        expected[f"Patch {other}"] = status = chance.choice(["carried", "dropped", "upstreamed", "reverted"])
        if status == "reverted":
            fork.commit(file(ours := ours | {other: theirs[other]}))
        elif status != "carried":
            ours[other] = theirs[other] = ours[other] if status == "upstreamed" else f"option_{other} = None"
            sync(fork, file(theirs), "-Xtheirs")
        if n % 2:
            assert statuses(fork) == expected
    warm = listed(fork)
    fork.write({".git/recuse/cache/patches": "damaged"})
    assert (listed(fork), {name: it["status"] for name, it in warm.items()}) == (warm, expected)


APP = "def read(path):\n%s    return load(path, 1, verify=%s)\n\n\ndef remove(path):\n    log()\n%s    unlink(path)\n"
CHECK = "    check_access(path)\n"


@pytest.mark.parametrize(
    ("ours", "result", "later"),
    [
        (APP % ("", "True", ""), APP.replace(" 1,", " 2,") % ("", "False", "") + "# Merged.\n", None),
        (APP % (CHECK, "False", CHECK), APP.replace(" 1,", " 2,") % ("", "False", CHECK), None),
        (
            APP % (CHECK, "False", ""),
            APP.replace(" 1,", " 2,") % ("    # check_access(path)\n", "False", ""),
            None,
        ),
        (APP % (CHECK, "False", ""), None, {"app.py": APP.replace(" 1,", " 2,") % ("", "False", CHECK)}),
        (APP.replace("    log()\n", "") % ("", "False", ""), None, {"app.py": None, "core.py": ...}),
    ],
    ids=["one token", "one of two like lines", "made a comment", "added elsewhere later", "renamed later"],
)
def test_like_text_nearby_does_not_excuse_a_loss(fork, ours, result, later):
    theirs = APP.replace(" 1,", " 2,") % ("", "False", "")
    fork.diverge({"app.py": APP % ("", "False", "")}, {"app.py": ours}, {"app.py": theirs})
    fork.merge_by_hand({"app.py": result or theirs})
    if later:
        sync(fork, {name: theirs if text is ... else text for name, text in later.items()})
    assert fork.recuse("patches", "upstream", "--check").status == 1


def test_a_file_that_the_fork_only_renamed_has_no_size_and_keeps_its_secret(fork):
    secret = "".join(f"KEY{n}=hunter{n}\n" for n in range(9))
    fork.start(config(10) | {".env": secret})
    fork.commit({"config.py": None, "own.py": config(10)["config.py"]}, "Rename", on="main")
    fork.commit({".env": None, "prod.conf": secret + "MORE=hunter\n"}, "Move the settings")
    sync(fork, config(20))
    patch = listed(fork)["Rename"]
    assert (patch["added"], patch["removed"], patch["conflicts"], len(listed(fork))) == (0, 0, 0, 2)
    assert "hunter" not in fork.recuse("patches", "upstream", "--format=html").out


def test_a_line_that_was_dropped_twice_is_not_back_with_one_copy(fork):
    def code(limit, *guarded):
        bodies = (
            f"def {name}(user):\n{'    require_login(user)' * (name in guarded)}\n    return {limit}\n\n\n"
            for name in "ab"
        )
        return {"views.py": "".join(bodies).replace(":\n\n", ":\n")}

    fork.start(code(1)).commit(code(1, "a", "b"), "Guard", on="main")
    sync(fork, code(2), "-Xtheirs")
    fork.commit(code(2, "a"), "Put one back")
    assert fork.recuse("patches", "upstream", "--check").status == 1

"""Manifests and keys. A case gives the text around one region, the three versions of that, and the answer."""

import pytest
from support.texts import outcomes

from recuse.core.sides import Versions
from recuse.resolve.choose import choose
from recuse.resolve.conflicted_text import ConflictedText

GO = "go.mod", "module m\n\ngo 1.21\n\nrequire (\n%s\tz.io/z v1.0.0\n)\n"
SUM = "go.sum", "a.io/a v1.0.0 h1:A=\n%sz.io/z v1.0.0 h1:Z=\n"
NPM = "package.json", '{\n  "name": "p",\n  "dependencies": {\n%s  }\n}\n'
CARGO = "Cargo.toml", '[package]\nname = "p"\n\n[dependencies]\n%s'
PIP = "requirements.txt", "attrs\n%szipp\n"


def answer(file, *texts):
    path, frame = file
    above, below = frame.encode().split(b"%s")
    (found,) = choose(ConflictedText(path, [above, Versions(*map(str.encode, texts)), below]))
    return found and ("settled" if found.reliable else found.rule, found.text.decode())


def modules(*versions):
    return [f"\tb.io/b {version}\n" if version else "" for version in versions]


def pseudo(start, year):
    return f"{start}{year}0919080040-{year}0efba356"


@pytest.mark.parametrize(
    "versions",
    [
        ("v1.2.3", "v1.9.0", "v1.10.0"),
        ("v1.2.3", "v1.2.4", "v1.3.3"),
        ("", "v0.3.0", "v0.4.1"),
        ("v2.0.0+incompatible", "v2.1.0+incompatible", "v3.0.0+incompatible"),
        ("v1.0.0", "v1.1.0-rc.2", "v1.1.0-rc.10"),
        ("v1.0.0", "v1.1.0-rc.2", "v1.1.0"),
        tuple(pseudo("v0.0.0-", year) for year in (2018, 2019, 2021)),
        ("v1.2.3", pseudo("v1.2.4-0.", 2021), "v1.2.4"),
    ],
)
def test_go_mod_takes_the_higher_version(versions):
    base, lower, higher = modules(*versions)
    assert answer(GO, base, lower, higher) == answer(GO, base, higher, lower) == ("settled", higher)


@pytest.mark.parametrize(
    "versions",
    [
        ("v1.0.0 // indirect", "v1.1.0", "v1.2.0 // indirect", "v1.2.0"),
        ("v1.0.0 // indirect", "v1.0.0", "v1.2.0 // indirect", "v1.2.0"),
        ("", "v1.2.0 // indirect", "v1.1.0", "v1.2.0"),
    ],
)
def test_a_module_that_one_side_imports_is_direct(versions):
    *texts, merged = modules(*versions)
    assert answer(GO, *texts) == ("settled", merged)


@pytest.mark.parametrize(
    ("rest", "versions"),
    [
        ("", ("v1.2.0", "v1.1.0", "v1.3.0")),
        ("", ("v1.2.0", "v1.3.0-next.1", "v1.3.0")),
        ("\nexclude b.io/b v1.3.0\n", ("v1.0.0", "v1.1.0", "v1.3.0")),
        ("\nreplace b.io/b v1.1.0 => ../b\n", ("v1.0.0", "v1.1.0", "v1.3.0")),
    ],
)
def test_a_version_that_was_chosen_on_purpose_is_not_settled(rest, versions):
    assert answer((GO[0], GO[1] + rest), *modules(*versions))[0] != "settled"


def test_go_mod_has_one_go_and_one_toolchain():
    ours, theirs = "go 1.21\n\ntoolchain go1.23.1\n", "go 1.22\n\ntoolchain go1.22.0\n"
    merged = "go 1.22\n\ntoolchain go1.23.1\n"
    assert answer(("go.mod", "module m\n\n%s"), "go 1.21\n", ours, theirs) == ("settled", merged)


def test_a_module_that_moved_to_another_block_is_raised_there(fork):
    frame = "module m\n\nrequire (\n%s\tc.io/c v1.0.0\n)\n\nrequire (\n\ta.io/a v1.0.0 // indirect\n%s)\n"
    old, raised, direct, merged = modules("v1.0.0 // indirect", "v1.2.0 // indirect", "v1.1.0", "v1.2.0")
    fork.diverge(*({"go.mod": frame % gaps} for gaps in (("", old), ("", raised), (direct, ""))))
    report = fork.plan().report
    assert [finding["suggestion"]["rule"] for finding in report["blocking"]] == ["manifest"]
    assert fork.blob(report["suggested_tree"], "go.mod") == frame % (merged, "")


@pytest.mark.parametrize(
    ("frame", "ours", "theirs", "merged"),
    [
        (
            "module m\n\n%sgo 1.21\n\n%s" + GO[1].partition("1.21\n\n")[2] % "",
            ("", "toolchain go1.22.0\n\n"),
            ("toolchain go1.21.6\n\n", ""),
            ("toolchain go1.22.0\n\n", ""),
        ),
        (
            "module m\n\nrequire (\n%s\ta.io/a v1.0.0 // indirect\n)\n\nrequire (\n%s\tz.io/z v1.0.0\n)\n",
            modules("v1.2.0 // indirect", ""),
            modules("", "v1.1.0"),
            modules("", "v1.2.0"),
        ),
    ],
)
def test_an_entry_that_git_merged_twice_is_repaired(fork, frame, ours, theirs, merged):
    fork.diverge(*({"go.mod": frame % tuple(gaps)} for gaps in (("", ""), ours, theirs)))
    assert fork.json("merge", "upstream").blocking == [("duplicate", "go.mod")]
    assert fork.json("decide", "suggestion", "--rule", "manifest", "--scripted").status == 0
    assert fork.read("go.mod") == frame % tuple(merged)


def test_go_sum_is_a_sorted_set():
    def sums(*versions):
        return "".join(f"b.io/b v1.{n}.0 h1:{n}=\nb.io/b v1.{n}.0/go.mod h1:M=\n" for n in versions)

    assert answer(SUM, sums(1, 2), sums(2, 10), sums(1, 9, 11)) == ("settled", sums(9, 10, 11))


def test_two_checksums_for_one_version_stay_open():
    assert answer(SUM, "", "b.io/b v1.0.0 h1:ONE=\n", "b.io/b v1.0.0 h1:TWO=\n") is None


@pytest.mark.parametrize(
    ("file", "line", "ranges", "state"),
    [
        (NPM, '    "b": "%s"\n', ("^1.0.0", "^1.2.0", "^1.10.0"), "settled"),
        (NPM, '    "b": "%s"\n', ("^1.0.0", "^1.2.0", "^2.0.0"), "manifest"),
        (NPM, '    "b": "%s"\n', ("^0.1.0", "^0.2.0", "^0.3.0"), "manifest"),
        (NPM, '    "b": "%s"\n', ("~1.0.0", "~1.2.0", "~1.2.5"), "settled"),
        (NPM, '    "b": "%s"\n', ("~1.0.0", "~1.2.0", "~1.3.0"), "manifest"),
        (NPM, '    "b": "%s"\n', ("^1.0.0", "1.2.0", "^1.3.0"), "manifest"),
        (NPM, '    "b": "%s"\n', ("1.0.0", "1.2.0", "1.3.0"), "manifest"),
        (CARGO, 'b = "%s"\n', ("1.0", "1.2", "1.3"), "settled"),
        (CARGO, 'b = { version = "%s", optional = true }\n', ("0.1.0", "0.1.2", "0.1.3"), "settled"),
        (CARGO, 'b = "%s"\n', ("=1.0", "=1.2", "=1.3"), "manifest"),
        (PIP, "flask%s\n", (">=1.0", ">=1.2", ">=2.0"), "settled"),
        (PIP, "flask%s\n", ("==1.0", "==1.2", "==2.0"), "manifest"),
        (PIP, "flask%s\n", (">=1.0,<2.0", ">=1.2,<2.0", ">=2.1,<3.0"), "manifest"),
    ],
)
def test_a_higher_requirement_settles_only_if_it_meets_the_lower(file, line, ranges, state):
    assert answer(file, *(line % each for each in ranges)) == (state, line % ranges[2])


def pairs(**values):
    return ",\n".join(f'    "{key}": "{value}"' for key, value in values.items()) + "\n"


def test_a_dependency_that_one_side_replaced_is_suggested_to_stay_out():
    texts = pairs(b="1.0.0", c="1.0.0"), pairs(a="3.0.0"), pairs(b="1.0.1", c="1.0.0", d="2.0.0")
    assert answer(NPM, *texts) == ("manifest", pairs(a="3.0.0", d="2.0.0"))


def test_only_a_translation_keeps_our_value():
    texts = pairs(hi="Hello"), pairs(hi="Servus"), pairs(hi="Hallo", bye="Tschau")
    assert answer(("locales/de.json", "{\n%s}\n"), *texts) == ("keys", pairs(hi="Servus", bye="Tschau"))
    assert answer(("settings.json", "{\n%s}\n"), *texts) is None


def test_a_fork_that_counts_its_own_releases_keeps_its_version():
    texts = [f'VERSION = "{version}"\n' for version in ("4.1.0", "0.2.0", "4.2.0")]
    assert answer(("v.py", "%s"), *texts) == ("version", texts[1])


@pytest.mark.parametrize(
    ("base", "edit", "overtaking"),
    [
        ('VERSION = "1.0"\n', 'VERSION = "1.1"\n', "VERSION = read_version()\n"),
        ("load(path)\n", "load(path, strict)\n", "load(strict_path(path, strict))\n"),
        (
            "a = fetch(url)\nb = parse(a, 1)\nshow(b)\n",
            "a = fetch(url)\nb = parse(a, 2)\nshow(b)\n",
            "with Viewer(address) as viewer:\n    viewer.render()\n",
        ),
    ],
)
def test_a_version_that_overtook_an_edit_is_suggested(base, edit, overtaking):
    for sides in ((edit, overtaking), (overtaking, edit)):
        assert answer(("m.py", "%s"), base, *sides) == ("overtaken", overtaking)


@pytest.mark.parametrize(
    ("path", "frame", "versions"),
    [
        (".github/workflows/ci.yml", "steps:\n  - uses: actions/checkout@%s\n", ("v2", "v3", "v4")),
        (GO[0], GO[1] % "\tb.io/b %s\n", [pseudo("v0.0.0-", year) for year in (2018, 2019, 2021)]),
        (GO[0], "module m\n\ntoolchain %s\n", ("go1.21.0", "go1.21.6", "go1.22.0")),
    ],
)
def test_the_ledger_takes_the_higher_version_for_the_lower_and_not_the_reverse(path, frame, versions):
    base, lower, higher = (frame % version for version in versions)
    assert outcomes(path, base, lower, higher, higher) == {("ours", "adapted")}
    assert outcomes(path, base, lower, higher, lower) == {("theirs", "lost")}


def test_the_ledger_misses_a_lost_dependency():
    base, ours, theirs = (GO[1] % gap for gap in ("", "\tb.io/b v1.0.0\n", "\tb.io/b/v2 v2.0.0\n"))
    assert outcomes(GO[0], base, ours, theirs, theirs) & {("ours", "lost"), ("ours", "reworded")}

"""Faults between two files: shadowed paths, migrations, and namesakes in one package."""

import pytest


def found(fork, rule, base, ours, theirs):
    """The severity and the file of each finding. A list of paths stands for files with any content."""
    versions = [
        each if isinstance(each, dict) else {path: f"# {path}\n" for path in each}
        for each in (base, ours, theirs)
    ]
    report = fork.diverge(*versions).plan().report
    findings = [each for each in report["blocking"] + report["advisory"] if each["rule"] == rule]
    assert all({commit["side"] for commit in each["commits"]} == {"ours", "theirs"} for each in findings)
    return [(each["severity"], each["file"]) for each in findings]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("ui/nav.tsx", "ui/nav.ts"),
        ("nav.js", "nav/index.ts"),
        ("nav/index.js", "nav/index.tsx"),
        ("auth/__init__.py", "auth.py"),
        ("src/net.rs", "src/net/mod.rs"),
        ("ci.yml", "ci.yaml"),
        ("Util.py", "util.py"),
        ("Docs/sub/a.md", "docs/sub/b.md"),
        ("build/a.sh", "BUILD"),
        ("db/migrate/20240101000000_a.rb", "db/migrate/20240101000000_b.rb"),
        ("res/V1_2__a.sql", "res/V1.2__b.sql"),
        ("migrations/007_a.sql", "migrations/7_b.sql"),
        ("migrations/20240101_a/up.sql", "migrations/20240101_b/up.sql"),
        ("res/V10__a.sql", "res/V9__b.sql"),
    ],
)
def test_clash(fork, ours, theirs):
    assert found(fork, "shadow", ["README"], [ours], [theirs]) == [("HIGH", theirs)]


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        ([], ["a.ts", "a.py", "a.rs"], ["a.d.ts", "a.pyi", "a/b.rs", "a.test.ts"]),
        (["a.ts"], ["a.tsx", "Docs/a", "docs/b"], ["b.ts", "docs/c"]),
        ([], ["migrations/1_a.up.sql", "migrations/1_a.down.sql"], ["migrations/2_b.up.sql"]),
        ([], ["a/migrations/1_a.sql", "docs/1_a.sql"], ["b/migrations/1_b.sql", "docs/1_b.sql"]),
        (["migrations/5_a.sql"], ["migrations/6_b.sql"], ["migrations/7_c.sql", "migrations/7_d.sql"]),
    ],
)
def test_no_clash(fork, base, ours, theirs):
    assert found(fork, "shadow", base, ours, theirs) == []


def test_a_clash_that_follows_a_moved_directory_is_old(fork):
    fork.diverge({"a/x": "x\n"}, {"a/x": None, "b/x": "x\n"}, {"a/n.ts": "1;\n", "a/n.js": "2;\n"})
    assert "shadow" not in dict(fork.merge_by_hand().audit().blocking)


def test_rails_runs_a_late_migration(fork):
    late = "db/migrate/20240101_b.rb"
    assert found(fork, "shadow", [], ["db/migrate/20240202_a.rb"], [late]) == [("MEDIUM", late)]


def django(name, *earlier, field="dependencies"):
    listed = "".join(f"        ('shop', '{each}'),\n" for each in earlier)
    return {f"shop/migrations/{name}.py": f"class Migration:\n    {field} = [\n{listed}    ]\n"}


def alembic(name, earlier):
    return {f"db/versions/{name}_x.py": f"revision: str = '{name}'\ndown_revision = {earlier!r}\n"}


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        (django("0001_a"), django("0002_b", "0001_a"), django("0002_c", "0001_a")),
        (django("0001_a"), django("0002_b", "0001_a"), django("0009_c", "0001_a")),
        (
            django("0001_a"),
            django("0002_b", "0001_a"),
            django("0001_s", "0001_a", field="replaces") | django("0002_c", "0001_s"),
        ),
        (alembic("aa", None), alembic("bb", "aa"), alembic("cc", "aa")),
    ],
)
def test_two_heads(fork, base, ours, theirs):
    assert found(fork, "shadow", base, ours, theirs) == [("HIGH", max(theirs))]


def test_a_squash_is_no_head(fork):
    squash = django("0001_s", "0001_a", field="replaces")
    assert found(fork, "shadow", django("0001_a"), django("0002_b", "0001_a"), squash) == []


@pytest.mark.parametrize(
    ("versions", "join"),
    [
        (
            (django("0001_a"), django("0002_b", "0001_a"), django("0002_c", "0001_a")),
            django("0003_m", "0002_b", "0002_c"),
        ),
        ((alembic("aa", None), alembic("bb", "aa"), alembic("cc", "aa")), alembic("dd", ("bb", "cc"))),
    ],
)
def test_a_merge_migration_joins_the_heads(fork, versions, join):
    assert "shadow" not in dict(fork.diverge(*versions).merge_by_hand(join).audit().blocking)


GO = "package p\n\nfunc F() {}\n"


@pytest.mark.parametrize(
    ("suffix", "ours", "theirs", "severity"),
    [
        ("go", GO, "package p\n\nvar (\n\tA = 1\n\tF = 2\n)\n", "HIGH"),
        ("go", GO, "//go:build linux\n\n" + GO, "HIGH"),
        ("go", "package p\n\nfunc (a *T) M() {}\n", "package p\n\nfunc (b T) M() {}\n", "HIGH"),
        ("java", "package p;\nclass K {}\n", "package p;\nenum K {}\n", "HIGH"),
        ("cs", "namespace N {\n class K {}\n}\n", "namespace N;\npublic class K {}\n", "HIGH"),
        (
            "php",
            "<?php\nnamespace N;\nfunction f() {}\n",
            "<?php\n\nnamespace N;\nfunction f($a) {}\n",
            "HIGH",
        ),
        ("c", "int f(void) { return 0; }\n", "char *f(int a) { return 0; }\n", "MEDIUM"),
        ("go", GO, "package p_test\n\nfunc F() {}\n", None),
        ("go", "//go:build a\n\n" + GO, "//go:build !a\n\n" + GO, None),
        ("go", GO, "//go:build ignore\n\n" + GO, None),
        (
            "go",
            "package p\n\nfunc (A) M() {}\nfunc init() {}\n",
            "package p\n\nfunc (B) M() {}\nfunc init() {}\n",
            None,
        ),
        ("java", "class A { class K {} }\n", "class B { class K {} }\n", None),
        ("cs", "partial class K {}\n", "public partial class K {}\n", None),
        ("cs", "namespace A;\nclass K {}\n", "namespace B;\nclass K {}\n", None),
        ("c", "static int f(void) {}\nint main() {}\n", "int f(void) {}\nint main() {}\n", None),
    ],
)
def test_namesakes(fork, suffix, ours, theirs, severity):
    findings = found(fork, "duplicate", [], {f"p/a.{suffix}": ours}, {f"p/b.{suffix}": theirs})
    assert findings == ([(severity, f"p/b.{suffix}")] if severity else [])


def test_files_for_other_platforms_are_no_namesakes(fork):
    assert found(fork, "duplicate", [], {"a_linux.go": GO}, {"a_windows.go": GO}) == []

"""References outside code, lockfiles, schema versions, journals and changelogs. One merge holds many cases."""

import json

import pytest

from recuse.syntax.lock_entries import unmet

BLOCKS, ADVISES = "HIGH", "MEDIUM"
GAP = "\n# 1\n# 2\n# 3\n"


def check(fork, rule, cases):
    """Merge cases of (severity, base, ours, theirs), each in a folder. A finding is on our first file."""
    versions = [
        {f"c{n}/{path}": text for n, case in enumerate(cases) for path, text in case[at].items()}
        for at in (1, 2, 3)
    ]
    report = fork.diverge(*versions).plan().report
    found = [each for each in report["blocking"] + report["advisory"] if each["rule"] == rule]
    expected = [(f"c{n}/{next(iter(case[2]))}", case[0]) for n, case in enumerate(cases) if case[0]]
    assert sorted((each["file"], each["severity"]) for each in found) == sorted(expected)
    for each in found:
        assert {commit["side"] for commit in each["commits"]} == {"ours", "theirs"}
        assert (
            fork.blob(report["tree"], each["file"]).split("\n")[each["line"] - 1].strip() in each["evidence"]
        )
    return found


def uses(base, theirs, lines):
    """Cases in which our side adds one file."""
    return [(severity, base, {path: f"{text}\n"}, theirs) for severity, path, text in lines]


def test_paths(fork):
    base = {"conf/app.ini": "x=1\n", "run.sh": "true\n", "lib/a.js": "a;\n", "lib/b.js": "b;\n"}
    gone = {"conf/app.ini": None, "run.sh": None, "lib/a.js": None}
    lines = [
        (BLOCKS, "Dockerfile", "COPY conf/app.ini /etc/"),
        (BLOCKS, "docker/Dockerfile", "COPY conf /etc/"),
        (BLOCKS, "Dockerfile", "COPY conf/*.ini /etc/"),
        (BLOCKS, "ci/test.sh", 'cat "$ROOT/conf/app.ini"'),
        (BLOCKS, "ci/test.sh", 'cat "$(dirname "$0")"/../conf/app.ini'),
        (BLOCKS, "Makefile", "all:\n\t./run.sh"),
        (BLOCKS, "CMakeLists.txt", "add_subdirectory(conf)"),
        (BLOCKS, "package.json", '{"main": "lib/a.js"}'),
        (BLOCKS, "ci.yml", "steps:\n  - run: sh ./run.sh"),
        (BLOCKS, "load.py", 'open("conf/app.ini")'),
        (BLOCKS, "main.js", 'import "./conf/app.ini";'),
        (BLOCKS, "main.go", "package main\n\n//go:embed conf/app.ini\nvar s string"),
        (BLOCKS, "load.py", 'open(join(ROOT, "conf", "app.ini"))'),
        (BLOCKS, "load.py", 'read(ROOT / "conf" / "app.ini")'),
        (BLOCKS, "main.js", 'read(__dirname + "/conf/app.ini");'),
        (BLOCKS, "A.java", 'class A { URL u = getResource("/conf/app.ini"); }'),
        (BLOCKS, "Makefile", "FLAGS = -Iconf"),
        (None, "a.sh", '. "$DIR/run.sh"'),
        (BLOCKS, "App.csproj", r'<None Include="conf\app.ini" />'),
        (BLOCKS, "a.sh", "echo start && cat conf/app.ini"),
        (ADVISES, "a.sh", "if [ -f conf/app.ini ]; then\n  cat conf/app.ini\nfi"),
        (ADVISES, "a.sh", "git clone $URL x && cd x && sh run.sh"),
        (ADVISES, "notes", "Tune conf/app.ini"),
        (None, "main.js", 'get("/conf/app.ini");'),
        (ADVISES, "README.md", "See conf/app.ini."),
        (ADVISES, "load.py", "# as in conf/app.ini"),
        (ADVISES, "load.py", 'raise OSError("cannot read conf/app.ini")'),
        (ADVISES, "tidy.sh", "rm -f conf/app.ini"),
        (ADVISES, "make.sh", "generate > conf/app.ini"),
        (ADVISES, "ci.yml", "paths-ignore:\n  - conf/app.ini"),
        (None, "Dockerfile", "COPY lib/b.js conf/"),
        (None, "Dockerfile", "COPY --from=build /app/conf/app.ini /etc/"),
        (None, "get.sh", "curl https://example.com/conf/app.ini other/conf/app.ini conf"),
        (None, "load.py", 'conf = run.sh + "conf"'),
        (None, "main.js", 'import "./lib/a.js";'),  # for the check of interfaces
        (None, "CHANGELOG.md", "Read conf/app.ini"),
    ]
    cases = [
        *uses(base, gone, lines),
        (ADVISES, base, {"a.sh": "cat conf/app.ini\n"}, gone | {".gitignore": "*.ini\n"}),
        (ADVISES, base, {"a.sh": "cat conf/app.ini\n"}, gone | {"conf/app.ini.in": "@X@\n"}),
        (ADVISES, base, {"a.sh": "cd sub\n./run.sh\n", "sub/run.sh": "false\n"}, gone),
        (BLOCKS, {"templates/a.html": "a\n"}, {"views.py": 'render("a.html")\n'}, {"templates/a.html": None}),
        (None, base, {"sub/a.sh": "./run.sh\n", "sub/run.sh": "false\n"}, gone),
        (None, base | {"a.sh": f"./run.sh{GAP}"}, {"a.sh": f"./run.sh{GAP}true\n"}, gone),
        (BLOCKS, base, {"a.sh": None} | gone, {"a.sh": "cat conf/app.ini\n"}),  # the other way round
    ]
    check(fork, "reference", cases)


def test_one_move_is_one_cause_and_mending_it_ends_the_finding(fork):
    base = {"conf/a.ini": "a=1\n", "conf/b.ini": "b=2\n"}
    moved = dict.fromkeys(base) | {path.replace("conf", "etc"): text for path, text in base.items()}
    fork.diverge(base, {"a.sh": "cat conf/a.ini\n", "Dockerfile": "COPY conf/b.ini /\n"}, moved)
    found = fork.json("merge", "upstream").report["blocking"]
    assert [each["proof"] for each in found] == [
        "conf/b.ini is now etc/b.ini.",
        "conf/a.ini is now etc/a.ini.",
    ]
    assert found[0]["cause"] == found[1]["cause"]
    fork.write({"a.sh": "cat etc/a.ini\n", "Dockerfile": "COPY etc/b.ini /\n"})
    left = fork.json("resume").report["blocking"]
    assert all("repair" in each["labels"] for each in left)
    assert len({each["cause"] for each in left}) <= 1


def edits(path, old, new, lines):
    """Cases in which our side adds to the end of the file that defines the name."""
    return [
        (severity, {path: old + GAP}, {path: f"{old}{GAP}{text}\n"}, {path: new + GAP})
        for severity, text in lines
    ]


def test_targets_and_scripts(fork):
    old, new = "build:\n\ttrue\n", "compile:\n\ttrue\n"
    scripts = [{"package.json": json.dumps({"scripts": {name: "x"}}, indent=2)} for name in ("lint", "check")]
    commands = [
        (BLOCKS, "ci.yml", "run: make -j4 all build"),
        (BLOCKS, "Dockerfile", "RUN true && make build"),
        (ADVISES, "README.md", "Run `make build`."),
        (ADVISES, "a.sh", "cd other\nmake build"),
        (None, "a.sh", "make -C other build; make build-all; cmake build; make -C build"),
        (None, "README.md", "We make the build fast."),
    ]
    npm = [
        (BLOCKS, "ci.yml", "run: npm run -s lint"),
        (BLOCKS, "a.sh", "yarn lint --fix"),
        (None, "a.sh", "npm run lint:css; npm run lint --if-present; npm run lint -w web; npm i lint"),
    ]
    rules = [
        (BLOCKS, "ship: x \\\n  build"),
        (BLOCKS, "ship:\n\t$(MAKE) build"),
        (None, "ship:\n\tgo build\n.PHONY: build\nX := build"),
    ]
    ship = {"Makefile": f"{old}{GAP}ship: build\n"}
    cases = [
        *uses({"Makefile": old}, {"Makefile": new}, commands),
        *uses(*scripts, npm),
        *edits("Makefile", old, new, rules),
        *edits("Makefile", old, "ALL = build\n$(ALL):\n\ttrue\n", [(ADVISES, "ship: build")]),
        (None, {"Makefile": old + GAP}, ship, {"Makefile": f"include x/own.mk\n{GAP}", "x/own.mk": old}),
        (BLOCKS, {"sub/Makefile": old}, {"a.sh": "make -C sub build\n"}, {"sub/Makefile": new}),
    ]
    check(fork, "reference", cases)


def test_jobs(fork):
    old, new = (f"  {name}:\n    image: a\n" for name in ("test", "unit"))
    github = [
        (BLOCKS, "  ship:\n    needs: [lint, test]"),
        (BLOCKS, "  ship:\n    needs:\n      - test"),
        (BLOCKS, "  ship:\n    if: needs.test.result"),
        (None, "  ship:\n    name: test\n    needs: test-all"),
    ]
    gitlab = [
        (BLOCKS, "ship:\n  needs:\n    - job: test"),
        (BLOCKS, "a:\n  extends: test"),
        (None, "a:\n  stage: test"),
    ]
    compose = [
        (BLOCKS, "  web:\n    depends_on:\n      test:\n        restart: true"),
        (None, "  web:\n    image: test"),
    ]
    stages = [
        (BLOCKS, "COPY --from=make /a /a"),
        (BLOCKS, "FROM make AS test"),
        (None, "FROM make:4\nRUN make"),
    ]
    again = "  lint:\n    needs: {}\n    image: b\n"  # our new line is like one that they changed
    flow = ".github/workflows/ci.yml"
    cases = [
        *edits(flow, f"jobs:\n{old}", f"jobs:\n{new}", github),
        *edits(
            flow,
            f"jobs:\n{old}{again.format('test')}",
            f"jobs:\n{new}{again.format('unit')}",
            [(BLOCKS, "  a:\n    needs: test")],
        ),
        *edits("Dockerfile", "FROM go AS make\n", "FROM go AS build\n", stages),
        *edits("Dockerfile", "FROM go AS Make\n", "FROM go AS make\n", [(None, "COPY --from=Make /a /a")]),
        *edits(".gitlab-ci.yml", old[2:], new[2:], gitlab),
        *edits("compose.yaml", f"services:\n{old}", f"services:\n{new}", compose),
    ]
    check(fork, "reference", cases)


def manifest(script, dependency):
    tables = {"scripts": {"clean": script}, "devDependencies": {dependency: "^1"}}
    return {"package.json": json.dumps(tables, indent=2)}


def built(build, dependency, clean="x"):
    tables = {"scripts": {"clean": clean, "test": "y", "build": build}, "devDependencies": {dependency: "^1"}}
    return {"package.json": json.dumps(tables, indent=2)}


def test_dependencies(fork):
    npm = (
        {"package.json": json.dumps({"dependencies": {"@a/b": "1", "events": "3"}}, indent=2)},
        {"package.json": "{}"},
    )
    cargo = {"Cargo.toml": '[dependencies]\nold-time = "1"\n'}, {"Cargo.toml": "[dependencies]\n"}
    go = (
        {"go.mod": "module m\nrequire (\n\ta.io/b v1.0.0\n)\n"},
        {"go.mod": "module m\nrequire a.io/b/v2 v2.0.0\n"},
    )
    use = {"src/a.ts": 'import b from "@a/b/c";\n'}
    cases = [
        (BLOCKS, npm[0], use, npm[1]),
        (None, npm[0], use | {"src/package.json": npm[0]["package.json"]}, npm[1]),
        (ADVISES, npm[0], use, npm[1] | {"yarn.lock": '"@a/b@^1":\n  version "1.0.0"\n'}),
        *uses(*npm, [(BLOCKS, "A.vue", "<script>\nimport b from '@a/b'\n</script>")]),
        *uses(*npm, [(ADVISES, "A.vue", "<script>\n// import b from '@a/b'\n</script>")]),
        *uses(*npm, [(ADVISES, "A.vue", "<template>\n<pre>import b from '@a/b'</pre>\n</template>")]),
        (
            BLOCKS,
            built("rimraf a", "rimraf"),
            built("rimraf a", "rimraf", "x && rimraf b"),
            built("rm a", "del"),
        ),
        (ADVISES, manifest("x", "mkdir"), manifest("mkdir dist", "mkdir"), manifest("x", "del")),
        (ADVISES, built("tsc", "tsc"), built("tsc", "tsc", "tsc -b"), built("tsc", "typescript")),
        (None, manifest("x", "rimraf"), manifest("echo rimraf", "rimraf"), manifest("x", "del")),
        (None, manifest("x", "biome"), manifest("biome lint", "biome"), manifest("x", "@biomejs/biome")),
        *uses(*npm, [(None, "a.js", 'require("events"); require("@a/bc"); f("@a/b");')]),
        *uses(
            *cargo,
            [(BLOCKS, "src/a.rs", "use old_time::Now;"), (BLOCKS, "a.rs", "fn f() { old_time::now() }")],
        ),
        *uses(*cargo, [(None, "a.rs", "use std::old_time;\nfn f() { old_time::now() }")]),
        *uses(
            *go,
            [
                (BLOCKS, "a.go", 'package a\nimport "a.io/b/c"'),
                (None, "a.go", 'package a\nimport "a.io/b/v2"'),
            ],
        ),
    ]
    check(fork, "reference", cases)


NPM = {"node_modules/a": {"dependencies": {"b": "^1.2.0"}}, "node_modules/b": {"version": "VERSION"}}
PACKAGE = '[[package]]\nname = "b"\nversion = "VERSION"\n'
LOCKS = {
    "Cargo.lock": PACKAGE + 'dependencies = [\n "b 1.2.0 (git+x)",\n "b",\n]\n',
    "uv.lock": PACKAGE + 'dependencies = [\n    { name = "b", version = "1.2.0" },\n]\n',
    "Gemfile.lock": "GEM\n  specs:\n    a (1)\n      b (= 1.2.0)\n      bundler\n    b (VERSION-java)\n",
    "yarn.lock": 'a@1:\n  dependencies:\n    b "^1.2.0"\n\nb@^1, b@^VERSION:\n  version "1.9.0"\n',
    "berry/yarn.lock": '"a@npm:1":\n  dependencies:\n    b: "npm:^1.2.0"\n\n"b@npm:^1, b@npm:^VERSION":\n',
    "pnpm-lock.yaml": "importers:\n  .:\n    dependencies:\n      b:\n        version: 1.2.0(c@1)\n"
    "packages:\n  b@1.2.0: {}\nsnapshots:\n  b@VERSION(c@1): {}\n",
    "6/pnpm-lock.yaml": "packages:\n  /a@1:\n    dependencies:\n      b: 1.2.0\n  /b@VERSION:\n    dev: true\n",
    "package-lock.json": json.dumps({"packages": NPM}, indent=2),
    "1/package-lock.json": json.dumps(
        {"dependencies": {"a": {"requires": {"b": "~1.2.0"}}, "b": {"version": "VERSION"}}}, indent=2
    ),
}


@pytest.mark.parametrize("path", LOCKS)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_lockfile_needs_an_entry(path, end):
    whole, broken = (
        LOCKS[path].replace("VERSION", it).replace("\n", end).encode() for it in ("1.2.0", "2.0.0")
    )
    assert unmet(path, whole) == unmet(path, b"[1, {") == []
    [need] = unmet(path, broken)
    assert need.name == "b"
    assert b"1.2.0" in broken[need.offset :].partition(b"\n")[0]


def test_only_the_merge_is_blamed_for_a_lockfile(fork):
    def lock(version, needed):
        return {"yarn.lock": f'b@{version}:\n  version "1"\n{GAP}\nz@1:\n  dependencies:\n{needed}'}

    need = '    b "1"\n'
    cases = [
        (BLOCKS, lock(1, ""), lock(1, need), lock(2, "")),
        (None, lock(3, ""), lock(3, need), lock(2, "")),
    ]
    check(fork, "reference", cases)


def test_one_version_for_two_changes(fork):
    def bump(severity, line, ours, theirs, path="store.py"):
        text = f"{line}\n{GAP}{{}}\n{GAP}{{}}\n"
        return (
            severity,
            {path: text.format(5, "", "")},
            {path: text.format(6, ours, "")},
            {path: text.format(6, "", theirs)},
        )

    cases = [
        bump(BLOCKS, "SCHEMA_VERSION = {}", "if version < 6: a()", "if version < 6: b()"),
        bump(BLOCKS, "DATABASE_VERSION = {}", "if old <= 5: a()", "if old < 6: b()"),
        bump(ADVISES, "CACHE_VERSION: int32 = {}  # why", "a = 1", "b = 1"),
        bump(
            ADVISES, "@Database(entities = [A], version = {}, export = true)", "a", "b", "AppDatabase.txt.in"
        ),
        bump(None, "MINOR_VERSION = {}", "a = 1", "b = 1"),
        bump(None, "SCHEMA_VERSION = '1.{}'", "a = 1", "b = 1"),
    ]
    check(fork, "version", cases)


def test_a_picked_bump_is_one_change(fork):
    new = {"db.py": "DB_VERSION = 6\n", "step.py": "add('price')\n"}
    fork.diverge({"db.py": "DB_VERSION = 5\n"}, new, new).commit({"other.py": "x = 1\n"})
    assert fork.plan().advisory == []


def test_journals(fork):
    def journal(path, form, *numbers):
        return {path: GAP.join(form % each if each else "" for each in numbers) + "\n"}

    def case(severity, path, form, ours, theirs):
        return severity, *(journal(path, form, 1, 2, *last) for last in ((0, 0), (ours, 0), (0, theirs)))

    cases = [
        case(BLOCKS, "atlas.sum", "%d_a.sql h1:x", 4, 3),
        case(None, "atlas.sum", "%d_a.sql h1:x", 3, 4),
        case(ADVISES, "migrations.py", "add(%d, f)", 3, 3),
        case(None, "numbers.py", "add(%d, f)", 3, 3),
    ]
    check(fork, "shadow", cases)


def test_an_entry_in_a_released_section(fork):
    def case(severity, path, before, after):
        body = "\n\n- One\n- Two\n- Three\n"
        return severity, {path: before + body}, {path: f"{before}{body}- Ours\n"}, {path: after + body}

    cases = [
        case(ADVISES, "CHANGELOG.md", "## [Unreleased]\n### Fixed", "## [Unreleased]\n## [1.1.0]\n### Fixed"),
        case(
            ADVISES,
            "CHANGES.rst",
            "Version 1.1\n---\n\nUnreleased",
            "Version 1.1\n---\n\nReleased 2020-01-01",
        ),
        case(None, "CHANGELOG.md", "## 1.1 (unreleased)", "## 2.0 (unreleased)"),
        case(None, "CHANGELOG.md", "## 1.0", "## 1.1\n## 1.0"),
        (
            None,
            *(
                {"NEWS": f"# {it}\n\n- A\n- {last}\n"}
                for it, last in (("Next", "B"), ("Next", "b"), ("1.1", "B"))
            ),
        ),
    ]
    check(fork, "released", cases)

import pytest

from recuse.syntax.document import Document
from recuse.syntax.keep_comments import kept
from recuse.syntax.languages import language_of

# Each line that starts with > is protected.
REGIONS = {
    "a.py": """\
 import os
># recuse: keep, because we say so
># and more
>@cache
>def f(a):
>    text = '''
>at the margin
>'''
>
># a comment at the margin
>    return a

 def g():
>    limit = 5  # recuse: keep
     call(
>        a=1,  # recuse: keep
         b=2,
     )
>    # recuse: keep
>    if a:
>        b()
>    else:
>        c()
>    rows = [
>        1,
>    ]  # noqa  # recuse: keep
     end = "# recuse: keep"
     # see `recuse: keep`
>    # recuse: keep begin
>    one()
>    two()
>    # recuse: keep end
     three()
""",
    "a.ts": """\
>// recuse: keep
>export const routes = [
>  { a: 1 },
>];
 const rows = [
>  /* recuse: keep */
>  { a: 1 },
   { a: 2 },
 ];
>// recuse: keep
>app
>  .use(a)
>  .use(b);
 app.listen();
""",
    "a.tsx": " const a = <div>\n>  {/* recuse: keep */}\n>  <A>\n>    x\n>  </A>\n   <Nav />\n </div>;\n",
    "a.go": " func f() {\n>\t// recuse: keep\n>\tswitch a {\n>\tcase 1:\n>\t\tb()\n>\t}\n \tc()\n }\n",
    "a.c": ">/* recuse: keep */\n>static int\n>f(void)\n>{\n>#if A\n>  a();\n>#endif\n>}\n int b;\n",
    "A.java": " class A {\n>  // recuse: keep\n>  @Inject\n>  B b;\n   C c;\n }\n",
    "A.cs": " class A {\n>  // recuse: keep\n>  A() : base(1)\n>  {}\n   int c;\n }\n",
    "a.rs": ">// recuse: keep\n>#[derive(Debug)]\n>struct A {\n>    a: u8,\n>}\n struct B;\n",
    "a.rb": "># recuse: keep\n>items.each do |a|\n>  puts a\n>end\n puts 1\n",
    "a.yml": "># recuse: keep\n>steps:\n>- a\n>- b\n name: x\n",
    "a.toml": "># recuse: keep\n>[brand]\n>a = 1\n\n # next\n [other]\n b = 1\n",
    "Dockerfile": " FROM a\n># recuse: keep\n>RUN a \\\n>  b\n>ENV A=1 # recuse: keep\n CMD c\n",
    "a.html": " <p>\n><!-- recuse: keep-begin -->\n><b>never closed</b>\n></p>\n",
}


@pytest.mark.parametrize("path", REGIONS)
def test_a_comment_protects_its_statement(path):
    lines = REGIONS[path].splitlines()
    document = Document("".join(f"{line[1:]}\n" for line in lines).encode(), language_of(path))
    protected = {line for region in kept(document) for line in region}
    assert [">" * (n in protected) + line[1:] for n, line in enumerate(lines)] == [
        line.removeprefix(" ") for line in lines
    ]


PRICE = "def price(a):\n    a = check(a)\n    b = 1\n    c = 2\n    return a * 2\n"
OTHER = "\n\ndef other():\n    return 1\n"
KEPT = "# recuse: keep\n" + PRICE


def test_a_clean_edit_to_kept_code_blocks(fork):
    fork.diverge({"p.py": PRICE}, {"p.py": KEPT}, {"p.py": PRICE.replace("* 2", "* 3")})
    (finding,) = fork.plan().report["blocking"]
    assert (finding["rule"], finding["line"], finding["entity"]) == ("protected", 6, "price")
    assert finding["evidence"] == "-     return a * 2\n+     return a * 3\n"
    assert [commit["subject"] for commit in finding["commits"]] == ["Fork work", "Upstream work"]
    assert fork.recuse("merge", "upstream").status == 1
    assert fork.recuse("decide", finding["id"], "accept", "--why", "Right", "--scripted").status == 0
    fork.write({"p.py": KEPT.replace("* 2", "* 4")})
    assert ("protected", "p.py") in fork.json("resume").blocking


@pytest.mark.parametrize(
    ("theirs", "blocked"),
    [
        ({"p.py": KEPT + "    log()\n" + OTHER}, True),
        ({"p.py": PRICE + OTHER}, True),
        ({"p.py": None}, True),
        ({"p.py": b"\0"}, True),
        ({"p.py": "import os\n" + KEPT + OTHER.replace("1", "2")}, False),
        ({"p.py": (KEPT + OTHER).replace("\n", "\r\n")}, False),
        ({"p.py": None, "q.py": KEPT + OTHER}, False),
        ({"p.py": OTHER, "q.py": KEPT}, False),
    ],
    ids=["appended", "unmarked", "deleted", "binary", "around", "endings", "renamed", "moved"],
)
def test_kept_code_in_a_file_that_only_upstream_changed(fork, theirs, blocked):
    fork.diverge({"p.py": KEPT + OTHER}, {"x": "x\n"}, theirs)
    assert fork.plan().blocking == [("protected", "p.py")] * blocked


def test_we_may_edit_what_we_keep(fork):
    ours, theirs = KEPT.replace("(a):", "(a, z=0):") + OTHER, KEPT + OTHER.replace("1", "2")
    assert fork.diverge({"p.py": KEPT + OTHER}, {"p.py": ours}, {"p.py": theirs}).plan().blocking == []


def test_a_comment_that_their_side_added_counts_too(fork):
    fork.diverge({"p.py": PRICE}, {"p.py": PRICE.replace("* 2", "* 3")}, {"p.py": KEPT})
    assert fork.plan().blocking == [("protected", "p.py")]


def test_configured_files_must_stay_as_they_are(fork):
    base = {"brand/logo.png": b"\0a", "brand/name.txt": "a\n", "brand/old.txt": "old\n", "brand/same": "s\n"}
    settings = "[[protect]]\npaths = ['brand/']\nwhy = 'Ours'\n"
    theirs = {"brand/logo.png": b"\0b", "brand/name.txt": None, "brand/old.txt": None, "new.txt": "old\n"}
    fork.diverge(base, {"recuse.toml": settings}, theirs | {"brand/added": "n\n"})
    assert {finding["file"]: finding["title"] for finding in fork.plan().report["blocking"]} == {
        "brand/logo.png": "Our protected file was changed.",
        "brand/name.txt": "Our protected file was deleted.",
        "new.txt": "Our protected file was moved from brand/old.txt.",
    }


def test_a_pattern_must_survive_as_often(fork):
    calls = "a()\nlicensed(1)\nb()\nlicensed(1)\nc()\n"
    settings = "[[protect]]\npaths = ['*.py']\npattern = 'licensed\\(.*\\)'\n"
    typo = "[[protect]]\npaths = ['*.py']\npattern = 'lisenced'\n"
    theirs = {"a.py": calls.replace("b()\nlicensed(1)", "b()"), "b.py": "z()\n" + calls + "licensed(1)\n"}
    report = (
        fork.diverge({"a.py": calls, "b.py": calls}, {"recuse.toml": settings + typo}, theirs).plan().report
    )
    (finding,) = report["blocking"]
    assert (finding["file"], finding["line"], finding["evidence"]) == ("a.py", 4, "- licensed(1)\n")
    assert "2 before, 1 now" in finding["title"]
    assert any("lisenced" in each["reason"] for each in report["not_checked"])

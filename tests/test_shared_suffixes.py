"""Where languages share a suffix, the content decides, and it does so for all versions of a file together."""

import pytest

from recuse.core.sides import Versions
from recuse.git.repository import Repository
from recuse.merging.inputs import MergeInputs
from recuse.syntax.languages import language_of, source_of

QT = '<?xml version="1.0"?>\n<!DOCTYPE TS>\n<TS>\n%s\n<a/>\n<b/>\n<c/>\n%s\n</TS>\n'
XML = language_of("a.xml").name


@pytest.mark.parametrize(
    ("path", "versions", "name"),
    [
        ("de.ts", [QT], XML),
        ("de.ts", ["", '\ufeff<TS version="2.1">'], XML),
        ("a.ts", ["<T>x;\nconst a = `\n<?xml`"], "TypeScript"),
        ("a.h", ["/**\n * @class A\n */\n#import <msxml.tlb>\n"], "C++"),
        ("a.h", ["int a;\n", "@interface A\n@end\n", "int b;\n"], "Objective-C"),
        ("a.m", ['#import "a.h"\n'], "Objective-C"),
        ("a.m", ["x = [1 -2];\n"], "MATLAB"),
        ("a.sc", ["object A {\n  var a = 1\n}\n"], "Scala"),
        ("a.sc", ["A : UGen {\n  *ar { }\n}\n"], "SuperCollider"),
        ("bin/run", ["#!/usr/bin/env python3\n"], "Python"),
        ("bin/run", ["#!/usr/bin/env python3\n", "#!/bin/sh\n"], "text"),
        ("bin/run", ["#!/usr/bin/make -f\n"], "text"),
        ("run.in", ["#!/bin/sh\n"], "text"),
        ("Rakefile", ["#!/bin/sh\n"], "Ruby"),
    ],
)
def test_content_decides_where_the_name_does_not(path, versions, name):
    assert language_of(path, *map(str.encode, versions)).name == name


def test_a_translation_is_no_source_file():
    assert source_of("de.ts", QT.encode()) is None


def test_all_versions_of_a_renamed_header_have_one_language(fork):
    text = "".join(f"int f{n}(void);\n" for n in range(20))
    fork.diverge({"a.h": text}, {"a.h": None, "b.h": text}, {"a.h": text + "@class A;\n"})
    commits = Versions(*(fork.git("rev-parse", it) for it in ("main^", "main", "upstream")))
    documents = MergeInputs(Repository(fork.root), commits).documents
    assert {documents.language(path).name for path in ("a.h", "b.h")} == {"Objective-C"}


def test_a_merge_reads_files_by_their_content(fork):
    script = "#!/usr/bin/env python3\n%s\na = 1\nb = 2\nc = 3\n%s\n"

    def files(tags, functions):
        return {
            "sound.ts": QT % tuple(it[:-1] + "/>" if it else "" for it in tags),
            "run": script % functions,
        }

    fork.diverge(
        files(("", ""), ("", "")),
        files(("<x>", ""), ("def f(): 1", "")),
        files(("", "<y>"), ("", "def f(): 2")),
    )
    assert fork.plan().blocking == [("duplicate", "run")]
    fork.merge_by_hand({"sound.ts": (QT % ("<x/>", "<y/>")).replace("</TS>", "")})
    assert ("syntax", "sound.ts") in fork.audit().blocking

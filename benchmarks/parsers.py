"""Count the files of real projects that each language's parser reads without error.

Usage: CORPUS=DIR parsers.py OWNER/NAME ...

DIR is as for corpus.py. A language without a grammar is read by its brackets, which must all close.
"""

import sys
from collections import Counter

from answering import clone_of

from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.syntax.document import Document
from recuse.syntax.errors import tree_errors, unclosed
from recuse.syntax.languages import language_of


def is_read(document: Document) -> bool:
    if not document.language.grammar:
        return not any(unclosed(document).values())
    return not (document.is_misread if document.language.partial_grammar else any(tree_errors(document)))


def main(*names: str) -> None:
    files, read = Counter[str](), Counter[str]()
    for name in names:
        with Repository(clone_of(name)) as repo:
            tree = Tree.load(repo, "HEAD")
            for path, entry in tree.items():
                if entry.is_file and language_of(path).program and (text := tree.read(path)):
                    language = language_of(path, text)
                    files[language.name] += 1
                    read[language.name] += is_read(Document(text, language))
    for language, count in files.most_common():
        print(f"{language:16}{read[language]:6} of {count}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])

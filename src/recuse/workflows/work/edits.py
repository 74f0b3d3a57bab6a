"""Turn the executor's edits, which are data, into a tree."""

from collections.abc import Sequence

from recuse.core.config import Config
from recuse.core.secret_files import is_secret
from recuse.court.work_answers import FileEdit
from recuse.git.trees import Tree
from recuse.syntax.document import is_opaque
from recuse.workflows.work.path_rules import why_out_of_bounds


class BadEdit(Exception):
    """An edit cannot be made. The message is for the executor."""


def applied(tree: Tree, edits: Sequence[FileEdit], config: Config) -> Tree:
    """The tree with the edits made, each on the result of those before it. Raises `BadEdit`."""
    for number, edit in enumerate(edits, 1):
        try:
            if why := why_out_of_bounds(edit.file, tree, config):
                raise BadEdit(why)
            content = _edited(tree, edit, config)
        except BadEdit as error:
            raise BadEdit(f"Edit {number}: {edit.file!r} {error}.") from error
        tree = tree.changed({edit.file: None if content is None else tree.entry_for(edit.file, content)})
    return tree


def _edited(tree: Tree, edit: FileEdit, config: Config) -> bytes | None:
    old, new = edit.old.encode(), edit.new.encode()
    if b"\0" in new:
        raise BadEdit("would get a null character")
    if edit.file not in tree:
        if edit.delete or old:
            raise BadEdit("does not exist. To create it, leave `old` empty")
        return new
    content = tree.read(edit.file)
    if content is None or is_secret(edit.file, config, [content]):
        raise BadEdit("is secret, or absent from this clone")
    if edit.delete:
        return None
    if is_opaque(content):
        raise BadEdit("is not text")
    ending = b"\r\n" if 2 * content.count(b"\r\n") > content.count(b"\n") else b"\n"
    if ending == b"\r\n":
        old, new = (text.replace(b"\r\n", b"\n").replace(b"\n", ending) for text in (old, new))
    if not old:
        is_unended = content and not content.endswith(b"\n")
        return content + ending + new if is_unended else content + new
    if old not in content:
        raise BadEdit("does not hold `old`. Copy it verbatim from the file as you are shown it")
    if content.find(old) != content.rfind(old):
        raise BadEdit("holds `old` more than once. Give more of the lines around it")
    return content.replace(old, new)

"""Commit a change that is no merge, beside whatever else the user has staged or edited."""

from recuse.core.errors import BadInput, RecuseError, RolledBack
from recuse.core.phrases import listed
from recuse.git.checkout import Checkout, Position
from recuse.git.trees import Tree, difference
from recuse.git.writer import git_dir
from recuse.git.writer.index import Index

_COMMITTING = "RECUSE_COMMITTING"  # names the old and the new tree while `commit_change` is at work


def commit_change(
    checkout: Checkout, old: Tree, new: Tree, message: str, snapshot: str, seen: Position
) -> None:
    """Commit `new` on HEAD, whose tree is `old`, through the user's hooks. On failure all is put back.

    What else is staged or edited stays so, and is first saved as the ref `snapshot`.
    """
    repo, index = checkout.repo, Index(checkout)
    head, paths = seen.head, old.differing(new)
    checkout.require_at(seen)
    files = old.relative(checkout.capture(also=paths))
    staged = old.relative(checkout.capture_staged())
    _require_room(checkout, old, new, files, staged)
    index.require_free()
    if head and (files != old or staged != old):
        git_dir.save_snapshot(
            checkout, snapshot, files.write(), "The work tree before `recuse work` committed"
        )
    with checkout.index_copy() as before, checkout.index_copy() as env:
        checkout.set_entries({p: files.get(p) for p in paths if files.get(p) != staged.get(p)}, env)
        index.refresh(env)
        index.require_switch(old.write(), new.write(), env)
        git_dir.write(repo, {_COMMITTING: f"{old.write()} {new.write()}".encode()})
        is_written = False
        try:
            with index.locked():
                checkout.require_at(seen)
                is_written = True
                index.switch(old.write(), new.write(), env)
                index.install(env)
            index.stage(new.write(), env)  # so that the commit and its hooks get nothing else
            command = ("commit", "--quiet", "--cleanup=whitespace", "--file=-")
            repo.run(*command, stdin=message.encode(errors="replace"), env=env)
            if difference(repo, new.write(), made := git_dir.child_of(repo, head)):
                git_dir.move_head(repo, made, head, "recuse: a hook changed the work")
                raise RecuseError("A commit hook changed the files after they were approved.")
        except (RecuseError, OSError, KeyboardInterrupt) as error:
            if is_written and (repo.find("HEAD"), repo.branch()) == (head, seen.branch):
                if head:  # hooks may run for long, and the user may have edited or staged meanwhile
                    held = checkout.verbatim(old.relative(checkout.capture()), paths).write()
                    git_dir.save_snapshot(
                        checkout, f"{snapshot}-failed", held, "The work tree after a commit failed"
                    )
                index.force(new.write(), old.changed({p: files.get(p) for p in paths}).write(), env)
                index.install(before)
            git_dir.write(repo, {_COMMITTING: None})
            if isinstance(error, KeyboardInterrupt):
                raise
            cure = "Nothing was committed. Fix that and approve again, or reject the work with the reason."
            raise RolledBack(str(error), cure) from error
    git_dir.write(repo, {_COMMITTING: None})


def recover(checkout: Checkout) -> None:
    """Roll back a `commit_change` that was killed before it made its commit."""
    repo = checkout.repo
    if trees := git_dir.read(repo, _COMMITTING):
        old, new = (Tree.load(repo, tree) for tree in trees.decode().split())
        if not difference(repo, old.write(), repo.find("HEAD") or repo.empty_tree):
            _roll_back(checkout, old, new)
        git_dir.write(repo, {_COMMITTING: None})


def _require_room(checkout: Checkout, old: Tree, new: Tree, files: Tree, staged: Tree) -> None:
    """Refuse to overwrite the user's changes. A file that is already as in `new` is not in the way."""
    paths = old.differing(new)
    hit = {p for p in paths for held in (files, staged) if held.get(p) not in (old.get(p), new.get(p))}
    hit.update(
        set(checkout.untracked_in_way_of({p: new[p] for p in paths - old.keys()})) - paths,
        checkout.unmerged(),
    )
    for added in staged.keys() - old.keys():
        hit.update(added for path in paths if path.startswith(f"{added}/") or added.startswith(f"{path}/"))
    if hit:
        raise BadInput(
            f"The commit would overwrite uncommitted changes in:{listed(sorted(hit))}",
            "Commit, stash or move them, and approve again.",
        )


def _roll_back(checkout: Checkout, old: Tree, new: Tree) -> None:
    """Undo the part of a change that was written. A file that has been edited since stays as it is."""
    index = Index(checkout)
    index.require_free()
    paths = old.differing(new)
    files = old.relative(checkout.capture(also=paths))
    staged = old.relative(checkout.capture_staged())
    written = {
        path: old.get(path)
        for path in paths
        if any((tree.read(path) or b"").startswith(files.read(path) or b"") for tree in (old, new))
    }
    with checkout.index_copy() as only, checkout.index_copy() as env:
        index.force(files.write(), files.changed(written).write(), only)
        checkout.set_entries({p: old.get(p) for p in paths if staged.get(p) == new.get(p)}, env)
        index.refresh(env)
        index.install(env)

"""A merge in the user's checkout, between the commands that work on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from recuse.core.adaptations import ADAPTED_TRAILER
from recuse.core.decisions import EDITS_TRAILER, TRAILER, UPSTREAM_TRAILER, confirmed, to_trailers
from recuse.core.entries import Changes
from recuse.core.errors import BadInput, RolledBack
from recuse.core.phrases import listed, some
from recuse.core.report import Report
from recuse.core.shell import command
from recuse.git.checkout import Checkout
from recuse.git.history import log
from recuse.git.merge_options import merge_head, merge_options
from recuse.git.repository import Repository
from recuse.git.trees import Tree, difference
from recuse.git.writer import Writer
from recuse.runs.files import timestamp
from recuse.runs.run import MergeRun
from recuse.runs.store import Store
from recuse.workflows.common.model_results import TO_ANSWER


class Session:
    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.checkout = Checkout(repo)
        self.writer = Writer(self.checkout)
        self.store = Store(repo)

    @classmethod
    @contextmanager
    def locked(cls, repo: Repository) -> Iterator["Session"]:
        session = cls(repo)
        with session.store.lock():
            session.writer.recover()
            yield session

    def is_under_way(self, run: MergeRun) -> bool:
        """A run that was cut off while it wrote, or while it was undone, is under way whatever git shows."""
        if run.state.undoing and self.is_committed(run):
            return True
        is_cut_off = bool(run.state.writing_over or run.state.undoing)
        merging = is_cut_off or self.checkout.merge_heads() == [run.state.commits.theirs]
        return merging and self.repo.find("HEAD") == run.state.commits.ours

    def is_committed(self, run: MergeRun) -> bool:
        """Whether the commit that is checked out is this merge."""
        parents = [commit.parents for commit in log(self.repo, "--no-walk", "HEAD").values()]
        return parents == [list(run.state.parents)] and self.repo.branch() == run.state.branch

    def require_no_operation(self) -> None:
        if operation := self.checkout.operation():
            raise BadInput(
                f"A git {operation} is under way.", f"Finish it, or run `git {operation} --abort`."
            )

    def run(self, pin: bool = False) -> MergeRun:
        """The merge in progress. With `pin`, it no longer matters where their branch has got to."""
        run = self.store.current()
        if run and run.state.undoing and self.is_under_way(run):
            raise BadInput("An undo of this merge was cut off.", "Finish it with `recuse undo`.")
        if run is None or self.is_committed(run):
            raise BadInput("No merge by Recuse is in progress.", "Start one with `recuse merge BRANCH`.")
        if not self.is_under_way(run):
            moved = self.repo.find("HEAD") != run.state.commits.ours
            cause = (
                f"HEAD has moved from {run.state.commits.ours[:7]}"
                if moved
                else "The merge was ended with git"
            )
            raise BadInput(
                f"{cause} since `{command('recuse merge', run.state.name)}` ran.",
                "Start again with `recuse merge`, after `git merge --abort` if git still shows a merge.",
            )
        if pin:
            run = run.with_state(ref="")
        elif run.state.ref and self.repo.find(run.state.ref) != run.state.commits.theirs:
            raise BadInput(
                f"{run.state.name} has moved from {run.state.commits.theirs[:7]} since the merge began.",
                "Finish merging that commit with `recuse resume --pin`, or start again after `recuse undo`.",
            )
        return self._finish_writing(run, run.state.writing_over) if run.state.writing_over else run

    def take_in(self, run: MergeRun, ours: Tree, unrelated: bool = True) -> tuple[MergeRun, Tree]:
        """The result as the user has left it, and the run with the conflicts that this closes.

        Without `unrelated`, an edit that is not staged counts only in a file that the merge changes or a finding
        names: it will be staged, and `git merge --abort` erases that. A staged version of an untouched file counts.
        """
        before, unmerged = ours.relative(run.state.tree), self.checkout.unmerged()
        files = before.relative(self.checkout.capture(known=before))
        staged = before.relative(self.checkout.capture_staged()).changed({p: before.get(p) for p in unmerged})
        related = {
            *before.differing(ours),
            *unmerged,
            *run.state.stages,
            *(each.file for each in run.report.findings),
        }
        dirty = [
            path
            for path in sorted(files.differing(staged))
            if path in run.state.dirty
            or files.get(path) == before.get(path)
            or not (unrelated or path in related)
        ]
        tree = files.changed({path: staged.get(path) for path in dirty})
        closed = [
            conflict.id
            for conflict in run.state.conflicts
            if not conflict.region
            and conflict.path in run.state.unmerged
            and (
                all(path not in unmerged for path in {conflict.path, *conflict.written})
                or any(tree.get(path) != before.get(path) for path in {conflict.path, *conflict.written})
            )
        ]
        return run.with_state(closed=sorted({*run.state.closed, *closed}), dirty=dirty), tree

    def publish(self, run: MergeRun, over: str, commit: bool = False) -> Report:
        """Write the run's result over the tree that the work tree holds."""
        self.writer.require_unmoved()
        self.writer.require_room(over, run.state.tree, run.state.dirty)
        if commit:
            self.repo.user()
        options = merge_options(self.repo, run.state.branch).for_commit if commit else []
        added = {path for path, entry in difference(self.repo, run.state.tree, over).items() if entry is None}
        run = run.with_state(created=sorted(added.union(run.state.created)), message=self._message(run))
        previous = self.store.current()
        previous = previous if previous and previous.id == run.id else None
        if previous:
            run = self._save_edits(run, over, previous.state.tree)
        self.store.save(run.with_state(writing_over=over))
        try:
            self.writer.write(over, run.state.tree, run.state.unmerged, self._described(run))
        except (BadInput, RolledBack):
            self.store.save(previous or run.with_state(abandoned=True))
            raise
        trees = run.state.tree, run.report.suggested_tree, *(each.tree for each in run.state.applied.values())
        self.writer.keep(run.state.commits.base, run.state.commits.theirs, filter(None, trees))
        self.store.save(run)
        if commit and run.report.exit_status == 0:
            made = self.writer.commit(run.state.tree, options)
            return replace(run.report, notes=[*_notes(run), f"Committed as {made[:7]}. Nothing was pushed."])
        return with_next_steps(run)

    def save_work(self, changes: Changes, before: str) -> tuple[str, Tree, Tree]:
        """Keep the work tree under a new ref, before these changes are forced on it.

        Returns the ref, the files as git would stage them, and the files as they were saved.
        """
        in_the_way = self.checkout.untracked_in_way_of(changes)
        if nested := self.checkout.repositories_around(in_the_way):
            raise BadInput(
                f"This would overwrite files in a submodule or a nested clone:{listed(nested)}",
                f"Move it away first. For a submodule, run `{command('git submodule deinit', nested[0])}`.",
            )
        paths = [*changes, *in_the_way]
        files = Tree.load(self.repo, self.checkout.capture(also=paths))
        ref, saved = f"refs/recuse/saved/{timestamp()}", self.checkout.verbatim(files, paths)
        self.writer.save(ref, saved.write(), f"The work tree before {before}")
        return ref, files, saved

    def _save_edits(self, run: MergeRun, over: str, written: str) -> MergeRun:
        """Keep what the user has edited or staged since the tree `written`.

        It is about to be staged or overwritten, and `git merge --abort` erases what is staged.
        """
        files = Tree.load(self.repo, over)
        last, staged = files.relative(written), files.relative(self.checkout.capture_staged())
        replaced = sorted(staged.differing(last) & staged.differing(files) - self.checkout.unmerged().keys())
        files = self.checkout.verbatim(files, difference(self.repo, over, run.state.tree))
        ref = f"refs/recuse/edits/{timestamp()}"
        if replaced or files != last:
            self.writer.save(ref, files.write(), "Edits by hand during a merge")
        if not replaced:
            return run
        note = (
            f"Edited after `git add`: {some(replaced)}. The edit counts; what was staged is saved as {ref}^2"
        )
        return replace(run, report=replace(run.report, notes=[*run.report.notes, note]))

    def _described(self, run: MergeRun) -> tuple[str, str]:
        return merge_head(self.repo, run.state.name, run.state.commits.theirs), run.state.message

    def _finish_writing(self, run: MergeRun, over: str) -> MergeRun:
        self.writer.require_free_index()
        ref, _, held = self.save_work(
            difference(self.repo, over, run.state.tree), "an interrupted merge was written again"
        )
        if foreign := self._foreign(held.write(), over, run.state.tree):
            note = f"A write was cut off, and done again. What these files held is in {ref}:{listed(foreign)}"
            self.store.save(run := run.with_state(notes=[*run.state.notes, note]))
        self.writer.finish_write(over, run.state.tree, run.state.unmerged, self._described(run))
        run = run.with_state(writing_over=None)
        self.store.save(run)
        return run

    def _foreign(self, held: str, old: str, new: str) -> list[str]:
        """Of the files that differ between two trees, those that `held` has in a third version."""
        edited = {path for path, entry in difference(self.repo, old, held).items() if entry}
        return sorted(edited.intersection(*(difference(self.repo, tree, new) for tree in (old, held))))

    def _message(self, run: MergeRun) -> str:
        """The message as the user may have edited it, with today's decisions for its trailers."""
        message = (self.checkout.merge_heads() and self.writer.message()) or run.state.message
        lines = [
            line
            for line in message.split("\n")
            if not line.startswith((TRAILER, UPSTREAM_TRAILER, ADAPTED_TRAILER, EDITS_TRAILER))
        ]
        trailers = [UPSTREAM_TRAILER + run.state.commits.theirs, *to_trailers(run.report.decisions)]
        if run.state.hand_edits and any(not decision.is_unasked for decision in run.state.decisions):
            trailers.append(EDITS_TRAILER + " ".join(run.state.hand_edits))
        trailers += [adaptation.trailer for adaptation in confirmed(run.state.decisions)]
        return "\n".join(lines).strip() + "\n\n" + "".join(f"{trailer}\n" for trailer in trailers)


def _notes(run: MergeRun) -> list[str]:
    left_out = f"Changes that are no part of the merge until you `git add` them: {some(run.state.dirty)}"
    return [*run.report.notes, left_out] if run.state.dirty else list(run.report.notes)


def with_next_steps(run: MergeRun) -> Report:
    report = run.report
    if report.pending:
        steps = list(TO_ANSWER)
    elif report.blocking:
        steps = [
            "recuse decide  # one at a time; see --help for batches",
            f"recuse resume  # {'to go on' if report.failed else 'after editing by hand'}",
            "recuse undo",
        ]
    else:
        steps = ["recuse resume"] if report.failed else ["git commit  # or: recuse resume --commit"]
    return replace(report, notes=_notes(run), next_steps=steps)

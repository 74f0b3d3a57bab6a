"""A merge in the user's checkout, between the commands that work on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from recuse.core.adaptations import ADAPTED_TRAILER
from recuse.core.decisions import TRAILER, UPSTREAM_TRAILER, confirmed, to_trailers
from recuse.core.errors import BadInput, RolledBack
from recuse.core.report import Report
from recuse.core.words import listed
from recuse.git.checkout import Checkout
from recuse.git.history import log
from recuse.git.repository import Repository
from recuse.git.trees import Tree, difference
from recuse.git.writer import Writer
from recuse.runs.files import timestamp
from recuse.runs.store import Run, Store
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

    def is_under_way(self, run: Run) -> bool:
        """A run that was cut off while it wrote, or while it was undone, is under way whatever git shows."""
        if run.undoing and self.is_committed(run):
            return True
        merging = bool(run.writing_over or run.undoing) or self.checkout.merge_heads() == [run.commits.theirs]
        return merging and self.repo.find("HEAD") == run.commits.ours

    def is_committed(self, run: Run) -> bool:
        """Whether the commit that is checked out is this merge."""
        parents = [commit.parents for commit in log(self.repo, "--no-walk", "HEAD").values()]
        return parents == [[run.commits.ours, run.commits.theirs]] and self.repo.branch() == run.branch

    def require_no_operation(self) -> None:
        if operation := self.checkout.operation():
            raise BadInput(
                f"A git {operation} is under way.", f"Finish it, or run `git {operation} --abort`."
            )

    def run(self, pin: bool = False) -> Run:
        """The merge in progress. With `pin`, it no longer matters where their branch has got to."""
        run = self.store.current()
        if run and run.undoing and self.is_under_way(run):
            raise BadInput("An undo of this merge was cut off.", "Finish it with `recuse undo`.")
        if run is None or self.is_committed(run):
            raise BadInput("No merge by Recuse is in progress.", "Start one with `recuse merge BRANCH`.")
        if not self.is_under_way(run):
            moved = self.repo.find("HEAD") != run.commits.ours
            cause = f"HEAD has moved from {run.commits.ours[:7]}" if moved else "The merge was ended with git"
            raise BadInput(
                f"{cause} since `recuse merge {run.name}` ran.",
                "Start again with `recuse merge`, after `git merge --abort` if git still shows a merge.",
            )
        if pin:
            run = replace(run, ref="")
        elif run.ref and self.repo.find(run.ref) != run.commits.theirs:
            raise BadInput(
                f"{run.name} has moved from {run.commits.theirs[:7]} since the merge began.",
                "Finish merging that commit with `recuse resume --pin`, or start again after `recuse undo`.",
            )
        return self._finish_writing(run, run.writing_over) if run.writing_over else run

    def take_in(self, run: Run, ours: Tree) -> tuple[Run, Tree]:
        """The result as the user has left it, and the run with the conflicts that this closes."""
        before = ours.relative(run.tree)
        tree = before.relative(self.checkout.capture(known=before, skip=run.dirty))
        unmerged = self.checkout.unmerged()
        closed = [
            conflict.id
            for conflict in run.conflicts
            if not conflict.region
            and conflict.path in run.unmerged
            and (conflict.path not in unmerged or tree.get(conflict.path) != before.get(conflict.path))
        ]
        dirty = [path for path in run.dirty if tree.get(path) == before.get(path)]
        return replace(run, closed=sorted({*run.closed, *closed}), dirty=dirty), tree

    def publish(self, run: Run, over: str, commit: bool = False) -> Report:
        """Write the run's result over the tree that the work tree holds."""
        self.writer.require_room(over, run.tree, run.dirty)
        if commit:
            self.repo.user()
        added = {path for path, entry in difference(self.repo, run.tree, over).items() if entry is None}
        run = replace(run, created=sorted(added.union(run.created)), message=self._message(run))
        previous = self.store.current()
        self.store.save(replace(run, writing_over=over))
        try:
            self.writer.write(over, run.tree, run.unmerged, (run.commits.theirs, run.message))
        except (BadInput, RolledBack):
            self.store.save(previous if previous and previous.id == run.id else replace(run, abandoned=True))
            raise
        trees = run.tree, run.report.suggested_tree, *(each.tree for each in run.taken.values())
        self.writer.keep(run.commits.base, filter(None, trees))
        self.store.save(run)
        if commit and run.report.exit_status == 0:
            made = self.writer.commit(run.tree)
            return replace(
                run.report, notes=[*run.report.notes, f"Committed as {made[:7]}. Nothing was pushed."]
            )
        return with_next_steps(run)

    def save_work(self, run: Run, before: str) -> tuple[str, str]:
        """Keep the work tree under a new ref. Returns the ref and the tree."""
        replaced = difference(self.repo, run.tree, run.snapshot)
        in_the_way = self.checkout.untracked_in_way_of(path for path, entry in replaced.items() if entry)
        tree = self.checkout.capture(also=[*run.created, *in_the_way])
        ref = f"refs/recuse/saved/{timestamp()}"
        self.writer.save(ref, tree, f"The work tree before {before}")
        return ref, tree

    def _finish_writing(self, run: Run, over: str) -> Run:
        self.writer.require_free_index()
        ref, held = self.save_work(run, "an interrupted merge was written again")
        if foreign := self._foreign(held, over, run.tree):
            note = f"A write was cut off, and done again. What these files held is in {ref}:{listed(foreign)}"
            self.store.save(run := replace(run, notes=[*run.notes, note]))
        self.writer.finish_write(over, run.tree, run.unmerged, (run.commits.theirs, run.message))
        run = replace(run, writing_over=None)
        self.store.save(run)
        return run

    def _foreign(self, held: str, old: str, new: str) -> list[str]:
        """Of the files that differ between two trees, those that `held` has in a third version."""
        edited = {path for path, entry in difference(self.repo, old, held).items() if entry}
        return sorted(edited.intersection(*(difference(self.repo, tree, new) for tree in (old, held))))

    def _message(self, run: Run) -> str:
        """The message as the user may have edited it, with today's decisions for its trailers."""
        message = (self.checkout.merge_heads() and self.writer.message()) or run.message
        lines = [
            line
            for line in message.split("\n")
            if not line.startswith((TRAILER, UPSTREAM_TRAILER, ADAPTED_TRAILER))
        ]
        trailers = [UPSTREAM_TRAILER + run.commits.theirs, *to_trailers(run.report.decisions)]
        trailers += [adaptation.trailer for adaptation in confirmed(run.decisions)]
        return "\n".join(lines).strip() + "\n\n" + "".join(f"{trailer}\n" for trailer in trailers)


def with_next_steps(run: Run) -> Report:
    report, notes = run.report, list(run.report.notes)
    if left_out := sorted(run.unmerged.keys() & set(run.dirty)):
        notes.append(
            f"Had changes from before the merge, so edits count only after `git add`: {', '.join(left_out)}"
        )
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
    return replace(report, notes=notes, next_steps=steps)

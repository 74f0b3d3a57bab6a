"""Phases 3 and 4: one step of the executor's at a time, each held to its rules by the tools."""

import re
from collections.abc import Iterator

from recuse.core import progress
from recuse.core.errors import RecuseError
from recuse.core.findings import Finding, Severity, fingerprint
from recuse.core.work import Operation
from recuse.court.answers import Objection, Point
from recuse.court.bench import Bench
from recuse.court.dispute import Dispute
from recuse.court.roles.work import BUILDER, STEP_JUDGE
from recuse.court.work import Patch
from recuse.git.trees import Tree
from recuse.report.summary import counted
from recuse.workflows.work import colours
from recuse.workflows.work.desk import Desk
from recuse.workflows.work.edits import Unfit, applied
from recuse.workflows.work.paths import is_harness, is_test
from recuse.workflows.work.site import Site
from recuse.workflows.work.state import Done, Move, Phase, Step, Work
from recuse.workflows.work.suite import MODULE, Outcome, forget_runs
from recuse.workflows.work.tampering import altered, tampering

_CONVENTIONAL = re.compile(r"[a-z]+(\([^()\n]+\))?!?: \S")


def steps_of(work: Work) -> list[Step]:
    if work.operation is Operation.REFINE:
        return [Step(Move.CHARACTERIZE), Step(Move.RESTRUCTURE)]
    is_mvp = work.operation is Operation.MVP
    slices = [task.title for task in work.tasks] if is_mvp and work.size.tier.has_plan else []
    cycles = [Step(move, title) for title in slices or [""] for move in (Move.RED, Move.GREEN, Move.REFACTOR)]
    return [Step(Move.SCAFFOLD)] * is_mvp + cycles


def take_step(site: Site, bench: Bench) -> None:
    work, step = site.work, site.work.todo[0]
    if not bench.has(BUILDER):
        raise RecuseError("No model is chosen for the executor.", "Give one: recuse resume --model SPEC")
    trial = Trial(site, step.move)
    if trouble := trial.trouble():
        forget_runs(site.repo, site.id)
        work.trouble, work.phase = trouble, Phase.GATE_1
        return
    progress.step(f"Asking the executor: {step}")
    desk = Desk(bench, site, step.move)

    def veto(patch: Patch) -> list[Objection]:
        objections = [Objection(each.kind, desk.discreet(each.text)) for each in trial.objections(patch)]
        if not objections:
            desk.show_result(trial.candidate, trial.seen(trial.candidate))
        return objections

    is_judged = step.move is Move.RED or (step.move is Move.GREEN and step.slice)
    dossier = {
        "slice": step.slice,
        "remarks": desk.discreet(step.remarks),
        "failing": desk.discreet(trial.failing()),
    }
    dispute = Dispute(desk, BUILDER, STEP_JUDGE if is_judged else None, dossier, veto)
    dispute.run()
    desk.record(dispute, str(step))
    if dispute.candidate:
        patch = dispute.candidate.value
        tree = applied(trial.current, patch.edits, site.config)
        files = {path: tree.read(path) for path in sorted(trial.current.differing(tree))}
        points = dispute.verdicts[-1].value.against if dispute.verdicts else ()
        doubts = tuple(_doubt(point, step, tree, min(files, default="")) for point in points)
        seen = trial.seen(tree) if files else f"no edit. {patch.summary}"
        work.done.append(Done(step, files, seen, doubts))
        if _CONVENTIONAL.match(patch.message.strip()) and "\0" not in patch.message:
            work.message = patch.message.strip()
    elif step.move in (Move.REFACTOR, Move.REPAIR):  # the work is green without it
        work.done.append(Done(step, {}, "vetoed, and left out"))
    else:
        work.stuck = "\n".join(each.text for each in dispute.vetoes)
        return
    work.take_up(work.todo[1:])


class Trial:
    """The rules of one step. Each compares with the anchor, the last tree that was green."""

    def __init__(self, site: Site, move: Move) -> None:
        self._site, self._move, self._operation = site, move, site.work.operation
        self.current = self.candidate = site.tree
        anchors = {Move.GREEN: site.after(site.work.done[:-1]), Move.REVISE: site.start}
        self._anchor = anchors.get(move, self.current)
        self._needs_red = (
            move in (Move.RED, Move.GREEN, Move.REVISE) and self._operation is not Operation.REFINE
        )

    @property
    def _before(self) -> Outcome:
        before = self._site.suite.on(self._anchor, "the code as it was")
        return Outcome() if before.trouble and self._move is Move.SCAFFOLD else before

    def trouble(self) -> str:
        """Why no step can be judged with this test command."""
        before, command = self._before, self._site.work.test.run
        if before.trouble:
            return f"Before any edit, `{command}` {before.trouble}.\n{before.output[-1000:]}".rstrip()
        if before.failed and not before.passed and all(name.endswith(MODULE) for name in before.failed):
            return (
                f"Before any edit, `{command}` can load no test:\n{colours.described(before.failed)[-1000:]}"
            )
        if before.failed and self._operation is Operation.REFINE:
            return f"`refine` needs passing tests, and these fail:\n{colours.listed(before.failed)}"
        return ""

    def failing(self) -> str:
        """What a green step is to mend."""
        if self._move is not Move.GREEN:
            return ""
        return colours.described(colours.new_failures(self._before, self._red(self.current)))

    def objections(self, patch: Patch) -> list[Objection]:
        """Nothing is run until the edits themselves are in order."""
        try:
            self.candidate = applied(self.current, patch.edits, self._site.config)
        except Unfit as error:
            return [Objection("edit", str(error))]
        return list(self._by_reading(self.candidate)) or list(self._by_running(self.candidate))

    def seen(self, tree: Tree) -> str:
        after = self._site.suite.on(tree, "the result")
        if self._move is Move.RED:
            return colours.listed(colours.new_failures(self._before, after))
        passed = f"{counted(len(after.passed), 'test')} passed" if after.is_listed else "no new failure"
        return passed + f"; {len(after.failed):,} failed, as before this work" * bool(after.failed)

    def _by_reading(self, tree: Tree) -> Iterator[Objection]:
        move, edited = self._move, sorted(self.current.differing(tree))
        if move.needs_edits and not edited:
            yield Objection("edit", f"The {move} step needs an edit, and you made none.")
        if edited and tree == self._site.base:
            yield Objection("edit", "That leaves nothing of the work.")
        for path in edited:
            if is_harness(path, self.current, tree, self._site.work.test.run, move is Move.SCAFFOLD):
                yield Objection(
                    "harness", f"Your edit to {path} could change how the tests are run. None may."
                )
            elif is_test(path) and not move.edits_tests:
                yield Objection("order", f"{path} is a test, and no test may change in the {move} step.")
            elif not is_test(path) and not move.edits_code:
                yield Objection("order", f"{path} is no test, and only tests may change in the {move} step.")
        may_rewrite = self._needs_red and self._operation is Operation.CHANGE
        yield from tampering(self._anchor, tree, may_rewrite)
        if not move.edits_tests:
            for path, name, _ in altered(self.current, tree):
                if not is_test(path):
                    yield Objection(
                        "order", f"`{name}` in {path} is a test, and may not change in this step."
                    )

    def _by_running(self, tree: Tree) -> Iterator[Objection]:
        suite, anchor, before = self._site.suite, self._anchor, self._before
        tests = {path for path in anchor.differing(tree) if is_test(path)}
        red = self._red(tree) if self._needs_red else before
        if self._needs_red and self._move is not Move.GREEN:
            names = [name for _, name, _ in altered(anchor, tree)]
            if found := list(colours.not_red(self._operation, before, red, tests, names)):
                yield from found
                return
        if self._move is Move.RED:
            return
        found = list(colours.not_green(before, red, suite.on(tree, "the result")))
        if tests and not found:
            old = suite.on(
                tree.changed({path: anchor.get(path) for path in tests}), "the result, without the new tests"
            )
            found = list(colours.broken_promises(self._operation, before, red, old))
        yield from found

    def _red(self, tree: Tree) -> Outcome:
        """The new tests on the old code."""
        tests = {path: tree.get(path) for path in self._anchor.differing(tree) if is_test(path)}
        return self._site.suite.on(self._anchor.changed(tests), "the old code, with the new tests")


def _doubt(point: Point, step: Step, tree: Tree, edited: str) -> Finding:
    return Finding(
        id=fingerprint("objection", str(step), point.title, point.evidence),
        rule="objection",
        title=f"The judge maintains, against the {step} step: {point.title}",
        severity=Severity.HIGH,
        file=point.file if point.file in tree else edited,
        line=max(point.line, 1),
        evidence=point.evidence and f"{point.evidence.rstrip()}\n",
        proof=point.proof,
    )

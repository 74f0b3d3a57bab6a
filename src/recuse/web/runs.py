"""What the page may ask about runs."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import lru_cache
from threading import Lock

from recuse.core.decisions import Choice
from recuse.core.errors import BadInput
from recuse.core.questions import NEED_A_REASON, Answer
from recuse.core.sides import Side
from recuse.git.repository import Repository
from recuse.report import line_picks, summary, view
from recuse.report.view import Data, plain
from recuse.runs.answer_journal import Act, Journal, JournalEntry, When
from recuse.runs.files import timestamp
from recuse.runs.store import Store
from recuse.web.action_worker import ActionWorker
from recuse.web.server import Call
from recuse.workflows.browser.run_view import RunView, recent
from recuse.workflows.browser.similar_findings import groups
from recuse.workflows.merge.check_cache import cached_inputs
from recuse.workflows.merge.new_standing_decisions import favoured_sides


@dataclass(frozen=True)
class PostedAnswer:
    """An answer as JSON carries it. Bytes that are not UTF-8 travel as lone surrogates."""

    finding: str
    choice: Choice
    why: str = ""
    text: str | None = None
    over: str | None = None
    shown: tuple[str, ...] = ()
    standing: bool = False

    @property
    def answer(self) -> Answer:
        try:
            text, over = (
                each if each is None else each.encode(errors="surrogateescape")
                for each in (self.text, self.over)
            )
        except UnicodeEncodeError as error:
            raise BadInput("The text holds half a character.") from error
        return Answer(
            self.finding,
            self.choice,
            self.why,
            text,
            over,
            self.shown,
            is_typed=True,
            is_standing=self.standing,
        )


class Runs:
    """The page's calls. In each, `run` is an id, or None for the current run."""

    def __init__(self, repo: Repository, worker: ActionWorker) -> None:
        self._repo, self._worker = repo, worker
        self._store, self._journal = Store(repo), Journal(repo)
        self._views: dict[str | None, tuple[str, RunView]] = {}
        self._inputs = lru_cache(1)(cached_inputs)  # for one thread at a time: that which is previewing
        self._reading, self._previewing = Lock(), Lock()

    @property
    def calls(self) -> dict[str, Call]:
        calls: list[Call] = [self.state, self.detail, self.preview, self.post, self.dismiss, self.recent]
        return {call.__name__: call for call in calls}

    def state(self, run: str | None, since: str) -> Data:
        """The actions that wait, and the run's view unless its version is still `since`.

        The journal is read first. An action leaves it after the run is saved, so none is missed by both.
        """
        actions = self._journal.entries()
        if any(not action.error for action in actions):
            self._worker.wake()
        version, run_view = self._load(run)
        for moot in [
            each for each in actions if each.error and each.run == run_view.id and run_view.is_ended
        ]:
            self._journal.remove(moot.id)
            actions.remove(moot)
        return {
            "version": version,
            "doing": self._store.doing(),
            "actions": list(map(_action, actions)),
            "view": None if version == since else _view(run_view),
        }

    def detail(self, run: str | None, finding: str, both: bool) -> Data:
        run_view = self._last_view(run)
        with self._previewing if both else nullcontext():
            excerpt = run_view.excerpt(finding, both)
        draft = run_view.draft(finding) if finding in run_view.cases else None
        texts = {"suggestion": excerpt.proposal, **excerpt.both} | {
            side: excerpt.versions[side] if excerpt.versions else None for side in Side
        }
        editable: Data = {
            "draft": _text(draft),
            "texts": {choice: _text(text) for choice, text in texts.items()},
        }
        conflict = run_view.cases[finding].question.conflict if finding in run_view.cases else None
        editable["picks"] = (
            line_picks.offered(excerpt.versions) if conflict and conflict.region and excerpt.versions else []
        )
        editable["ported"] = conflict and conflict.ported_side
        return view.detail(run_view.report, run_view.finding(finding), excerpt) | editable

    def preview(self, run: str | None, reply: PostedAnswer) -> Data:
        with self._previewing:
            waiting = self._journal.waiting()  # first, as in `state`
            return view.preview(self._load(run)[1].preview(reply.answer, waiting))

    def post(self, run: str, act: Act, when: When, replies: list[PostedAnswer], seen: dict[str, str]) -> None:
        answers = tuple(reply.answer for reply in replies)
        self._journal.add(
            JournalEntry(id=timestamp(), run=run, act=act, when=when, answers=answers, seen=seen)
        )
        self._worker.wake()

    def dismiss(self, action: str, retry: bool) -> None:
        """Drop an action that was refused, or try it again."""
        entries = self._journal.entries()
        is_pin = any(
            each.id == action and each.needs_pin for each in entries
        )  # which holds for all that need it
        for each in entries:
            if each.error and retry and (each.id == action or (is_pin and each.needs_pin)):
                self._journal.add(replace(each, error="", allow=each.unconfirmed, unconfirmed=()))
            elif each.id == action and each.error:
                self._journal.remove(each.id)

    def recent(self) -> object:
        return plain(
            [
                {"id": id, "kind": kind, "title": report.title, "summary": summary.verdict(report)}
                | {"verdict": view.verdict(report)}
                for id, (kind, report) in recent(self._repo).items()
            ]
        )

    def _last_view(self, run: str | None) -> RunView:
        """The view of the run that the page was last sent."""
        return (self._views.get(run) or self._load(run))[1]

    def _load(self, run: str | None) -> tuple[str, RunView]:
        """The store's version and the run's view. While another command writes the run, these stay as they were."""
        with self._reading:
            version, known = self._store.version(), self._views.get(run)
            if known is None or known[0] != version:
                run_view = RunView(self._repo, run, self._inputs)
                if not (known and run_view.is_half_written and self._store.doing()):
                    self._views[run] = version, run_view
            return self._views[run]


def _view(run_view: RunView) -> Data:
    data = view.of(run_view.report)
    alike = groups([case.question for case in run_view.cases.values() if not case.decision])
    answered = {id for case in run_view.cases.values() if case.decision for id in case.decision.waives}
    findings = (*run_view.report.queue, *run_view.report.advisory)
    items = {  # one for each finding, since an answer holds for all the merges of an audit that have it
        finding.id: item | {"id": finding.id}
        for finding, item in zip(findings, data["items"], strict=True)
        if finding.id in run_view.cases or finding.id not in answered
    }
    for id, case in run_view.cases.items():
        items[id] = view.item(case.question.finding) | {
            "id": id,
            "state": "decided" if case.decision else "open",
            "decision": case.decision and view.decision(case.decision),
            "earlier": case.earlier and view.decision(case.earlier),
            "choices": case.question.choices,
            "standing": favoured_sides(case.question) if run_view.run else {},
            "offer": case.offer,
            "stamp": case.stamp,
            "group": alike[id]._asdict() if id in alike else None,
        }
    about = {"run": run_view.id, "kind": run_view.kind, "stage": run_view.stage, "reasoned": NEED_A_REASON}
    about["gitContinue"] = run_view.run.state.git_continue if run_view.run else ""
    return data | dict(plain(about | {"items": list(items.values())}))


def _action(action: JournalEntry) -> Data:
    replies = [
        {"finding": each.finding, "choice": each.choice, "why": each.why}
        | {"text": _text(each.text), "over": _text(each.over)}
        for each in action.answers
    ]
    names = ("id", "run", "act", "when", "seen", "error", "needs_pin", "unconfirmed")
    return dict(plain({name: getattr(action, name) for name in names})) | {"replies": replies}


def _text(content: bytes | None) -> str | None:
    return None if content is None else content.decode(errors="surrogateescape")

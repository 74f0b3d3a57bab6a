"""The prompts of `recuse work`. What stays the same from step to step comes first."""

from collections.abc import Iterator

from recuse.court.fence import fenced, numbered, section
from recuse.court.role_access import RoleView
from recuse.court.roles.sections import to_critic, to_proposer


def planner(view: RoleView) -> Iterator[str]:
    yield from _request(view)
    yield from _repository(view)
    yield section("The tasks so far:", "plan", numbered(view.tasks or view.plan))
    yield from _instruction(view)
    yield from to_proposer(view)


def plan_judge(view: RoleView) -> Iterator[str]:
    yield from _request(view)
    yield section("The files of the repository:", "listing", view.listing)
    yield from _files(view)
    yield section("What can be reused:", "reuse", "\n".join(view.reuse))
    yield f"The plan:\n{fenced('plan', numbered(view.tasks))}"
    yield section("Its summary:", "summary", view.summary)
    yield from to_critic(view)


def executor(view: RoleView) -> Iterator[str]:
    yield from _request(view)
    yield from _repository(view)
    yield from _plan(view)
    yield section("The commit message so far:", "message", view.draft)
    yield section("The tests that fail now:", "failing", view.failing)
    yield section("What the review found:", "review", view.remarks)
    yield from _instruction(view)
    yield section("Your last answer, of which nothing was kept:", "edits", numbered(view.edits))
    yield from to_proposer(view)


def judge(view: RoleView) -> Iterator[str]:
    yield from _request(view)
    yield from _files(view)
    yield from _plan(view)
    yield f"The step that you judge, as a diff:\n{fenced('result', view.result)}"
    yield section("What the tests showed after it:", "seen", view.seen)
    yield from to_critic(view)


def _repository(view: RoleView) -> Iterator[str]:
    yield section("The files of the repository:", "listing", view.listing)
    yield section("The test command:", "command", view.command)
    yield from _files(view)
    yield section("Where words occur:", "hits", view.hits)
    yield section("What can be reused:", "reuse", "\n".join(view.reuse))


def _files(view: RoleView) -> Iterator[str]:
    for heading, text in view.files:
        yield f"{fenced('path', heading)}\n{fenced('file', text)}"
    yield section("The work so far, which the files above include:", "diff", view.diff)


def _request(view: RoleView) -> Iterator[str]:
    yield f"What the person asks for. The operation is `{view.operation}`:\n{fenced('request', view.request)}"
    yield section("The request, restated:", "restated", view.restated)
    yield section("Why the person rejected earlier attempts. Meet each:", "feedback", numbered(view.feedback))


def _plan(view: RoleView) -> Iterator[str]:
    yield section("The plan that the person approved:", "plan", numbered(view.plan))
    yield section("The one slice of it that is being built:", "slice", view.slice)


def _instruction(view: RoleView) -> Iterator[str]:
    yield view.instruction.rstrip()
    yield f"Looks left: {view.looks}." if view.looks else "No look is left: give your whole answer now."

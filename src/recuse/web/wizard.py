"""What the page may ask in order to set Recuse up."""

from collections.abc import Callable

from recuse.core.config import FILE
from recuse.core.report import Report
from recuse.git.repository import Repository
from recuse.models.settings import settings_file
from recuse.report.view import plain
from recuse.web.server import Call
from recuse.workflows.setup import wizard
from recuse.workflows.setup.survey import survey
from recuse.workflows.setup.wizard import Choices


class Wizard:
    def __init__(self, repo: Repository, upstream: str | None, saved: Callable[[Report], None]) -> None:
        self._repo, self._upstream, self._saved = repo, upstream, saved

    @property
    def calls(self) -> dict[str, Call]:
        calls: list[Call] = [self.survey, self.project, self.models, self.trial, self.save]
        return {call.__name__: call for call in calls}

    def survey(self) -> object:
        return plain(survey(self._repo, self._upstream))

    def project(self, choices: Choices) -> object:
        return plain({"file": FILE, "text": wizard.project_text(self._repo, choices)})

    def models(self, choices: Choices) -> object:
        sent = {"sent": wizard.sent(choices), "never": wizard.NEVER_SENT}
        return plain({"file": str(settings_file()), "text": wizard.own_text(choices), **sent})

    def trial(self, choices: Choices) -> object:
        return plain(list(wizard.trial(choices)))

    def save(self, choices: Choices) -> object:
        report = wizard.save(self._repo, choices)
        self._saved(report)
        return plain({"title": report.title, "notes": report.notes, "steps": report.next_steps})

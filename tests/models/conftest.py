from dataclasses import dataclass

import pytest

from recuse.core.model_log import ModelOptions
from recuse.models.client import Client, ModelRequest
from recuse.models.settings import select_models


@dataclass(frozen=True)
class Greeting:
    word: str
    times: int = 1


class Asker:
    """One command's client. All of a test's clients share one record."""

    def __init__(self, folder, *models, **options):
        self.record = folder / "record"
        self.client = Client(select_models(ModelOptions(models, **options)), self.record, folder / "handoff")

    def __call__(self, prompt="Greet me.", **more):
        return self.client.ask(ModelRequest("executor", "Be polite.", prompt, Greeting, **more))

    @property
    def recorded(self):
        return "".join(file.read_text() for file in self.record.iterdir())


@pytest.fixture
def asker(tmp_path):
    return lambda *models, **options: Asker(tmp_path, *models, **options)

import pytest
from crews import FIX, PROJECT, Crew


@pytest.fixture
def crew(fork, actor):
    fork.commit(PROJECT, "Start")
    return Crew(fork, actor).script(**FIX)

import pytest
from support.work_project import FIX, PROJECT, Crew


@pytest.fixture
def crew(fork, scripted_model):
    fork.commit(PROJECT, "Start")
    return Crew(fork, scripted_model).script(**FIX)

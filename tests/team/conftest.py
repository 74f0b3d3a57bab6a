import pytest
from support.repositories import Fork


@pytest.fixture
def clone_of(tmp_path):
    def make(fork, name="clone"):
        fork.git("clone", "-q", "--no-local", ".", str(tmp_path / name))
        return Fork(tmp_path / name)

    return make

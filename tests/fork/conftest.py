import pytest


def config(limit):
    return {"config.py": f"def parse(text):\n    limit = {limit}\n    return text[:limit]\n"}


@pytest.fixture
def behind(fork):
    """Upstream has three commits, of which the second affects the fork's patch."""
    fork.start(config(10) | {"notes": "0\n"})
    fork.commit({"notes": "1\n"}, "Notes 1")
    fork.commit(config(20), "Limit 20")
    fork.commit({"notes": "2\n"}, "Notes 2")
    fork.commit(config(500), "Raise the limit", on="main")
    return fork

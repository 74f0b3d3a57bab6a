"""The size of a real diff."""

from support.work_project import CART, PROJECT

from recuse.core.config import Config
from recuse.git.repository import Repository
from recuse.git.trees import Tree
from recuse.workflows.work.sizing import measured


def test_each_signal_of_a_diff(fork):
    head = fork.commit(PROJECT)
    with Repository(fork.root) as repo:
        base = Tree.load(repo, head)
        for files, tier, reason in [
            ({"cart.py": CART + "x = 1\n", "tests/test_more.py": "y = 1\n" * 99}, "trivial", "a few lines"),
            ({"cart.py": CART + "x = 1\n" * 11}, "small", "11 lines"),
            (
                {"cart.py": CART.replace("count(prices)", "count(prices, gifts)")},
                "standard",
                "public `count`",
            ),
            ({"cart.py": CART + "subprocess.run(x, shell=True)\n"}, "standard", "security"),
            ({"cart.proto": "message Cart {}\n"}, "standard", "contract"),
            ({"requirements.txt": "numpy\n"}, "large", "dependencies"),
        ]:
            tree = base.changed({path: base.entry_for(path, text.encode()) for path, text in files.items()})
            size = measured(base, tree, Config())
            assert size.tier == tier and reason in size.reason

"""A small fork in which chance decides what each side did."""

NAMES = ["a.py", "b.py", "c.py", "d.py"]


def function(name, limit=1, rate=2, calls="len"):
    return (
        f"def {name}(rows):\n    limit_of_{name} = {limit}\n    first_of_{name} = {calls}(rows)\n"
        f"    second_of_{name} = sorted(rows)\n    third_of_{name} = reversed(rows)\n"
        f"    rate_of_{name} = {rate}\n    return limit_of_{name} * rate_of_{name}\n\n\n"
    )


def random_fork(fork, chance):
    """Each function is edited, moved, copied, renamed or left alone by each side."""
    base, ours, theirs = (dict.fromkeys(NAMES, "") for _ in range(3))
    for number in range(12):
        name, home, away = f"load_{number}", NAMES[number % 4], chance.choice(NAMES)
        base[home] += function(name)
        ours[home] += function(
            name, chance.choice([1, 7, 7]), calls=chance.choice(["len", f"load_{number % 4}"])
        )
        match chance.choice(["edit", "clash", "move", "copy", "rename"]):
            case "edit":
                theirs[home] += function(name, rate=9)
            case "clash":
                theirs[home] += function(name, 8)
            case "move":
                theirs[away] += function(name)
            case "copy":
                theirs[home] += function(name)
                theirs[away] += function(name).replace("def load", "def copy")
            case "rename":
                theirs[home] += function(name).replace("def load", "def read")
    fork.diverge(base, ours, theirs)
    return base, ours, theirs

"""A module with three values, each far enough from the others to be a conflict of its own."""


def module(a=0, b=0, c=0):
    padding = "".join(f"    step_{n}()\n" for n in range(5))
    return "\n\n".join(
        f"def {name}():\n    limit_{name} = {it}\n{padding}"
        for name, it in zip("abc", (a, b, c), strict=True)
    )


def three_conflicts(fork, **others):
    """Ours has 1 for each value, and theirs 2. Each other file is given as its base, ours and theirs."""
    files = {"m.py": (module(), module(1, 1, 1), module(2, 2, 2))} | others
    return fork.diverge(*({name: texts[n] for name, texts in files.items()} for n in range(3)))


def decide(fork, *words):
    return fork.json("decide", *words, "--scripted")


def open_ids(fork):
    return [each["id"] for each in sorted(fork.json("status").report["blocking"], key=lambda it: it["line"])]

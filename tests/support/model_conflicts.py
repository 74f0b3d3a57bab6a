"""Merges with conflicts that no rule settles, and scripts for the models that take them."""

TEMPLATE = """\
import math


def total(order):
    amount = sum(order.prices)
    amount = math.fabs(amount)
{}    return amount


def count(order):
    return len(order.prices)
"""

# Both sides added a statement, and only a reader can tell which comes first.
TAX, DISCOUNT = "    amount *= order.tax_rate\n", "    amount -= order.discount\n"
BOTH_ADD = "", TAX, DISCOUNT
KEEP_BOTH = 'resolve(part("theirs") + part("ours"))'

# Both sides rewrote one statement, and the result takes new text.
DOUBLED, ROUNDED = "    amount += order.fee * 2\n", "    amount = round(amount + charge(order))\n"
BOTH_REWRITE = "    amount += order.fee\n", DOUBLED, ROUNDED
ADAPTED = "    amount = round(amount + 2 * charge(order))\n"


def declaring(text, fate, now=None, inputs=("ours", "theirs")):
    """The script of an executor that declares all of these sides' lines."""
    edit = f'dict(side=side, fate="{fate}", was=part(side), now={now or text!r}, why="It must.")'
    return f"resolve({text!r}, edits=[{edit} for side in {inputs}])"


ADAPT = declaring(ADAPTED, "adapted")
CONFIRM = "approve(confirmed=[1, 2])"


def diverge(fork, versions=BOTH_ADD, paths=("shop.py",), template=TEMPLATE):
    return fork.diverge(*({path: template.format(text) for path in paths} for text in versions))


def broken_call(fork, *more):
    """The fork calls a function to which upstream added a parameter. `more` is other files, for each version."""
    caller = "from fees import charge\n\n\ndef bill(order):\n    check(order)\n    return {}\n"
    versions = (
        {"fees.py": "def charge(order):\n    return order.fee\n", "bill.py": caller.format("0")},
        {"bill.py": caller.format("charge(order)")},
        {"fees.py": "def charge(order, currency):\n    return order.fee * currency.rate\n"},
    )
    return fork.diverge(*(own | other for own, other in zip(versions, more or [{}] * 3, strict=True)))


def repairing(then=""):
    old, new = "    return charge(order)\n", "    return charge(order, order.currency)\n"
    edit = f"dict(side='ours', fate='adapted', was={old!r}, now={new!r})"
    return f"resolve(part('region').replace({old!r}, {new!r}){then}, edits=[{edit}])"


def models(executor, judge):
    return "--model", f"executor={executor.spec}", "--model", f"judge={judge.spec}"


def merge(fork, executor, judge, *options):
    return fork.json("merge", "upstream", *models(executor, judge), *options)


def endings(outcome):
    return [record["ending"] for record in outcome.report["hearings"]]

from collections import Counter

import msgspec
import pytest

from recuse.core.report import Edit, Outcome
from recuse.core.sides import Side, Versions
from recuse.core.tree_entry import Entry
from recuse.runs.plain_data import from_plain, to_plain


def test_a_value_comes_back_with_its_types():
    value = {
        (Side.OURS, "caf\udce9"): [Edit("é", Side.THEIRS, Outcome.LOST), Entry("100644", "ab")],
        b"\xff": Versions({1}, frozenset([range(3, 3)]), (None, True, 0.5, ["list"])),
    }
    stored = msgspec.msgpack.encode(to_plain(value))
    assert repr(from_plain(msgspec.msgpack.decode(stored))) == repr(value)


@pytest.mark.parametrize("value", [len, Side, Counter("a"), object()])
def test_other_values_are_refused(value):
    with pytest.raises(TypeError):
        to_plain([value])


@pytest.mark.parametrize(
    "name", ["builtins:print", "core.memo:digest", "core.memo:Memo", "core.report:StrEnum", "runs.run:Run"]
)
def test_only_declared_plain_types_are_built(name):
    with pytest.raises(TypeError, match="not plain data"):
        from_plain([name, "text"])

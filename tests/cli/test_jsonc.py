"""An entry can be added to JSON however it is laid out, and nothing else is lost."""

import json

from hypothesis import given
from hypothesis import strategies as st

from tephra.text import jsonc

GAPS = st.sampled_from(["", " ", "\n", "\r\n\t", ' // a, "}\n', "/* ] \n */", "\n//\n  "])
STRINGS = st.text('a/*"\\,}] \né', max_size=5)
VALUES = st.recursive(
    st.none() | st.integers() | STRINGS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(STRINGS, inner, max_size=3),
    max_leaves=6,
)


def written(value, draw):
    if isinstance(value, dict):
        items = [f"{written(key, draw)}:{written(one, draw)}" for key, one in value.items()]
    elif isinstance(value, list):
        items = [written(one, draw) for one in value]
    else:
        return draw(GAPS) + json.dumps(value) + draw(GAPS)
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    trailing = "," if items and draw(st.booleans()) else ""
    return draw(GAPS) + opening + ",".join(items) + trailing + draw(GAPS) + closing + draw(GAPS)


@given(
    st.dictionaries(STRINGS, VALUES, max_size=3), st.lists(VALUES, max_size=2), VALUES, st.data()
)
def test_adding_only_inserts(table, items, new, data):
    before = written({"table": table, "items": items}, data.draw)
    after = jsonc.put(jsonc.put(before, ("table", "new"), new), ("items", len(items)), new)
    assert jsonc.loads(after) == {"table": table | {"new": new}, "items": [*items, new]}
    characters = iter(after)
    assert all(character in characters for character in before)


@given(st.lists(VALUES, min_size=1, max_size=3), st.data())
def test_deleting_takes_only_that_member(items, data):
    index = data.draw(st.integers(0, len(items) - 1))
    table = dict(zip("abc", items, strict=False))
    text = written({"table": table, "items": items}, data.draw)
    text = jsonc.delete(jsonc.delete(text, ("table", "abc"[index])), ("items", index))
    del table["abc"[index]], items[index]
    assert jsonc.loads(text) == {"table": table, "items": items}

"""The laws of the change algebra, against plain string splicing."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tephra.text.change import Change, Collision, Edit, Side, Span
from tests.unit.strategies import changes, spliced, strings


@given(strings, st.data())
def test_a_change_and_its_inverse_cancel(text, data):
    change = data.draw(changes(text))
    assert spliced(spliced(text, change), change.invert()) == text
    assert not change.compose(change.invert())


@settings(max_examples=400)
@given(strings, st.data())
def test_a_composition_does_what_its_parts_do(text, data):
    steps, now = [], text
    for _ in range(data.draw(st.integers(1, 5))):
        steps.append(data.draw(changes(now)))
        now = spliced(now, steps[-1])
    assert spliced(text, Change.compose_all(steps)) == now


@given(strings, st.lists(st.sampled_from("ab\n\b<"), max_size=30))
def test_keystrokes_compose_to_what_was_typed(text, keys):
    """Backspace is `\\b`, and `<` moves the cursor left."""
    steps, now, cursor = [], text, len(text) // 2
    for key in keys:
        start = max(cursor - 1, 0) if key in "\b<" else cursor
        edit = Edit(start, now[start:cursor] * (key == "\b"), key.strip("\b<"))
        steps.append(Change.of([edit]))
        now, cursor = spliced(now, steps[-1]), start + len(edit.new)
    typed = Change.compose_all(steps)
    assert (spliced(text, typed), spliced(now, typed.invert())) == (now, text)


def test_steady_typing_is_one_edit_and_takes_no_composing(monkeypatch):
    monkeypatch.delattr(Change, "compose")
    keys = [Change.of([Edit(7 + n, "", "k")]) for n in range(1_000)]
    assert Change.compose_all(keys).edits == (Edit(7, "", "k" * 1_000),)


@settings(max_examples=300)
@given(strings, st.data())
def test_two_changes_carried_over_each_other_agree(text, data):
    ours, theirs = data.draw(changes(text)), data.draw(changes(text))
    ours = ours.without_overlaps(theirs)
    assume(theirs.without_overlaps(ours) == theirs)
    assert spliced(spliced(text, theirs), ours.map(theirs, Side.LEFT)) == spliced(
        spliced(text, ours), theirs.map(ours, Side.RIGHT)
    )


@pytest.mark.parametrize(
    ("edit", "span", "side", "carried"),
    [
        (Edit(2, "", "xx"), (2, 2), Side.LEFT, (2, 2)),
        (Edit(2, "", "xx"), (2, 2), Side.RIGHT, (4, 4)),
        (Edit(2, "", "xx"), (2, 5), Side.LEFT, (4, 7)),
        (Edit(5, "", "xx"), (2, 5), Side.RIGHT, (2, 5)),
        (Edit(0, "ab", ""), (2, 2), Side.LEFT, (0, 0)),
        (Edit(2, "cd", "x"), (2, 2), Side.RIGHT, (2, 2)),
    ],
)
def test_an_edit_that_only_borders_a_span_leaves_it_whole(edit, span, side, carried):
    assert Change.of([edit]).map_span(Span(*span), side) == carried


@pytest.mark.parametrize(
    ("edit", "span"), [(Edit(3, "", "x"), (2, 5)), (Edit(1, "bc", ""), (2, 2))]
)
def test_an_edit_inside_a_span_or_around_a_point_collides(edit, span):
    with pytest.raises(Collision):
        Change.of([edit]).map_span(Span(*span))

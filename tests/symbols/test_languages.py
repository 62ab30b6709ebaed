"""Every definition of every sample, moved to every kind of place."""

from itertools import permutations

import pytest

from tests.symbols.samples import SAMPLES

BOXED = [sample for sample in SAMPLES if sample.box]


def each(samples):
    return pytest.mark.parametrize("sample", samples, ids=lambda sample: sample.suffix)


@pytest.fixture(params=["\n", "\r\n"], ids=["LF", "CRLF"])
def moved(request, scene, call, sample):
    """Moves from a fresh file a, perhaps to b, and returns both. Neither may stop parsing."""
    a, b = (f"{name}.{sample.suffix}" for name in "ab")

    def move(names, *, into=None, **to):
        scene.write(a, sample.file().replace("\n", request.param))
        (scene.root / b).unlink(missing_ok=True)
        if into:
            scene.write(b, into.replace("\n", request.param))
        to |= {} if into is None else {"file": b}
        ranges = [name if isinstance(name, dict) else {"symbol": name} for name in names]
        notes = call("move", file=a, ranges=ranges, to=to, create=True)["notes"]
        assert [note for note in notes if not note.startswith("Stack left behind")] == []
        texts = []
        for name in [a] if into is None else [a, b]:
            assert "[Syntax error" not in call("read", file=name, outline=True)
            text = scene.text(name)
            assert text.count("\n") == text.count(request.param)
            texts.append(text.replace("\r\n", "\n"))
        return texts

    return move


def without(pieces, *names):
    return [text for name, text in pieces.items() if name not in names]


def beside(pieces, name, other, side, text=None):
    order = [one for one in pieces if one != name]
    order.insert(order.index(other) + (side == "after_symbol"), name)
    return [pieces.get(one, text) for one in order]


@each(SAMPLES)
@pytest.mark.parametrize("side", ["before_symbol", "after_symbol"])
def test_within_a_file(moved, sample, side):
    for name, other in permutations(sample.tops, 2):
        expected = sample.file(beside(sample.tops, name, other, side))
        assert moved([name], **{side: other}) == [expected], (name, other)


@each(SAMPLES)
def test_to_a_new_file(moved, sample):
    for name, text in sample.tops.items():
        assert moved([name], into="", at="end") == [sample.file(without(sample.tops, name)), text]


@each(SAMPLES)
@pytest.mark.parametrize("at", ["start", "end"])
def test_several_across_files(moved, sample, at):
    other = sample.file()
    if (sample.suffix, at) == ("toml", "start"):
        # A table above a root key would take that key in, which is refused.
        other = "[other]\nx = 1\n"
    for names in permutations(sample.tops, 2):
        texts = [sample.tops[name] for name in names]
        expected = sample.join(*texts, other) if at == "start" else sample.join(other, *texts)
        left = sample.file(without(sample.tops, *names))
        assert moved(names, into=other, at=at) == [left, expected], names


@each(SAMPLES)
def test_a_run_of_definitions(moved, sample):
    first, *_, last = sample.tops
    texts = moved([{"symbol": first, "end_symbol": last}], into="", at="start")
    assert texts == [sample.file([]), sample.join(*sample.tops.values())]


@each(BOXED)
@pytest.mark.parametrize("side", ["before_symbol", "after_symbol"])
def test_within_a_class(moved, sample, side):
    for name, other in permutations(sample.members, 2):
        expected = sample.file(members=beside(sample.members, name, other, side))
        assert moved([f"{sample.box}.{name}"], **{side: other}) == [expected], (name, other)


@each(BOXED)
def test_from_one_class_to_another(moved, sample):
    for name, other in permutations(sample.members, 2):
        into = sample.boxed(sample.members[other])
        assert moved([name], into=into, after_symbol=other, indent="auto") == [
            sample.file(members=without(sample.members, name)),
            sample.boxed(sample.members[other], sample.members[name]),
        ]


@each([sample for sample in BOXED if sample.portable])
def test_out_of_a_class(moved, sample):
    for name, text in sample.members.items():
        left = sample.file(members=without(sample.members, name))
        assert moved([name], at="end", indent="auto") == [sample.join(left, text)]
        assert moved([name], into="", at="end", indent=0) == [left, text]


@each([sample for sample in BOXED if sample.portable])
@pytest.mark.parametrize("side", ["before_symbol", "after_symbol"])
def test_into_a_class(moved, sample, side):
    name, text = next(iter(sample.tops.items()))
    for member in sample.members:
        members = beside(sample.members, name, member, side, text)
        expected = sample.file(without(sample.tops, name), members)
        assert moved([name], indent="auto", **{side: member}) == [expected]


@each(SAMPLES)
def test_cut_then_paste_is_a_move(scene, call, sample):
    file = f"a.{sample.suffix}"
    for name, other in permutations(sample.tops, 2):
        scene.write(file, sample.file())
        call("cut", file=file, ranges=[{"symbol": name}])
        assert call("peek", slot="default")["text"] == sample.tops[name]
        assert scene.text(file) == sample.file(without(sample.tops, name))
        call("paste", file=file, targets=[{"after_symbol": other}])
        assert scene.text(file) == sample.file(beside(sample.tops, name, other, "after_symbol"))
        call("undo")
        call("undo")
        assert scene.text(file) == sample.file()

"""What is worked out with most of a file folded away is what the whole file would give."""

import math
import random

import pytest

from tephra.errors import TephraError
from tephra.syntax import long_file_lookup, partial_parse, trees
from tephra.syntax.addresses import BesideSymbol, SymbolRange
from tephra.syntax.check import new_error_line
from tephra.syntax.languages import language_of
from tephra.syntax.outline_entries import lines_of
from tephra.syntax.sibling_boundaries import is_sound, seams_of
from tephra.syntax.symbol_index import outline_of
from tephra.text.change import Change, Edit, Span
from tephra.text.text import Text
from tests.symbols.samples import SAMPLES

CODE = [one for one in SAMPLES if language_of(f"a.{one.suffix}").is_code]
ASSIGNMENTS = [f"value_{n} = compute({n}, 'é')\n" for n in range(300)]
SHAPES = {
    "statements": "".join(ASSIGNMENTS),
    "a function": "def f():\n" + "".join(f"    {line}" for line in ASSIGNMENTS),
    "a class": "class A:\n" + "".join(f"    def f{n}(self):\n        pass\n\n" for n in range(300)),
    "a table": "TABLE = {\n" + "".join(f"    'key {n}': {n},\n" for n in range(300)) + "}\n",
}


def long_file(sample, copies):
    members = list(sample.members.values()) * copies if sample.box else None
    return Text.of(sample.file(list(sample.tops.values()) * copies, members))


def sound(file, text):
    return is_sound(trees.parse(language_of(file, text), trees.source_of(text)))


@pytest.mark.parametrize("source", SHAPES.values(), ids=SHAPES)
def test_an_edit_leaves_only_its_neighbours_to_parse(source):
    middle = len(source) // 2
    survey = partial_parse.survey_of("shape.py", Text.of(source))
    assert len(survey.folded_around("shape.py", [Span(middle, middle)]).text) < 400


@pytest.mark.parametrize("sample", CODE, ids=lambda sample: sample.suffix)
def test_a_survey_stays_true_edit_after_edit(sample):
    file, rng, text = f"edited.{sample.suffix}", random.Random(sample.suffix), long_file(sample, 6)
    survey, kept = partial_parse._first_survey(file, text), 0
    for _ in range(60 if survey else 0):
        edits = []
        for line in rng.sample(range(1, text.lines.count), rng.choice([1, 2])):
            start = text.lines.start(line)
            old = text[start : text.lines.start(line + 1)]
            new = ["", old * 2, f"\n{old}", f"  {old}", f'"""{old}', f"/*{old}", f"*/{old}"]
            edits.append(Edit(start, old, rng.choice(new)))
        change = Change.of(edits)
        if after := survey.after(file, change, text.apply(change)):
            survey, text, kept = after, after.text, kept + 1
            assert sound(file, text)
            assert all(map(text.lines.is_start, survey.seams.offsets))
    assert kept or not sound(file, text)


def test_a_short_table_above_a_gap_is_not_searched_for_seams():
    first = "[a]\nx = 1\ny = 2\n"
    text = Text.of(f"{first}[b]\nx = 1\n")
    assert seams_of("tables.toml", text, [len(first)]).offsets == [0, len(first)]


def test_quotes_on_both_sides_of_a_fold_do_not_hide_what_is_in_it():
    source = "".join([*ASSIGNMENTS[:150], '"""A (string."""\n', *ASSIGNMENTS[150:]])
    assert partial_parse.survey_of("quoted.py", Text.of(source))
    change = Change.of([Edit(0, "", '"""\n'), Edit(len(source), "", '"""\n')])
    assert new_error_line("quoted.py", change, Text.of(source).apply(change))


def test_a_first_survey_in_stretches_finds_the_same_top_level(monkeypatch):
    string = '"""\n' + "not code (\n" * 200 + '"""\n'
    text = Text.of("".join([*ASSIGNMENTS, string, *ASSIGNMENTS]))
    whole = partial_parse._first_survey("whole.py", text).seams
    monkeypatch.setattr(partial_parse, "_STRETCH", 500)
    stretched = partial_parse._first_survey("stretched.py", text).seams
    assert stretched.offsets == whole.offsets and len(set(stretched.parents)) == 1


@pytest.mark.parametrize("sample", CODE, ids=lambda sample: sample.suffix)
def test_a_symbol_has_the_same_lines_with_folds(sample, monkeypatch):
    file, filler = f"named.{sample.suffix}", [next(iter(sample.tops.values()))] * 12
    parts = [one for part in list(sample.tops.values())[1:] for one in (*filler, part)]
    text = Text.of(sample.file([*parts, *filler]))
    names = dict.fromkeys(one.full_name for one in outline_of(file, text).symbols)

    def spans():
        for name in names:
            for look_up in (
                lambda name: SymbolRange(file, name).resolve(text).span,
                lambda name: BesideSymbol(file, name, after=True).resolve(text).span,
                lambda name: lines_of(file, text, [name]),
            ):
                try:
                    yield look_up(name)
                except Exception as refusal:
                    yield repr(refusal)

    expected = list(spans())
    monkeypatch.setattr(long_file_lookup, "_LONG", 0)
    monkeypatch.setattr(long_file_lookup, "_MAX_FOLDINGS", math.inf)
    assert list(spans()) == expected


def test_a_method_that_every_class_has_is_looked_for_in_its_own(scene, call, sent):
    def box(n):
        return f"class Box{n}:\n    def __init__(self):\n        self.n = {n}\n\n\n"

    scene.write("boxes.py", "".join(map(box, range(2_000))) + box(9))
    with pytest.raises(TephraError, match=r"Box9\.__init__@10002"):
        call("copy", file="boxes.py", ranges=[{"symbol": "Box9.__init__"}])
    sent.clear()
    call("copy", file="boxes.py", ranges=[{"symbol": "function Box700.__init__"}])
    assert call("peek", slot="default")["text"] == "    def __init__(self):\n        self.n = 700\n"
    assert 0 < max(sent) < 1_000


def test_attributes_that_run_into_a_fold_stay_with_their_function(monkeypatch):
    monkeypatch.setattr(long_file_lookup, "_LONG", 0)
    head, function = "fn first() {}\n", "#[cfg(any())]\n" * 40 + "fn last() {}\n"
    place = SymbolRange("attributes.rs", "last").resolve(Text.of(head + function))
    assert place.span == (len(head), len(head + function))


def test_a_class_does_not_take_along_a_neighbour_whose_head_has_many_lines(scene, call):
    def source(name, count):
        head = f'[Table]\n[Serializable]\n[Note("{"long " * 25}")]\npublic class {name}\n'
        methods = "".join(f"    void Step{n}() {{ }}\n" for n in range(count))
        return f"{head}    : Base\n{{\n{methods}}}\n"

    first, second = source("First", 3_000), source("Second", 20)
    scene.write("heads.cs", f"{first}\n{second}")
    call("cut", file="heads.cs", ranges=[{"symbol": "Second"}])
    assert call("peek", slot="default")["text"] == second
    assert scene.text("heads.cs") == first


@pytest.mark.parametrize("by_line", [False, True])
def test_a_move_in_a_long_file_sends_little_to_the_parser(scene, call, sent, by_line):
    functions = [f'def f{n}():\n    return """\n{n}"""\n' for n in range(3_000)]
    scene.write("long.py", "\n\n".join(functions))
    call("move", file="long.py", ranges=[{"symbol": "f1"}], to={"before_symbol": "f0"})
    sent.clear()
    to = {"line": 10_001, "expect": "def f2000"} if by_line else {"before_symbol": "f2000"}
    assert call("move", file="long.py", ranges=[{"symbol": "f500"}], to=to)["notes"] == []
    order = [1, 0, *range(2, 500), *range(501, 2_000), 500, *range(2_000, 3_000)]
    assert scene.text("long.py") == "\n\n".join(functions[n] for n in order)
    assert 0 < max(sent) < 1_000


def test_a_text_is_not_folded_anew_for_each_of_very_many_symbols(scene, call, monkeypatch):
    monkeypatch.setattr(long_file_lookup, "_LONG", 0)
    monkeypatch.setattr(long_file_lookup, "_MAX_FOLDINGS", 5)
    folded, fold = [], partial_parse.Survey.folded_around
    monkeypatch.setattr(
        partial_parse.Survey, "folded_around", lambda *job: folded.append(job) or fold(*job)
    )
    functions = [f"def f{n}():\n    return {n}\n" for n in range(100)]
    scene.write("many.py", "\n\n".join(functions))
    odd = [{"symbol": f"f{n}"} for n in range(1, 100, 2)]
    call("move", file="many.py", ranges=odd, to={"file": "odd.py", "at": "end"}, create=True)
    assert scene.text("many.py") == "\n\n".join(functions[::2])
    assert scene.text("odd.py") == "\n\n".join(functions[1::2])
    # Each counts as more than one, by the share of the text that it leaves to parse.
    assert len(folded) == 4


def test_methods_that_stay_are_named_from_all_of_a_long_file(scene, call, monkeypatch):
    monkeypatch.setattr(long_file_lookup, "_LONG", 0)
    functions = "".join(f"func step{n}() {{}}\n\n" for n in range(100))
    scene.write(
        "long.go", f"package a\n\ntype Box struct{{}}\n\n{functions}func (Box) Open() {{}}\n"
    )
    assert call("cut", file="long.go", ranges=[{"symbol": "step50"}])["notes"] == []
    assert "Box.Open" in call("cut", file="long.go", ranges=[{"symbol": "Box"}])["notes"][0]

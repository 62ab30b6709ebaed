"""An edit by heading in a long Markdown file gives the same with folds as without."""

import math
from random import Random

import pytest

from tephra.errors import TephraError
from tephra.syntax import long_file_lookup, partial_parse
from tephra.syntax.symbol_index import outline_of
from tephra.text.text import Text
from tests.symbols.test_long_data_files import random_call

TITLES = ("Topic{}", "Étape  {}", "1.{}.2", "Usage", "`f{}(a[, b])`", "Why {}?", "Box<{}>", "???")
BLOCKS = (
    "A paragraph that mentions {0}, and is long enough to be worth folding.\n",
    "```sh\n# {0}\n```\n",
    "- an item\n\n  # {0}\n- another\n",
    "> ## {0}\n> A quotation.\n",
    "<!--\n## {0}\n-->\n",
    "| a | b |\n|---|---|\n| {0} | 2 |\n",
    "    # {0}\n",
)
# Each can change what the headings below it are, or whose they are.
UPHEAVALS = ("```\n", "<!--\n", "-->\n", "# Top\n", "Top\n===\n", "### Deep\n", "- item\n")


def title(rng):
    number = rng.randrange(300)
    return rng.choice(TITLES).format(number)


def section(rng, level):
    name = title(rng)
    forms = [f"{'#' * level} {name}\n"] * 12 + [f"  {'#' * level} {name} #\n"]
    forms += [f"\n{name}\n{'=-'[level - 1] * 3}\n"] if level < 3 else []
    blocks = [rng.choice(BLOCKS).format(title(rng)) for _ in range(rng.randrange(3))]
    count = rng.choice([0, 0, 1, 7]) if level < 3 else 0
    inner = [section(rng, level + rng.choice([1, 1, 1, 2])) for _ in range(count)]
    return "\n".join([rng.choice(forms), *blocks, *inner])


def outcome(call, file, tool, arguments):
    # Otherwise a line number is refused after the test has written the file.
    call("read", file=file)
    try:
        reply = call(tool, file=file, **arguments)
    except TephraError as error:
        return error.code, error.message.replace(file, "")
    return reply["notes"]


def filled_lines(text):
    return [line for line in text.splitlines() if line]


@pytest.mark.parametrize("seed", range(6))
def test_folds_change_no_result_through_a_series_of_edits(seed, scene, call, monkeypatch):
    rng, folded, whole = Random(seed), f"folded{seed}.md", f"whole{seed}.md"
    scene.write(folded, first := "\n".join(section(rng, 1) for _ in range(12)))
    monkeypatch.setattr(long_file_lookup, "_MAX_FOLDINGS", math.inf)
    monkeypatch.setattr(long_file_lookup, "_MAX_MENTIONS", 2)
    for _ in range(25):
        if len(outline_of(whole, Text.of(scene.text(folded))).symbols) < 12:
            scene.write(folded, first)
        scene.write(whole, text := scene.text(folded))
        tool, arguments = random_call(rng, whole, text)
        if rng.random() < 0.2:
            lines = text.splitlines(keepends=True)
            line = rng.choice([n for n, one in enumerate(lines) if one.strip()])
            target = {"line": line + 1, "expect": lines[line].strip()}
            tool, arguments = "paste", {"targets": [target | {"text": rng.choice(UPHEAVALS)}]}
        results = []
        for file, long in ((whole, math.inf), (folded, 0)):
            monkeypatch.setattr(long_file_lookup, "_LONG", long)
            results.append((outcome(call, file, tool, arguments), filled_lines(scene.text(file))))
        assert results[1] == results[0], (tool, arguments)
    assert partial_parse.SURVEYS.get(folded)


def manual(order):
    return (
        "# Manual\n\n" + "".join(f"## Step {n}\n\nWhat to do next.\n\n" for n in order) + "# End\n"
    )


def move(call, file, taken, before):
    ranges, to = [{"symbol": f"Step {taken}"}], {"before_symbol": f"Manual.Step {before}"}
    call("move", file=file, ranges=ranges, to=to)


def test_a_move_neither_parses_nor_compares_the_whole_file(scene, call, sent, monkeypatch):
    scene.write("manual.md", manual(range(4_000)))
    move(call, "manual.md", 2, 1)
    sent.clear()
    monkeypatch.delattr(partial_parse, "diff")
    move(call, "manual.md", 500, 2_000)
    order = [0, 2, 1, *range(3, 500), *range(501, 2_000), 500, *range(2_000, 4_000)]
    assert scene.text("manual.md") == manual(order)
    assert 0 < max(sent) < 1_000


def test_folding_resumes_after_a_heading_has_split_the_sections(scene, call, sent):
    scene.write("split.md", manual(range(4_000)))
    target = {"before_symbol": "Step 3000", "text": "# Appendix\n"}
    call("paste", file="split.md", targets=[target])
    with pytest.raises(TephraError, match="has no symbol"):
        move(call, "split.md", 1, 3_500)
    sent.clear()
    move(call, "split.md", 500, 2_000)
    assert 0 < max(sent) < 1_000


def test_a_file_with_nothing_to_fold_is_not_parsed_over_and_over(scene, call, sent, monkeypatch):
    monkeypatch.setattr(partial_parse, "_STRETCH", 1_000)
    scene.write("flat.md", text := "A paragraph.\n\n" * 6_000 + "# Only\n")
    call("read", file="flat.md", symbols=["Only"])
    assert sum(sent) < 4 * len(text)


@pytest.mark.parametrize(
    ("title", "name"),
    [("✅", "Manual#✅"), ("???", "Manual->???"), ("...", "Manual...."), ("Box", "Box<T>")],
)
def test_namesakes_that_are_far_apart_are_ambiguous_in_any_spelling(title, name, scene, call):
    text = manual(range(4_000)).replace("Step 0\n", f"{title}\n").replace("Step 2000", title)
    scene.write("twins.md", text)
    with pytest.raises(TephraError, match="has 2 symbols named"):
        call("cut", file="twins.md", ranges=[{"symbol": name}])


def test_front_matter_that_is_closed_far_below_hides_the_headings_in_it(scene, call):
    body = manual(range(4_000)).replace("## Step 2000", "---\n\n## Step 2000")
    scene.write("front.md", f"---\ntitle: x\n---\n{body}")
    call("read", file="front.md", symbols=["Step 5"])
    scene.write("front.md", f"---\ntitle: x\n{body}")
    with pytest.raises(TephraError, match="has no symbol"):
        call("cut", file="front.md", ranges=[{"symbol": "Step 5"}])


def test_folding_resumes_once_a_half_typed_table_is_gone(scene, call, sent):
    scene.write("table.md", "| a | b |\n|---|---|\n|\n\n- x\n\n" + manual(range(4_000)))
    call("read", file="table.md", symbols=["Step 5"])
    scene.write("table.md", manual(range(4_000)))
    move(call, "table.md", 2, 1)
    sent.clear()
    move(call, "table.md", 500, 2_000)
    assert 0 < max(sent) < 1_000

"""An edit by symbol in a long data file or style sheet gives the same with folds as without."""

import json
import math
from random import Random

import pytest

from tephra.errors import TephraError
from tephra.syntax import long_file_lookup, partial_parse
from tephra.syntax.symbol_index import outline_of
from tephra.text.text import Text

COMMON_KEYS = ("name", "x-y", "a.b", "tags")


def mapping(rng, depth=0):
    """Most keys are rare and some are everywhere. Lists hold scalars, mappings or both."""

    def key():
        rare = f"{rng.choice(['k', 'pkg/k', 'é-k'])}{rng.randrange(400)}"
        return rng.choice(COMMON_KEYS) if rng.random() < 0.25 else rare

    def value():
        if depth > 1 or rng.random() < 0.7:
            return rng.choice([1, "text, ]", key()])
        if rng.random() < 0.6:
            return mapping(rng, depth + 1)
        return [rng.choice([7, mapping(rng, 2)]) for _ in range(rng.choice([1, 14]))]

    return {key(): value() for _ in range(rng.choice([1, 2, 14]) if depth else 30)}


def as_json(data, rng):
    lines = json.dumps(data, indent=2, ensure_ascii=False).splitlines(keepends=True)
    return "".join(commented(line, "//", rng) for line in lines) + "\n"


def as_yaml(data, rng, margin=""):
    def entry(head, value):
        if isinstance(value, dict | list):
            deeper = "" if isinstance(value, list) and rng.random() < 0.5 else "  "
            return f"{head}\n{as_yaml(value, rng, margin + deeper)}"
        return f"{head} |\n{margin}  {value}\n" if rng.random() < 0.2 else f"{head} '{value}'\n"

    heads = [f"{key}:" for key in data] if isinstance(data, dict) else ["-"] * len(data)
    values = data.values() if isinstance(data, dict) else data
    pairs = zip(heads, values, strict=True)
    return "".join(commented(entry(margin + head, value), "#", rng) for head, value in pairs)


def as_toml(data, rng, path=""):
    keys, tables = [], []
    for key, value in data.items():
        name = f'{path}"{key}"'
        if isinstance(value, dict):
            tables.append(f"[{name}]\n{as_toml(value, rng, f'{name}.')}")
        elif isinstance(value, list):
            items = [one for one in value if isinstance(one, dict)][:2]
            tables += [f"[[{name}]]\n{as_toml(one, rng, f'{name}.')}" for one in items]
        else:
            keys.append(f'"{key}" = """\n{value}"""\n' if value == 1 else f'"{key}" = "{value}"\n')
    return "".join(commented(one, "#", rng) for one in keys + tables)


def as_css(data, rng, margin=""):
    def rule(key, value):
        name = key.replace("/", " > .")
        if isinstance(value, dict):
            inner = as_css(value, rng, f"{margin}  ")
            return f"{margin}@media m{rng.randrange(99)} {{\n{inner}{margin}}}\n"
        return f"{margin}.{name} {{\n{margin}  top: 0;\n{margin}}}\n"

    return "\n".join(rule(*item) for item in data.items())


def commented(text, marker, rng):
    margin = text[: len(text) - len(text.lstrip())]
    return f"{margin}{marker} about it\n{text}" if rng.random() < 0.1 else text


def random_call(rng, file, text):
    symbols = outline_of(file, Text.of(text)).symbols

    def name():
        path = rng.choice(symbols).path
        return ".".join(path[rng.choice([0, -1, -2]) :])

    line = rng.randrange(text.count("\n")) + 1
    by_line = {"line": line, "expect": text.split("\n")[line - 1].strip()}
    to = rng.choice([{"before_symbol": name()}, {"after_symbol": name()}, by_line, {"at": "end"}])
    taken = [{"symbol": name()}]
    return rng.choice(
        [
            ("move", {"ranges": taken, "to": to}),
            ("move", {"ranges": taken, "to": to | {"indent": "auto"}}),
            ("cut", {"ranges": taken}),
            ("cut", {"ranges": [taken[0] | {"end_symbol": name()}]}),
            ("paste", {"targets": [taken[0] | {"text": ""}]}),
        ]
    )


def outcome(call, file, tool, arguments):
    try:
        reply = call(tool, file=file, dry_run=True, **arguments)
    except TephraError as error:
        return error.code, error.message
    return reply["diff"], reply["notes"]


@pytest.mark.parametrize("render", [as_json, as_yaml, as_toml, as_css])
@pytest.mark.parametrize("seed", range(3))
def test_folds_change_no_result(render, seed, scene, call, monkeypatch):
    rng, file = Random(seed), f"random{seed}.{render.__name__[3:]}"
    scene.write(file, text := render(mapping(rng), rng))
    assert partial_parse.survey_of(file, Text.of(text))
    monkeypatch.setattr(long_file_lookup, "_MAX_FOLDINGS", math.inf)
    monkeypatch.setattr(long_file_lookup, "_MAX_MENTIONS", 2)
    for _ in range(25):
        tool, arguments = random_call(rng, file, text)
        outcomes = []
        for long in (math.inf, 0):
            monkeypatch.setattr(long_file_lookup, "_LONG", long)
            monkeypatch.setattr(long_file_lookup._FOLDED, "_kept", [])
            outcomes.append(outcome(call, file, tool, arguments))
        assert outcomes[1] == outcomes[0], (tool, arguments)


@pytest.mark.parametrize(
    ("file", "head", "entry", "tail", "name"),
    [
        ("long.json", "{\n", '  "a/kN": {\n    "v": 1\n  },\n', '  "last": 0\n}\n', "a/kN"),
        ("long.yaml", "jobs:\n", "  a-kN:\n    value: 1\n", "", "jobs.a-kN"),
        ("long.toml", "", "[tool.kN]\nvalue = 1\n\n", "[last]\n", "tool.kN"),
        ("long.css", "", ".a-kN {\n  top: 0;\n}\n\n", "p {\n}\n", ".a-kN"),
    ],
)
def test_a_move_sends_little_to_the_parser(file, head, entry, tail, name, scene, call, sent):
    def source(order):
        return head + "".join(entry.replace("N", str(n)) for n in order) + tail

    def move(taken, before):
        ranges, to = [{"symbol": name.replace("N", taken)}], name.replace("N", before)
        assert call("move", file=file, ranges=ranges, to={"before_symbol": to})["notes"] == []

    scene.write(file, source(range(4_000)))
    move("2", "1")
    sent.clear()
    move("500", "2000")
    order = [0, 2, 1, *range(3, 500), *range(501, 2_000), 500, *range(2_000, 4_000)]
    assert scene.text(file) == source(order)
    assert 0 < max(sent) < 1_000


def test_a_key_that_is_everywhere_is_looked_for_in_its_parent(scene, call, sent):
    packages = {f"node_modules/p{n}": {"version": "1", "name": "p"} for n in range(2_000)}
    scene.write("lock.json", json.dumps({"packages": packages}, indent=2))
    call("read", file="lock.json", symbols=["node_modules/p1"])
    sent.clear()
    call("cut", file="lock.json", ranges=[{"symbol": "packages.node_modules/p700.version"}])
    del packages["node_modules/p700"]["version"]
    assert scene.text("lock.json") == json.dumps({"packages": packages}, indent=2)
    assert 0 < max(sent) < 1_000


@pytest.mark.parametrize("below", ["", "  /* a note */\n"])
def test_a_pasted_comment_that_is_left_open_gets_no_commas(below, scene, call):
    keys = [f'  "key{n}": {n},\n' for n in range(4_000)]
    lines = ["{\n", *keys[:3_000], below, *keys[3_000:], '  "last": 0\n}\n']
    scene.write("open.jsonc", "".join(lines))
    lines.insert(11, opening := "  /* old keys start here\n")
    call("paste", file="open.jsonc", targets=[{"before_symbol": "key10", "text": opening}])
    assert scene.text("open.jsonc") == "".join(lines)


def test_a_key_is_found_among_objects_that_share_their_first_lines(scene, call):
    objects = [",\n".join(f'  "k{n}_{key}": 0' for key in "abcdefghijklm") for n in range(500)]
    scene.write("joined.json", text := "[{\n" + "\n}, {\n".join(objects) + "\n}]\n")
    call("cut", file="joined.json", ranges=[{"symbol": "k250_g"}])
    assert scene.text("joined.json") == text.replace('  "k250_g": 0,\n', "")


def test_a_key_may_not_take_over_list_items_that_are_folded_away(scene, call):
    scalars = "- a plain item\n" * 3_000
    scene.write("mixed.yaml", f"list:\n{scalars}- key: 1\n{scalars}moved:\n")
    to = {"line": 10, "expect": "- a plain"}
    with pytest.raises(TephraError, match=r"list\.3000"):
        call("move", file="mixed.yaml", ranges=[{"symbol": "moved"}], to=to)

"""The benchmark: `uv run python -m tests.bench [MEASURE ...]`. Linux only, as it reads /proc."""

import argparse
import compileall
from pathlib import Path
from tempfile import TemporaryDirectory

import tephra
from tests.bench import (
    against_peers,
    busy_editors,
    endurance,
    everyday,
    hooks,
    in_django,
    in_neovim,
    long_files,
    phases,
    report,
    runs,
    scaling,
    sharing,
    shell,
    undoing,
)

MEASURES = {
    measure.__name__: measure
    for measure in (
        against_peers.start,
        shell.shell,
        against_peers.edit,
        phases.profile,
        against_peers.move,
        everyday.everyday,
        sharing.keystroke,
        in_neovim.neovim,
        hooks.hook,
        in_django.django,
        long_files.symbols,
        scaling.scaling,
        scaling.occurrences,
        sharing.neighbours,
        busy_editors.replacements,
        busy_editors.stalls,
        undoing.undo,
        runs.runs,
        undoing.model,
        endurance.history,
        endurance.soak,
    )
}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(MEASURES))
    parser.add_argument("--scratch", type=Path, help="a folder that keeps the peers between runs")
    parser.add_argument("--chart", type=Path, help="where to write the SVG chart")
    given = parser.parse_args()
    if unknown := set(given.measures) - MEASURES.keys():
        parser.error(f"no such measure: {', '.join(unknown)}")

    # An installed package has its bytecode already.
    compileall.compile_dir(Path(tephra.__file__).parent, quiet=1)
    rows = []
    with TemporaryDirectory(prefix="bench-") as temporary:
        scratch = (given.scratch or Path(temporary)).resolve()
        scratch.mkdir(parents=True, exist_ok=True)
        print(report.HEADER)
        for name in given.measures or MEASURES:
            for row in MEASURES[name](scratch):
                print(row, flush=True)
                rows.append(row)
    if given.chart:
        given.chart.write_text(report.chart(rows))
    return int(not all(row.met for row in rows))


if __name__ == "__main__":
    raise SystemExit(main())

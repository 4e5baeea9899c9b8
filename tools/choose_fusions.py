#!/usr/bin/env python3
"""Rewrite src/machine/handlers/fused_runs.rs from the runs of instructions that programs execute.

    tools/choose_fusions.py target/debug/hornbill

It counts the start of every benchmark program, each with the same weight, and then keeps joining
the two neighbouring handlers between which the most dispatches happen.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "bench"))
import compare

Run = tuple[str, ...]

GROUPS = ["classic", "everyday", "larger"]
INFERENCES = 150_000
FUSIONS = 640
LONGEST = 7
JOINED_PER_ROUND = 16
# These always leave their handler, so nothing after them can be part of it.
LEAVING = {"Call", "RunBuiltin", "Unary", "Binary", "PutLiteral", "SoftCut", "UnifyChecked", "Fail",
           "Execute", "Proceed", "Jump", "Reenter", "Switch", "SwitchList", "Expand"}
PUSHES = ["PushValue", "PushSlot", "PushConst", "PushVar", "PushPointer"]
MOVES = ["Move", "Load", "Store", "PutConst", "PutVar"]
# Code of the machine's own, which is made before counting starts.
COUNTING_UP = ("Restore4", "CountUp", "Proceed")
HEADER = "// Written by tools/choose_fusions.py.\nfused_handlers! {\n"


def count(engine: str, row: compare.Row) -> dict[Run, float]:
    """The row's runs, each with a weight that favours breadth over one hot loop."""
    with tempfile.TemporaryDirectory() as name:
        compare.prepare(row, engine, row.repeat, Path(name))
        goal = (f"'$count_runs', call_with_inference_limit(bench_main, {INFERENCES}, _),"
                "'$run_counts'(Report), write(user_error, Report)")
        done = subprocess.run([engine, "-q", "-g", goal, "-t", "halt", "row.pl"], cwd=name,
                              capture_output=True, text=True, check=True)
    lines = [line.split() for line in done.stderr.splitlines() if line[:1].isdigit()]
    counts = {tuple(words[1:]): int(words[0]) for words in lines if "".join(words).isalnum()}
    total = sum(times * len(run) for run, times in counts.items())
    return {run: (times / total) ** 0.7 for run, times in counts.items() if times > 10}


def split(run: Run, fusions: set[Run]) -> list[Run]:
    """The handlers that the machine would use: always the longest that fits."""
    pieces = []
    while run:
        length = next((n for n in range(LONGEST, 1, -1) if run[:n] in fusions), 1)
        pieces.append(run[:length])
        run = run[length:]
    return pieces


def choose(weights: dict[Run, float]) -> set[Run]:
    # Any clause can need any of these, whatever the counts say.
    general: set[Run] = {pair for kind in (PUSHES, MOVES) for pair in itertools.product(kind, kind)}
    general.add(COUNTING_UP)
    fusions = set(general)
    for _ in range(4 * FUSIONS // JOINED_PER_ROUND):
        gains: Counter[Run] = Counter()
        used = set(general)
        for run, weight in weights.items():
            pieces = split(run, fusions)
            used.update(piece for piece in pieces if len(piece) > 1)
            for first, second in itertools.pairwise(pieces):
                if len(first + second) <= LONGEST and first[-1] not in LEAVING:
                    gains[first + second] += round(weight * 1e9)
        if len(used) >= FUSIONS:
            break
        fusions = used | {run for run, _ in gains.most_common(JOINED_PER_ROUND)}
    return used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", type=Path, help="a build that dispatches by a loop")
    engine = str(parser.parse_args().engine.resolve())
    weights: dict[Run, float] = {}
    for row in (row for group in GROUPS for row in compare.load(ROOT / "bench" / group)):
        for run, weight in count(engine, row).items():
            weights[run] = weights.get(run, 0.0) + weight
    fusions = sorted(choose(weights), key=lambda run: (-len(run), run))
    table = "".join(f"    {' '.join(run)},\n" for run in fusions)
    (ROOT / "src/machine/handlers/fused_runs.rs").write_text(HEADER + table + "}\n")


if __name__ == "__main__":
    main()

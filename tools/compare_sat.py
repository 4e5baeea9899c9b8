#!/usr/bin/env python3
"""Compare `hornbill sat` with other SAT solvers, and check every model.

tools/compare_sat.py random [--count 500] [--seed 1]   verdicts against minisat's
tools/compare_sat.py queens 100 300                    CPU seconds beside minisat and cadical
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

SATISFIABLE, UNSATISFIABLE = 10, 20
TIME_LIMIT = 60
PROGRAM = Path(__file__).resolve().parent.parent / "programs" / "nqueensDIMACS.pl"

Clauses = list[list[int]]


def run(command: list[str]) -> tuple[int | None, float]:
    """The exit status, or None after the time limit, and the CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    try:
        status = subprocess.run(
            command, check=False, capture_output=True, timeout=TIME_LIMIT
        ).returncode
    except subprocess.TimeoutExpired:
        status = None
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return status, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def read_model(result: Path) -> list[int]:
    return [int(word) for word in result.read_text().split()[1:-1]]


def random_formula(generator: random.Random) -> tuple[int, Clauses]:
    """Random k-SAT near the ratio at which half the formulas can be satisfied."""
    width, ratio, most = generator.choice([(2, 1.0, 300), (3, 4.26, 150), (4, 9.9, 45)])
    variables = generator.randint(1, most)
    count = round(variables * ratio * generator.uniform(0.85, 1.15))
    return variables, [
        [generator.choice([-1, 1]) * generator.randint(1, variables) for _ in range(width)]
        for _ in range(count)
    ]


def disagreement(engine: str, variables: int, clauses: Clauses, folder: Path) -> str | None:
    problem, ours, theirs = folder / "in.cnf", folder / "ours.out", folder / "theirs.out"
    lines = [" ".join(map(str, [*clause, 0])) for clause in clauses]
    problem.write_text("\n".join([f"p cnf {variables} {len(clauses)}", *lines, ""]))
    status, _ = run([engine, "sat", str(problem), str(ours)])
    expected, _ = run(["minisat", str(problem), str(theirs)])
    if status != expected or status not in (SATISFIABLE, UNSATISFIABLE):
        return f"exit status {status}, minisat's {expected}"
    if status == UNSATISFIABLE:
        return None if ours.read_text() == theirs.read_text() else "the result files differ"
    model = read_model(ours)
    if [abs(literal) for literal in model] != [abs(literal) for literal in read_model(theirs)]:
        return "the models list different variables"
    true = set(model)
    return None if all(true.intersection(clause) for clause in clauses) else "a clause is false"


def compare_random(engine: str, count: int, seed: int, folder: Path) -> bool:
    generator = random.Random(seed)
    wrong = satisfiable = 0
    for number in range(count):
        fault = disagreement(engine, *random_formula(generator), folder)
        if fault:
            print(f"formula {number}: {fault}")
            wrong += 1
        else:
            satisfiable += (folder / "ours.out").read_text().startswith("SAT")
    print(f"{count - wrong} of {count} agree; {satisfiable} are satisfiable, with checked models")
    return wrong == 0


def places_queens(size: int, model: list[int]) -> bool:
    queens = [divmod(square - 1, size) for square in model if 0 < square <= size * size]
    lines = zip(*((row, column, row + column, row - column) for row, column in queens))
    return len(queens) == size and all(len(set(line)) == size for line in lines)


def compare_queens(engine: str, size: int, folder: Path) -> bool:
    problem, result = folder / "queens.cnf", folder / "queens.out"
    goal = f"current_prolog_flag(argv, A), last(A, File), nqueensFile({size}, File)"
    writer = [engine, "--stack-limit=4g", "-g", goal, "-t", "halt", str(PROGRAM)]
    status, seconds = run([*writer, "--", str(problem)])
    if status != 0:
        print(f"N={size}: the file was not written")
        return False
    report, correct = [f"N={size}: writing {seconds:.1f} s"], False
    for name, command in [
        ("hornbill", [engine, "sat", str(problem), str(result)]),
        ("minisat", ["minisat", str(problem)]),
        ("cadical", ["cadical", "-n", str(problem)]),
    ]:
        status, seconds = run(command)
        solved = status == SATISFIABLE
        report.append(f"{name} {seconds:.1f} s" if solved else f"{name} unsolved")
        if name == "hornbill":
            correct = solved and places_queens(size, read_model(result))
    print(", ".join([*report, "model checked" if correct else "NO CORRECT MODEL"]))
    return correct


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--engine", default="target/release/hornbill")
    commands = parser.add_subparsers(dest="command", required=True)
    formulas = commands.add_parser("random")
    formulas.add_argument("--count", type=int, default=500)
    formulas.add_argument("--seed", type=int, default=1)
    commands.add_parser("queens").add_argument("sizes", type=int, nargs="+")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if args.command == "random":
            outcomes = [compare_random(args.engine, args.count, args.seed, folder)]
        else:
            outcomes = [compare_queens(args.engine, size, folder) for size in args.sizes]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Print the share of SWI-Prolog's own core and library tests that hornbill passes.

Needs Debian's swi-prolog-nox and swi-prolog-test, and runs the tests where they are installed.
Both systems run every file, and only the tests that swipl passes are counted. A test that
hornbill cannot load, skips, or does not finish counts as failed.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

DRIVER = Path(__file__).resolve().with_suffix(".pl")
SECONDS_PER_RUN = 30


def quoted(path: Path) -> str:
    """The path as a Prolog atom."""
    return "'" + str(path).replace("\\", "\\\\").replace("'", "\\'") + "'"


def run_from(engine: str, file: Path, first: int) -> list[list[str]]:
    """Runs the tests from number `first` in one process, and gives the log as [word, rest]."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "outcomes.log")
        log.touch()
        goal = f"run_file({quoted(file)}, {first}, {quoted(log)})"
        try:
            subprocess.run(
                [engine, "-q", "-g", goal, "-t", "halt", str(DRIVER)],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=SECONDS_PER_RUN,
                check=False,
            )
        except subprocess.TimeoutExpired:
            print(f"  {Path(engine).name} ran out of time in {file.name}")
        return [line.split(" ", 1) for line in log.read_text(encoding="utf-8").splitlines()]


def passing(engine: str, file: Path) -> set[str]:
    """The tests that pass. After a crash or a hang, goes on with the next test."""
    passed: set[str] = set()
    first = 1
    while True:
        log = run_from(engine, file, first)
        passed |= {rest for word, rest in log if word == "pass"}
        started = [int(rest) for word, rest in log if word == "start"]
        if not started or log[-1][0] == "done":
            return passed
        first = started[-1] + 1


def share(passed: int, total: int) -> str:
    return f"{passed} of {total} ({100 * passed / total:.1f}%)" if total else "no tests"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", type=Path, default=Path("target/release/hornbill"))
    parser.add_argument("--tests", type=Path, default=Path("/usr/lib/swi-prolog/test/Tests"))
    parser.add_argument("--only", default="", help="run only the files whose name holds this")
    parser.add_argument("-v", action="store_true", help="name the failing tests")
    args = parser.parse_args()
    for needed in (args.engine, args.tests):
        if not needed.exists():
            parser.error(f"{needed} does not exist")

    totals: dict[str, tuple[int, int]] = {}
    for group in ("core", "library"):
        passed = total = 0
        for file in sorted((args.tests.resolve() / group).glob("test_*.pl")):
            if args.only not in file.name:
                continue
            expected = passing("swipl", file)
            failed = expected - passing(str(args.engine.resolve()), file) if expected else expected
            print(f"{group}/{file.name}: {share(len(expected) - len(failed), len(expected))}")
            if args.v and failed:
                print("  failed:", " ".join(sorted(failed)))
            passed += len(expected) - len(failed)
            total += len(expected)
        totals[group] = (passed, total)
    for group, (passed, total) in totals.items():
        print(f"{group}: {share(passed, total)}")
    print("all:", share(sum(p for p, _ in totals.values()), sum(t for _, t in totals.values())))


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Replay the .qa fixtures on SWI-Prolog, and list where it disagrees with what they expect.

Answers, output and error terms are compared; warnings and the wording of errors are not. Each
disagreement must be listed in witness.txt, under the words of the manual that excuse
it. The exit status is 1 if one is not, or if an entry of that list no longer applies.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

DRIVER = Path(__file__).resolve().with_suffix(".pl")
EXCUSES = DRIVER.with_suffix(".txt")
ROOT = DRIVER.parents[1]
FIXTURES = ROOT / "tests/fixtures"
POSIX = "../platforms/posix"  # from FIXTURES, as all names are
MANUAL = ROOT / "docs"

# A fixture holds only the wording of an error that is not caught. With this as its first query,
# hornbill also writes the term, on the line before.
SHOW_ERROR_TERMS = """?- asserta((message_hook(error(_Formal, _), error, _) :-
    format(user_error, "~Nerror term: ~k~n", [_Formal]), fail)), fail.
"""


@dataclass(frozen=True)
class Query:
    """A query and the lines that it must give."""

    line: int
    text: str


@dataclass(frozen=True)
class Excuse:
    """An entry of witness.txt. Without the `start` of a query, it covers a whole fixture."""

    line: int
    quotation: str
    fixture: str
    start: str

    def covers(self, query: Query) -> bool:
        return one_line(query.text).startswith(self.start)

    def complaint(self, why: str) -> str:
        return f"{EXCUSES.relative_to(ROOT)}:{self.line}: {why}"


def one_line(text: str) -> str:
    return " ".join(text.split())


def queries(fixture: Path) -> list[Query]:
    """Each query, without the comments and blank lines that lead up to the next."""
    text = fixture.read_text(encoding="utf-8-sig")
    found = []
    for match in re.finditer(r"^\?-.*(\n(?!\?-).*)*", text, re.MULTILINE):
        lines = match[0].split("\n")
        while lines[-1].startswith("%") or not lines[-1].strip():
            lines.pop()
        found.append(Query(text.count("\n", 0, match.start()) + 1, "\n".join(lines)))
    return found


def read_excuses() -> list[Excuse]:
    excuses, quotation = [], ""
    for number, line in enumerate(EXCUSES.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("> "):
            quotation = one_line(line[2:])
        elif line.strip() and not line.startswith("%"):
            fixture, _, start = one_line(line).partition(" ")
            excuses.append(Excuse(number, quotation, fixture, start))
    return excuses


def unfounded(excuses: list[Excuse]) -> Iterator[str]:
    """Complaints about the entries whose quotation or fixture is gone."""
    manual = " ".join(one_line(page.read_text(encoding="utf-8")) for page in MANUAL.glob("*.md"))
    for excuse in excuses:
        if not excuse.quotation or excuse.quotation not in manual:
            yield excuse.complaint(f'no page of {MANUAL.name}/ says "{excuse.quotation}"')
        if not (FIXTURES / excuse.fixture).is_file():
            yield excuse.complaint(f"there is no fixture {excuse.fixture}")


@contextmanager
def scratch_copy(name: str) -> Iterator[Path]:
    """The fixture among copies of all that it may load, so that it can write files beside it."""
    with tempfile.TemporaryDirectory() as folder:
        for part in (FIXTURES, (FIXTURES / POSIX).resolve(), ROOT / "programs"):
            shutil.copytree(part, folder / part.relative_to(ROOT))
        yield folder / FIXTURES.relative_to(ROOT) / name


def error_terms(engine: Path, name: str) -> list[list[str]]:
    """For each query, the term behind each `error:` line, or `_` if it is not an error/2."""
    asked = queries(FIXTURES / name)
    if not any("\nerror: " in query.text for query in asked):
        return [[] for _ in asked]
    with scratch_copy(name) as copy:
        copy.write_text(SHOW_ERROR_TERMS + copy.read_text(encoding="utf-8-sig"), encoding="utf-8")
        subprocess.run([engine, "test", "--bless", copy], stdout=subprocess.DEVNULL, check=True)
        error = re.compile(r"^(?:error term: (.*)\n)?error: ", re.MULTILINE)
        return [[term or "_" for term in error.findall(it.text)] for it in queries(copy)[1:]]


def replay(name: str, steps: list[str], seconds: int) -> list[str]:
    """Runs the steps in one SWI-Prolog, and gives a report for each that it finished."""
    with scratch_copy(name) as copy, tempfile.TemporaryDirectory() as folder:
        Path(folder, "steps").write_text("".join(steps), encoding="utf-8")
        log = Path(folder, "log")
        log.touch()
        goal = f"witness:replay({seconds})"
        # The driver times each query. This limit is for one that blocks, or catches the time-out.
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(
                ["swipl", "-q", "-f", "none", "-g", goal, DRIVER, "--", folder],
                cwd=copy.parent,
                env=os.environ | {"LC_ALL": "C.UTF-8", "TMP": folder},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=30 * seconds,
                check=False,
            )
        return log.read_text(encoding="utf-8", errors="replace").split("done\0")[:-1]


def disagreements(engine: Path, name: str, seconds: int) -> dict[Query, list[str]]:
    """Each query's disagreements. If one crashes SWI-Prolog, starts again without it."""
    asked = queries(FIXTURES / name)
    # Prolog reads JSON's strings and lists.
    steps = {
        query: json.dumps([query.text, terms], ensure_ascii=False) + ".\n"
        for query, terms in zip(asked, error_terms(engine, name), strict=True)
    }
    found = {query: ["swipl crashed or hung"] for query in asked}
    while len(reports := replay(name, list(steps.values()), seconds)) < len(steps):
        del steps[list(steps)[len(reports)]]
    return found | {query: it.splitlines() for query, it in zip(steps, reports, strict=True)}


def judge(
    name: str, found: dict[Query, list[str]], excuses: list[Excuse], verbose: bool
) -> Iterator[str]:
    """Complaints about one fixture. With `verbose`, prints what is excused too."""
    for excuse in excuses:
        covered = [query for query in found if excuse.covers(query)]
        if not covered:
            yield excuse.complaint(f"no query of {name} starts like this")
        for query in covered:
            if not found[query]:
                yield excuse.complaint(f"SWI-Prolog agrees with {name}:{query.line}")
    for query, lines in found.items():
        heading = f"{(FIXTURES / name).relative_to(ROOT)}:{query.line}: {one_line(query.text):.160}"
        report = "\n  ".join([heading, *lines])
        reasons = [excuse.quotation for excuse in excuses if excuse.covers(query)]
        if lines and not reasons:
            yield report
        elif lines and verbose:
            print(f"{report}\n  excused: {reasons[0]}")


def complain(complaints: Iterator[str]) -> int:
    """Prints the complaints, and gives their number."""
    count = 0
    for complaint in complaints:
        print(complaint, flush=True)
        count += 1
    return count


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", type=Path, default=Path("target/release/hornbill"))
    parser.add_argument("--only", default="", help="replay only the fixtures whose path holds this")
    parser.add_argument("--timeout", type=int, default=10, help="CPU seconds for each query")
    parser.add_argument("-v", action="store_true", help="also show what is excused")
    args = parser.parse_args()
    engine = args.engine.resolve()
    for needed in (str(engine), "swipl"):
        if not shutil.which(needed):
            parser.error(f"{needed} is not installed")
    names = sorted(path.relative_to(FIXTURES).as_posix() for path in FIXTURES.rglob("*.qa"))
    names += sorted(f"{POSIX}/{path.name}" for path in (FIXTURES / POSIX).glob("*.qa"))
    names = [name for name in names if args.only in name]
    if not names:
        parser.error(f"no fixture's path holds {args.only}")

    excuses = read_excuses()
    left_out = {excuse.fixture for excuse in excuses if not excuse.start}
    replayed = [name for name in names if name not in left_out]
    problems = complain(unfounded(excuses))
    agreed = total = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda name: disagreements(engine, name, args.timeout), replayed)
        for name, found in zip(replayed, results, strict=True):
            own = [excuse for excuse in excuses if excuse.fixture == name]
            problems += complain(judge(name, found, own, args.v))
            agreed += sum(not lines for lines in found.values())
            total += len(found)
    print(f"SWI-Prolog agrees on {agreed} of {total} queries in {len(replayed)} fixtures.")
    print(f"Fixtures left out: {len(names) - len(replayed)}. Problems: {problems}.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())

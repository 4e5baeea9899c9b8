"""The `hornbill` command that the wheel installs."""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
import sysconfig
from importlib.metadata import version
from pathlib import Path

import pytest

SCRIPTS = sysconfig.get_path("scripts")
COMMAND = shutil.which("hornbill", path=SCRIPTS) or os.path.join(SCRIPTS, "hornbill")


def run(*arguments: str | Path, typed: str = "") -> tuple[int, str]:
    line, pipe = [COMMAND, *arguments], subprocess.PIPE
    done = subprocess.run(line, input=typed.encode(), stdout=pipe, timeout=120, check=False)
    return done.returncode, done.stdout.decode().replace("\r\n", "\n")


def test_it_has_the_version_of_the_package() -> None:
    assert run("--version") == (0, f"hornbill {version('hornbill')}\n")


def test_it_is_an_executable_of_its_own_and_not_python() -> None:
    status, path = run("-g", "current_prolog_flag(executable, P), write(P)", "-t", "halt")
    assert status == 0
    assert Path(path).samefile(COMMAND)


@pytest.mark.parametrize(
    ("goal", "status"), [("true", 0), ("fail", 1), ("throw(oops)", 2), ("halt(7)", 7)]
)
def test_exit_statuses(goal: str, status: int) -> None:
    assert run("-g", goal, "-t", "halt") == (status, "")


def test_the_prompt_answers() -> None:
    status, output = run("-q", typed="X is 6 * 7.\n")
    assert status == 0
    assert "X = 42." in output


def test_fixtures_are_run_and_submissions_are_graded(tmp_path: Path) -> None:
    spec, submission = tmp_path / "spec.qa", tmp_path / "ada.pl"
    spec.write_text("?- X is 1 + 1.\nX = 2.\n\n?- X is 1 + 1.\nX = 3.\n")
    submission.write_text("unused.\n")
    status, report = run("test", spec)
    assert status == 1
    assert "1 passed, 1 failed" in report
    assert run("grade", spec, submission, "--out", tmp_path / "marks")[0] == 0
    assert "\nada,1,2," in (tmp_path / "marks/marks.csv").read_text(encoding="utf-8")


def test_the_language_server_answers() -> None:
    messages: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "initialized", "params": {}},
        {"id": 2, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}) for message in messages]
    typed = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    status, output = run("lsp", typed=typed)
    assert status == 0
    assert '"hoverProvider":true' in output


def test_at_a_terminal_ctrl_c_stops_a_query_and_keeps_the_prompt() -> None:
    if sys.platform == "win32":
        pytest.skip("Windows has no pseudo-terminals of this kind")
    keyboard, terminal = os.openpty()

    def type_and_expect(keys: bytes, expected: bytes) -> None:
        os.write(keyboard, keys)
        shown = b""
        while expected not in shown:
            assert select.select([keyboard], [], [], 120)[0], shown
            shown += os.read(keyboard, 1024)

    process = subprocess.Popen(
        [COMMAND, "-q"],
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        env={"TERM": "dumb", "NO_COLOR": "1", "HORNBILL_HISTORY": ""},
    )
    try:
        type_and_expect(b"", b"?- ")
        type_and_expect(b"X is 5 * 11, writeln(X), repeat, fail.\n", b"55")
        process.send_signal(signal.SIGINT)
        type_and_expect(b"", b"(e)xit?")
        type_and_expect(b"a", b"?- ")
        type_and_expect(b"X is 6 * 7.\n", b"X = 42.")
    finally:
        process.kill()
        process.wait()
        os.close(keyboard)
        os.close(terminal)

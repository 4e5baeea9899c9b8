"""The package as a Python program uses it."""

import doctest
import gc
import io
import signal
import threading
import weakref
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import pytest

import hornbill
from hornbill import Compound, Dict, Engine, PrologError, String, Var

SEND_MORE = """
:- use_module(library(clpfd)).
puzzle([S,E,N,D] + [M,O,R,E] = [M,O,N,E,Y]) :-
    Digits = [S,E,N,D,M,O,R,Y], Digits ins 0..9, all_different(Digits), S #> 0, M #> 0,
    1000*(S+M) + 100*(E+O) + 10*(N+R) + D+E #= 10000*M + 1000*O + 100*N + 10*E + Y,
    label(Digits).
"""


@pytest.fixture
def engine() -> Engine:
    return Engine()


def test_the_docstring_example() -> None:
    assert doctest.testmod(hornbill) == (0, 3)


def test_a_file_is_consulted_and_solved(engine: Engine, tmp_path: Path) -> None:
    program = tmp_path / "send.pl"
    program.write_text(SEND_MORE)
    engine.consult(program)
    assert list(engine.query("puzzle(_ = Money)")) == [{"Money": [1, 0, 6, 5, 2]}]


@pytest.mark.parametrize(
    ("value", "test"),
    [
        (-(2**63) - 1, "X =:= -(2**63) - 1"),
        pytest.param(7**9000, "X =:= 7**9000", id="more digits than str() allows"),
        (Fraction(-1, 3), "X == -1r3"),
        (0.5, "X == 0.5"),
        ("'), halt, ('", "atom_length(X, 12)"),
        (String("é\0"), "string(X), string_length(X, 2)"),
        ([[], ("k", 1)], "X == [[], k-1]"),
        (Compound("f", (1, Var("Y"), Var("Y"))), "X = f(1, _A, _B), _A == _B"),
    ],
)
def test_values_go_in_and_come_back(engine: Engine, value: object, test: str) -> None:
    answer = engine.once(test, X=value)
    assert answer is not None and answer["X"] == value and type(answer["X"]) is type(value)


def test_none_bool_and_dict_go_in(engine: Engine) -> None:
    rows = [[None]] * 2
    assert (
        engine.once("_R = [[1], [2]], _T == true, _D == [a-1]", _R=rows, _T=True, _D={"a": 1}) == {}
    )


def test_values_without_a_prolog_form_are_refused(engine: Engine) -> None:
    endless: list[Any] = []
    endless.append(endless)
    with pytest.raises(ValueError, match="contains itself"):
        engine.query("X = _", X=endless)
    with pytest.raises(TypeError, match="set"):
        engine.query("X = _", X={1})


def test_deep_and_shared_values_are_converted(engine: Engine) -> None:
    deep: list[Any] = []
    wide: list[Any] = [0]
    for _ in range(50_000):
        deep = [deep]
    for _ in range(100):
        wide = [wide, wide]
    answer = engine.once("true, Deep = [_], Wide = [_, _]", Deep=deep, Wide=wide)
    assert answer is not None and len(answer["Wide"][1][0]) == 2


def test_constraints_come_with_the_answer(engine: Engine) -> None:
    answer = engine.once("dif(X, a)")
    assert answer is not None and answer.constraints == (Compound("dif", (Var("X"), "a")),)


def test_loops_nest(engine: Engine) -> None:
    pairs = [
        (outer["X"], inner["Y"])
        for outer in engine.query("between(1, 2, X)")
        for inner in engine.query("between(X, 2, Y)", X=outer["X"])
    ]
    assert pairs == [(1, 1), (1, 2), (2, 2)]


def test_a_query_that_was_overtaken_says_so(engine: Engine) -> None:
    older, newer = engine.query("between(1, 9, X)"), engine.query("between(1, 9, X)")
    assert [next(older), next(newer), next(older)] == [{"X": 1}, {"X": 1}, {"X": 2}]
    with pytest.raises(PrologError, match="cut"):
        next(newer)


def test_leaving_a_query_runs_its_cleanup() -> None:
    output = io.StringIO()
    with Engine(output=output).query("call_cleanup(between(1, inf, X), write(done))") as answers:
        assert next(answers) == {"X": 1}
        assert output.getvalue() == ""
    assert output.getvalue() == "done"


def test_input_and_output(capsys: pytest.CaptureFixture[str]) -> None:
    Engine(input="hello.").once("read(X), print(X), format(user_error, 'é', [])")
    assert capsys.readouterr() == ("hello", "é")


def test_errors_carry_term_and_place(engine: Engine) -> None:
    with pytest.raises(hornbill.PrologSyntaxError) as syntax:
        engine.consult_text("fine(X).\nbroken(.", "a.pl")
    assert (syntax.value.file, syntax.value.line) == ("a.pl", 2)
    assert [warning.line for warning in engine.take_warnings()] == [1]
    with pytest.raises(PrologError) as thrown:
        engine.once("throw(up(1))")
    assert thrown.value.term == Compound("up", (1,))
    with pytest.raises(hornbill.Halt):
        engine.once("halt(3)")
    assert engine.once("fine(1)") == {}


def test_functions_and_generators_are_predicates(engine: Engine) -> None:
    def naturals(_: object) -> Iterator[tuple[int]]:
        yield from ((n,) for n in range(10**9))

    engine.register("natural", 1, naturals)
    engine.register("odd", 1, lambda n: n % 2 == 1)
    engine.register("square", 2, lambda n, _: (n, n * n))
    assert engine.once("natural(N), odd(N), square(N, S), S > 10") == {"N": 5, "S": 25}


def test_exceptions_pass_through_prolog(engine: Engine) -> None:
    def throw(term: object) -> None:
        raise PrologError(term)

    engine.register("invert", 1, lambda n: 1 / n > 0)
    engine.register("raise", 1, throw)
    engine.register("reenter", 0, lambda: engine.once("true") is None)
    with pytest.raises(ZeroDivisionError):
        engine.once("invert(0)")
    caught = engine.once("catch(invert(0), error(python_error(Kind, _), _), true)")
    assert caught == {"Kind": "ZeroDivisionError"}
    assert engine.once("catch(raise(mine), Ball, true)") == {"Ball": "mine"}
    with pytest.raises(RuntimeError, match="cannot use the engine"):
        engine.once("reenter")


@pytest.mark.parametrize(
    ("limit", "goal"),
    [
        ({"inference_limit": 10_000}, "catch((repeat, fail), _, true)"),
        ({"time_limit": 0.05}, "catch((repeat, fail), _, true)"),
        ({"memory_limit": 16 << 20}, "numlist(1, 100000000, _)"),
    ],
)
def test_limits(limit: dict[str, Any], goal: str) -> None:
    with pytest.raises(hornbill.LimitExceeded):
        Engine(**limit).once(goal)


def test_a_sandbox_has_no_files() -> None:
    with pytest.raises(PrologError) as refused:
        Engine(sandboxed=True).once("open(File, read, _)", File=__file__)
    assert refused.value.term.args[0].name == "permission_error"


def test_ctrl_c_cannot_be_caught(engine: Engine) -> None:
    # A shell's background job starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.05, signal.raise_signal, [signal.SIGINT])
    engine.register("start", 0, timer.start)
    with pytest.raises(KeyboardInterrupt):
        engine.once("ignore(start), repeat, catch(sleep(1), _, true), fail")
    assert engine.once("true") == {}


class FailsOnce(io.StringIO):
    """A file whose first write raises an exception."""

    def __init__(self, error: type[BaseException]) -> None:
        super().__init__()
        self.to_raise = [error]

    def write(self, text: str) -> int:
        if self.to_raise:
            raise self.to_raise.pop()
        return super().write(text)


@pytest.mark.parametrize(
    "goal", ["write(x)", "repeat, catch((write(x), flush_output), _, true), fail"]
)
def test_ctrl_c_during_output_is_not_an_io_error(goal: str) -> None:
    engine = Engine(output=FailsOnce(KeyboardInterrupt), time_limit=30)
    with pytest.raises(KeyboardInterrupt):
        engine.once(goal)
    assert engine.once("write(y)") == {}


def test_a_file_that_fails_is_an_io_error() -> None:
    engine = Engine(output=FailsOnce(OSError))
    assert engine.once("catch((write(x), flush_output, fail), error(_, _), true)") == {}


def test_a_panic_leaves_the_engine_usable() -> None:
    # PyO3 turns this exception back into a panic, here in the middle of a query.
    [panic] = [it for it in BaseException.__subclasses__() if it.__name__ == "PanicException"]
    engine = Engine(output=FailsOnce(panic))
    with pytest.raises(PrologError, match="panicked"):
        engine.once("member(X, [1, 2]), write(X), flush_output")
    assert list(engine.query("member(X, [1, 2])")) == [{"X": 1}, {"X": 2}]


def test_an_object_that_its_engine_refers_to_is_collected() -> None:
    class Owner(io.StringIO):
        def __init__(self) -> None:
            super().__init__()
            self.engine = Engine(output=self)
            self.engine.register("digit", 1, self.digits)
            self.engine.register("stop", 0, self.engine.interrupt)
            self.answers = self.engine.query("digit(D)")

        def digits(self, _: object) -> Iterator[tuple[int]]:
            yield from ((digit,) for digit in range(10))

    def engines() -> int:
        gc.collect()
        return sum(type(it) is Engine for it in gc.get_objects())

    before, owner = engines(), Owner()
    assert next(owner.answers) == {"D": 0}
    assert engines() == before + 1
    assert next(owner.answers) == {"D": 1}
    reference = weakref.ref(owner)
    del owner
    assert engines() == before and reference() is None


def test_other_threads_run_while_prolog_does(engine: Engine) -> None:
    timer = threading.Timer(0.05, engine.interrupt)
    engine.register("start", 0, timer.start)
    with pytest.raises(hornbill.Interrupted):
        engine.once("ignore(start), repeat, fail")


def test_a_prolog_dict_is_a_dict_and_a_plain_one_stays_pairs() -> None:
    given = Dict({"y": [Dict({1: "a"})], "x": 1}, tag="point")
    answer = Engine().once("Out = In.put(z, In.x), is_list(Plain)", In=given, Plain={"k": 1})
    assert answer is not None
    assert answer["Out"] == {"x": 1, "y": [{1: "a"}], "z": 1}
    assert answer["Out"].tag == "point"
    assert isinstance(answer["Out"]["y"][0].tag, Var)
    with pytest.raises(TypeError):
        Engine().once("is_dict(In)", In=Dict({1.5: "a"}))

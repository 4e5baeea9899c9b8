"""The terms that have no native Python form, answers, and exceptions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Var:
    """An unbound variable. In a query, those of one name are the same; each `_` is a new one."""

    name: str = "_"


@dataclass(frozen=True, slots=True)
class Compound:
    """A compound term. A pair `Key-Value` is a tuple of two instead."""

    name: str
    args: tuple[Any, ...]


class String(str):
    """A Prolog string. A plain `str` is an atom."""

    __slots__ = ()


class Dict(dict[str | int, Any]):
    """A Prolog dict, whose tag is a new variable unless given. A plain `dict` is a list of pairs.

    It compares as a `dict` does, without its tag.
    """

    def __init__(
        self, entries: Mapping[Any, Any] | Iterable[tuple[Any, Any]] = (), tag: object = None
    ) -> None:
        super().__init__(entries)
        self.tag: Any = Var() if tag is None else tag

    def __repr__(self) -> str:
        return f"Dict({super().__repr__()}, tag={self.tag!r})"


class Answer(dict[str, Any]):
    """The value of each variable whose name does not start with `_`."""

    constraints: tuple[Any, ...] = ()
    """The goals that still constrain the unbound variables."""


class PrologError(Exception):
    """An exception that nothing caught. A Python predicate raises one to throw `term`."""

    def __init__(
        self,
        term: object,
        message: str | None = None,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(repr(term) if message is None else message)
        self.term: Any = term
        self.file = file
        self.line = line
        self.column = column


class PrologSyntaxError(PrologError):
    """Text could not be read as Prolog."""


class LimitExceeded(PrologError):
    """The query used more memory, inferences or time than the engine allows."""


class Interrupted(PrologError):
    """`Engine.interrupt` or `abort/0` stopped the query."""


class Halt(PrologError):
    """The program called `halt/1`. The process goes on."""

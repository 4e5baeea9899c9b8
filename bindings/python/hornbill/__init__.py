"""An embeddable Prolog with a native CLP(FD) solver.

>>> engine = Engine()
>>> engine.consult_text("parent(ann, bob). parent(ann, cy).")
>>> [answer["Child"] for answer in engine.query("parent(Who, Child)", Who="ann")]
['bob', 'cy']
"""

from ._native import Engine, Query
from ._types import (
    Answer,
    Compound,
    Dict,
    Halt,
    Interrupted,
    LimitExceeded,
    PrologError,
    PrologSyntaxError,
    String,
    Var,
)

__all__ = [
    "Answer",
    "Compound",
    "Dict",
    "Engine",
    "Halt",
    "Interrupted",
    "LimitExceeded",
    "PrologError",
    "PrologSyntaxError",
    "Query",
    "String",
    "Var",
]

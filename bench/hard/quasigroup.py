# Quasigroup completion: a Latin square of order 30 with 55% of holes.
from common import m, matrix, shuffle, solve, var

rs, cs, symbols = (shuffle(range(1, 30 + 1)) for _ in range(3))
dice = matrix(30, 30, 0, 99)
x = [
    [var(1, 30) if die < 55 else symbols[(r + c) % 30] for c, die in zip(cs, row)]
    for r, row in zip(rs, dice)
]
for line in x + list(zip(*x)):
    m.add_all_different(line)
solve()

# Nurse rostering: 10 nurses, 14 days, shifts 0 off, 1 early, 2 late, 3 night. Fewest wishes refused.
from common import equals, m, matrix, solve, var

wishes = matrix(10, 14, 0, 11)
x = [[var(0, 3) for _ in row] for row in wishes]
for day in zip(*x):
    for k, n in (1, 3), (2, 2), (3, 2):
        m.add(sum(equals(v, k) for v in day) == n)
for row in x:
    off = [equals(v, 0) for v in row]
    m.add_linear_constraint(sum(off), 4, 5)
    m.add(sum(equals(v, 3) for v in row) <= 3)
    for t in range(14 - 5):
        m.add(sum(off[t : t + 6]) >= 1)
    for t in range(14 - 1):
        m.add(row[t + 1] >= row[t]).only_enforce_if(~off[t + 1])
    for t in range(14 - 2):
        m.add_bool_or([~off[t], ~off[t + 2], off[t + 1]])
cost = sum(1 - equals(v, w) for rows in zip(x, wishes) for v, w in zip(*rows) if w <= 3)
solve(cost)

# Project scheduling: 30 tasks, precedences, 4 resources of capacity 22. Least makespan.
from common import m, matrix, rands, solve, var

d, uses, dice = rands(30, 1, 10), matrix(4, 30, 1, 10), matrix(30, 30, 0, 99)
st = [var(0, sum(d)) for _ in d]
for i in range(30):
    for j in range(i + 1, 30):
        if dice[i][j] < 15:
            m.add(st[i] + d[i] <= st[j])
iv = [m.new_fixed_size_interval_var(s, x, "") for s, x in zip(st, d)]
for use in uses:
    m.add_cumulative(iv, use, 22)
cost = var(0, sum(d) + 10)
m.add_max_equality(cost, [s + x for s, x in zip(st, d)])
solve(cost)

# Job shop: 10 jobs visit 10 machines, each in its own order. Least makespan.
from common import m, matrix, shuffle, solve, var

d = matrix(10, 10, 1, 99)
orders = [shuffle(range(10)) for _ in d]
h = sum(map(sum, d))
st = [[var(0, h) for _ in row] for row in d]
on = [[] for _ in range(10)]
for j in range(10):
    for k in range(10):
        if k:
            m.add(st[j][k - 1] + d[j][k - 1] <= st[j][k])
        on[orders[j][k]].append(m.new_fixed_size_interval_var(st[j][k], d[j][k], ""))
for tasks in on:
    m.add_no_overlap(tasks)
cost = var(0, h + 99)
m.add_max_equality(cost, [st[j][-1] + d[j][-1] for j in range(10)])
solve(cost)

# Open shop: 10 jobs visit 10 machines in any order. Least makespan.
from common import m, matrix, solve, var

d = matrix(10, 10, 1, 99)
h = sum(map(sum, d))
st = [[var(0, h) for _ in row] for row in d]
iv = [[m.new_fixed_size_interval_var(s, x, "") for s, x in zip(*rows)] for rows in zip(st, d)]
for tasks in iv + list(zip(*iv)):
    m.add_no_overlap(tasks)
cost = var(0, h + 99)
m.add_max_equality(cost, [s + x for rows in zip(st, d) for s, x in zip(*rows)])
solve(cost)

# Multi-knapsack: 40 items, 5 capacities of half the total weight. The cost is minus the profit.
from common import m, matrix, rands, solve, var

weights, extras = matrix(5, 40, 1, 100), rands(40, 1, 50)
x = [var(0, 1) for _ in extras]
for ws in weights:
    m.add(sum(w * v for w, v in zip(ws, x)) <= sum(ws) // 2)
cost = -sum((sum(ws) // 5 + e) * v for ws, e, v in zip(zip(*weights), extras, x))
solve(cost)

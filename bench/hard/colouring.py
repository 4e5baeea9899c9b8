# Graph colouring: 75 nodes, each edge present with chance 20%. Fewest colours.
from common import m, matrix, solve, var

dice = matrix(75, 75, 0, 99)
x = [var(1, min(i + 1, 12)) for i in range(75)]
for i in range(75):
    for j in range(i + 1, 75):
        if dice[i][j] < 20:
            m.add(x[i] != x[j])
cost = var(1, 12)
m.add_max_equality(cost, x)
solve(cost)

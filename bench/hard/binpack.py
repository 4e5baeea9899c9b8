# Bin packing: 30 items of 20..100, largest first, in bins of 150. Fewest bins.
from common import equals, m, rands, solve, var

sizes = sorted(rands(30, 20, 100), reverse=True)
x = [var(1, i + 1) for i in range(30)]
for b in range(1, 30 + 1):
    m.add(sum(w * equals(v, b) for w, v in zip(sizes, x)) <= 150)
cost = var(1, 30)
m.add_max_equality(cost, x)
solve(cost)

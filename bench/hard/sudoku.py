# Sudoku of 25 by 25 with 62% of holes.
from common import m, matrix, shuffle, solve, var


def lines():
    return [i for band in shuffle(range(b, b + 5) for b in range(0, 25, 5)) for i in shuffle(band)]


rs, cs, symbols, dice = lines(), lines(), shuffle(range(1, 26)), matrix(25, 25, 0, 99)
x = [
    [
        var(1, 25) if die < 62 else symbols[(5 * (r % 5) + r // 5 + c) % 25]
        for c, die in zip(cs, row)
    ]
    for r, row in zip(rs, dice)
]
boxes = [
    [x[r + i][c + j] for i in range(5) for j in range(5)]
    for r in range(0, 25, 5)
    for c in range(0, 25, 5)
]
for line in x + list(zip(*x)) + boxes:
    m.add_all_different(line)
solve()

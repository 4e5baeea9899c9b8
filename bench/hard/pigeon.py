# An understaffed roster: 10 people, 14 days, 3 posts a day, 4 duties each at most, never two days running.
from itertools import pairwise

from common import equals, m, matrix, solve, var

absent = matrix(14, 2, 1, 10)
x = [[var(1, 10) for _ in range(3)] for _ in absent]
for posts, away in zip(x, absent):
    m.add_all_different(posts)
    for v in posts:
        for p in away:
            m.add(v != p)
for a, b in pairwise(x):
    m.add_all_different(a + b)
for p in range(1, 10 + 1):
    m.add(sum(equals(v, p) for posts in x for v in posts) <= 4)
solve()

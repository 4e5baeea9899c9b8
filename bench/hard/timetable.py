# School timetable: 12 classes with full weeks of 5 days of 6 periods, and 18 teachers.
# A course has 3 lessons on different days. A teacher is away in about a sixth of the periods.
from common import m, matrix, shuffle, solve, var

teachers = shuffle(i % 18 for i in range(12 * 10))
dice = matrix(18, 30, 0, 5)
groups = {}
for i, t in enumerate(teachers):
    slots, days = [var(0, 29) for _ in range(3)], [var(0, 4) for _ in range(3)]
    for slot, day in zip(slots, days):
        m.add_division_equality(day, slot, 6)
        for p in range(30):
            if dice[t][p] == 0:
                m.add(slot != p)
    m.add(days[0] < days[1])
    m.add(days[1] < days[2])
    for key in ("class", i // 10), ("teacher", t):
        groups.setdefault(key, []).extend(slots)
for slots in groups.values():
    m.add_all_different(slots)
solve()

# Travelling salesman: 25 cities in a square, by circuit/1. Shortest tour.
from common import m, matrix, solve

cities = matrix(25, 2, 0, 999)
arcs = [(i, j, m.new_bool_var("")) for i in range(25) for j in range(25) if i != j]
m.add_circuit(arcs)  # CP-SAT's circuit takes a truth value for each arc


def distance(a, b):
    return round(((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2) ** 0.5)


cost = sum(distance(cities[i], cities[j]) * b for i, j, b in arcs)
solve(cost)

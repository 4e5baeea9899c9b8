//! Finds the sets of nodes that a fractional tour does not leave as often as a real one must.

/// Sets of nodes out of which less than 1 flows, given what flows from each node to each other.
///
/// As much flows into a set as out of it, so direction can be ignored, and the method of Stoer and
/// Wagner applies. Each of its phases orders the nodes by how tightly they are joined to the
/// earlier ones, offers the last as a cut, and merges it with the one before. The least cut is
/// among those.
pub fn neglected_sets(mut flows: Vec<Vec<f64>>) -> Vec<Vec<usize>> {
    let size = flows.len();
    for (i, j) in (0..size).flat_map(|i| (0..i).map(move |j| (i, j))) {
        flows[i][j] += flows[j][i];
        flows[j][i] = flows[i][j];
    }
    let mut members: Vec<Vec<usize>> = (0..size).map(|node| vec![node]).collect();
    let (mut alive, mut found): (Vec<usize>, _) = ((0..size).collect(), Vec::new());
    while alive.len() > 1 {
        let mut joined = vec![0.0f64; size];
        for at in 1..alive.len() {
            let latest = alive[at - 1];
            alive[at..].iter().for_each(|&node| joined[node] += flows[latest][node]);
            let tightest =
                (at..alive.len()).max_by(|&a, &b| joined[alive[a]].total_cmp(&joined[alive[b]]));
            alive.swap(at, tightest.unwrap_or(at));
        }
        let (before, last) = (alive[alive.len() - 2], alive[alive.len() - 1]);
        if joined[last] < 1.99 {
            found.push(members[last].clone());
        }
        alive.pop();
        let merged = std::mem::take(&mut members[last]);
        members[before].extend(merged);
        for &node in &alive {
            flows[before][node] += flows[last][node];
            flows[node][before] = flows[before][node];
        }
    }
    found
}

//! Random changes to a domain of each shape, and their undoing, against a plain set.

use super::{Random, for_seeds};
use crate::fd::store::{LIMIT, Store, ones};
use crate::fd::{Int, IntSet, Var};

fn agree(store: &Store, x: Var, set: &IntSet, near: i64) {
    assert_eq!(store.domain(x), *set);
    assert_eq!((store.range(x), store.size(x)), ((set.low(), set.high()), set.size()));
    assert_eq!(store.value(x).as_ref(), set.value());
    let bits = (0..64).filter(|bit| set.contains(&Int::Small(near + bit)));
    assert_eq!(store.window(x, near), bits.map(|bit| 1 << bit).sum());
    let near = Int::Small(near);
    assert_eq!(store.has(x, &near), set.contains(&near));
    let above = set.intersection(&IntSet::range(&near + 1, Int::Sup));
    assert_eq!(store.next_above(x, &near).unwrap_or(Int::Sup), above.low());
    let below = set.intersection(&IntSet::range(Int::Inf, &near - 1));
    assert_eq!(store.next_below(x, &near).unwrap_or(Int::Inf), below.high());
    let (mut store, far) = (store.clone(), IntSet::single(&near + 200));
    for other in [IntSet::range(near.clone(), &near + 100), IntSet::single(near).union(&far)] {
        let y = store.new_var(&other);
        assert_eq!(store.overlap(x, y), !set.intersection(&other).is_empty());
    }
}

/// Makes one change, and returns whether it succeeded and the values it allows.
fn change(random: &mut Random, store: &mut Store, x: Var, near: i64, far: i64) -> (bool, IntSet) {
    let mask = random.between(i64::MIN, i64::MAX) as u64;
    let masked: IntSet = ones(mask).map(|bit| Int::Small(near + bit as i64)).collect();
    let (low, high) = (Int::Small(near.min(far)), Int::Small(near.max(far)));
    let (outcome, allowed) = match random.below(12) {
        0 => (store.at_least(x, &low), IntSet::range(low, Int::Sup)),
        1 => (store.at_most(x, &high), IntSet::range(Int::Inf, high)),
        2 => (store.keep_window(x, near, mask), masked),
        3 | 4 => (store.remove_window(x, near, mask), masked.complement()),
        5 => (
            store.exclude_range(x, low.clone(), high.clone()),
            IntSet::range(low, high).complement(),
        ),
        6 if store.low(x).is_finite() => {
            let least = store.low(x);
            (store.exclude(x, &least), IntSet::single(least).complement())
        }
        7 => {
            let value = store.domain(x).intervals()[0].1.small().unwrap_or(near);
            (store.remove(x, value), IntSet::single(Int::Small(value)).complement())
        }
        _ => (store.remove(x, near), IntSet::single(Int::Small(near)).complement()),
    };
    (outcome.is_ok(), allowed)
}

#[test]
fn domains_behave_as_sets() {
    for_seeds(600, |random| {
        let centre = random.pick(&[0, 0, LIMIT, -LIMIT, 2 * LIMIT]);
        let spread = random.pick(&[20, 40, 100, 300, 3000]);
        let low = if random.one_in(5) { Int::Inf } else { Int::Small(centre - spread) };
        let high = if random.one_in(5) { Int::Sup } else { Int::Small(centre + spread) };
        let (mut store, mut set) = (Store::default(), IntSet::range(low, high));
        let x = store.new_var(&set);
        let mut history = vec![(store.checkpoint(), set.clone())];
        for _ in 0..30 {
            let [near, far] = [(); 2].map(|()| centre + random.between(-spread - 9, spread + 9));
            if random.one_in(3) {
                history.push((store.checkpoint(), set.clone()));
            }
            let (succeeded, allowed) = change(random, &mut store, x, near, far);
            set = set.intersection(&allowed);
            assert_eq!(succeeded, !set.is_empty());
            if !succeeded || random.one_in(8) {
                history.truncate(1 + random.below(history.len()));
                let (checkpoint, earlier) = &history[history.len() - 1];
                store.restore(checkpoint, *checkpoint);
                set = earlier.clone();
            }
            agree(&store, x, &set, far);
        }
    });
}

//! Reads live constraints back out of the solver, and what is built on that: unifying two
//! variables, and rebuilding the solver without what is no longer reachable.
//!
//! Both work by posting descriptions again under other names, so that a propagator never sees its
//! variables change.

use rustc_hash::{FxHashMap, FxHashSet};

use super::propagators::different::AllDifferent;
use super::propagators::linear::{self, Form};
use super::solver::{Built, Level, Link, State};
use super::store::{Checkpoint, Outcome, Store};
use super::{Constraint, Int, IntSet, Kind, Relation, Solver, Var};

/// Open variables, and the live constraints that connect them.
#[derive(Default)]
pub struct Network {
    pub vars: Vec<Var>,
    pub constraints: Vec<Constraint>,
}

/// Selects the constraints posted since some moment; by default, all.
#[derive(Default)]
struct Since {
    propagators: u32,
    groups: u32,
    /// How many of each variable's disequalities are selected, unless all are.
    differs: Option<FxHashMap<Var, usize>>,
}

/// The propagators and groups that have been described.
#[derive(Default)]
struct Seen {
    propagators: FxHashSet<u32>,
    groups: FxHashSet<u32>,
    /// The variables whose disequalities have been described.
    vars: FxHashSet<Var>,
}

impl Solver {
    /// The variable that stands for `x` since unifications.
    #[inline]
    pub fn resolve(&self, mut x: Var) -> Var {
        while let Some(next) = self.links[x.index()].merged_into {
            x = next;
        }
        x
    }

    fn is_open(&self, x: Var) -> bool {
        !self.store.is_fixed(x) && self.links[x.index()].merged_into.is_none()
    }

    /// The number of live constraints between `x` and other open variables, each counted by
    /// `weight` of how often it has failed.
    pub fn degree(&self, x: Var, weight: impl Fn(u32) -> u64) -> u64 {
        let links = &self.links[x.index()];
        let ids = links.watches.iter().map(|watch| watch.propagator as usize);
        let connects =
            |id: usize| self.constraints[id].vars.iter().any(|&y| y != x && self.is_open(y));
        let live = ids.filter(|&id| self.states[id] != State::Retired && connects(id));
        let differs = links.differs.iter().filter(|differ| self.is_open(differ.other));
        let groups = links.groups.iter().map(|&id| &self.groups[id as usize]);
        let groups = groups.filter(|g| g.posted.is_some() && self.store.get(g.open) > 1);
        live.map(|id| weight(self.slots[id].failures)).sum::<u64>()
            + (differs.flat_map(|differ| differ.gaps()).count() + groups.count()) as u64
            + (weight(links.failures) - weight(0))
    }

    /// Whether the bounds satisfy a linear relation, which its propagator may not have watched for.
    fn is_entailed(&self, constraint: &Constraint) -> bool {
        let Kind::Linear(sum) = &constraint.kind else { return false };
        let extreme = |sign: i64| {
            let terms = sum.coefficients.iter().zip(&constraint.vars);
            terms.fold(Int::ZERO, |total, (a, &x)| {
                total + a * if a.signum() == sign { self.store.high(x) } else { self.store.low(x) }
            })
        };
        match sum.relation {
            Relation::Equal => false,
            Relation::Unequal => extreme(1) < sum.constant || extreme(-1) > sum.constant,
            Relation::AtMost => extreme(1) <= sum.constant,
        }
    }

    /// Appends the live constraints on the open variable `x` that have not been seen.
    fn describe(&self, x: Var, since: &Since, seen: &mut Seen, found: &mut Vec<Constraint>) {
        let links = &self.links[x.index()];
        for id in links.watches.iter().map(|watch| watch.propagator) {
            let live = id >= since.propagators && self.states[id as usize] != State::Retired;
            let constraint = &self.constraints[id as usize];
            if live && seen.propagators.insert(id) && !self.is_entailed(constraint) {
                found.push(constraint.clone());
            }
        }
        for &id in links.groups.iter().filter(|&&id| id >= since.groups) {
            let group = &self.groups[id as usize];
            if let Some(vars) = &group.posted
                && self.store.get(group.open) > 1
                && seen.groups.insert(id)
            {
                found.push(Constraint::global(AllDifferent, vars));
            }
        }
        let selected = since.differs.as_ref().map(|counts| counts.get(&x).copied().unwrap_or(0));
        for differ in &links.differs[selected.map_or(0, |count| links.differs.len() - count)..] {
            if self.is_open(differ.other) && !seen.vars.contains(&differ.other) {
                let ((x_low, x_high), (low, high)) =
                    (self.store.range(x), self.store.range(differ.other));
                let (least, most) = (low - x_high, high - x_low);
                found.extend(differ.gaps().filter(|&gap| least <= gap && most >= gap).map(|gap| {
                    let terms = [(Int::ONE, x), (Int::Small(-1), differ.other)];
                    let (terms, constant) = (terms.into_iter().collect(), Int::Small(-gap));
                    Form { terms, relation: Relation::Unequal, constant }.describe(None)
                }));
            }
        }
        seen.vars.insert(x);
    }

    /// Everything connected to the roots by live constraints.
    pub fn network(&self, roots: &[Var]) -> Network {
        self.gather(roots, &Since::default())
    }

    /// The network around the roots as it was at a mark, and the domains then. Nothing may have been
    /// posted since.
    pub(super) fn network_at(&mut self, mark: usize, roots: &[Var]) -> (Network, Store) {
        let level = self.levels[mark];
        let mut store = self.domains_at(mark);
        let revived = self.retired[level.retired as usize..].to_vec();
        revived.iter().for_each(|&id| self.states[id as usize] = State::Idle);
        std::mem::swap(&mut self.store, &mut store);
        let network = self.network(roots);
        std::mem::swap(&mut self.store, &mut store);
        revived.iter().for_each(|&id| self.states[id as usize] = State::Retired);
        (network, store)
    }

    /// The latest mark from before `x` was fixed, if nothing has been posted since.
    pub(super) fn mark_before_fixing(&self, x: Var) -> Option<usize> {
        let place = self.store.fixed.iter().rposition(|&it| it == x)?;
        let mark = self.levels.iter().rposition(|level| level.store.fixed as usize <= place)?;
        let Level { store, built, .. } = self.levels[mark];
        let is_harmless = |it: &Built| matches!(it, Built::Search | Built::Memory(_));
        (store.vars as usize == self.links.len()
            && self.built[built as usize..].iter().all(is_harmless))
        .then_some(mark)
    }

    /// The domains as they were at a mark.
    pub(super) fn domains_at(&self, mark: usize) -> Store {
        let mut store = self.store.clone();
        store.restore(&self.levels[mark].store, Checkpoint::default());
        store
    }

    fn gather(&self, roots: &[Var], since: &Since) -> Network {
        let (mut network, mut seen) = (Network::default(), Seen::default());
        let mut reached = FxHashSet::default();
        let mut is_new = |x: &Var| self.is_open(*x) && reached.insert(*x);
        network.vars.extend(roots.iter().map(|&x| self.resolve(x)).filter(&mut is_new));
        let mut next = 0;
        while let Some(&x) = network.vars.get(next) {
            next += 1;
            let known = network.constraints.len();
            self.describe(x, since, &mut seen, &mut network.constraints);
            let neighbours = network.constraints[known..].iter().flat_map(|it| &it.vars);
            network.vars.extend(neighbours.copied().filter(&mut is_new));
        }
        network
    }

    /// Makes two variables one. The constraints of the less constrained are posted again on the
    /// other, which lets each simplify: `X + Y #= 8` becomes `X #= 4`.
    pub fn merge(&mut self, x: Var, y: Var) -> Outcome {
        let (x, y) = (self.resolve(x), self.resolve(y));
        self.store.restrict(x, &self.store.domain(y))?;
        self.store.restrict(y, &self.store.domain(x))?;
        if x == y || self.store.is_fixed(x) {
            return Ok(());
        }
        let load = |x: Var| {
            let links = &self.links[x.index()];
            links.watches.len() + links.differs.len() + 16 * links.groups.len()
        };
        // With nothing to move, keep `y`, whose owner lives on: or else its forwarding chain would grow.
        let (kept, lost) = if load(x) >= load(y).max(1) { (x, y) } else { (y, x) };
        let (mut seen, mut moved) = (Seen::default(), Vec::new());
        self.describe(lost, &Since::default(), &mut seen, &mut moved);
        seen.propagators.into_iter().for_each(|id| self.retire(id));
        for &id in &self.links[lost.index()].groups {
            self.store.put(self.groups[id as usize].open, 0);
        }
        self.forward(lost, kept);
        moved.into_iter().try_for_each(|mut constraint| {
            constraint.vars.iter_mut().filter(|x| **x == lost).for_each(|x| *x = kept);
            self.post(constraint)
        })
    }

    /// Makes two variables equal by a constraint. Unlike `merge`, it needs no fixpoint.
    pub fn equate(&mut self, x: Var, y: Var) -> Outcome {
        let terms = [(Int::ONE, x), (Int::Small(-1), y)].into_iter().collect();
        linear::post(self, Form { terms, relation: Relation::Equal, constant: Int::ZERO })
    }

    fn forward(&mut self, lost: Var, kept: Var) {
        self.links[lost.index()].merged_into = Some(kept);
        self.built.push(Built::Link(lost, Link::Merge));
    }

    /// How many marks there are to undo to.
    pub fn marks(&self) -> usize {
        self.levels.len()
    }

    /// How many variables there were at a mark, and how many had been fixed.
    pub fn counts_at(&self, mark: usize) -> (usize, usize) {
        let checkpoint = &self.levels[mark].store;
        (checkpoint.vars as usize, checkpoint.fixed as usize)
    }

    /// Whether `compact` is likely to free a good share of what was added since a mark.
    pub fn is_wasteful(&self, mark: usize) -> bool {
        let level = &self.levels[mark];
        let young = self.vars().skip(level.store.vars as usize);
        let is_spent = |x: &Var| !self.is_open(*x) || self.owner(*x).is_none();
        let spent = young.clone().filter(is_spent).count();
        let history = self.store.touched_since(&level.store).count() + self.levels.len() - mark;
        let retired = self.retired.len() - level.retired as usize;
        // A propagator takes about four entries to build.
        let built = self.built.len() - level.built as usize;
        2 * spent > young.len() || 8 * retired > built || history > 2 * (built + young.len())
    }

    /// Rebuilds all that was done since a mark, the newest that will ever be undone to. Younger
    /// variables survive only if connected to `roots` or to older variables; the result gives
    /// their new names. The caller must then `propagate`.
    pub fn compact(&mut self, mark: usize, roots: &[Var]) -> Outcome<FxHashMap<Var, Var>> {
        let level = self.levels[mark];
        let is_old = |x: &Var| x.0 < level.store.vars;
        let (mut propagators, mut groups) = (self.slots.len() as u32, self.groups.len() as u32);
        let mut differs = FxHashMap::default();
        let mut touched: Vec<Var> = self.store.touched_since(&level.store).collect();
        let mut merges = Vec::new();
        for built in &self.built[level.built as usize..] {
            match *built {
                Built::Link(x, link) => {
                    touched.push(x);
                    match link {
                        Link::Differ => *differs.entry(x).or_insert(0) += 1,
                        Link::Merge if is_old(&x) => merges.push((x, self.resolve(x))),
                        _ => {}
                    }
                }
                Built::Propagator => propagators -= 1,
                Built::Group => groups -= 1,
                Built::Search | Built::Memory(_) => {}
            }
        }
        touched.retain(is_old);
        touched.sort_unstable();
        touched.dedup();
        let since = Since { propagators, groups, differs: Some(differs) };
        let network = self.gather(&[&touched, roots].concat(), &since);

        let mentioned = network.constraints.iter().flat_map(|it| it.vars.iter().copied());
        let mut kept: Vec<Var> = mentioned.chain(touched).chain(network.vars).collect();
        kept.extend(roots.iter().map(|&x| self.resolve(x)).chain(merges.iter().map(|it| it.1)));
        kept.sort_unstable();
        kept.dedup();
        let domains: Vec<IntSet> = kept.iter().map(|&x| self.store.domain(x)).collect();
        let aliases: Vec<(Var, Var)> = roots.iter().map(|&x| (x, self.resolve(x))).collect();
        let retired = self.retired[level.retired as usize..].to_vec();
        let is_closed = |id: &usize| self.store.get(self.groups[*id].open) == 0;
        let closed: Vec<usize> = (0..groups as usize).filter(is_closed).collect();

        self.undo_to(mark);
        self.mark();
        let mut names = FxHashMap::default();
        for (x, domain) in kept.into_iter().zip(domains) {
            let name = if is_old(&x) { x } else { self.new_var(&domain) };
            self.store.restrict(name, &domain)?;
            names.insert(x, name);
        }
        retired.into_iter().filter(|&id| id < propagators).for_each(|id| self.retire(id));
        closed.into_iter().for_each(|id| self.store.put(self.groups[id].open, 0));
        merges.into_iter().for_each(|(lost, kept)| self.forward(lost, names[&kept]));
        for mut constraint in network.constraints {
            constraint.vars.iter_mut().for_each(|x| *x = names[x]);
            self.post(constraint)?;
        }
        for (x, resolved) in aliases {
            names.insert(x, names[&resolved]);
        }
        Ok(names)
    }
}

use std::cmp::Ordering;

use proptest::prelude::*;

use super::variant::{Decoder, Encoder};
use super::{Attributes, Functor, Heap, ListEnd, Term, atoms};

/// A term as plain data. A variable is a number below `VARIABLES`.
#[derive(Clone, Debug, PartialEq)]
enum Tree {
    Var(usize),
    Int(i64),
    Text(String),
    Name(&'static str),
    Node(&'static str, Vec<Tree>),
}

const VARIABLES: usize = 3;

fn tree() -> impl Strategy<Value = Tree> {
    let leaf = prop_oneof![
        (0..VARIABLES).prop_map(Tree::Var),
        prop_oneof![-2..3_i64, any::<i64>()].prop_map(Tree::Int),
        "[aé]{0,9}".prop_map(Tree::Text),
        prop::sample::select(&["a", "b"][..]).prop_map(Tree::Name),
    ];
    leaf.prop_recursive(4, 30, 3, |inner| {
        let name = prop::sample::select(&["f", "[|]"][..]);
        (name, prop::collection::vec(inner, 1..4)).prop_map(|(name, args)| Tree::Node(name, args))
    })
}

fn build(heap: &mut Heap, variables: &[Term], tree: &Tree) -> Term {
    match tree {
        Tree::Var(n) => variables[*n],
        Tree::Int(value) => heap.integer(*value),
        Tree::Text(text) => heap.string(text),
        Tree::Name(name) => heap.atom(name),
        Tree::Node(name, args) => {
            let args: Vec<Term> = args.iter().map(|arg| build(heap, variables, arg)).collect();
            heap.make(name, &args)
        }
    }
}

fn built<const N: usize>(trees: [&Tree; N]) -> (Heap, [Term; N]) {
    let mut heap = Heap::default();
    let variables = [(); VARIABLES].map(|()| heap.var());
    let terms = trees.map(|tree| build(&mut heap, &variables, tree));
    (heap, terms)
}

fn seeded() -> ProptestConfig {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    ProptestConfig { rng_seed, failure_persistence: None, cases: 200, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_kind_of_copy_is_a_variant_with_new_variables(tree in tree()) {
        let (mut heap, [term]) = built([&tree]);
        let before = heap.cells.clone();
        let stored = heap.store(term, Attributes::Drop);
        let mut encoder = Encoder::default();
        encoder.push(&heap, term).unwrap();
        let decoded = Decoder::new(&encoder.cells).next(&mut heap);
        for copy in [heap.load(&stored), heap.copy(term, Attributes::Drop), decoded] {
            prop_assert!(heap.variant(term, copy));
            prop_assert_eq!(heap.identical(term, copy), heap.is_ground(term));
        }
        prop_assert_eq!(&heap.cells[..before.len()], &before[..]);
    }

    #[test]
    fn the_standard_order_is_total(a in tree(), b in tree(), c in tree()) {
        let (heap, mut terms) = built([&a, &b, &c]);
        let [x, y, _] = terms;
        prop_assert_eq!(heap.compare(x, y), heap.compare(y, x).reverse());
        prop_assert_eq!(heap.compare(x, y).is_eq(), a == b);
        terms.sort_by(|&x, &y| heap.compare(x, y));
        prop_assert!(heap.compare(terms[0], terms[2]).is_le());
    }
}

#[test]
fn an_integer_is_small_exactly_when_it_fits() {
    let mut heap = Heap::default();
    for (value, is_small) in [
        (Term::MAX_SMALL, true),
        (Term::MAX_SMALL + 1, false),
        (Term::MIN_SMALL, true),
        (Term::MIN_SMALL - 1, false),
    ] {
        let term = heap.integer(value);
        assert_eq!((term.as_small().is_some(), heap.as_i64(term)), (is_small, Some(value)));
    }
}

#[test]
fn walkers_end_on_a_cyclic_term() {
    let mut heap = Heap::default();
    let [one, other] = [(); 2].map(|()| {
        let list = heap.skeleton(Functor::PAIR);
        heap.set_cell(list.index(), Term::TRUE);
        heap.set_cell(list.index() + 1, list);
        list
    });
    assert!(heap.is_ground(one) && !heap.is_acyclic(one));
    assert!(matches!(heap.skip_list(one).1, ListEnd::Cycle(_)));
    assert_eq!(heap.compare(one, other), Ordering::Equal);
    assert!(!heap.has_name(one, |name| name == atoms::FALSE));
    let copy = heap.duplicate(one, Attributes::Drop);
    assert!(copy != one && heap.identical(copy, one));
}

#[test]
fn a_sweep_frees_only_the_atoms_that_are_neither_marked_nor_pinned() {
    let mut heap = Heap::default();
    let [marked, pinned, _] = ["marked", "pinned", "lost"].map(|text| heap.atoms.intern(text));
    heap.atoms.pin(pinned);
    let mut marks = heap.atoms.new_marks();
    marks.cells(&[Functor::new(marked, 2).header()]);
    heap.atoms.sweep(&marks);
    assert_eq!(
        ["marked", "pinned", "lost"].map(|text| heap.atoms.find(text)),
        [Some(marked), Some(pinned), None]
    );
}

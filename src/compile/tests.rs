use super::*;
use crate::code::{Code, Intrinsic, Opcode, Opcode::*, Relation};
use crate::syntax::{self, Operators, ReadOptions};
use crate::term::{Attributes, Heap, Stored, atoms};

/// Knows `>`, `=<` and `forall/2`, and takes every other name for a plain predicate.
struct Names<'a> {
    heap: &'a Heap,
    refuted: &'a [Premise],
}

fn plain() -> Procedure {
    let (module_arguments, closures) = Default::default();
    Procedure {
        entry: Address(0),
        module_arguments,
        closures,
        looping: None,
        needs_context: false,
        leaves_user: false,
    }
}

impl Resolver for Names<'_> {
    fn target(&mut self, _: Atom, functor: Functor) -> Target {
        let (treatment, name) = match self.heap.text(functor.name()) {
            ">" => (Treatment::Intrinsic(Intrinsic::Compare(Relation::GREATER)), None),
            "=<" => (Treatment::Intrinsic(Intrinsic::Compare(Relation::AT_MOST)), None),
            "forall" => (Treatment::Intrinsic(Intrinsic::Forall), Some(1)),
            _ => (Treatment::Ordinary, Some(2)),
        };
        Target { treatment, name, callee: Callee::Entry(plain()) }
    }

    fn system(&mut self, _: &'static str, _: usize) -> Callee {
        Callee::Entry(plain())
    }

    fn by_name(&mut self, _: u32) -> Option<Procedure> {
        Some(plain())
    }

    fn assume(&mut self, premise: Premise) -> bool {
        !self.refuted.contains(&premise)
    }

    fn lambda(&mut self, _: Lambda) -> Option<Atom> {
        None
    }

    fn copied_loop(&mut self, _: u32, _: usize, _: Atom, _: Functor) -> Option<Address> {
        None
    }
}

fn read(heap: &mut Heap, text: &str) -> Term {
    let (operators, options) = (
        Operators::new(&mut heap.atoms),
        ReadOptions { end_optional: true, ..ReadOptions::default() },
    );
    let read = syntax::read(heap, &operators, text, 0, &options).ok().flatten();
    heap.deref(read.expect("the test's text is a term").term)
}

/// The block that tries the first of the rules, for a call like `goal`.
fn compiled(
    rules: &[&str],
    goal: &str,
    optimisations: Optimisations,
    refuted: &[Premise],
) -> Compiled {
    let mut heap = Heap::default();
    let stored = rules.iter().map(|text| {
        let rule = read(&mut heap, text);
        let roots = [heap.args(heap.arg(rule, 0)), &[heap.arg(rule, 1)]].concat();
        heap.store_all(&roots, Attributes::Drop)
    });
    let stored: Vec<Stored> = stored.collect();
    let goal = read(&mut heap, goal);
    let clauses = |n: u16| Source {
        cells: Cells(stored[usize::from(n)].cells()),
        module: atoms::USER,
        shape: Shape::Rule,
    };
    let (args, in_clause_list, must_match) = (heap.args(goal), false, false);
    let unit = Unit {
        predicate: 0,
        arity: args.len(),
        clauses: &clauses,
        in_clause_list,
        must_match,
        optimisations,
    };
    let assembler = Assembler { handler: |_| 0, fail: Code::from_word(8) };
    let (mut names, hints) = (Names { heap: &heap, refuted }, Hints { cells: heap.cells(), args });
    compile_node(&assembler, &unit, &mut names, &Node::all(rules.len()), hints)
}

fn opcodes(compiled: &Compiled) -> Vec<Opcode> {
    let all = compiled.block.instructions().map(|(_, instruction)| instruction.opcode());
    all.take_while(|&opcode| opcode != Expand).collect()
}

fn usual(rules: &[&str], goal: &str) -> Vec<Opcode> {
    opcodes(&compiled(rules, goal, Optimisations::default(), &[]))
}

#[test]
fn a_frame_is_pushed_only_around_a_call_that_is_not_the_last() {
    assert_eq!(usual(&["p(X) :- q(X)"], "p(1)"), [Execute]);
    assert_eq!(
        usual(&["p(X) :- q, r(X)"], "p(1)"),
        [Allocate, Store, Call, Load, Deallocate, Execute]
    );
}

#[test]
fn a_guard_before_a_cut_needs_no_choice_point() {
    let rules = ["p(X) :- X > 0, !, q", "p(_) :- r"];
    assert_eq!(usual(&rules, "p(1)"), [IfCompareConst, Execute]);
}

#[test]
fn a_guard_rules_out_a_later_clause_only_while_that_cannot_be_noticed() {
    let pushes_choice = |rules: &[&str], goal, optimisations, refuted: &[Premise]| {
        opcodes(&compiled(rules, goal, optimisations, refuted)).contains(&Try2)
    };
    let (all, none) =
        (Optimisations::default(), Optimisations { exclusion: false, ..Optimisations::default() });
    let on_parts = ["p(f(X)) :- X > 0, q", "p(f(X)) :- X =< 0, r"];
    assert!(!pushes_choice(&on_parts, "p(f(1))", all, &[]));
    assert!(pushes_choice(&on_parts, "p(f(1))", none, &[]));
    assert!(pushes_choice(&on_parts, "p(f(1))", all, &[Premise::NoMutation]));

    let binding = ["p(X, _) :- X > 0, q", "p(X, f(a)) :- X =< 0, r"];
    assert!(!pushes_choice(&binding, "p(1, _)", all, &[Premise::NoAttributes]));
    let aliasing = ["p(X, _) :- X > 0, q", "p(X, X) :- X =< 0, r"];
    assert!(!pushes_choice(&aliasing, "p(1, 2)", all, &[]));
    assert!(pushes_choice(&aliasing, "p(1, 2)", all, &[Premise::NoAttributes]));
}

#[test]
fn hints_choose_between_reading_and_building_first() {
    let rule = ["p([_|T]) :- q(T)"];
    assert_eq!([usual(&rule, "p([a])")[0], usual(&rule, "p(_)")[0]], [GetPair, BindNew]);
}

#[test]
fn each_goal_whose_name_can_change_can_be_repaired() {
    let block =
        compiled(&["p(X) :- forall(q(X), X > 0), r"], "p(_)", Optimisations::default(), &[]).block;
    let at =
        |word: u32| block.instructions().find(|it| it.0 == word as usize).map(|it| it.1.opcode());
    let found: Vec<_> = block.names.iter().map(|&(word, name)| (at(word), name)).collect();
    assert_eq!(found, [(Some(Assume), 1), (Some(Call), 2), (Some(Execute), 2)]);
}

#[test]
fn guards_that_native_code_may_box_floats_in_make_room_first() {
    let rules = ["p(X) :- X + 1 > X * 3, !", "p(_) :- q"];
    let code = compiled(&rules, "p(1.5)", Optimisations::default(), &[]);
    assert_eq!(opcodes(&code)[0], Reserve);
}

#[test]
fn with_the_occurs_check_every_unification_of_terms_is_checked() {
    let code = compiled(
        &["p(X, f(X)) :- q"],
        "p(_, _)",
        Optimisations::default(),
        &[Premise::NoOccursCheck],
    );
    assert!(opcodes(&code).contains(&UnifyChecked));
    assert!(
        code.block.instructions().all(|(_, instruction)| instruction.with_occurs_check().is_none())
    );
}

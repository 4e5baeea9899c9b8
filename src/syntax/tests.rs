//! The reader and the writer against each other, and the diagnosis of syntax errors.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::term::{Heap, Term, atoms};

struct Bench {
    heap: Heap,
    ops: Operators,
}

impl Bench {
    fn new() -> Bench {
        let mut heap = Heap::default();
        let mut ops = Operators::new(&mut heap.atoms);
        for (priority, kind, name) in
            [(150, OpKind::Yf, "inc"), (300, OpKind::Fy, "neg"), (700, OpKind::Xfx, "is not")]
        {
            let name = heap.atoms.intern(name);
            ops.define(&mut heap.atoms, atoms::USER, Op { name, kind, priority });
        }
        Bench { heap, ops }
    }

    fn read<'t>(&mut self, text: &'t str) -> Result<Clause<'t>, Box<SyntaxError>> {
        let options = ReadOptions { spans: true, end_optional: true, ..ReadOptions::default() };
        read(&mut self.heap, &self.ops, text, 0, &options).map(Option::unwrap)
    }

    fn show(&self, term: Term, mut options: WriteOptions) -> String {
        let mut out = String::new();
        options.name_variables(&self.heap, term).unwrap();
        write(&self.heap, &self.ops, term, &options, &mut out).unwrap();
        out
    }

    fn build(&mut self, tree: &Tree, vars: &[Term]) -> Term {
        match tree {
            Tree::Var(index) => vars[*index],
            Tree::Atom(name) => self.heap.atom(name),
            Tree::String(text) => self.heap.string(text),
            Tree::Int(value) => self.heap.integer(*value),
            Tree::Float(value) => self.heap.float(*value),
            Tree::Nil => Term::NIL,
            Tree::Compound(name, args) => {
                let args: Vec<Term> = args.iter().map(|arg| self.build(arg, vars)).collect();
                let name = self.heap.atoms.intern(name);
                self.heap.structure(name, &args)
            }
        }
    }
}

#[derive(Clone, Debug)]
enum Tree {
    Var(usize),
    Atom(String),
    String(String),
    Int(i64),
    Float(f64),
    Nil,
    Compound(String, Vec<Tree>),
}

fn names() -> impl Strategy<Value = String> {
    let awkward =
        r"- - + \ \+ , | ; :- = ^ ** * / mod dynamic {} [|] [|] [] . ! $ neg inc a X /* →";
    let listed = awkward.split(' ').chain(["", "is not"]).map(String::from).collect::<Vec<_>>();
    prop_oneof![9 => prop::sample::select(listed), 1 => ".{0,3}"]
}

fn trees() -> impl Strategy<Value = Tree> {
    let leaf = prop_oneof![
        2 => (0..3_usize).prop_map(Tree::Var),
        4 => names().prop_map(Tree::Atom),
        1 => names().prop_map(Tree::String),
        3 => (-2..3_i64).prop_map(Tree::Int),
        1 => any::<i64>().prop_map(Tree::Int),
        1 => any::<f64>().prop_map(Tree::Float),
        1 => Just(Tree::Nil),
    ];
    leaf.prop_recursive(5, 24, 2, |inner| {
        let args = prop_oneof![
            9 => prop::collection::vec(inner.clone(), 1..3),
            1 => prop::collection::vec(inner, 0..4),
        ];
        (names(), args).prop_map(|(name, args)| Tree::Compound(name, args))
    })
}

fn pieces() -> impl Strategy<Value = String> {
    let pieces = r#"a X 0 16 ' " ` \ \x41 ( ) [ ] { } , | . . - :- = ! / * % e _ é ” inc #="#;
    let pieces: Vec<&str> = pieces.split(' ').chain([" ", " ", "\n", "\r\n", "\u{a0}"]).collect();
    prop::collection::vec(prop::sample::select(pieces), 0..14).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn what_is_written_quoted_reads_back(tree in trees(), spacing: bool) {
        let mut bench = Bench::new();
        let vars = [(); 3].map(|()| bench.heap.var());
        let term = bench.build(&tree, &vars);
        let canonical = bench.show(term, WriteOptions::canonical());
        let quoted = bench.show(term, WriteOptions { spacing, ..WriteOptions::writeq() });
        for text in [&quoted, &canonical] {
            let back = bench.read(text).map_err(|error| TestCaseError::fail(format!("{text}: {error:?}")))?;
            prop_assert_eq!(&bench.show(back.term, WriteOptions::canonical()), &canonical, "{}", text);
        }
    }

    #[test]
    fn any_text_is_read_or_refused_and_reading_moves_on(text in pieces()) {
        let Bench { mut heap, ops } = Bench::new();
        match read(&mut heap, &ops, &text, 0, &ReadOptions::default()) {
            Ok(clause) => {
                prop_assert_eq!(clause.map(|clause| clause.next), ClauseScanner::default().scan(&text));
            }
            Err(error) => {
                prop_assert!(error.next > 0 && text.is_char_boundary(error.next));
                prop_assert!(text.get(error.span.clone()).is_some());
            }
        }
    }
}

#[test]
fn operators_without_operands_are_atoms() {
    let mut bench = Bench::new();
    for (text, expected) in [
        ("- = a", "=(-,a)"),
        ("X == table, b", "','(==(_,table),b)"),
        ("table/1", "/(table,1)"),
        ("dynamic mod/2", "dynamic(/(mod,2))"),
        ("\\+ mod", "\\+(mod)"),
        ("[- -]", "[-(-)]"),
        ("* * *", "*(*,*)"),
        ("a inc + 1", "+(inc(a),1)"),
    ] {
        let term = bench.read(text).unwrap().term;
        assert_eq!(bench.show(term, WriteOptions::canonical()), expected);
    }
}

#[test]
fn spans_follow_the_term() {
    let text = "p(X) :- (q([1, -2|T]), \\+ r).";
    let spans = Bench::new().read(text).unwrap().spans.unwrap();
    let at = |path: &[usize]| {
        &text[path.iter().fold(spans.root(), |node, &position| node.arg(position).unwrap()).span()]
    };
    assert_eq!(at(&[0, 0]), "X");
    assert_eq!(at(&[1, 0]), "q([1, -2|T])");
    assert_eq!(at(&[1, 0, 0, 1, 0]), "-2");
    assert_eq!(at(&[1, 0, 0, 1, 1]), "T");
    assert_eq!(at(&[1, 1]), "\\+ r");
}

#[test]
fn singletons_depend_on_the_name() {
    let clause = Bench::new().read("f(A, B, B, _, _c, _D, __e, _1, _F, _F)").unwrap();
    assert_eq!(clause.singletons().map(|var| var.name).collect::<Vec<_>>(), ["A", "_c"]);
    assert_eq!(clause.repeated_singletons().map(|var| var.name).collect::<Vec<_>>(), ["_F"]);
}

#[test]
fn deep_terms_need_no_native_stack() {
    let mut bench = Bench::new();
    let text = "f([-".repeat(50_000) + "a" + &"])".repeat(50_000);
    let term = bench.read(&text).unwrap().term;
    assert_eq!(bench.show(term, WriteOptions::writeq()), text);
}

#[test]
fn cyclic_terms_are_written_with_substitutions() {
    let mut bench = Bench::new();
    let clause = bench.read("f(X, [a|Y])").unwrap();
    let list = bench.heap.arg(clause.term, 1);
    bench.heap.set_cell(clause.variables[0].term.index(), clause.term);
    bench.heap.set_cell(clause.variables[1].term.index(), list);
    let shown = bench.show(clause.term, WriteOptions::writeq());
    assert_eq!(shown, "@(S_1,[S_1=f(S_1,S_2),S_2=[a|S_2]])");
}

/// `§` marks where the error must point. Reading must go on at `next.` in every case.
#[test]
fn mistakes_are_named() {
    for (marked, words) in [
        ("colour(red)§\ncolour(green).", "missing full stop"),
        ("p :-\n    q(X)§\n    r(X).", "missing comma"),
        ("p(a§ b).", "missing comma or operator"),
        ("p :- q§(a, r(b).", "never closed"),
        ("p§(a\nq(b).", "never closed"),
        ("p([a, b§).", "expected the bracket `]`"),
        ("p(a)§).", "closes no bracket"),
        ("p :- write(§'hello), nl.", "quote is never closed"),
        ("p :- write('it§'s'), nl.", "quote inside"),
        ("p :- writeln(§”Hello world”).", "typographic"),
        ("p :- writeln(§‘it is.’).", "typographic"),
        ("p :- write§ (a).", "space"),
        ("p(X) :- X §<= 3.", "=<"),
        ("p(X) :- X §!= 3.", "\\="),
        ("p(X) :- X§=-1.", "space between `=` and `-`"),
        ("p(X) :- §not q(X).", "\\+"),
        ("§// it's a comment", "comment"),
        ("p(X) :- X §ins 0..9.", "use_module(library(clpfd))"),
        ("p(X) :- X §#= 1.", "use_module(library(clpfd))"),
        ("p(X) :- X = §_{a: 1, a: 2}.", "twice"),
        ("p(X) :- X = _{§K: 1}.", "put_dict"),
        ("p --> q{§r}.", "starts a dict"),
        ("p(X) :- §Q(X).", "variable"),
        ("p :- q§, .", "comma"),
        ("p(X) :- 1 §< X < 3.", "brackets"),
        ("p('C:§\\dir').", "backslash"),
    ] {
        let text = marked.replace('§', "") + "\nnext.";
        let error = Bench::new().read(&text).unwrap_err();
        let said = format!("{} {}", error.cause, error.hint.unwrap_or_default());
        assert!(said.contains(words), "{marked}: {said}");
        assert_eq!(Some(error.span.start), marked.find('§'), "{marked}");
        assert_eq!(text[error.next..].trim(), "next.", "{marked}");
    }
}

//! Guesses from its tokens which predicates are called by a clause that cannot be read.

use crate::load::autoload;
use crate::machine::Machine;
use crate::syntax::{self, Span, TokenClass};
use crate::term::{Atom, Functor};

/// How many arguments may be yet to be typed, or be added by a caller.
const MAX_MISSING: usize = 8;

/// A name, with the arguments that follow it.
struct Mention {
    name: Span,
    arguments: usize,
    /// It is not inside an argument or a list, so it can only be a goal.
    is_goal: bool,
    /// The arguments that its grammar rule adds.
    hidden: usize,
    is_closed: bool,
}

enum Bracket {
    /// Of the mention with this index.
    Arguments(usize),
    List,
    Group,
    Braces,
}

fn mentions(clause: &str) -> Vec<Mention> {
    let (mut found, mut open) = (Vec::<Mention>::new(), Vec::new());
    // For the top level and each open bracket: whether goals stand there, and what they are given.
    let mut contexts = vec![(true, 0)];
    for (class, span) in syntax::tokens(clause) {
        let (is_goal, hidden) = contexts[open.len()];
        match (class, &clause[span.clone()]) {
            (TokenClass::Name, "-->") => contexts[0].1 = 2,
            (TokenClass::Name, _) => {
                found.push(Mention { name: span, arguments: 0, is_goal, hidden, is_closed: true });
            }
            (TokenClass::Open, text) => {
                let bracket = match (text, found.last_mut()) {
                    ("(", Some(last)) if last.name.end == span.start => {
                        (last.arguments, last.is_closed) = (1, false);
                        Bracket::Arguments(found.len() - 1)
                    }
                    ("(", _) => Bracket::Group,
                    ("{", _) => Bracket::Braces,
                    _ => Bracket::List,
                };
                contexts.push(match bracket {
                    Bracket::Group => (is_goal, hidden),
                    Bracket::Braces => (is_goal && hidden > 0, 0),
                    _ => (false, 0),
                });
                open.push(bracket);
            }
            (TokenClass::Close, _) => {
                if let Some(Bracket::Arguments(index)) = open.pop() {
                    found[index].is_closed = true;
                }
                contexts.truncate(open.len() + 1);
            }
            (TokenClass::Comma, _) => {
                if let Some(&Bracket::Arguments(index)) = open.last() {
                    found[index].arguments += 1;
                }
            }
            _ => {}
        }
    }
    found
}

/// The likely calls in a stretch of a text, each with the place of its name. `head` is where the
/// name of its own head starts, if that is whole.
pub fn calls(
    m: &mut Machine,
    module: Atom,
    (text, span): (&str, Span),
    head: Option<usize>,
) -> Vec<(Functor, Span)> {
    let clause = text.get(span.clone()).unwrap_or_default();
    let guess = |mention: Mention| {
        let place = span.start + mention.name.start..span.start + mention.name.end;
        let name = m.heap.atoms.intern(&clause[mention.name]);
        let is_operator = m.program.ops.roles(module, name).is_operator();
        if head == Some(place.start) || is_operator && mention.arguments == 0 {
            return None;
        }
        let written = mention.arguments + mention.hidden;
        let missing = if mention.is_closed { 0 } else { MAX_MISSING };
        let mut functors = (written..=written + missing).map(|arity| Functor::new(name, arity));
        let known = functors.find(|&functor| autoload::is_known(m, module, functor));
        // A goal may name a predicate whose only clause is unfinished too.
        let unknown = mention.is_goal && mention.is_closed && mention.arguments > 0;
        Some((known.or(unknown.then(|| Functor::new(name, written)))?, place))
    };
    let is_plausible = |mention: &Mention| mention.arguments <= usize::from(u8::MAX);
    mentions(clause).into_iter().filter(is_plausible).filter_map(guess).collect()
}

//! The layout of a term as `read_term/2` reports it with the option `subterm_positions`.

use super::{Span, SpanNode, skip_layout};
use crate::dict::is_dict_functor;
use crate::term::{Functor, Heap, Term, atoms};

/// The position term for `term`, which stands at `node` in `text`. Offsets count characters, and
/// the text starts at `first_offset`.
pub fn position_term(
    heap: &mut Heap,
    text: &str,
    first_offset: usize,
    term: Term,
    node: SpanNode,
) -> Term {
    let starts: Vec<usize> = text.char_indices().map(|(start, _)| start).collect();
    let offset = |byte| Term::count(first_offset + starts.partition_point(|&start| start < byte));
    let ends = |span: Span| [offset(span.start), offset(span.end)];
    // Each position is first a new variable, which is filled in when its turn comes.
    let root = heap.var();
    let mut pending = vec![(root, term, node)];
    while let Some((hole, term, node)) = pending.pop() {
        let mut later = |heap: &mut Heap, term, node| {
            pending.push((heap.var(), term, node));
            pending[pending.len() - 1].0
        };
        let ([from, to], opening) = (ends(node.span()), text.as_bytes()[node.span().start]);
        let named = text.as_bytes().get(node.name().end) == Some(&b'(');
        let mut position = match (heap.functor(term).filter(|_| term.is_compound()), node.arg(0)) {
            (_, None) if matches!(opening, b'"' | b'`') => {
                heap.make("string_position", &[from, to])
            }
            (None, _) => heap.structure(atoms::MINUS, &[from, to]),
            (Some(Functor::PAIR), _) if opening == b'[' => {
                let (mut elements, mut rest, mut at) = (Vec::new(), term, node);
                // A list after `|` is the tail, and not more elements.
                while let (Some((head, tail)), Some(first), Some(second)) =
                    (heap.as_pair(rest), at.arg(0), at.arg(1))
                    && at.span().end == node.span().end
                {
                    elements.push(later(heap, head, first));
                    (rest, at) = (tail, second);
                }
                let tail =
                    if at.span().is_empty() { heap.atom("none") } else { later(heap, rest, at) };
                let elements = heap.list(&elements);
                heap.make("list_position", &[from, to, elements, tail])
            }
            (Some(functor), Some(tag)) if is_dict_functor(functor) => {
                let entry = |at| Some((at, node.arg(at)?, node.arg(at + 1)?));
                let mut entries: Vec<_> = (1..).step_by(2).map_while(entry).collect();
                entries.sort_by_key(|(_, _, key)| key.span().start);
                let describe = |(at, value, key): (usize, _, _)| {
                    let (key_span, end) = (SpanNode::span(key), SpanNode::enclosed(value).end);
                    let colon = skip_layout(text, key_span.end);
                    let places = [key_span.start, end, colon, colon + 1].map(offset);
                    let (name, inner) = (heap.arg(term, at + 1), heap.arg(term, at));
                    let parts = [name, later(heap, name, key), later(heap, inner, value)];
                    heap.make("key_value_position", &[&places[..], &parts[..]].concat())
                };
                let entries: Vec<Term> = entries.into_iter().map(describe).collect();
                let ([tag_from, tag_to], entries) = (ends(tag.span()), heap.list(&entries));
                heap.make("dict_position", &[from, to, tag_from, tag_to, entries])
            }
            (Some(Functor::CURLY), Some(inner)) if opening == b'{' && !named => {
                let inner = later(heap, heap.arg(term, 0), inner);
                heap.make("brace_term_position", &[from, to, inner])
            }
            _ => {
                let nodes = (0..).map_while(|index| Some((index, node.arg(index)?)));
                let args: Vec<Term> =
                    nodes.map(|(index, node)| later(heap, heap.arg(term, index), node)).collect();
                let ([name_from, name_to], args) = (ends(node.name()), heap.list(&args));
                heap.make("term_position", &[from, to, name_from, name_to, args])
            }
        };
        if node.enclosed() != node.span() {
            let [from, to] = ends(node.enclosed());
            position = heap.make("parentheses_term_position", &[from, to, position]);
        }
        heap.set_cell(hole.index(), position);
    }
    root
}

:- module(apply_macros, [expand_phrase/2, expand_phrase/4]).

/** <module> Compile-time expansion of meta-calls

Programs load this library to speed up maplist/2 and friends. Meta-calls are cheap here, so loading
it rewrites nothing.
*/

%!  expand_phrase(+Phrase, -Goal) is semidet.
%
%   Goal does the work of Phrase, a call of phrase/2,3, without translating at run time.
expand_phrase(phrase(Body, List), Goal) :-
    expand_phrase(phrase(Body, List, []), Goal).
expand_phrase(phrase(Body, List, Rest), (Start = List, Translated, End = Rest)) :-
    nonvar(Body),
    dcg_translate_rule((body --> Body), (body(Start, End) :- Translated)).

%!  expand_phrase(+Phrase, ?Position, -Goal, -GoalPosition) is semidet.
%
%   Like expand_phrase/2. GoalPosition stays unbound, which means unknown.
expand_phrase(Phrase, _, Goal, _) :-
    expand_phrase(Phrase, Goal).

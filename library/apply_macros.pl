:- module(apply_macros, [expand_phrase/2, expand_phrase/4]).

/** <module> Compile-time expansion of meta-calls

Once this library is loaded, a call of phrase/2,3 or call_dcg/3 on a nonterminal or on terminals is
replaced by its translation, which does not check that it is given lists. maplist/2, forall/2 and the
like are left alone, as the compiler sees to those in any case.
*/

%!  expand_phrase(+Phrase, -Goal) is semidet.
%
%   Goal does the work of Phrase, a call of phrase/2,3 or call_dcg/3, without translating at run time.
expand_phrase(phrase(Body, List), Goal) :-
    expand_phrase(call_dcg(Body, List, []), Goal).
expand_phrase(phrase(Body, List, Rest), Goal) :-
    expand_phrase(call_dcg(Body, List, Rest), Goal).
expand_phrase(call_dcg(Body, List, Rest), Goal) :-
    nonvar(Body),
    dcg_translate_rule((body --> Body), (body(Start, End) :- Translated)),
    (   is_simple(Body)
    ->  Start-End-Goal = List-Rest-Translated
    ;   Goal = (Start = List, Translated, End = Rest)
    ).

%!  expand_phrase(+Phrase, ?Position, -Goal, -GoalPosition) is semidet.
%
%   Like expand_phrase/2. GoalPosition stays unbound, which means unknown.
expand_phrase(Phrase, _, Goal, _) :-
    expand_phrase(Phrase, Goal).

% The translation of Body is one goal, and no cut.
is_simple(Body) :-
    strip_module(Body, _, Plain),
    (   ( is_list(Plain) ; string(Plain) )
    ->  true
    ;   callable(Plain),
        \+ memberchk(Plain, [(_, _), (_ ; _), (_ | _), (_ -> _), (_ *-> _), \+ _, {_}, !, [_|_], _:_])
    ).

expand_simple(Phrase, Goal) :-
    arg(1, Phrase, Body),
    is_simple(Body),
    '$current_source_module'(Module),
    predicate_property(Module:Phrase, built_in),
    expand_phrase(Phrase, Goal).

system:goal_expansion(phrase(Body, List), Goal) :-
    expand_simple(phrase(Body, List), Goal).
system:goal_expansion(phrase(Body, List, Rest), Goal) :-
    expand_simple(phrase(Body, List, Rest), Goal).
system:goal_expansion(call_dcg(Body, List, Rest), Goal) :-
    expand_simple(call_dcg(Body, List, Rest), Goal).

:- module(execution_effects, [is_harmless/1, stand_in/2]).

/** <module> Which steps may be run for the sake of an explanation

why/1 runs a goal again to see what would have happened, and that may reach code which the program never
would. So it runs only what is known to change nothing outside its own terms.
*/

%!  is_harmless(+Module:Goal) is semidet.
%
%   Goal has no side effect of its own. The user's predicates that it calls are steps of their own, and
%   are judged then.
is_harmless(Goal) :-
    is_harmless(Goal, 20).

is_harmless(Qualified, Room) :-
    strip_module(Qualified, Module, Goal),
    Room > 0,
    callable(Goal),
    Goal \= _:_,
    Less is Room - 1,
    (   '$steppable_clauses'(Module:Goal, _)
    ->  true
    ;   '$goal_arguments'(Module:Goal, _)
    ->  functor(Goal, Name, _),
        is_pure(Name)
    ;   Goal =.. [>>, Parameters0, Body|Arguments]
    ->  ( nonvar(Parameters0), Parameters0 = _/Parameters -> true ; Parameters = Parameters0 ),
        is_list(Parameters),
        length(Parameters, Taken),
        length(Arguments, Given),
        Added is max(0, Given - Taken),
        is_harmless_argument(Module, Less, Added, Body)
    ;   is_harmless_library(Module:Goal, Less)
    ).

is_harmless_library(Module:Goal, Room) :-
    predicate_property(Module:Goal, implementation_module(Library)),
    functor(Goal, Name, _),
    (   memberchk(Library, [ aggregate, apply, assoc, clpfd, clpfd_modelling, dcg_basics, dif, error, heaps,
                             lists, occurs, ordsets, pairs, rbtrees, solution_sequences, sort, ugraphs ])
    ->  true
    ;   predicate_property(Module:Goal, built_in),
        is_pure(Name)
    ),
    (   predicate_property(Module:Goal, meta_predicate(Declaration))
    ->  Declaration =.. [_|Kinds],
        Goal =.. [_|Arguments],
        maplist(is_harmless_argument(Module, Room), Kinds, Arguments)
    ;   true
    ).

is_harmless_argument(Module, Room, Kind, Argument) :-
    (   ( integer(Kind) -> Added = Kind ; Kind == (^) -> Added = 0 ; Kind == (//) -> Added = 2 )
    ->  strip_module(Module:Argument, Own, Closure),
        callable(Closure),
        (   Closure = _^Inner
        ->  is_harmless_argument(Own, Room, Kind, Inner)
        ;   Kind == (//), is_list(Closure)
        ->  true
        ;   Closure =.. [Name|Given],
            (   memberchk(Name, [',', ;, ->, *->, \+])
            ->  maplist(is_harmless_argument(Own, Room, Kind), Given)
            ;   length(Extra, Added),
                append(Given, Extra, All),
                Goal =.. [Name|All],
                % Here the goals that it calls will not be steps.
                ( '$goal_arguments'(Own:Goal, _) -> is_harmless_library(Own:Goal, Room) ; is_harmless(Own:Goal, Room) )
            )
        )
    ;   true
    ).

is_pure(Name) :-
    memberchk(Name,
              [ true, fail, false, !, \+, not, call, once, ignore, forall, findall, bagof, setof, catch, throw,
                phrase, aggregate_all, =, \=, ==, \==, @<, @>, @=<, @>=, =@=, \=@=, compare, =..,
                is, <, >, =<, >=, =:=, =\=, succ, plus, between, divmod,
                var, nonvar, atom, number, integer, float, atomic, compound, callable, is_list, string,
                ground, functor, arg, copy_term, term_variables, subsumes_term, unify_with_occurs_check,
                length, memberchk, sort, msort, keysort, predsort, clause, current_predicate,
                atom_codes, atom_chars, atom_length, atom_concat, atom_number, atom_string, sub_atom,
                atomic_list_concat, char_code, char_type, code_type, name, number_codes, number_chars,
                number_string, upcase_atom, downcase_atom, term_to_atom, term_string, split_string,
                string_codes, string_chars, string_code, string_concat, string_length, sub_string,
                string_lower, string_upper, text_to_string, current_output, current_prolog_flag,
                b_getval, nb_getval, b_setval, setarg, get_time, statistics
              ]).

%!  stand_in(+Module:Goal, -Silent) is semidet.
%
%   Goal writes output or opens a file for it, and Silent can take its place.
stand_in(Module:Goal, Silent) :-
    callable(Goal),
    \+ '$steppable_clauses'(Module:Goal, _),
    Goal =.. [Name|Arguments],
    (   Goal = format(Sink, Format, _), compound(Sink)
    ->  \+ ( text_to_string(Format, Text), sub_string(Text, _, _, _, "~@") ),
        Silent = Module:Goal
    ;   Name == open, Arguments = [_, Mode, Stream|_]
    ->  ( Mode == write ; Mode == append ),
        !,
        Silent = ( Stream = user_output )
    ;   Name == maplist, Arguments = [Closure, _], atom(Closure)
    ->  Called =.. [Closure, _],
        stand_in(Module:Called, true),
        Silent = true
    ;   memberchk(Name, [ write, writeln, writeq, print, write_canonical, write_term, portray_clause, format,
                          nl, tab, put_char, flush_output, print_message, tell, told, set_output, close ]),
        Silent = true
    ).

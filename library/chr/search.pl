:- module(chr_search,
          [ search_tree/4, search_in/2, fired_in/2, is_among/2, shared_variables/3,
            open_variables/3
          ]).

/** <module> The order in which an active constraint looks for rules and partners

The result is a list of tries, which are made in turn. In try(Head, Next), the active constraint or
a candidate for a partner is matched with Head. Next is then one of:

  - search(Name/Arity, Links, Keys, Tries): make the Tries for each stored constraint of that name.
    Those that can match have the variables in Links, and the arguments in Keys, which are pairs
    Position-Term.
  - fire(Rule, Heads, GuardKind): all is matched. Heads are in the order of matching.

Each occurrence of a constraint in a head gives one chain of tries. When two in a row both remove
the active constraint and begin with the same search, SWI-Prolog makes that search once, and tries
both rules on each candidate. That can fire the later rule first, and programs written there depend
on it, so the chains are merged here too, unless the option `semantics` is `refined`.
*/

:- use_module(library(chr/program)).
:- use_module(library(chr/purity)).
:- use_module(library(chr/rules)).

%!  search_tree(+Program, +Indicator, +Fleeting, -Tries) is det.
%
%   Tries are those of the constraint Indicator. The constraints in Fleeting are never stored, so
%   nothing looks for them.
search_tree(Program, Indicator, Fleeting, Tries) :-
    findall(Chain, occurrence(Program, Indicator, Chain), Chains),
    merge_chains(Chains, Program, Merged),
    convlist(without_searches_for(Fleeting), Merged, Tries).

%!  search_in(+Tries, -Search) is nondet.
%
%   Search is a search/4 term at any depth of Tries.
search_in(Tries, Search) :-
    member(try(_, Next), Tries),
    Next = search(_, _, _, Inner),
    (   Search = Next
    ;   search_in(Inner, Search)
    ).

%!  fired_in(+Tries, -Fire) is nondet.
%
%   Fire is a fire/3 term at any depth of Tries.
fired_in(Tries, Fire) :-
    member(try(_, Next), Tries),
    (   Next = search(_, _, _, Inner)
    ->  fired_in(Inner, Fire)
    ;   Fire = Next
    ).

occurrence(Program, Name/Arity, try(Head, Next)) :-
    Program = program(_, Options, _, Constraints, Rules),
    member(Rule, Rules),
    Rule = rule(_, _, Heads, Guard, Body, History),
    % Such a rule could only fill the history.
    \+ ( History \== none, Body == true ),
    select(Head, Heads, Others),
    Head = head(_, Constraint, _, active),
    functor(Constraint, Name, Arity),
    (   program_option(Options, optimize, off)
    ->  Partners = Others
    ;   join_order(Others, Constraint, Partners)
    ),
    guard_kind(Guard, Heads, Kind),
    chain(Partners, [Head], Constraints, fire(Rule, [Head|Partners], Kind), Next).

chain([], _, _, Fire, Fire).
chain([Partner|Partners], Matched, Constraints, Fire, Search) :-
    Search = search(Name/Arity, Links, Keys, [try(Partner, Next)]),
    Partner = head(_, Constraint, _, _),
    functor(Constraint, Name, Arity),
    open_variables(Constraints, [Partner|Matched], Open),
    shared_variables(Open, Matched, Known),
    shared_variables(Constraint, Known, Links),
    keys(Constraint, Matched, Keys),
    chain(Partners, [Partner|Matched], Constraints, Fire, Next).

% The arguments of Constraint that have no variable outside Known.
keys(Constraint, Known, Keys) :-
    Constraint =.. [_|Arguments],
    foldl(numbered, Arguments, Numbered, 1, _),
    include(has_only_variables_of(Known), Numbered, Keys).

numbered(Argument, Position-Argument, Position, Next) :-
    Next is Position + 1.

has_only_variables_of(Known, Term) :-
    term_variables(Known, Variables),
    term_variables(Variables-Term, All),
    All == Variables.

without_searches_for(Fleeting, try(Head, Next0), try(Head, Next)) :-
    (   Next0 = search(Indicator, Links, Keys, Tries0)
    ->  \+ memberchk(Indicator, Fleeting),
        convlist(without_searches_for(Fleeting), Tries0, Tries),
        Tries \== [],
        Next = search(Indicator, Links, Keys, Tries)
    ;   Next = Next0
    ).

%   Ordering the partners

% The order of partners shows in the order of firings, so it changes only if the program asks for
% optimisation. Each step takes a head that what is known narrows down, and of those the one that
% leaves the fewest arguments open.
join_order([], _, []).
join_order([Head|Heads], Known, [Best|Ordered]) :-
    map_list_to_pairs(join_cost(Known), [Head|Heads], Costed),
    keysort(Costed, [_-Best|_]),
    exclude(==(Best), [Head|Heads], Others),
    join_order(Others, Known-Best, Ordered).

join_cost(Known, head(_, Constraint, _, _), Scan-Open) :-
    shared_variables(Constraint, Known, Shared),
    keys(Constraint, Known, Keys),
    functor(Constraint, _, Arity),
    length(Keys, Fixed),
    Open is Arity - Fixed,
    (   ( Shared \== [] ; Open =:= 0 )
    ->  Scan = 0
    ;   Scan = 1
    ).

%   Merging

merge_chains([], _, []).
merge_chains([First|Chains], Program, Tries) :-
    (   Program = program(_, Options, _, _, _),
        program_option(Options, semantics, swi),
        Chains = [Second|Others],
        First = try(head(_, _, removed, _), _),
        Second = try(head(_, _, removed, _), _),
        merge(First, Second, [], Program, Both)
    ->  merge_chains([Both|Others], Program, Tries)
    ;   Tries = [First|More],
        merge_chains(Chains, Program, More)
    ).

% Matched are the patterns so far, in which the two rules have been given the same variables.
merge(try(Head, Search1), try(head(_, Pattern2, _, _), Search2), Matched, Program, Try) :-
    Head = head(_, Pattern, _, _),
    Matched-Pattern =@= Matched-Pattern2,
    Pattern = Pattern2,
    Search1 = search(Indicator, Links, Keys1, Tries1),
    Search2 = search(Indicator, Links2, Keys2, [Last]),
    Links == Links2,
    include(is_among(Keys2), Keys1, Keys),
    Known = [Pattern|Matched],
    \+ optimised_apart(Program, Search1, Search2, Keys, Known),
    (   Tries1 = [Only],
        merge(Only, Last, Known, Program, Both)
    ->  Tries = [Both]
    ;   append(Tries1, [Last], Tries)
    ),
    Try = try(Head, search(Indicator, Links, Keys, Tries)).

% When it optimises, SWI-Prolog's searches also differ by ground keys and by guards that run early.
optimised_apart(program(_, Options, _, Constraints, _), Search1, Search2, Common, Known) :-
    \+ program_option(Options, optimize, off),
    member(search(Indicator, _, Keys, Tries), [Search1, Search2]),
    (   memberchk(constraint(Indicator, Modes, _), Constraints),
        member(Position-_, Keys),
        nth1(Position, Modes, +),
        \+ memberchk(Position-_, Common)
    ;   fired_in(Tries, fire(rule(_, _, _, Guard, _, _), _, _)),
        Guard \== true,
        conjuncts(Guard, [Test|_]),
        has_only_variables_of(Known, Test)
    ).

%   Variables

%!  is_among(+Terms, @Term) is semidet.
%
%   Term is identical to one of Terms.
is_among(Terms, Term) :-
    member(Other, Terms),
    Other == Term,
    !.

%!  shared_variables(@Term, @Other, -Variables) is det.
%
%   Variables are those of Term that are also in Other.
shared_variables(Term, Other, Variables) :-
    term_variables(Term, Own),
    term_variables(Other, Others),
    include(is_among(Others), Own, Variables).

%!  open_variables(+Constraints, +Heads, -Variables) is det.
%
%   Variables are those of Heads that no mode declares to be ground once the heads match.
open_variables(Constraints, Heads, Variables) :-
    foldl(ground_arguments(Constraints), Heads, Arguments, []),
    term_variables(Arguments, Ground),
    term_variables(Heads, All),
    exclude(is_among(Ground), All, Variables).

ground_arguments(Constraints, head(_, Constraint, _, _)) -->
    { Constraint =.. [Name|Arguments],
      length(Arguments, Arity),
      memberchk(constraint(Name/Arity, Modes, _), Constraints)
    },
    foldl(ground_argument, Modes, Arguments).

ground_argument(Mode, Argument) -->
    (   { Mode == (+) }
    ->  [Argument]
    ;   []
    ).

:- module(execution_mistakes,
          [ fails_because/3, endless_because/2, inherited_hint/3, near_miss/2, has_no_end/1,
            step_remark/2, has_no_matching_clause/1,
            is_refused_by_constraints/2, head_mismatch/3, mismatch_lines/2, clause_verdict/3
          ]).

/** <module> What why/1 can say about one step: the usual mistakes, and heads that do not match */

:- use_module(library(execution/effects)).
:- use_module(library(execution/wording)).

max_listed(4).

%!  fails_because(+Node, -Topic, -Hint) is nondet.
%
%   The step Node, which has failed, shows a usual mistake.
fails_because(node(_:Goal, _, _, _, _, _), arithmetic, Hint) :-
    compound(Goal),
    compound_name_arguments(Goal, Name, [Left, Right]),
    memberchk(Name, [=, ==]),
    once(( number(Left), is_sum(Right) ; is_sum(Left), number(Right) )),
    format(string(Hint), "`~w` does not calculate: `is` gives a value, and `=:=` compares two.", [Name]).
fails_because(node(_:Goal, place(Clause, Back, _, _), _, _, _, _), arithmetic, Hint) :-
    subsumes_term(_ is _, Goal),
    Clause \== query,
    '$named_clause'(Clause, Head, _:Body, Names),
    reverse(Back, Path),
    foldl(part_at, Path, (Head :- Body), Result is Expression),
    member(Name=Variable, Names),
    Variable == Result,
    contains_var(Variable, Expression),
    format(string(Hint), "A variable cannot change: give the new value of ~w another name.", [Name]).
fails_because(node(_:Goal, _, _, _, _, _), constraint, Hint) :-
    compares_constrained(Goal, Name, Constraint),
    format(string(Hint), "`~w` is no constraint, and does not wait for a value: write `~w`.", [Name, Constraint]).
fails_because(node(_:Goal, _, _, _, _, _), length, Hint) :-
    subsumes_term(length(_, _), Goal),
    Goal = length(List, Wanted),
    is_list(List),
    length(List, Length),
    format(string(Hint), "The length of that list is ~d, not ~w.", [Length, Wanted]).
fails_because(Node, base_case, Hint) :-
    Node = node(Module:Goal, _, _, node(_:Caller, _, _, _, _, _), _, _),
    compound(Goal),
    functor(Goal, Name, Arity),
    functor(Caller, Name, Arity),
    has_no_matching_clause(Module:Goal),
    '$defining_clauses'(Module:Goal, 50, Clauses),
    forall(member(Clause, Clauses), calls(Clause, Name/Arity)),
    format(string(Lack), "Every clause of ~q calls it again: it has no base case.", [Name/Arity]),
    findall(Text, limit(1, namesake(Module, Name/Arity, Text)), Texts),
    joined([Lack|Texts], " ", Hint).
fails_because(node(Module:Goal, _, _, _, _, _), spelling, Hint) :-
    compound(Goal),
    has_no_matching_clause(Module:Goal),
    '$defining_clauses'(Module:Goal, 200, Clauses),
    once(( member(Clause, Clauses),
           '$runnable_clause'(Clause, false, Head, _, _, _),
           only_clash(Goal, Head, _, Clashes),
           last(Clashes, Given-Wanted),
           is_misspelling(Given, Wanted) )),
    format(string(Verdict), "this clause would match, but it spells ~q as ~q.", [Given, Wanted]),
    clause_verdict(Clause, Verdict, Hint).
fails_because(Node, negation, Hint) :-
    Node = node(_:Goal, _, _, _, _, _),
    \+ compares_constrained(Goal, _, _),
    compound(Goal),
    compound_name_arity(Goal, Name, Arity),
    memberchk(Name/Arity, [(\+)/1, not/1, (\=)/2]),
    term_variables(Goal, Variables),
    pending_goals(Node, 50, Pending),
    query_names(Query),
    once(( member(Variable, Variables),
           contains_var(Variable, Pending-Query),
           step_labels(Node, Variable, Labels),
           label_of(Labels, Variable, Label),
           \+ sub_atom(Label, 0, _, _, '_') )),
    format(string(Hint), "`~w` ran while ~w was unbound, so it asked about every value at once. \c
                          Put it after the goal that gives ~w a value, or use dif/2.",
           [Name, Label, Label]).
fails_because(Node, Topic, Hint) :-
    inherited_hint(Node, Topic, Hint).

%!  inherited_hint(+Node, ?Topic, -Hint) is nondet.
%
%   As fails_because/3, for what matters also if Node is only a caller of the deepest failure.
inherited_hint(Node, mix, Hint) :-
    text_mix(Node, Hint).
inherited_hint(node(_:Goal, _, _, _, _, _), lost, Hint) :-
    callable(Goal),
    '$lost_clause'(Goal, Where),
    functor(Goal, Name, Arity),
    format(string(Hint), "The clause of ~q at ~s had an error, and was not loaded: mend that first.",
           [Name/Arity, Where]).

compares_constrained(Goal, Name, Constraint) :-
    compound(Goal),
    compound_name_arguments(Goal, Name, Sides),
    memberchk(Name-Constraint, [(\=)-'#\\=', (==)-'#=']),
    Sides = [_, _],
    once(( member(Side, Sides), domain_of(Side, _) )).

% Whatever way the clause takes, it makes such a call.
calls(Clause, Name/Arity) :-
    '$runnable_clause'(Clause, false, _, _:Body, _, _),
    conjuncts(Body, Goals, []),
    member(Goal, Goals),
    compound(Goal),
    compound_name_arity(Goal, Name, Arity),
    !.

% A fact of the same name may have been meant as the base case.
namesake(Module, Name/Arity, Text) :-
    current_predicate(Module:Name/Other),
    Other =\= Arity,
    functor(Head, Name, Other),
    '$defining_clauses'(Module:Head, 1, [Clause]),
    '$runnable_clause'(Clause, false, _, _:true, _, _),
    clause_place(Clause, Where),
    Where \== "",
    format(string(Text), "The fact at ~s belongs to ~q.", [Where, Name/Other]).

% Short names, and those that are numbered, are often one letter apart on purpose.
is_misspelling(Given, Wanted) :-
    forall(member(Word, [Given, Wanted]),
           ( atom(Word), atom_length(Word, Length), Length > 4,
             \+ ( sub_atom(Word, _, 1, _, Char), char_type(Char, digit(_)) ) )),
    dwim_match(Given, Wanted).

%!  near_miss(+Node, -Hint) is semidet.
%
%   A fact would have ended the recursion at Node, but for one argument after the first.
near_miss(Node, Hint) :-
    arg(1, Node, Module:Goal),
    compound(Goal),
    max_listed(Most),
    '$defining_clauses'(Module:Goal, Most, Clauses),
    functor(Goal, Name, Arity),
    once(( member(Rule, Clauses), calls(Rule, Name/Arity) )),
    member(Clause, Clauses),
    '$runnable_clause'(Clause, false, Head, _:Body, _, _),
    ( Body == true ; Body == ! ),
    only_clash(Goal, Head, Position, _),
    Position > 1,
    arg(1, Head, First),
    atomic(First),
    head_mismatch(Node, Clause, Verdict),
    !,
    clause_verdict(Clause, Verdict, Line),
    string_concat("The base case nearly matched. ", Line, Hint).

% Goal and Head would unify without the argument at Position.
only_clash(Goal0, Head, Position, Clashes) :-
    copy_term_nat(Goal0, Goal),
    argument_clash(Goal, Head, Position, Clashes),
    Next is Position + 1,
    \+ argument_clash(Next, Goal, Head, _, _).

%!  has_no_end(+Goal) is semidet.
%
%   Goal is about to try lists of every length.
has_no_end(Module:Goal) :-
    compound(Goal),
    open_lists(Goal, Lists),
    maplist(is_open_list, Lists),
    \+ own_clauses(Module:Goal, _),
    !.

open_lists(length(List, Length), [List]) :- var(Length).
open_lists(member(_, List), [List]).
open_lists(last(List, _), [List]).
open_lists(append(Front, _, Whole), [Front, Whole]).
open_lists(select(_, List, Rest), [List, Rest]).
open_lists(reverse(List, Reversed), [List, Reversed]).
open_lists(permutation(List, Shuffled), [List, Shuffled]).
open_lists(append(Parts, Whole), [Part, Whole]) :- is_list(Parts), member(Part, Parts).

is_open_list(List) :-
    '$skip_list'(_, List, Tail),
    var(Tail).

%!  step_remark(+Node, -Remark) is semidet.
%
%   The step Node has succeeded, but perhaps not as its author thinks.
step_remark(node(_:Goal, _, _, _, [], _), Remark) :-
    compound(Goal),
    (   Goal = (Value = _), is_sum(Value)
    ->  Remark = "`=` does not calculate"
    ;   Goal = sort(List, Sorted), is_list(List), \+ same_length(List, Sorted)
    ->  Remark = "sort/2 drops repeats, and msort/2 keeps them"
    ).

% Arithmetic on numbers that is still a term.
is_sum(Term) :-
    compound(Term),
    compound_name_arguments(Term, Name, [_, _]),
    memberchk(Name, [+, -, *, /, //, mod]),
    ground(Term),
    acyclic_term(Term),
    \+ ( sub_term(Leaf, Term), atomic(Leaf), \+ number(Leaf) ).

%!  endless_because(+Node, -Hint) is nondet.
%
%   The recursion that has led to Node shows a sign of having no end.
endless_because(Node, Hint) :-
    quiet_ancestor(Node, 1, Inner),
    quiet_ancestor(Inner, 12, Outer),
    Inner = node(Module:Goal, _, Depth, _, _, _),
    Outer = node(_:Earlier, _, Above, _, _, _),
    Above < Depth,
    own_clauses(Module:Goal, _),
    functor(Goal, Name, Arity),
    functor(Earlier, Name, Arity),
    (   Goal =@= Earlier
    ->  format(string(Hint), "It calls itself with nothing changed: call another goal first, \c
                              or add `:- table ~q.`", [Name/Arity])
    ;   Goal =.. [_|New],
        Earlier =.. [_|Old],
        maplist(is_same_or_sum, New, Old)
    ->  Hint = "An argument is not calculated: write `M is N - 1` first, and pass M."
    ).

is_same_or_sum(New, Old) :-
    ( New =@= Old -> true ; is_sum(New), is_sum(Old) ).

% Node, or one above it with no side effect since its call, so that the same call will do the same.
quiet_ancestor(Node, _, Node).
quiet_ancestor(node(_, _, Depth, Parent, _, _), Most, Ancestor) :-
    Most > 0,
    Depth > 1,
    arg(5, Parent, [_|Finished]),
    maplist(had_no_effect, Finished),
    Fewer is Most - 1,
    quiet_ancestor(Parent, Fewer, Ancestor).

had_no_effect(place(_, _, _, _)).
had_no_effect(node(Goal, _, _, _, Children, _)) :-
    ( is_harmless(Goal) -> true ; stand_in(Goal, _) ),
    maplist(had_no_effect, Children).

% Heads

%!  has_no_matching_clause(+Goal) is semidet.
%
%   Goal calls a predicate of the user's, and no head unifies with it.
has_no_matching_clause(Goal) :-
    own_clauses(Goal, Clauses),
    \+ ( member(Clause, Clauses), matches(Goal, Clause) ).

own_clauses(Module:Goal, Clauses) :-
    callable(Goal),
    Goal \= _:_,
    '$steppable_clauses'(Module:Goal, Clauses).

matches(_:Goal, Clause) :-
    '$runnable_clause'(Clause, false, Head, _, SingleSided, _),
    ( SingleSided == true -> subsumes_term(Head, Goal) ; unifiable(Head, Goal, _) ).

%!  is_refused_by_constraints(+Goal, -Kind) is semidet.
%
%   Goal, which failed without calling another, is a constraint or would have bound constrained
%   variables. Kind is `post`, `search` or `bind`.
is_refused_by_constraints(Goal, Kind) :-
    (   '$constraint'(Goal, Found)
    ->  Kind = Found
    ;   \+ term_attvars(Goal, []),
        (   Goal = _:Plain, subsumes_term(_ = _, Plain)
        ->  Plain = (Left = Right),
            unifiable(Left, Right, _)
        ;   own_clauses(Goal, _),
            \+ has_no_matching_clause(Goal)
        ),
        Kind = bind
    ).

%!  mismatch_lines(+Node, -Lines) is det.
%
%   Lines say why no head matches the goal of Node.
mismatch_lines(Node, Lines) :-
    arg(1, Node, Module:Goal),
    functor(Goal, Name, Arity),
    max_listed(Most),
    (   '$defining_clauses'(Module:Goal, 0, [])
    ->  format(string(Line), "~q has no clauses", [Name/Arity]),
        Lines = [Line]
    ;   between(1, Arity, Position),
        functor(Probe, Name, Arity),
        arg(Position, Goal, Argument),
        arg(Position, Probe, Argument),
        has_no_matching_clause(Module:Probe)
    ->  step_labels(Node, Argument, Labels),
        term_text(Module:Argument, Labels, Text),
        format(string(Line), "no head of ~q takes ~s as argument ~d", [Name/Arity, Text, Position]),
        findall(Detail, inner_mismatch(Node, Position, Detail), Details),
        Lines = [Line|Details]
    ;   '$defining_clauses'(Module:Goal, Most, Clauses)
    ->  findall(Line, ( member(Clause, Clauses),
                        head_mismatch(Node, Clause, Verdict),
                        clause_verdict(Clause, Verdict, Line) ),
                Lines)
    ;   Lines = ["each argument matches some head, but no head matches them all"]
    ).

% Where the argument has the right shape, the part of it that is wrong may be hard to see.
inner_mismatch(Node, Position, Line) :-
    arg(1, Node, Module:Goal),
    max_listed(Most),
    '$defining_clauses'(Module:Goal, Most, Clauses),
    member(Clause, Clauses),
    '$runnable_clause'(Clause, false, Head, _, _, _),
    copy_term_nat(Goal, Call),
    argument_clash(Call, Head, Position0, [_, _|_]),
    Position0 == Position,
    head_mismatch(Node, Clause, Verdict),
    clause_verdict(Clause, Verdict, Line).

%!  clause_verdict(+Clause, +Verdict, -Line) is det.
clause_verdict(Clause, Verdict, Line) :-
    clause_place(Clause, Where),
    ( Where == "" -> Lead = "asserted" ; Lead = Where ),
    joined([Lead, Verdict], ": ", Line).

%!  head_mismatch(+Node, +Clause, -Verdict) is semidet.
%
%   The head of Clause does not take the goal of Node, and Verdict says where.
head_mismatch(Node, Clause, Verdict) :-
    arg(1, Node, Module:Goal),
    '$named_clause'(Clause, Head, _:Body, Names),
    clause_scope(Node, place(Clause, [1], Names, Body), Scope),
    step_labels(Scope, Goal-Head, Labels),
    term_text(Module:Head, Labels, Text),
    copy_term_nat(Goal-Head-Labels, Call-Pattern-Copied),
    (   argument_clash(Call, Pattern, Position, Clashes)
    ->  last(Clashes, Given-Wanted),
        brief_text(Module:Given, Copied, 48, GivenText),
        term_text(Module:Wanted, Copied, WantedText),
        ( Clashes = [_] -> Verb = is ; Verb = has ),
        format(string(Verdict), "the head ~s does not match: argument ~d ~w ~s, not ~s",
               [Text, Position, Verb, GivenText, WantedText])
    ;   \+ matches(Module:Goal, Clause)
    ->  format(string(Verdict), "the head ~s would bind the caller's variable, which => forbids", [Text])
    ;   Goal \= Head
    ->  format(string(Verdict), "the head ~s breaks a constraint", [Text])
    ).

% Unifies the arguments before Position. Clashes are the pairs of parts that do not unify, from
% those arguments down to the innermost.
argument_clash(Given, Wanted, Position, Clashes) :-
    compound(Given),
    argument_clash(1, Given, Wanted, Position, Clashes).

argument_clash(From, Given, Wanted, Position, Clashes) :-
    arg(From, Given, Left),
    arg(From, Wanted, Right),
    (   Left = Right
    ->  Next is From + 1,
        argument_clash(Next, Given, Wanted, Position, Clashes)
    ;   Position = From,
        clashes(Left, Right, 50, Clashes)
    ).

% Looks no deeper than Room, as each level unifies all that is below it.
clashes(Given, Wanted, Room, [Given-Wanted|Inner]) :-
    (   Room > 0,
        compound(Given), compound(Wanted),
        compound_name_arity(Given, Name, Arity),
        compound_name_arity(Wanted, Name, Arity),
        between(1, Arity, Position),
        unify_before(Position, Given, Wanted),
        arg(Position, Given, Left),
        arg(Position, Wanted, Right),
        Left \= Right
    ->  Less is Room - 1,
        clashes(Left, Right, Less, Inner)
    ;   Inner = []
    ).

unify_before(Position, Given, Wanted) :-
    (   Position > 1
    ->  Previous is Position - 1,
        arg(Previous, Given, Argument),
        arg(Previous, Wanted, Argument),
        unify_before(Previous, Given, Wanted)
    ;   true
    ).

% Text

% The goal of Node compares the same text in two forms, or takes a string for a list.
text_mix(node(Module:Goal0, _, _, _, _, _), Hint) :-
    compound(Goal0),
    copy_term_nat(Goal0, Goal),
    compared(Module:Goal, Clashes),
    member(Left-Right, Clashes),
    is_mix(Left, Right, LeftKind, RightKind),
    !,
    query_labels(Labels),
    term_text(Module:Left, Labels, LeftText),
    term_text(Module:Right, Labels, RightText),
    msort([LeftKind, RightKind], Kinds),
    once(conversion(Kinds, Advice)),
    maplist(kind_name, [LeftKind, RightKind], [LeftName, RightName]),
    format(string(Hint), "~s is ~w and ~s is ~w, and those never match. ~w",
           [LeftText, LeftName, RightText, RightName, Advice]).

compared(Module:Goal, Clashes) :-
    (   own_clauses(Module:Goal, _)
    ->  '$defining_clauses'(Module:Goal, 50, Clauses),
        member(Clause, Clauses),
        '$runnable_clause'(Clause, false, Head, _, _, _),
        argument_clash(Goal, Head, _, Clashes)
    ;   library_compares(Goal, Left, Right),
        Left \= Right,
        clashes(Left, Right, 50, Clashes)
    ).

library_compares(Left = Right, Left, Right).
library_compares(Left == Right, Left, Right).
library_compares(Goal, Left, Right) :-
    ( Goal = member(Item, List) ; Goal = memberchk(Item, List) ; Goal = select(Item, List, _) ),
    (   string(List)
    ->  Left = List, Right = [_|_]
    ;   is_list(List),
        Left = Item,
        limit(200, member(Right, List))
    ).
library_compares(Goal, String, [_|_]) :-
    compound_name_arguments(Goal, Name, Arguments),
    memberchk(Name, [append, reverse, last]),
    member(String, Arguments),
    string(String).

is_mix(Left, Right, LeftKind, RightKind) :-
    text_form(Left, LeftKind, LeftText),
    text_form(Right, RightKind, RightText),
    LeftKind \== RightKind,
    LeftText == RightText.
is_mix(Left, Right, string, list) :-
    string(Left), Right = [_|_].
is_mix(Left, Right, list, string) :-
    string(Right), Left = [_|_].

text_form(Term, string, Term) :-
    string(Term).
text_form(Term, Kind, Text) :-
    atom(Term),
    Term \== [],
    atom_string(Term, Text),
    ( atom_length(Term, 1) -> Kind = char ; Kind = atom ).
text_form(Term, code, Text) :-
    integer(Term),
    ( between(32, 0xD7FF, Term) -> true ; Term == 0'\n ),
    string_codes(Text, [Term]).
text_form(Term, number, Text) :-
    number(Term),
    number_string(Term, Text).
text_form(Term, Kind, Text) :-
    Term = [_|_],
    is_list(Term),
    member(Kind, [codes, chars]),
    is_of_type(Kind, Term),
    % Some integers in the range of codes stand for no character.
    catch(text_to_string(Term, Text), error(_, _), fail).

kind_name(string, 'a string').
kind_name(atom, 'an atom').
kind_name(char, 'a character').
kind_name(code, 'a character code').
kind_name(number, 'a number').
kind_name(codes, 'a list of codes').
kind_name(chars, 'a list of characters').
kind_name(list, 'a list').

% The kinds are in alphabetical order.
conversion([Kind, string], 'Convert with atom_string/2.') :- memberchk(Kind, [atom, char]).
conversion([number, string], 'Convert with number_string/2.').
conversion([_, string], 'string_codes/2 and string_chars/2 turn a string into a list.').
conversion([_, number], 'Convert with atom_number/2 or number_codes/2.').
conversion([First, Second], 'Text in back quotes or in a grammar rule is codes, which atom_codes/2 makes.') :-
    memberchk(First-Second, [char-code, chars-codes]).
conversion(_, 'Convert with atom_codes/2 or atom_chars/2.').

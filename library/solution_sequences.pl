:- module(solution_sequences,
          [ call_nth/2, distinct/1, distinct/2, group_by/4, limit/2, offset/2, order_by/2,
            reduced/1, reduced/3
          ]).

/** <module> Limiting, skipping, ordering and thinning out the solutions of a goal */

:- '$declare'(calls_goals, [
    call_nth(0, ?), distinct(0), distinct(?, 0), group_by(?, ?, 0, -), limit(+, 0), offset(+, 0),
    order_by(+, 0), reduced(0), reduced(?, 0, +)]).

%!  call_nth(:Goal, ?Nth) is nondet.
%
%   This is solution number Nth of Goal, counting from 1.
call_nth(Goal, Nth) :-
    (   var(Nth)
    ->  numbered(Goal, Nth)
    ;   must_be(integer, Nth),
        Nth < 1
    ->  domain_error(not_less_than_one, Nth)
    ;   numbered(Goal, Nth)
    ->  true
    ).

numbered(Goal, Nth) :-
    State = seen(_),
    nb_setarg(1, State, 0),
    call(Goal),
    arg(1, State, Before),
    Count is Before + 1,
    nb_setarg(1, State, Count),
    Nth = Count.

%!  limit(+Count, :Goal) is nondet.
%
%   The first Count solutions of Goal. Count may be `infinite`.
limit(Count, Goal) :-
    (   Count == infinite
    ->  call(Goal)
    ;   Count > 0,
        numbered(Goal, Nth),
        (   Nth >= Count
        ->  !
        ;   true
        )
    ).

%!  offset(+Count, :Goal) is nondet.
%
%   The solutions of Goal after the first Count.
offset(Count, Goal) :-
    (   Count < 0
    ->  domain_error(not_less_than_zero, Count)
    ;   numbered(Goal, Nth),
        Nth > Count
    ).

%!  distinct(:Goal) is nondet.
%
%   The solutions of Goal without repeats.
distinct(Goal) :-
    distinct(Goal, Goal).

%!  distinct(?Witness, :Goal) is nondet.
%
%   The solutions of Goal that bind Witness in a way not seen before.
distinct(Witness, Goal) :-
    term_variables(Witness, Variables),
    empty_nb_set(Seen),
    call(Goal),
    add_nb_set(Variables, Seen, true).

%!  reduced(:Goal) is nondet.
%
%   Like distinct/1 in bounded memory, so that a solution may come again much later.
reduced(Goal) :-
    reduced(Goal, Goal, []).

%!  reduced(?Witness, :Goal, +Options) is nondet.
%
%   Like distinct/2, but forgets all it has seen on reaching size_limit(Count), 10,000 by default.
reduced(Witness, Goal, Options) :-
    option(size_limit(Limit), Options, 10000),
    term_variables(Witness, Variables),
    empty_nb_set(Empty),
    State = seen(_),
    nb_setarg(1, State, Empty),
    call(Goal),
    arg(1, State, Seen),
    add_nb_set(Variables, Seen, true),
    (   size_nb_set(Seen, Size),
        Size > Limit
    ->  nb_setarg(1, State, Empty)
    ;   true
    ).

%!  order_by(+Keys, :Goal) is nondet.
%
%   The solutions of Goal sorted by Keys, a list of asc(Term) and desc(Term).
order_by(Keys, Goal) :-
    must_be(list, Keys),
    (   Keys == []
    ->  domain_error(non_empty_list, Keys)
    ;   true
    ),
    maplist(direction, Keys, Terms, Orders),
    term_variables(Goal, Variables),
    append(Terms, [Variables], Columns),
    Row =.. [row|Columns],
    findall(Row, Goal, Rows),
    sort_columns(Orders, 1, Rows, Sorted),
    member(Row, Sorted).

direction(asc(Key), Term, Order) => Term = Key, Order = (@=<).
direction(desc(Key), Term, Order) => Term = Key, Order = (@>=).
direction(Key, _, _) =>
    must_be(nonvar, Key),
    domain_error(order_specifier, Key).

% Sorting is stable, so the most significant column goes last.
sort_columns([], _, Rows, Rows).
sort_columns([Order|Orders], Column, Rows, Sorted) :-
    Next is Column + 1,
    sort_columns(Orders, Next, Rows, Partly),
    sort(Column, Order, Partly, Sorted).

%!  group_by(+By, +Template, :Goal, -Bag) is nondet.
%
%   Like bagof/3, grouping by the variables of By and no others.
group_by(By, Template, Goal, Bag) :-
    term_variables(By-Template, Named),
    term_variables(Named-Goal, All),
    append(Named, Others, All),
    bagof(Template, Others^Goal, Bag).

:- module(tables,
          [ abolish_all_tables/0, abolish_module_tables/1, abolish_table_call/1,
            abolish_table_pred/1, get_call/3, get_calls/3, get_residual/2, get_returns/2,
            get_returns_and_tvs/3, get_returns_for_call/2, tfindall/3
          ]).

/** <module> XSB's names for operations on tables */

:- meta_predicate
    abolish_table_call(:), abolish_table_pred(:), get_call(:, -, -), get_calls(:, -, -),
    get_residual(:, -), get_returns_for_call(:, :), tfindall(?, 0, -).

%!  abolish_table_call(:Goal) is det.
%
%   The same as abolish_table_subgoals/1.
abolish_table_call(Goal) :-
    abolish_table_subgoals(Goal).

%!  abolish_table_pred(:Predicate) is det.
%
%   Forgets all tables of Predicate, which is Name/Arity or a head.
abolish_table_pred(Module:Predicate) :-
    ( Predicate = Name/Arity -> true ; functor(Predicate, Name, Arity) ),
    functor(Head, Name, Arity),
    abolish_table_subgoals(Module:Head).

%!  tfindall(?Template, :Goal, -Answers) is det.
%
%   The same as findall/3.
tfindall(Template, Goal, Answers) :-
    findall(Template, Goal, Answers).

%!  get_call(:Goal, -Table, -Return) is semidet.
%!  get_calls(:Goal, -Table, -Return) is nondet.
%
%   Table is that of a variant of Goal, or for get_calls/3 of each call that unifies with Goal.
%   Return is ret(Variable, ...) for the variables of that call.
get_call(Module:Goal, Table, Return) :-
    current_table(Module:Goal, _),
    !,
    handle(Module:Goal, Table, Return).

get_calls(Module:Goal, Table, Return) :-
    '$tabled_goals'(Module:Goal, Tables),
    member(_-Subgoal, Tables),
    handle(Module:Subgoal, Table, Return),
    Goal = Subgoal.

handle(Subgoal, table(Call, Template), Return) :-
    term_variables(Subgoal, Variables),
    Return =.. [ret|Variables],
    copy_term(Subgoal-Return, Call-Template).

%!  get_returns(+Table, -Return) is nondet.
%!  get_returns_and_tvs(+Table, -Return, -Truth) is nondet.
%
%   Return is an answer in Table. Truth is `t` if it is true, and `u` if it is undefined.
get_returns(Table, Return) :-
    get_returns_and_tvs(Table, Return, _).

get_returns_and_tvs(Table, Return, Truth) :-
    copy_term(Table, table(Call, Answer)),
    call_delays(Call, Condition),
    Return = Answer,
    ( Condition == true -> Truth = t ; Truth = u ).

%!  get_returns_for_call(:Goal, ?Answer) is nondet.
%
%   Answer is an instance of Goal that the table of Goal's variant has.
get_returns_for_call(Goal, _:Answer) :-
    copy_term(Goal, Module:Copy),
    get_call(Module:Copy, Table, Return),
    get_returns(Table, Return),
    Answer = Copy.

%!  get_residual(:Goal, -Delays) is nondet.
%
%   Goal is an answer in some table. Delays is [] if it is true, and [undefined] if not.
get_residual(Goal, Delays) :-
    get_calls(Goal, Table, Return),
    get_returns_and_tvs(Table, Return, Truth),
    ( Truth == t -> Delays = [] ; Delays = [undefined] ).

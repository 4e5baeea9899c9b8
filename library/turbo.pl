:- module(turbo, []).

/** <module> What translated Turbo Prolog programs call

Translated programs call these predicates as `turbo:Name`, so they take no name from the user.
Symbols, strings and characters are atoms. A whole number is an integer, even in the domain `real`.
*/

:- use_module(library(turbo/devices)).
:- use_module(library(turbo/strings)).
:- use_module(library(turbo/values)).
:- use_module(library(turbo/writing)).

% A GOAL section runs once, unless it has variables and shows nothing of them itself.
run_goal(Goal, Bindings) :-
    output_so_far(Before),
    Count = count(0),
    (   call(Goal),
        (   arg(1, Count, 0),
            speaks_for_itself(Bindings, Before)
        ->  true
        ;   list_solution(Bindings, Count),
            fail
        )
    ->  true
    ;   arg(1, Count, 0),
        speaks_for_itself(Bindings, Before)
    ->  true
    ;   write_count(Count)
    ),
    close_files.

speaks_for_itself([], _).
speaks_for_itself([_|_], Before) :-
    output_so_far(Now),
    Now \== Before.

% A goal typed at the prompt.
answer_goal(Goal, []) :-
    !,
    (   call(Goal)
    ->  write_line("Yes")
    ;   write_line("No")
    ).
answer_goal(Goal, Bindings) :-
    Count = count(0),
    forall(Goal, list_solution(Bindings, Count)),
    write_count(Count).

list_solution(Bindings, Count) :-
    maplist(binding_text, Bindings, Texts),
    atomic_list_concat(Texts, ', ', Line),
    write_line(Line),
    arg(1, Count, Before),
    After is Before + 1,
    nb_setarg(1, Count, After).

binding_text(Name = Value, Text) :-
    formatted(Text, '%=%', [Name, Value]).

write_count(count(Count)) :-
    (   Count =:= 0
    ->  Line = "No Solution"
    ;   Count =:= 1
    ->  Line = "1 Solution"
    ;   format(string(Line), "~d Solutions", [Count])
    ),
    write_line(Line).

write_line(Line) :-
    writedevice(screen),
    format("~N~w~n", [Line]).

% After exit/1 or an error in Goal, runs Handler and fails.
trap(Goal, Code, Handler) :-
    ( is_trapping -> Outside = true ; Outside = false ),
    catch(( b_setval('$turbo_trap', true), call(Goal), b_setval('$turbo_trap', Outside) ),
          Ball,
          (   (   trapped_code(Ball, Found)
              ->  Code = Found
              ;   throw(Ball)
              ),
              once(Handler),
              fail
          )).

is_trapping :-
    nb_current('$turbo_trap', true).

trapped_code('$turbo_exit'(Code), Code).
trapped_code(error(_, _), 1000).

exit :-
    ( is_trapping -> exit(0) ; halt ).

exit(Code) :-
    ( is_trapping -> throw('$turbo_exit'(Code)) ; halt(Code) ).

% Nothing is drawn. What a program asks about the screen is 0.
screen(Arguments) :-
    term_variables(Arguments, Asked),
    maplist(=(0), Asked).

random(Limit, Number) :-
    Number is random(Limit).

date(Year, Month, Day) :-
    now(date(Year, Month, Day, _, _, _, _, _, _)).

time(Hours, Minutes, Seconds, Hundredths) :-
    now(date(_, _, _, Hours, Minutes, Exact, _, _, _)),
    Seconds is floor(Exact),
    Hundredths is floor(Exact * 100) mod 100.

now(Date) :-
    get_time(Stamp),
    stamp_date_time(Stamp, Date, local).

bitand(X, Y, Z) :- Z is X /\ Y.
bitor(X, Y, Z) :- Z is X \/ Y.
bitxor(X, Y, Z) :- Z is X xor Y.
bitleft(X, Y, Z) :- Z is X << Y.
bitright(X, Y, Z) :- Z is X >> Y.
bitnot(X, Z) :- Z is \X.

% A database is Module:Indicators.
database_fact(Module:Indicators, Module:Fact) :-
    member(Name/Arity, Indicators),
    functor(Fact, Name, Arity).

on_any_fact(retract, Database) :-
    database_fact(Database, Fact),
    retract(Fact).
on_any_fact(retractall, Database) :-
    forall(database_fact(Database, Fact), retractall(Fact)).

save_facts(File, Database) :-
    setup_call_cleanup(open(File, write, Out),
                       forall(( database_fact(Database, Module:Fact), call(Module:Fact) ),
                              format(Out, "~q~n", [Fact])),
                       close(Out)).

% The whole file is read first, so that a bad line adds nothing.
load_facts(File, Module:Indicators) :-
    read_file_to_string(File, Text, []),
    split_string(Text, "\n", " \t\r\x1a\", Lines),
    exclude(==(""), Lines, Filled),
    maplist(text_term, Filled, Facts),
    forall(member(Fact, Facts),
           (   database_fact(Module:Indicators, Module:Fact)
           ->  true
           ;   domain_error(database_fact, Fact)
           )),
    forall(member(Fact, Facts), assertz(Module:Fact)).

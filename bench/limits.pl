/** <module> How closely the limits hold

    hornbill bench/limits.pl -- time 1000000

prints how late a time limit ends each of some loops over a list of that length, in milliseconds. It
reads the clock, so the machine should be idle.

    for job in $(hornbill bench/limits.pl -- jobs); do
        env time -f '%M KB' hornbill --stack-limit=64m bench/limits.pl -- memory $job
    done

prints the peak memory of jobs that first fill the program's budget, and then work on a term that
nearly fills the other.
*/
:- module(limits, []).

:- initialization(main, main).

:- dynamic fact/2.
:- table count/1, descend/1.

main :-
    current_prolog_flag(argv, Arguments),
    main(Arguments).

main([time, Digits]) :-
    atom_number(Digits, Length),
    findall(N, ( between(1, Length, _), N is 1 + random(1000) ), List),
    forall(loop(Name, List, Step), ( delay(Step, Delay), format("~w~t~20|~1f~n", [Name, Delay]) )).
main([jobs]) :-
    forall(clause(job(Name), _), writeln(Name)).
main([memory, Name]) :-
    current_prolog_flag(stack_limit, Limit),
    set_prolog_flag(program_space, Limit),
    Facts is Limit // 180,
    catch(forall(between(1, Facts, N), assertz(fact(N, N))), _, true),
    catch(( job(Name), Outcome = done ), error(Outcome, _), true),
    format("~w: ~w, ", [Name, Outcome]).

% The worst of several limits. Each is tried three times, to leave out what other processes cause.
delay(Step, Delay) :-
    aggregate_all(max(Least),
                  ( member(Limit, [0.001, 0.007, 0.02, 0.045, 0.1]),
                    aggregate_all(min(Late), ( between(1, 3, _), lateness(Step, Limit, Late) ), Least)
                  ),
                  Delay).

lateness(Step, Limit, Milliseconds) :-
    get_time(Start),
    catch(call_with_time_limit(Limit, ( repeat, Step, fail )), time_limit_exceeded, true),
    get_time(End),
    Milliseconds is (End - Start - Limit) * 1000.

% loop(-Name, +List, -Step)
loop(length, List, length(List, _)).
loop(numlist, List, numlist(1, High, _)) :- length(List, Length), High is 30 * Length.
loop(msort, List, msort(List, _)).
loop(keysort, List, keysort(Pairs, _)) :- findall(f(a, N)-x, member(N, List), Pairs).
loop(copy_term, List, copy_term(List-_, _)).
loop(compare, List, List == Twin) :- duplicate_term(List, Twin).
loop(findall, List, findall(N, member(N, List), _)).
loop(assertz, List, ( assertz(fact(key, List)), retractall(fact(key, _)) )).
loop(throw, List, catch(throw(ball(List)), ball(_), true)).
loop(term_hash, List, term_hash(List, _)).
loop(write, List, term_to_atom(List, _)).
loop(read, List, term_to_atom(_, Text)) :- term_to_atom(List, Text).
loop(atom_codes, List, atom_codes(Text, _)) :- atom_codes(Text, List).
loop(split_string, List, split_string(Text, ",", "", _)) :- atomic_list_concat(List, ',', Text).
loop(sub_atom, List, sub_atom(Text, _, _, _, _)) :- atom_codes(Text, List).
loop(garbage_collect, List, ( garbage_collect, is_list(List) )).
loop(shared_sum, _, _ is Sum) :- doubled(60, Sum).
loop(product, List, _ is X * X) :- length(List, Length), X is random(1 << Length).
loop(digits, List, atom_length(X, _)) :- length(List, Length), X is random(1 << Length).
loop(sleep, _, sleep(10)).
loop(shell, _, shell('sleep 10')).

doubled(0, 1) :- !.
doubled(Depth, Part+Part) :- Less is Depth - 1, doubled(Less, Part).

job(recursion) :- recurse(0).
job(choices) :- choose(0).
job(findall) :- findall(N, between(1, inf, N), _).
job(answers) :- count(_), fail.
job(subgoals) :- descend(0).
job(sort) :- share(32, Length), findall(a, between(1, Length, _), List), msort(List, _).
job(throw) :- long(List), catch(throw(ball(List)), ball(_), true).
job(global) :- long(List), nb_setval(key, List).
job(record) :- wide(Term), recorda(key, Term).
job(copy) :- wide(Term), copy_term(Term, _).
job(variables) :- wide(Term), term_variables(Term, _).
job(numbervars) :- wide(Term), numbervars(Term, 0, _).
job(variant) :- share(19, Arity), functor(A, f, Arity), functor(B, f, Arity), A =@= B.
job(hash) :- wide(Term), variant_sha1(Term, _).
job(write) :- wide(Term), format(atom(_), "~k", [Term]).
job(cycle) :- long(List), Term = f(List, Term), term_to_atom(Term, _).
job(read) :- share(2, Length), format(string(Text), "~*c", [Length, 0'(]), term_string(_, Text).
job(digits) :- share(1, Bits), X is (1 << Bits) - 1, atom_length(X, _).
job(constraint) :- use_module(library(clpfd)), share(160, Length), length(Xs, Length), clpfd:all_distinct(Xs).

share(Divisor, Size) :-
    current_prolog_flag(stack_limit, Limit),
    Size is Limit // Divisor.

long(List) :- share(19, Length), numlist(1, Length, List).

wide(Term) :- share(10, Arity), functor(Term, f, Arity).

recurse(N) :- M is N + 1, recurse(M), recurse(M).

choose(N) :- ( true ; true ), M is N + 1, choose(M).

count(0).
count(N) :- count(M), N is M + 1.

descend(N) :- M is N + 1, descend(M).

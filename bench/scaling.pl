/** <module> How time and memory grow with the size of a job

Prints the processor time of one job. With GNU time for the peak memory:

    for job in consult assert retract sort atoms tabling; do for size in 100000 1000000; do
        env time -f '%M KB' hornbill bench/scaling.pl -- $job $size
    done; done
*/
:- module(scaling, []).

:- initialization(main, main).

:- dynamic fact/2.
:- table reach/2.

main :-
    current_prolog_flag(argv, [Job, Digits]),
    atom_number(Digits, Size),
    input(Job, Size, Input),
    Start is cputime,
    run(Job, Input, _),
    Seconds is cputime - Start,
    format("~w ~D: ~3f s~n", [Job, Size, Seconds]).

input(consult, Size, File) :- !,
    tmp_file_stream(text, File, Out),
    forall(between(1, Size, N), format(Out, "row(~d, name~d).~n", [N, N])),
    close(Out).
input(retract, Size, Size) :- !, run(assert, Size, _).
input(sort, Size, Numbers) :- !,
    findall(X, ( between(1, Size, _), X is random(1 << 40) ), Numbers).
input(_, Size, Size).

run(consult, File, _) :- consult(File), delete_file(File).
run(assert, Size, _) :- forall(between(1, Size, N), assertz(fact(N, value))).
run(retract, Size, _) :- forall(between(1, Size, N), retract(fact(N, _))).
run(sort, Numbers, Sorted) :- sort(Numbers, Sorted).
run(atoms, Size, Atoms) :- findall(A, ( between(1, Size, N), atom_concat(item, N, A) ), Atoms).
run(tabling, Size, _) :- forall(reach(Size, _), true).

reach(_, 1).
reach(Size, Next) :- reach(Size, N), N < Size, Next is N + 1.

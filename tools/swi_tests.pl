% Driven by swi_tests.py, on either system: loads a file of plunit tests, runs them one at a time
% from number First on, and writes "start N", then "pass NAME", "fail NAME" or "skip NAME" to Log.

:- use_module(library(plunit)).

run_file(File, First, Log) :-
    catch(load_files(File, []), Error, print_message(error, Error)),
    findall(Unit:Name, current_test(Unit, Name, _, _, _), Repeated),
    list_to_set(Repeated, Tests),
    forall(( nth1(Number, Tests, Test), Number >= First ),
           ( note(Log, start, Number), outcome(Test, Outcome), note(Log, Outcome, Test) )),
    note(Log, done, File).

outcome(Test, Outcome) :-
    (   left_out(Test)
    ->  Outcome = skip
    ;   catch(run_tests(Test), _, fail)
    ->  Outcome = pass
    ;   Outcome = fail
    ).

% plunit counts these as no failure, but they are no success either.
left_out(Unit:Name) :-
    current_test(Unit, Name, _, Module:_, TestOptions),
    current_test_unit(Unit, UnitOptions),
    ( member(Option, UnitOptions) ; member(Option, TestOptions) ),
    (   Option = blocked(_)
    ;   Option = fixme(_)
    ;   Option = condition(Condition),
        \+ catch(Module:Condition, _, fail)
    ).

note(Log, Word, Term) :-
    setup_call_cleanup(open(Log, append, Stream, [encoding(utf8)]),
                       format(Stream, "~w ~q~n", [Word, Term]),
                       close(Stream)).

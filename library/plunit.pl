:- module(plunit,
          [ begin_tests/1, begin_tests/2, current_test/5, current_test_unit/2, end_tests/1,
            load_test_files/1, run_tests/0, run_tests/1, run_tests/2, running_tests/0,
            set_test_options/1, test_report/1
          ]).

/** <module> Unit tests

The clauses between begin_tests/1 and end_tests/1 go into a module of their own, which sees
everything of the module around it. There each `test(Name, Options) :- Body` becomes a fact
'unit test'(Name, File:Line, Options, Call) and a clause of 'unit body'/2 for Call to run.
*/

:- multifile system:term_expansion/2, prolog:assertion_failed/2, prolog:make_hook/2.

:- dynamic
    unit/3,         % unit(Name, Module, Options)
    open_unit/3,    % open_unit(Name, Module, Outer), innermost first
    setting/1,
    running/1,      % running(Test), innermost first
    waiting/2,      % waiting(Id, Test): the latest run has not come to it
    unfinished/1,   % unfinished(Subject), innermost first: it outlasts a halt or a time-out
    broken/1,       % broken(Test): one of its assertions has failed
    outcome/2.      % outcome(Kind, Test), for the latest run
:- '$declare'(definition, [begin_tests/1, begin_tests/2, end_tests/1]).

%!  set_test_options(+Options) is det.
%
%   load(never) leaves tests out of the files loaded from now on, and load(normal) does so while
%   the flag optimise is on. silent(true) reports only what goes wrong. run(make) has make/0 run
%   the units of the files that it loads, and run(make(all)) every unit. timeout(Seconds) limits
%   each test that has no limit of its own.
set_test_options(Options) :-
    must_be(list(compound), Options),
    forall(member(Option, Options),
           ( same_functor(Option, Old), retractall(setting(Old)), assertz(setting(Option)) )).

%!  begin_tests(+Unit) is det.
%!  begin_tests(+Unit, +Options) is det.
%
%   Starts a unit of tests, each `test(Name) :- Body` or `test(Name, Options) :- Body`. A test's
%   options are true(Check), all(X == List), set(X == List), `fail`, throws(Ball), error(Formal),
%   `nondet`, forall(Generator) and fixme(Reason). Both tests and units take blocked(Reason),
%   condition(Goal), setup(Goal) and cleanup(Goal).
begin_tests(Unit) :-
    begin_tests(Unit, []).
begin_tests(Unit, Options) :-
    must_be(atom, Unit),
    must_be(list, Options),
    maplist(require_unit_option, Options),
    atom_concat(plunit_, Unit, Module),
    '$set_source_module'(Outer, Module),
    (   Outer == Module
    ->  true
    ;   add_import_module(Module, Outer, start)
    ),
    discontiguous([Module:'unit test'/4, Module:'unit body'/2]),
    retractall(unit(Unit, _, _)),
    assertz(unit(Unit, Module, Options)),
    retractall(open_unit(Unit, _, _)),
    asserta(open_unit(Unit, Module, Outer)).

require_unit_option(Option) :-
    must_be(nonvar, Option),
    (   shared_option(Option)
    ->  true
    ;   domain_error(unit_option, Option)
    ).

shared_option(blocked(_)).
shared_option(cleanup(_)).
shared_option(concurrent(_)).
shared_option(condition(_)).
shared_option(setup(_)).
shared_option(sto(_)).
shared_option(timeout(_)).

%!  end_tests(+Unit) is det.
%
%   Ends the unit that begin_tests/1 started.
end_tests(Unit) :-
    (   open_unit(Open, _, Outer)
    ->  retractall(open_unit(Open, _, _)),
        '$set_source_module'(_, Outer),
        (   Open == Unit
        ->  true
        ;   print_message(error, format("end_tests(~q) closes begin_tests(~q)", [Unit, Open]))
        )
    ;   print_message(error, format("end_tests(~q) has no begin_tests(~q)", [Unit, Unit]))
    ).

expansion(Term, Clauses) :-
    open_unit(_, Module, _),
    prolog_load_context(module, Module),
    !,
    (   ( setting(load(never)) ; setting(load(normal)), current_prolog_flag(optimise, true) )
    ->  Term \= (:- end_tests(_)),
        Term \== end_of_file,
        Clauses = []
    ;   test_clause(Term, Name, Given, Body),
        test_options(Given, Options),
        source_location(File, Line),
        flag('$plunit_test', Id, Id + 1),
        term_variables(Given, Variables),
        Call = 'unit body'(Id, Variables),
        Clauses = ['unit test'(Name, File:Line, Options, Call), (Call :- Body)]
    ).

test_clause((test(Name) :- Body), Name, [], Body).
test_clause((test(Name, Options) :- Body), Name, Options, Body).
test_clause(test(Name), _, _, _) :- existence_error(body, test(Name)).
test_clause(test(Name, Options), _, _, _) :- existence_error(body, test(Name, Options)).

test_options(Given, Options) :-
    (   is_list(Given)
    ->  maplist(test_option, Given, Options)
    ;   test_options([Given], Options)
    ),
    include(expectation, Options, Expectations),
    (   Expectations = [_, _|_],
        member(Expectation, Expectations),
        Expectation \= true(_)
    ->  domain_error(compatible_test_options, Expectations)
    ;   true
    ).

test_option(Given, Option) :-
    must_be(nonvar, Given),
    (   synonym(Given, Meaning)
    ->  Option = Meaning
    ;   (   shared_option(Given)
        ;   expectation(Given)
        ;   memberchk(Given, [nondet, forall(_), fixme(_), occurs_check(_)])
        )
    ->  Option = Given
    ;   domain_error(test_option, Given)
    ).

synonym(true, true(true)).
synonym(false, fail).
synonym(error(Formal), throws(error(Formal, _))).
synonym(error(Formal, Context), throws(error(Formal, Context))).
synonym(exception(Ball), throws(Ball)).
synonym(Check, true(Check)) :- comparison(Check, _, _, _).

comparison(Check, Operator, Got, Expected) :-
    compound(Check),
    compound_name_arguments(Check, Operator, [Got, Expected]),
    memberchk(Operator, [=, ==, =:=, =@=]).

expectation(all(_)).
expectation(fail).
expectation(set(_)).
expectation(throws(_)).
expectation(true(_)).

%!  current_test_unit(?Unit, ?Options) is nondet.
%
%   Unit has been loaded, with Options.
current_test_unit(Unit, Options) :-
    unit(Unit, _, Options).

%!  current_test(?Unit, ?Name, ?Line, ?Body, ?Options) is nondet.
%
%   Unit has a test called Name at Line, which calling Body runs.
current_test(Unit, Name, Line, Module:Call, Options) :-
    unit(Unit, Module, _),
    unit_test(Module, Name, _:Line, Options, Call).

unit_test(Module, Name, Place, Options, Call) :-
    current_predicate(Module:'unit test'/4),
    Module:'unit test'(Name, Place, Options, Call).

%!  load_test_files(+Options) is det.
%
%   Loads the `.plt` file beside each loaded source file that has one, with the Options of
%   load_files/2.
load_test_files(Options) :-
    forall(( source_file(Source),
             file_name_extension(Base, _, Source),
             file_name_extension(Base, plt, Tests),
             Tests \== Source,
             exists_file(Tests)
           ),
           (   ( module_property(Module, file(Source)) -> true ; Module = user ),
               append(Options, [if(not_loaded)], LoadOptions),
               load_files(Module:Tests, LoadOptions)
           )).

%!  run_tests is semidet.
%!  run_tests(+Which) is semidet.
%!  run_tests(+Which, +Options) is semidet.
%
%   Runs tests and reports on them, and fails if any does. Which is `all`, a unit, Unit:Test,
%   Unit:Tests, or a list of these. Options are those of set_test_options/1, for this run.
run_tests :-
    run_tests(all).
run_tests(Which) :-
    selection(Which, Selection, []),
    retractall(outcome(_, _)),
    retractall(waiting(_, _)),
    retractall(unfinished(_)),
    forall(( member(Unit:Names, Selection), chosen_test(Unit, Names, Id, Test, _, _) ),
           assertz(waiting(Id, Test))),
    forall(member(Unit:Names, Selection), run_unit(Unit, Names)),
    summarise,
    \+ outcome(failed, _).
run_tests(Which, Options) :-
    findall(Setting, setting(Setting), Usual),
    setup_call_cleanup(set_test_options(Options),
                       run_tests(Which),
                       ( retractall(setting(_)), set_test_options(Usual) )).

prolog:make_hook(after, Files) :-
    (   setting(run(make(all)))
    ->  run_tests
    ;   setting(run(make)),
        setof(Unit, defined_in(Files, Unit), Units)
    ->  run_tests(Units)
    ),
    fail.

defined_in(Files, Unit) :-
    unit(Unit, Module, _),
    unit_test(Module, _, File:_, _, _),
    memberchk(File, Files).

selection(Which, Selection, Tail) :-
    must_be(nonvar, Which),
    (   is_list(Which)
    ->  foldl(selection, Which, Selection, Tail)
    ;   Which = Unit:Tests
    ->  require_unit(Unit),
        flatten([Tests], Names),
        Selection = [Unit:Names|Tail]
    ;   Which == all,
        \+ unit(all, _, _)
    ->  findall(Unit:[_], unit(Unit, _, _), Selection, Tail)
    ;   selection(Which:_, Selection, Tail)
    ).

require_unit(Unit) :-
    (   unit(Unit, _, _)
    ->  true
    ;   existence_error(unit_test, Unit)
    ).

run_unit(Unit, Names) :-
    unit(Unit, Module, Options),
    EachTest = forall(chosen_test(Unit, Names, Id, Test, TestOptions, Call),
                      (   retractall(waiting(Id, _)),
                          noted(Test, run_test(Module, Test, TestOptions, Call))
                      )),
    noted(unit(Unit), guarded(Module, Options, unit(Unit), EachTest)),
    retractall(waiting(_, test(Unit, _, _, _))).

chosen_test(Unit, Names, Id, test(Unit, Name, Place, []), Options, Call) :-
    unit(Unit, Module, _),
    member(Name, Names),
    unit_test(Module, Name, Place, Options, Call),
    arg(1, Call, Id).

noted(Subject, Goal) :-
    asserta(unfinished(Subject)),
    call(Goal),
    retractall(unfinished(Subject)).

run_test(Module, Test, Options, Call) :-
    (   \+ memberchk(blocked(_), Options),
        selectchk(forall(Generator), Options, Others)
    ->  Test = test(Unit, Name, Place, _),
        term_variables(Generator, Case),
        EachCase = run_test(Module, test(Unit, Name, Place, Case), Others, Call),
        ignore(prepare(forall(Module:Generator, EachCase), generator, Test))
    ;   copy_term_nat(Test, Label),
        guarded(Module, Options, Label, judge(Module, Label, Options, Call))
    ).

% Runs Goal under the options that units and tests share.
guarded(Module, Options, Subject, Goal) :-
    (   memberchk(blocked(Reason), Options)
    ->  assertz(outcome(blocked(Reason), Subject))
    ;   option(condition(Condition), Options, true),
        option(setup(Setup), Options, true),
        option(cleanup(Cleanup), Options, true),
        attempt(Module:Condition, Result),
        (   Result == false
        ->  assertz(outcome(skipped, Subject))
        ;   succeeded(Result, condition, Subject),
            prepare(Module:Setup, setup, Subject)
        ->  call_cleanup(Goal, tidy(Module:Cleanup, Subject))
        ;   true
        )
    ).

prepare(Goal, Role, Subject) :-
    attempt(Goal, Result),
    succeeded(Result, Role, Subject).

succeeded(Result, Role, Subject) :-
    (   Result = true(_)
    ->  true
    ;   conclude(failed(in(Role, Result)), Subject),
        fail
    ).

tidy(Cleanup, Subject) :-
    attempt(Cleanup, Result),
    (   Result = raised(_)
    ->  report(warning, Subject, in(cleanup, Result))
    ;   true
    ).

% Result is true(det), true(nondet), false or raised(Ball).
attempt(Goal, Result) :-
    catch(first_solution_of(Goal, Result), Ball, caught(Ball, Result)).

first_solution_of(Goal, Result) :-
    (   call_cleanup(Goal, Finished = true),
        (   Finished == true
        ->  Result = true(det)
        ;   Result = true(nondet)
        )
    ->  true
    ;   Result = false
    ).

caught(Ball, raised(Ball)) :-
    (   ( Ball = '$aborted' ; Ball = unwind(_) )
    ->  throw(Ball)
    ;   true
    ).

judge(Module, Test, Options, Call) :-
    (   time_limit(Module, Options, Seconds),
        Seconds > 0
    ->  Goal = call_with_time_limit(Seconds, Module:Call)
    ;   Goal = Module:Call
    ),
    current_prolog_flag(occurs_check, Usual),
    (   memberchk(sto(finite_trees), Options)
    ->  Check = true
    ;   option(occurs_check(Check), Options, Usual)
    ),
    setup_call_cleanup(( asserta(running(Test), Reference), set_prolog_flag(occurs_check, Check) ),
                       verdict(Options, Module, Goal, Found),
                       ( set_prolog_flag(occurs_check, Usual), erase(Reference) )),
    (   retract(broken(Test))
    ->  retractall(broken(Test)),
        Verdict = failed(assertions)
    ;   Verdict = Found
    ),
    (   memberchk(fixme(Reason), Options)
    ->  functor(Verdict, State, _),
        assertz(outcome(fixme(Reason, State), Test))
    ;   conclude(Verdict, Test)
    ).

% The test's own limit, or else its unit's, or else that of all tests.
time_limit(Module, Options, Seconds) :-
    (   memberchk(timeout(Seconds), Options)
    ;   unit(_, Module, UnitOptions),
        memberchk(timeout(Seconds), UnitOptions)
    ;   setting(timeout(Seconds))
    ),
    !.

verdict(Options, Module, Goal, Verdict) :-
    (   member(Option, Options),
        Option =.. [Kind, Check],
        memberchk(Kind, [all, set])
    ->  Check =.. [Operator, Template, Expected],
        attempt(findall(Template, Goal, Answers), Result),
        (   Result = true(_)
        ->  compare_answers(Kind, Module:Operator, Answers, Expected, Verdict)
        ;   Verdict = failed(Result)
        )
    ;   attempt(Goal, Result),
        single_verdict(Result, Options, Module, Verdict)
    ).

compare_answers(Kind, Compare, Answers, Expected, Verdict) :-
    (   Kind == set,
        is_list(Expected)
    ->  sort(Answers, Got),
        sort(Expected, Wanted)
    ;   Got-Wanted = Answers-Expected
    ),
    (   attempt(maplist(Compare, Got, Wanted), Result),
        Result = true(_)
    ->  Verdict = passed
    ;   Verdict = failed(differs("wrong answers", Wanted, Got))
    ).

single_verdict(false, Options, _, Verdict) :-
    (   memberchk(fail, Options)
    ->  Verdict = passed
    ;   Verdict = failed(false)
    ).
single_verdict(raised(Ball), Options, _, Verdict) :-
    (   memberchk(throws(Expected), Options)
    ->  (   subsumes_term(Expected, Ball)
        ->  Verdict = passed
        ;   Verdict = failed(differs("wrong exception", Expected, Ball))
        )
    ;   Verdict = failed(raised(Ball))
    ).
single_verdict(true(Determinism), Options, Module, Verdict) :-
    (   memberchk(fail, Options)
    ->  Verdict = failed(succeeded)
    ;   memberchk(throws(Expected), Options)
    ->  Verdict = failed(no_exception(Expected))
    ;   member(true(Check), Options),
        attempt(Module:Check, Result),
        Result \= true(_)
    ->  (   Result == false
        ->  Verdict = failed(untrue(Check))
        ;   Verdict = failed(in(check, Result))
        )
    ;   Determinism == nondet,
        \+ memberchk(nondet, Options)
    ->  Verdict = choice_point
    ;   Verdict = passed
    ).

conclude(passed, Test) :-
    assertz(outcome(passed, Test)).
conclude(choice_point, Test) :-
    report(warning, Test, choice_point),
    assertz(outcome(passed, Test)).
conclude(failed(Why), Subject) :-
    (   Why == assertions
    ->  true
    ;   report(error, Subject, Why)
    ),
    assertz(outcome(failed, Subject)).

report(Level, Subject, Why) :-
    \+ \+ ( copy_term_nat(Subject-Why, Plain),
            numbervars(Plain, 0, _, [singletons(true)]),
            Plain = PlainSubject-PlainWhy,
            subject_text(PlainSubject, Who),
            explanation(PlainWhy, Format, Arguments),
            format(string(What), Format, Arguments),
            print_message(Level, format("~w: ~w", [Who, What]))
          ),
    (   ( Why = raised(Ball) ; Why = in(_, raised(Ball)) ),
        Ball = error(_, _)
    ->  print_message(Level, Ball)
    ;   true
    ).

subject_text(unit(Unit), Text) :-
    format(string(Text), "unit ~q", [Unit]).
subject_text(test(Unit, Name, Path:Line, Case), Text) :-
    file_base_name(Path, File),
    (   Case == []
    ->  format(string(Text), "test ~q:~q at ~w:~w", [Unit, Name, File, Line])
    ;   format(string(Text), "test ~q:~q at ~w:~w, for ~p", [Unit, Name, File, Line, Case])
    ).

explanation(false, Format, Arguments) => Format-Arguments = "failed"-[].
explanation(succeeded, Format, Arguments) => Format-Arguments = "succeeded, but should fail"-[].
explanation(raised(error(_, _)), Format, Arguments) => Format-Arguments = "raised an error"-[].
explanation(raised(Ball), Format, Arguments) => Format-Arguments = "raised ~p"-[Ball].
explanation(no_exception(Ball), Format, Arguments) =>
    Format-Arguments = "succeeded, but should raise ~p"-[Ball].
explanation(stopped(How), Format, Arguments) => Format-Arguments = "~w"-[How].
explanation(choice_point, Format, Arguments) =>
    Format-Arguments = "succeeded with a choice point (if that is meant, add the option nondet)"-[].
explanation(assertion(Goal), Format, Arguments) => Format-Arguments = "assertion failed: ~p"-[Goal].
explanation(differs(What, Expected, Got), Format, Arguments) =>
    Format-Arguments = "~w~n  expected: ~p~n       got: ~p"-[What, Expected, Got].
explanation(untrue(Check), Format, Arguments), comparison(Check, Operator, Got, Expected) =>
    format(string(What), "wrong answer (compared with ~w)", [Operator]),
    explanation(differs(What, Expected, Got), Format, Arguments).
explanation(untrue(Check), Format, Arguments) => Format-Arguments = "~p does not hold"-[Check].
explanation(in(Role, Result), Format, Arguments) =>
    explanation(Result, Inner, InnerArguments),
    string_concat("its ~w ", Inner, Format),
    Arguments = [Role|InnerArguments].

summarise :-
    forall(outcome(blocked(Reason), Subject),
           ( subject_text(Subject, Who), inform("~w is blocked: ~w", [Who, Reason]) )),
    findall(Part,
            ( member(Kind-Word,
                     [ passed-passed, failed-failed, blocked(_)-blocked, skipped-skipped,
                       fixme(_, _)-'marked fixme'
                     ]),
              aggregate_all(count, outcome(Kind, _), Count),
              Count > 0,
              format(atom(Part), "~D ~w", [Count, Word])
            ),
            Parts),
    (   Parts == []
    ->  inform("No tests to run", [])
    ;   atomic_list_concat(Parts, ', ', Summary),
        inform("Tests: ~w", [Summary])
    ).

% For `hornbill test`, after a halt or a time-out: says where that came, and what was left.
report_stop(How) :-
    (   unfinished(Subject)
    ->  report(error, Subject, stopped(How))
    ;   print_message(error, format("loading the file ~w", [How]))
    ),
    forall(retract(waiting(_, Test)), assertz(outcome(not_run, Test))),
    aggregate_all(count, outcome(not_run, _), Count),
    (   Count > 0
    ->  print_message(warning, format("tests that were not run: ~D", [Count]))
    ;   true
    ).

% For `hornbill test`, which adds up the tests of all its files.
test_counts(Passed, Failed, Skipped) :-
    aggregate_all(count, outcome(passed, _), Passed),
    aggregate_all(count, outcome(failed, _), Failed),
    aggregate_all(count, outcome(_, _), All),
    Skipped is All - Passed - Failed.

% For `hornbill test --junit`. Word is `passed`, `failed`, or why the test does not count.
test_result(Who, Word) :-
    outcome(Kind, Subject),
    functor(Kind, Word, _),
    subject_text(Subject, Who).

inform(Format, Arguments) :-
    (   setting(silent(true))
    ->  true
    ;   print_message(informational, format(Format, Arguments))
    ).

%!  test_report(+What) is det.
%
%   With `fixme`, tells how each test so marked did in the latest run.
test_report(What) :-
    must_be(oneof([fixme]), What),
    forall(outcome(fixme(Reason, State), Test),
           ( subject_text(Test, Who), inform("~w ~w: ~w", [Who, State, Reason]) )).

%!  running_tests is det.
%
%   Names the tests that are running now.
running_tests :-
    forall(running(Test), ( subject_text(Test, Who), inform("~w is running", [Who]) )).

% A test goes on after a failed assertion, so that one run shows them all.
prolog:assertion_failed(_, _:Goal) :-
    running(Test),
    !,
    report(error, Test, assertion(Goal)),
    assertz(broken(Test)).

system:term_expansion(Term, Clauses) :-
    nonvar(Term),
    expansion(Term, Clauses).

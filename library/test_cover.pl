% Which clauses a goal leaves untried.

:- module(test_cover, [show_coverage/1, show_coverage/2]).

:- meta_predicate show_coverage(0), show_coverage(0, +).

%!  show_coverage(:Goal) is semidet.
%!  show_coverage(:Goal, +Options) is semidet.
%
%   Calls Goal once, and lists the program's static clauses that were never entered or never exited,
%   even if Goal fails or throws. The option modules(Modules), or a module's name, narrows the
%   report, and lcov(File) writes it to File as a tracefile too.
show_coverage(Goal) :-
    show_coverage(Goal, []).

show_coverage(Goal, Options) :-
    must_be(list, Options),
    maplist(modules_named, Options, Groups),
    append(Groups, Modules),
    setup_call_cleanup('$start_coverage', once(Goal), report(Modules, Options)).

modules_named(Option, Modules) :-
    must_be(nonvar, Option),
    (   atom(Option)
    ->  Modules = [Option]
    ;   Option = modules(Modules)
    ->  must_be(list(atom), Modules)
    ;   Option = lcov(File)
    ->  must_be(text, File),
        Modules = []
    ;   domain_error(coverage_option, Option)
    ).

report(Modules, Options) :-
    '$stop_coverage'(Modules, Report, Tracefile),
    format("~N~w", [Report]),
    forall(member(lcov(File), Options),
           setup_call_cleanup(open(File, write, Out), write(Out, Tracefile), close(Out))).

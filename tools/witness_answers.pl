% For witness.pl: whether an answer or error that a fixture expects means what SWI-Prolog's does.
%
% An answer is answer(Bindings, Goals): a Name=Value for each variable of the query, and the residual
% goals. Two solvers seldom word those alike, so constraints are compared by the values that they allow.

:- module(witness_answers, [read_answer/3, same_answer/2, same_error/2]).

:- set_module(base(system)).

%!  read_answer(+Lines, +Bindings, -Answer) is semidet.
%
%   Lines are one whole answer, as the prompt shows it, to a query with the variables of Bindings.
read_answer(Lines, Bindings, answer(Expected, Goals)) :-
    atomic_list_concat(Lines, '\n', Text),
    member(End, [' ;', '.']),
    atom_concat(Body, End, Text),
    read_text(Body, Conjunction, Names),
    Conjunction \== false,
    comma_list(Conjunction, Parts),
    partition(is_binding, Parts, Equations, Goals),
    maplist(call, Equations),
    maplist(value_in(Names), Bindings, Expected).

read_text(Text, Term, Names) :-
    Options = [module(user), variable_names(Names), double_quotes(string)],
    catch(term_string(Term, Text, Options), error(syntax_error(_), _), fail).

is_binding(Part) :- ( Part == true -> true ; subsumes_term(_ = _, Part) ).

value_in(Names, Name=_, Name=Value) :- ignore(memberchk(Name=Value, Names)).

%!  same_error(+Text, +Ball) is semidet.
%
%   Text is the formal part of the error Ball, or `_` to stand for any message.
same_error("_", _) :- !.
same_error(Text, error(Formal, _)) :-
    read_text(Text, Expected, _),
    Expected =@= Formal.

%!  same_answer(+Expected, +Given) is semidet.
%
%   The values are variants, apart from the contexts of errors, and the residual goals agree.
same_answer(Expected, Given) :-
    comparable(Expected, Answer),
    comparable(Given, Other),
    (   same_wording(Answer, Other)
    ->  true
    ;   same_instances(Answer, Other)
    ).

comparable(Answer, Comparable) :-
    (   acyclic_term(Answer)
    ->  mapsubterms(without_context, Answer, Comparable)
    ;   Comparable = Answer
    ).

without_context(Error, error(Formal, context)) :-
    subsumes_term(error(_, _), Error),
    arg(1, Error, Formal).

% The goals may come in any order, and with or without their modules.
same_wording(answer(Values, Goals), answer(OtherValues, OtherGoals)) :-
    Values =@= OtherValues,
    same_length(Goals, OtherGoals),
    maplist(mapsubterms(unqualified), Goals, Bare),
    maplist(mapsubterms(unqualified), OtherGoals, OtherBare),
    same_goals(Bare, OtherBare, Values, OtherValues).

unqualified(Term, Bare) :-
    subsumes_term(_:_, Term),
    strip_module(Term, _, Goal),
    Goal \== Term,
    mapsubterms(unqualified, Goal, Bare).

same_goals([], [], _, _).
same_goals([Goal|Goals], Others, Seen, OtherSeen) :-
    select(Other, Others, Rest),
    Goal-Seen =@= Other-OtherSeen,
    same_goals(Goals, Rest, Goal-Seen, Other-OtherSeen).

% Gives each constrained variable the values that the two answers mention, and their neighbours, and
% compares what is allowed. This is a sample: it can show a difference, but not prove that there is none.
same_instances(Answer, Other) :-
    Answer = answer(_, Goals),
    Other = answer(_, OtherGoals),
    append(Goals, OtherGoals, [Goal|More]),
    maplist(is_constraint, [Goal|More]),
    acyclic_term(Answer-Other),
    findall(Sample, sample(Answer-Other, Sample), Found),
    sort(Found, Samples),
    instances(Answer, Samples, Instances),
    instances(Other, Samples, OtherInstances),
    Instances \== [],
    Instances =@= OtherInstances.

% Other goals, such as those of freeze/2, may do anything when their variables are bound.
is_constraint(freeze(_, Goal)) :- !, subsumes_term(clpfd:_, Goal).
is_constraint({_}) :- !.
is_constraint(Goal) :-
    predicate_property(user:Goal, implementation_module(Solver)),
    memberchk(Solver, [clpfd, clpb, dif]).

sample(_, Sample) :- between(-3, 3, Sample).
sample(Answers, Sample) :-
    sub_term(Term, Answers),
    integer(Term),
    between(-1, 1, Step),
    Sample is Term + Step.
sample(answer(_, Goals)-answer(_, OtherGoals), Sample) :-
    ( member(Goal, Goals) ; member(Goal, OtherGoals) ),
    strip_module(Goal, _, dif(Left, Right)),
    sub_term(Sample, Left-Right),
    ground(Sample).

instances(answer(Values, Goals), Samples, Instances) :-
    findall(Instance, limit(5000, instance(Values, Goals, Samples, Instance)), Instances).

instance(Values, Goals, Samples, Instance) :-
    % Some constraints can be posted only on variables that have a domain.
    partition(subsumes_term(in(_, _)), Goals, Domains, Others),
    maplist(holds, Domains),
    maplist(holds, Others),
    term_variables(Values, Variables),
    include(attvar, Variables, Constrained),
    maplist(sampled(Samples), Constrained),
    % A solver's own auxiliary variables need only have some value.
    term_attvars(Goals, Auxiliary),
    \+ \+ maplist(labeled, Auxiliary),
    copy_term(Values, Instance, _).

% A value of the wrong type raises an error, and is not allowed.
holds(Goal) :- catch(user:Goal, error(_, _), fail).

sampled(Samples, Variable) :-
    ( var(Variable) -> member(Sample, Samples), holds(Variable = Sample) ; true ).

labeled(Variable) :-
    (   get_attr(Variable, clpfd, _),
        clpfd:fd_size(Variable, Size),
        Size \== sup
    ->  clpfd:indomain(Variable)
    ;   true
    ).

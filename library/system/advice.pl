% Declarations that advise tools which hornbill does not have, or tune what it tunes by itself. They
% check their arguments, and change nothing in how a program runs.

:- module('$advice',
          [ '$clausable'/1, '$hide'/1, license/1, license/2, license/3,
            predicate_options/3, prolog_stack_property/2, set_prolog_gc_thread/1,
            set_prolog_stack/2, system_module/0, trim_heap/0
          ]).

:- dynamic stack_setting/2.

% Advises a tracer to leave the predicates out.
'$hide'(Indicators) :-
    must_be(nonvar, Indicators).

% Lets clause/2 read the predicates, as it always may here.
'$clausable'(Indicators) :-
    must_be(nonvar, Indicators).

%!  system_module is det.
%
%   Advises a tracer to leave out the predicates that follow in the file.
system_module.

%!  license(+License) is det.
%!  license(+License, +Component) is det.
%!  license(+License, +Properties, +Component) is det.
%
%   Says under which license a part of the program is.
license(License) :-
    must_be(atom, License).

license(License, _) :-
    license(License).

license(License, _, _) :-
    license(License).

%!  predicate_options(+Indicator, +Argument, +Options) is det.
%
%   Tells a checker which options a predicate takes in its Argument.
predicate_options(Indicator, Argument, Options) :-
    must_be(nonvar, Indicator),
    must_be(positive_integer, Argument),
    must_be(list, Options).

%!  set_prolog_gc_thread(+Status) is det.
%
%   Advises whether a thread of its own should reclaim atoms and clauses.
set_prolog_gc_thread(Status) :-
    must_be(oneof([false, stop, true]), Status).

%!  trim_heap is det.
%
%   Advises that free memory may go back to the operating system.
trim_heap.

%!  set_prolog_stack(?Stack, +Setting) is det.
%
%   With limit(Bytes), sets the flag stack_limit, which all stacks share. The settings min_free,
%   low, factor and spare are advice on when to grow a stack: `local`, `global` or `trail`.
set_prolog_stack(Stack, Setting) :-
    must_be(compound, Setting),
    ( \+ stack(Stack) -> existence_error(stack, Stack) ; true ),
    (   Setting = limit(Expression)
    ->  Bytes is Expression,
        set_prolog_flag(stack_limit, Bytes)
    ;   Setting =.. [Name, Expression],
        usual(Name, _)
    ->  Value is Expression,
        Kept =.. [Name, Value],
        Old =.. [Name, _],
        forall(stack(Stack),
               ( retractall(stack_setting(Stack, Old)), assertz(stack_setting(Stack, Kept)) ))
    ;   functor(Setting, Name, _),
        domain_error(stack_parameter, Name)
    ).

%!  prolog_stack_property(?Stack, ?Property) is nondet.
%
%   Stack has Property, which is a setting of set_prolog_stack/2.
prolog_stack_property(Stack, limit(Bytes)) :-
    stack(Stack),
    current_prolog_flag(stack_limit, Bytes).
prolog_stack_property(Stack, Property) :-
    usual(Name, Usual),
    Given =.. [Name, Value],
    stack(Stack),
    ( stack_setting(Stack, Given) -> true ; Value = Usual ),
    Property = Given.

stack(local).
stack(global).
stack(trail).

usual(spare, 0).
usual(min_free, 0).
usual(low, 0).
usual(factor, 0).

:- module(chr_messages, [reject/1, report/3, fold_checked/4]).

/** <module> What the CHR compiler says about a faulty program */

:- meta_predicate fold_checked(4, +, +, -).

:- multifile prolog:message//1.

%!  reject(+Problem) is erroneous.
%
%   Gives up on the declaration or rule that fold_checked/4 is at.
reject(Problem) :-
    throw(chr(Problem)).

%!  fold_checked(:Step, +Items, +State0, -State) is det.
%
%   Calls Step(Term, Place, Before, After) for each Term-Place. One that is rejected is reported and
%   passed over.
fold_checked(_, [], State, State).
fold_checked(Step, [Term-Place|Items], State0, State) :-
    catch(once(call(Step, Term, Place, State0, State1)),
          chr(Problem),
          ( report(error, Problem, Place), State1 = State0 )),
    fold_checked(Step, Items, State1, State).

%!  report(+Kind, +Problem, +Place) is det.
%
%   Prints a message about what is written at Place, which is a span Start-End of the file
%   being loaded or included(File, Line).
report(Kind, Problem, Place) :-
    '$load_revisit'(Place),
    (   Place = included(File, Line)
    ->  print_message(Kind, chr(Problem, File:Line))
    ;   print_message(Kind, chr(Problem))
    ).

prolog:message(chr(Problem, File:Line)) -->
    { file_base_name(File, Name) },
    ['~w:~d: '-[Name, Line]],
    prolog:message(chr(Problem)).
prolog:message(chr(Problem)) -->
    { copy_term_nat(Problem, Named),
      numbervars(Named, 0, _, [singletons(true)])
    },
    problem(Named).

problem(undeclared(Name/Arity, Declared)) -->
    ['~q is in the head of a rule, but is not a declared constraint'-[Name/Arity], nl],
    (   { memberchk(Name/Other, Declared) }
    ->  ['~q is declared: check the number of arguments'-[Name/Other]]
    ;   ['declare it with `:- chr_constraint ~q.`'-[Name/Arity]]
    ).
problem(declared_twice(Indicator)) -->
    ['the constraint ~q is declared twice'-[Indicator]].
problem(bad_constraint(Spec)) -->
    ['~p does not declare a constraint'-[Spec], nl,
     'write Name/Arity, or give each argument a mode (+, - or ?), as in c(+int, ?)'].
problem(not_a_rule(Term)) -->
    ['~p is not a CHR rule: it has neither <=> nor ==>'-[Term]].
problem(propagation_removes) -->
    ['a rule with ==> removes nothing, so it cannot have a \\ among its heads', nl,
     'write <=> to remove the heads after the \\'].
problem(not_a_head(Term)) -->
    ['the head of a rule must be a constraint, not ~p'-[Term]].
problem(not_a_goal(Term)) -->
    ['~p is in the guard or body of a rule, but is not a goal'-[Term]].
problem(unknown_pragma(Pragma)) -->
    ['unknown pragma ~p'-[Pragma], nl,
     'the pragmas are passive/1, mpassive/1, no_history and history/2'].
problem(unsupported_pragma(Pragma)) -->
    ['the pragma ~p is not supported, and has no effect'-[Pragma]].
problem(unknown_label) -->
    ['a pragma names a head that the rule does not have', nl,
     'label the head, as in `c(X) # Id <=> ... pragma passive(Id)`'].
problem(unknown_option(Name)) -->
    ['unknown CHR option ~p'-[Name]].
problem(bad_option_value(Name, Value, Values)) -->
    ['the CHR option ~q cannot be ~p: it takes one of ~p'-[Name, Value, Values]].
problem(preprocessor_failed(Name)) -->
    ['the CHR preprocessor ~p failed'-[Name]].
problem(bad_type(Declaration)) -->
    ['~p does not define a type'-[Declaration], nl,
     'write `Name ---> Constructor ; ...` or `Name == Type`, with each variable once in Name'].
problem(type_defined_twice(Type)) -->
    ['the type ~p is already defined'-[Type]].
problem(unknown_type(Type)) -->
    ['unknown type ~p'-[Type], nl,
     'define it with chr_type/1, or use any, int, natural, dense_int, float or number'].
problem(open_type(Type)) -->
    ['the type ~p of a constraint\'s argument may not hold a variable'-[Type]].
problem(cyclic_alias(Type)) -->
    ['the type ~p is an alias of itself'-[Type]].
problem(type_clash(Variable, Type1, Goal1, Type2, Goal2)) -->
    ['type clash: ~p has type ~p in ~p, but ~p in ~p'-[Variable, Type1, Goal1, Type2, Goal2]].
problem(wrong_type(Value, Type, Goal)) -->
    ['~p in ~p is not of type ~p'-[Value, Goal, Type]].
problem(old_spelling(Old, Modern)) -->
    { functor(Old, Name, Arity) },
    ['~q is an old CHR declaration: write `:- ~p.`'-[Name/Arity, Modern]].
problem(advice(Declaration)) -->
    ['~p has no effect: it advises the CHR compiler of SWI-Prolog'-[Declaration]].
problem(no_effect(Old)) -->
    { functor(Old, Name, Arity) },
    ['~q is an old CHR declaration, and has no effect'-[Name/Arity]].

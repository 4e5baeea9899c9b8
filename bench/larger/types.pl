% Type inference with let-polymorphism, on a generated program that doubles in size with each level.

answer(Depth, Size) :-
    expression(Depth, Expression),
    prelude(Context),
    infer(Expression, Context, Type),
    numbervars(Type, 0, _),
    size(Type, Size).

prelude([ pair - poly([], A -> B -> A*B), first - poly([], C*_ -> C), nil - poly([], list(_)),
          cons - poly([], D -> list(D) -> list(D)), map - poly([], (E -> F) -> list(E) -> list(F)),
          plus - mono(int -> int -> int) ]).

expression(0, fun(x, ap(ap(plus, x), 1))) :- !.
expression(N, let(f, F, let(g, G, let(twice, Twice, Body)))) :-
    M is N - 1,
    expression(M, F),
    expression(M, G),
    Twice = fun(h, fun(y, ap(h, ap(h, y)))),
    Mapped = ap(ap(map, ap(twice, g)), ap(ap(cons, z), nil)),
    Body = fun(z, if(true, ap(first, ap(ap(pair, ap(ap(twice, f), z)), Mapped)), N)).

infer(N, _, int) :- integer(N), !.
infer(true, _, bool) :- !.
infer(Name, Context, Type) :-
    atom(Name),
    !,
    memberchk(Name-Scheme, Context),
    instance(Scheme, Type).
infer(fun(Name, Body), Context, From -> To) :-
    infer(Body, [Name-mono(From)|Context], To).
infer(ap(Function, Argument), Context, To) :-
    infer(Function, Context, Whole),
    infer(Argument, Context, From),
    unify_with_occurs_check(Whole, From -> To).
infer(if(Test, Then, Else), Context, Type) :-
    infer(Test, Context, bool),
    infer(Then, Context, Type),
    infer(Else, Context, Other),
    unify_with_occurs_check(Type, Other).
infer(let(Name, Value, Body), Context, Type) :-
    infer(Value, Context, Bound),
    include(is_mono, Context, Monos),
    term_variables(Monos, Fixed),
    infer(Body, [Name-poly(Fixed, Bound)|Context], Type).

is_mono(_-mono(_)).

instance(mono(Type), Type).
instance(poly(Fixed, Type0), Type) :- copy_term(Fixed-Type0, Fixed-Type).

size(Type, Size) :-
    Type =.. [_|Parts],
    maplist(size, Parts, Sizes),
    sum_list([1|Sizes], Size).

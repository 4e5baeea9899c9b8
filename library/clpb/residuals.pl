:- module(clpb_residuals, [residuals//2]).

/** <module> A stored decision diagram as goals that would post it again */

:- use_module(library(clpb/bdd)).
:- op(300, fy, ~).

%!  residuals(+Diagram, +Inputs)// is det.
%
%   Calls of sat/1 that say of Inputs what Diagram does.
residuals(Diagram, Inputs) -->
    { Array =.. [inputs|Inputs] },
    constraints(Diagram, Array),
    unconstrained(Inputs, 1, Diagram).

% The normal form can be exponential, so a large diagram is shown with a variable for each node.
constraints(Diagram, Inputs) -->
    (   { Diagram == 1 }
    ->  []
    ;   { functor(Inputs, _, Count), Count =< 10 }
    ->  { fold_nodes(monomials, Diagram, [], [[]], Monomials),
          equation(Monomials, Inputs, Equation)
        },
        [clpb:sat(Equation)]
    ;   { same_length(Diagram, Names),
          last(Names, 1),
          Nodes =.. [nodes, 0, 1|Names]
        },
        foldl(definition(Inputs, Nodes), Diagram, Names)
    ).

definition(Inputs, Nodes, node(Level, Low, High), Name) -->
    { arg(Level, Inputs, Input),
      LowSlot is Low + 1,
      HighSlot is High + 1,
      arg(LowSlot, Nodes, Else),
      arg(HighSlot, Nodes, Then)
    },
    [clpb:sat(Name =:= Input * Then + ~Input * Else)].

% The algebraic normal form: an ordered set of products to be joined by #, each a list of levels.
monomials(Level, Low, High, Monomials) :-
    ord_symdiff(Low, High, Difference),
    findall([Level|Rest], member(Rest, Difference), WithLevel),
    ord_union(Low, WithLevel, Monomials).

equation(Monomials, Inputs, Equation) :-
    (   selectchk([], Monomials, Products)
    ->  Relation = (=:=)
    ;   Products = Monomials,
        Relation = (=\=)
    ),
    (   selectchk([Level], Products, Others),
        Others \== []
    ->  arg(Level, Inputs, Input),
        sum_of_products(Others, Inputs, Sum),
        Equation =.. [Relation, Input, Sum]
    ;   sum_of_products(Monomials, Inputs, Equation)
    ).

sum_of_products(Monomials, Inputs, Sum) :-
    maplist(product(Inputs), Monomials, [First|Rest]),
    foldl(joined(#), Rest, First, Sum).

product(Inputs, Levels, Product) :-
    (   maplist(input(Inputs), Levels, [First|Rest])
    ->  foldl(joined(*), Rest, First, Product)
    ;   Product = 1
    ).

input(Inputs, Level, Input) :-
    arg(Level, Inputs, Input).

joined(Operator, Right, Left, Term) :-
    Term =.. [Operator, Left, Right].

unconstrained([], _, _) --> [].
unconstrained([Input|Inputs], Level, Diagram) -->
    (   { var(Input), ( Diagram == 1 ; \+ memberchk(node(Level, _, _), Diagram) ) }
    ->  [clpb:sat(Input =:= Input)]
    ;   []
    ),
    { Next is Level + 1 },
    unconstrained(Inputs, Next, Diagram).

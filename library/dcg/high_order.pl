:- module(dcg_high_order,
          [foreach//2, foreach//3, optional//2, sequence//2, sequence//3, sequence//5]).

/** <module> Grammar rules that repeat or choose other rules */

:- meta_predicate
    foreach(0, //, ?, ?), foreach(0, //, //, ?, ?), optional(//, //, ?, ?), sequence(3, ?, ?, ?),
    sequence(3, //, ?, ?, ?), sequence(//, 3, //, //, ?, ?, ?).

%!  sequence(:Element, ?List)// is nondet.
%
%   One call(Element, X) for each X in List, longest list first.
sequence(Element, List) --> elements(List, Element).

elements([X|Xs], Element) --> call(Element, X), elements(Xs, Element).
elements([], _) --> [].

%!  sequence(:Element, :Separator, ?List)// is nondet.
%
%   Like sequence//2, with Separator between the elements. An element must follow each separator.
sequence(Element, Separator, List) -->
    (   { List = [X|Xs] },
        call(Element, X)
    *-> separated(Xs, Element, Separator)
    ;   { List = [] }
    ).

separated(List, Element, Separator) -->
    (   { List = [X|Xs] },
        phrase(Separator)
    ->  call(Element, X),
        separated(Xs, Element, Separator)
    ;   { List = [] }
    ).

%!  sequence(:Start, :Element, :Separator, :End, ?List)// is semidet.
%
%   Like sequence//3, between Start and End.
sequence(Start, Element, Separator, End, List) -->
    phrase(Start),
    (   sequence(Element, Separator, List)
    ;   { List = [] }
    ),
    phrase(End),
    !.

%!  optional(:Match, :Default)// is nondet.
%
%   Match if it is there, otherwise Default.
optional(Match, Default) -->
    (   phrase(Match)
    ->  []
    ;   phrase(Default)
    ).

%!  foreach(:Generator, :Element)// is nondet.
%
%   Element for each solution of Generator.
foreach(Generator, Element) --> foreach(Generator, Element, []).

%!  foreach(:Generator, :Element, :Separator)// is nondet.
%
%   Like foreach//2, with Separator between the elements.
foreach(Generator, Element, Separator) -->
    { term_variables(Generator, Own),
      term_variables(Own-Element-Separator, All),
      append(Own, Shared, All),
      findall(Own, Generator, Solutions),
      copy_term_nat(Own-Shared-Element-Separator, Pattern)
    },
    instances(Solutions, Shared, Pattern).

instances([], _, _) --> [].
instances([Solution|Solutions], Shared, Pattern) -->
    { copy_term(Pattern, Solution-Shared-Element-Separator) },
    phrase(Element),
    (   { Solutions == [] }
    ->  []
    ;   phrase(Separator),
        instances(Solutions, Shared, Pattern)
    ).

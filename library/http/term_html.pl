:- module(term_html, [term//2]).

/** <module> A term as HTML, with a class on each of its parts for a style sheet

A program may add clauses to term_html:portray(Term, Options)//, to show some terms in its own way,
and to term_html:blob_rendering(Type, Blob, Options)//.

Style is style(Options, Module, MaxDepth). A Place is at(Priority, Depth).
*/

:- use_module(library(http/html_write)).

:- multifile portray//2, blob_rendering//3.

%!  term(@Term, +Options)// is det.
%
%   The tokens of Term, for print_html/1. Options are those of write_term/2, and
%   float_format(Format).
term(Term, Options) -->
    { must_be(acyclic, Term),
      option(priority(Priority), Options, 1200),
      option(module(Module), Options, user),
      option(max_depth(Limit), Options, 0),
      ( Limit =:= 0 -> MaxDepth = inf ; MaxDepth = Limit ),
      markup(Term, style(Options, Module, MaxDepth), at(Priority, 0), Markup)
    },
    html(Markup).

markup(Term, Style, Place, Markup) :-
    Style = style(Options, _, MaxDepth),
    Place = at(_, Depth),
    (   Depth >= MaxDepth
    ->  ellipsis(Markup)
    ;   var(Term)
    ->  written(Term, Style, Name),
        Markup = span(class('pl-avar'), Name)
    ;   phrase(own_rendering(Term, Options), Tokens)
    ->  Markup = \tokens(Tokens)
    ;   Term = '$VAR'(Name),
        ( integer(Name) ; atom(Name) ),
        option(numbervars(true), Options)
    ->  ( atom(Name) -> Text = Name ; written(Term, Style, Text) ),
        Markup = span(class('pl-var'), Text)
    ;   ( Term == [] ; Term = [_|_] )
    ->  list(Term, Style, Depth, Markup)
    ;   atomic(Term)
    ->  constant(Term, Style, Markup)
    ;   is_dict(Term)
    ->  dict(Term, Style, Depth, Markup)
    ;   Term = {Inside}
    ->  part(Inside, Style, 1200, Depth, Inner),
        Markup = span(class('pl-curl'), ['{', Inner, '}'])
    ;   \+ option(ignore_ops(true), Options),
        operation(Term, Style, Place, Found)
    ->  Markup = Found
    ;   canonical(Term, Style, Depth, Markup)
    ).

own_rendering(Term, Options) -->
    (   { blob(Term, Type), \+ atom(Term), Term \== [] }
    ->  blob_rendering(Type, Term, Options)
    ;   portray(Term, Options)
    ).

tokens(Tokens, List, Rest) :-
    append(Tokens, Rest, List).

part(Term, Style, Priority, Outer, Markup) :-
    Depth is Outer + 1,
    markup(Term, Style, at(Priority, Depth), Markup).

ellipsis(span(class('pl-ellipsis'), '...')).

punctuation(Text, span(class('pl-punct'), Text)).

written(Term, style(Options, _, _), Text) :-
    format(string(Text), "~W", [Term, Options]).

constant(Term, Style, span(class(Class), Text)) :-
    Style = style(Options, _, _),
    (   float(Term),
        option(float_format(Format), Options)
    ->  format(string(Text), Format, [Term])
    ;   blob(Term, Type),
        \+ atom(Term)
    ->  format(string(Text), "<~w>", [Type])
    ;   written(Term, Style, Text)
    ),
    constant_class(Term, Text, Class).

constant_class(Term, _, Class), integer(Term) => Class = 'pl-int'.
constant_class(Term, _, Class), rational(Term) => Class = 'pl-rational'.
constant_class(Term, _, Class), float(Term) => Class = 'pl-float'.
constant_class(Term, _, Class), string(Term) => Class = 'pl-string'.
constant_class(Term, Text, Class), atom(Term) =>
    ( sub_string(Text, 0, 1, _, "'") -> Class = 'pl-quoted-atom' ; Class = 'pl-atom' ).
constant_class(_, _, Class) => Class = 'pl-blob'.

% The attributes of a compound's outermost span.
attributes(Term, Classes, Depth, [class(All), 'data-arity'(Arity), 'data-name'(Name)]) :-
    compound_name_arity(Term, Name, Arity),
    at_level(Depth, ['pl-compound'|Classes], All).

at_level(Depth, Classes, All) :-
    ( Depth =:= 0 -> append(Classes, ['pl-level-0'], All) ; All = Classes ).

canonical(Term, Style, Depth, span(Attributes, [Functor, span(class('pl-compound-args'), Parts)])) :-
    attributes(Term, ['pl-adaptive'], Depth, Attributes),
    compound_name_arguments(Term, Name, Arguments),
    written(Name, Style, Text),
    punctuation('(', Open),
    Functor = span(class('pl-functor pl-trigger'), [Text, Open]),
    arguments(Arguments, Style, Depth, Parts).

arguments([], _, _, [span(class('pl-compound-close pl-punct'), ')')]).
arguments([Argument|Arguments], Style, Depth, [span(class('pl-compound-arg'), [Markup, Comma])|Parts]) :-
    part(Argument, Style, 999, Depth, Markup),
    ( Arguments == [] -> Comma = [] ; punctuation(',', Comma) ),
    arguments(Arguments, Style, Depth, Parts).

list(List, Style, Depth, span([class('pl-list pl-adaptive'), 'data-length'(Length)|Partial], Parts)) :-
    '$skip_list'(Length, List, Tail),
    ( Tail == [] -> Partial = [] ; Partial = ['data-partial'(true)] ),
    Parts = [ span(class('pl-list-open pl-trigger pl-punct'), '['), Elements,
              span(class('pl-list-close pl-punct'), ']')
            ],
    ( List == [] -> Elements = [] ; elements(List, Style, Depth, Elements) ).

% Each element counts as one level deeper than the one before it.
elements([Element|Tail], Style, Depth, [span(class('pl-list-el'), [Markup, After]), Parts]) :-
    part(Element, Style, 999, Depth, Markup),
    Style = style(_, _, MaxDepth),
    Deeper is Depth + 1,
    (   Tail == []
    ->  After-Parts = []-[]
    ;   Deeper + 1 >= MaxDepth
    ->  punctuation('|', After),
        ellipsis(Parts)
    ;   subsumes_term([_|_], Tail)
    ->  punctuation(', ', After),
        elements(Tail, Style, Deeper, Parts)
    ;   punctuation('|', After),
        part(Tail, Style, 999, Deeper, Last),
        ( var(Tail) -> Class = 'pl-var-tail' ; Class = 'pl-nonvar-tail' ),
        Parts = span(class(Class), Last)
    ).

dict(Dict, Style, Depth, span(class('pl-dict pl-adaptive'), Parts)) :-
    dict_pairs(Dict, Tag, Pairs),
    written(Tag, Style, Text),
    members(Pairs, Style, Depth, Members),
    Parts = [ span(class('pl-tag pl-trigger'), Text),
              span(class('pl-dict-open pl-punct'), '{'),
              span(class('pl-dict-body'),
                   [span(class('pl-dict-kvs'), Members), span(class('pl-dict-close pl-punct'), '}')])
            ].

members([], _, _, []).
members([Key-Value|Pairs], Style, Depth, [span(class('pl-dict-kv'), Parts)|Members]) :-
    written(Key, Style, Text),
    punctuation(:, Colon),
    part(Value, Style, 599, Depth, Markup),
    ( Pairs == [] -> After = [] ; punctuation(',', Comma), After = [Comma, ' '] ),
    Parts = [span(class('pl-key'), [Text, Colon]), span(class('pl-dict-value'), [Markup|After])],
    members(Pairs, Style, Depth, Members).

%   Operators

operation(Term, Style, at(Room, Depth), Markup) :-
    Style = style(_, Module, _),
    compound_name_arguments(Term, Name, Operands),
    current_op(Priority, Type, Module:Name),
    operand_priorities(Type, Priority, Limits),
    same_length(Limits, Operands),
    !,
    (   Type == xfy
    ->  Limits = [Left, _],
        sequence(Term, Name, Left-Priority, Style, Depth, Items),
        at_level(Depth, ['pl-op-seq', 'pl-adaptive'], Classes),
        Plain = span(class(Classes), Items)
    ;   maplist(operand(Style, Depth), Operands, Limits, Parts),
        operator_text(Name, Style, Text),
        arranged(Type, span(class('pl-functor'), Text), Parts, Class, Arranged),
        attributes(Term, ['pl-op', Class], Depth, Attributes),
        Plain = span(Attributes, Arranged)
    ),
    ( Priority > Room -> bracketed(Plain, Markup) ; Markup = Plain ).

operand_priorities(Type, Priority, Limits) :-
    atom_chars(Type, Letters),
    convlist(operand_priority(Priority), Letters, Limits).

operand_priority(Priority, x, Lower) :- Lower is Priority - 1.
operand_priority(Priority, y, Priority).

operator_text(Name, Style, Text) :-
    ( memberchk(Name, [',', '|']) -> Text = Name ; written(Name, Style, Text) ).

operand(Style, Depth, Term, Priority, Markup) :-
    part(Term, Style, Priority, Depth, Plain),
    Style = style(_, Module, _),
    ( atom(Term), current_op(_, _, Module:Term) -> bracketed(Plain, Markup) ; Markup = Plain ).

bracketed(Markup, span(class('pl-embrace'), [Open, span(class('pl-embraced'), Markup), Close])) :-
    Open = span(class('pl-parenthesis'), '('),
    Close = span(class('pl-parenthesis'), ')').

% A chain such as a, b, c is flat, so that a style sheet can give each link a line.
sequence(Term, Name, Left-Right, Style, Depth, [span(class('pl-op-seq-el'), Parts)|Items]) :-
    (   compound(Term),
        compound_name_arguments(Term, Name, [First, Rest])
    ->  operand(Style, Depth, First, Left, Markup),
        operator_text(Name, Style, Text),
        sequence(Rest, Name, Left-Right, Style, Depth, Items),
        infix(Markup, span(class('pl-infix'), Text), Items, Parts, [])
    ;   operand(Style, Depth, Term, Right, Parts),
        Items = []
    ).

arranged(_, Operator, [Left, Right], 'pl-infix-op', Parts) :-
    !,
    infix(Left, Operator, Right, Parts, [Right]).
arranged(Type, Operator, [Operand], Class, Parts) :-
    (   memberchk(Type, [fx, fy])
    ->  Class-First-Second = 'pl-prefix-op'-Operator-Operand
    ;   Class-First-Second = 'pl-postfix-op'-Operand-Operator
    ),
    (   ( would_join(First, Second) ; edge(first, Second, Digit), char_type(Digit, digit) )
    ->  Parts = [First, ' ', Second]
    ;   Parts = [First, Second]
    ).

infix(Left, Operator, Right, Parts, Rest) :-
    (   ( would_join(Left, Operator) ; would_join(Operator, Right) )
    ->  Parts = [Left, ' ', Operator, ' '|Rest]
    ;   Parts = [Left, Operator|Rest]
    ).

% Written with nothing between them, the two would be read as one token.
would_join(Before, After) :-
    edge(last, Before, Last),
    edge(first, After, First),
    member(Type, [csym, prolog_symbol]),
    char_type(Last, Type),
    char_type(First, Type).

edge(End, Markup, Character) :-
    (   Markup = span(_, Content)
    ->  edge(End, Content, Character)
    ;   is_list(Markup)
    ->  ( End == first -> Markup = [Part|_] ; last(Markup, Part) ),
        edge(End, Part, Character)
    ;   atomic(Markup),
        ( End == first -> sub_atom(Markup, 0, 1, _, Character) ; sub_atom(Markup, _, 1, 0, Character) )
    ).

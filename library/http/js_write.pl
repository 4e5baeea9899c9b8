:- module(javascript,
          [ javascript/4, js_arg//1, js_arg_list//1, js_args//1, js_call//1, js_expression//1,
            js_new//2, js_script//1
          ]).

/** <module> JavaScript inside a page of library(http/html_write)

A text is written as a string literal that nothing in it can end. The names of functions and
variables, and what is marked with @/1, are written as they are.
*/

:- use_module(library(http/html_write)).
:- use_module(library(json)).
:- use_module(library(quasi_quotations)).

:- meta_predicate js_script(:, ?, ?).

%!  js_script(:Content)// is det.
%
%   A `script` element.
js_script(Module:Content) -->
    html(Module:script(type('text/javascript'), Content)).

%!  js_call(+Call)// is det.
%
%   A statement that calls the function named as Call is, with its arguments as expressions.
js_call(Call) -->
    { Call =.. [Name|Arguments] },
    [Name], js_arg_list(Arguments), [';\n'].

%!  js_new(+Variable, +Call)// is det.
%
%   A statement that declares Variable, as a new object of the constructor Call.
js_new(Variable, Call) -->
    { must_be(atomic, Variable) },
    ['var ', Variable, ' = new '], js_call(Call).

%!  js_arg_list(+Values)// is det.
%!  js_args(+Values)// is det.
%
%   Values as expressions with commas between them, in brackets or not.
js_arg_list(Values) -->
    ['('], js_args(Values), [')'].

js_args(Values) -->
    { must_be(list, Values) },
    separated(Values, js_expression).

separated([], _) --> [].
separated([Item|Items], Write) -->
    call(Write, Item),
    ( { Items == [] } -> [] ; [', '], separated(Items, Write) ).

%!  js_expression(+Value)// is det.
%
%   Value as JavaScript. It is a number, a text, a list, a dict, json(Members), `{Key:Value, ...}`,
%   object(Pairs), @(Name) for a name such as `true`, or a variable for `null`.
%
%   @error type_error(js(expression), Value) if it is none of those.
js_expression(Value) -->
    ( js_arg(Value) -> [] ; { type_error(js(expression), Value) } ).

%!  js_arg(+Value)// is semidet.
%
%   As js_expression//1, but fails if Value has no such form.
js_arg(Value) --> { var(Value) }, !, [null].
js_arg(Values) --> { is_list(Values) }, !, ['['], js_args(Values), [']'].
js_arg(Number) --> { number(Number) }, !, { numeral(Number, Numeral) }, [Numeral].
js_arg(Text) --> { atom(Text) ; string(Text) }, !, literal(0'", Text).
js_arg(Dict) --> { is_dict(Dict) }, !, as_json(atom_json_dict, Dict).
js_arg(json(Members)) --> as_json(atom_json_term, json(Members)).
js_arg(object(Pairs)) --> { is_list(Pairs) }, ['{'], separated(Pairs, property), ['}'].
js_arg({Properties}) --> { comma_list(Properties, Pairs) }, js_arg(object(Pairs)).
js_arg(@(Name)) --> { must_be(atomic, Name) }, [Name].
js_arg(symbol(Name)) --> js_arg(@(Name)).

numeral(Number, Numeral) :-
    (   integer(Number)
    ->  Numeral = Number
    ;   Number =\= Number
    ->  Numeral = 'NaN'
    ;   abs(Number) =:= inf
    ->  ( Number > 0 -> Numeral = 'Infinity' ; Numeral = '-Infinity' )
    ;   Numeral is float(Number)
    ).

as_json(Convert, Value) -->
    { call(Convert, Text, Value, [width(0)]) },
    [Text].

property(Pair) -->
    {   nonvar(Pair),
        ( memberchk(Pair, [Key:Value, Key-Value, Key = Value]) -> true ; Pair =.. [Key, Value] )
    ->  must_be(atomic, Key)
    ;   type_error(js(property), Pair)
    },
    (   { atom_codes(Key, Codes), phrase(identifier(_), Codes) }
    ->  [Key]
    ;   literal(0'\', Key)
    ),
    [:],
    js_expression(Value).

literal(Quote, Text) -->
    { atom_codes(Text, Codes),
      phrase(escaped(Codes), Escaped),
      format(atom(Literal), "~c~s~c", [Quote, Escaped, Quote])
    },
    [Literal].

% `</` and `<!` are broken up, as they could change where the script element ends.
escaped([]) --> [].
escaped([Code|Codes]) -->
    (   { letter(Code, Letter) }
    ->  [0'\\, Letter]
    ;   { Code < 0'\s ; Code == 0x2028 ; Code == 0x2029 }
    ->  { format(codes(Digits), "~|~`0t~16r~4+", [Code]) },
        `\\u`, Digits
    ;   { Code == 0'<, Codes = [Next|_], memberchk(Next, `/!`) }
    ->  `<\\`
    ;   [Code]
    ),
    escaped(Codes).

letter(0'", 0'").
letter(0'\', 0'\').
letter(0'\\, 0'\\).
letter(0'\n, 0'n).
letter(0'\r, 0'r).
letter(0'\t, 0't).

%!  javascript(+Content, +Variables, +Bindings, -Script) is det.
%
%   Parses the quasi-quotation `{|javascript(Variable, ...)||Text|}`. Outside strings, comments and
%   regular expressions, the name of one of Variables stands for its value as an expression.
javascript(Content, Variables, Bindings, \Parts) :-
    include(names_one_of(Variables), Bindings, Names),
    phrase_from_quasi_quotation(script(Names, operand, Pieces), Content),
    joined(Pieces, Parts).

names_one_of(Variables, _ = Variable) :-
    member(Listed, Variables),
    Listed == Variable.

% Expected is `operand` where a slash starts a regular expression, and `operator` where it divides.
script(Names, Expected, [Piece|Pieces]) -->
    token(Expected, Codes, Next),
    !,
    {   atom_codes(Text, Codes),
        ( memberchk(Text = Value, Names) -> Piece = \js_expression(Value) ; Piece = Text )
    },
    script(Names, Next, Pieces).
script(_, _, []) --> [].

token(Expected, [0'/, 0'/|Codes], Expected) --> `//`, rest_of_line(Codes).
token(Expected, [0'/, 0'*|Codes], Expected) --> `/*`, rest_of_comment(Codes).
token(operand, [0'/|Codes], operator) --> `/`, rest_of_pattern(Codes).
token(_, [Quote|Codes], operator) --> [Quote], { memberchk(Quote, `"'\``) }, quoted(Quote, Codes).
token(_, Codes, Next) -->
    word(Codes),
    { memberchk(Codes, [`return`, `typeof`, `case`, `in`]) -> Next = operand ; Next = operator }.
token(Expected, [Code], Next) -->
    [Code],
    {   code_type(Code, space) -> Next = Expected
    ;   memberchk(Code, `)]}`) -> Next = operator
    ;   Next = operand
    }.

identifier([First|Codes]) --> word([First|Codes]), { \+ code_type(First, digit) }.

word([Code|Codes]) -->
    [Code],
    { code_type(Code, csym) -> true ; Code == 0'$ },
    ( word(Codes) -> [] ; { Codes = [] } ).

rest_of_line(Codes) -->
    ( [Code], { Code \== 0'\n } -> { Codes = [Code|Rest] }, rest_of_line(Rest) ; { Codes = [] } ).

rest_of_comment(`*/`) --> `*/`, !.
rest_of_comment([Code|Codes]) --> [Code], !, rest_of_comment(Codes).
rest_of_comment(_) --> { quasi_quotation_syntax_error(unterminated_comment) }.

quoted(Quote, [Quote]) --> [Quote], !.
quoted(Quote, [0'\\, Code|Codes]) --> `\\`, [Code], !, quoted(Quote, Codes).
quoted(Quote, [Code|Codes]) --> [Code], !, quoted(Quote, Codes).
quoted(_, _) --> { quasi_quotation_syntax_error(unterminated_string) }.

rest_of_pattern(`/`) --> `/`, !.
rest_of_pattern([0'\\, Code|Codes]) --> `\\`, !, [Code], rest_of_pattern(Codes).
rest_of_pattern([0'[|Codes]) -->
    `[`, !, quoted(0'], Class), { append(Class, Rest, Codes) }, rest_of_pattern(Rest).
rest_of_pattern([Code|Codes]) --> [Code], { Code \== 0'\n }, rest_of_pattern(Codes).

joined([], []).
joined([Piece|Pieces], [Part|Parts]) :-
    (   atom(Piece)
    ->  leading_atoms(Pieces, Atoms, Rest),
        atomic_list_concat([Piece|Atoms], Part)
    ;   Part-Rest = Piece-Pieces
    ),
    joined(Rest, Parts).

leading_atoms(Pieces, Atoms, Rest) :-
    (   Pieces = [Atom|Others],
        atom(Atom)
    ->  Atoms = [Atom|More],
        leading_atoms(Others, More, Rest)
    ;   Atoms-Rest = []-Pieces
    ).

:- module(flatzinc_syntax, [read_items/2]).

/** <module> Reads FlatZinc

An item is declare(Type, Name, Annotations, Value), constraint(Name, Arguments), or
solve(Goal, Annotations). Value is `none` if there is none. An expression is an integer, id(Name),
call(Name, Arguments), a list, string(Text), or set(Domain) with a domain as in/2 takes it.
*/

%!  read_items(+Stream, -Items) is det.
%
%   Items are those of the FlatZinc text in Stream, each as Line-Item.
%
%   @error flatzinc(Line, Problem) for text that is not FlatZinc, or that has floats.
read_items(Stream, Items) :- items([], Stream, 0, Items).

items(Tokens0, Stream, Line0, Items) :-
    (   statement(Tokens0, Stream, Line0, Line, Tokens, Rest)
    ->  (   Tokens = [id(predicate)|_] -> Items = Others
        ;   phrase(item(Item), Tokens) -> Items = [Line-Item|Others]
        ;   throw(flatzinc(Line, "this is not a FlatZinc item"))
        ),
        items(Rest, Stream, Line, Others)
    ;   Items = []
    ).

% Tokens are those up to the next semicolon. Fails at the end of the text.
statement([], Stream, Line0, Line, Tokens, Rest) :-
    next_line(Stream, Line0, Line1, Read),
    statement(Read, Stream, Line1, Line, Tokens, Rest).
statement([Token|Others], Stream, Line0, Line, Tokens, Rest) :-
    until_semicolon([Token|Others], Stream, Line0, Line, Tokens, Rest).

until_semicolon([], Stream, Line0, Line, Tokens, Rest) :-
    (   next_line(Stream, Line0, Line1, Read)
    ->  until_semicolon(Read, Stream, Line1, Line, Tokens, Rest)
    ;   throw(flatzinc(Line0, "the last item has no semicolon"))
    ).
until_semicolon([Token|Others], Stream, Line0, Line, Tokens, Rest) :-
    (   Token == (;)
    ->  Line = Line0, Tokens = [], Rest = Others
    ;   Tokens = [Token|More],
        until_semicolon(Others, Stream, Line0, Line, More, Rest)
    ).

next_line(Stream, Line0, Line, Tokens) :-
    read_line_to_codes(Stream, Codes),
    Codes \== end_of_file,
    Line is Line0 + 1,
    ( tokens(Tokens, Codes, []) -> true ; throw(flatzinc(Line, "a string has no end")) ),
    (   ( memberchk('.', Tokens) ; memberchk(id(float), Tokens) )
    ->  throw(flatzinc(Line, "floats are not supported"))
    ;   true
    ).

tokens(Tokens) --> [Code], !, token(Code, Tokens).
tokens([]) --> [].

token(Code, Tokens) --> { Code =< 0'\s }, !, tokens(Tokens).
token(0'%, [], _, []) :- !.
token(0'", [string(Text)|Tokens]) --> !, quoted(Codes), { string_codes(Text, Codes) }, tokens(Tokens).
token(0'., ['..'|Tokens]) --> ".", !, tokens(Tokens).
token(0':, ['::'|Tokens]) --> ":", !, tokens(Tokens).
token(Code, [Token|Tokens]) -->
    (   { is_word(Code) }
    ->  word(Codes),
        {   Code =< 0'9, catch(number_codes(Token, [Code|Codes]), error(_, _), fail), integer(Token)
        ->  true
        ;   atom_codes(Name, [Code|Codes]), Token = id(Name)
        }
    ;   { char_code(Token, Code) }
    ),
    tokens(Tokens).

word([Code|Codes]) --> [Code], { is_word(Code) }, !, word(Codes).
word([]) --> [].

is_word(Code) :- Code < 128, code_type(Code, csym).

quoted([]) --> "\"", !.
quoted([Code|Codes]) --> ( "\\" -> [] ; [] ), [Code], quoted(Codes).

item(constraint(Name, Arguments)) -->
    [id(constraint)], !, expression(call(Name, Arguments)), annotations(_).
item(solve(Goal, Annotations)) -->
    [id(solve)], !, annotations(Annotations), goal(Goal).
item(declare(Type, Name, Annotations, Value)) -->
    type(Type), [:, id(Name)], annotations(Annotations),
    ( [=] -> expression(Value) ; { Value = none } ).

goal(satisfy) --> [id(satisfy)].
goal(min(Objective)) --> [id(minimize)], expression(Objective).
goal(max(Objective)) --> [id(maximize)], expression(Objective).

type(array(Type)) --> [id(array)], !, expression(_), [id(of)], type(Type).
type(var(Type)) --> [id(var)], !, type(Type).
type(set) --> [id(set), id(of)], !, type(_).
type(bool) --> [id(bool)], !.
type(int('..'(inf, sup))) --> [id(int)], !.
type(int(Domain)) --> expression(set(Domain)).

annotations([Annotation|Others]) --> ['::'], !, expression(Annotation), annotations(Others).
annotations([]) --> [].

expression(Expression) --> [Token], expression(Token, Read), !, { Expression = Read }.

expression('[', Items) --> sequence(']', Items).
expression('{', set(Domain)) --> sequence('}', Values), { foldl(with, Values, '..'(1, 0), Domain) }.
expression(id(Name), Expression) -->
    (   ['('] -> sequence(')', Arguments), { Expression = call(Name, Arguments) }
    ;   { Expression = id(Name) }
    ).
expression(string(Text), string(Text)) --> [].
expression(Token, Expression) -->
    signed(Token, Low),
    (   ['..', Next] -> signed(Next, High), { Expression = set('..'(Low, High)) }
    ;   { Expression = Low }
    ).

with(Value, Domain, Domain \/ Value).

signed(-, Value) --> !, [Magnitude], { integer(Magnitude), Value is -Magnitude }.
signed(Value, Value) --> { integer(Value) }.

sequence(End, []) --> [End], !.
sequence(End, [Item|Items]) -->
    expression(Item),
    ( [','] -> sequence(End, Items) ; [End], { Items = [] } ).

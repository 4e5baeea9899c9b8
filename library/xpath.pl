:- module(xpath, [xpath/3, xpath_chk/3, op(400, fx, //), op(400, fx, /), op(200, fy, @)]).

/** <module> Picking parts out of a document that library(sgml) has read */

:- use_module(library(sgml), [xsd_number_string/2]).

%!  xpath(+Document, +Path, ?Value) is nondet.
%!  xpath_chk(+Document, +Path, ?Value) is semidet.
%
%   Value is what Path picks from Document, an element. A path is Step for a child, /Step for the
%   element itself, //Step for any element (also in a list), Path/Step or Path//Step. A step is a name,
%   Namespace:Name, `*` or `self`, with any of these as arguments, taken from left to right:
%
%     - a position among the elements of that name: Integer, `last`, last-N or index(Position);
%     - a value to give in place of the element: `self`, `content`, `text`, text(atom or string),
%       `normalize_space`, `number`, @Attribute, or @Attribute(Conversion, ...) with `number`,
%       `integer`, `float`, `string`, `lower` or `upper`;
%     - a test: Value = Term, contains(Value, Text), or a path that must pick something.
xpath(Document, Path, Value) :-
    must_be(nonvar, Path),
    follow(Path, Document, Value).

xpath_chk(Document, Path, Value) :-
    once(xpath(Document, Path, Value)).

follow(//Step, Document, Value) => pick(anywhere, Step, Document, Value).
follow(/Step, Document, Value) => pick(itself, Step, Document, Value).
follow(Path/Step, Document, Value) =>
    xpath(Document, Path, Inner),
    xpath(Inner, Step, Value).
follow(Path//Step, Document, Value) =>
    xpath(Document, Path, Inner),
    pick(anywhere, Step, Inner, Value).
follow(Step, Document, Value) => pick(children, Step, Document, Value).

pick(Axis, Step, Document, Value) :-
    step_parts(Step, Name, Arguments),
    on_axis(Axis, Document, Name, Place, Element),
    foldl(argument(Place), Arguments, Element, Found),
    Value = Found.

step_parts(Step, Name, Arguments) :-
    must_be(nonvar, Step),
    (   Step = Namespace:Local
    ->  Name = Namespace:Plain,
        step_parts(Local, Plain, Arguments)
    ;   Step =.. [Written|Arguments],
        ( memberchk(Written, [*, self]) -> true ; Name = Written )
    ).

% Place is Position/Count, among the element's siblings of that name.
on_axis(itself, Element, Name, 1/1, Element) :-
    Element = element(Name, _, _).
on_axis(children, element(_, _, Children), Name, Place, Element) :-
    among(Children, Name, Place, Element).
on_axis(anywhere, Document, Name, Place, Element) :-
    (   on_axis(itself, Document, Name, Place, Element)
    ;   below(Document, Name, Place, Element)
    ).

among(Items, Name, Position/Count, Element) :-
    include(has_name(Name), Items, Named),
    length(Named, Count),
    nth1(Position, Named, Element),
    Element = element(Name, _, _).

below(Document, Name, Place, Element) :-
    children(Document, Children),
    (   among(Children, Name, Place, Element)
    ;   member(Child, Children),
        below(Child, Name, Place, Element)
    ).

children(Document, Children) :-
    ( is_list(Document) -> Children = Document ; Document = element(_, _, Children) ).

has_name(Name, Item) :-
    \+ Item \= element(Name, _, _).

argument(Position/Count, Argument, Value0, Value) :-
    must_be(nonvar, Argument),
    (   is_position(Argument, Wanted)
    ->  is_at(Wanted, Position, Count),
        Value = Value0
    ;   is_function(Argument)
    ->  function(Argument, Value0, Value)
    ;   holds(Argument, Value0),
        Value = Value0
    ).

is_position(index(Wanted), Wanted).
is_position(last, last).
is_position(last - Back, last - Back).
is_position(Wanted, Wanted) :- integer(Wanted).

is_at(Wanted, Position, _), var(Wanted) => Wanted = Position.
is_at(last, Position, Count) => Position =:= Count.
is_at(last - Back, Position, Count) => Position =:= Count - Back.
is_at(Wanted, Position, _) => Position =:= Wanted.

is_function(Term) :-
    nonvar(Term),
    \+ \+ memberchk(Term, [self, content, text, text(_), normalize_space, number, @_]).

function(self, Value, Value).
function(content, element(_, _, Content), Content).
function(text, Node, Text) :-
    function(text(atom), Node, Text).
function(text(Type), Node, Text) :-
    must_be(oneof([atom, string]), Type),
    phrase(texts(Node), Texts),
    ( Type == atom -> atomic_list_concat(Texts, Text) ; atomics_to_string(Texts, Text) ).
function(normalize_space, Node, Text) :-
    function(text(string), Node, Whole),
    normalize_space(atom(Text), Whole).
function(number, Node, Number) :-
    function(normalize_space, Node, Text),
    catch(xsd_number_string(Number, Text), error(syntax_error(_), _), fail).
function(@Attribute, element(_, Attributes, _), Value) :-
    (   compound(Attribute),
        Attribute \= _:_
    ->  compound_name_arguments(Attribute, Name, Conversions)
    ;   Name-Conversions = Attribute-[]
    ),
    ( ground(Name) -> memberchk(Name = Written, Attributes) ; member(Name = Written, Attributes) ),
    foldl(converted, Conversions, Written, Value).

texts(Node) -->
    (   { children(Node, Children) }
    ->  foldl(texts, Children)
    ;   { atomic(Node) }
    ->  [Node]
    ;   []
    ).

converted(number, Text, Value) => xsd_number_string(Value, Text).
converted(integer, Text, Value) => xsd_number_string(Number, Text), Value is round(Number).
converted(float, Text, Value) => xsd_number_string(Number, Text), Value is float(Number).
converted(string, Text, Value) => atom_string(Text, Value).
converted(lower, Text, Value) => ( string(Text) -> string_lower(Text, Value) ; downcase_atom(Text, Value) ).
converted(upper, Text, Value) => ( string(Text) -> string_upper(Text, Value) ; upcase_atom(Text, Value) ).
converted(Other, _, _) => domain_error(xpath_conversion, Other).

holds(Left = Right, Node) =>
    operand(Left, Node, Value),
    (   subsumes_term(lower_case(_), Right)
    ->  Right = lower_case(Text),
        downcase_atom(Value, Text)
    ;   subsumes_term(upper_case(_), Right)
    ->  Right = upper_case(Text),
        upcase_atom(Value, Text)
    ;   Value = Right
    ).
holds(contains(Whole, Part), Node) =>
    operand(Whole, Node, Text),
    operand(Part, Node, Sought),
    once(sub_atom(Text, _, _, _, Sought)).
holds(Path, Node) =>
    xpath(Node, Path, _).

operand(Term, Node, Value) :-
    ( is_function(Term) -> function(Term, Node, Value) ; Value = Term ).

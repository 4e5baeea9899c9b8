:- module(strings,
          [ dedent_lines/3, indent_lines/3, indent_lines/4, interpolate_string/4, string/4,
            string_lines/2
          ]).

/** <module> Text of several lines, and templates */

:- use_module(library(dcg/basics), [prolog_var_name//1]).

:- meta_predicate indent_lines(1, +, +, -), interpolate_string(:, -, +, +).

%!  string(+Content, +Variables, +Bindings, -Result) is det.
%
%   Parses `{|string(Variables)||Text|}`, which stands for Text with each `{Variable}` filled in. If
%   Text starts with a newline, that is dropped, with the blanks and bars that start all its lines.
string(Content, Variables, Bindings, Result) :-
    must_be(list(var), Variables),
    (   Content = [0'\n|Lines]
    ->  string_codes(Indented, Lines),
        dedent_lines(Indented, Text, [tab(8), chars(" \t|")])
    ;   string_codes(Text, Content)
    ),
    (   Variables == []
    ->  Result = Text
    ;   include(names_one_of(Variables), Bindings, Named),
        Result = '.'(strings{}, interpolated(Text, Named))
    ).

names_one_of(Variables, _ = Variable) :-
    member(Listed, Variables),
    Listed == Variable,
    !.

% The function on dicts that fills in a quotation when its clause runs.
interpolated(Text, Bindings, _, String) :-
    interpolate_string(Text, String, Bindings, []).

%!  string_lines(?String, ?Lines) is det.
%
%   String is Lines, each followed by a newline. When splitting, the last newline may be missing.
string_lines(String, Lines) :-
    (   var(String)
    ->  must_be(list, Lines),
        append(Lines, [""], Parts),
        joined(Parts, String)
    ;   split_string(String, "\n", "", Parts),
        (   append(Complete, [""], Parts)
        ->  ( Lines = Complete -> true ; Lines = Parts )
        ;   Lines = Parts
        )
    ).

joined(Lines, String) :-
    atomic_list_concat(Lines, '\n', Atom),
    atom_string(Atom, String).

%!  indent_lines(+Prefix, +In, -Out) is det.
%
%   Out is In with Prefix before each line that is not blank.
indent_lines(Prefix, In, Out) :-
    indent_lines(has_more_than(` \t`), Prefix, In, Out).

has_more_than(Blanks, Line) :-
    string_codes(Line, Codes),
    \+ subset(Codes, Blanks).

%!  indent_lines(:Test, +Prefix, +In, -Out) is det.
%
%   Out is In with Prefix before each line that passes Test.
indent_lines(Test, Prefix, In, Out) :-
    string_lines(In, Lines),
    maplist(indented(Test, Prefix), Lines, Indented),
    (   sub_string(In, _, _, 0, "\n")
    ->  string_lines(Text, Indented)
    ;   joined(Indented, Text)
    ),
    Out = Text.

indented(Test, Prefix, Line, Indented) :-
    (   call(Test, Line)
    ->  string_concat(Prefix, Line, Indented)
    ;   Indented = Line
    ).

%!  dedent_lines(+In, -Out, +Options) is det.
%
%   Out is In without the indentation that all its lines share, blank ones aside. The option
%   chars(Text) says what counts as indentation, and tab(Width) expands tabs in it.
dedent_lines(In, Out, Options) :-
    option(chars(Text), Options, " \t"),
    option(tab(Width), Options, 0),
    string_codes(Text, Blanks),
    split_string(In, "\n", "", Lines),
    maplist(indent_and_rest(Blanks, Width), Lines, Split),
    findall(Indent, member(Indent-[_|_], Split), Indents),
    (   Indents = [First|Others]
    ->  foldl(common_prefix, Others, First, Shared)
    ;   Shared = []
    ),
    maplist(dedented(Shared), Split, Dedented),
    joined(Dedented, Out).

indent_and_rest(Blanks, Width, Line, Indent-Rest) :-
    string_codes(Line, Codes),
    indentation(Codes, Blanks, Width, 0, Indent, Rest).

indentation(Codes, Blanks, Width, Column, Indent, Rest) :-
    (   Codes = [Code|Later],
        memberchk(Code, Blanks)
    ->  Next is Column + 1,
        (   Code == 0'\t,
            Width > 0
        ->  Indent = [0'\s|More],
            (   Next mod Width =:= 0
            ->  Left = Later
            ;   Left = Codes
            )
        ;   Indent = [Code|More],
            Left = Later
        ),
        indentation(Left, Blanks, Width, Next, More, Rest)
    ;   Indent = [],
        Rest = Codes
    ).

common_prefix(Xs, Ys, Prefix) :-
    (   Xs = [X|MoreXs],
        Ys = [X|MoreYs]
    ->  Prefix = [X|More],
        common_prefix(MoreXs, MoreYs, More)
    ;   Prefix = []
    ).

dedented(Shared, Indent-Rest, Line) :-
    (   Rest \== [],
        append(Shared, Own, Indent)
    ->  append(Own, Rest, Codes)
    ;   Codes = []
    ),
    string_codes(Line, Codes).

%!  interpolate_string(:Template, -String, +Bindings, +Options) is det.
%
%   String is Template with `{Name}` and `{Name,Default}` filled in from Bindings, a list of
%   Name = Value. With the option goals(true), `{@Goal}` gives what Goal writes.
interpolate_string(Module:Template, String, Bindings, Options) :-
    string_codes(Template, Codes),
    with_output_to(string(String), fill(Codes, Module, Bindings, Options)).

fill([], _, _, _).
fill([Code|Codes], Module, Bindings, Options) :-
    (   Code == 0'{,
        once(append(Inside, [0'}|Rest], Codes)),
        placeholder(Inside, Module, Bindings, Options)
    ->  fill(Rest, Module, Bindings, Options)
    ;   put_code(Code),
        fill(Codes, Module, Bindings, Options)
    ).

placeholder([0'@|Codes], Module, Bindings, Options) :-
    !,
    option(goals(true), Options),
    read_term_from_codes(Codes, Goal, [variable_names(Names)]),
    intersection(Names, Bindings, _),
    Module:Goal.
placeholder(Codes, _, Bindings, _) :-
    prolog_var_name(Name, Codes, Rest),
    ( Rest == [] ; Rest = [0',|_] ),
    (   memberchk(Name = Value, Bindings)
    ->  write(Value)
    ;   Rest = [_|Default]
    ->  format("~s", [Default])
    ;   existence_error(template_var, Name)
    ).

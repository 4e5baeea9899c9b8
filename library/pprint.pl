:- module(prolog_pretty_print, [print_term/2]).

/** <module> Writing large terms over several lines */

%!  print_term(+Term, +Options) is det.
%
%   Writes Term quoted, breaking any list or compound that would pass the right margin into one
%   argument a line. Options are output(Stream), right_margin(Column), left_margin(Column) and
%   write_options(List).
print_term(Term, Options) :-
    current_output(Current),
    option(output(Stream), Options, Current),
    option(right_margin(Margin), Options, 72),
    line_position(Stream, Here),
    option(left_margin(Column), Options, Here),
    option(write_options(Style), Options, [quoted(true), numbervars(true), portray(true)]),
    \+ \+ (   cyclic_term(Term)
          ->  write_term(Stream, Term, Style)
          ;   copy_term_nat(Term, Plain),
              numbervars(Plain, 0, _, [singletons(true)]),
              lay_out(page(Stream, Margin, [numbervars(true)|Style]), Column, 1200, Plain)
          ).

lay_out(Page, Column, Priority, Term) :-
    Page = page(Stream, Margin, Style),
    format(string(Flat), "~W", [Term, [priority(Priority)|Style]]),
    string_length(Flat, Width),
    (   ( Column + Width =< Margin ; \+ compound(Term) ; Term = '$VAR'(_) )
    ->  write(Stream, Flat)
    ;   is_list(Term)
    ->  write(Stream, '[ '),
        Inner is Column + 2,
        one_a_line(Term, Page, Inner),
        format(Stream, "~n~*c]", [Column, 0'\s])
    ;   Term =.. [Operator, Left, Right],
        memberchk(Operator, [-, =, :]),
        atomic(Left),
        ( is_list(Right) ; \+ is_operation(Right) )
    ->  format(string(Label), "~W ~w ", [Left, [priority(0)|Style], Operator]),
        after(Label, Page, Column, [Right])
    ;   is_operation(Term)
    ->  write(Stream, Flat)
    ;   compound_name_arguments(Term, Name, Arguments),
        format(string(Opening), "~W(", [Name, Style]),
        after(Opening, Page, Column, Arguments),
        write(Stream, ')')
    ).

is_operation(Term) :-
    compound(Term),
    compound_name_arity(Term, Name, Arity),
    Arity =< 2,
    ( current_op(_, _, Name) ; Name == '[|]' ; Name == {} ),
    !.

after(Opening, Page, Column, Terms) :-
    arg(1, Page, Stream),
    write(Stream, Opening),
    string_length(Opening, Width),
    Inner is Column + Width,
    one_a_line(Terms, Page, Inner).

one_a_line([], _, _).
one_a_line([Term|Terms], Page, Column) :-
    lay_out(Page, Column, 999, Term),
    (   Terms == []
    ->  true
    ;   arg(1, Page, Stream),
        format(Stream, ",~n~*c", [Column, 0'\s]),
        one_a_line(Terms, Page, Column)
    ).

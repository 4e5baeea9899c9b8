:- module(prolog_pretty_print, [print_term/2]).

/** <module> Writing large terms over several lines */

%!  print_term(+Term, +Options) is det.
%
%   Writes Term quoted, breaking any list or compound that would pass the right margin into one
%   argument a line. Options are output(Stream), right_margin(Column), left_margin(Column),
%   write_options(List), operators(Boolean), fullstop(Boolean), nl(Boolean), tab_width(Columns) to
%   indent with tabs, and indent_arguments(Columns) for the later arguments of a compound.
print_term(Term, Options) :-
    current_output(Current),
    option(output(Stream), Options, Current),
    option(right_margin(Margin), Options, 72),
    line_position(Stream, Here),
    option(left_margin(Column), Options, Here),
    option(write_options(Given), Options, [quoted(true), numbervars(true), portray(true)]),
    ( option(operators(false), Options) -> Style = [ignore_ops(true)|Given] ; Style = Given ),
    \+ \+ (   cyclic_term(Term)
          ->  write_term(Stream, Term, Style)
          ;   copy_term_nat(Term, Plain),
              numbervars(Plain, 0, _, [singletons(true)]),
              lay_out(page(Stream, Margin, [numbervars(true)|Style], Options), Column, 1200, Plain)
          ),
    (   option(fullstop(true), Options)
    ->  write_term(Stream, '.', [partial(true)]),
        ( option(nl(true), Options) -> nl(Stream) ; put_char(Stream, ' ') )
    ;   option(nl(true), Options)
    ->  nl(Stream)
    ;   true
    ).

lay_out(Page, Column, Priority, Term) :-
    Page = page(Stream, Margin, Style, Options),
    format(string(Flat), "~W", [Term, [priority(Priority)|Style]]),
    string_length(Flat, Width),
    (   ( Column + Width =< Margin ; \+ compound(Term) ; Term = '$VAR'(_) )
    ->  write(Stream, Flat)
    ;   is_list(Term)
    ->  write(Stream, '[ '),
        Inner is Column + 2,
        one_a_line(Term, Page, Inner),
        new_line(Page, Column),
        write(Stream, ']')
    ;   is_dict(Term, Tag)
    ->  dict_pairs(Term, _, Pairs),
        maplist(entry, Pairs, Entries),
        format(string(Opening), "~W{", [Tag, Style]),
        after(Opening, Page, Column, Entries),
        write(Stream, '}')
    ;   \+ option(operators(false), Options),
        Term =.. [Operator, Left, Right],
        memberchk(Operator, [-, =, :]),
        atomic(Left),
        ( is_list(Right) ; \+ is_operation(Right) )
    ->  format(string(Label), "~W ~w ", [Left, [priority(0)|Style], Operator]),
        after(Label, Page, Column, [Right])
    ;   is_operation(Term),
        \+ option(operators(false), Options)
    ->  write(Stream, Flat)
    ;   compound_name_arguments(Term, Name, Arguments),
        format(string(Opening), "~W(", [Name, Style]),
        (   option(indent_arguments(Step), Options),
            integer(Step)
        ->  write(Stream, Opening),
            Inner is Column + Step,
            one_a_line(Arguments, Page, Inner)
        ;   after(Opening, Page, Column, Arguments)
        ),
        write(Stream, ')')
    ).

entry(Key-Value, Key:Value).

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
        write(Stream, ','),
        new_line(Page, Column),
        one_a_line(Terms, Page, Column)
    ).

new_line(page(Stream, _, _, Options), Column) :-
    option(tab_width(Width), Options, 0),
    ( Width > 0 -> divmod(Column, Width, Tabs, Spaces) ; Tabs-Spaces = 0-Column ),
    format(Stream, "~n~*c~*c", [Tabs, 0'\t, Spaces, 0'\s]).

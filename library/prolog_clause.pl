:- module(prolog_clause, [clause_info/4, clause_info/5, clause_name/2, predicate_name/2]).

/** <module> Where a clause stands in its file */

:- meta_predicate predicate_name(:, -).

%!  clause_info(+Reference, -File, -Position, -Names) is semidet.
%!  clause_info(+Reference, -File, -Position, -Names, +Options) is semidet.
%
%   The clause was read from File, where Position, in the form of subterm_positions, is the layout of
%   its text. Names is varnames(Name, ...) for its variables, from left to right. The Options
%   variable_names(Bindings), head(Head) and body(Body) give the clause with its variables' names.
%   Fails for a clause that was asserted, or whose file no longer has it.
clause_info(Reference, File, Position, Names) :-
    clause_info(Reference, File, Position, Names, []).

clause_info(Reference, File, Position, Names, Options) :-
    clause_property(Reference, file(File)),
    clause_property(Reference, line_count(Line)),
    clause_property(Reference, module(Module)),
    exists_file(File),
    '$clause_text'(Reference, Text),
    read_file_to_string(File, Whole, []),
    offset(Whole, Line, Text, Offset),
    setup_call_cleanup(open_string(Whole, In),
                       ( read_string(In, Offset, _),
                         read_term(In, Written,
                                   [ module(Module), subterm_positions(Position),
                                     variable_names(Bindings), syntax_errors(quiet)
                                   ])
                       ),
                       close(In)),
    clause(Owner:Head, Body, Reference),
    share_variables(Written, Head, Body),
    term_variables(Head-Body, Variables),
    maplist(name_in(Bindings), Variables, Found),
    compound_name_arguments(Names, varnames, Found),
    maplist(report(Options), [variable_names(Bindings), head(Owner:Head), body(Body)]).

% Text starts at Offset, in the line numbered Line.
offset(Whole, Line, Text, Offset) :-
    sub_string(Whole, Offset, _, _, Text),
    sub_string(Whole, 0, Offset, _, Before),
    split_string(Before, "\n", "", Lines),
    length(Lines, Line),
    !.

% Expansion may have changed the clause, so the two are laid side by side only as far as they agree.
share_variables(Written, Head, Body) :-
    (   Written = (_ --> _)
    ->  '$dcg_clause'(Written, Rule)
    ;   Rule = Written
    ),
    (   ( Rule = (WrittenHead :- WrittenBody) ; Rule = (WrittenHead => WrittenBody) )
    ->  true
    ;   WrittenHead-WrittenBody = Rule-true
    ),
    strip_module(WrittenHead, _, Plain),
    alike(Plain-WrittenBody, Head-Body).

alike(Written, Stored) :-
    (   var(Written),
        var(Stored)
    ->  Written = Stored
    ;   compound(Written),
        compound(Stored),
        compound_name_arguments(Written, Name, These),
        compound_name_arguments(Stored, Name, Those),
        maplist(alike, These, Those)
    ->  true
    ;   true
    ).

name_in(Bindings, Variable, Name) :-
    ( member(Name = Named, Bindings), Named == Variable -> true ; Name = '_' ).

report(Options, Found) :-
    ignore(memberchk(Found, Options)).

%!  predicate_name(:Head, -Name) is det.
%
%   Name is the string "Name/Arity" for Head, after its module unless that is `user` or `system`.
predicate_name(Qualified, Text) :-
    strip_module(Qualified, Module, Head),
    functor(Head, Name, Arity),
    (   memberchk(Module, [user, system])
    ->  format(string(Text), "~q/~d", [Name, Arity])
    ;   format(string(Text), "~q:~q/~d", [Module, Name, Arity])
    ).

%!  clause_name(+Reference, -Name) is det.
%
%   Name is a string such as "2-nd clause of foo/1".
clause_name(Reference, Text) :-
    (   clause_property(Reference, predicate(Module:Name/Arity))
    ->  functor(Head, Name, Arity),
        nth_clause(_, Number, Reference),
        predicate_name(Module:Head, Predicate),
        ( nth1(Number, [st, nd, rd], Ending) -> true ; Ending = th ),
        format(string(Text), "~d-~w clause of ~w", [Number, Ending, Predicate])
    ;   Text = "<erased>"
    ).

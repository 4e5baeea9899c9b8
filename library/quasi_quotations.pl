:- module(quasi_quotations,
          [ phrase_from_quasi_quotation/2, quasi_quotation_syntax/1, quasi_quotation_syntax_error/1,
            with_quasi_quotation_input/3, '$parse_quotations'/2
          ]).

/** <module> Text in another language inside a clause, written {|Syntax||Text|}

The reader leaves a variable in the place of each quotation. Its parser then binds that variable.
*/

:- meta_predicate
    phrase_from_quasi_quotation(//, +),
    quasi_quotation_syntax(:),
    with_quasi_quotation_input(+, -, 0).

:- dynamic declared/2.

% Stated here, so that their libraries load without running a directive.
declared(string, strings).
declared(javascript, javascript).

%!  quasi_quotation_syntax(:Name) is det.
%
%   Has quotations whose syntax has this name parsed by Name(+Content, +Arguments, +Bindings,
%   -Result). Arguments are those of the syntax, and Bindings name the variables of the clause.
quasi_quotation_syntax(Module:Name) :-
    must_be(atom, Name),
    (   declared(Name, Module)
    ->  true
    ;   assertz(declared(Name, Module))
    ).

%!  with_quasi_quotation_input(+Content, -Stream, :Goal) is semidet.
%
%   Calls Goal once, while Stream is open on the text of a quotation.
with_quasi_quotation_input(Content, Stream, Goal) :-
    setup_call_cleanup(open_string(Content, Stream), once(Goal), close(Stream)).

%!  phrase_from_quasi_quotation(:Grammar, +Content) is det.
%
%   Grammar describes the codes of a quotation. If it does not, that is a syntax error.
phrase_from_quasi_quotation(Grammar, Content) :-
    (   phrase(Grammar, Content)
    ->  true
    ;   quasi_quotation_syntax_error(syntax_error)
    ).

%!  quasi_quotation_syntax_error(+Error) is erroneous.
%
%   Raises syntax_error(Error) for the quotation that is being parsed.
quasi_quotation_syntax_error(Error) :-
    throw(error(syntax_error(Error), _)).

'$parse_quotations'(Quotations, Module) :-
    maplist(parse(Module), Quotations).

parse(Context, quasi_quotation(Qualified, Content, Bindings, Result)) :-
    strip_module(Context:Qualified, Module, Syntax),
    (   callable(Syntax)
    ->  true
    ;   refuse(invalid_quasi_quotation_syntax(Syntax), "`~p` cannot name a quasi-quotation")
    ),
    (   compound(Syntax)
    ->  compound_name_arguments(Syntax, Name, Arguments)
    ;   Name-Arguments = Syntax-[]
    ),
    (   \+ is_parser(Module, Name)
    ->  refuse(unknown_quasi_quotation_syntax(Syntax, Module),
               "no parser is declared for the quasi-quotation `~p`")
    ;   call(Module:Name, Content, Arguments, Bindings, Parsed)
    ->  Result = Parsed
    ;   refuse(failed_quasi_quotation(Syntax), "the parser of the quasi-quotation `~p` failed")
    ).

refuse(Problem, Format) :-
    arg(1, Problem, Syntax),
    format(atom(Message), Format, [Syntax]),
    throw(error(syntax_error(Problem), context(_, Message))).

is_parser(Module, Name) :-
    functor(Head, Name, 4),
    predicate_property(Module:Head, defined),
    predicate_property(Module:Head, implementation_module(Home)),
    declared(Name, Home).

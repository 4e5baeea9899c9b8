% Prints clauses and whole predicates as a person would lay them out.

:- module(prolog_listing,
          [listing/0, listing/1, listing/2, portray_clause/1, portray_clause/2, portray_clause/3]).

:- meta_predicate listing(:), listing(:, +), portray_clause(+, +, :).

%!  listing is det.
%
%   Lists all the predicates of module `user`.
listing :-
    forall(( defined(user:Head), \+ hidden(Head) ), list_predicate(user:Head, user, [])).

hidden(Head) :-
    functor(Head, Name, _),
    sub_atom(Name, 0, _, _, $).
hidden(Head) :-
    predicate_property(user:Head, multifile),
    \+ ( clause(user:Head, _, Clause), clause_property(Clause, file(File)), exists_file(File) ).

defined(Module:Head) :-
    current_predicate(_, Module:Head),
    \+ predicate_property(Module:Head, imported_from(_)).

%!  listing(:What) is det.
%!  listing(:What, +Options) is det.
%
%   Prints the clauses of predicates. What is a name, Name/Arity, Name//Arity, a head that the
%   clauses must match, or a list of these. Variables have their names from the source, unless
%   Options holds variable_names(generated). With source(true), a clause from a file is shown as
%   the text that it was read from.
%
%   @error existence_error if no predicate fits.
listing(What) :-
    listing(What, []).

listing(Qualified, Options) :-
    strip_module(Qualified, Context, What),
    (   is_list(What)
    ->  forall(member(One, What), listing(Context:One, Options))
    ;   findall(Head, named(What, Context, Head), Found),
        (   Found == [],
            nonvar(What)
        ->  throw(error(existence_error(procedure, What), context(listing/1, _)))
        ;   forall(member(Head, Found), list_predicate(Head, Context, Options))
        )
    ).

named(What, Module, Module:Head) :-
    var(What),
    !,
    defined(Module:Head).
named(Module:What, _, Module:Head) :-
    !,
    current_module(Module),
    pattern(What, Name, Arity, Head),
    current_predicate(Module:Name/Arity),
    functor(Head, Name, Arity),
    defined(Module:Head).
named(What, Context, Module:Head) :-
    pattern(What, Name, Arity, Head),
    setof(Name/Arity, visible(Context, Name, Arity), Indicators),
    member(Name/Arity, Indicators),
    functor(Head, Name, Arity),
    predicate_property(Context:Head, implementation_module(Module)).

pattern(What, _, _, _) :- var(What), !.
pattern(Name/Arity, Name, Arity, _) :- !.
pattern(Name//Visible, Name, Arity, _) :- !, ( var(Visible) -> true ; Arity is Visible + 2 ).
pattern(Name, Name, _, _) :- atom(Name), !.
pattern(Head, Name, Arity, Head) :- compound(Head), !, functor(Head, Name, Arity).
pattern(Other, _, _, _) :- type_error(predicate_indicator, Other).

% The program's own predicates come before those of the system and the libraries.
visible(Module, Name, Arity) :-
    (   current_predicate(Module:Name/Arity)
    *-> true
    ;   atom(Name),
        ( current_predicate(system:Name/Arity) ; '$library_export'(Name, Arity, _) ),
        functor(Head, Name, Arity),
        predicate_property(Module:Head, defined)
    ).

list_predicate(Module:Head, Context, Options) :-
    functor(Head, Name, Arity),
    (   predicate_property(Module:Head, foreign)
    ->  format("%   Foreign: ~q~n~n", [Module:Name/Arity])
    ;   qualified(Module, Context, Name/Arity, Indicator),
        findall(Line, declaration(Module:Head, Indicator, Line), Lines),
        forall(member([Keyword, What], Lines),
               format(":- ~w ~W.~n", [Keyword, What, [quoted(true), numbervars(true)]])),
        ( Lines == [] -> true ; nl ),
        (   memberchk(source(true), Options)
        ->  forall(rule(Module:Head, Clause, Reference), list_source(Reference, Clause))
        ;   forall('$listed_clause'(Module:Head, Clause, Names),
                   list_clause(Clause, Names, Options))
        ),
        nl
    ).

qualified(Module, Context, Term, Qualified) :-
    ( Module == Context -> Qualified = Term ; Qualified = Module:Term ).

declaration(Head, Indicator, [table, Declared]) :-
    predicate_property(Head, tabled),
    ( '$table_modes'(Head, Modes) -> Declared = Modes ; Declared = Indicator ).
declaration(Head, Indicator, [Keyword, Indicator]) :-
    ( predicate_property(Head, thread_local) -> Changing = (thread_local) ; Changing = (dynamic) ),
    member(Keyword, [Changing, volatile, multifile, public]),
    predicate_property(Head, Keyword).
declaration(Head, Indicator, Line) :-
    (   predicate_property(Head, meta_predicate(Modes))
    ->  Line = [meta_predicate, Modes]
    ;   predicate_property(Head, transparent),
        Line = [module_transparent, Indicator]
    ).

list_source(Reference, Clause) :-
    (   '$clause_text'(Reference, Text)
    ->  clause_property(Reference, file(File)),
        clause_property(Reference, line_count(Line)),
        format("% From ~w:~d~n~w~n", [File, Line, Text])
    ;   portray_clause(Clause)
    ).

list_clause(Clause, Names, Options) :-
    current_output(Out),
    (   memberchk(variable_names(generated), Options)
    ->  portray_clause(Out, Clause, [])
    ;   portray_clause(Out, Clause, [variable_names(Names)])
    ).

%!  portray_clause(@Clause) is det.
%!  portray_clause(+Stream, @Clause) is det.
%!  portray_clause(+Stream, @Clause, +Options) is det.
%
%   Writes Clause, a goal to a line, with a full stop, so that it reads back. Variables are named
%   `A`, `B` and so on, or `_` if they occur once. Options are variable_names(Bindings),
%   indent(Columns) and those of write_term/2.
portray_clause(Clause) :-
    current_output(Out),
    portray_clause(Out, Clause, []).

portray_clause(Out, Clause) :-
    portray_clause(Out, Clause, []).

portray_clause(Out, Clause, Qualified) :-
    strip_module(Qualified, _, Options),
    must_be(list, Options),
    ( memberchk(variable_names(Names), Options) -> true ; Names = [] ),
    ( memberchk(indent(Indent), Options) -> true ; Indent = 0 ),
    \+ \+ ( copy_term_nat(Clause-Names, Copy-Bindings),
            '$name_variables'(Copy, Bindings),
            Style = [numbervars(true), quoted(true), spacing(next_argument)|Options],
            tab(Out, Indent),
            clause_layout(Copy, Indent, Out-Style)
          ).

% Below, To is Stream-WriteOptions, and Column is where the text at hand starts.

clause_layout(Clause, _, To) :-
    cyclic_term(Clause),
    !,
    last_term(Clause, 1200, To).
clause_layout((Head :- true), _, To) :-
    !,
    last_term(Head, 1199, To).
clause_layout(Clause, Column, To) :-
    rule_parts(Clause, Head, Neck, Body),
    !,
    term(Head, 1199, To),
    text(Neck, To),
    Inner is Column + 4,
    new_line(Inner, To),
    body(Body, Inner, stop, To).
clause_layout((:- module(Name, Exports)), Column, To) :-
    is_list(Exports),
    !,
    text(':- module(', To),
    term(Name, 999, To),
    text(',', To),
    Inner is Column + 10,
    new_line(Inner, To),
    ( Exports == [] -> text([], To) ; spread(Exports, Inner, To) ),
    text(').\n', To).
clause_layout((:- Directive), Column, To) :-
    !,
    text(':- ', To),
    Inner is Column + 3,
    body(Directive, Inner, stop, To).
clause_layout(Clause, Column, To) :-
    (   control(Clause)
    ->  body(Clause, Column, stop, To)
    ;   last_term(Clause, 1200, To)
    ).

rule_parts((Head :- Body), Head, ' :-', Body).
rule_parts((Head => Body), Head, ' =>', Body).
rule_parts((Head --> Body), Head, ' -->', Body).

control((_, _)).
control(Goal) :- branches(Goal).

branches((_ ; _)).
branches((_ -> _)).
branches((_ *-> _)).

% End is `stop` if the clause's full stop follows, and else `more`.
body((First, Rest), Column, End, To) :-
    !,
    body(First, Column, more, To),
    text(',', To),
    new_line(Column, To),
    body(Rest, Column, End, To).
body(\+ Goal, Column, End, To) :-
    !,
    text('\\+ ', To),
    Inner is Column + 3,
    enclosed(Goal, Inner, End, To).
body(Goal, Column, End, To) :-
    (   block(Goal, Column, To)
    ->  finish(End, To)
    ;   End == stop
    ->  last_term(Goal, 999, To)
    ;   term(Goal, 999, To)
    ).

finish(stop, To) :- text('.\n', To).
finish(more, _).

% A goal where a bare comma would mean something else.
enclosed((First, Rest), Column, End, To) :-
    !,
    bracketed('( ', (First, Rest), ')', Column, To),
    finish(End, To).
enclosed(Goal, Column, End, To) :-
    body(Goal, Column, End, To).

bracketed(Open, Body, Close, Column, To) :-
    text(Open, To),
    Inner is Column + 2,
    body(Body, Inner, more, To),
    new_line(Column, To),
    text(Close, To).

% Writes a goal that takes several lines; fails, having written nothing, for any other.
block(Goal, Column, To) :-
    branches(Goal),
    !,
    text('(   ', To),
    alternatives(Goal, Column, To),
    new_line(Column, To),
    text(')', To).
block({Goal}, Column, To) :-
    !,
    bracketed('{ ', Goal, '}', Column, To).
block(Module:Goal, Column, To) :-
    atom(Module),
    control(Goal),
    !,
    term(Module, 199, To),
    text(:, To),
    new_line(Column, To),
    text('(   ', To),
    alternatives(Goal, Column, To),
    new_line(Column, To),
    text(')', To).
block(Goal, Column, To) :-
    plain_compound(Goal),
    (   goal_arguments(Goal, Kinds)
    ->  true
    ;   too_wide(Goal, Column, To)
    ),
    arguments(Goal, Kinds, Column, To).

alternatives((Either ; Or), Column, To) :-
    !,
    alternative(Either, Column, To),
    new_line(Column, To),
    text(';   ', To),
    alternatives(Or, Column, To).
alternatives(Last, Column, To) :-
    alternative(Last, Column, To).

alternative(Goal, Column, To) :-
    Inner is Column + 4,
    (   guarded(Goal, Condition, Arrow, Then)
    ->  body(Condition, Inner, more, To),
        new_line(Column, To),
        text(Arrow, To),
        body(Then, Inner, more, To)
    ;   body(Goal, Inner, more, To)
    ).

guarded((Condition -> Then), Condition, '->  ', Then).
guarded((Condition *-> Then), Condition, '*-> ', Then).

% A compound that is written as name(Arguments).
plain_compound(Term) :-
    compound(Term),
    \+ is_dict(Term),
    compound_name_arity(Term, Name, Arity),
    Arity > 0,
    \+ memberchk(Name, ['[|]', {}, '$VAR']),
    \+ ( current_op(_, Type, user:Name), atom_length(Type, Letters), Letters =:= Arity + 1 ).

% Kinds are the meta-arguments of a goal that is given a control construct to call.
goal_arguments(Goal, Kinds) :-
    once(( arg(_, Goal, Argument), control(Argument) )),
    predicate_property(user:Goal, meta_predicate(Modes)),
    once(( arg(Position, Modes, 0), arg(Position, Goal, Called), control(Called) )),
    Modes =.. [_|Kinds].

% As in SWI-Prolog, the term is measured without quotes and spaces, and with `$VAR(A)` for a variable.
too_wide(Term, Column, _) :-
    Room is max(78 - Column, 20),
    \+ write_length(Term, _, [max_length(Room)]).

arguments(Term, Kinds, Column, To) :-
    compound_name_arguments(Term, Name, Arguments),
    format(atom(Opening), '~q(', [Name]),
    text(Opening, To),
    atom_length(Opening, Width),
    Inner is Column + Width,
    lines(Arguments, Kinds, Inner, To),
    text(')', To).

lines([Item|Items], [Kind|Kinds], Column, To) :-
    item(Item, Kind, Column, To),
    (   nonvar(Items),
        Items = [_|_]
    ->  text(',', To),
        new_line(Column, To),
        lines(Items, Kinds, Column, To)
    ;   true
    ).

item(Item, Kind, Column, To) :-
    (   Kind == 0
    ->  enclosed(Item, Column, more, To)
    ;   Column < 60,
        ( is_list(Item), Item \== [] ; plain_compound(Item) ),
        too_wide(Item, Column, To)
    ->  spread(Item, Column, To)
    ;   term(Item, 999, To)
    ).

spread([Element|Elements], Column, To) :-
    !,
    text('[ ', To),
    Inner is Column + 2,
    lines([Element|Elements], _, Inner, To),
    new_line(Column, To),
    text(']', To).
spread(Term, Column, To) :-
    arguments(Term, _, Column, To).

term(Term, Priority, Out-Style) :-
    write_term(Out, Term, [priority(Priority)|Style]).

last_term(Term, Priority, Out-Style) :-
    write_term(Out, Term, [priority(Priority), fullstop(true), nl(true)|Style]).

text(Text, Out-_) :-
    write(Out, Text).

new_line(Column, Out-_) :-
    nl(Out),
    tab(Out, Column).

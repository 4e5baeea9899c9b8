:- module(execution_wording,
          [ query_names/1, with_names/2, query_labels/1, add_labels/4, add_label/3, invent_labels/3,
            step_labels/3, open_labels/2, label_of/3, clause_scope/3,
            term_text/3, term_text/4, brief_text/4, step_text/2, placed_text/2,
            domain_of/2, domain_text/2, domains_text/3,
            place_source/3, place_text/2, clause_place/2, with_place/3, place_spot/2,
            pending_goals/3, conjuncts/3, part_at/3, joined/3, is_among/2
          ]).

/** <module> The stepper's goals in the user's words: variable names, domains and source lines

A variable's *label* is the oldest name that it has: in the query, or else in the outermost clause
under way. An item of a named list is `Rows[2][3]`. Where an older clause or the query uses the same
name for something else, the depth of the call is added, as in `X_2`. So a label is never that of
another variable.

Labels are labels(Pairs, Taken). Pairs are Label=Variable, oldest first. Taken has each label that was
ever given out, and under next(Name) the next number to try after that name.
*/

:- use_module(library(assoc)).
:- use_module(library(execution/abridge)).

% These keep the cost of a line the same, however deep the call and however large its terms.
max_scopes(30).
max_items(100).
max_variables(400).

%!  query_names(-Names) is det.
%
%   Names are the Name=Variable of the goal that is being observed, or of the query.
query_names(Names) :-
    (   nb_current('$step_names', names(Own))
    ->  Names = Own
    ;   % While a file loads, the names are of a copy of the directive.
        \+ prolog_load_context(source, _),
        prolog_load_context(variable_names, Own)
    ->  Names = Own
    ;   Names = []
    ).

%!  with_names(+Names, :Goal) is det.
%
%   Calls Goal for its output, with Names as those of the query.
:- meta_predicate with_names(+, 0).
with_names(Names, Goal) :-
    \+ \+ ( b_setval('$step_names', names(Names)), Goal ).

%!  query_labels(-Labels) is det.
%
%   Labels has only the names in the query.
query_labels(labels(Names, Taken)) :-
    query_names(Names),
    empty_assoc(Empty),
    foldl(take_name, Names, Empty, Taken).

take_name(Name=_, Taken0, Taken) :-
    put_assoc(Name, Taken0, true, Taken).

%!  step_labels(+Node, @Term, -Labels) is det.
%
%   Labels has the variables of Term that have a name at the step Node.
step_labels(Node, Term, Labels) :-
    query_labels(Query),
    add_labels(Node, Term, Query, Labels).

%!  add_labels(+Node, @Term, +Labels0, -Labels) is det.
%
%   As step_labels/3, but keeps the labels that have been given.
add_labels(Node, Term, Labels0, Labels) :-
    unlabelled(Term, Labels0, Variables),
    (   Variables == []
    ->  Labels = Labels0
    ;   query_names(Query),
        max_scopes(Most),
        scopes(Node, Most, [], Scopes),
        label_in([0-Query|Scopes], [], Variables, Labels0, Labels)
    ).

%!  add_label(+Name=Variable, +Labels0, -Labels) is det.
%
%   Gives Variable this name, unless it has a label.
add_label(Name=Variable, Labels0, Labels) :-
    ( has_label(Labels0, Variable) -> Labels = Labels0 ; give(Name, Name, Variable, Labels0, Labels) ).

%!  clause_scope(+Node, +Place, -Scope) is det.
%
%   Scope stands for a step at Place, in a clause that Node has entered.
clause_scope(Node, Place, node(user:true, Place, Depth, Node, [], _)) :-
    arg(3, Node, Above),
    Depth is Above + 1.

unlabelled(Term, Labels, Variables) :-
    term_variables(Term, All),
    max_variables(Most),
    at_most(Most, All, Some),
    exclude(has_label(Labels), Some, Variables).

has_label(Labels, Variable) :-
    label_of(Labels, Variable, _).

at_most(Count, List, Front) :-
    (   Count > 0, nonvar(List), List = [Item|Items]
    ->  Front = [Item|Rest],
        Fewer is Count - 1,
        at_most(Fewer, Items, Rest)
    ;   Front = []
    ).

% Depth-Names for each clause under way, outermost first.
scopes(node(_, Place, Depth, Parent, _, _), Most, Inner, Scopes) :-
    (   Depth > 0, Most > 0
    ->  Fewer is Most - 1,
        (   Place = place(_, _, Names, _)
        ->  Called is Depth - 1,
            scopes(Parent, Fewer, [Called-Names|Inner], Scopes)
        ;   scopes(Parent, Fewer, Inner, Scopes)
        )
    ;   Scopes = Inner
    ).

label_in([], _, _, Labels, Labels).
label_in([Depth-Names|Scopes], Older, Variables0, Labels0, Labels) :-
    foldl(label_named(Depth, Older), Names, Variables0-Labels0, Named),
    foldl(label_list(Depth, Older), Names, Named, Variables-Labels1),
    (   Variables == []
    ->  Labels = Labels1
    ;   label_in(Scopes, [Names|Older], Variables, Labels1, Labels)
    ).

label_named(Depth, Older, Name=Value, State0, State) :-
    (   var(Value)
    ->  offer(Value, name(Name=Value, Depth, Older), [], State0, State)
    ;   State = State0
    ).

label_list(Depth, Older, Name=Value, State0, State) :-
    label_items(Value, name(Name=Value, Depth, Older), [], State0, State).

% Path has the positions that lead to List, innermost first.
label_items(List, Name, Path, State0, State) :-
    (   nonvar(List), List = [_|_], Path \= [_, _], State0 \= []-_,
        max_items(Most),
        at_most(Most, List, Items),
        \+ ground(Items)
    ->  foldl(label_item(Name, Path), Items, 1-State0, _-State)
    ;   State = State0
    ).

label_item(Name, Path, Item, Position-State0, Next-State) :-
    Next is Position + 1,
    (   var(Item)
    ->  offer(Item, Name, [Position|Path], State0, State)
    ;   label_items(Item, Name, [Position|Path], State0, State)
    ).

offer(Variable, name(Name=Value, Depth, Older), Path, Variables0-Labels0, State) :-
    (   select(Wanted, Variables0, Variables),
        Wanted == Variable
    ->  (   is_ambiguous(Name=Value, Depth, Older)
        ->  atomic_list_concat([Name, '_', Depth], Stem)
        ;   Stem = Name
        ),
        reverse(Path, Positions),
        foldl(subscript, Positions, Stem, Label),
        ( Path == [] -> Base = Name ; Base = Label ),
        give(Label, Base, Variable, Labels0, Labels),
        State = Variables-Labels
    ;   State = Variables0-Labels0
    ).

subscript(Position, Label0, Label) :-
    atomic_list_concat([Label0, '[', Position, ']'], Label).

is_ambiguous(_, Depth, _) :-
    max_scopes(Most),
    Depth >= Most.
is_ambiguous(Name=Value, _, Older) :-
    member(Names, Older),
    memberchk(Name=Other, Names),
    Other \== Value.

% If Wanted is taken, the label is Base with the next number that is free.
give(Wanted, Base, Variable, labels(Pairs0, Taken0), Labels) :-
    (   get_assoc(Wanted, Taken0, _)
    ->  ( get_assoc(next(Base), Taken0, Number) -> true ; Number = 2 ),
        Next is Number + 1,
        put_assoc(next(Base), Taken0, Next, Taken),
        atomic_list_concat([Base, '_', Number], Label),
        give(Label, Base, Variable, labels(Pairs0, Taken), Labels)
    ;   put_assoc(Wanted, Taken0, true, Taken),
        append(Pairs0, [Wanted=Variable], Pairs),
        Labels = labels(Pairs, Taken)
    ).

%!  invent_labels(@Term, +Labels0, -Labels) is det.
%
%   Calls the variables of Term that have no label `_A`, `_B` and so on.
invent_labels(Term, Labels0, Labels) :-
    unlabelled(Term, Labels0, Variables),
    foldl(invent_label, Variables, Labels0, Labels).

invent_label(Variable, labels(Pairs, Taken0), Labels) :-
    (   get_assoc('_', Taken0, Number)
    ->  true
    ;   Number = 0
    ),
    Next is Number + 1,
    put_assoc('_', Taken0, Next, Taken),
    format(atom(Label), "_~W", ['$VAR'(Number), [numbervars(true)]]),
    give(Label, Label, Variable, labels(Pairs, Taken), Labels).

%!  label_of(+Labels, @Variable, -Label) is semidet.
label_of(labels(Pairs, _), Variable, Label) :-
    member(Found=Other, Pairs),
    Other == Variable,
    !,
    Label = Found.

%!  open_labels(+Labels0, -Labels) is det.
%
%   Labels has one pair for each variable that is still unbound.
open_labels(labels(Pairs0, Taken), labels(Pairs, Taken)) :-
    include(is_open, Pairs0, Open),
    term_variables(Open, Variables),
    first_pairs(Open, Variables, Pairs).

is_open(_=Value) :-
    var(Value).

first_pairs([], _, []).
first_pairs([Label=Value|Open], Variables0, Pairs0) :-
    (   Variables0 = [Variable|Variables], Variable == Value
    ->  Pairs0 = [Label=Value|Pairs]
    ;   Pairs0 = Pairs, Variables = Variables0
    ),
    first_pairs(Open, Variables, Pairs).

%!  term_text(+Module:Term, +Labels, -Text) is det.
%!  term_text(+Module:Term, +Labels, +Options, -Text) is det.
%
%   Text is Term as one would type it in Module. Options are those of write_term/2. Without them,
%   it is abbreviated to about a line.
term_text(Term, Labels, Text) :-
    brief_text(Term, Labels, 90, Text).

term_text(Module:Term, Labels, Options, Text) :-
    term_variables(Term, All),
    max_variables(Most),
    at_most(Most, All, Variables),
    singletons(Term, Singletons),
    written_names(Variables, Labels, Singletons, Names, StandIns),
    Written = [variable_names(Names), module(Module)|Options],
    with_output_to(string(Plain), write_spaced(Term, 999, 10, Module, Written)),
    foldl(put_back, StandIns, Plain, Text).

%!  step_text(+Node, -Text) is det.
step_text(Node, Text) :-
    arg(1, Node, Goal),
    step_labels(Node, Goal, Labels),
    term_text(Goal, Labels, Text).

%!  placed_text(+Node, -Line) is det.
placed_text(Node, Line) :-
    step_text(Node, Text),
    arg(2, Node, Place),
    place_text(Place, Where),
    with_place(Text, Where, Line).

%!  brief_text(+Module:Term, +Labels, +Width, -Text) is det.
%
%   To fit Width, it first gives up the labels of list items that occur once, and then parts of Term.
brief_text(Module:Term, Labels0, Width, Text) :-
    (   (   Labels = Labels0, Short = Term
        ;   without_lone_items(Term, Labels0, Labels),
            (   Short = Term
            ;   member(Tenths, [10, 8, 6, 4]),
                Room is Width * Tenths // 10,
                abridged(Term, Room, Short)
            )
        ),
        term_text(Module:Short, Labels, [quoted(true), max_depth(20), spacing(next_argument)], Found),
        ( Tenths == 4 ; string_length(Found, Length), Length =< Width )
    ->  Text = Found
    ).

without_lone_items(Term, labels(Pairs0, Taken), labels(Pairs, Taken)) :-
    singletons(Term, Singletons),
    exclude(is_lone_item(Singletons), Pairs0, Pairs).

is_lone_item(Singletons, Label=Variable) :-
    is_item(Label),
    is_among(Singletons, Variable).

is_item(Label) :-
    sub_atom(Label, _, _, _, '['),
    !.

singletons(Term, Singletons) :-
    ( \+ ground(Term), acyclic_term(Term) -> term_singletons(Term, Singletons) ; Singletons = [] ).

%!  is_among(+Terms, @Term) is semidet.
is_among(Terms, Term) :-
    member(Other, Terms),
    Other == Term,
    !.

% The writer takes only what can be read as a variable, so a list's item is written under a stand-in.
written_names([], _, _, [], []).
written_names([Variable|Variables], Labels, Singletons, Names0, StandIns0) :-
    (   label_of(Labels, Variable, Label)
    ->  (   is_item(Label)
        ->  length(Variables, Number),
            atomic_list_concat(['_List_item_', Number, '_'], Name),
            StandIns0 = [Name-Label|StandIns]
        ;   Name = Label, StandIns0 = StandIns
        ),
        Names0 = [Name=Variable|Names]
    ;   StandIns0 = StandIns,
        (   is_among(Singletons, Variable)
        ->  Names0 = ['_'=Variable|Names]
        ;   Names0 = Names
        )
    ),
    written_names(Variables, Labels, Singletons, Names, StandIns).

put_back(StandIn-Label, Text0, Text) :-
    atomic_list_concat(Parts, StandIn, Text0),
    joined(Parts, Label, Text).

% Puts spaces around comparisons and control, as programs are written.
write_spaced(Term, Priority, Room, Module, Options) :-
    (   Room > 0,
        compound(Term),
        \+ memberchk(ignore_ops(true), Options),
        spaced_parts(Term, Module, Own, Parts)
    ->  Less is Room - 1,
        (   Own > Priority
        ->  append(["("|Parts], [")"], All)
        ;   All = Parts
        ),
        forall(member(Part, All),
               (   Part = Operand-Most
               ->  write_spaced(Operand, Most, Less, Module, Options)
               ;   write(Part)
               ))
    ;   write_term(Term, [priority(Priority)|Options])
    ).

spaced_parts(\+ Goal, _, 900, ["\\+ ", Goal-900]).
spaced_parts(Term, Module, Priority, [Left-LeftMost, Between, Right-RightMost]) :-
    compound_name_arguments(Term, Name, [Left, Right]),
    atom(Name),
    current_op(Priority, Type, Module:Name),
    Priority >= 700,
    memberchk(Type-LeftLess-RightLess, [xfx-1-1, xfy-1-0, yfx-0-1]),
    LeftMost is Priority - LeftLess,
    RightMost is Priority - RightLess,
    (   Name == ','
    ->  Between = ", "
    ;   format(string(Between), " ~q ", [Name])
    ).

%!  domain_of(@Term, -Domain) is semidet.
%
%   Term is a variable of library(clpfd), with this Domain.
domain_of(Term, Domain) :-
    get_attr(Term, clpfd, _),
    clpfd:fd_dom(Term, Domain).

%!  domain_text(+Domain, -Text) is det.
domain_text(Domain, Text) :-
    (   Domain = '..'(Value, Value)
    ->  number_string(Value, Text)
    ;   format(string(Text), "~W", [Domain, [module(clpfd), max_depth(12)]])
    ).

%!  domains_text(@Term, +Labels, -Text) is det.
%
%   Text gives the domains of the first few variables of Term that have one.
domains_text(Term, Labels, Text) :-
    term_variables(Term, Variables),
    findall(Part,
            limit(7, ( member(Variable, Variables),
                       domain_of(Variable, Domain),
                       Domain \== '..'(inf, sup),
                       term_text(user:Variable, Labels, Name),
                       domain_text(Domain, Values),
                       joined([Name, Values], " in ", Part) )),
            Parts),
    (   append(Six, [_], Parts), length(Six, 6)
    ->  append(Six, ["..."], Shown)
    ;   Shown = Parts
    ),
    joined(Shown, ", ", Text).

%!  joined(+Parts, +Separator, -Text) is det.
joined(Parts, Separator, Text) :-
    atomic_list_concat(Parts, Separator, Atom),
    atom_string(Atom, Text).

%!  place_source(+Place, -Where, -Line) is semidet.
%
%   The goal at Place stands at Where, as "file:number", in this Line of text.
place_source(place(Clause, Back, _, Body), Where, Line) :-
    Clause \== query,
    reverse(Back, [1|Path]),
    written_goal(Path, Body, Written, Goal),
    '$goal_source'(Clause, [1|Written], Goal, Where, Line).

written_goal(Path0, Term, Written, Goal) :-
    (   Path0 = [Position|Path],
        part_at(Position, Term, Part)
    ->  Written = [Position|Rest],
        written_goal(Path, Part, Rest, Goal)
    ;   Written = [], Goal = Term
    ).

%!  part_at(+Position, +Term, -Part) is semidet.
%
%   Part is where one step of a path leads.
part_at(Position, Term, Part) :-
    integer(Position),
    compound(Term),
    Number is Position + 1,
    arg(Number, Term, Part).

%!  place_text(+Place, -Where) is det.
%!  clause_place(+Clause, -Where) is det.
%
%   Where is "file:number", or "" for what is in no file.
place_text(Place, Where) :-
    ( place_source(Place, Found, _) -> Where = Found ; Where = "" ).

clause_place(Clause, Where) :-
    ( '$goal_source'(Clause, [0], _, Found, _) -> Where = Found ; Where = "" ).

%!  place_spot(+Place, -Spot) is det.
%
%   Spot is a ground term that is the same for that place in every run.
place_spot(Place, Spot) :-
    ( Place = place(Clause, Path, _, _) -> Spot = Clause-Path ; Spot = Place ).

%!  with_place(+Text, +Where, -Line) is det.
with_place(Text, Where, Line) :-
    (   Where == ""
    ->  Line = Text
    ;   format(string(Line), "~s  (~s)", [Text, Where])
    ).

%!  pending_goals(+Node, +Most, -Goals) is det.
%
%   Goals are the first of those that follow Node's if it succeeds. Inside a library call, such as
%   findall/3, they end where that call's goal does.
pending_goals(Node, Most, Goals) :-
    max_scopes(Scopes),
    pending(Node, Scopes, All),
    at_most(Most, All, Goals).

pending(node(_, Place, Depth, Parent, _, _), Scopes, Goals) :-
    (   Place = place(_, Back, _, Body), Depth > 0, Scopes > 0
    ->  reverse(Back, [1|Path]),
        Fewer is Scopes - 1,
        pending(Parent, Fewer, Outer),
        after(Path, Body, Outer, Goals)
    ;   Goals = []
    ).

after([Position|Path], Term, Outer, Goals) :-
    part_at(Position, Term, Part),
    !,
    (   Position == 0, ( Term = (_, Next) ; Term = (_ -> Next) ; Term = (_ *-> Next) )
    ->  conjuncts(Next, Inner, Outer)
    ;   functor(Term, Name, _),
        memberchk(Name, [',', ;, ->, *->, '|', :, once, call, catch, ignore])
    ->  Inner = Outer
    ;   Inner = []
    ),
    after(Path, Part, Inner, Goals).
after(_, _, Goals, Goals).

%!  conjuncts(+Body, -Goals, ?Tail) is det.
conjuncts(Goal, Goals, Tail) :-
    (   nonvar(Goal), Goal = (First, Second)
    ->  conjuncts(First, Goals, Middle),
        conjuncts(Second, Middle, Tail)
    ;   Goal == true
    ->  Goals = Tail
    ;   Goals = [Goal|Tail]
    ).

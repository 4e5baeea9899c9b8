:- module(chr_tracer, [set_tracing/1, set_leash/1]).

/** <module> The CHR tracer

Clauses compiled with the option `debug` on call activation/3 and firing/3 while tracing is on.
*/

:- use_module(library(chr/store)).

:- dynamic
    leash/1,        % leash(Ports), once chr_leash/1 has been called
    skipping/1.     % skipping(Depth): nothing is shown until the constraint at Depth is done

%!  set_tracing(+Switch) is det.
%
%   Switch is `on` or `off`.
set_tracing(Switch) :-
    retractall(skipping(_)),
    shared_state(Shared),
    nb_setarg(2, Shared, Switch).

%!  set_leash(+Spec) is det.
%
%   As chr_leash/1.
set_leash(Spec) :-
    must_be(nonvar, Spec),
    (   named_ports(Spec, Ports)
    ->  true
    ;   named_ports(full, All),
        must_be(list(oneof(All)), Spec),
        Ports = Spec
    ),
    retractall(leash(_)),
    assertz(leash(Ports)).

named_ports(none, []).
named_ports(off, []).
named_ports(default, [call, exit, fail, wake, apply]).
named_ports(full, [call, exit, fail, redo, wake, insert, remove, try, apply]).
named_ports(all, Ports) :-
    named_ports(full, Ports).

% The constraints that are active, innermost first.
ancestors(Ancestors) :-
    (   nb_current('$chr_ancestors', Found)
    ->  Ancestors = Found
    ;   Ancestors = []
    ).

% Goal tries the rules for a constraint that has been called or woken, as Port says.
activation(Port, Constraint-Suspension, Goal) :-
    arg(2, Suspension, Id),
    Text = '~p # <~d>'-[Constraint, Id],
    ancestors(Outer),
    (   Port == call
    ->  port(insert, Text)
    ;   true
    ),
    b_setval('$chr_ancestors', [Text|Outer]),
    (   port(Port, Text),
        call(Goal)
    ;   port(fail, Text),
        fail
    ),
    (   port(exit, Text)
    ;   port(redo, Text),
        fail
    ),
    b_setval('$chr_ancestors', Outer).

% Heads has a head(Position, Fate, Name/Arity, Suspension) for each head of a rule about to fire.
firing(Heads, Guard, Body) :-
    msort(Heads, Ordered),
    convlist(head_text(kept), Ordered, Kept),
    convlist(head_text(removed), Ordered, Removed),
    maplist(joined, [Kept, Removed], [KeptText, RemovedText]),
    (   Removed == []
    ->  Left = '~w ==>'-[KeptText]
    ;   Kept == []
    ->  Left = '~w <=>'-[RemovedText]
    ;   Left = '~w \\ ~w <=>'-[KeptText, RemovedText]
    ),
    (   Guard == true
    ->  Text = '~@ ~p.'-[chr_tracer:show(Left), Body]
    ;   Text = '~@ ~p | ~p.'-[chr_tracer:show(Left), Guard, Body]
    ),
    port(try, Text),
    port(apply, Text),
    forall(member(Gone, Removed), port(remove, '~w'-[Gone])).

% A constraint that was called before tracing began may not have been stored.
head_text(Fate, head(_, Fate, Name/Arity, Suspension), Text) :-
    (   var(Suspension)
    ->  format(string(Text), '~q', [Name/Arity])
    ;   suspension_constraint(Suspension, Arity, Constraint),
        arg(2, Suspension, Id),
        format(string(Text), '~p # <~d>', [Constraint, Id])
    ).

joined(Texts, Text) :-
    atomic_list_concat(Texts, ', ', Text).

show(Format-Arguments) :-
    format(Format, Arguments).

% Fails if the user asks for that.
port(Port, Text) :-
    ancestors(Ancestors),
    length(Ancestors, Depth),
    (   shared_state(shared(_, on)),
        \+ is_skipped(Port, Depth)
    ->  retractall(skipping(_)),
        show_port(Port, Depth, Text)
    ;   true
    ).

is_skipped(Port, Depth) :-
    skipping(Skipped),
    \+ ( Depth =< Skipped, memberchk(Port, [exit, fail]) ).

show_port(Port, Depth, Text) :-
    sub_atom(Port, 0, 1, _, First),
    sub_atom(Port, 1, _, 0, Rest),
    upcase_atom(First, Capital),
    format(user_error, '~NCHR:   (~d) ~w~w: ~@', [Depth, Capital, Rest, chr_tracer:show(Text)]),
    (   ( leash(Ports) -> true ; named_ports(default, Ports) ),
        memberchk(Port, Ports)
    ->  format(user_error, ' ? ', []),
        get_single_char(Key),
        nl(user_error),
        obey(Key, Port, Depth, Text)
    ;   nl(user_error)
    ).

obey(Key, Port, Depth, Text) :-
    (   memberchk(Key, [-1|`c \r\n`])
    ->  true
    ;   Key == 0's
    ->  (   memberchk(Port, [exit, fail])
        ->  true
        ;   assertz(skipping(Depth))
        )
    ;   Key == 0'n
    ->  set_tracing(off)
    ;   Key == 0'a
    ->  set_tracing(off),
        abort
    ;   Key == 0'f
    ->  fail
    ;   explain(Key),
        show_port(Port, Depth, Text)
    ).

explain(0'g) :-
    !,
    ancestors(Ancestors),
    forall(member(Text, Ancestors), format(user_error, '    ~@~n', [chr_tracer:show(Text)])).
explain(_) :-
    writeln(user_error, 'c: creep, s: skip, g: ancestors, f: fail, n: stop tracing, a: abort').

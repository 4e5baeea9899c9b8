:- module(error,
          [ current_type/3, domain_error/2, existence_error/2, existence_error/3,
            instantiation_error/1, is_of_type/2, must_be/2, permission_error/3,
            representation_error/1, resource_error/1, syntax_error/1, type_error/2,
            uninstantiation_error/1
          ]).

/** <module> Checking types and raising errors

A program adds a type with a clause for `error:has_type/2`.
*/

:- multifile has_type/2.

%!  type_error(+Type, +Culprit)
%
%   Raises the error that Culprit is not of Type.
type_error(Type, Culprit) :-
    throw(error(type_error(Type, Culprit), _)).

%!  domain_error(+Domain, +Culprit)
%
%   Raises the error that Culprit has the right type but lies outside Domain.
domain_error(Domain, Culprit) :-
    throw(error(domain_error(Domain, Culprit), _)).

%!  existence_error(+Kind, +Culprit)
%
%   Raises the error that there is no thing of this Kind named Culprit.
existence_error(Kind, Culprit) :-
    throw(error(existence_error(Kind, Culprit), _)).

%!  existence_error(+Kind, +Culprit, +Place)
%
%   Raises the error that Place has no thing of this Kind named Culprit.
existence_error(Kind, Culprit, Place) :-
    throw(error(existence_error(Kind, Culprit, Place), _)).

%!  permission_error(+Action, +Kind, +Culprit)
%
%   Raises the error that Action is not allowed on Culprit.
permission_error(Action, Kind, Culprit) :-
    throw(error(permission_error(Action, Kind, Culprit), _)).

%!  instantiation_error(+Culprit)
%
%   Raises the error that an argument is not bound far enough.
instantiation_error(_) :-
    throw(error(instantiation_error, _)).

%!  uninstantiation_error(+Culprit)
%
%   Raises the error that Culprit should have been unbound.
uninstantiation_error(Culprit) :-
    throw(error(uninstantiation_error(Culprit), _)).

%!  representation_error(+Limit)
%
%   Raises the error that a value is beyond Limit.
representation_error(Limit) :-
    throw(error(representation_error(Limit), _)).

%!  resource_error(+Resource)
%
%   Raises the error that Resource has run out.
resource_error(Resource) :-
    throw(error(resource_error(Resource), _)).

%!  syntax_error(+Cause)
%
%   Raises the error that some text is malformed.
syntax_error(Cause) :-
    throw(error(syntax_error(Cause), _)).

%!  must_be(+Type, @Term) is det.
%
%   Raises an error unless Term is of Type: a type test such as `integer`, or `nonneg`,
%   `positive_integer`, `boolean`, `list`, `list(Type)`, `between(Low, High)`, `oneof(List)`.
%
%   @error instantiation_error if Term is not bound far enough, otherwise type_error(Type, Term).
must_be(Type, Term) :-
    (   is_of_type(Type, Term)
    ->  true
    ;   reject(Type, Term)
    ).

%!  is_of_type(+Type, @Term) is semidet.
%
%   Term is of Type, one of the types of must_be/2.
is_of_type(Type, Term) :-
    (   var(Type)
    ->  instantiation_error(Type)
    ;   has_type(Type, Term)
    ->  true
    ).

%!  current_type(?Type, @Term, -Test) is nondet.
%
%   Type is known to must_be/2, and Term is of that type when Test succeeds.
current_type(Type, Term, Test) :-
    clause(has_type(Type, Term), Test).

reject(var, Term) => uninstantiation_error(Term).
reject(cyclic, Term) => domain_error(cyclic_term, Term).
reject(acyclic, Term) => domain_error(acyclic_term, Term).
reject(list, Term) => reject_list(list, Term).
reject(list_or_partial_list, Term) => type_error(list, Term).
reject(chars, Term) => reject(list(char), Term).
reject(codes, Term) => reject(list(code), Term).
reject(list(Type), Term) =>
    (   is_list(Term)
    ->  maplist(must_be(Type), Term)
    ;   reject_list(list(Type), Term)
    ).
reject(Type, Term) =>
    (   \+ current_type(Type, _, _)
    ->  existence_error(type, Type)
    ;   (   var(Term)
        ;   \+ ground(Term),
            \+ decided_by_functor(Type)
        )
    ->  instantiation_error(Term)
    ;   type_error(Type, Term)
    ).

reject_list(Type, Term) :-
    '$skip_list'(_, Term, Tail),
    (   var(Tail)
    ->  instantiation_error(Term)
    ;   type_error(Type, Term)
    ).

% No binding inside a term can give it one of these types.
decided_by_functor(Type) :-
    memberchk(Type,
              [ atom, atomic, between(_, _), bool, boolean, callable, char, code, compound,
                constant, encoding, float, integer, negative_integer, nonneg, number, pair,
                positive_integer, proper_list, symbol, type
              ]).

has_type(any, _).
has_type(acyclic, X) :- acyclic_term(X).
has_type(atom, X) :- atom(X).
has_type(dict, X) :- is_dict(X).
has_type(atomic, X) :- atomic(X).
has_type(between(Low, High), X) :- within(Low, High, X).
has_type(bool, X) :- has_type(boolean, X).
has_type(boolean, X) :- ( X == true -> true ; X == false ).
has_type(callable, X) :- callable(X).
has_type(char, X) :- atom(X), atom_length(X, 1).
has_type(chars, X) :- has_type(list(char), X).
has_type(code, X) :- integer(X), X >= 0, X =< 0x10ffff.
has_type(codes, X) :- has_type(list(code), X).
has_type(compound, X) :- compound(X).
has_type(constant, X) :- atomic(X).
has_type(cyclic, X) :- cyclic_term(X).
has_type(encoding, X) :-
    atom(X),
    memberchk(X, [octet, ascii, iso_latin_1, text, utf8, unicode_be, unicode_le, utf16be, utf16le]).
has_type(float, X) :- float(X).
has_type(ground, X) :- ground(X).
has_type(integer, X) :- integer(X).
has_type(list, X) :- is_list(X).
has_type(list(Type), X) :- is_list(X), all_of_type(X, Type).
has_type(list_or_partial_list, X) :- '$skip_list'(_, X, Tail), ( var(Tail) -> true ; Tail == [] ).
has_type(negative_integer, X) :- integer(X), X < 0.
has_type(nonneg, X) :- integer(X), X >= 0.
has_type(nonvar, X) :- nonvar(X).
has_type(number, X) :- number(X).
has_type(oneof(Choices), X) :- ground(X), \+ \+ memberchk(X, Choices).
has_type(pair, X) :- nonvar(X), X = _-_.
has_type(positive_integer, X) :- integer(X), X > 0.
has_type(proper_list, X) :- is_list(X).
has_type(rational, X) :- rational(X).
has_type(stream, X) :- is_stream(X).
has_type(string, X) :- string(X).
has_type(symbol, X) :- atom(X).
has_type(text, X) :- ( atom(X) ; string(X) ; has_type(chars, X) ; has_type(codes, X) ), !.
has_type(type, X) :- ground(X), \+ \+ current_type(X, _, _).
has_type(var, X) :- var(X).

all_of_type([], _).
all_of_type([X|Xs], Type) :-
    is_of_type(Type, X),
    all_of_type(Xs, Type).

within(Low, High, X) :-
    (   ( High == inf ; High == infinite ),
        integer(Low)
    ->  integer(X),
        X >= Low
    ;   (   integer(Low),
            integer(High)
        ->  integer(X)
        ;   number(X)
        ),
        X >= Low,
        X =< High
    ).

:- module(uuid, [uuid/1, uuid/2, uuid_property/2]).

/** <module> Universally unique identifiers */

%!  uuid(-UUID) is det.
%!  uuid(-UUID, +Options) is det.
%
%   UUID is an identifier of version(1), from the time; version(4), at random; or version(3) or
%   version(5), from dns(Name), url(Name), oid(Name) or x500(Name). It is an atom, or a number with
%   format(integer). It is unique, but not fit to be a secret.
uuid(UUID) :-
    uuid(UUID, []).

uuid(UUID, Options) :-
    ( name_option(Options, _, _) -> Default = 3 ; Default = 1 ),
    option(version(Version), Options, Default),
    must_be(integer, Version),
    new_uuid(Version, Options, Atom),
    option(format(Format), Options, atom),
    must_be(atom, Format),
    formatted(Format, Atom, UUID).

name_option(Options, Namespace, Name) :-
    member(Namespace, [dns, url, oid, x500]),
    Option =.. [Namespace, Name],
    option(Option, Options).

new_uuid(1, _, Atom) :- !, '$uuid_of_time'(Atom).
new_uuid(4, _, Atom) :- !, '$uuid_at_random'(Atom).
new_uuid(Version, Options, Atom) :-
    (   \+ memberchk(Version, [3, 5]) -> domain_error(uuid_version, Version)
    ;   name_option(Options, Namespace, Name) -> '$uuid_of_name'(Version, Namespace, Name, Atom)
    ;   existence_error(uuid_context, Options)
    ).

formatted(atom, Atom, UUID) :- !, UUID = Atom.
formatted(integer, Atom, UUID) :-
    !,
    atomic_list_concat(Parts, -, Atom),
    atomic_list_concat(['0x'|Parts], Digits),
    atom_number(Digits, UUID).
formatted(Format, _, _) :-
    domain_error(uuid_format, Format).

%!  uuid_property(+UUID, ?Property) is nondet.
%
%   Property is version(Number), or time(Stamp) if the identifier holds a time.
uuid_property(UUID, Property) :-
    '$uuid_parts'(UUID, Version, Time),
    ( Property = version(Version) ; nonvar(Time), Property = time(Time) ).

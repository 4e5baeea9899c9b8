:- module(uri,
          [ iri_normalized/2, iri_normalized/3, uri_authority_components/2, uri_authority_data/3,
            uri_components/2, uri_data/3, uri_data/4, uri_encoded/3, uri_file_name/2, uri_iri/2,
            uri_is_global/1, uri_normalized/2, uri_normalized/3, uri_normalized_iri/2,
            uri_normalized_iri/3, uri_query_components/2, uri_resolve/3
          ]).

/** <module> URIs, after RFC 3986

Any text splits into components: they are not checked. A component that is absent is unbound.
*/

%!  uri_components(?URI, ?Components) is det.
%
%   Components is uri_components(Scheme, Authority, Path, Search, Fragment), with escapes as they
%   are.
uri_components(URI, Components) :-
    nonvar(URI),
    !,
    atom_string(URI, String),
    atom_string(Whole, String),
    split_off(Whole, #, Located, Fragment),
    split_off(Located, ?, Hierarchy, Search),
    (   split_at(Hierarchy, :, Scheme, Relative),
        Scheme \== '',
        \+ sub_atom(Scheme, _, _, _, /)
    ->  true
    ;   Relative = Hierarchy
    ),
    (   atom_concat(//, Network, Relative)
    ->  split_off(Network, /, Authority, Below),
        joined([(/)-Below-''], Path)
    ;   Path = Relative
    ),
    Components = uri_components(Scheme, Authority, Path, Search, Fragment).
uri_components(URI, Components) :-
    must_be(nonvar, Components),
    (   Components = uri_components(Scheme, Authority, Path, Search, Fragment)
    ->  joined([''-Scheme-(:), (//)-Authority-'', ''-Path-'', (?)-Search-'', (#)-Fragment-''], URI)
    ;   type_error(uri_components, Components)
    ).

% Splits at the first Mark.
split_at(Atom, Mark, Before, After) :-
    once(sub_atom(Atom, Length, _, Left, Mark)),
    sub_atom(Atom, 0, Length, _, Before),
    sub_atom(Atom, _, Left, 0, After).

split_off(Atom, Mark, Before, After) :-
    ( split_at(Atom, Mark, Before, After) -> true ; Before = Atom ).

% Joins the triples Before-Part-After whose Part is bound.
joined(Triples, Atom) :-
    foldl(present, Triples, Pieces, []),
    atomic_list_concat(Pieces, Atom).

present(Before-Part-After) --> ( { var(Part) } -> [] ; [Before, Part, After] ).

%!  uri_data(?Field, ?Components, ?Value) is nondet.
%
%   Value is the `scheme`, `authority`, `path`, `search` or `fragment` of Components.
uri_data(scheme, uri_components(Value, _, _, _, _), Value).
uri_data(authority, uri_components(_, Value, _, _, _), Value).
uri_data(path, uri_components(_, _, Value, _, _), Value).
uri_data(search, uri_components(_, _, _, Value, _), Value).
uri_data(fragment, uri_components(_, _, _, _, Value), Value).

%!  uri_data(+Field, +Components0, +Value, -Components) is semidet.
%
%   Components is Components0 with Value for Field.
uri_data(scheme, uri_components(_, A, P, S, F), Value, uri_components(Value, A, P, S, F)).
uri_data(authority, uri_components(C, _, P, S, F), Value, uri_components(C, Value, P, S, F)).
uri_data(path, uri_components(C, A, _, S, F), Value, uri_components(C, A, Value, S, F)).
uri_data(search, uri_components(C, A, P, _, F), Value, uri_components(C, A, P, Value, F)).
uri_data(fragment, uri_components(C, A, P, S, _), Value, uri_components(C, A, P, S, Value)).

%!  uri_authority_components(?Authority, ?Components) is det.
%
%   Components is uri_authority(User, Password, Host, Port).
uri_authority_components(Authority, Components) :-
    nonvar(Authority),
    !,
    (   split_at(Authority, @, Login, Server)
    ->  split_off(Login, :, User, Password)
    ;   atomic_list_concat([Authority], Server)
    ),
    (   atom_concat('[', Bracketed, Server),
        split_at(Bracketed, ']', Host, Rest)
    ->  ignore(atom_concat(:, Digits, Rest))
    ;   split_off(Server, :, Host, Digits)
    ),
    (   nonvar(Digits),
        atom_codes(Digits, Codes),
        forall(member(Code, Codes), between(0'0, 0'9, Code))
    ->  number_codes(Port, [0'0|Codes])
    ;   Port = Digits
    ),
    Components = uri_authority(User, Password, Host, Port).
uri_authority_components(Authority, Components) :-
    must_be(nonvar, Components),
    (   Components = uri_authority(User, Password, Host, Port)
    ->  ( var(User) -> true ; joined([''-User-'', (:)-Password-''], Login) ),
        ( nonvar(Host), sub_atom(Host, _, _, _, :) -> Server = '['-Host-']' ; Server = ''-Host-'' ),
        joined([''-Login-(@), Server, (:)-Port-''], Authority)
    ;   type_error(uri_authority, Components)
    ).

%!  uri_authority_data(?Field, ?Components, ?Value) is nondet.
%
%   Value is the `user`, `password`, `host` or `port` of Components.
uri_authority_data(user, uri_authority(Value, _, _, _), Value).
uri_authority_data(password, uri_authority(_, Value, _, _), Value).
uri_authority_data(host, uri_authority(_, _, Value, _), Value).
uri_authority_data(port, uri_authority(_, _, _, Value), Value).

%!  uri_encoded(+Component, ?Value, ?Encoded) is det.
%
%   Encoded is Value with escapes for what may not stand in a `query_value`, `fragment`, `path` or
%   `segment`.
uri_encoded(Component, Value, Encoded) :-
    must_be(atom, Component),
    ( kept(Component, Kept) -> true ; domain_error(uri_component, Component) ),
    (   nonvar(Value)
    ->  atom_string(Value, String),
        '$percent_encode'(String, Kept, utf8, Encoded)
    ;   Component == query_value
    ->  split_string(Encoded, "+", "", Words),
        atomic_list_concat(Words, ' ', Spaced),
        '$percent_decode'(Spaced, Value)
    ;   '$percent_decode'(Encoded, Value)
    ).

kept(query_value, "!$'()*,@/?").
kept(fragment, "!$&'()*+,;=:@/?").
kept(path, "!$&'()*+,;=@/").
kept(segment, "!$&'()*+,;=@").

%!  uri_query_components(?Query, ?Pairs) is det.
%
%   Pairs has a term Name=Value for each field of Query. Name-Value and Name(Value) may be given
%   too.
uri_query_components(Query, Pairs) :-
    (   nonvar(Query)
    ->  atom_codes(Query, Codes),
        ( phrase(fields(Found), Codes) -> Pairs = Found ; syntax_error(illegal_uri_query) )
    ;   must_be(list, Pairs),
        maplist(field_text, Pairs, Fields),
        atomic_list_concat(Fields, &, Query)
    ).

fields([], [], []) :- !.
fields([Name=Value|Pairs]) -->
    decoded_before(`=`, Name), "=", decoded_before(`&;`, Value), ( [_] -> [] ; [] ), fields(Pairs).

decoded_before(Ends, Atom) -->
    codes_before(Ends, Codes),
    { string_codes(String, Codes), uri_encoded(query_value, Atom, String) }.

codes_before(Ends, [Code|Codes]) -->
    [Code], { \+ memberchk(Code, Ends) }, !, codes_before(Ends, Codes).
codes_before(_, []) --> [].

field_text(Pair, Field) :-
    must_be(nonvar, Pair),
    (   ( Pair = (Name=Value) ; Pair = Name-Value ; compound(Pair), Pair =.. [Name, Value] )
    ->  maplist(must_be(atomic), [Name, Value]),
        maplist(uri_encoded(query_value), [Name, Value], Encoded),
        atomic_list_concat(Encoded, =, Field)
    ;   type_error(name_value, Pair)
    ).

%!  uri_is_global(+URI) is semidet.
%
%   URI has a scheme, and one longer than a drive letter.
uri_is_global(URI) :-
    must_be(nonvar, URI),
    uri_components(URI, uri_components(Scheme, _, _, _, _)),
    nonvar(Scheme),
    atom_chars(Scheme, [First, Second|Rest]),
    forall(member(Char, [First, Second|Rest]),
           ( char_type(Char, alnum) ; memberchk(Char, [+, -, '.']) )).

%!  uri_resolve(+URI, +Base, -Resolved) is det.
%
%   Resolved is where URI leads from Base.
uri_resolve(URI, Base, Resolved) :-
    maplist(must_be(nonvar), [URI, Base]),
    uri_components(URI, uri_components(Scheme, Authority, Path, Search, Fragment)),
    uri_components(Base, uri_components(BaseScheme, BaseAuthority, BasePath, BaseSearch, _)),
    (   ( nonvar(Scheme) ; nonvar(Authority) )
    ->  Full = Path
    ;   Authority = BaseAuthority,
        (   Path == '' -> Full = BasePath, inherit(Search, BaseSearch)
        ;   sub_atom(Path, 0, _, _, /) -> Full = Path
        ;   BasePath == '', nonvar(Authority) -> atom_concat(/, Path, Full)
        ;   atomic_list_concat(Segments, /, BasePath),
            once(append(Folders, [_], Segments)),
            append(Folders, [Path], Merged),
            atomic_list_concat(Merged, /, Full)
        )
    ),
    inherit(Scheme, BaseScheme),
    without_dots(Full, Plain),
    uri_components(Found, uri_components(Scheme, Authority, Plain, Search, Fragment)),
    Resolved = Found.

inherit(Own, Inherited) :-
    ( var(Own) -> Own = Inherited ; true ).

without_dots(Path, Plain) :-
    atomic_list_concat(Segments, /, Path),
    ( Segments = [''|Below], Below \== [] -> Root = [''] ; Root = [], Below = Segments ),
    follow(Below, [], Reversed),
    reverse(Reversed, Kept),
    append(Root, Kept, All),
    atomic_list_concat(All, /, Plain).

follow([], Kept, Kept).
follow([Segment|Segments], Kept0, Kept) :-
    (   memberchk(Segment, ['.', '..'])
    ->  ( Segment == '..', Kept0 = [_|Up] -> true ; Up = Kept0 ),
        ( Segments == [] -> Kept = [''|Up] ; follow(Segments, Up, Kept) )
    ;   follow(Segments, [Segment|Kept0], Kept)
    ).

%!  uri_normalized(+URI, -Normal) is det.
%!  uri_normalized(+URI, +Base, -Normal) is det.
%
%   Normal has its scheme and authority in lower case, no `.` or `..` in its path, and escapes just
%   where they are needed. With a Base, URI is resolved first.
uri_normalized(URI, Normal) :-
    normalized(uri, URI, Normal).

uri_normalized(URI, Base, Normal) :-
    uri_resolve(URI, Base, Resolved),
    normalized(uri, Resolved, Normal).

%!  uri_normalized_iri(+URI, -Normal) is det.
%!  uri_normalized_iri(+URI, +Base, -Normal) is det.
%
%   As uri_normalized/2,3, but characters beyond ASCII stand for themselves.
uri_normalized_iri(URI, Normal) :-
    normalized(iri, URI, Normal).

uri_normalized_iri(URI, Base, Normal) :-
    uri_resolve(URI, Base, Resolved),
    normalized(iri, Resolved, Normal).

%!  iri_normalized(+IRI, -Normal) is det.
%!  iri_normalized(+IRI, +Base, -Normal) is det.
%
%   As uri_normalized_iri/2,3, but the escapes that are there stay.
iri_normalized(IRI, Normal) :-
    normalized(as_given, IRI, Normal).

iri_normalized(IRI, Base, Normal) :-
    uri_resolve(IRI, Base, Resolved),
    normalized(as_given, Resolved, Normal).

normalized(Form, URI, Normal) :-
    must_be(nonvar, URI),
    uri_components(URI, uri_components(Scheme0, Authority0, Path0, Search0, Fragment0)),
    ( var(Scheme0) -> true ; downcase_atom(Scheme0, Scheme) ),
    (   var(Authority0)
    ->  true
    ;   downcase_atom(Authority0, Lower),
        escaped(Form, "!$&'()*+,;=:@[]", Lower, Authority)
    ),
    without_dots(Path0, Path1),
    kept(path, InPath),
    escaped(Form, InPath, Path1, Path),
    ( var(Search0) -> true ; normal_search(Form, [&, ;, =], Search0, Search) ),
    kept(fragment, InFragment),
    ( var(Fragment0) -> true ; escaped(Form, InFragment, Fragment0, Fragment) ),
    uri_components(Found, uri_components(Scheme, Authority, Path, Search, Fragment)),
    Normal = Found.

% The separators are split at first, so that one that is escaped stays so.
normal_search(Form, Separators, Search, Normal) :-
    (   Separators = [Separator|Others]
    ->  atomic_list_concat(Parts, Separator, Search),
        maplist(normal_search(Form, Others), Parts, Normals),
        atomic_list_concat(Normals, Separator, Normal)
    ;   kept(query_value, Kept),
        escaped(Form, Kept, Search, Normal)
    ).

escaped(uri, Kept, Text, Escaped) :-
    '$percent_decode'(Text, Plain),
    '$percent_encode'(Plain, Kept, utf8, Escaped).
escaped(iri, Kept, Text, Escaped) :-
    '$percent_decode'(Text, Plain),
    '$percent_encode'(Plain, Kept, none, Escaped).
escaped(as_given, Kept, Text, Escaped) :-
    string_concat("%", Kept, WithPercent),
    '$percent_encode'(Text, WithPercent, none, Escaped).

%!  uri_iri(?URI, ?IRI) is det.
%
%   URI has escapes where IRI has characters beyond ASCII. The result is normalized.
uri_iri(URI, IRI) :-
    ( nonvar(URI) -> normalized(iri, URI, IRI) ; normalized(uri, IRI, URI) ).

%!  uri_file_name(?URI, ?File) is semidet.
%
%   URI is the `file:` URI of a file on this machine.
uri_file_name(URI, File) :-
    (   nonvar(URI)
    ->  uri_components(URI, uri_components(Scheme, Host, Path, _, _)),
        Scheme == file,
        memberchk(Host, ['', localhost]),
        '$percent_decode'(Path, Decoded),
        (   atom_concat(/, Rest, Decoded),
            split_drive(Rest, _, _)
        ->  prolog_to_os_filename(Name, Rest),
            File = Name
        ;   File = Decoded
        )
    ;   absolute_file_name(File, Absolute),
        (   split_drive(Absolute, Drive, Below)
        ->  atom_concat('file:///', Drive, Start)
        ;   Start = 'file://',
            Below = Absolute
        ),
        uri_encoded(path, Below, Path),
        atom_concat(Start, Path, URI)
    ).

split_drive(File, Drive, Below) :-
    current_prolog_flag(windows, true),
    sub_atom(File, 1, 1, _, :),
    sub_atom(File, 0, 2, _, Drive),
    sub_atom(File, 2, _, 0, Below).

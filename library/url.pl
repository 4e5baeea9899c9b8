:- module(url,
          [ file_name_to_url/2, global_url/3, http_location/2, is_absolute_url/1, parse_url/2,
            parse_url/3, parse_url_search/2, set_url_encoding/2, url_iri/2, www_form_encode/2
          ]).

/** <module> URLs as lists of parts

The parts are protocol(Name), user(Name), host(Name), port(Number), path(Path), search(Fields) and
fragment(Name), all without escapes. `library(uri)` is the newer interface.
*/

:- use_module(library(uri), [uri_authority_components/2, uri_components/2, uri_resolve/3]).

:- dynamic encoding/1.

encoding(utf8).

%!  set_url_encoding(?Old, +New) is semidet.
%
%   Escapes are written in New, `utf8` or `iso_latin_1`, from now on. Both are always read.
set_url_encoding(Old, New) :-
    encoding(Old),
    must_be(atom, New),
    ( memberchk(New, [utf8, iso_latin_1]) -> true ; type_error(oneof([utf8, iso_latin_1]), New) ),
    retractall(encoding(_)),
    assertz(encoding(New)).

escaped(Kept, Text, Escaped) :-
    atom_string(Text, String),
    encoding(Encoding),
    '$percent_encode'(String, Kept, Encoding, Upper),
    atomic_list_concat([First|Others], '%', Upper),
    maplist(with_small_digits, Others, Lower),
    atomic_list_concat([First|Lower], '%', Joined),
    Escaped = Joined.

with_small_digits(Piece, Lower) :-
    sub_atom(Piece, 0, 2, Left, Digits),
    sub_atom(Piece, 2, Left, 0, Rest),
    downcase_atom(Digits, Small),
    atom_concat(Small, Rest, Lower).

replaced(Old, New, Text, Result) :-
    atomic_list_concat(Parts, Old, Text),
    atomic_list_concat(Parts, New, Result).

%!  www_form_encode(?Text, ?Encoded) is det.
%
%   Encoded is Text with `%` and two hexadecimal digits for each byte that is unsafe in a URL.
www_form_encode(Text, Encoded) :-
    (   nonvar(Text)
    ->  escaped("", Text, Escaped),
        replaced('%0a', '%0D%0A', Escaped, Encoded)
    ;   atom_string(Encoded, String),
        replaced(+, ' ', String, Spaced),
        '$percent_decode'(Spaced, Lines),
        replaced('\r\n', '\n', Lines, Text)
    ).

%!  url_iri(?URL, ?IRI) is det.
%
%   IRI is URL without its escapes.
url_iri(URL, IRI) :-
    ( nonvar(URL) -> '$percent_decode'(URL, IRI) ; escaped("/:?#&=", IRI, URL) ).

%!  is_absolute_url(+URL) is semidet.
%
%   URL starts with a protocol.
is_absolute_url(URL) :-
    must_be(nonvar, URL),
    uri_components(URL, uri_components(Scheme, _, _, _, _)),
    nonvar(Scheme),
    atom_chars(Scheme, [First|Rest]),
    char_type(First, alpha),
    forall(member(Char, Rest), ( char_type(Char, alnum) ; memberchk(Char, [+, -, '.']) )).

%!  global_url(+URL, +Base, -Global) is det.
%
%   Global is where URL leads from Base.
global_url(URL, Base, Global) :-
    url_text(Base, Text),
    uri_resolve(URL, Text, Global).

url_text(URL, Text) :-
    ( is_list(URL), URL = [First|_], compound(First) -> parse_url(Text, URL) ; Text = URL ).

%!  parse_url(?URL, ?Parts) is semidet.
%!  parse_url(?URL, +Base, ?Parts) is semidet.
%
%   Parts are those of URL, which is taken from Base if it is relative, or else as `http`.
parse_url(URL, Parts) :-
    nonvar(URL),
    !,
    atom_string(URL, String),
    ( is_absolute_url(String) -> Full = String ; string_concat("http://", String, Full) ),
    uri_components(Full, uri_components(Scheme, Authority, Path, Search, Fragment)),
    downcase_atom(Scheme, Protocol),
    phrase(( server(Protocol, Authority), location(Path, Search, Fragment) ), Found),
    Parts = [protocol(Protocol)|Found].
parse_url(URL, Parts) :-
    must_be(list, Parts),
    ignore(memberchk(protocol(Scheme), Parts)),
    ( memberchk(user(Name), Parts) -> escaped(":", Name, User) ; true ),
    ignore(memberchk(host(Host), Parts)),
    ( memberchk(port(Port), Parts), \+ is_default_port(Scheme, Port) -> true ; true ),
    uri_authority_components(Authority, uri_authority(User, _, Host, Port)),
    url_from(Scheme, Authority, Parts, URL).

parse_url(URL, Base, Parts) :-
    (   nonvar(URL)
    ->  global_url(URL, Base, Global),
        parse_url(Global, Parts)
    ;   (   memberchk(host(_), Parts)
        ->  parse_url(Relative, Parts)
        ;   url_from(_, _, Parts, Relative)
        ),
        global_url(Relative, Base, URL)
    ).

is_default_port(Scheme, Port) :-
    nonvar(Scheme),
    memberchk(Scheme-Port, [http-80, https-443]).

server(Protocol, Authority) -->
    (   { var(Authority) ; Protocol-Authority == file-'' }
    ->  []
    ;   { uri_authority_components(Authority, uri_authority(User, Password, Host, Port)),
          \+ sub_atom(Host, _, _, _, ' '),
          ( var(Password) -> Login = User ; atomic_list_concat([User, Password], :, Login) )
        },
        decoded_part(user, Login),
        [host(Host)],
        ( { var(Port) } -> [] ; { integer(Port) }, [port(Port)] )
    ).

location(Path, Search, Fragment) -->
    ( { Path == '' } -> [path(/)] ; decoded_part(path, Path) ),
    ( { var(Search) } -> [] ; { parse_url_search(Search, Fields) }, [search(Fields)] ),
    decoded_part(fragment, Fragment).

decoded_part(Name, Text) -->
    ( { var(Text) } -> [] ; { www_form_encode(Value, Text), Part =.. [Name, Value] }, [Part] ).

url_from(Scheme, Authority, Parts, URL) :-
    ( memberchk(path(Plain), Parts) -> escaped("/", Plain, Path) ; true ),
    ( memberchk(search(Fields), Parts), Fields \== [] -> search_text(Fields, Search) ; true ),
    ( memberchk(fragment(Name), Parts) -> escaped("", Name, Fragment) ; true ),
    uri_components(URL, uri_components(Scheme, Authority, Path, Search, Fragment)).

%!  http_location(?Parts, ?Location) is det.
%
%   As parse_url/2, for just a path, search and fragment. A fragment is never sent to a server, so
%   it is read but not written.
http_location(Parts, Location) :-
    (   nonvar(Location)
    ->  atom_string(Location, String),
        % The empty authority keeps a path such as `//a` or `a:b` whole.
        ( sub_string(String, 0, _, _, /) -> string_concat(//, String, URI) ; URI = String ),
        uri_components(URI, uri_components(_, _, Path, Search, Fragment)),
        phrase(location(Path, Search, Fragment), Parts)
    ;   must_be(list, Parts),
        exclude(subsumes_term(fragment(_)), Parts, Sent),
        url_from(_, _, Sent, Location)
    ).

%!  parse_url_search(?Search, ?Fields) is det.
%
%   Fields has Name=Value, or just Name, for each field of Search. Search is made as a list of
%   codes.
parse_url_search(Search, Fields) :-
    (   nonvar(Search)
    ->  split_string(Search, "&", "", Texts),
        maplist(field, Texts, Fields)
    ;   search_text(Fields, Text),
        atom_codes(Text, Search)
    ).

field(Text, Field) :-
    (   once(sub_string(Text, Before, _, After, =))
    ->  sub_string(Text, 0, Before, _, Left),
        sub_string(Text, _, After, 0, Right),
        maplist(www_form_encode, [Name, Value], [Left, Right]),
        Field = (Name=Value)
    ;   www_form_encode(Name, Text),
        Field = Name
    ).

search_text(Fields, Text) :-
    must_be(list, Fields),
    maplist(field_text, Fields, Texts),
    atomic_list_concat(Texts, &, Text).

field_text(Field, Text) :-
    must_be(ground, Field),
    ( Field = (Name=Value) -> Plain = [Name, Value] ; Field =.. Plain ),
    maplist(www_form_encode, Plain, Encoded),
    atomic_list_concat(Encoded, =, Text).

%!  file_name_to_url(?File, ?URL) is semidet.
%
%   URL is `file://` and the absolute name of File, without escapes.
file_name_to_url(File, URL) :-
    (   nonvar(File)
    ->  absolute_file_name(File, Absolute),
        ( sub_atom(Absolute, 0, _, _, /) -> Start = 'file://' ; Start = 'file:///' ),
        atom_concat(Start, Absolute, URL)
    ;   current_prolog_flag(windows, true),
        atom_concat('file:///', Name, URL),
        sub_atom(Name, 1, 1, _, :)
    ->  File = Name
    ;   atom_concat('file://', File, URL)
    ).

:- module(http_path, [http_absolute_location/3, http_clean_location_cache/0]).

/** <module> Names for the paths of a web site

A clause http:location(Alias, Expansion, Options) makes Alias(Path) mean Path under Expansion, which
is a path or another such term. Of several, that with the highest priority(Integer) in Options
counts. The alias `root` means the setting http:prefix, unless the program says otherwise.
*/

:- use_module(library(settings)).

:- multifile http:location/3.
:- dynamic http:location/3.

% What setting/4 would make: a bundled library loads without running a directive.
:- multifile settings:declared/6.
settings:declared(prefix, http, atom, '', 'What the paths of the site start with',
                  'library(http/http_path)':1).

http:location(root, Root, [priority(-100)]) :-
    setting(http:prefix, Prefix),
    ( Prefix == '' -> Root = (/) ; Root = Prefix ).

%!  http_absolute_location(+Spec, -Path, +Options) is det.
%
%   Path is what Spec, a text or Alias(Path), means. With relative_to(Base), a text that does not
%   start with a slash is taken from the folder of Base.
%
%   @error existence_error(http_alias, Alias) if http:location/3 does not know Alias.
http_absolute_location(Spec, Path, Options) :-
    must_be(nonvar, Spec),
    (   compound(Spec)
    ->  expanded(Spec, [], Path)
    ;   option(relative_to(Base), Options)
    ->  uri_resolve(Spec, Base, Path)
    ;   Path = Spec
    ).

% Open holds the aliases being expanded, none of which can be defined by itself.
expanded(Spec, Open, Path) :-
    (   compound(Spec)
    ->  compound_name_arguments(Spec, Alias, [Relative]),
        (   \+ memberchk(Alias, Open),
            expansion(Alias, Expansion)
        ->  expanded(Expansion, [Alias|Open], Folder)
        ;   existence_error(http_alias, Alias)
        ),
        path_text(Relative, Tail),
        ( sub_atom(Folder, _, 1, 0, /) -> Slash = '' ; Slash = (/) ),
        atomic_list_concat([Folder, Slash, Tail], Path)
    ;   Path = Spec
    ).

expansion(Alias, Expansion) :-
    findall(Priority-Found,
            ( http:location(Alias, Found, Options), option(priority(Priority), Options, 0) ),
            Ranked),
    sort(0, @>, Ranked, [Highest-Expansion|Others]),
    (   memberchk(Highest-Rival, Others)
    ->  print_message(warning, format("the location ~q is both ~q and ~q", [Alias, Expansion, Rival]))
    ;   true
    ).

path_text(Relative, Text) :-
    (   Relative == '.'
    ->  Text = ''
    ;   subsumes_term(_/_, Relative)
    ->  Relative = Front/Last,
        path_text(Front, Folder),
        atomic_list_concat([Folder, /, Last], Text)
    ;   must_be(atomic, Relative),
        Text = Relative
    ).

%!  http_clean_location_cache is det.
%
%   Changes to http:location/3 count from now on. They always do, as nothing is cached.
http_clean_location_cache.

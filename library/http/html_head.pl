:- module(html_head, [html_current_resource/1, html_requires//1, html_resource/2]).

/** <module> Linking a page to the scripts and style sheets that its parts need

A resource is named as for http_absolute_location/3. A program may add clauses to
html_head:mime_include(Type, Path)//, to link to other kinds than `.js` and `.css`.
*/

:- use_module(library(http/html_write)).
:- use_module(library(http/http_path)).

:- multifile mime_include//2.
:- dynamic resource/2.      % resource(About, Properties)

%!  html_resource(+About, +Properties) is det.
%
%   Adds to what is known of a resource. Properties are requires(Resources), where a plain name is
%   relative to About; ordered(true), if each of those needs the one before it; virtual(true), if
%   About is only a name for them; aggregate(Resources), if About replaces those; and
%   mime_type(Type), where the extension does not tell.
html_resource(About, Properties) :-
    must_be(ground, About),
    must_be(list, Properties),
    ( resource(About, Properties) -> true ; assertz(resource(About, Properties)) ).

%!  html_current_resource(?About) is nondet.
%
%   About has been given to html_resource/2.
html_current_resource(About) :-
    distinct(About, resource(About, _)).

%!  html_requires(+Resources)// is det.
%
%   Has the `head` of the page link to one resource or a list, and to all that those require. Each is
%   linked once, after what it requires.
html_requires(Resources) -->
    { must_be(ground, Resources) },
    html_post(head, gathered(links, Resources)).

% library(http/html_write) calls this once, with all that was posted.
links(Requests) -->
    { flatten(Requests, Specs),
      maplist(location([]), Specs, Paths),
      sort(Paths, Wanted),
      foldl(visit([]), Wanted, [], Latest),
      reverse(Latest, Ordered)
    },
    foldl(link, Ordered).

% The path of a resource, or of the aggregate that stands in for it.
location(Options, Spec, Path) :-
    http_absolute_location(Spec, Own, Options),
    (   property(Whole, aggregate(Parts)),
        member(Part, Parts),
        http_absolute_location(Part, Own, [relative_to(Whole)])
    ->  Path = Whole
    ;   Path = Own
    ).

property(Path, Property) :-
    resource(About, Properties),
    member(Property, Properties),
    http_absolute_location(About, Path, []).

% Open holds the resources that wait for this one, so that a ring of requirements ends.
visit(Open, Path, Done0, Done) :-
    (   ( memberchk(Path, Done0) ; memberchk(Path, Open) )
    ->  Done = Done0
    ;   findall(Required, requirement(Path, Required), Listed),
        ( property(Path, ordered(true)) -> Needed = Listed ; sort(Listed, Needed) ),
        foldl(visit([Path|Open]), Needed, Done0, Done1),
        Done = [Path|Done1]
    ).

% An aggregate needs what its parts need.
requirement(Path, Required) :-
    (   Owner = Path
    ;   property(Path, aggregate(Parts)),
        member(Part, Parts),
        http_absolute_location(Part, Owner, [relative_to(Path)])
    ),
    property(Owner, requires(Specs)),
    ( is_list(Specs) -> member(Spec, Specs) ; Spec = Specs ),
    (   atom(Spec),
        resource(Spec, _)
    ->  location([], Spec, Required)
    ;   location([relative_to(Owner)], Spec, Required)
    ).

link(Path) -->
    (   { property(Path, virtual(true)) }
    ->  []
    ;   { media_type(Path, Type) },
        (   ( mime_include(Type, Path) ; usual_link(Type, Path) )
        ->  []
        ;   { print_message(warning, format("cannot link to ~q, of type ~q", [Path, Type])) }
        )
    ).

media_type(Path, Type) :-
    (   property(Path, mime_type(Given))
    ->  Type = Given
    ;   file_name_extension(_, Extension, Path),
        extension_type(Extension, Known)
    ->  Type = Known
    ;   Type = application/unknown
    ).

extension_type(css, text/css).
extension_type(js, text/javascript).
extension_type(pl, text/'x-prolog').

usual_link(text/css, Path) -->
    html(link([rel(stylesheet), type('text/css'), href(Path)])).
usual_link(text/javascript, Path) -->
    html(script([type('text/javascript'), src(Path)], [])).

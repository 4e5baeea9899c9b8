:- module(prolog_versions, [require_prolog_version/2]).

/** <module> Checking that the system is recent enough for a program */

%!  require_prolog_version(+Version, +Features) is det.
%
%   The flag `version_data` is at least Version, a text such as '9.0.4', and the system has each of
%   Features: `threads`, `rational`, library(Name), or warning(Feature) for one that may be missing.
%
%   @error prolog_version(Version, Found) or prolog_feature(Feature) otherwise.
require_prolog_version(Version, Features) :-
    split_string(Version, "-", "", [Release|_]),
    split_string(Release, ".", "", Parts),
    (   maplist(number_string, Wanted, Parts)
    ->  true
    ;   domain_error(prolog_version, Version)
    ),
    current_prolog_flag(version_data, swi(Major, Minor, Patch, _)),
    (   Wanted @=< [Major, Minor, Patch]
    ->  true
    ;   atomic_list_concat([Major, Minor, Patch], '.', Found),
        throw(error(prolog_version(Version, Found), _))
    ),
    must_be(list, Features),
    maplist(require_feature, Features).

require_feature(warning(Feature)) =>
    (   has_feature(Feature)
    ->  true
    ;   print_message(warning, format("the program works best with ~p", [Feature]))
    ).
require_feature(Feature) =>
    ( has_feature(Feature) -> true ; throw(error(prolog_feature(Feature), _)) ).

has_feature(threads) => current_prolog_flag(threads, true).
has_feature(rational) => true.
has_feature(library(Name)) => exists_source(library(Name)).
has_feature(Feature) => domain_error(prolog_feature, Feature).

:- module(option,
          [merge_options/3, meta_options/3, option/2, option/3, select_option/3, select_option/4]).

/** <module> Lists of options, each Name(Value) or Name = Value */

:- meta_predicate meta_options(1, :, -).

%!  option(?Option, +Options) is semidet.
%
%   Option unifies with the first option of its name.
option(Option, Options) :-
    lookup(Option, Options, Found, _),
    Option = Found.

%!  option(?Option, +Options, +Default) is semidet.
%
%   Like option/2, where the value is Default if no option has that name.
option(Option, Options, Default) :-
    select_option(Option, Options, _, Default).

%!  select_option(?Option, +Options, -Rest) is semidet.
%
%   Like option/2. Rest holds the other options.
select_option(Option, Options, Rest) :-
    lookup(Option, Options, Found, Others),
    Option = Found,
    Rest = Others.

%!  select_option(?Option, +Options, -Rest, +Default) is semidet.
%
%   Like option/3. Rest holds the other options.
select_option(Option, Options, Rest, Default) :-
    (   lookup(Option, Options, Found, Others)
    ->  Option = Found,
        Rest = Others
    ;   arg(1, Option, Default),
        Rest = Options
    ).

lookup(Option, Options, Found, Rest) :-
    must_be(list, Options),
    functor(Option, Name, Arity),
    functor(Found, Name, Arity),
    (   selectchk(Found, Options, Rest)
    ->  true
    ;   Arity =:= 1,
        arg(1, Found, Value),
        selectchk(Name = Value, Options, Rest)
    ).

%!  merge_options(+New, +Old, -Merged) is det.
%
%   Merged holds New, and the options of Old whose names New lacks, each as Name(Value).
merge_options(New, Old, Merged) :-
    append(New, Old, All),
    maplist(canonical, All, Options),
    (   ( New == [] ; Old == [] )
    ->  Merged = Options
    ;   map_list_to_pairs(option_name, Options, Pairs),
        sort(1, @<, Pairs, Firsts),
        pairs_values(Firsts, Merged)
    ).

canonical(Name = Value, Option) => Option =.. [Name, Value].
canonical(Given, Option) => Option = Given.

option_name(Option, Name/Arity) :-
    functor(Option, Name, Arity).

%!  meta_options(:IsMeta, :Options0, -Options) is det.
%
%   Options is Options0 with the caller's module on each value whose name passes IsMeta.
meta_options(IsMeta, Module:Options0, Options) :-
    maplist(qualified(IsMeta, Module), Options0, Options).

qualified(IsMeta, Module, Option0, Option) :-
    (   Option0 = (Name = Value),
        call(IsMeta, Name)
    ->  Option = (Name = Module:Value)
    ;   Option0 =.. [Name, Value],
        call(IsMeta, Name)
    ->  Option =.. [Name, Module:Value]
    ;   Option = Option0
    ).

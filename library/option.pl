:- module(option,
          [ dict_options/2, merge_options/3, meta_options/3, option/2, option/3, select_option/3,
            select_option/4
          ]).

/** <module> Lists of options, each Name(Value) or Name = Value, or dicts of them */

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
    is_dict(Options),
    !,
    functor(Option, Name, 1),
    del_dict(Name, Options, Value, Rest),
    Found =.. [Name, Value].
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
merge_options(NewOptions, OldOptions, Merged) :-
    maplist(option_list, [NewOptions, OldOptions], [New, Old]),
    append(New, Old, All),
    maplist(canonical, All, Options),
    (   ( New == [] ; Old == [] )
    ->  Merged = Options
    ;   map_list_to_pairs(option_name, Options, Pairs),
        sort(1, @<, Pairs, Firsts),
        pairs_values(Firsts, Merged)
    ).

option_list(Options, List) :-
    (   is_dict(Options)
    ->  dict_options(Options, List)
    ;   List = Options
    ).

canonical(Name = Value, Option) => Option =.. [Name, Value].
canonical(Given, Option) => Option = Given.

option_name(Option, Name/Arity) :-
    functor(Option, Name, Arity).

%!  dict_options(?Dict, ?Options) is det.
%
%   Options has Name(Value) for each entry of Dict. Of options with one name, the first counts.
dict_options(Dict, Options) :-
    (   nonvar(Dict)
    ->  dict_pairs(Dict, _, Pairs),
        maplist(pair_option, Pairs, Options)
    ;   must_be(list, Options),
        maplist(canonical, Options, Canonical),
        maplist(pair_option, Pairs, Canonical),
        sort(1, @<, Pairs, Firsts),
        dict_pairs(Dict, _, Firsts)
    ).

pair_option(Name-Value, Option) :-
    Option =.. [Name, Value].

%!  meta_options(:IsMeta, :Options0, -Options) is det.
%
%   Options is Options0 with the caller's module on each value whose name passes IsMeta.
meta_options(IsMeta, Module:Options0, Options) :-
    option_list(Options0, List0),
    maplist(qualified(IsMeta, Module), List0, List),
    (   is_dict(Options0, Tag)
    ->  dict_create(Options, Tag, List)
    ;   Options = List
    ).

qualified(IsMeta, Module, Option0, Option) :-
    (   Option0 = (Name = Value),
        call(IsMeta, Name)
    ->  Option = (Name = Module:Value)
    ;   Option0 =.. [Name, Value],
        call(IsMeta, Name)
    ->  Option =.. [Name, Module:Value]
    ;   Option = Option0
    ).

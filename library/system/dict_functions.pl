% The functions that './3' calls on a dict: those that every dict has, and those of its tag's module.

:- module('$dict_functions', ['$dict_function'/3]).

'$dict_function'(get(Path), Dict, Value) :-
    !,
    get_path(Path, Dict, Value).
'$dict_function'(get(Path, Default), Dict, Value) :-
    !,
    (   get_path(Path, Dict, Found)
    *-> Value = Found
    ;   Value = Default
    ).
'$dict_function'(put(New), Dict, NewDict) :-
    !,
    put_dict(New, Dict, NewDict).
'$dict_function'(put(Path, Value), Dict, NewDict) :-
    !,
    path_keys(Path, Keys, []),
    put_keys(Keys, Dict, Value, NewDict).
'$dict_function'(Function, Dict, Value) :-
    is_dict(Dict, Tag),
    (   atom(Tag)
    ->  call(Tag:Function, Dict, Value)
    ;   existence_error(dict_function, Function, Dict)
    ).

get_path(Path, Dict, Value) :-
    (   nonvar(Path),
        Path = Outer/Key
    ->  get_path(Outer, Dict, Inner),
        get_path(Key, Inner, Value)
    ;   get_dict(Path, Dict, Value)
    ).

path_keys(Path, Keys, Rest) :-
    (   nonvar(Path),
        Path = Outer/Inner
    ->  path_keys(Outer, Keys, Middle),
        path_keys(Inner, Middle, Rest)
    ;   Keys = [Path|Rest]
    ).

% Whatever is on the way and is not a dict gives place to an empty one.
put_keys([], _, Value, Value).
put_keys([Key|Keys], Dict, Value, NewDict) :-
    (   Keys \== [],
        nonvar(Key),
        get_dict(Key, Dict, Inner),
        is_dict(Inner)
    ->  put_keys(Keys, Inner, Value, Changed)
    ;   put_keys(Keys, _{}, Value, Changed)
    ),
    put_dict(Key, Dict, Changed, NewDict).

:- module(dicts,
          [ dict_fill/4, dict_keys/2, dict_no_fill/3, dict_size/2, dicts_join/3, dicts_join/4,
            dicts_same_keys/2, dicts_same_tag/2, dicts_slice/3, dicts_to_compounds/4,
            dicts_to_same_keys/3
          ]).

/** <module> Lists of dicts, treated as the rows of a table */

:- meta_predicate dicts_to_same_keys(+, 3, -), dicts_to_compounds(?, +, 3, ?).

%!  dict_size(+Dict, -Count) is det.
%
%   Dict has Count keys.
dict_size(Dict, Count) :-
    must_be(dict, Dict),
    compound_name_arity(Dict, _, Arity),
    Count is Arity // 2.

%!  dict_keys(+Dict, -Keys) is det.
%
%   Keys is the ordered set of the keys of Dict.
dict_keys(Dict, Keys) :-
    must_be(dict, Dict),
    dict_pairs(Dict, _, Pairs),
    pairs_keys(Pairs, Keys).

%!  dicts_same_tag(+Dicts, ?Tag) is semidet.
%
%   Tag unifies with the tag of each of Dicts.
dicts_same_tag([], _).
dicts_same_tag([Dict|Dicts], Tag) :-
    is_dict(Dict, Tag),
    dicts_same_tag(Dicts, Tag).

%!  dicts_same_keys(+Dicts, ?Keys) is semidet.
%
%   Each of Dicts has exactly the ordered set Keys.
dicts_same_keys([], _).
dicts_same_keys([Dict|Dicts], Keys) :-
    dict_keys(Dict, Keys),
    dicts_same_keys(Dicts, Keys).

%!  dicts_to_same_keys(+Dicts, :OnEmpty, -Filled) is det.
%
%   Each of Filled has every key that any of Dicts has. A missing value comes from
%   call(OnEmpty, Key, Dict, Value).
dicts_to_same_keys(Dicts, OnEmpty, Filled) :-
    maplist(dict_keys, Dicts, KeySets),
    ord_union(KeySets, Keys),
    maplist(filled(Keys, OnEmpty), Dicts, Filled).

filled(Keys, OnEmpty, Dict, Filled) :-
    maplist(cell(OnEmpty, Dict), Keys, Values),
    pairs_keys_values(Pairs, Keys, Values),
    put_dict(Pairs, Dict, Filled).

cell(OnEmpty, Dict, Key, Value) :-
    (   get_dict(Key, Dict, Found)
    ->  Value = Found
    ;   call(OnEmpty, Key, Dict, Value)
    ).

%!  dict_fill(+Default, +Key, +Dict, -Value) is det.
%
%   Value is that of Key in Dict, or else a copy of Default. It serves as OnEmpty.
dict_fill(Default, Key, Dict, Value) :-
    (   get_dict(Key, Dict, Found)
    ->  Value = Found
    ;   copy_term(Default, Value)
    ).

%!  dict_no_fill(+Key, +Dict, -Value) is det.
%
%   Value is that of Key in Dict. As OnEmpty, it makes a missing key an error.
dict_no_fill(Key, Dict, Value) :-
    '.'(Dict, Key, Value).

%!  dicts_join(+Key, +Dicts, -Joined) is semidet.
%
%   Joined is ordered by Key, and has one dict for all those of Dicts that agree on it. Fails if
%   they differ on another key.
dicts_join(Key, Dicts, Joined) :-
    keyed(Key, Dicts, Pairs),
    group_pairs_by_key(Pairs, Groups),
    maplist(group_union, Groups, Joined).

keyed(Key, Dicts, Sorted) :-
    map_list_to_pairs(dict_no_fill(Key), Dicts, Pairs),
    keysort(Pairs, Sorted).

group_union(_-[First|Others], Union) :-
    foldl(united, Others, First, Union).

united(Dict, Other, Union) :-
    Dict >:< Other,
    put_dict(Dict, Other, Union).

%!  dicts_join(+Key, +Dicts1, +Dicts2, -Joined) is semidet.
%
%   As dicts_join/3, where a dict of Dicts1 is joined with at most one of Dicts2.
dicts_join(Key, Dicts1, Dicts2, Joined) :-
    keyed(Key, Dicts1, Pairs1),
    keyed(Key, Dicts2, Pairs2),
    merged(Pairs1, Pairs2, Joined).

merged([Key1-Dict1|Pairs1], [Key2-Dict2|Pairs2], Dicts) =>
    Dicts = [Dict|Later],
    (   Key1 == Key2
    ->  united(Dict1, Dict2, Dict),
        merged(Pairs1, Pairs2, Later)
    ;   Key1 @< Key2
    ->  Dict = Dict1,
        merged(Pairs1, [Key2-Dict2|Pairs2], Later)
    ;   Dict = Dict2,
        merged([Key1-Dict1|Pairs1], Pairs2, Later)
    ).
merged(Pairs1, Pairs2, Dicts) =>
    append(Pairs1, Pairs2, Pairs),
    pairs_values(Pairs, Dicts).

%!  dicts_slice(+Keys, +Dicts, -Sliced) is det.
%
%   Sliced are Dicts with no keys but those among Keys.
dicts_slice(Keys, Dicts, Sliced) :-
    sort(Keys, Set),
    maplist(sliced(Set), Dicts, Sliced).

sliced(Keys, Dict, Sliced) :-
    is_dict(Dict, Tag),
    convlist(entry(Dict), Keys, Pairs),
    dict_pairs(Sliced, Tag, Pairs).

entry(Dict, Key, Key-Value) :-
    get_dict(Key, Dict, Value).

%!  dicts_to_compounds(?Dicts, +Keys, :OnEmpty, ?Compounds) is semidet.
%
%   Each of Compounds has the tag of its dict as its name, or `row` if there is none, and the values
%   of Keys as its arguments. OnEmpty is as for dicts_to_same_keys/3.
dicts_to_compounds(Dicts, Keys, OnEmpty, Compounds) :-
    maplist(dict_row(Keys, OnEmpty), Dicts, Compounds).

dict_row(Keys, OnEmpty, Dict, Row) :-
    (   is_dict(Dict, Tag)
    ->  ( var(Tag) -> Name = row ; Name = Tag ),
        maplist(cell(OnEmpty, Dict), Keys, Values),
        compound_name_arguments(Row, Name, Values)
    ;   compound_name_arguments(Row, Tag, Values),
        pairs_keys_values(Pairs, Keys, Values),
        dict_pairs(Dict, Tag, Pairs)
    ).

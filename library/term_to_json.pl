:- module(term_to_json, [term_to_json/2, term_to_json/3]).

/** <module> Any term as a value for json_write_dict/2 */

%!  term_to_json(+Term, -JSON) is det.
%!  term_to_json(+Term, +Bindings, -JSON) is det.
%
%   JSON is Term with each compound made json{functor:Name, args:List}. A variable becomes a string:
%   its name in Bindings, a list of Name = Variable, or else a letter, or "_" if it occurs once. An
%   integer that does not fit 64 bits becomes an atom.
term_to_json(Term, JSON) :-
    term_to_json(Term, [], JSON).

term_to_json(Term, Bindings, JSON) :-
    must_be(acyclic, Term),
    copy_term_nat(Term-Bindings, Copy-Named),
    json_value(Copy, Converted),
    maplist(name_variable, Named),
    phrase(unnamed(Converted), Occurrences),
    term_singletons(Occurrences, Singletons),
    maplist(=("_"), Singletons),
    term_variables(Occurrences, Others),
    foldl(name_by_number, Others, 0, _),
    JSON = Converted.

name_variable(Name = Variable) :-
    ( var(Variable) -> atom_string(Name, Variable) ; true ).

name_by_number(Name, Number, Next) :-
    format(string(Name), "~p", ['$VAR'(Number)]),
    Next is Number + 1.

% The variables among the values, and so not the tags of dicts.
unnamed(Value) -->
    (   { var(Value) }
    ->  [Value]
    ;   { is_dict(Value) }
    ->  { dict_pairs(Value, _, Pairs), pairs_values(Pairs, Values) },
        foldl(unnamed, Values)
    ;   { is_list(Value) }
    ->  foldl(unnamed, Value)
    ;   []
    ).

json_value(Variable, JSON), var(Variable) =>
    JSON = Variable.
json_value('$VAR'(Number), JSON), integer(Number) =>
    name_by_number(JSON, Number, _).
json_value(@(Name), JSON), atom(Name), memberchk(Name, [true, false, null]) =>
    JSON = Name.
json_value(Integer, JSON), integer(Integer), ( Integer >= 1 << 63 ; Integer < -(1 << 63) ) =>
    term_to_atom(Integer, JSON).
json_value(List, JSON), is_list(List) =>
    maplist(json_value, List, JSON).
json_value(Dict, JSON), is_dict(Dict) =>
    dict_pairs(Dict, Tag, Pairs),
    pairs_keys_values(Pairs, Keys, Values),
    maplist(json_value, Values, Converted),
    pairs_keys_values(Members, Keys, Converted),
    ( atom(Tag) -> Kept = Tag ; true ),
    dict_pairs(JSON, Kept, Members).
json_value(Compound, JSON), compound(Compound) =>
    compound_name_arguments(Compound, Name, Arguments),
    maplist(json_value, Arguments, Converted),
    JSON = json{args:Converted, functor:Name}.
json_value(Atomic, JSON) =>
    JSON = Atomic.

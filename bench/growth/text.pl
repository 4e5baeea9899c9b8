% Atoms and strings.
:- module(growth_text, []).
:- use_module(inputs).

job(string_positions, N, repeated(N, "é", S), each(N, I, ( sub_string(S, I, 0, _, _), string_code(I, S, _) ))).
job(atom_positions, N, ( repeated(N, "é", S), atom_string(A, S) ), each(N, I, sub_atom(A, I, 0, _, _))).
job(text_length, N, repeated(N, "é", S), each(N, _, string_length(S, _))).
job(text_ends, N, repeated(N, "é", S), each(N, _, ( sub_atom(S, 0, _, _, é), sub_atom(S, _, _, 0, é) ))).
job(prefix_test, N, repeated(N, "a", S), each(N, _, \+ string_concat("b", _, S))).
job(same_text, N, repeated(N, "a", S), each(N, _, ( text_to_string(S, _), \+ atom_number(S, _) ))).
job(occurrences, N, repeated(N, "éb", S), forall(sub_string(S, _, _, _, "b"), true)).
job(characters, N, repeated(N, "é", S), forall(sub_atom(S, _, 1, _, _), true)).
job(conversions, N, repeated(N, "é", S), ( string_chars(S, C), atom_chars(A, C), atom_codes(A, _) )).
job(case, N, repeated(N, "é  ", S), ( upcase_atom(S, U), normalize_space(atom(_), U) )).
job(split_string, N, repeated(N, "é, ", S), ( split_string(S, ",", " ", _), split_string(S, "é, ", "é, ", _) )).
job(join, N, numlist(1, N, L), ( atomic_list_concat(L, ',', A), atomic_list_concat(_, ',', A) )).
job(new_atoms, N, fresh(F), each(N, I, atom_concat(F, I, _))).
job(format_arguments, N, ( numlist(1, N, L), repeated(N, "~w ", F) ), format(string(_), F, L)).
job(format_columns, N, ( numlist(1, N, L), repeated(N, "~t~w~9+", F) ), format(string(_), F, L)).
job(wildcard, N, repeated(N, "a", S), \+ wildcard_match("*a*a*b", S)).
job(grammar, N, ( repeated(N, "12 ", S), string_codes(S, C) ), phrase(numbers, C)).
job(lines, N, repeated(N, "  line\n", S), ( string_lines(S, _), dedent_lines(S, _, []) )).

:- use_module(library(dcg/basics)).
:- use_module(library(strings)).

numbers --> integer(_), !, blanks, numbers.
numbers --> [].

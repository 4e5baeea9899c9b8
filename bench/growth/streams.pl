% Reading and writing.
:- module(growth_streams, []).
:- use_module(inputs).
:- use_module(library(csv)).

job(get_char, N, input(N, "é", S), each(N, _, ( peek_char(S, _), get_char(S, _) ))).
job(read_lines, N, input(N, "é\r\n", S), each(N, _, ( read_line_to_string(S, _), line_count(S, _) ))).
job(read_long_line, N, input(N, "some words ", S), read_line_to_codes(S, _)).
job(read_terms, N, input(N, "f(X, 'é'). ", S), each(N, _, read_term(S, _, [term_position(_)]))).
job(read_faulty_terms, N, input(N, "f(a b).\n", S), each(N, _, catch(read(S, _), _, true))).
job(read_term_of_lines, N, ( repeated(N, "'a. b',\n", T), atomic_list_concat(['[', T, 'z].'], A), input(1, A, S) ), read(S, _)).
job(read_variables, N, ( length(V, N), term_to_atom(V, A) ), term_string(_, A, [variable_names(_), singletons(_)])).
job(read_positions, N, ( repeated(N, "é+", T), string_concat(T, "1", A) ), term_string(_, A, [subterm_positions(_)])).
job(read_comments, N, ( repeated(N, "% é\n", T), string_concat(T, "1", A) ), term_string(_, A, [comments(_)])).
job(seek, N, input(N, "line\n", S), each(N, I, ( At is 5 * (N - I), seek(S, At, bof, _), get_char(S, _) ))).
job(write_list, N, numlist(1, N, L), ( format(string(_), "~q ~p ~k", [L, L, L]) )).
job(write_operators, N, ( numlist(1, N, L), nested(left, -, L, T) ), term_to_atom(T, _)).
job(write_variables, N, length(V, N), with_output_to(string(_), write_canonical(V-V))).
job(write_names, N, findall(A = _, ( between(1, N, I), atom_concat('V', I, A) ), B),
    with_output_to(string(_), write_term(B, [variable_names(B)]))).
job(write_briefly, N, ( numlist(1, N, L), open_null_stream(S) ), each(N, _, write_term(S, L, [max_depth(3)]))).
job(write_pieces, N, true, with_output_to(string(_), each(N, I, format("~w ", [I])))).
job(portray_clause, N, ( findall(p(I, _), between(1, N, I), L), nested(right, ',', L, B) ),
    with_output_to(string(_), portray_clause((h :- B)))).
job(print_term, N, numlist(1, N, L), with_output_to(string(_), print_term(L, []))).
job(open_streams, N, length(L, N), ( maplist(open_string("a"), L), maplist(close, L) )).
job(csv_rows, N, input(N, "a,\"b\",1\r\n", S), ( csv_options(O, []), each(N, _, csv_read_row(S, _, O)) )).
job(csv_long_field, N, ( repeated(N, "line\n", T), atomic_list_concat(['"', T, '"\n'], A), input(1, A, S) ),
    ( csv_options(O, []), csv_read_row(S, _, O) )).

input(Size, Text, In) :-
    repeated(Size, Text, Whole),
    tmp_file_stream(utf8, File, Out),
    write(Out, Whole),
    close(Out),
    open(File, read, In, [encoding(utf8)]),
    delete_file(File).

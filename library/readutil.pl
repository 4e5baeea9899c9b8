:- module(read_util,
          [ read_file_to_codes/3, read_file_to_string/3, read_file_to_terms/3, read_line_to_codes/2,
            read_line_to_codes/3, read_line_to_string/2, read_stream_to_codes/2,
            read_stream_to_codes/3
          ]).

/** <module> Reading lines and whole files */

%!  read_line_to_codes(+Stream, -Codes, ?Tail) is det.
%
%   Codes is the next line with its newline, ending in Tail. At the end of the input Tail is [].
read_line_to_codes(Stream, Codes, Tail) :-
    get_code(Stream, Code),
    (   Code =:= -1
    ->  Codes = [],
        Tail = []
    ;   Code =:= 0'\n
    ->  Codes = [Code|Tail]
    ;   Codes = [Code|Rest],
        read_line_to_codes(Stream, Rest, Tail)
    ).

%!  read_stream_to_codes(+Stream, -Codes) is det.
%
%   Codes is all that is left of Stream.
read_stream_to_codes(Stream, Codes) :-
    read_string(Stream, _, String),
    string_codes(String, Read),
    Codes = Read.

%!  read_stream_to_codes(+Stream, -Codes, ?Tail) is det.
%
%   Like read_stream_to_codes/2, with Codes ending in Tail.
read_stream_to_codes(Stream, Codes, Tail) :-
    read_stream_to_codes(Stream, Read),
    append(Read, Tail, Codes).

%!  read_file_to_string(+File, -String, +Options) is det.
%
%   String is the text of File. Options go to absolute_file_name/3 and open/4.
read_file_to_string(File, String, Options) :-
    reading(File, Options, Stream, read_string(Stream, _, Text)),
    String = Text.

%!  read_file_to_codes(+File, -Codes, +Options) is det.
%
%   Like read_file_to_string/3, as codes. The option tail(Tail) leaves the list open.
read_file_to_codes(File, Codes, Options) :-
    option(tail(Tail), Options, []),
    reading(File, Options, Stream, read_stream_to_codes(Stream, Codes, Tail)).

%!  read_file_to_terms(+File, -Terms, +Options) is det.
%
%   Terms are the clauses written in File. Options are those of read_file_to_codes/3 and
%   read_term/3.
read_file_to_terms(File, Terms, Options) :-
    option(tail(Tail), Options, []),
    include(named([ back_quotes, character_escapes, cycles, dotlists, double_quotes, module,
                    syntax_errors, var_prefix
                  ]),
            Options, ReadOptions),
    reading(File, Options, Stream, read_terms(Stream, ReadOptions, Read, Tail)),
    Terms = Read.

read_terms(Stream, Options, Terms, Tail) :-
    read_term(Stream, Term, Options),
    (   Term == end_of_file
    ->  Terms = Tail
    ;   Terms = [Term|Rest],
        read_terms(Stream, Options, Rest, Tail)
    ).

reading(File, Options, Stream, Goal) :-
    include(named([expand, extensions, file_errors, file_type, relative_to]), Options, PathOptions),
    include(named([bom, encoding, eof_action, lock, newline, type, wait]), Options, OpenOptions),
    absolute_file_name(File, Path, [access(read)|PathOptions]),
    setup_call_cleanup(open(Path, read, Stream, OpenOptions), Goal, close(Stream)).

named(Names, Option) :-
    functor(Option, Name, 1),
    memberchk(Name, Names).

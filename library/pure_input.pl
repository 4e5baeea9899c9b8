:- module(pure_input,
          [ lazy_list_character_count//1, lazy_list_location//1, phrase_from_file/2,
            phrase_from_file/3, phrase_from_stream/2, stream_to_lazy_list/2, syntax_error//1
          ]).

/** <module> Running a grammar over a file

A file is read whole and parsed as a plain list. Any other stream is read a line at a time as the
grammar asks. While a grammar runs, a global variable holds input(Origin, Codes), from which
positions are worked out.
*/

:- meta_predicate phrase_from_file(//, +), phrase_from_file(//, +, +), phrase_from_stream(//, +).

%!  phrase_from_file(:Grammar, +File) is nondet.
%!  phrase_from_file(:Grammar, +File, +Options) is nondet.
%
%   Grammar matches the codes of File. Options go to open/4.
phrase_from_file(Grammar, File) :-
    phrase_from_file(Grammar, File, []).
phrase_from_file(Grammar, File, Options) :-
    setup_call_cleanup(open(File, read, Stream, Options),
                       read_stream_to_codes(Stream, Codes),
                       close(Stream)),
    parse(Grammar, file(File), Codes).

%!  phrase_from_stream(:Grammar, +Stream) is nondet.
%
%   Grammar matches the codes left in Stream.
phrase_from_stream(Grammar, Stream) :-
    stream_to_lazy_list(Stream, Codes),
    parse(Grammar, stream(Stream), Codes).

parse(Grammar, Origin, Codes) :-
    (   nb_current('$pure_input', Outer)
    ->  true
    ;   Outer = none
    ),
    b_setval('$pure_input', input(Origin, Codes)),
    phrase(Grammar, Codes),
    b_setval('$pure_input', Outer).

%!  stream_to_lazy_list(+Stream, -Codes) is det.
%
%   Codes is the rest of Stream, read when needed.
stream_to_lazy_list(Stream, Codes) :-
    lazy_list(read_line_to_codes(Stream), Codes).

%!  lazy_list_location(-Location)// is det.
%
%   Location is file(Name, Line, Column, Offset) or stream(Stream, Line, Column, Offset) for this
%   point of the input. For a plain list it is end_of_file-Count, with the number of codes left.
lazy_list_location(Location, Here, Here) :-
    '$skip_list'(Left, Here, _),
    (   nb_current('$pure_input', input(Origin, Codes))
    ->  '$skip_list'(Read, Codes, _),
        Offset is Read - Left,
        length(Before, Offset),
        append(Before, _, Codes),
        foldl(advance, Before, 1-0, Line-Column),
        Origin =.. [Kind, Name],
        Location =.. [Kind, Name, Line, Column, Offset]
    ;   Location = end_of_file-Left
    ).

advance(Code, Line0-Column0, Line-Column) :-
    (   Code == 0'\n
    ->  Line is Line0 + 1,
        Column = 0
    ;   Line = Line0,
        Column is Column0 + 1
    ).

%!  lazy_list_character_count(-Offset)// is det.
%
%   Offset codes come before this point of the input.
lazy_list_character_count(Offset) -->
    lazy_list_location(Location),
    {   Location = end_of_file-_
    ->  Offset = Location
    ;   arg(4, Location, Offset)
    }.

%!  syntax_error(+Cause)//
%
%   Raises a syntax error at this point of the input.
syntax_error(Cause) -->
    lazy_list_location(Location),
    { throw(error(syntax_error(Cause), Location)) }.

:- module(csv,
          [ csv//1, csv//2, csv_options/2, csv_read_file/2, csv_read_file/3, csv_read_file_row/3,
            csv_read_row/3, csv_read_stream/3, csv_write_file/2, csv_write_file/3,
            csv_write_stream/3
          ]).

/** <module> Comma-separated values

A row is a term such as row(ann, 31). The options are separator(Code), ignore_quotes(Boolean),
strip(Boolean), convert(Boolean), case(up, down or preserve), functor(Name), arity(Arity),
match_arity(Boolean) and skip_header(CommentStart).

An empty line is a row of one empty field. Where rows must have more, empty lines at the end are
ignored. Any other row of the wrong length is a domain error, which names its line.
*/

:- use_module(library(dcg/basics), [eol//0, eos//0, string_without//2, whites//0]).

%!  csv_options(-Compiled, +Options) is det.
%
%   Compiled holds Options in the form that csv_read_row/3 takes.
csv_options(csv(Separator, Plain, Strip, Convert, Case, Name, Arity, Match), Options) :-
    option(separator(Separator), Options, 0',),
    option(ignore_quotes(Plain), Options, false),
    option(strip(Strip), Options, false),
    option(convert(Convert), Options, true),
    option(case(Case), Options, preserve),
    option(functor(Name), Options, row),
    option(arity(Arity), Options, _),
    option(match_arity(Match), Options, true).

%!  csv(?Rows)// is semidet.
%!  csv(?Rows, +Options)// is semidet.
%
%   The text of Rows, which is written if they are ground and read otherwise.
csv(Rows) --> csv(Rows, []).
csv(Rows, Options) -->
    (   { ground(Rows) }
    ->  { csv_options(Format, Options) },
        foldl(emit_row(Format), Rows)
    ;   records(text, Options, Rows)
    ).

% Source is `text`, file(File), or stream(Line) for a stream that is at that line.
records(Source, Options, Rows) -->
    here(Text),
    { csv_options(Format, Options) },
    (   { option(skip_header(Start), Options) }
    ->  { string_codes(Start, Codes) },
        header(Codes)
    ;   []
    ),
    rows(Format, Source-Text, Rows).

here(Text, Text, Text).

header(Start) -->
    (   literal(Start)
    ->  string_without(`\n`, _),
        eol,
        header(Start)
    ;   empty_lines
    ).

empty_lines --> \+ eos, eol, !, empty_lines.
empty_lines --> [].

literal(Codes, List, Tail) :-
    append(Codes, Tail, List).

rows(Format, Origin, Rows) -->
    (   ( eos ; { needs_several_fields(Format) }, empty_lines, eos )
    ->  { Rows = [] }
    ;   row(Format, Origin, Row),
        { Rows = [Row|Others] },
        rows(Format, Origin, Others)
    ).

needs_several_fields(csv(_, _, _, _, _, _, Arity, Match)) :-
    Match \== false,
    integer(Arity),
    Arity > 1.

row(Format, Origin, Row) -->
    here(Start),
    fields(Format, Fields),
    { Format = csv(_, _, _, _, _, Name, Expected, Match),
      length(Fields, Arity),
      (   ( Expected = Arity ; Match == false )
      ->  Row =.. [Name|Fields]
      ;   place(Origin, Start, Place),
          throw(error(domain_error(row_arity(Expected), Arity), context(_, Place)))
      )
    }.

place(Source-Text, Rest, Place) :-
    ( Source = stream(First) -> true ; First = 1 ),
    line_of(Text, Rest, First, Line),
    (   Source = file(File)
    ->  format(atom(Place), "in the row at line ~d of ~w", [Line, File])
    ;   format(atom(Place), "in the row at line ~d", [Line])
    ).

line_of(Text, Rest, Line0, Line) :-
    (   same_term(Text, Rest)
    ->  Line = Line0
    ;   Text = [Code|Codes],
        ( ( Code == 0'\n ; Code == 0'\r, Codes \= [0'\n|_] ) -> Line1 is Line0 + 1 ; Line1 = Line0 ),
        line_of(Codes, Rest, Line1, Line)
    ).

fields(Format, [Value|Values]) -->
    { Format = csv(Separator, Plain, Strip, Convert, Case, _, _, _) },
    (   { Plain == false },
        padding(Strip, Separator),
        "\""
    ->  quoted(Codes),
        padding(Strip, Separator)
    ;   string_without([Separator, 0'\n, 0'\r], Raw),
        { stripped(Strip, Raw, Codes) }
    ),
    { value(Convert, Case, Codes, Value) },
    (   [Separator]
    ->  fields(Format, Values)
    ;   ( eol -> [] ; "\r" ),
        { Values = [] }
    ).

padding(Strip, Separator) -->
    (   { Strip == true, Separator \== 0'\t }
    ->  whites
    ;   []
    ).

quoted([0'"|Codes]) --> "\"\"", !, quoted(Codes).
quoted([]) --> "\"", !.
quoted([Code|Codes]) --> [Code], quoted(Codes).

stripped(false, Codes, Codes).
stripped(true, Raw, Codes) :-
    string_codes(Padded, Raw),
    split_string(Padded, "", " \t", [Text]),
    string_codes(Text, Codes).

value(Convert, Case, Codes, Value) :-
    (   Convert == true,
        name(Number, Codes),
        number(Number)
    ->  Value = Number
    ;   atom_codes(Atom, Codes),
        in_case(Case, Atom, Value)
    ).

in_case(preserve, Atom, Atom).
in_case(up, Atom, Upper) :- upcase_atom(Atom, Upper).
in_case(down, Atom, Lower) :- downcase_atom(Atom, Lower).

emit_row(Format, Row) -->
    { arg(1, Format, Separator),
      Row =.. [_|Fields]
    },
    emit_fields(Fields, Separator),
    "\r\n".

emit_fields([], _) --> [].
emit_fields([Field|Fields], Separator) -->
    { format(codes(Codes), "~w", [Field]) },
    (   { member(Special, [Separator, 0'", 0'\n, 0'\r]), memberchk(Special, Codes) }
    ->  "\"",
        foldl(emit_quoted, Codes),
        "\""
    ;   literal(Codes)
    ),
    (   { Fields == [] }
    ->  []
    ;   [Separator],
        emit_fields(Fields, Separator)
    ).

emit_quoted(0'") --> !, "\"\"".
emit_quoted(Code) --> [Code].

%!  csv_read_file(+File, -Rows) is semidet.
%!  csv_read_file(+File, -Rows, +Options) is semidet.
%
%   Rows are the records of File. In a `.tsv` file the separator is a tab.
csv_read_file(File, Rows) :-
    csv_read_file(File, Rows, []).
csv_read_file(File, Rows, Options0) :-
    file_options(File, Options0, Options),
    % A CR LF inside quotes is data, so the stream must not join it.
    read_file_to_codes(File, Codes, [newline(posix)|Options]),
    phrase(records(file(File), Options, Read), Codes),
    Rows = Read.

file_options(File, Options0, Options) :-
    (   atomic(File),
        file_name_extension(_, Extension, File),
        downcase_atom(Extension, tsv)
    ->  append(Options0, [separator(0'\t)], Options)
    ;   Options = Options0
    ).

%!  csv_read_stream(+Stream, -Rows, +Options) is semidet.
%
%   Rows are the records left in Stream, which is set to newline(posix).
csv_read_stream(Stream, Rows, Options) :-
    line_count(Stream, Line),
    keep_returns(Stream),
    read_stream_to_codes(Stream, Codes),
    phrase(records(stream(Line), Options, Read), Codes),
    Rows = Read.

keep_returns(Stream) :-
    ( stream_property(Stream, newline(posix)) -> true ; set_stream(Stream, newline(posix)) ).

%!  csv_read_file_row(+File, -Row, +Options) is nondet.
%
%   Row is each record of File in turn. The option line(Number) counts them.
csv_read_file_row(File, Row, Options) :-
    option(line(Number), Options, _),
    csv_read_file(File, Rows, [match_arity(false)|Options]),
    nth1(Number, Rows, Row).

%!  csv_read_row(+Stream, -Row, +Compiled) is semidet.
%
%   Row is the next record of Stream, or `end_of_file`. Compiled comes from csv_options/2.
%   Stream is set to newline(posix), so that a CR LF inside quotes is kept.
csv_read_row(Stream, Row, Format) :-
    line_count(Stream, Line),
    keep_returns(Stream),
    record(Stream, Format, stream(Line), Read),
    Row = Read.

record(Stream, Format, Source, Row) :-
    read_line_to_codes(Stream, Line, Tail),
    (   Line == []
    ->  Row = end_of_file
    ;   needs_several_fields(Format),
        \+ \+ ( Tail = [], phrase(empty_lines, Line) ),
        ends(Stream)
    ->  Row = end_of_file
    ;   whole_record(Stream, Format, Source, Line-Tail, Row)
    ).

% A quoted field may hold line breaks, so lines are added until they make a record.
whole_record(Stream, Format, Source, Codes-Tail, Row) :-
    (   Tail = [],
        phrase(row(Format, Source-Codes, Row), Codes)
    ->  true
    ;   lines_to_quote(Stream, Tail, Rest),
        whole_record(Stream, Format, Source, Codes-Rest, Row)
    ).

lines_to_quote(Stream, Codes, Rest) :-
    \+ at_end_of_stream(Stream),
    read_line_to_codes(Stream, Codes, Tail),
    (   \+ \+ ( Tail = [], memberchk(0'", Codes) )
    ->  Rest = Tail
    ;   lines_to_quote(Stream, Tail, Rest)
    ).

% Skips empty lines, and says whether nothing follows them.
ends(Stream) :-
    peek_code(Stream, Code),
    (   memberchk(Code, `\r\n`)
    ->  get_code(Stream, _),
        ends(Stream)
    ;   Code == -1
    ).

%!  csv_write_file(+File, +Rows) is det.
%!  csv_write_file(+File, +Rows, +Options) is det.
%
%   Writes Rows to File. In a `.tsv` file the separator is a tab.
csv_write_file(File, Rows) :-
    csv_write_file(File, Rows, []).
csv_write_file(File, Rows, Options0) :-
    file_options(File, Options0, Options),
    % A line feed inside a field is data, on Windows too.
    setup_call_cleanup(open(File, write, Stream, [newline(posix)|Options]),
                       csv_write_stream(Stream, Rows, Options),
                       close(Stream)).

%!  csv_write_stream(+Stream, +Rows, +Options) is det.
%
%   Writes Rows to Stream.
csv_write_stream(Stream, Rows, Options) :-
    must_be(list, Rows),
    csv_options(Format, Options),
    forall(member(Row, Rows),
           ( phrase(emit_row(Format, Row), Codes), format(Stream, "~s", [Codes]) )).

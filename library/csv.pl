:- module(csv,
          [ csv//1, csv//2, csv_options/2, csv_read_file/2, csv_read_file/3, csv_read_file_row/3,
            csv_read_row/3, csv_read_stream/3, csv_write_file/2, csv_write_file/3,
            csv_write_stream/3
          ]).

/** <module> Comma-separated values

A row is a term such as row(ann, 31). The options are separator(Code), ignore_quotes(Boolean),
strip(Boolean), convert(Boolean), case(up, down or preserve), functor(Name), arity(Arity),
match_arity(Boolean) and skip_header(CommentStart).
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
    { csv_options(Format, Options) },
    (   { ground(Rows) }
    ->  foldl(emit_row(Format), Rows)
    ;   { option(skip_header(Start), Options) }
    ->  { string_codes(Start, Codes) },
        header(Codes),
        rows(Format, Rows)
    ;   rows(Format, Rows)
    ).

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

rows(Format, Rows) -->
    (   eos
    ->  { Rows = [] }
    ;   row(Format, Row),
        { Rows = [Row|Others] },
        rows(Format, Others)
    ).

row(Format, Row) -->
    fields(Format, Fields),
    { Format = csv(_, _, _, _, _, Name, Expected, Match),
      length(Fields, Arity),
      (   ( Expected = Arity ; Match == false )
      ->  Row =.. [Name|Fields]
      ;   domain_error(row_arity(Expected), Arity)
      )
    }.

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
    read_file_to_codes(File, Codes, Options),
    phrase(csv(Read, Options), Codes),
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
%   Rows are the records left in Stream.
csv_read_stream(Stream, Rows, Options) :-
    read_stream_to_codes(Stream, Codes),
    phrase(csv(Read, Options), Codes),
    Rows = Read.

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
csv_read_row(Stream, Row, Format) :-
    (   at_end_of_stream(Stream)
    ->  Row = end_of_file
    ;   record(Stream, Format, [], Read),
        Row = Read
    ).

% A quoted field may hold line breaks, so lines are added until they make a record.
record(Stream, Format, Before, Row) :-
    read_line_to_codes(Stream, Line, []),
    Line \== [],
    append(Before, Line, Codes),
    (   phrase(row(Format, Row), Codes)
    ->  true
    ;   record(Stream, Format, Codes, Row)
    ).

%!  csv_write_file(+File, +Rows) is det.
%!  csv_write_file(+File, +Rows, +Options) is det.
%
%   Writes Rows to File. In a `.tsv` file the separator is a tab.
csv_write_file(File, Rows) :-
    csv_write_file(File, Rows, []).
csv_write_file(File, Rows, Options0) :-
    file_options(File, Options0, Options),
    option(encoding(Encoding), Options, utf8),
    setup_call_cleanup(open(File, write, Stream, [encoding(Encoding)]),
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

:- module(lazy_lists,
          [ lazy_engine_next/4, lazy_findall/3, lazy_findall/4, lazy_get_codes/4, lazy_list/2,
            lazy_list/3, lazy_list_length/2, lazy_list_materialize/1, lazy_message_queue/4,
            lazy_read_lines/4, lazy_read_terms/4
          ]).

/** <module> Lists that grow as they are read

The open end of such a list has the attribute source(Producer, Memo). Memo is filled by nb_setarg/3
when the end is first unified, so that backtracking reads nothing twice.
*/

:- meta_predicate
    lazy_findall(?, 0, -), lazy_findall(+, ?, 0, -), lazy_list(2, -), lazy_list(3, +, -).

%!  lazy_list(:Next, -List) is det.
%
%   List grows by call(Next, Slice, Tail), which binds Tail to [] after the last element.
lazy_list(Next, List) :-
    put_attr(List, lazy_lists, source(slices(Next), memo(_))).

%!  lazy_list(:Next, +State, -List) is det.
%
%   List grows one element at a time by call(Next, State0, State, Element), until that fails.
lazy_list(Next, State, List) :-
    put_attr(List, lazy_lists, source(steps(Next, State), memo(_))).

%!  lazy_findall(?Template, :Goal, -List) is det.
%!  lazy_findall(+Chunk, ?Template, :Goal, -List) is det.
%
%   List holds Template for each solution of Goal, of which there may be no end. An engine finds
%   them Chunk at a time, or one by one.
lazy_findall(Template, Goal, List) :-
    lazy_findall(1, Template, Goal, List).

lazy_findall(Chunk, Template, Goal, List) :-
    must_be(positive_integer, Chunk),
    engine_create(Template, Goal, Engine),
    lazy_list(lazy_engine_next(Engine, Chunk), List).

attr_unify_hook(source(Producer, Memo), Value) :-
    (   arg(1, Memo, Known),
        var(Known)
    ->  produce(Producer, Produced, Open, Reached),
        nb_setarg(1, Memo, read(Produced, Open, Reached, memo(_)))
    ;   true
    ),
    arg(1, Memo, read(Slice, Tail, State, NextMemo)),
    (   var(Tail)
    ->  successor(Producer, State, NextProducer),
        put_attr(Tail, lazy_lists, source(NextProducer, NextMemo))
    ;   true
    ),
    Value = Slice.

produce(slices(Next), Slice, Tail, none) :-
    once(call(Next, Slice, Tail)).
produce(steps(Next, State0), Slice, Tail, State) :-
    (   call(Next, State0, State, Element)
    ->  Slice = [Element|Tail]
    ;   Slice-Tail = []-[]
    ).

successor(slices(Next), _, slices(Next)).
successor(steps(Next, _), State, steps(Next, State)).

attribute_goals(List) -->
    { get_attr(List, lazy_lists, source(Producer, _)) },
    (   { Producer = slices(Next) }
    ->  [lazy_list(Next, List)]
    ;   { Producer = steps(Next, State) },
        [lazy_list(Next, State, List)]
    ).

%!  lazy_list_materialize(?List) is det.
%
%   Reads List to its end.
lazy_list_materialize(List) :-
    lazy_list_length(List, _).

%!  lazy_list_length(?List, -Length) is det.
%
%   Reads List to its end, and finds Length elements.
lazy_list_length(List, Length) :-
    count(List, 0, Length).

count(List, Seen, Length) :-
    '$skip_list'(Count, List, Tail),
    Total is Seen + Count,
    (   Tail == []
    ->  Length = Total
    ;   \+ get_attr(Tail, lazy_lists, _)
    ->  must_be(list, List)
    ;   Tail = []
    ->  Length = Total
    ;   Tail = [_|_],
        count(Tail, Total, Length)
    ).

%!  lazy_get_codes(+Stream, +Count, -Slice, -Tail) is det.
%
%   For lazy_list/2: the next Count codes of Stream.
lazy_get_codes(Stream, Count, Slice, Tail) :-
    slice(Count, get_code(Stream), -1, Slice, Tail).

%!  lazy_read_terms(+Stream, +Options, -Slice, -Tail) is det.
%
%   For lazy_list/2: the next chunk(Count) terms of Stream, read with the other Options.
lazy_read_terms(Stream, Options, Slice, Tail) :-
    select_option(chunk(Count), Options, ReadOptions, 10),
    slice(Count, next_term(Stream, ReadOptions), end_of_file, Slice, Tail).

next_term(Stream, Options, Term) :-
    read_term(Stream, Term, Options).

%!  lazy_read_lines(+Stream, +Options, -Slice, -Tail) is det.
%
%   For lazy_list/2: the next chunk(Count) lines of Stream, as(Type): `string`, `atom`, `codes` or
%   `chars`.
lazy_read_lines(Stream, Options, Slice, Tail) :-
    option(chunk(Count), Options, 10),
    option(as(Type), Options, string),
    must_be(oneof([atom, chars, codes, string]), Type),
    slice(Count, next_line(Stream, Type), -1, Slice, Tail).

next_line(Stream, Type, Line) :-
    read_line_to_string(Stream, String),
    (   String == end_of_file
    ->  Line = -1
    ;   Sink =.. [Type, Line],
        format(Sink, "~s", [String])
    ).

%!  lazy_engine_next(+Engine, +Count, -Slice, -Tail) is det.
%
%   For lazy_list/2: the next Count answers of Engine.
lazy_engine_next(Engine, Count, Slice, Tail) :-
    successes(Count, engine_next(Engine), Slice, Tail).

%!  lazy_message_queue(+Queue, +Options, -Slice, -Tail) is det.
%
%   For lazy_list/2: the next chunk(Count) messages of Queue. The list ends when
%   thread_get_message/3 fails with the other Options.
lazy_message_queue(Queue, Options, Slice, Tail) :-
    select_option(chunk(Count), Options, Others, 1),
    successes(Count, next_message(Queue, Others), Slice, Tail).

next_message(Queue, Options, Message) :-
    thread_get_message(Queue, Message, Options).

successes(Count, Next, Slice, Tail) :-
    (   Count =:= 0
    ->  Slice = Tail
    ;   call(Next, Item)
    ->  Slice = [Item|Rest],
        Left is Count - 1,
        successes(Left, Next, Rest, Tail)
    ;   Slice = [],
        Tail = []
    ).

slice(Count, Read, End, Slice, Tail) :-
    (   Count =:= 0
    ->  Slice = Tail
    ;   call(Read, Item),
        (   Item == End
        ->  Slice = [],
            Tail = []
        ;   Slice = [Item|Rest],
            Left is Count - 1,
            slice(Left, Read, End, Rest, Tail)
        )
    ).

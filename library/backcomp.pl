:- module(backward_compatibility,
          [ 'C'/3, at_initialization/1, atom_prefix/2, checklist/2, concat/3, concat_atom/2,
            concat_atom/3, convert_time/2,
            convert_time/8, current_module/2, displayq/1, displayq/2, export_list/2,
            feature/2, flush/0, free_variables/2, hash/1, hash_term/2, index/1, merge/3,
            merge_set/3, proper_list/1, read_clause/1, read_clause/2, read_variables/2,
            read_variables/3, set_feature/2, setup_and_call_cleanup/3, setup_and_call_cleanup/4,
            sformat/2, sformat/3, string_to_atom/2, string_to_list/2, sublist/3, substring/4,
            write_ln/1, current_mutex/3, current_thread/2, message_queue_size/2
          ]).

/** <module> Names from earlier versions of SWI-Prolog */

:- meta_predicate
    at_initialization(0), checklist(1, +), setup_and_call_cleanup(0, 0, 0),
    setup_and_call_cleanup(0, 0, ?, 0), sublist(1, +, ?).

%!  'C'(?List, ?Head, ?Tail) is semidet.
%
%   List is [Head|Tail].
'C'([Head|Tail], Head, Tail).

%!  at_initialization(:Goal) is det.
%
%   An older name for initialization/1.
at_initialization(Goal) :- initialization(Goal).

%!  checklist(:Goal, +List) is nondet.
%
%   An older name for maplist/2.
checklist(Goal, List) :- maplist(Goal, List).

%!  sublist(:Test, +List, ?Kept) is det.
%
%   An older name for include/3.
sublist(Test, List, Kept) :- include(Test, List, Kept).

%!  concat(?Front, ?Back, ?Whole) is nondet.
%
%   An older name for atom_concat/3.
concat(Front, Back, Whole) :- atom_concat(Front, Back, Whole).

%!  concat_atom(+Parts, -Atom) is det.
%!  concat_atom(?Parts, +Separator, ?Atom) is det.
%
%   An older name for atomic_list_concat/2,3.
concat_atom(Parts, Atom) :-
    (   Parts = [Front, Back],
        nonvar(Atom)
    ->  atom_concat(Front, Back, Atom)
    ;   atomic_list_concat(Parts, Atom)
    ).
concat_atom(Parts, Separator, Atom) :- atomic_list_concat(Parts, Separator, Atom).

%!  convert_time(+Stamp, -String) is det.
%
%   String is the local date and time of Stamp.
convert_time(Stamp, String) :- format_time(string(String), '%a %b %e %H:%M:%S %Y', Stamp).

%!  convert_time(+Stamp, -Year, -Month, -Day, -Hour, -Minute, -Second, -Millisecond) is det.
%
%   The parts of the local date and time of Stamp.
convert_time(Stamp, Year, Month, Day, Hour, Minute, Second, Millisecond) :-
    stamp_date_time(Stamp, date(Year, Month, Day, Hour, Minute, Seconds, _, _, _), local),
    Second is truncate(Seconds),
    Millisecond is truncate((Seconds - Second) * 1000).

%!  current_module(?Module, ?File) is nondet.
%
%   Module was loaded from File.
current_module(Module, File) :- module_property(Module, file(File)).

%!  export_list(+Module, -Exports) is det.
%
%   Module exports these predicates.
export_list(Module, Exports) :- module_property(Module, exports(Exports)).

%!  displayq(+Term) is det.
%!  displayq(+Stream, +Term) is det.
%
%   Writes Term with quotes and without operators.
displayq(Term) :- write_term(Term, [quoted(true), ignore_ops(true)]).
displayq(Stream, Term) :- write_term(Stream, Term, [quoted(true), ignore_ops(true)]).

%!  feature(?Flag, ?Value) is nondet.
%
%   An older name for current_prolog_flag/2.
feature(Flag, Value) :- current_prolog_flag(Flag, Value).

%!  set_feature(+Flag, +Value) is det.
%
%   An older name for set_prolog_flag/2.
set_feature(Flag, Value) :- set_prolog_flag(Flag, Value).

%!  flush is det.
%
%   An older name for flush_output/0.
flush :- flush_output.

%!  free_variables(+Term, -Variables) is det.
%
%   An older name for term_variables/2.
free_variables(Term, Variables) :- term_variables(Term, Variables).

%!  hash(+Indicator) is det.
%!  index(+Head) is det.
%
%   Accepts a request for an index. Indexes are built whenever calls need them.
hash(_).
index(_).

%!  hash_term(+Term, -Hash) is det.
%
%   An older name for term_hash/2.
hash_term(Term, Hash) :- term_hash(Term, Hash).

%!  merge(+Xs, +Ys, -Merged) is det.
%
%   Merges two sorted lists and keeps duplicates.
merge([], Ys, Ys).
merge([X|Xs], Ys, Merged) :-
    (   Ys = [Y|Later],
        Y @< X
    ->  Merged = [Y|Rest],
        merge([X|Xs], Later, Rest)
    ;   Merged = [X|Rest],
        merge(Xs, Ys, Rest)
    ).

%!  merge_set(+Xs, +Ys, -Union) is det.
%
%   An older name for ord_union/3.
merge_set(Xs, Ys, Union) :- ord_union(Xs, Ys, Union).

%!  proper_list(@Term) is semidet.
%
%   An older name for is_list/1.
proper_list(Term) :- is_list(Term).

%!  read_clause(-Term) is det.
%!  read_clause(+Stream, -Term) is det.
%
%   Reads a term.
read_clause(Term) :- read_term(Term, []).
read_clause(Stream, Term) :- read_term(Stream, Term, []).

%!  read_variables(-Term, -Names) is det.
%!  read_variables(+Stream, -Term, -Names) is det.
%
%   Reads a term. Names holds Name = Variable for its variables.
read_variables(Term, Names) :- read_term(Term, [variable_names(Names)]).
read_variables(Stream, Term, Names) :- read_term(Stream, Term, [variable_names(Names)]).

%!  setup_and_call_cleanup(:Setup, :Goal, :Cleanup) is nondet.
%!  setup_and_call_cleanup(:Setup, :Goal, ?Catcher, :Cleanup) is nondet.
%
%   Older names for setup_call_cleanup/3 and setup_call_catcher_cleanup/4.
setup_and_call_cleanup(Setup, Goal, Cleanup) :-
    setup_call_cleanup(Setup, Goal, Cleanup).
setup_and_call_cleanup(Setup, Goal, Catcher, Cleanup) :-
    setup_call_catcher_cleanup(Setup, Goal, Catcher, Cleanup).

%!  sformat(-String, +Format) is det.
%!  sformat(-String, +Format, +Arguments) is det.
%
%   String is what format/2 would print.
sformat(String, Format) :- format(string(String), Format, []).
sformat(String, Format, Arguments) :- format(string(String), Format, Arguments).

%!  atom_prefix(+Atom, +Prefix) is semidet.
%
%   Atom starts with Prefix.
atom_prefix(Atom, Prefix) :- sub_atom(Atom, 0, _, _, Prefix).

%!  string_to_atom(?String, ?Atom) is det.
%
%   atom_string/2 with its arguments swapped.
string_to_atom(String, Atom) :- atom_string(Atom, String).

%!  string_to_list(?String, ?Codes) is det.
%
%   An older name for string_codes/2.
string_to_list(String, Codes) :- string_codes(String, Codes).

%!  substring(+String, +Start, +Length, -Sub) is semidet.
%
%   Sub is the Length characters of String from Start, counting from 1.
substring(String, Start, Length, Sub) :-
    Before is Start - 1,
    sub_string(String, Before, Length, _, Sub).

%!  write_ln(+Term) is det.
%
%   An older name for writeln/1.
write_ln(Term) :- writeln(Term).

%!  current_thread(?Thread, ?Status) is nondet.
%!  current_mutex(?Mutex, ?Owner, ?Count) is nondet.
%!  message_queue_size(+Queue, -Size) is det.
%
%   Older ways to ask for these properties. A mutex that is not locked has the Owner [].
current_thread(Thread, Status) :-
    ( var(Thread) -> true ; is_thread(Thread) ),
    thread_property(Thread, status(Status)).

current_mutex(Mutex, Owner, Count) :-
    catch(mutex_property(Mutex, status(Status)), error(existence_error(_, _), _), fail),
    ( Status == unlocked -> Owner-Count = []-0 ; Status = locked(Owner, Count) ).

message_queue_size(Queue, Size) :-
    message_queue_property(Queue, size(Size)).

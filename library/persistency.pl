:- module(persistency,
          [ (persistent)/1, current_persistent_predicate/1, db_attach/2, db_attached/1, db_detach/0,
            db_sync/1, db_sync_all/1, op(1150, fx, persistent)
          ]).

/** <module> Dynamic facts that are kept in a file

The file is a journal of created(Time), assert(Fact), asserta(Fact), retract(Fact) and
retractall(Pattern, Count). A change is written before it is made, so none is made that is not kept.

Each entry is one line. A kill or a full disk can tear the last one: loading leaves it out, and it is
cut off before the next is appended. Loading never changes the file, which may be another's to write.
*/

:- meta_predicate
    persistent(:), current_persistent_predicate(:), db_attach(:, +), db_attached(:), db_sync(:).
:- multifile declared/2.    % declared(Module, Declaration)
:- dynamic
    attached/2,             % attached(Module, File)
    syncing/2,              % syncing(Module, flush, close or none)
    journal/2,              % journal(Module, Stream), while the file is open
    torn/1.                 % torn(File), if its last entry was found torn
:- '$declare'(definition, [(persistent)/1]).

%!  persistent(:Declarations) is det.
%
%   As a directive, `:- persistent score(name:atom, points:integer)` makes score/2 dynamic, and
%   defines assert_score/2, asserta_score/2, retract_score/2 and retractall_score/2, which also
%   change the file given to db_attach/2.
persistent(Module:Declarations) :-
    (   source_location(_, _)
    ->  comma_list(Declarations, List),
        maplist(define(Module), List)
    ;   throw(error(context_error(nodirective, persistent(Declarations)), _))
    ).

define(Module, Declaration) :-
    must_be(callable, Declaration),
    functor(Declaration, Name, Arity),
    dynamic(Module:Name/Arity),
    length(Arguments, Arity),
    Fact =.. [Name|Arguments],
    findall((Head :- persistency:change(Verb, Module, Declaration, Fact)),
            ( changer(Name, Verb, Changer), Head =.. [Changer|Arguments] ),
            Clauses),
    compile_aux_clauses([persistency:declared(Module, Declaration)|Clauses]).

changer(Name, Verb, Changer) :-
    member(Verb, [assert, asserta, retract, retractall]),
    atomic_list_concat([Verb, Name], '_', Changer).

change(retract, Module, _, Fact) :-
    !,
    clause(Module:Fact, true, Clause),
    log(Module, retract(Fact)),
    erase(Clause).
change(retractall, Module, _, Fact) :-
    !,
    aggregate_all(count, Module:Fact, Count),
    ( Count =:= 0 -> true ; log(Module, retractall(Fact, Count)) ),
    retractall(Module:Fact).
change(Verb, Module, Declaration, Fact) :-
    forall(( compound(Declaration), arg(Position, Declaration, _:Type), nonvar(Type) ),
           ( arg(Position, Fact, Value), must_be(Type, Value) )),
    Entry =.. [Verb, Fact],
    log(Module, Entry),
    replay(Entry, Module).

log(Module, Entry) :-
    ( attached(Module, File) -> true ; existence_error(db_file, Module) ),
    ( journal(Module, Out) -> true ; open_journal(Module, File, Out) ),
    (   syncing(Module, none)
    ->  ( byte_count(Out, 0) -> write_header(Out) ; true ),
        write_entry(Out, Entry)
    ;   write_through(Module, File, Out, Entry)
    ).

% An entry that cannot be written whole is cut off again.
write_through(Module, File, Out, Entry) :-
    seek(Out, 0, eof, Size),
    catch(( ( Size =:= 0 -> write_header(Out) ; true ), write_entry(Out, Entry), flush_output(Out) ),
          Error,
          (   retractall(journal(Module, _)),
              close(Out, [force(true)]),
              truncate(File, Size),
              throw(Error)
          )),
    ( syncing(Module, close) -> sync(close, Module, File) ; true ).

open_journal(Module, File, Out) :-
    (   exists_file(File),
        ( retract(torn(File)) ; lacks_last_newline(File) ),
        read_journal(File, _, torn(Size))
    ->  truncate(File, Size)
    ;   true
    ),
    open(File, append, Out, [encoding(utf8)]),
    assertz(journal(Module, Out)),
    ( lacks_last_newline(File) -> nl(Out) ; true ).

lacks_last_newline(File) :-
    \+ size_file(File, 0),
    setup_call_cleanup(open(File, read, In, [type(binary)]),
                       ( seek(In, -1, eof, _), \+ get_byte(In, 0'\n) ),
                       close(In)).

truncate(File, Size) :-
    setup_call_cleanup(open(File, update, Out, [type(binary)]),
                       ( seek(Out, Size, bof, _), set_end_of_stream(Out) ),
                       close(Out)).

write_header(Out) :-
    get_time(Now),
    write_entry(Out, created(Now)).

write_entry(Out, Entry) :-
    format(Out, "~k.~n", [Entry]).

replay(created(_), _) :- !.
replay(assert(Fact), Module) :- !, assertz(Module:Fact).
replay(asserta(Fact), Module) :- !, asserta(Module:Fact).
replay(retract(Fact), Module) :- !, ignore(retract(Module:Fact)).
replay(retractall(Fact, _), Module) :- !, retractall(Module:Fact).
replay(Entry, _) :- domain_error(journal_entry, Entry).

persistent_fact(Module, Fact) :-
    declared(Module, Declaration),
    same_functor(Declaration, Fact).

%!  current_persistent_predicate(:Indicator) is nondet.
%
%   Indicator is a persistent predicate, or one that changes one.
current_persistent_predicate(Module:Name/Arity) :-
    persistent_fact(Module, Fact),
    functor(Fact, Base, Arity),
    ( Name = Base ; changer(Base, _, Name) ).

%!  db_attach(:File, +Options) is det.
%
%   Keeps the module's persistent facts in File, and loads those that it holds. A last entry that
%   was only partly written is left out, with a warning. Damage anywhere else is a syntax error.
%   With sync(close) the file is closed after each change, and with `flush`, the default, it is
%   flushed. With `none`, changes wait in a buffer until it is full, db_sync(close) or the program's end.
%
%   @error permission_error(attach, db, File) if the module has another file.
db_attach(Module:File, Options) :-
    option(sync(How), Options, flush),
    must_be(oneof([close, flush, none]), How),
    (   attached(Module, Known)
    ->  ( Known == File -> true ; permission_error(attach, db, File) )
    ;   load(Module, File),
        assertz(attached(Module, File))
    ),
    retractall(syncing(Module, _)),
    assertz(syncing(Module, How)).

load(Module, File) :-
    (   exists_file(File)
    ->  read_journal(File, Entries, End),
        ( End = torn(_) -> note_torn(File) ; true ),
        forget(Module),
        catch(forall(member(Entry, Entries), replay(Entry, Module)),
              error(Formal, _),
              (   format(atom(Where), "in the journal ~w", [File]),
                  throw(error(Formal, context(_, Where)))
              ))
    ;   true
    ).

note_torn(File) :-
    ( torn(File) -> true ; assertz(torn(File)) ),
    print_message(warning, format("the last entry of ~w is incomplete, and is left out", [File])).

% End is `whole`, or torn(Size) if only the first Size bytes hold whole entries.
read_journal(File, Entries, End) :-
    setup_call_cleanup(open(File, read, In, [encoding(utf8)]),
                       catch(entries(In, Entries, End),
                             error(syntax_error(What), stream(_, Line, Column, Offset)),
                             throw(error(syntax_error(What), file(File, Line, Column, Offset)))),
                       close(In)).

entries(In, Entries, End) :-
    byte_count(In, Size),
    catch(read_term(In, Entry, [double_quotes(string)]), error(syntax_error(What), Where), true),
    (   nonvar(What)
    ->  ( only_torn_after(In, Size) -> true ; throw(error(syntax_error(What), Where)) ),
        Entries = [],
        End = torn(Size)
    ;   Entry == end_of_file
    ->  Entries = [],
        End = whole
    ;   Entries = [Entry|Rest],
        entries(In, Rest, End)
    ).

% The rest of the file is part of one line, and does not end as an entry does.
only_torn_after(In, Size) :-
    seek(In, Size, bof, _),
    read_string(In, _, Rest),
    \+ sub_string(Rest, _, _, _, ").\n"),
    split_string(Rest, "", " \n", [Line]),
    \+ sub_string(Line, _, _, _, "\n").

forget(Module) :-
    forall(persistent_fact(Module, Fact), retractall(Module:Fact)).

%!  db_attached(:File) is semidet.
%
%   The module keeps its persistent facts in File.
db_attached(Module:File) :-
    attached(Module, File).

%!  db_detach is det.
%
%   Removes the persistent facts of the calling module from memory, and leaves their file as it is.
%
%   @error permission_error if several modules have a file and the call is not in a clause or
%   directive of one of them. Use db_sync(detach) there.
db_detach :-
    findall(Module, attached(Module, _), Modules),
    (   Modules = [_, _|_]
    ->  permission_error(detach, one_of, Modules)
    ;   db_sync_all(detach)
    ).

% A predicate without arguments cannot tell its caller's module, so calls are given one as they load.
system:goal_expansion(db_detach, persistency:db_sync(Module:detach)) :-
    prolog_load_context(module, Module),
    declared(Module, _).

%!  db_sync(:What) is det.
%!  db_sync_all(+What) is det.
%
%   Acts on the module's file, or on every module's. What is `reload` or `update` to read it again,
%   `gc` or gc(When) to write it anew without its history, `close`, `detach` or `nop`.
db_sync(Module:What) :-
    ignore(What = nop),
    forall(attached(Module, File), sync(What, Module, File)).

db_sync_all(What) :-
    forall(attached(Module, _), db_sync(Module:What)).

sync(nop, _, _) :- !.
sync(close, Module, _) :-
    !,
    forall(retract(journal(Module, Out)), close(Out)).
sync(detach, Module, File) :-
    !,
    sync(close, Module, File),
    retractall(attached(Module, _)),
    forget(Module).
sync(What, Module, File) :-
    memberchk(What, [reload, update]),
    !,
    sync(close, Module, File),
    load(Module, File).
sync(What, Module, File) :-
    memberchk(What, [gc, gc(_)]),
    !,
    sync(close, Module, File),
    atom_concat(File, '.new', New),
    setup_call_cleanup(open(New, write, Out, [encoding(utf8)]), write_all(Module, Out), close(Out)),
    rename_file(New, File).
sync(What, _, _) :-
    domain_error(db_sync, What).

write_all(Module, Out) :-
    write_header(Out),
    forall(( persistent_fact(Module, Fact), call(Module:Fact) ), write_entry(Out, assert(Fact))).

:- module(prolog_source,
          [ directory_source_files/3, file_alias_path/2, file_name_on_path/2, path_segments_atom/2,
            prolog_canonical_source/2, prolog_close_source/1, prolog_open_source/2,
            prolog_read_source_term/4, read_source_term_at_location/3, valid_term_position/2
          ]).

/** <module> Reading a source file as the loader would, without loading it */

:- dynamic
    reading/2,      % reading(Stream, Module): the module that was current when Stream was opened
    shadowed/2.     % shadowed(Stream, Op): what to declare when Stream is closed, latest first

%!  prolog_open_source(+Source, -Stream) is det.
%
%   Opens the file Source for prolog_read_source_term/4, past a first line that starts with `#!`.
prolog_open_source(Source, Stream) :-
    open(Source, read, Stream),
    ( peek_string(Stream, 2, "#!") -> skip(Stream, 0'\n) ; true ),
    '$current_source_module'(Module),
    asserta(reading(Stream, Module)).

%!  prolog_close_source(+Stream) is det.
%
%   Closes Stream, and undoes the operators and the module that its directives have declared.
prolog_close_source(Stream) :-
    forall(retract(shadowed(Stream, op(Priority, Type, Name))), op(Priority, Type, Name)),
    forall(retract(reading(Stream, Module)), '$set_source_module'(_, Module)),
    close(Stream).

%!  prolog_read_source_term(+Stream, -Term, -Expanded, +Options) is det.
%
%   Reads Term with the Options of read_term/3, and expands it. A directive that declares a module or
%   operators, or that imports operators from a library, applies to the terms after it.
prolog_read_source_term(Stream, Term, Expanded, Options) :-
    read_clause(Stream, Term, Options),
    expand_term(Term, Expanded),
    forall(( ( is_list(Expanded) -> member(One, Expanded) ; One = Expanded ),
             subsumes_term((:- _), One),
             One = (:- Directive),
             nonvar(Directive)
           ),
           follow(Directive, Stream)).

follow(op(Priority, Type, Names), Stream) :-
    !,
    '$current_source_module'(Module),
    forall(( is_list(Names) -> member(Name, Names) ; Name = Names ),
           declare(Priority, Type, Module:Name, Stream)).
follow(module(Module, Exports), Stream) :-
    atom(Module),
    !,
    '$set_source_module'(_, Module),
    follow_operators(Exports, Stream).
follow(use_module(Spec), Stream) :-
    ground(Spec),
    exported(Spec, Exports),
    !,
    follow_operators(Exports, Stream).
follow(encoding(Encoding), Stream) :-
    !,
    set_stream(Stream, encoding(Encoding)).
follow(_, _).

follow_operators(Exports, Stream) :-
    forall(( member(Export, Exports), subsumes_term(op(_, _, _), Export) ), follow(Export, Stream)).

% A bundled library has no file to read, and loading it runs none of the program's code.
exported(Spec, Exports) :-
    exists_source(Spec, Path),
    (   exists_file(Path)
    ->  setup_call_cleanup(open(Path, read, In),
                           read_term(In, First, [syntax_errors(quiet)]),
                           close(In)),
        First = (:- module(_, Exports))
    ;   use_module(Spec, []),
        module_property(Module, file(Path)),
        module_property(Module, exported_operators(Exports))
    ).

declare(Priority, Type, Name, Stream) :-
    (   current_op(Old, OldType, Name),
        fixity(OldType, Fixity),
        fixity(Type, Fixity)
    ->  Before = op(Old, OldType, Name)
    ;   Before = op(0, Type, Name)
    ),
    op(Priority, Type, Name),
    asserta(shadowed(Stream, Before)).

fixity(Type, Fixity) :-
    (   memberchk(Type, [fx, fy])
    ->  Fixity = prefix
    ;   memberchk(Type, [xf, yf])
    ->  Fixity = postfix
    ;   Fixity = infix
    ).

%!  read_source_term_at_location(+Stream, -Term, +Options) is semidet.
%
%   Term is the first that is read from line(Line) or offset(Characters), with the operators of
%   module(Module). Other Options are those of read_term/3. After a syntax error it fails, or with
%   error(Error) succeeds with Error = Offset:Message.
read_source_term_at_location(Stream, Term, Options) :-
    (   option(line(Line), Options)
    ->  seek(Stream, 0, bof, _),
        forall(between(2, Line, _), skip(Stream, 0'\n))
    ;   option(offset(Offset), Options)
    ->  seek(Stream, 0, bof, _),
        read_string(Stream, Offset, _)
    ;   true
    ),
    catch(read_term(Stream, Term, Options),
          error(syntax_error(What), stream(_, _, _, At)),
          ( memberchk(error(Error), Options), Error = At:What )).

%!  prolog_canonical_source(+Source, -Path) is semidet.
%
%   Path is the absolute name of the source file or library Source.
prolog_canonical_source(Source, Path) :-
    exists_source(Source, Path).

%!  directory_source_files(+Directory, -Files, +Options) is det.
%
%   Files are the Prolog files in Directory that pass if(Condition): `loaded`, the default, `not_loaded`
%   or `true`. With recursive(true), its subdirectories are searched too.
directory_source_files(Directory, Files, Options) :-
    option(if(Condition), Options, loaded),
    must_be(oneof([loaded, not_loaded, true]), Condition),
    option(recursive(Recursive), Options, false),
    absolute_file_name(Directory, Folder, [file_type(directory)]),
    findall(Extension, prolog_file_type(Extension, prolog), Extensions),
    findall(File,
            ( directory_member(Folder, File, [recursive(Recursive), extensions(Extensions)]),
              ( source_file(File) -> Condition \== not_loaded ; Condition \== loaded )
            ),
            Files).

%!  file_alias_path(?Alias, ?Directory) is nondet.
%
%   Directory, which ends in `/`, exists and is one that file_search_path/2 gives for Alias.
file_alias_path(Alias, Directory) :-
    distinct(Alias, user:file_search_path(Alias, _)),
    Spec =.. [Alias, '.'],
    absolute_file_name(Spec, Folder, [file_type(directory), solutions(all), file_errors(fail)]),
    atom_concat(Folder, /, Directory).

%!  file_name_on_path(+File, -Spec) is det.
%
%   Spec is the shortest Alias(Name) that stands for File, or else File itself.
file_name_on_path(File, Spec) :-
    (   aggregate_all(min(Length, Alias-Name),
                      ( file_alias_path(Alias, Directory),
                        atom_concat(Directory, Name, File),
                        atom_length(Name, Length)
                      ),
                      min(_, Best-Rest))
    ->  Spec =.. [Best, Rest]
    ;   Spec = File
    ).

%!  path_segments_atom(?Segments, ?Atom) is det.
%
%   Segments, such as a/b/c, is the path Atom.
path_segments_atom(Segments, Atom) :-
    (   var(Atom)
    ->  '$path_text'(Segments, Atom)
    ;   atomic_list_concat([First|Rest], /, Atom),
        foldl([Name, Folder, Folder/Name]>>true, Rest, First, Segments)
    ).

%!  valid_term_position(@Term, @Position) is semidet.
%
%   Position has the shape of the subterm_positions of Term, and each part lies inside its whole. Any
%   part of it may be unbound.
valid_term_position(Term, Position) :-
    lies_in(0-inf, Term, Position).

lies_in(_, _, Position) :-
    var(Position),
    !.
lies_in(Outer, Term, Position) :-
    compound(Position),
    arg(1, Position, From),
    arg(2, Position, To),
    within(Outer, From, To),
    fits(Position, From-To, Term).

within(Start-End, From, To) :-
    include(nonvar, [Start, From, To, End], Known),
    forall(nextto(Earlier, Later, Known), Earlier =< Later).

fits(_-_, _, Term) :-
    \+ compound(Term).
fits(string_position(_, _), _, Term) :-
    ( atomic(Term) -> true ; is_list(Term) ).
fits(quasi_quotation_position(_, _, _, _, _), _, _).
fits(parentheses_term_position(_, _, Inner), Range, Term) :-
    lies_in(Range, Term, Inner).
fits(brace_term_position(_, _, Inner), Range, Term) :-
    subsumes_term({_}, Term),
    Term = {Argument},
    lies_in(Range, Argument, Inner).
fits(list_position(_, _, Elements, Tail), Range, Term) :-
    list_fits(Elements, Tail, Range, Term).
fits(term_position(_, _, NameFrom, NameTo, Positions), Range, Term) :-
    compound(Term),
    within(Range, NameFrom, NameTo),
    compound_name_arguments(Term, _, Arguments),
    \+ \+ maplist(lies_in(Range), Arguments, Positions).
fits(dict_position(_, _, TagFrom, TagTo, Entries), Range, Term) :-
    is_dict(Term),
    within(Range, TagFrom, TagTo),
    dict_pairs(Term, _, Pairs),
    \+ \+ ( same_length(Pairs, Entries), maplist(entry_fits(Range, Pairs), Entries) ).

list_fits(Elements, _, _, _) :-
    var(Elements),
    !.
list_fits([], Tail, Range, Rest) :-
    ( Tail == none -> Rest == [] ; lies_in(Range, Rest, Tail) ).
list_fits([Position|Positions], Tail, Range, List) :-
    nonvar(List),
    List = [Element|Rest],
    lies_in(Range, Element, Position),
    list_fits(Positions, Tail, Range, Rest).

entry_fits(Range, Pairs, key_value_position(From, To, ColonFrom, ColonTo, Key, AtKey, AtValue)) :-
    within(Range, From, To),
    within(From-To, ColonFrom, ColonTo),
    memberchk(Key-Value, Pairs),
    lies_in(From-To, Key, AtKey),
    lies_in(From-To, Value, AtValue).

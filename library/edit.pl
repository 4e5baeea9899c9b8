% Opening the user's editor at a definition.

:- module(prolog_edit, [edit/0, edit/1]).

%!  edit is semidet.
%!  edit(+What) is semidet.
%
%   Opens the editor that $VISUAL or $EDITOR names, waits for it, and calls make/0. What is a
%   predicate as Name or Name/Arity, a module, a file, File:Line, or file(File) for one that need not
%   exist. Without What, it is the first file that was loaded. Fails if the editor does.
edit :-
    (   source_file(File),
        exists_file(File)
    ->  edit(file(File))
    ;   throw(error(existence_error(source_sink, 'a loaded file'), context(edit/0, _)))
    ).

edit(What) :-
    must_be(ground, What),
    findall(File-Line, ( place(What, File, Line), is_editable(What, File) ), Found),
    list_to_set(Found, Places),
    (   Places = [File-Line|Others]
    ->  forall(member(Other-OtherLine, Others),
               print_message(informational, format("~q is also at ~w:~d", [What, Other, OtherLine]))),
        run_editor(File, Line),
        make
    ;   throw(error(existence_error(editable_definition, What),
                    context(edit/1, 'libraries are built in; edit(file(Name)) starts a new file')))
    ).

is_editable(What, File) :-
    ( What = file(_) -> true ; exists_file(File) ).

place(file(Name), File, 1) :-
    !,
    absolute_file_name(Name, File).
place(Name:Line, File, Line) :-
    integer(Line),
    !,
    file_named(Name, File).
place(What, File, Line) :-
    predicate_named(What, Module, Name, Arity),
    findall(Found-Start, definition(Module, Name, Arity, Found, Start), Places),
    msort(Places, Sorted),
    member(File-Line, Sorted).
place(Name, File, 1) :-
    file_named(Name, File).
place(Module, File, 1) :-
    atom(Module),
    module_property(Module, file(File)).

predicate_named(Module:What, Module, Name, Arity) :-
    !,
    predicate_named(What, _, Name, Arity).
predicate_named((Module:Name)/Arity, Module, Name, Arity) :-
    !.
predicate_named(Name/Arity, _, Name, Arity) :-
    !,
    atom(Name),
    integer(Arity).
predicate_named(Name//Written, _, Name, Arity) :-
    !,
    integer(Written),
    Arity is Written + 2.
predicate_named(Name, _, Name, _) :-
    atom(Name).

definition(Module, Name, Arity, File, Line) :-
    current_module(Module),
    current_predicate(Module:Name/Arity),
    functor(Head, Name, Arity),
    predicate_property(Module:Head, file(File)),
    predicate_property(Module:Head, line_count(Line)).

% A loaded file of that name in any folder, or else the one that consult/1 would find.
file_named(Name, File) :-
    (   atomic(Name),
        source_file(File),
        file_base_name(File, Base),
        ( file_name_extension(Short, _, Base) ; Short = Base ),
        atom_string(Short, Text),
        atom_string(Name, Text)
    *-> true
    ;   catch(exists_source(Name, File), error(_, _), fail)
    ).

% The variable is a command for the shell, and may have options of its own.
run_editor(File, Line) :-
    editor(Editor),
    split_string(Editor, " ", " ", [Program|_]),
    file_base_name(Program, Base),
    ( file_name_extension(Name, exe, Base) -> true ; Name = Base ),
    prolog_to_os_filename(File, Path),
    arguments(Name, Path, Line, Arguments),
    maplist(shell_word, Arguments, Words),
    atomic_list_concat([Editor|Words], ' ', Command),
    shell(Command, Status),
    (   Status =:= 0
    ->  true
    ;   print_message(warning, format("the editor `~w` ended with status ~d", [Editor, Status])),
        fail
    ).

editor(Editor) :-
    (   member(Variable, ['VISUAL', 'EDITOR']),
        getenv(Variable, Editor),
        Editor \== ''
    ->  true
    ;   current_prolog_flag(windows, true)
    ->  Editor = notepad
    ;   member(Editor, [editor, nano, vi]),
        absolute_file_name(path(Editor), _, [access(execute), file_errors(fail)])
    ->  true
    ;   throw(error(existence_error(environment_variable, 'EDITOR'),
                    context(edit/1, 'name an editor, as in setenv(\'EDITOR\', nano)')))
    ).

arguments(notepad, File, _, Arguments) :-
    !,
    Arguments = [File].
arguments(Editor, File, Line, Arguments) :-
    (   line_after_file(Editor, Options)
    ->  format(atom(Place), "~w:~d", [File, Line]),
        append(Options, [Place], Arguments)
    ;   format(atom(Jump), "+~d", [Line]),
        Arguments = [Jump, File]
    ).

% The editors that do not take +Line. Those with a window of their own must be told to wait.
line_after_file(code, ['--wait', '--goto']).
line_after_file(codium, ['--wait', '--goto']).
line_after_file(subl, ['--wait']).
line_after_file(zed, ['--wait']).
line_after_file(hx, []).

% Even between quotes, cmd replaces %NAME%. A file's name holds no quote on Windows.
shell_word(Text, Word) :-
    current_prolog_flag(windows, true),
    !,
    atomic_list_concat(Parts, '%', Text),
    atomic_list_concat(Parts, '"^%"', Inner),
    atomic_list_concat(['"', Inner, '"'], Word).
shell_word(Text, Word) :-
    atomic_list_concat(Parts, '\'', Text),
    atomic_list_concat(Parts, '\'\\\'\'', Inner),
    atomic_list_concat(['\'', Inner, '\''], Word).

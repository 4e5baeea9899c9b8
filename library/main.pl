:- module(prolog_main,
          [ argv_options/3, argv_options/4, argv_usage/1, cli_parse_debug_options/2, main/0 ]).

/** <module> Scripts and their command lines

A script may describe its options with opt_type(Flag, Name, Type), opt_help(Name, Text) and
opt_meta(Name, Placeholder).
*/

:- meta_predicate argv_options(:, -, -), argv_options(:, -, -, +), argv_usage(:).

%!  main is semidet.
%
%   Calls main/1 with the arguments of the command line: that of `user`, or else that of the
%   module that has one.
main :-
    (   \+ current_predicate(user:main/1),
        current_module(Module),
        current_predicate(Module:main/1)
    ->  true
    ;   Module = user
    ),
    current_prolog_flag(argv, Arguments),
    Module:main(Arguments).

%!  argv_options(:Arguments, -Positional, -Options) is det.
%
%   Splits a command line. `--name=value` gives name(value), `--name` name(true) and `--no-name`
%   name(false). If the caller defines opt_type/3, options are checked against it, short ones work,
%   and a mistake ends the program with status 1.
argv_options(Module:Arguments, Positional, Options) :-
    (   current_predicate(Module:opt_type/3)
    ->  argv_options(Module:Arguments, Positional, Options, [on_error(halt(1))])
    ;   untyped(Arguments, Positional, Options)
    ).

untyped([], [], []).
untyped([Argument|Arguments], Positional, Options) :-
    (   Argument == (--)
    ->  Positional = Arguments,
        Options = []
    ;   long_option(Argument, Name, Given)
    ->  untyped_option(Given, Name, Option),
        Options = [Option|More],
        untyped(Arguments, Positional, More)
    ;   Positional = [Argument|More],
        untyped(Arguments, More, Options)
    ).

% Given is value(Text) if the argument has an equals sign, otherwise none.
long_option(Argument, Name, Given) :-
    atom_concat(--, Body, Argument),
    (   once(sub_atom(Body, Before, _, After, =))
    ->  sub_atom(Body, 0, Before, _, Spelt),
        sub_atom(Body, _, After, 0, Text),
        Given = value(Text)
    ;   Spelt = Body,
        Given = none
    ),
    atomic_list_concat(Words, -, Spelt),
    atomic_list_concat(Words, '_', Name).

untyped_option(value(Text), Name, Option) :-
    (   atom_number(Text, Number)
    ->  Option =.. [Name, Number]
    ;   Option =.. [Name, Text]
    ).
untyped_option(none, Name, Option) :-
    (   atom_concat(no_, Negated, Name)
    ->  Option =.. [Negated, false]
    ;   Option =.. [Name, true]
    ).

%!  argv_options(:Arguments, -Positional, -Options, +Settings) is det.
%
%   Like argv_options/3 with opt_type/3. A mistake raises error(opt_error(What), _) unless Settings
%   has on_error(halt(Status)). With options_after_arguments(false), options must come first.
argv_options(Module:Arguments, Positional, Options, Settings) :-
    option(options_after_arguments(Mixed), Settings, true),
    catch(typed(Arguments, Module, Mixed, Positional, Options),
          error(opt_error(What), Context),
          mistake(Settings, What, Context)),
    (   Options == [help(true)],
        \+ Module:opt_type(_, help, _)
    ->  argv_usage(Module:debug),
        halt(0)
    ;   true
    ).

mistake(Settings, What, Context) :-
    (   option(on_error(halt(Status)), Settings)
    ->  complaint(What, Format, Arguments),
        print_message(error, format(Format, Arguments)),
        halt(Status)
    ;   throw(error(opt_error(What), Context))
    ).

complaint(unknown_option(_:Flag), "unknown option ~w (--help lists the options)", [Flag]).
complaint(missing_value(Flag, Type), "option ~w needs a value of type ~p", [Flag, Type]).
complaint(value_type(Flag, Type, Text), "option ~w needs ~p, not ~w", [Flag, Type, Text]).

opt_error(What) :-
    throw(error(opt_error(What), _)).

typed([], _, _, [], []).
typed([Argument|Arguments], Module, Mixed, Positional, Options) :-
    (   Argument == (--)
    ->  Positional = Arguments,
        Options = []
    ;   (   long_option(Argument, Flag, Given)
        ->  flag_option(Module, Flag, Given, Option, Arguments, Rest),
            Options = [Option|More]
        ;   atom_chars(Argument, [-, Letter|Letters])
        ->  short_options([Letter|Letters], Module, Options, More, Arguments, Rest)
        )
    ->  typed(Rest, Module, Mixed, Positional, More)
    ;   Mixed == false
    ->  Positional = [Argument|Arguments],
        Options = []
    ;   Positional = [Argument|More],
        typed(Arguments, Module, Mixed, More, Options)
    ).

short_options([], _, Tail, Tail) --> [].
short_options([Flag|Letters], Module, [Option|Options], Tail) -->
    (   { Letters \== [], declared(Module, Flag, _, Type), \+ switch(Type, _) }
    ->  { atom_chars(Text, Letters), Options = Tail },
        flag_option(Module, Flag, value(Text), Option)
    ;   flag_option(Module, Flag, none, Option),
        short_options(Letters, Module, Options, Tail)
    ).

declared(Module, Flag, Name, Type) :-
    (   Module:opt_type(Flag, Name, Type)
    ->  true
    ;   memberchk(Flag, [h, ?, help]),
        Name-Type = help-boolean
    ).

switch(boolean, true).
switch(boolean(Value), Value).

flag_option(Module, Flag, Given, Option) -->
    (   { declared(Module, Flag, Name, Type) }
    ->  flag_value(Given, Flag, Type, Value)
    ;   { Given == none,
          ( atom_concat(no_, Plain, Flag) ; atom_concat(no, Plain, Flag) ),
          declared(Module, Plain, Name, Type),
          switch(Type, Usual)
        }
    ->  { selectchk(Usual, [true, false], [Value]) }
    ;   { opt_error(unknown_option(Module:Flag)) }
    ),
    { Option =.. [Name, Value] }.

flag_value(value(Text), Flag, Type, Value) -->
    {   convert(Type, Text, Converted)
    ->  Value = Converted
    ;   opt_error(value_type(Flag, Type, Text))
    }.
flag_value(none, Flag, Type, Value) -->
    (   { switch(Type, Value) }
    ->  []
    ;   [Text]
    ->  flag_value(value(Text), Flag, Type, Value)
    ;   { opt_error(missing_value(Flag, Type)) }
    ).

convert('|'(First, Second), Text, Value) =>
    ( convert(First, Text, Value) ; convert(Second, Text, Value) ).
convert(Type, Text, Value), switch(Type, _) =>
    downcase_atom(Text, Word),
    memberchk(Word-Value,
              [ true-true, on-true, yes-true, '1'-true, false-false, off-false, no-false,
                '0'-false
              ]).
convert(float, Text, Value) => atom_number(Text, Number), Value is float(Number).
convert(natural, Text, Value) => convert(positive_integer, Text, Value).
convert(between(Low, High), Text, Value), ( float(Low) ; float(High) ) =>
    convert(float, Text, Value),
    is_of_type(between(Low, High), Value).
convert(atom, Text, Value) => Value = Text.
convert(oneof(Choices), Text, Value) => memberchk(Text, Choices), Value = Text.
convert(string, Text, Value) => atom_string(Text, Value).
convert(file, Text, Value) => Value = Text.
convert(file(Access), Text, Value) => ( Text == (-) ; access_file(Text, Access) ), Value = Text.
convert(term, Text, Value) => term_to_atom(Value, Text).
convert(term(Options), Text, Value) =>
    copy_term(Options, Fresh),
    term_string(Term, Text, Fresh),
    (   option(variable_names(Names), Fresh)
    ->  Value = Term-Names
    ;   Value = Term
    ).
convert(Type, Text, Value) => atom_number(Text, Value), is_of_type(Type, Value).

%!  argv_usage(:Level) is det.
%
%   Prints on standard error the options that the caller's opt_type/3 and opt_help/2 describe.
argv_usage(Module:_) :-
    forall(described(Module, opt_help, help(header), Header),
           format(user_error, "~w~n~n", [Header])),
    (   described(Module, opt_help, help(usage), Usage)
    ->  true
    ;   Usage = ' [options]'
    ),
    format(user_error, "Usage: SCRIPT~w~n~nOptions:~n", [Usage]),
    findall(Name, Module:opt_type(_, Name, _), Repeated),
    list_to_set(Repeated, Names),
    maplist(usage_line(Module), Names),
    forall(described(Module, opt_help, help(footer), Footer),
           format(user_error, "~n~w~n", [Footer])).

described(Module, Table, Key, Text) :-
    current_predicate(Module:Table/2),
    call(Module:Table, Key, Text).

usage_line(Module, Name) :-
    findall(Spelling, spelling(Module, Name, Spelling), Spellings),
    atomic_list_concat(Spellings, ', ', Flags),
    (   described(Module, opt_help, Name, Help)
    ->  true
    ;   Help = ''
    ),
    format(user_error, "  ~w~t~30|  ~w~n", [Flags, Help]).

spelling(Module, Name, Spelling) :-
    Module:opt_type(Flag, Name, Type),
    atomic_list_concat(Words, '_', Flag),
    atomic_list_concat(Words, -, Spelt),
    (   atom_length(Flag, 1)
    ->  Dashes-Joint = (-)-' '
    ;   Dashes-Joint = (--)-(=)
    ),
    (   switch(Type, _)
    ->  atom_concat(Dashes, Spelt, Spelling)
    ;   (   described(Module, opt_meta, Name, Placeholder)
        ->  true
        ;   functor(Type, TypeName, _),
            upcase_atom(TypeName, Placeholder)
        ),
        atomic_list_concat([Dashes, Spelt, Joint, Placeholder], Spelling)
    ).

%!  cli_parse_debug_options(+Options0, -Options) is det.
%
%   Acts on each debug(Topic) and spy(Predicate) in Options0. Options holds the rest.
cli_parse_debug_options(Options0, Options) :-
    exclude(debug_option, Options0, Options).

debug_option(debug(Text)) :-
    term_to_atom(Topic, Text),
    debug(Topic).
debug_option(spy(Text)) :-
    term_to_atom(Predicate, Text),
    spy(user:Predicate).

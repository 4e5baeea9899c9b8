:- module(prolog_stack,
          [ backtrace/1, get_prolog_backtrace/2, get_prolog_backtrace/3, print_prolog_backtrace/2,
            print_prolog_backtrace/3, prolog_stack_frame_property/2
          ]).

/** <module> Which of the program's clauses are running */

%!  backtrace(+Depth) is det.
%
%   Prints on user_error the innermost Depth clauses that are running.
backtrace(Depth) :-
    get_prolog_backtrace(Depth, Frames),
    print_prolog_backtrace(user_error, Frames).

%!  get_prolog_backtrace(+Depth, -Frames) is det.
%!  get_prolog_backtrace(+Depth, -Frames, +Options) is det.
%
%   Frames describes the program's running clauses, innermost first: at most Depth, and at most
%   eight. A clause that has made its last call is no longer running. With the option guard(Indicator),
%   they end at the first clause of that predicate. Frames hold no goals, so goal_term_depth(Depth) is
%   always kept to.
get_prolog_backtrace(Depth, Frames) :-
    must_be(nonneg, Depth),
    % The machine works the frames out only for an error that is not the latest one again.
    flag('$backtrace', Count, Count + 1),
    catch(throw(error(looking(Count), _)), error(looking(_), _), true),
    '$thrown_from'(Found),
    findall(frame(Level, Indicator, Text),
            limit(Depth, nth1(Level, Found, Indicator-Text)),
            Frames).

get_prolog_backtrace(Depth, Frames, Options) :-
    must_be(list, Options),
    (   option(frame(Frame), Options)
    ->  existence_error(frame, Frame)
    ;   get_prolog_backtrace(Depth, All)
    ),
    (   option(guard(Guard), Options),
        ( Guard = user:Indicator -> true ; Indicator = Guard ),
        append(Inner, [frame(Level, Indicator, Text)|_], All)
    ->  append(Inner, [frame(Level, Indicator, Text)], Frames)
    ;   Frames = All
    ).

%!  print_prolog_backtrace(+Stream, +Frames) is det.
%!  print_prolog_backtrace(+Stream, +Frames, +Options) is det.
%
%   Prints what get_prolog_backtrace/2 gave, a frame to a line. The option show_files(How) shows where
%   each clause is in `full`, by the file's `basename`, or with `false` not at all.
print_prolog_backtrace(Stream, Frames) :-
    print_prolog_backtrace(Stream, Frames, []).

print_prolog_backtrace(Stream, Frames, Options) :-
    option(show_files(How), Options, full),
    must_be(oneof([full, true, basename, false]), How),
    forall(member(frame(Level, _, Text), Frames),
           ( shown(How, Text, Shown), format(Stream, "~N  [~d] ~w~n", [Level, Shown]) )).

shown(How, Text, Shown) :-
    (   memberchk(How, [basename, false]),
        sub_string(Text, Before, _, After, " at ")
    ->  sub_string(Text, 0, Before, _, Name),
        sub_string(Text, _, After, 0, Place),
        file_base_name(Place, Base),
        ( How == false -> Shown = Name ; atomic_list_concat([Name, " at ", Base], Shown) )
    ;   Shown = Text
    ).

%!  prolog_stack_frame_property(+Frame, ?Property) is nondet.
%
%   Property is level(Number), counted from the innermost frame, or predicate(Indicator).
prolog_stack_frame_property(frame(Level, _, _), level(Level)).
prolog_stack_frame_property(frame(_, Indicator, _), predicate(Indicator)).

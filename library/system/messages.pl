% The part of printing a message that runs Prolog: format/2 and the program's hooks.
%
% A message's lines are a list of nl, Format-Arguments, Format, ansi(Style, Format, Arguments),
% url(Place) and a few markers that only matter to other systems.

:- module('$messages',
          [ '$print_message'/3,
            print_message_lines/3,
            message_to_codes/3,
            message_to_string/2
          ]).

% Report is the system's own wording of Message, with its place.
'$print_message'(Kind, Message, Report) :-
    \+ \+ ( message_lines(Message, Report, Lines),
            (   intercepted(Message, Kind, Lines)
            ->  true
            ;   lines_text(Lines, Text),
                '$show_report'(Kind, Message, Report, Text)
            )
          ).

% A hook that prints a message itself is not asked about that one.
intercepted(Message, Kind, Lines) :-
    \+ nb_current('$in_message_hook', true),
    b_setval('$in_message_hook', true),
    catch(user:message_hook(Message, Kind, Lines), error(_, _), fail).

message_lines(Message, Report, Lines) :-
    (   nonvar(Message),
        catch(own_lines(Message, Lines, []), error(_, _), fail)
    ->  true
    ;   '$report_title'(Report, Title),
        Lines = ['~w'-[Title]]
    ).

own_lines(Message) -->
    prolog:message(Message).
own_lines(error(Formal, _)) -->
    { nonvar(Formal) },
    prolog:error_message(Formal).
own_lines(format(Format, Arguments)) -->
    [Format-Arguments].
own_lines(unhandled_exception(Ball)) -->
    { nonvar(Ball) },
    own_lines(Ball).
own_lines(initialization_error(_, Ball, _)) -->
    { nonvar(Ball) },
    own_lines(Ball).

lines_text(Lines, Text) :-
    with_output_to(string(Text), write_elements(Lines)).

write_elements([]).
write_elements([Element|Elements]) :-
    catch(write_element(Element), error(_, _), print(Element)),
    write_elements(Elements).

write_element(nl) :- !, nl.
write_element(Format-Arguments) :- !, format(Format, Arguments).
write_element(ansi(_, Format, Arguments)) :- !, format(Format, Arguments).
write_element(url(Place)) :- !, write(Place).
write_element(url(_, Label)) :- !, write(Label).
write_element(full_stop) :- !, write('.').
write_element(Marker) :- marker(Marker), !.
write_element(Format) :- format(Format, []).

marker(flush).
marker(at_same_line).
marker(begin(_, _)).
marker(end(_)).

%!  print_message_lines(+Stream, +Prefix, +Lines) is det.
%
%   Writes the Lines that message_hook/3 was given, each after Prefix, which is a format or
%   kind(Kind).
print_message_lines(Stream, Prefix, Lines) :-
    must_be(list, Lines),
    lines_text(Lines, Text),
    split_string(Text, "\n", "", Rows),
    prefix_text(Prefix, Start),
    forall(member(Row, Rows), format(Stream, '~N~w~w~n', [Start, Row])).

prefix_text(kind(Kind), Text) :-
    !,
    (   memberchk(Kind, [error, warning])
    ->  atom_concat(Kind, ': ', Text)
    ;   Text = '% '
    ).
prefix_text(Prefix, Text) :-
    lines_text([Prefix], Text).

%!  message_to_string(+Message, -String) is det.
%
%   String is what print_message/2 says about Message, without the place.
message_to_string(Message, String) :-
    '$word_message'(Message, Report),
    message_lines(Message, Report, Lines),
    lines_text(Lines, String).

%!  message_to_codes(?Kind, +Message, -Codes) is det.
%
%   As message_to_string/2, giving a list of codes. Kind is ignored.
message_to_codes(_, Message, Codes) :-
    message_to_string(Message, String),
    string_codes(String, Codes).

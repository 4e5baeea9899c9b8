:- module(timetable, [timetable/2, show_timetable/0]).

/** <module> A week's timetable for a small school

Four classes have five days of five periods. No class or teacher has two lessons at once, the
lessons of a course fall on different days, and some teachers are away on some days. Teachers
would rather not teach in the last period, and the best timetable has the fewest lessons there.

A lesson is a variable: its slot, from 0 on Monday morning to 24 on Friday afternoon.
*/

:- use_module(library(clpfd)).

% course(Class, Subject, Teacher, Lessons)
course(Class, Subject, Teacher, Lessons) :-
    staff(Subject, Lessons, Teachers),
    nth1(Class, Teachers, Teacher).

% staff(Subject, Lessons, TeacherOfEachClass)
staff(maths,   5, [ada, ada, emmy, emmy]).
staff(english, 4, [jane, jane, jane, mary]).
staff(science, 4, [marie, marie, ada, marie]).
staff(history, 3, [mary, mary, mary, jane]).
staff(french,  3, [simone, simone, simone, simone]).
staff(art,     2, [frida, frida, frida, frida]).
staff(sport,   1, [emmy, emmy, frida, frida]).

days([mon, tue, wed, thu, fri]).

away(marie, fri).
away(jane, wed).
away(simone, mon).
away(simone, thu).
away(frida, tue).
away(frida, wed).

%!  timetable(-Lessons, -Late) is semidet.
%
%   Lessons is a best timetable, as a list of lesson(Class, Subject, Teacher, Slot). Late of them
%   are in a last period.
timetable(Lessons, Late) :-
    findall(course(C, S, T, N), course(C, S, T, N), Courses),
    maplist(lessons, Courses, Lists),
    append(Lists, Lessons),
    no_clash(1, Lessons),
    no_clash(3, Lessons),
    maplist(arg(4), Lessons, Slots),
    maplist(is_late, Slots, Flags),
    sum(Flags, #=, Late),
    once(labeling([free, min(Late)], Slots)).

lessons(course(Class, Subject, Teacher, Count), Lessons) :-
    length(Lessons, Count),
    maplist(lesson(Class, Subject, Teacher), Lessons, Days),
    chain(Days, #<).

lesson(Class, Subject, Teacher, lesson(Class, Subject, Teacher, Slot), Day) :-
    Slot in 0..24,
    Day #= Slot // 5,
    days(Names),
    findall(Away, (away(Teacher, Name), nth0(Away, Names, Name)), Absences),
    maplist(#\=(Day), Absences).

% The lessons that agree in this argument are in different slots.
no_clash(Argument, Lessons) :-
    map_list_to_pairs(arg(Argument), Lessons, Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    pairs_values(Groups, Lists),
    maplist(maplist(arg(4)), Lists, Slots),
    maplist(all_distinct, Slots).

is_late(Slot, Flag) :- Flag #<==> Slot mod 5 #= 4.

%!  show_timetable is semidet.
%
%   Prints a best timetable, class by class.
show_timetable :-
    timetable(Lessons, Late),
    forall(between(1, 4, Class), show_class(Class, Lessons)),
    format("~d lessons are in a last period.~n", [Late]).

show_class(Class, Lessons) :-
    format("Class ~d~n", [Class]),
    days(Names),
    forall(nth0(Day, Names, Name),
           (   maplist(subject(Lessons, Class, Day), [0, 1, 2, 3, 4], Row),
               format("  ~w  ~w~t~17|~w~t~27|~w~t~37|~w~t~47|~w~n", [Name|Row])
           )).

subject(Lessons, Class, Day, Period, Subject) :-
    Slot is 5 * Day + Period,
    ( memberchk(lesson(Class, Taught, _, Slot), Lessons) -> Subject = Taught ; Subject = (-) ).

% School timetable: 12 classes with full weeks of 5 days of 6 periods, and 18 teachers.
% A course has 3 lessons on different days. A teacher is away in about a sixth of the periods.
:- use_module(library(clpfd)).
:- use_module(library(lists)).
:- use_module(library(apply)).
:- use_module(library(pairs)).

answer(Seed, Result) :-
    (   model(Seed, Vars, Cost),
        once(labeling([ff,min(Cost)], Vars))
    ->  Result = sat
    ;   Result = unsat
    ).

model(Seed, Vars, 0) :-
    Last is 12 * 10 - 1, findall(T, (between(0, Last, I), T is I mod 18 + 1), Staff),
    phrase_state((shuffle(Staff, Teachers), matrix(18, 30, 0, 5, Dice)), Seed),
    numlist(0, Last, Is), maplist(course(Dice), Is, Teachers, ByClass, ByTeacher),
    no_clash(ByClass), no_clash(ByTeacher),
    pairs_values(ByClass, Courses), append(Courses, Vars).

course(Dice, I, Teacher, Class-Slots, Teacher-Slots) :-
    Class is I // 10,
    Slots = [A,B,C], Slots ins 0..29,
    A // 6 #< B // 6, B // 6 #< C // 6,
    nth1(Teacher, Dice, Row), findall(P, nth0(P, Row, 0), Away),
    maplist(avoids(Away), Slots).

avoids(Away, Slot) :- maplist(#\=(Slot), Away).
no_clash(Pairs) :-
    keysort(Pairs, Sorted), group_pairs_by_key(Sorted, Groups), pairs_values(Groups, Lists),
    maplist(append, Lists, Slotss), maplist(all_distinct, Slotss).

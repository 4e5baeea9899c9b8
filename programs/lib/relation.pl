:- module(relation,
          [ rel_universe/2, rel_tuples/2, rel_select/3, rel_project/3, rel_instance/3,
            rel_some/2, rel_none/2, rel_one/2, rel_full/2, rel_subset/3, rel_fun_dep/4
          ]).

/** <module> Finite relations whose members a SAT solver chooses

A relation is a sorted list of Tuple-Formula pairs. A tuple is a list, and is in the relation
if its formula, in the notation of library(sat), is true. Selecting and projecting make new
relations. The constraints give a formula, to be turned into clauses by formula_cnf/2.

Positions in a tuple, and the values that rel_universe/2 makes, count from 0.
*/

:- meta_predicate rel_select(1, +, -).

%!  rel_universe(+Sizes, -Relation) is det.
%
%   Relation may hold any tuple whose elements are below Sizes. Each tuple has a propositional
%   letter of its own: 1, 2, 3 and so on.
rel_universe(Sizes, Relation) :-
    must_be(list(nonneg), Sizes),
    findall(Tuple, maplist(below, Sizes, Tuple), Tuples),
    foldl(with_letter, Tuples, Relation, 0, _).

below(Size, Value) :-
    Last is Size - 1,
    between(0, Last, Value).

with_letter(Tuple, Tuple-Letter, Previous, Letter) :-
    Letter is Previous + 1.

%!  rel_tuples(+Tuples, -Relation) is det.
%
%   Relation holds exactly these Tuples.
rel_tuples(Tuples, Relation) :-
    sort(Tuples, Sorted),
    findall(Tuple-true, member(Tuple, Sorted), Relation).

%!  rel_select(:Test, +Relation, -Selected) is det.
%
%   Selected is the part of Relation for which call(Test, Tuple) succeeds.
rel_select(Test, Relation, Selected) :-
    include(passes(Test), Relation, Selected).

passes(Test, Tuple-_) :-
    \+ \+ call(Test, Tuple).

%!  rel_project(+Positions, +Relation, -Projected) is det.
%
%   Projected keeps these Positions of each tuple. It holds a tuple if Relation holds any that
%   is shortened to it.
rel_project(Positions, Relation, Projected) :-
    grouped(Positions, Relation, Groups),
    maplist(any_of_group, Groups, Projected).

any_of_group(Tuple-Group, Tuple-Formula) :-
    rel_some(Group, Formula).

% Groups pairs each shortened tuple with the part of Relation that it stands for.
grouped(Positions, Relation, Groups) :-
    map_list_to_pairs(shortened(Positions), Relation, Keyed),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, Groups).

shortened(Positions, Tuple-_, Short) :-
    maplist(element_of(Tuple), Positions, Short).

element_of(Tuple, Position, Element) :-
    (   nth0(Position, Tuple, Element)
    ->  true
    ;   domain_error(position_in(Tuple), Position)
    ).

%!  rel_instance(+Universe, +Model, -Tuples) is det.
%
%   Tuples are those of a relation from rel_universe/2 whose letters are true in Model, a list of
%   literals from the solver.
rel_instance(Universe, Model, Tuples) :-
    include(<(0), Model, True),
    findall(Tuple, (member(Tuple-Letter, Universe), memberchk(Letter, True)), Tuples).

%!  rel_some(+Relation, -Formula) is det.
%
%   Formula says that Relation holds at least one tuple.
rel_some(Relation, or(Formulas)) :-
    pairs_values(Relation, Formulas).

%!  rel_none(+Relation, -Formula) is det.
%
%   Formula says that Relation is empty.
rel_none(Relation, -Some) :-
    rel_some(Relation, Some).

%!  rel_one(+Relation, -Formula) is det.
%
%   Formula says that Relation holds exactly one tuple.
rel_one(Relation, Some /\ NotTwo) :-
    rel_some(Relation, Some),
    not_two(Relation, NotTwo).

not_two(Relation, and(Exclusions)) :-
    pairs_values(Relation, Formulas),
    findall(-(A /\ B), (append(_, [A|Later], Formulas), member(B, Later)), Exclusions).

%!  rel_full(+Relation, -Formula) is det.
%
%   Formula says that Relation holds every tuple that it can.
rel_full(Relation, and(Formulas)) :-
    pairs_values(Relation, Formulas).

%!  rel_subset(+Part, +Whole, -Formula) is det.
%
%   Formula says that every tuple of Part is in Whole.
rel_subset(Part, Whole, and(Implications)) :-
    maplist(implies_in(Whole), Part, Implications).

implies_in(Whole, Tuple-InPart, (InPart -> InWhole)) :-
    (   memberchk(Tuple-Formula, Whole)
    ->  InWhole = Formula
    ;   InWhole = false
    ).

%!  rel_fun_dep(+From, +To, +Relation, -Formula) is det.
%
%   Formula says that tuples which agree at the positions From also agree at the positions To.
rel_fun_dep(From, To, Relation, and(Formulas)) :-
    grouped(From, Relation, Groups),
    pairs_values(Groups, Parts),
    maplist(rel_project(To), Parts, Images),
    maplist(not_two, Images, Formulas).

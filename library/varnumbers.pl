:- module(varnumbers,
          [max_var_number/3, numbervars/1, varnumbers/2, varnumbers/3, varnumbers_names/3]).

/** <module> From '$VAR' terms back to variables */

%!  numbervars(+Term) is det.
%
%   Binds the variables of Term to '$VAR'(0), '$VAR'(1) and so on.
numbervars(Term) :-
    numbervars(Term, 0, _).

%!  varnumbers(+Term, -Copy) is det.
%
%   Copy is Term with a fresh variable for each different '$VAR'(N).
varnumbers(Term, Copy) :-
    varnumbers(Term, 0, Copy).

%!  varnumbers(+Term, +Start, -Copy) is det.
%
%   Like varnumbers/2, for the numbers from Start up.
varnumbers(Term, Start, Copy) :-
    must_be(acyclic, Term),
    foldsubterms(numbered_from(Start), Term, Copy, t, _).

numbered_from(Start, Term, Variable, Seen0, Seen) :-
    label(Term, Number),
    integer(Number),
    Number >= Start,
    labelled(Term, Variable, Seen0, Seen).

label(Term, Label) :-
    nonvar(Term),
    Term = '$VAR'(Label).

labelled(Term, Variable, Seen0, Seen) :-
    label(Term, Label),
    (   get_assoc(Label, Seen0, Known)
    ->  Variable = Known,
        Seen = Seen0
    ;   put_assoc(Label, Seen0, Variable, Seen)
    ).

%!  varnumbers_names(+Term, -Copy, -Names) is det.
%
%   Copy is Term with a fresh variable for each different '$VAR'(Name), and Names holds
%   Name = Variable for these.
varnumbers_names(Term, Copy, Names) :-
    must_be(acyclic, Term),
    foldsubterms(labelled, Term, Copy, t, Seen),
    assoc_to_list(Seen, Pairs),
    maplist(equation, Pairs, Names).

equation(Name-Variable, Name = Variable).

%!  max_var_number(+Term, +Start, -Max) is det.
%
%   Max is the greatest of Start and every N of a '$VAR'(N) in Term.
max_var_number(Term, Start, Max) :-
    must_be(acyclic, Term),
    foldsubterms(greater_number, Term, Start, Max).

greater_number(Term, Max0, Max) :-
    label(Term, Number),
    integer(Number),
    Max is max(Max0, Number).

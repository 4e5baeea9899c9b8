% Lets portray/1, or the option portray_goal, write parts of a term.
%
% The writer never calls Prolog. So the hook is tried on the subterms first, and each one that it
% writes is replaced by a variable that stands for the text.

:- module('$portray', ['$portray'/4, '$portray_each'/5]).

'$portray'(Stream, Term, Hook, Options) :-
    \+ \+ ( replace(Term, Hook-Options, Rest, Texts, []),
            '$write_with_texts'(Stream, Rest, Texts, Options)
          ).

% For the toplevel, which lays out the values of an answer itself. Texts holds Variable-Text.
'$portray_each'(Terms, Hook, Options, Replaced, Texts) :-
    replace_elements(Terms, Hook-Options, Replaced, Texts, []).

replace(Term, Hook, Rest, Texts0, Texts) :-
    (   nonvar(Term),
        with_output_to(string(Text), portrayed(Hook, Term))
    ->  Texts0 = [Rest-Text|Texts]
    ;   attvar(Term),
        portrays_attributes(Hook)
    ->  with_output_to(string(Text), portray_attributes(Term)),
        Texts0 = [Rest-Text|Texts]
    ;   \+ compound(Term)
    ->  Rest = Term,
        Texts0 = Texts
    ;   Term = [_|_]
    ->  replace_elements(Term, Hook, Rest, Texts0, Texts)
    ;   compound_name_arguments(Term, Name, Arguments),
        replace_elements(Arguments, Hook, Replaced, Texts0, Texts),
        compound_name_arguments(Rest, Name, Replaced)
    ).

replace_elements(List, Hook, Rest, Texts0, Texts) :-
    (   List == []
    ->  Rest = [],
        Texts0 = Texts
    ;   nonvar(List),
        List = [Head|Tail]
    ->  Rest = [First|Others],
        replace(Head, Hook, First, Texts0, Texts1),
        replace_elements(Tail, Hook, Others, Texts1, Texts)
    ;   replace(List, Hook, Rest, Texts0, Texts)
    ).

portrayed(portray-_, Term) :-
    \+ \+ user:portray(Term).
portrayed(blobs-_, Term) :-
    blob(Term, Type),
    \+ memberchk(Type, [text, reserved_symbol]),
    \+ \+ user:portray(Term).
portrayed((Module:Goal)-Options, Term) :-
    \+ \+ call(Module:Goal, Term, Options).

portrays_attributes(_-Options) :-
    current_prolog_flag(write_attributes, Usual),
    option(attributes(portray), Options, Usual).

portray_attributes(Variable) :-
    write_term(Variable, [attributes(ignore)]),
    get_attrs(Variable, Attributes),
    portray_attributes(Attributes, Variable, '{'),
    write('}').

portray_attributes([], _, _).
portray_attributes(att(Module, Value, Rest), Variable, Separator) :-
    write(Separator),
    (   current_predicate(Module:attr_portray_hook/2),
        Module:attr_portray_hook(Value, Variable)
    ->  true
    ;   format("~w = ...", [Module])
    ),
    portray_attributes(Rest, Variable, ', ').

% While a program reads, a field appears to type in.

play :-
    random_between(1, 100, Secret),
    writeln('I have a number from 1 to 100.'),
    ask(Secret).

ask(Secret) :-
    write('Your guess? '),
    read_line_to_string(user_input, Line),
    (   Line == end_of_file
    ->  format("~nIt was ~d.~n", [Secret])
    ;   number_string(Guess, Line)
    ->  compare(Order, Guess, Secret),
        reply(Order, Secret)
    ;   writeln('That is not a number.'),
        ask(Secret)
    ).

reply(=, _) :- writeln('Right!').
reply(<, Secret) :- writeln('Higher.'), ask(Secret).
reply(>, Secret) :- writeln('Lower.'), ask(Secret).

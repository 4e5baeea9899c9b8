% The mortgage relation, asked for the payment, the principal and the term of a loan of N months.

:- use_module(library(clpr)).

answer(N, Payment-Principal-Months) :-
    mortgage(120000, N, 0.005, 0, Monthly),
    mortgage(Loan, N, 0.005, 0, 1000),
    {Rest >= 0, Rest =< 1000},
    once(mortgage(Loan, Time, 0.005, Rest, 1000)),
    maplist(whole, [Monthly, Loan, Time], [Payment, Principal, Months]).

whole(Number, Whole) :-
    Whole is round(Number).

mortgage(Principal, Time, _, Balance, _) :-
    {Time = 0, Balance = Principal}.
mortgage(Principal, Time, Rate, Balance, Payment) :-
    {Time >= 1, Owed = Principal * (1 + Rate) - Payment, Left = Time - 1},
    mortgage(Owed, Left, Rate, Balance, Payment).

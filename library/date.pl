% Parts of dates, and reading dates from text.

:- module(date,
          [ date_time_value/3,
            day_of_the_week/2,
            day_of_the_year/2,
            parse_time/2,
            parse_time/3
          ]).

%!  date_time_value(?Key, +Date, ?Value) is nondet.
%
%   Value is a part of a date/9 term. Key is year, month, day, hour, minute, second,
%   utc_offset, time_zone, daylight_saving, date or time.
date_time_value(year, date(Year, _, _, _, _, _, _, _, _), Year).
date_time_value(month, date(_, Month, _, _, _, _, _, _, _), Month).
date_time_value(day, date(_, _, Day, _, _, _, _, _, _), Day).
date_time_value(hour, date(_, _, _, Hour, _, _, _, _, _), Hour).
date_time_value(minute, date(_, _, _, _, Minute, _, _, _, _), Minute).
date_time_value(second, date(_, _, _, _, _, Second, _, _, _), Second).
date_time_value(utc_offset, date(_, _, _, _, _, _, Offset, _, _), Offset).
date_time_value(time_zone, date(_, _, _, _, _, _, _, Zone, _), Zone) :- Zone \== (-).
date_time_value(daylight_saving, date(_, _, _, _, _, _, _, _, Summer), Summer) :- Summer \== (-).
date_time_value(date, date(Year, Month, Day, _, _, _, _, _, _), date(Year, Month, Day)).
date_time_value(time, date(_, _, _, Hour, Minute, Second, _, _, _), time(Hour, Minute, Second)).

%!  day_of_the_week(+Date, -Day) is det.
%
%   Date, as date(Year, Month, Day), falls on this day of the week. Monday is 1.
day_of_the_week(Date, Day) :-
    date_field('%u', Date, Day).

%!  day_of_the_year(+Date, -Day) is det.
%
%   Date, as date(Year, Month, Day), is this day of its year, counting from 1.
day_of_the_year(Date, Day) :-
    date_field('%j', Date, Day).

date_field(Format, date(Year, Month, Day), Number) :-
    format_time(codes(Digits), Format, date(Year, Month, Day, 0, 0, 0, 0, -, -)),
    number_codes(Number, Digits).

%!  parse_time(+Text, -Stamp) is semidet.
%
%   As parse_time/3, in any format.
parse_time(Text, Stamp) :-
    parse_time(Text, _, Stamp).

%!  parse_time(+Text, ?Format, -Stamp) is semidet.
%
%   Text is the time Stamp in the Format iso_8601, as in 2006-12-08T17:29:44+01:00, or
%   rfc_1123, as in Fri, 08 Dec 2006 15:29:44 GMT. Without a zone it is local time.
%   Fails on a day or a time that does not exist.
parse_time(Text, Format, Stamp) :-
    text_to_string(Text, String),
    string_codes(String, Codes),
    moment(Format, Date, Codes, []),
    !,
    date_time_stamp(Date, Stamp).

moment(iso_8601, date(Year, Month, Day, Hour, Minute, Second, West, _, _)) -->
    digits(4, Year), day_in_year(Year, Month, Day),
    (   ( "T" ; " " ), clock(Hour, Minute, Second), zone(West)
    ;   { Hour = 0, Minute = 0, Second = 0 }
    ).
moment(rfc_1123, date(Year, Month, Day, Hour, Minute, Second, West, _, _)) -->
    [_, _, _], ", ", ( digits(2, Day) ; digits(1, Day) ), " ", month_name(Month), " ",
    digits(4, Year), " ", { is_day(Year, Month, Day) },
    clock(Hour, Minute, Second), ( " " ; [] ), zone(West).

day_in_year(Year, Month, Day) -->
    dash, digits(2, Month), dash, digits(2, Day), { is_day(Year, Month, Day) }.
day_in_year(Year, 1, Day) --> dash, digits(3, Day), { date_field('%Y', date(Year, 1, Day), Year) }.
day_in_year(_, Month, 1) --> "-", digits(2, Month), { between(1, 12, Month) }.
day_in_year(Year, 1, Day) -->
    dash, "W", digits(2, Week), ( dash, digits(1, InWeek) ; { InWeek = 1 } ),
    % The fourth of January always lies in week 1.
    { day_of_the_week(date(Year, 1, 4), Fourth),
      Day is 4 - Fourth + 7 * (Week - 1) + InWeek,
      date_field('%V', date(Year, 1, Day), Week)
    }.
day_in_year(_, 1, 1) --> [].

% A day that its month lacks would be carried over into another month.
is_day(Year, Month, Day) :-
    date_field('%m', date(Year, Month, Day), Month).

clock(Hour, Minute, Second) -->
    digits(2, Hour),
    (   colon, digits(2, Minute), ( colon, seconds(Second) ; { Second = 0 } )
    ;   { Minute = 0, Second = 0 }
    ),
    % 24:00 is the end of the day, and second 60 is a leap second.
    { Hour < 24 -> Minute < 60, Second < 61 ; Hour =:= 24, Minute + Second =:= 0 }.

seconds(Second) -->
    digits(2, Whole),
    (   ( "." ; "," ), { between(1, 12, Count) }, digits(Count, Part),
        { Second is Whole + Part / 10.0 ** Count }
    ;   { Second = Whole }
    ).

zone(0) --> "Z" ; "GMT" ; "UTC".
zone(West) -->
    ( "+", { Sign = -1 } ; "-", { Sign = 1 } ),
    digits(2, Hours), ( colon, digits(2, Minutes) ; { Minutes = 0 } ),
    { Hours < 24, Minutes < 60, West is Sign * (Hours * 3600 + Minutes * 60) }.
zone(_) --> [].

month_name(Month) -->
    [A, B, C],
    { between(1, 12, Month), format_time(codes([A, B, C]), '%b', date(2000, Month, 1)) }.

dash --> "-" ; [].

colon --> ":" ; [].

digits(Count, Number, Codes, Rest) :-
    length(Digits, Count),
    append(Digits, Rest, Codes),
    forall(member(Digit, Digits), between(0'0, 0'9, Digit)),
    number_codes(Number, Digits).

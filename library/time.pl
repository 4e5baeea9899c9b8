:- module(time,
          [ alarm/3, alarm/4, alarm_at/3, alarm_at/4, call_with_time_limit/2, current_alarm/4,
            install_alarm/1, install_alarm/2, remove_alarm/1, uninstall_alarm/1
          ]).

/** <module> Alarms, and time limits, which are built in */

:- meta_predicate
    alarm(+, 0, -), alarm(+, 0, -, +), alarm_at(+, 0, -), alarm_at(+, 0, -, +),
    current_alarm(?, :, ?, ?).

% setting(Key, Stamp, Goal, Removes, State), where State is scheduled, inactive or done.
:- thread_local setting/5.

%!  alarm(+Seconds, :Goal, -Alarm) is det.
%!  alarm(+Seconds, :Goal, -Alarm, +Options) is det.
%!  alarm_at(+Stamp, :Goal, -Alarm) is det.
%!  alarm_at(+Stamp, :Goal, -Alarm, +Options) is det.
%
%   Has the running thread call a copy of Goal at that time, whatever it is doing. What Goal throws is
%   thrown there. With remove(true) the alarm is then removed. With install(false) it is made, but does
%   not ring until install_alarm/1,2.
alarm(Seconds, Goal, Alarm) :-
    alarm(Seconds, Goal, Alarm, []).

alarm(Seconds, Goal, Alarm, Options) :-
    stamp_after(Seconds, Stamp),
    alarm_at(Stamp, Goal, Alarm, Options).

alarm_at(Stamp, Goal, Alarm) :-
    alarm_at(Stamp, Goal, Alarm, []).

alarm_at(Stamp, Goal, Alarm, Options) :-
    must_be(number, Stamp),
    strip_module(Goal, _, Plain),
    must_be(callable, Plain),
    option(remove(Removes), Options, false),
    option(install(Installs), Options, true),
    must_be(boolean, Removes),
    must_be(boolean, Installs),
    flag('$alarm', Key, Key + 1),
    Alarm = '$alarm'(Key),
    assertz(setting(Key, Stamp, Goal, Removes, inactive)),
    ( Installs == true -> install_alarm(Alarm) ; true ).

stamp_after(Seconds, Stamp) :-
    must_be(number, Seconds),
    get_time(Now),
    Stamp is Now + Seconds.

%!  install_alarm(+Alarm) is det.
%!  install_alarm(+Alarm, +Seconds) is det.
%
%   Has an alarm that is not installed ring at its old time, or after Seconds.
install_alarm(Alarm) :-
    known(Alarm, Key),
    setting(Key, Stamp, _, _, _),
    install(Key, Stamp).

install_alarm(Alarm, Seconds) :-
    known(Alarm, Key),
    stamp_after(Seconds, Stamp),
    install(Key, Stamp).

install(Key, Stamp) :-
    (   setting(Key, _, _, _, scheduled)
    ->  permission_error(install, alarm, '$alarm'(Key))
    ;   change(Key, Stamp, scheduled),
        get_time(Now),
        Seconds is Stamp - Now,
        '$signal_after'(Seconds, ring(Key, Stamp), Key)
    ).

%!  uninstall_alarm(+Alarm) is det.
%!  remove_alarm(+Alarm) is det.
%
%   Stops an alarm from ringing: until it is installed again, or for good.
uninstall_alarm(Alarm) :-
    known(Alarm, Key),
    '$cancel_signal'(Key),
    setting(Key, Stamp, _, _, _),
    change(Key, Stamp, inactive).

remove_alarm(Alarm) :-
    key(Alarm, Key),
    '$cancel_signal'(Key),
    retractall(setting(Key, _, _, _, _)).

key(Alarm, Key) :-
    must_be(nonvar, Alarm),
    ( Alarm = '$alarm'(Key), integer(Key) -> true ; type_error(alarm, Alarm) ).

known(Alarm, Key) :-
    key(Alarm, Key),
    ( setting(Key, _, _, _, _) -> true ; existence_error(alarm, Alarm) ).

change(Key, Stamp, State) :-
    sig_atomic(( retract(setting(Key, _, Goal, Removes, _)),
                 assertz(setting(Key, Stamp, Goal, Removes, State)) )).

% The alarm may have been stopped or set anew since this signal was sent.
ring(Key, Stamp) :-
    setting(Key, Stamp, Goal, Removes, scheduled),
    ( Removes == true -> remove_alarm('$alarm'(Key)) ; change(Key, Stamp, done) ),
    call(Goal).

%!  current_alarm(?Stamp, :Goal, ?Alarm, ?Status) is nondet.
%
%   The running thread has this installed alarm. Status is scheduled or done. The earliest comes first.
current_alarm(Stamp, Module:Goal, '$alarm'(Key), Status) :-
    findall(alarm(Time, Key, Qualified, State),
            ( setting(Key, Time, Qualified, _, State), State \== inactive ),
            Alarms),
    msort(Alarms, Ordered),
    member(alarm(Stamp, Key, Own:Plain, Status), Ordered),
    ( Own = Module -> Goal = Plain ; Goal = Own:Plain ).

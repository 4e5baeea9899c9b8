:- module(time, [call_with_time_limit/2]).

/** <module> Time limits, which are built in */

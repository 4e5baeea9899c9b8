:- module(pcre,
          [ re_compile/3, re_config/1, re_flush/0, re_foldl/6, re_match/2, re_match/3,
            re_matchsub/3, re_matchsub/4, re_replace/4, re_replace/5, re_split/3, re_split/4
          ]).

/** <module> Regular expressions in Perl's syntax

A Regex is text, `Text/Flags`, or what re_compile/3 gave. Compiled patterns are cached.
*/

:- meta_predicate re_foldl(3, +, +, ?, ?, +).

%!  re_compile(+Pattern, -Regex, +Options) is det.
%
%   Compiles Pattern. Options include caseless, multiline, dotall, extended, anchored, greedy and
%   ucp, each with a Boolean, and capture_type(Type), where Type is `string`, `atom`, `range` or
%   `term`.
re_compile(Pattern, Regex, Options) :-
    '$re_compile'(Pattern, Options, Regex).

%!  re_match(+Regex, +Text) is semidet.
%!  re_match(+Regex, +Text, +Options) is semidet.
%
%   Regex matches a part of Text. The flags are `i`, `m`, `s` and `x` as in Perl, and `a`, `r` and
%   `t` for the capture type. Options are those of re_compile/3, and start(Offset).
re_match(Regex, Text) :-
    re_match(Regex, Text, []).

re_match(Regex, Text, Options0) :-
    with_flags(match, Regex, Options0, Pattern, Options),
    '$re_match'(Pattern, Text, Options).

%!  re_matchsub(+Regex, +Text, -Groups) is semidet.
%!  re_matchsub(+Regex, +Text, -Groups, +Options) is semidet.
%
%   Groups is a dict for the first match, keyed by the name or else the number of each group. A name
%   may end in a type: `_S`tring, `_A`tom, `_R`ange, or `_I`, `_F`, `_N` or `_T` for a term.
re_matchsub(Regex, Text, Groups) :-
    re_matchsub(Regex, Text, Groups, []).

re_matchsub(Regex, Text, Groups, Options0) :-
    with_flags(match, Regex, Options0, Pattern, Options),
    '$re_matches'(Pattern, Text, Options, false, false, [Match]),
    groups(Match, Groups).

groups(match(_, _, Found, Unread), Groups) :-
    maplist(read_group, Unread),
    Groups = Found.

read_group(String-Term) :-
    ( String == "" -> Term = end_of_file ; term_string(Term, String) ).

%!  re_foldl(:Goal, +Regex, +Text, ?V0, ?V, +Options) is semidet.
%
%   Folds Goal over the dicts of all matches, as foldl/4 does, taking its first solution for each.
re_foldl(Goal, Regex, Text, V0, V, Options0) :-
    with_flags(match, Regex, Options0, Pattern, Options),
    '$re_matches'(Pattern, Text, Options, true, false, Matches),
    foldl(fold_match(Goal), Matches, V0, V).

fold_match(Goal, Match, V0, V) :-
    groups(Match, Groups),
    once(call(Goal, Groups, V0, V)).

%!  re_split(+Regex, +Text, -Parts) is det.
%!  re_split(+Regex, +Text, -Parts, +Options) is det.
%
%   Parts has by turns what lies between matches and the matches. They are strings, or atoms with
%   the flag `a`, or numbers where possible with the flag `n`.
re_split(Regex, Text, Parts) :-
    re_split(Regex, Text, Parts, []).

re_split(Regex, Text, Parts, Options0) :-
    with_flags(split, Regex, Options0, Pattern, Options),
    '$re_matches'(Pattern, Text, Options, true, true, Matches),
    text_to_string(Text, String),
    pieces(Matches, matched(String), String, 0, Strings),
    result_type(Options, Type),
    maplist(converted(Type), Strings, Found),
    Parts = Found.

% What lies between the matches, with what Piece makes of each match in its place.
pieces([], _, String, From, [Rest]) :-
    sub_string(String, From, _, 0, Rest).
pieces([Match|Matches], Piece, String, From, [Before, Made|Pieces]) :-
    Match = match(Start, End, _, _),
    Length is max(0, Start - From),
    sub_string(String, From, Length, _, Before),
    call(Piece, Match, Made),
    pieces(Matches, Piece, String, End, Pieces).

matched(String, match(Start, End, _, _), Part) :-
    Length is End - Start,
    sub_string(String, Start, Length, _, Part).

result_type(Options, Type) :-
    (   option(result(Given), Options) -> Type = Given
    ;   option(capture_type(atom), Options) -> Type = atom
    ;   Type = string
    ).

converted(string, String, String).
converted(atom, String, Atom) :- atom_string(Atom, String).
converted(name, String, Name) :- string_codes(String, Codes), name(Name, Codes).

%!  re_replace(+Regex, +With, +Text, -Result) is det.
%!  re_replace(+Regex, +With, +Text, -Result, +Options) is det.
%
%   Replaces the first match, or all with the flag `g`. In With, `$1`, `\1`, `$name` and `${name}`
%   stand for a group, and `$$` and `\\` for one such character. With the flag `a` Result is an
%   atom.
re_replace(Regex, With, Text, Result) :-
    re_replace(Regex, With, Text, Result, []).

re_replace(Regex, With, Text, Result, Options0) :-
    with_flags(replace, Regex, Options0, Pattern, Options),
    option(global(All), Options, false),
    '$re_matches'(Pattern, Text, Options, All, true, Matches),
    ( is_list(With) -> text_to_string(With, Spelling) ; Spelling = With ),
    string_codes(Spelling, Codes),
    phrase(template(Template), Codes),
    text_to_string(Text, String),
    pieces(Matches, filled(Template), String, 0, Pieces),
    atomics_to_string(Pieces, Joined),
    result_type(Options, Type),
    converted(Type, Joined, Found),
    Result = Found.

template([Item|Items]) --> template_item(Item), !, template(Items).
template([]) --> [].

template_item($) --> "$$".
template_item(\) --> "\\\\".
template_item(group(Key)) --> ( "$" | "\\" ), ( "{", key(Key), "}" | key(Key) ).
template_item(Char) --> [Code], { char_code(Char, Code) }.

key(Key) --> run(digit, [Digit|Digits]), { number_codes(Key, [Digit|Digits]) }.
key(Key) -->
    [First], { code_type(First, csymf) }, run(csym, Rest), { atom_codes(Key, [First|Rest]) }.

run(Type, Codes) -->
    (   [Code], { Code < 128, code_type(Code, Type) }
    ->  { Codes = [Code|Rest] },
        run(Type, Rest)
    ;   { Codes = [] }
    ).

filled(Template, Match, String) :-
    groups(Match, Groups),
    maplist(filled_item(Groups), Template, Items),
    atomics_to_string(Items, String).

filled_item(Groups, Item, Text) :-
    (   Item = group(Key)
    ->  ( get_dict(Key, Groups, Value) -> true ; existence_error(key, Key, Groups) ),
        ( atomic(Value) -> Text = Value ; term_string(Value, Text) )
    ;   Text = Item
    ).

% The options that flags stand for come first, and so win.
with_flags(Use, Regex, Options0, Pattern, Options) :-
    (   nonvar(Regex),
        Regex = Pattern/Flags
    ->  atom_chars(Flags, Letters),
        maplist(flag_option(Use), Letters, First),
        ( is_dict(Options0) -> dict_options(Options0, Rest) ; Rest = Options0 ),
        append(First, Rest, Options)
    ;   Pattern = Regex,
        Options = Options0
    ).

flag_option(Use, Letter, Option) :-
    ( letter_option(Letter, Use, Option) -> true ; existence_error(re_flag, Letter) ).

letter_option(i, _, caseless(true)).
letter_option(m, _, multiline(true)).
letter_option(x, _, extended(true)).
letter_option(s, _, dotall(true)).
letter_option(a, _, capture_type(atom)).
letter_option(r, _, capture_type(range)).
letter_option(t, _, capture_type(term)).
letter_option(n, split, result(name)).
letter_option(g, replace, global(true)).

%!  re_flush is det.
%
%   Empties the cache of compiled patterns.
re_flush :-
    '$re_flush'.

%!  re_config(?Setting) is nondet.
%
%   Setting describes the engine, as in matchlimit(Steps).
re_config(Setting) :-
    ( var(Setting) -> setting(Setting) ; once(( setting(Setting) ; old_setting(Setting) )) ).

setting(bsr2(unicode)).
setting(jit(false)).
setting(matchlimit(Steps)) :- '$re_match_limit'(Steps).
setting(newline2(lf)).
setting(stackrecurse(false)).
setting(unicode(true)).

old_setting(match_limit(Steps)) :- '$re_match_limit'(Steps).
old_setting(unicode_properties(true)).
old_setting(utf8(true)).

predicate hornbill_cumulative(array[int] of var int: s, array[int] of var int: d,
                              array[int] of var int: r, int: limit);

% hornbill's tasks last at least 1, so one that lasts 0 uses nothing instead. Its limit is fixed, so
% one more task takes up what a variable limit leaves unused.
predicate fzn_cumulative(array[int] of var int: s, array[int] of var int: d,
                         array[int] of var int: r, var int: b) =
    let {
        array[int] of var int: lengths = [max(1, d[i]) | i in index_set(s)];
        array[int] of var int: uses = [r[i] * (d[i] > 0) | i in index_set(s)];
    } in
    if is_fixed(b) then
        hornbill_cumulative(array1d(s), lengths, uses, fix(b))
    else
        let {
            int: most = min(ub(b), sum(u in uses)(ub(u)));
            int: span = ub_array(s) + ub_array(lengths) - lb_array(s);
        } in
        hornbill_cumulative(array1d(s) ++ [lb_array(s)], lengths ++ [span],
                            uses ++ [most - min(b, most)], most)
    endif;

predicate hornbill_subcircuit(array[int] of var int: x);

% hornbill counts positions from 1.
predicate fzn_subcircuit(array[int] of var int: x) =
    length(x) = 0 \/ hornbill_subcircuit([next + 1 - min(index_set(x)) | next in x]);

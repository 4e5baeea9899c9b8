predicate hornbill_circuit(array[int] of var int: x);

% hornbill counts positions from 1.
predicate fzn_circuit(array[int] of var int: x) =
    length(x) = 0 \/ hornbill_circuit([next + 1 - min(index_set(x)) | next in x]);

% hornbill has no set variables, so MiniZinc turns each into truth values.
include "nosets.mzn";

// Small things that are pleasant to keep, in localStorage. Where that is refused, they last as long as the page.

import * as v from "valibot";

export function recall<Value>(name: string, schema: v.GenericSchema<Value>, otherwise: Value): Value {
  try {
    return v.parse(schema, JSON.parse(localStorage.getItem(`hornbill.${name}`) ?? ""));
  } catch {
    return otherwise;
  }
}

export function remember(name: string, value: unknown): void {
  try {
    localStorage.setItem(`hornbill.${name}`, JSON.stringify(value));
  } catch {
    // No work is at stake, and saving work reports a refusal for itself.
  }
}

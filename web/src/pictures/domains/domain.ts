// A set of integers, as intervals in ascending order.

import type { Intervals } from "../recording.ts";

/** A bigint, or one of the two infinities. */
export type Bound = bigint | number;
export type Interval = readonly [low: Bound, high: Bound];
export type Domain = readonly Interval[];

export const EVERYTHING: Domain = [[-Infinity, Infinity]];

export function readDomain(intervals: Intervals): Domain {
  const bound = (text: string): Bound => (text === "inf" ? -Infinity : text === "sup" ? Infinity : BigInt(text));
  return intervals.map(([low, high]) => [bound(low), bound(high)]);
}

/** As library(clpfd) writes it, but with no more than a few intervals. */
export function domainText(domain: Domain, separator = " \\/ "): string {
  const bound = (value: Bound): string => (typeof value === "bigint" ? String(value) : value < 0 ? "inf" : "sup");
  const parts = domain.map(([low, high]) => (low === high ? bound(low) : `${bound(low)}..${bound(high)}`));
  return (parts.length > 6 ? [...parts.slice(0, 4), "…", ...parts.slice(-1)] : parts).join(separator);
}

export function contains(domain: Domain, value: bigint): boolean {
  return domain.some(([low, high]) => low <= value && value <= high);
}

export function onlyValue(domain: Domain): bigint | null {
  return domain.length === 1 && domain[0][0] === domain[0][1] ? BigInt(domain[0][0]) : null;
}

export function isBounded(domain: Domain): boolean {
  return domain.every((interval) => interval.every((bound) => typeof bound === "bigint"));
}

/** The values of `domain` that `other` lacks. */
export function without(domain: Domain, other: Domain): Domain {
  const left: Interval[] = [];
  let next = 0;
  for (const [low, high] of domain) {
    while (next < other.length && other[next][1] < low) next++;
    let from: Bound | null = low;
    for (let index = next; from !== null && index < other.length && other[index][0] <= high; index++) {
      const [start, end] = other[index];
      if (start > from) left.push([from, BigInt(start) - 1n]);
      from = end < high ? BigInt(end) + 1n : null;
    }
    if (from !== null) left.push([from, high]);
  }
  return left;
}

/** The finite values that a picture has room for. */
export interface Range {
  low: bigint;
  high: bigint;
}

/** The least range that holds all the finite bounds, if there are any. */
export function hull(domains: Domain[]): Range | null {
  const bounds = domains.flat(2).filter((bound) => typeof bound === "bigint");
  if (bounds.length === 0) return null;
  return { low: bounds.reduce((a, b) => (b < a ? b : a)), high: bounds.reduce((a, b) => (b > a ? b : a)) };
}

export function rangeSize({ low, high }: Range): number {
  return Number(high - low) + 1;
}

export function rangeValues(range: Range): bigint[] {
  return Array.from({ length: rangeSize(range) }, (_, index) => range.low + BigInt(index));
}

/** The local time zone, and letting the event loop have a turn. */

export interface Zone {
  secondsEast: number;
  name: string;
  isSummerTime: boolean;
}

/** `Date` knows no time beyond this many seconds from 1970. */
const LAST_SECOND = 8e12;

function zoneName(
  date: Date,
  timeZone: string | undefined,
  timeZoneName: "short" | "longOffset",
): string {
  const parts = new Intl.DateTimeFormat("en", { timeZone, timeZoneName }).formatToParts(date);
  return parts.find((part) => part.type === "timeZoneName")?.value ?? "";
}

function secondsEast(date: Date, timeZone: string | undefined): number {
  const offset = zoneName(date, timeZone, "longOffset");
  const [hours = 0, minutes = 0, seconds = 0] = offset.match(/\d+/g)?.map(Number) ?? [];
  return (offset.includes("+") ? 1 : -1) * (3600 * hours + 60 * minutes + seconds);
}

/** The zone that `TZ` names, or else the local one. `null` if there is none of that name. */
export function zoneAt(seconds: number, name: string | null): Zone | null {
  const date = new Date(Math.max(-LAST_SECOND, Math.min(seconds, LAST_SECOND)) * 1000);
  const timeZone = name === "" ? "UTC" : (name ?? undefined);
  const inMonth = (month: number): number =>
    secondsEast(new Date(new Date(date).setMonth(month)), timeZone);
  try {
    const east = secondsEast(date, timeZone);
    const isSummerTime = east > Math.min(inMonth(0), inMonth(6));
    return { secondsEast: east, name: zoneName(date, timeZone, "short"), isSummerTime };
  } catch {
    return null;
  }
}

/** Resolves when the events that are waiting have been seen to. A timer would wait 4 ms more. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = (): void => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

//! The rules of the local time zone, and moments beyond the years that `jiff` knows.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::Zone;

/// The calendar repeats itself after this many years, weekdays included.
pub const CYCLE_YEARS: i64 = 400;
pub const CYCLE_SECONDS: i64 = 146_097 * 24 * 60 * 60;

/// The moment, moved by as few whole cycles as bring it within the years -9999 to 9999, and how many
/// cycles later the true one is.
pub fn within_calendar(seconds_since_1970: i64) -> (Timestamp, i64) {
    const REACH: i64 = 18;
    let cycles = seconds_since_1970 / CYCLE_SECONDS;
    let beyond = cycles - cycles.clamp(-REACH, REACH);
    let moved = Timestamp::from_second(seconds_since_1970 - beyond * CYCLE_SECONDS);
    (moved.expect("19 cycles from 1970 are within the calendar"), beyond)
}

/// The rules that a value of `TZ` names; none if it names none. As in C, a system that has not been
/// given a zone is on UTC, and a summer time without dates follows the United States.
pub fn rules(setting: Option<&str>) -> Option<TimeZone> {
    let found = TimeZone::try_system_with_tz_env(setting.map(str::as_bytes));
    let Some(setting) = setting else { return Some(found.unwrap_or(TimeZone::UTC)) };
    found.or_else(|_| TimeZone::posix(&format!("{setting},M3.2.0,M11.1.0"))).ok()
}

pub fn zone_at(rules: &TimeZone, seconds_since_1970: i64) -> Zone {
    let local = rules.to_offset_info(within_calendar(seconds_since_1970).0);
    Zone {
        seconds_east: local.offset().seconds(),
        name: local.abbreviation().to_owned(),
        is_summer_time: local.dst().is_dst(),
    }
}

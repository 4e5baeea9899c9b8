//! Time stamps, calendar dates, and their text.

use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;

use crate::builtins::Argument;
use crate::builtins::io::{capture, strict_text};
use crate::error::{Error, Part, Result};
use crate::host::{CYCLE_SECONDS, CYCLE_YEARS, Zone, within_calendar};
use crate::machine::{Machine, State};
use crate::message::{self, Level, Report};
use crate::term::{Term, atoms};

const DAY: i64 = 24 * 60 * 60;

/// Any number, as a float.
#[derive(Clone, Copy)]
pub struct Seconds(pub f64);

impl Argument for Seconds {
    fn take(m: &Machine, term: Term) -> Result<Seconds> {
        let exact = || Some(m.heap.as_number(term)?.to_rational()?.to_f64().value());
        let value = m.heap.as_float(term).or_else(exact);
        value.map(Seconds).ok_or_else(|| Error::expected("float", term))
    }
}

fn out_of_range<E>(_: E) -> Error {
    Error::representation("time")
}

/// The value of `TZ` that was last warned about.
#[derive(Default)]
struct UnknownZone(Option<String>);

impl State for UnknownZone {}

fn local_zone(m: &mut Machine, seconds_since_1970: i64) -> Result<Zone> {
    if let Some(zone) = m.env.host.zone_at(seconds_since_1970) {
        return Ok(zone);
    }
    let name = m.env.host.env("TZ").unwrap_or_default();
    if m.state::<UnknownZone>().0.replace(name.clone()).as_ref() != Some(&name) {
        let report = Report::error(format!("TZ is `{name}`, which is not a known time zone"))
            .note("local times are given in UTC")
            .help(
                "set TZ to a name such as Europe/Paris, or install the time zone database (tzdata)",
            );
        let term = Part::Compound("unknown_time_zone", vec![name.into()]).build(&mut m.heap);
        message::show(m, &Report { level: Level::Warning, ..report }, term)?;
    }
    Ok(Zone::utc())
}

/// A moment, as the clocks of one zone show it.
struct Moment {
    stamp: f64,
    zone: Zone,
    /// Right in all but the year, if that has more than four digits.
    clock: DateTime,
    year: i64,
}

impl Moment {
    fn new(stamp: f64, zone: Zone) -> Result<Moment> {
        if !stamp.is_finite() {
            return Err(out_of_range(stamp));
        }
        let shown = (stamp.floor() as i64).saturating_add(zone.seconds_east.into());
        let (moved, cycles) = within_calendar(shown);
        let clock = Offset::UTC.to_datetime(moved);
        let year = i32::try_from(i64::from(clock.year()) + cycles * CYCLE_YEARS);
        Ok(Moment { stamp, zone, clock, year: year.map_err(out_of_range)?.into() })
    }

    fn local(m: &mut Machine, stamp: f64) -> Result<Moment> {
        Moment::new(stamp, local_zone(m, stamp.floor() as i64)?)
    }

    /// The moment of a `date/3` or `date/9`. Fields out of range carry over into the next.
    fn of_date(m: &mut Machine, date: Term) -> Result<Moment> {
        let zero = Term::small(0);
        let short = || m.heap.named(date, "date").map(|[y, mo, d]| [y, mo, d, zero, zero, zero]);
        let long = m.heap.named::<9>(date, "date").map(|all| all.map(|it| m.heap.deref(it)));
        let fields = long.map(|[y, mo, d, h, mi, s, ..]| [y, mo, d, h, mi, s]).or_else(short);
        let [year, month, day, hour, minute, second] =
            fields.ok_or_else(|| Error::expected("time", date))?.map(|it| m.heap.deref(it));
        let whole = |term| i32::try_from(i64::take(m, term)?).map(i64::from).map_err(out_of_range);
        let months = whole(year)? * 12 + whole(month)? - 1;
        let (year, month) = (months.div_euclid(12), months.rem_euclid(12) as i8 + 1);
        let first = Date::new((year % CYCLE_YEARS) as i16, month, 1);
        let first = first.and_then(|first| Offset::UTC.to_timestamp(first.into()));
        let shown = first.map_err(out_of_range)?.as_second()
            + year / CYCLE_YEARS * CYCLE_SECONDS
            + (whole(day)? - 1) * DAY
            + whole(hour)? * 3600
            + whole(minute)? * 60;
        let zone = match long {
            Some([.., west, name, summer]) if !west.is_var() => Zone {
                seconds_east: i32::try_from(-whole(west)?).map_err(out_of_range)?,
                name: m.heap.as_name(name).filter(|&it| it != "-").unwrap_or("UTC").to_owned(),
                is_summer_time: summer == Term::TRUE,
            },
            Some([.., name, _]) if m.heap.as_name(name) == Some("UTC") => Zone::utc(),
            _ => {
                let nearby = local_zone(m, shown)?;
                local_zone(m, shown - i64::from(nearby.seconds_east))?
            }
        };
        let stamp = (shown - i64::from(zone.seconds_east)) as f64 + Seconds::take(m, second)?.0;
        Moment::new(stamp, zone)
    }

    /// The year that the ISO 8601 week belongs to.
    fn week_year(&self) -> i64 {
        self.year + i64::from(self.clock.iso_week_date().year() - self.clock.year())
    }

    fn format(&self, pattern: &str) -> Result<String> {
        let (mut text, mut rest) = (String::new(), pattern.chars());
        while let Some(character) = rest.next() {
            if character != '%' {
                text.push(character);
                continue;
            }
            let (mut digits, mut has_colon) = (None, false);
            let letter = loop {
                match rest.next() {
                    Some(':') => has_colon = true,
                    Some(digit @ '0'..='9') => digits = digit.to_digit(10),
                    letter => break letter.unwrap_or(' '),
                }
            };
            text += &self.field(letter, digits, has_colon)?;
        }
        Ok(text)
    }

    fn field(&self, letter: char, digits: Option<u32>, has_colon: bool) -> Result<String> {
        let two = |value: i64| format!("{value:02}");
        Ok(match letter {
            _ if "aAbBdehHIjklmMnpPRStTuUVwW%".contains(letter) => {
                self.clock.strftime(&format!("%{letter}")).to_string()
            }
            'c' | '+' => self.format("%a %b %e %T %Y")?,
            'C' => two(self.year.div_euclid(100)),
            'D' | 'x' => self.format("%m/%d/%y")?,
            'f' => {
                let width = digits.unwrap_or(6);
                let scale = 10u64.pow(width);
                let part = ((self.stamp - self.stamp.floor()) * scale as f64).round() as u64;
                format!("{:01$}", part.min(scale - 1), width as usize)
            }
            'F' => self.format("%Y-%m-%d")?,
            'g' => two(self.week_year().rem_euclid(100)),
            'G' => self.week_year().to_string(),
            'r' => self.format("%I:%M:%S %p")?,
            's' => self.stamp.floor().to_string(),
            'X' => self.format("%T")?,
            'y' => two(self.year.rem_euclid(100)),
            'Y' => self.year.to_string(),
            'z' => {
                let sign = if self.zone.seconds_east < 0 { '-' } else { '+' };
                let minutes = self.zone.seconds_east.unsigned_abs() / 60;
                let colon = if has_colon { ":" } else { "" };
                format!("{sign}{:02}{colon}{:02}", minutes / 60, minutes % 60)
            }
            'Z' => self.zone.name.clone(),
            _ => return Err(Error::existence("format", format!("%{letter}"))),
        })
    }
}

const NANOSECONDS_PER_FIELD: f64 = 200.0;

builtins! {
    /// get_time(-Stamp) is det.
    /// Stamp is the present time, in seconds since 1970.
    fn get_time(m: &mut Machine, stamp: Term) -> Result<bool> {
        let now = m.exec.heap.float(m.env.host.wall_time());
        m.unify(stamp, now)
    }

    /// stamp_date_time(+Stamp, -Date, +Zone) is det.
    /// Date is date(Y, M, D, H, Mn, S, Offset, ZoneName, Summer). Zone is local, 'UTC', or
    /// seconds west of Greenwich.
    fn stamp_date_time(m: &mut Machine, stamp: Seconds, date: Term, zone: Term) -> Result<bool> {
        let unknown = Term::atom(atoms::MINUS);
        let (moment, summer) = match (m.heap.as_name(zone), zone.as_small()) {
            (Some("local"), _) => {
                let moment = Moment::local(m, stamp.0)?;
                let summer = Term::boolean(moment.zone.is_summer_time);
                (moment, summer)
            }
            (Some("UTC"), _) => (Moment::new(stamp.0, Zone::utc())?, unknown),
            (_, Some(west)) => {
                let seconds_east = i32::try_from(-west).map_err(out_of_range)?;
                let zone = Zone { seconds_east, name: "-".into(), is_summer_time: false };
                (Moment::new(stamp.0, zone)?, unknown)
            }
            _ if zone.is_var() => return Err(Error::instantiation()),
            _ => return Err(Error::domain("timezone", zone)),
        };
        let Moment { clock, zone, year, .. } = moment;
        let second = f64::from(clock.second()) + (stamp.0 - stamp.0.floor());
        let mut fields: Vec<Part> = vec![year.into()];
        let small = [clock.month(), clock.day(), clock.hour(), clock.minute()];
        fields.extend(small.map(|field| i64::from(field).into()));
        fields.extend([Part::Number(second.into()), (-i64::from(zone.seconds_east)).into()]);
        fields.extend([zone.name.into(), summer.into()]);
        let made = Part::Compound("date", fields).build(&mut m.heap);
        m.unify(date, made)
    }

    /// date_time_stamp(+Date, -Stamp) is det.
    /// Stamp is the time of a date/3 or date/9. An unbound offset means local time, and is filled in.
    fn date_time_stamp(m: &mut Machine, date: Term, stamp: Term) -> Result<bool> {
        let Moment { stamp: seconds, zone, .. } = Moment::of_date(m, date)?;
        if let Some([.., west, name, summer]) = m.heap.named::<9>(date, "date")
            && m.heap.deref(west).is_var()
        {
            let known = [
                (west, Term::small(-i64::from(zone.seconds_east))),
                (name, m.heap.atom(&zone.name)),
                (summer, Term::boolean(zone.is_summer_time)),
            ];
            for (field, value) in known {
                if m.heap.deref(field).is_var() {
                    m.unify(field, value)?;
                }
            }
        }
        let seconds = m.heap.float(seconds);
        m.unify(stamp, seconds)
    }

    /// format_time(+Output, +Format, +Time) is det.
    /// Writes a stamp or a date to a stream or a sink such as atom(A), as C's strftime() does.
    /// %f gives fractions of a second.
    fn format_time(m: &mut Machine, output: Term, format: Term, time: Term) -> Result<bool> {
        let moment = match m.heap.is_number(time) {
            true => {
                let Seconds(stamp) = Seconds::take(m, time)?;
                Moment::local(m, stamp)?
            }
            false => Moment::of_date(m, time)?,
        };
        let format = strict_text(m, format)?;
        m.heap.afford(format.len().saturating_mul(16))?;
        m.heap.meter.afford_step(format.matches('%').count() as f64 * NANOSECONDS_PER_FIELD)?;
        capture::send(m, output, &moment.format(&format)?)
    }

    /// format_time(+Output, +Format, +Time, +Locale) is det.
    /// As format_time/3. Locale must be posix.
    fn format_time_in(m: &mut Machine, output: Term, format: Term, time: Term, locale: Term)
        -> Result<bool>
    {
        crate::builtins::options::choice(m, locale, "locale", &[("posix", ())])?;
        format_time(m, output, format, time)
    }
}

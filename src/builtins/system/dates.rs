//! Time stamps, calendar dates, and their text.

use tz::UtcDateTime;

use crate::builtins::Argument;
use crate::builtins::io::{capture, strict_text};
use crate::error::{Error, Part, Result};
use crate::host::Zone;
use crate::machine::Machine;
use crate::term::{Term, atoms};

const DAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
];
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

/// A moment, as the clocks of one zone show it.
struct Moment {
    stamp: f64,
    zone: Zone,
    clock: UtcDateTime,
}

impl Moment {
    fn new(stamp: f64, zone: Zone) -> Result<Moment> {
        if !stamp.is_finite() {
            return Err(out_of_range(stamp));
        }
        let shown = (stamp.floor() as i64).saturating_add(zone.seconds_east.into());
        Ok(Moment {
            stamp,
            zone,
            clock: UtcDateTime::from_timespec(shown, 0).map_err(out_of_range)?,
        })
    }

    fn local(m: &Machine, stamp: f64) -> Result<Moment> {
        Moment::new(stamp, m.env.host.zone_at(stamp.floor() as i64))
    }

    /// The moment of a `date/3` or `date/9`. Fields out of range carry over into the next.
    fn of_date(m: &Machine, date: Term) -> Result<Moment> {
        let zero = Term::small(0);
        let short = || m.heap.named(date, "date").map(|[y, mo, d]| [y, mo, d, zero, zero, zero]);
        let long = m.heap.named::<9>(date, "date").map(|all| all.map(|it| m.heap.deref(it)));
        let fields = long.map(|[y, mo, d, h, mi, s, ..]| [y, mo, d, h, mi, s]).or_else(short);
        let [year, month, day, hour, minute, second] =
            fields.ok_or_else(|| Error::expected("time", date))?.map(|it| m.heap.deref(it));
        let whole = |term| i32::try_from(i64::take(m, term)?).map(i64::from).map_err(out_of_range);
        let months = whole(year)? * 12 + whole(month)? - 1;
        let year = i32::try_from(months.div_euclid(12)).map_err(out_of_range)?;
        let first = UtcDateTime::new(year, months.rem_euclid(12) as u8 + 1, 1, 0, 0, 0, 0);
        let shown = first.map_err(out_of_range)?.unix_time()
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
            _ => m.env.host.zone_at(shown - i64::from(m.env.host.zone_at(shown).seconds_east)),
        };
        let stamp = (shown - i64::from(zone.seconds_east)) as f64 + Seconds::take(m, second)?.0;
        Moment::new(stamp, zone)
    }

    /// The ISO 8601 year and week: those of the week's Thursday.
    fn iso_week(&self) -> (i64, i64) {
        let to_thursday = 3 - (i64::from(self.clock.week_day()) + 6) % 7;
        let thursday = UtcDateTime::from_timespec(self.clock.unix_time() + to_thursday * DAY, 0);
        let thursday = thursday.unwrap_or(self.clock);
        (thursday.year().into(), i64::from(thursday.year_day()) / 7 + 1)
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
        let clock = &self.clock;
        let (year, hour) = (i64::from(clock.year()), i64::from(clock.hour()));
        let (week_day, year_day) = (i64::from(clock.week_day()), i64::from(clock.year_day()));
        let (day, month) = (DAYS[week_day as usize], MONTHS[usize::from(clock.month()) - 1]);
        let two = |value: i64| format!("{value:02}");
        Ok(match letter {
            'a' => day[..3].into(),
            'A' => day.into(),
            'b' | 'h' => month[..3].into(),
            'B' => month.into(),
            'c' | '+' => self.format("%a %b %e %T %Y")?,
            'C' => two(year.div_euclid(100)),
            'd' => two(clock.month_day().into()),
            'D' | 'x' => self.format("%m/%d/%y")?,
            'e' => format!("{:2}", clock.month_day()),
            'f' => {
                let width = digits.unwrap_or(6);
                let scale = 10u64.pow(width);
                let part = ((self.stamp - self.stamp.floor()) * scale as f64).round() as u64;
                format!("{:01$}", part.min(scale - 1), width as usize)
            }
            'F' => self.format("%Y-%m-%d")?,
            'g' => two(self.iso_week().0.rem_euclid(100)),
            'G' => self.iso_week().0.to_string(),
            'H' => two(hour),
            'I' => two((hour + 11) % 12 + 1),
            'j' => format!("{:03}", year_day + 1),
            'k' => format!("{hour:2}"),
            'l' => format!("{:2}", (hour + 11) % 12 + 1),
            'm' => two(clock.month().into()),
            'M' => two(clock.minute().into()),
            'n' => "\n".into(),
            'p' => if hour < 12 { "AM" } else { "PM" }.into(),
            'P' => if hour < 12 { "am" } else { "pm" }.into(),
            'r' => self.format("%I:%M:%S %p")?,
            'R' => self.format("%H:%M")?,
            's' => self.stamp.floor().to_string(),
            'S' => two(clock.second().into()),
            't' => "\t".into(),
            'T' | 'X' => self.format("%H:%M:%S")?,
            'u' => ((week_day + 6) % 7 + 1).to_string(),
            'U' => two((year_day + 7 - week_day) / 7),
            'V' => two(self.iso_week().1),
            'w' => week_day.to_string(),
            'W' => two((year_day + 7 - (week_day + 6) % 7) / 7),
            'y' => two(year.rem_euclid(100)),
            'Y' => year.to_string(),
            'z' => {
                let sign = if self.zone.seconds_east < 0 { '-' } else { '+' };
                let minutes = self.zone.seconds_east.unsigned_abs() / 60;
                let colon = if has_colon { ":" } else { "" };
                format!("{sign}{:02}{colon}{:02}", minutes / 60, minutes % 60)
            }
            'Z' => self.zone.name.clone(),
            '%' => "%".into(),
            _ => return Err(Error::existence("format", format!("%{letter}"))),
        })
    }
}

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
        let Moment { clock, zone, .. } = moment;
        let second = f64::from(clock.second()) + (stamp.0 - stamp.0.floor());
        let mut fields: Vec<Part> = vec![i64::from(clock.year()).into()];
        let small = [clock.month(), clock.month_day(), clock.hour(), clock.minute()];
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
            true => Moment::local(m, Seconds::take(m, time)?.0)?,
            false => Moment::of_date(m, time)?,
        };
        let format = strict_text(m, format)?;
        m.heap.afford(format.len().saturating_mul(16))?;
        capture::send(m, output, &moment.format(&format)?)
    }

    /// format_time(+Output, +Format, +Time, +Locale) is det.
    /// As format_time/3. Locale must be posix.
    fn format_time_in(m: &mut Machine, output: Term, format: Term, time: Term, locale: Term)
        -> Result<bool>
    {
        crate::builtins::io::choice(m, locale, "locale", &[("posix", ())])?;
        format_time(m, output, format, time)
    }
}

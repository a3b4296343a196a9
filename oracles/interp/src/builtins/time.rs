//! `<time.h>`. The zone is UTC, and the clock counts steps, so every run sees the same times.

use std::fmt::Write;
use std::time::Duration;

use chrono::{DateTime, Datelike, NaiveDate, Timelike, Utc};

use super::Builtin;
use super::statics::Errno;
use super::table::{Ignored, NULL, Pointer, Real};
use crate::{Machine, Stop};

/// When every program starts: the first second of the year 2000.
const START: Duration = Duration::from_secs(946_684_800);

/// A `struct tm` starts with nine `int`, from the second to the flag for summer time.
const TM_SIZE: u64 = 56;

pub(super) const FUNCTIONS: &[Builtin] = functions! { machine;
    "clock" () -> u64 => machine.elapsed().as_micros() as u64;
    "time" (to: Pointer) -> i64 => {
        let now = (START + machine.elapsed()).as_secs() as i64;
        if !machine.is_null(to)? {
            machine.store_integer(to, machine.word(), now)?;
        }
        now
    };
    "gettimeofday" (to: Pointer, _zone: Ignored) -> i64 => machine.store_now(to, 1000)?;
    "clock_gettime" (_clock: i64, to: Pointer) -> i64 => machine.store_now(to, 1)?;
    "timespec_get" (to: Pointer, base: i64) -> i64 => machine.store_now(to, 1)? + base;
    "_ZNSt6chrono3_V212steady_clock3nowEv _ZNSt6chrono3_V212system_clock3nowEv" () -> u64 =>
        (START + machine.elapsed()).as_nanos() as u64;
    "sleep usleep nanosleep" (_length: Ignored) -> i64 => 0;
    "difftime" (end: i64, start: i64) -> Real => machine.real_result(end as f64 - start as f64)?;

    "gmtime localtime" (time: Pointer) -> Pointer => {
        let to = machine.static_buffer("tm", TM_SIZE)?;
        machine.break_down(time, to)?
    };
    "gmtime_r localtime_r" (time: Pointer, to: Pointer) -> Pointer => machine.break_down(time, to)?;
    "mktime timegm" (parts: Pointer) -> i64 => match machine.load_time(parts)? {
        Some(time) => machine.store_time(parts, time).map(|()| time.timestamp())?,
        None => machine.fail(Errno::Range, -1)?,
    };
    "strftime" (to: Pointer, size: u64, format: Pointer, parts: Pointer) -> u64 => {
        let format = machine.read_string(format)?;
        let text = machine.spell_time(parts, &String::from_utf8_lossy(&format))?;
        let fits = (text.len() as u64) < size;
        if fits { machine.write_string(to, text.as_bytes()).map(|()| text.len() as u64)? } else { 0 }
    };
    "asctime" (parts: Pointer) -> Pointer => {
        let text = machine.spell_time(parts, "%c\n")?;
        machine.static_string(text.as_bytes())?
    };
};

impl Machine<'_> {
    fn elapsed(&self) -> Duration {
        Duration::from_nanos(self.steps)
    }

    /// Stores the seconds, and the rest in units of so many nanoseconds. Gives zero.
    fn store_now(&mut self, to: Pointer, unit: u32) -> Result<i64, Stop> {
        let (now, word) = (START + self.elapsed(), self.word());
        self.store_integer(to, word, now.as_secs() as i64)?;
        self.store_integer(to.offset(word), word, (now.subsec_nanos() / unit).into()).map(|()| 0)
    }

    fn break_down(&mut self, time: Pointer, to: Pointer) -> Result<Pointer, Stop> {
        match DateTime::from_timestamp(self.load_integer(time, self.word())?, 0) {
            Some(time) => self.store_time(to, time).map(|()| to),
            None => self.fail(Errno::Range, NULL),
        }
    }

    fn store_time(&mut self, to: Pointer, time: DateTime<Utc>) -> Result<(), Stop> {
        let (year, weekday) = ((time.year() - 1900) as u32, time.weekday().num_days_from_sunday());
        let fields = [
            time.second(),
            time.minute(),
            time.hour(),
            time.day(),
            time.month0(),
            year,
            weekday,
            time.ordinal0(),
            0,
        ];
        (0..).zip(fields).try_for_each(|(index, field)| {
            self.store_integer(to.offset(4 * index), 4, field.into())
        })
    }

    /// A field may lie outside its range, and then carries into the next.
    fn load_time(&mut self, parts: Pointer) -> Result<Option<DateTime<Utc>>, Stop> {
        let [second, minute, hour, day, month, year] =
            std::array::from_fn(|index| self.load_integer(parts.offset(4 * index as i64), 4));
        let (months, seconds) = (
            12 * (year? + 1900) + month?,
            ((24 * (day? - 1) + hour?) * 60 + minute?) * 60 + second?,
        );
        let year = i32::try_from(months.div_euclid(12)).ok();
        let first = year
            .and_then(|year| NaiveDate::from_ymd_opt(year, months.rem_euclid(12) as u32 + 1, 1));
        let midnight = first.map(|first| first.and_time(Default::default()).and_utc().timestamp());
        Ok(midnight.and_then(|midnight| DateTime::from_timestamp(midnight + seconds, 0)))
    }

    fn spell_time(&mut self, parts: Pointer, format: &str) -> Result<String, Stop> {
        let mut text = String::new();
        let written =
            self.load_time(parts)?.and_then(|time| write!(text, "{}", time.format(format)).ok());
        written.map(|()| text).ok_or_else(|| Stop::unsupported("date, or format of a date"))
    }
}

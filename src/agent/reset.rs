//! When a usage limit lifts, as far as its provider's message says.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveTime, TimeDelta, TimeZone};

use crate::sys::pattern::pattern;

/// A time of day that passed less than this long ago means today's, and not tomorrow's.
const JUST_PASSED: TimeDelta = TimeDelta::minutes(5);

/// Agents name the time on the machine's own clock, so `now` is given in its zone.
pub fn reset_time<Zone: TimeZone>(
    message: &str,
    now: &DateTime<Zone>,
) -> Option<DateTime<FixedOffset>> {
    let time = (as_timestamp(message, now).or_else(|| as_delay(message, now)))
        .or_else(|| as_time_of_day(message, now));
    time.map(|time| time.fixed_offset())
}

fn as_timestamp<Zone: TimeZone>(message: &str, now: &DateTime<Zone>) -> Option<DateTime<Zone>> {
    let [seconds] = pattern!(r"limit reached\|([0-9]{10})\b").groups(message)?;
    now.timezone().timestamp_opt(seconds.parse().ok()?, 0).single()
}

fn as_delay<Zone: TimeZone>(message: &str, now: &DateTime<Zone>) -> Option<DateTime<Zone>> {
    let [delay] = pattern!(
        r"(?i)(?:again|retry|resets?) (?:in|after) ((?:[0-9.]+ ?(?:ms|[dhms])[a-z]*[ ,]*(?:and )?)+)"
    )
    .groups(message)?;
    let mut seconds = 0.0;
    for (_, [_, number, unit]) in pattern!(r"([0-9.]+) ?(ms|[dhms])").all(&delay.to_lowercase()) {
        let unit = humantime::parse_duration(&format!("1{unit}")).ok()?.as_secs_f64();
        seconds += number.parse::<f64>().ok()? * unit;
    }
    now.clone().checked_add_signed(TimeDelta::try_seconds(seconds.ceil() as i64)?)
}

fn as_time_of_day<Zone: TimeZone>(message: &str, now: &DateTime<Zone>) -> Option<DateTime<Zone>> {
    let [month, day, year, hour, minute, half] = pattern!(
        r"(?i)(?:again at|resets?(?: at)?) (?:([a-z]{3}) ([0-9]+)[a-z]*,? (?:([0-9]{4}) |at )?)?",
        r"([0-9]{1,2})(?::([0-9]{2}))? ?([ap]m)\b"
    )
    .groups(message)?;
    let minute = if minute.is_empty() { "00" } else { minute };
    let time = NaiveTime::parse_from_str(&format!("{hour}:{minute} {half}"), "%I:%M %p").ok()?;
    // The seconds are not named, so only the end of that minute is certain.
    let on = |date: NaiveDate| {
        now.timezone().from_local_datetime(&(date.and_time(time) + TimeDelta::minutes(1))).latest()
    };
    if month.is_empty() {
        let days = now.date_naive().pred_opt()?.iter_days().take(3);
        return days.filter_map(on).find(|time| *time > now.clone() - JUST_PASSED);
    }
    let year =
        if year.is_empty() { now.naive_local().format("%Y").to_string() } else { year.into() };
    on(NaiveDate::parse_from_str(&format!("{year} {month} {day}"), "%Y %b %d").ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_providers_wording_gives_a_time() {
        let now = DateTime::parse_from_rfc3339("2026-03-10T14:00:00+09:00").unwrap();
        for (message, expected) in [
            ("You've hit your usage limit. Try again at 3:45 PM.", Some("03-10 15:46:00")),
            ("or try again at Mar 12th, 2026 9:05 AM.", Some("03-12 09:06:00")),
            ("Try again at 1:58 PM.", Some("03-10 13:59:00")),
            ("You've hit your limit · resets 1am (Asia/Seoul)", Some("03-11 01:01:00")),
            ("Weekly limit reached · resets Mar 14, 3pm", Some("03-14 15:01:00")),
            ("Claude AI usage limit reached|1773122400", Some("03-10 15:00:00")),
            ("Your quota will reset after 2h3m4s.", Some("03-10 16:03:04")),
            ("Try again in 1 hour 5 minutes.", Some("03-10 15:05:00")),
            ("Please retry in 34.2s.", Some("03-10 14:00:35")),
            ("Try again later.", None),
            ("Try again at 19:99 PM, or retry in 99999999999999999999 days", None),
        ] {
            let time = reset_time(message, &now).map(|time| time.format("%m-%d %T").to_string());
            assert_eq!(time.as_deref(), expected, "{message}");
        }
    }
}

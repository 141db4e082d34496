//! LCOV tracefiles.

use anyhow::{Context, Result, ensure};

use super::Signals;

pub fn read(text: &str, signals: &mut Signals) -> Result<()> {
    let (mut file, mut lines) = (None, Vec::new());
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if let Some(path) = line.strip_prefix("SF:") {
            ensure!(file.is_none(), "line {number} starts a record inside another");
            file = Some(path);
        } else if let Some(data) = line.strip_prefix("DA:") {
            let parsed = file.and_then(|_| line_data(data));
            lines.push(parsed.with_context(|| {
                format!("line {number} is not `DA:LINE,COUNT` within a record")
            })?);
        } else if let Some(path) = file.take_if(|_| line == "end_of_record") {
            signals.cover(path, lines.drain(..));
        }
    }
    // Half a record would make a function look untested.
    ensure!(file.is_none(), "it is cut short: the last record has no `end_of_record`");
    Ok(())
}

fn line_data(data: &str) -> Option<(u32, bool)> {
    let mut fields = data.split(',').map(str::trim);
    let line = fields.next()?.parse().ok()?;
    // Counters that overflow are written as negative or as floats.
    Some((line, fields.next()?.parse::<f64>().ok()? != 0.0))
}

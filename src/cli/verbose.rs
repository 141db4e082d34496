//! `--verbose`: each child command on stderr, with secrets masked.

use log::{LevelFilter, Log, Metadata, Record};

use super::output::comment;
use crate::contract::secret;
use crate::sys::text;

struct Logger;

pub fn enable() {
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
}

impl Log for Logger {
    /// What a library logs could hold a request's headers.
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with("selfdex::")
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            let line = secret::mask_command(&record.args().to_string());
            comment(&format!("{}\n", text::one_line(&line)));
        }
    }

    fn flush(&self) {}
}

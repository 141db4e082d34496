//! `cargo bench [SECTION]`: each figure is a ratio to a yardstick that is timed in the same run.

#![allow(clippy::print_stdout, clippy::disallowed_methods)]

mod hook;
mod plan;
mod race;
mod run;
mod scratch;
mod slices;
mod status;
mod task;

use anyhow::Result;

type Section = fn() -> Result<()>;

const SECTIONS: &[(&str, Section)] = &[
    ("hook", hook::measure),
    ("plan", plan::measure),
    ("run", run::measure),
    ("slices", slices::measure),
    ("status", status::measure),
    ("task", task::measure),
];

fn main() -> Result<()> {
    let wanted = std::env::args().skip(1).find(|arg| !arg.starts_with('-'));
    for (name, measure) in SECTIONS {
        if wanted.as_ref().is_none_or(|wanted| wanted == name) {
            println!("\n{name}");
            measure()?;
        }
    }
    Ok(())
}

//! The values that this process has let into a sandbox.
//!
//! They are kept for the whole process, so that every text that is masked loses them, whichever
//! path it took from the sandbox.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::sync::{PoisonError, RwLock};

use super::{Secret, password};
use crate::sys::sandbox::is_credential_variable;

/// A shorter value is a switch such as `true`, and masking it would garble every text.
const SHORTEST: usize = 6;

/// A shorter credential could stand in a project's code by chance.
const SHORTEST_TO_REFUSE: usize = 12;

struct Value {
    text: String,
    mask: String,
    is_credential: bool,
}

/// The longest first, so that a value which holds another is masked whole.
static VALUES: RwLock<Vec<Value>> = RwLock::new(Vec::new());

/// From now on, the value of this variable is masked. Output is masked a line at a time.
pub fn remember(name: &str, value: &str) {
    for line in value.lines().map(str::trim) {
        add(line, name, is_credential_variable(name, value.as_ref()));
    }
    remember_passwords_in(value);
}

pub fn remember_passwords_in(command: &str) {
    telling_passwords_in(command).for_each(|found| add(found, "a password", true));
}

/// A value of the project's own settings is masked, but its code may well repeat it.
pub fn remember_literal(name: &str, value: &str) {
    telling_passwords_in(&format!("{name}='{value}'"))
        .for_each(|found| add(found, "a password", false));
}

pub fn is_too_short_to_mask(name: &str, value: &OsStr) -> bool {
    (1..SHORTEST).contains(&value.len()) && is_credential_variable(name, value)
}

/// A password such as `postgres` is also an ordinary word, and is masked only where it is given.
fn telling_passwords_in(command: &str) -> impl Iterator<Item = &str> {
    password::found_in(command).into_iter().filter(|found| {
        let is_word =
            found.len() < SHORTEST_TO_REFUSE && found.bytes().all(|byte| byte.is_ascii_lowercase());
        let is_common = ["example", "password", "postgres", "secret", "testing"].contains(found);
        !(is_word && (is_common || command.matches(found).count() > 1))
    })
}

fn add(text: &str, name: &str, is_credential: bool) {
    let mut values = VALUES.write().unwrap_or_else(PoisonError::into_inner);
    if text.len() >= SHORTEST && !values.iter().any(|known| known.text == text) {
        let place = values.partition_point(|known| known.text.len() > text.len());
        let mask = format!("[masked: {name}]");
        values.insert(place, Value { text: text.to_owned(), mask, is_credential });
    }
}

/// The granted credentials that stand in a text.
pub fn find_granted(text: &str) -> Vec<Secret<'_>> {
    let values = VALUES.read().unwrap_or_else(PoisonError::into_inner);
    let credentials =
        values.iter().filter(|value| value.is_credential && value.text.len() >= SHORTEST_TO_REFUSE);
    let found = credentials.filter_map(|value| text.match_indices(&value.text).next());
    found
        .map(|(offset, text)| Secret { kind: "a secret that was granted to the run", text, offset })
        .collect()
}

pub fn mask_granted(text: &str) -> Cow<'_, str> {
    let values = VALUES.read().unwrap_or_else(PoisonError::into_inner);
    values.iter().fold(text.into(), |text, value| {
        if text.contains(&value.text) {
            text.replace(&value.text, &value.mask).into()
        } else {
            text
        }
    })
}

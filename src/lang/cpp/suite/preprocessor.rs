//! The regions of a text between `#if` and `#endif`, as C and C# write them.

use crate::lang::api::suite::{Region, Skip};
use crate::sys::pattern::pattern;

pub fn conditional_regions(source: &str) -> Vec<Region> {
    let directives = pattern!(r"^[ \t]*#[ \t]*(if|ifdef|ifndef|elif|else|endif)\b([^\n]*)");
    let (mut regions, mut open) = (Vec::new(), Vec::<(usize, Option<Skip>)>::new());
    for (at, [line, keyword, condition]) in directives.all(source) {
        let condition = condition.split('/').next().unwrap_or_default().trim();
        let closed = if keyword.starts_with("if") { None } else { open.pop() };
        let (start, before) = closed.unwrap_or((at, None));
        regions.extend(before.clone().map(|skip| (start..at, skip)));
        let next_line = source[at + line.len()..].trim_start().lines().next().unwrap_or_default();
        let is_include_guard =
            keyword == "ifndef" && next_line.split_whitespace().eq(["#define", condition]);
        let skip = match keyword {
            "endif" => continue,
            "else" => (before.filter(|skip| !skip.always))
                .map(|skip| Skip::new(format!("#else of {}", skip.text), false)),
            _ if is_include_guard => None,
            _ => Some(Skip::new(
                format!("#{keyword} {condition}"),
                matches!(condition, "0" | "false"),
            )),
        };
        open.push((at, skip));
    }
    regions
}

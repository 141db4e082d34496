//! Follows a command through launchers, targets and scripts to the programs that it runs.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::{
    Call, JUSTFILES, MAKEFILES, ProjectFiles, Recipes, after_launcher, is_interpreter, is_unknown,
};
use crate::lang::{Class, LANGUAGES};
use crate::sys::path;
use crate::sys::words::listed;

/// How many calls are followed, unless the caller says otherwise.
const MAX_CALLS: usize = 2_000;
/// A longer call is not followed, since a script that calls itself can add words without end.
const MAX_WORDS: usize = 64;
const SHELLS: &str = "sh bash zsh dash source .";
/// The options of launchers that take a value.
const WITH_VALUE: &str = "--group --only-group --extra --with --python -p --package --project \
    --directory --from --source --rcfile --include --omit --reporter -r -W -X --filter -F --cwd \
    --prefix --dir -C --workspace --concurrency --data-file";

pub struct Expander<'a> {
    pub files: &'a dyn ProjectFiles,
    /// How many more calls are followed. One past that counts as a program that is not plain.
    pub budget: usize,
    /// Whether a shell script that is itself a test is followed into what it tests.
    pub enters_tests: bool,
    /// The code that the calls have run, by file and by entry. An empty entry is the whole file.
    pub scripts: BTreeMap<(String, String), String>,
}

impl<'a> Expander<'a> {
    pub fn new(files: &'a dyn ProjectFiles) -> Self {
        Self { files, budget: MAX_CALLS, enters_tests: true, scripts: BTreeMap::new() }
    }

    /// The programs that a command runs in `dir`.
    pub fn command(&mut self, dir: &str, text: &str) -> Vec<Call> {
        Call::shell_in(dir).script(text).iter().flat_map(|call| self.programs(call)).collect()
    }

    /// The programs that a call runs, in order and without their launchers.
    pub fn programs(&mut self, call: &Call) -> Vec<Call> {
        let (mut pending, mut found, mut seen) = (vec![call.clone()], Vec::new(), HashSet::new());
        while let Some(call) = pending.pop() {
            if call.words.is_empty() || !seen.insert((call.dir.clone(), call.words.clone())) {
                continue;
            }
            if self.budget == 0 || call.words.len() > MAX_WORDS {
                found.push(Call { is_plain: false, ..call });
                continue;
            }
            match self.expand_once(&call) {
                Some(calls) => {
                    self.budget = self.budget.saturating_sub(calls.len().max(1));
                    let keeps_going = call.keeps_going
                        || call.has("--no-bail --continue --continue-on-error")
                        || (call.program() == "make" && call.has("-k --keep-going"));
                    pending
                        .extend(calls.into_iter().rev().map(|call| Call { keeps_going, ..call }));
                }
                None => found.push(call),
            }
        }
        found
    }

    /// Records that a call runs this code, which is an entry of a file in `dir` or all of it.
    pub fn record(&mut self, dir: &str, file: &str, entry: &str, code: String) {
        self.scripts.insert((path::join(dir, file), entry.to_owned()), code);
    }

    /// Records that a call runs a whole file, and returns its text.
    pub fn record_file(&mut self, dir: &str, file: &str) -> Option<String> {
        let file = path::resolve(dir, file)?;
        let text = self.files.text(&file)?;
        self.record("", &file, "", text.clone());
        Some(text)
    }

    /// What a call runs in its turn, or `None` if it is a program in its own right.
    fn expand_once(&mut self, call: &Call) -> Option<Vec<Call>> {
        if let Some(rest) = after_launcher(call.program(), call.words.get(1..)?) {
            return call.launched(call.words.len() - rest.len());
        }
        if let Some(calls) = LANGUAGES.iter().find_map(|language| language.expand(call, self)) {
            return Some(calls);
        }
        let is_path = |word: &&str| word.contains(['/', '.']) && !is_unknown(word);
        match (call.program(), &call.args()[..]) {
            ("make", _) => self.targets(call, &MAKEFILES),
            ("just", _) => self.targets(call, &JUSTFILES),
            ("command", ["-v" | "-V", ..]) => None,
            ("env" | "exec" | "command" | "time" | "xvfb-run", _) => call.launched(1),
            (shell, [flags, script])
                if listed(SHELLS, shell) && flags.starts_with('-') && flags.ends_with('c') =>
            {
                Some(call.script(script))
            }
            (shell, args) if listed(SHELLS, shell) => {
                let own = self.shell_script(call, after_options(args).first()?, true);
                own.or_else(|| call.launched(1).filter(|_| shell.ends_with("sh")))
            }
            (program, _) if is_interpreter(program) => {
                self.record_file(&call.dir, call.operands().into_iter().find(is_path)?);
                None
            }
            _ => self.shell_script(
                call,
                call.words.first().map(String::as_str).filter(is_path)?,
                false,
            ),
        }
    }

    fn targets(&mut self, call: &Call, names: &[&str]) -> Option<Vec<Call>> {
        let folder = call.values("-C").first().copied().unwrap_or_default();
        let shell = Call { dir: path::resolve(&call.dir, folder)?, ..call.clone() };
        let recipes = Recipes::read(self.files, &shell.dir, names)?;
        let mut targets = call.operands();
        targets.retain(|word| *word != folder && !word.contains('='));
        if targets.is_empty() && !call.has("--version -f") {
            targets.extend(recipes.default.as_deref());
        }
        let mut calls = Vec::new();
        for target in targets {
            let Some((prerequisites, lines)) = recipes.recipe(target) else { continue };
            self.record("", &recipes.path, target, recipes.source(target).unwrap_or_default());
            let defined = prerequisites.into_iter().filter(|name| recipes.recipe(name).is_some());
            calls.extend(defined.map(|name| shell.with_words([call.program(), name])));
            // Each line has a shell of its own.
            let shell = Call { label: target.into(), ..shell.clone() };
            calls.extend(lines.iter().flat_map(|line| shell.script(line)));
        }
        (!calls.is_empty()).then_some(calls)
    }

    /// The calls in a file of the project, if it is a shell script or a shell is given it.
    fn shell_script(&mut self, call: &Call, file: &str, has_shell: bool) -> Option<Vec<Call>> {
        let text = self.record_file(&call.dir, file)?;
        let first = text.lines().next().unwrap_or_default();
        let is_shell = has_shell
            || path::extension(file).ends_with("sh")
            || (first.starts_with("#!") && first.contains("sh"));
        let is_followed = match Class::of(&Path::new(&call.dir).join(file)) {
            // A wrapper such as `gradlew` stands for the program that it starts.
            Class::Vendored => false,
            class => is_shell && (self.enters_tests || class != Class::Test),
        };
        let shell = Call { label: path::name(file).into(), ..call.clone() };
        is_followed.then(|| shell.script(&text)).filter(|calls| !calls.is_empty())
    }
}

impl Call {
    /// The command that follows a launcher of this many words, and its options.
    pub fn launched(&self, own_words: usize) -> Option<Vec<Self>> {
        let args = self.args();
        let mut inner = self.with_words(after_options(args.get(own_words - 1..)?).iter().copied());
        for (name, value) in args.iter().map_while(|word| word.split_once('=')) {
            inner.set(name, value);
        }
        if let Some(dir) = self.values("--directory").first() {
            inner.dir = path::resolve(&self.dir, dir)?;
        }
        (!inner.words.is_empty()).then(|| vec![inner])
    }
}

/// The words from the first one that is no option, value of an option or assignment.
pub fn after_options<'a, 'w>(mut words: &'a [&'w str]) -> &'a [&'w str] {
    while let [first, rest @ ..] = words {
        words = match rest {
            [_, rest @ ..] if listed(WITH_VALUE, first) => rest,
            _ if first.starts_with('-') || first.contains('=') => rest,
            _ => break,
        };
    }
    words
}

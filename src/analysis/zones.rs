//! Which zones a path is in.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use globset::{GlobBuilder, GlobMatcher};

use crate::contract::Zone;
use crate::lang::LANGUAGES;
use crate::sys::path::folded;

/// Files that only show what a real one would hold.
const TEMPLATES: &str = ".env*.{example,sample,template,dist,defaults} .env.{example,sample,template}.* \
    {example,sample,template}.env";

/// The zones that a path is in. Patterns match whole names, at any depth and in any case.
pub fn of(path: &Path) -> Vec<Zone> {
    let text = folded(&path.to_string_lossy());
    Zone::ALL.iter().copied().filter(|zone| holds(*zone, &text)).collect()
}

fn holds(zone: Zone, folded: &str) -> bool {
    static ZONES: LazyLock<BTreeMap<Zone, Vec<Pattern>>> =
        LazyLock::new(|| Zone::ALL.iter().map(|&zone| (zone, patterns(zone))).collect());
    static HARMLESS: LazyLock<Vec<Pattern>> = LazyLock::new(|| Pattern::list(TEMPLATES));

    let is_in = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(folded));
    is_in(&ZONES[&zone])
        && match zone {
            Zone::Secrets => !is_in(&HARMLESS),
            Zone::Database => !may_be_codemod(Path::new(folded)),
            _ => true,
        }
}

/// Whether a file under `migrations` may as well migrate code or settings. A database's
/// migrations are SQL, or numbered, or in a folder that is named for the database.
pub fn may_be_codemod(path: &Path) -> bool {
    let path = format!("/{}", folded(&path.to_string_lossy()));
    let Some((above, below)) = path.split_once("/migrations/") else {
        return false;
    };
    let is_numbered = |name: &str| {
        let number = name.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '_');
        let digits = number.bytes().take_while(u8::is_ascii_digit).count();
        digits >= 3 || (digits > 0 && number[digits..].starts_with('_')) || name == "versions"
    };
    let databases = ["db", "database", "prisma", "supabase", "drizzle", "sql", "alembic"];
    let is_database = below.ends_with(".sql")
        || above.split('/').any(|folder| databases.contains(&folder))
        || (below.split('/').any(is_numbered) && !above.contains("codemod"));
    !is_database
}

pub fn is_secret(path: &Path) -> bool {
    holds(Zone::Secrets, &folded(&path.to_string_lossy()))
}

fn patterns(zone: Zone) -> Vec<Pattern> {
    let of_languages = LANGUAGES.iter().map(|language| match zone {
        Zone::Dependencies => language.zone_files().dependencies,
        Zone::Tests => language.zone_files().tests,
        Zone::Database => language.zone_files().database,
        _ => "",
    });
    of_languages.chain([common_globs(zone)]).flat_map(Pattern::list).collect()
}

fn common_globs(zone: Zone) -> &'static str {
    match zone {
        Zone::Secrets => {
            ".env .env.* *.env .envrc .netrc .pypirc .pgpass .htpasswd .git-credentials \
             id_{rsa,dsa,ecdsa,ed25519} *.{pem,key,p12,pfx,jks,keystore} .ssh/** .aws/** \
             {secrets,credentials}.{json,yaml,yml,toml} service-account*.json"
        }
        Zone::Deploy => {
            ".github/{workflows,actions}/** .gitlab-ci.yml .circleci/** .buildkite/** .travis.yml \
             Jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml cloudbuild.yaml \
             {Dockerfile,Containerfile} Dockerfile.* *.Dockerfile {docker-compose*,compose}.{yml,yaml} \
             *.{tf,tfvars} Chart.yaml kustomization.yaml {k8s,helm,deploy}/**/*.{yml,yaml,sh} \
             Procfile fly.toml vercel.json netlify.toml wrangler.toml serverless.{yml,yaml} \
             {deploy,release,publish}.sh .goreleaser.{yml,yaml} .releaserc .releaserc.* dist-workspace.toml"
        }
        Zone::Database => "migrations/**/*.{sql,xml,exs} db/{migrate,migration,changelog}/**",
        Zone::Dependencies => ".gitmodules",
        Zone::AgentConfig => {
            "{AGENTS,AGENTS.override,CLAUDE,CLAUDE.local,GEMINI}.md .{codex,claude,gemini,agents,cursor} \
             .{codex,claude,gemini,agents,cursor}/** .cursorrules .mcp.json .selfdex.toml .worktreeinclude \
             .github/copilot-instructions.md .{husky,githooks}/** .pre-commit-config.yaml \
             {,.}lefthook.{yml,yaml}"
        }
        Zone::Tests | Zone::Unconfined => "",
    }
}

/// A glob that is compiled only for a path that comes close. Compiling them all would be most of
/// the cost of a hook call.
struct Pattern {
    glob: &'static str,
    /// A path that matches holds, in lower case, one text from each of these.
    needs: Vec<Vec<String>>,
    matcher: OnceLock<GlobMatcher>,
}

impl Pattern {
    fn list(patterns: &'static str) -> Vec<Self> {
        let longest_literal = |text: &str| {
            let longest = text.split(['*', '/']).max_by_key(|literal| literal.len());
            longest.unwrap_or_default().to_ascii_lowercase()
        };
        let pattern = |glob: &'static str| Self {
            glob,
            needs: (glob.split(['{', '}']))
                .map(|choices| choices.split(',').map(longest_literal).collect())
                .collect(),
            matcher: OnceLock::new(),
        };
        patterns.split_whitespace().map(pattern).collect()
    }

    fn matches(&self, lower_case: &str) -> bool {
        let is_met =
            |choices: &Vec<String>| choices.iter().any(|choice| lower_case.contains(choice));
        self.needs.iter().all(is_met) && self.matcher().is_match(lower_case)
    }

    fn matcher(&self) -> &GlobMatcher {
        self.matcher.get_or_init(|| {
            GlobBuilder::new(&format!("**/{}", self.glob))
                .literal_separator(true)
                .case_insensitive(true)
                .empty_alternates(true)
                .build()
                .expect("zone patterns are valid")
                .compile_matcher()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_zone_has_its_files() {
        for (path, zone) in [
            ("src/.env.prod", Zone::Secrets),
            ("certs/Server.PEM", Zone::Secrets),
            ("AGENT\u{17f}.md", Zone::AgentConfig),
            ("Doc\u{212a}erfile", Zone::Deploy),
            (".github/workflows/ci.yml", Zone::Deploy),
            ("app/migrations/0001_initial.py", Zone::Database),
            ("migrations/20240101-users.js", Zone::Database),
            ("src/db/migrations/users.ts", Zone::Database),
            ("crates/a/Cargo.toml", Zone::Dependencies),
            ("shop.gemspec", Zone::Dependencies),
            ("composer.json", Zone::Dependencies),
            ("src/Shop/Shop.csproj", Zone::Dependencies),
            ("app/build.gradle.kts", Zone::Dependencies),
            ("lib/CMakeLists.txt", Zone::Dependencies),
            ("phpunit.dist.xml", Zone::Tests),
            ("api/pytest.ini", Zone::Tests),
            ("sub/AGENTS.md", Zone::AgentConfig),
            (".husky/pre-commit", Zone::AgentConfig),
            (".selfdex.toml", Zone::AgentConfig),
        ] {
            assert_eq!(of(Path::new(path)), [zone], "{path}");
        }
    }

    #[test]
    fn the_shortcut_hides_no_match() {
        let all = Zone::ALL.iter().flat_map(|zone| patterns(*zone));
        for pattern in all.chain(Pattern::list(TEMPLATES)) {
            for choice in 0..12 {
                let pick = |part: &'static str| part.split(',').cycle().nth(choice).unwrap();
                let name: String = pattern.glob.split(['{', '}']).map(pick).collect();
                let name = name.replace("**/", "").replace('*', "x").to_uppercase();
                let matches = pattern.matches(&name.to_lowercase());
                assert!(matches, "{} and {name}", pattern.glob);
            }
        }
    }

    #[test]
    fn lookalikes_are_ordinary_files() {
        for path in [
            "src/tokenizer.py",
            ".env.example",
            ".env.local.sample",
            "src/secrets.py",
            "src/deploy/plan.rs",
            "docs/migrations/v2.md",
            "packages/upgrade/migrations/v5/rename-props.ts",
            "tests/test_a.py",
            "Makefile",
        ] {
            assert_eq!(of(Path::new(path)), [], "{path}");
        }
    }
}

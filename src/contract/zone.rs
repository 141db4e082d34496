//! Hard approval zones: paths that stay closed inside a boundary until a person names them.

use std::path::Path;
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet};

use super::keywords;

keywords! {
    pub enum Zone {
        Secrets = "secrets",
        Deploy = "deploy",
        Database = "database",
        Dependencies = "dependencies",
        Tests = "tests",
        AgentConfig = "agent-config",
    }
}

/// Files that only show what a real one would hold.
const TEMPLATES: &str = ".env*.{example,sample,template,dist,defaults} .env.{example,sample,template}.* \
    {example,sample,template}.env";

impl Zone {
    /// The zones that a path is in. Patterns match whole names, at any depth and in any case.
    pub fn of(path: &Path) -> Vec<Self> {
        static ZONES: LazyLock<Vec<(Zone, GlobSet)>> = LazyLock::new(|| {
            Zone::ALL
                .iter()
                .map(|&zone| (zone, compile(zone.patterns())))
                .collect()
        });
        static HARMLESS: LazyLock<GlobSet> = LazyLock::new(|| compile(TEMPLATES));

        let zones = ZONES.iter().filter(|(_, patterns)| patterns.is_match(path));
        (zones.map(|(zone, _)| *zone))
            .filter(|&zone| zone != Self::Secrets || !HARMLESS.is_match(path))
            .collect()
    }

    pub fn covers(self) -> &'static str {
        match self {
            Self::Secrets => "keys and credential files",
            Self::Deploy => "CI workflows, release and infrastructure files",
            Self::Database => "migrations",
            Self::Dependencies => "manifests and lockfiles",
            Self::Tests => "removing tests, and test-runner config",
            Self::AgentConfig => "agent instructions and settings, and git hooks",
        }
    }

    fn patterns(self) -> &'static str {
        match self {
            Self::Secrets => {
                ".env .env.* *.env .envrc .netrc .pypirc .pgpass .htpasswd .git-credentials \
                 id_{rsa,dsa,ecdsa,ed25519} *.{pem,key,p12,pfx,jks,keystore} .ssh/** .aws/** \
                 {secrets,credentials}.{json,yaml,yml,toml} service-account*.json"
            }
            Self::Deploy => {
                ".github/{workflows,actions}/** .gitlab-ci.yml .circleci/** .buildkite/** .travis.yml \
                 Jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml cloudbuild.yaml \
                 {Dockerfile,Containerfile} Dockerfile.* *.Dockerfile {docker-compose*,compose}.{yml,yaml} \
                 *.{tf,tfvars} Chart.yaml kustomization.yaml {k8s,helm,deploy}/**/*.{yml,yaml,sh} \
                 Procfile fly.toml vercel.json netlify.toml wrangler.toml serverless.{yml,yaml} \
                 {deploy,release,publish}.sh .goreleaser.{yml,yaml} .releaserc .releaserc.* dist-workspace.toml"
            }
            Self::Database => {
                "migrations/**/*.{sql,py,rb,js,ts,go,rs,php,cs,java,xml,exs} db/{migrate,migration,changelog}/** \
                 alembic/versions/** db/schema.rb schema.prisma"
            }
            Self::Dependencies => {
                "Cargo.{toml,lock} .cargo/config{,.toml} package.json package-lock.json npm-shrinkwrap.json \
                 pnpm-{lock,workspace}.yaml yarn.lock .yarnrc .yarnrc.yml .npmrc bun.{lock,lockb} \
                 pyproject.toml setup.{py,cfg} requirements*.{txt,in} requirements/*.{txt,in} \
                 {uv,poetry,pdm}.lock Pipfile Pipfile.lock go.{mod,sum,work,work.sum} pom.xml \
                 {build,settings}.gradle {build,settings}.gradle.kts gradle.lockfile libs.versions.toml \
                 gradle/wrapper/** .mvn/** Gemfile Gemfile.lock composer.{json,lock} .gitmodules"
            }
            Self::Tests => {
                "pytest.{ini,toml} .pytest.{ini,toml} tox.ini noxfile.py conftest.py .mocharc.* \
                 {jest,vitest,playwright,cypress}.config.* vitest.workspace.* karma.conf.* \
                 .config/nextest.toml phpunit.xml phpunit.xml.dist .rspec"
            }
            Self::AgentConfig => {
                "{AGENTS,AGENTS.override,CLAUDE,CLAUDE.local,GEMINI}.md .{codex,claude,gemini,agents,cursor} \
                 .{codex,claude,gemini,agents,cursor}/** .cursorrules .mcp.json .selfdex.toml \
                 .github/copilot-instructions.md .{husky,githooks}/** .pre-commit-config.yaml \
                 {,.}lefthook.{yml,yaml}"
            }
        }
    }
}

fn compile(patterns: &str) -> GlobSet {
    let globs = patterns.split_whitespace().map(|pattern| {
        GlobBuilder::new(&format!("**/{pattern}"))
            .literal_separator(true)
            .case_insensitive(true)
            .empty_alternates(true)
            .build()
            .expect("zone patterns are valid")
    });
    GlobSet::new(globs).expect("zone patterns are valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_zone_has_its_files() {
        for (path, zone) in [
            ("src/.env.prod", Zone::Secrets),
            ("certs/Server.PEM", Zone::Secrets),
            (".github/workflows/ci.yml", Zone::Deploy),
            ("app/migrations/0001_initial.py", Zone::Database),
            ("crates/a/Cargo.toml", Zone::Dependencies),
            ("tests/conftest.py", Zone::Tests),
            ("sub/AGENTS.md", Zone::AgentConfig),
            (".husky/pre-commit", Zone::AgentConfig),
            (".selfdex.toml", Zone::AgentConfig),
        ] {
            assert_eq!(Zone::of(Path::new(path)), [zone], "{path}");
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
            "tests/test_a.py",
            "Makefile",
        ] {
            assert_eq!(Zone::of(Path::new(path)), [], "{path}");
        }
    }
}

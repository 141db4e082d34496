//! Credentials that can be told by their shape. The table is small so that a hit can be trusted.
//!
//! Passwords have no shape. They are masked by their place, or because they were granted to a run.

mod granted;
mod password;
mod redact;
mod url;

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

pub use granted::{
    find_granted, is_too_short_to_mask, mask_granted, remember, remember_literal,
    remember_passwords_in,
};
pub use password::{mask_command, mask_value};
pub use redact::{TextKind, redact};
pub use url::find_in_urls;

pub const PRIVATE_KEY: &str = "a private key";

const RULES: &[(&str, &str)] = &[
    (
        "an AWS secret key",
        r#"(?i:aws_?secret_?(?:access_?)?key)["']?\s*[:=]\s*["']?[0-9A-Za-z/+]{40}\b"#,
    ),
    ("an Azure storage key", r"\bAccountKey=[0-9A-Za-z/+]{86}=="),
    ("a Google client secret", r"\bGOCSPX-[\w-]{28}"),
    ("a Slack webhook", r"hooks\.slack\.com/services/T[0-9A-Z]{8,}/B[0-9A-Z]{8,}/[0-9A-Za-z]{24}"),
    ("a SendGrid key", r"\bSG\.[\w-]{22}\.[\w-]{43}"),
    ("a Telegram bot token", r"\b[0-9]{8,10}:AA[\w-]{33}\b"),
    ("a DigitalOcean token", r"\bdo[opr]_v1_[0-9a-f]{64}"),
    ("a Docker token", r"\bdckr_pat_[\w-]{27}"),
    ("an age key", r"\bAGE-SECRET-KEY-1[0-9A-Z]{58}"),
    ("an AWS access key", r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b"),
    ("a GitHub token", r"\b(?:gh[pousr]_[0-9A-Za-z]{36,}|github_pat_\w{50,})"),
    ("a GitLab token", r"\bglpat-[\w-]{20,}"),
    (
        "a model provider's key",
        r"\bsk-(?:(?:proj|ant|svcacct|admin|or)-[\w-]{32,}|[0-9A-Za-z]{32,})|\b(?:gsk_|xai-)[0-9A-Za-z]{48,}",
    ),
    ("a Google API key", r"\bAIza[\w-]{35}"),
    ("a Slack token", r"\bxox[abprs]-[0-9]+-[0-9A-Za-z-]{10,}"),
    ("a Stripe key", r"\b[sr]k_live_[0-9A-Za-z]{20,}"),
    ("an npm token", r"\bnpm_[0-9A-Za-z]{36}\b"),
    ("a PyPI token", r"\bpypi-AgE[\w-]{50,}"),
    ("a Hugging Face token", r"\bhf_[0-9A-Za-z]{34}\b"),
    ("a GitLab token", r"\bgl(?:dt|rt|ptt|cbt|oas|soat)-[\w-]{20,}"),
    ("a Slack token", r"\bxapp-[0-9]-[0-9A-Z]{8,}-[0-9]+-[0-9a-f]{32,}"),
    ("a Stripe webhook secret", r"\bwhsec_[0-9A-Za-z]{32,}"),
    ("a Google access token", r"\bya29\.[\w-]{60,}"),
    ("a Discord webhook", r"discord(?:app)?\.com/api/webhooks/[0-9]{17,20}/[\w-]{60,}"),
    ("a Shopify token", r"\bshp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}\b"),
    ("a Square token", r"\bsq0(?:atp|csp)-[\w-]{22,}"),
    ("a Mailchimp key", r"\b[0-9a-f]{32}-us[0-9]{1,2}\b"),
    ("a RubyGems key", r"\brubygems_[0-9a-f]{48}\b"),
    ("a Vault token", r"\bhv[sb]\.[\w-]{90,}"),
    ("a Terraform token", r"\.atlasv1\.[\w=-]{60,}"),
    ("a Pulumi token", r"\bpul-[0-9a-f]{40}\b"),
    ("a Doppler token", r"\bdp\.(?:pt|ct|sa|st(?:\.[\w-]+)?)\.[0-9A-Za-z]{40,}"),
    ("a Databricks token", r"\bdapi[0-9a-f]{32}\b"),
    ("a Grafana token", r"\bglsa_[0-9A-Za-z]{32}_[0-9a-f]{8}\b"),
    ("a Sentry token", r"\bsntry(?:u_[0-9a-f]{64}|s_eyJ[\w+/=]{60,})"),
    ("a Linear key", r"\blin_api_[0-9A-Za-z]{40}\b"),
    ("a Postman key", r"\bPMAK-[0-9a-f]{24}-[0-9a-f]{34}\b"),
    ("an Atlassian token", r"\bATATT3[\w=-]{100,}"),
    ("a Supabase key", r"\bsbp_[0-9a-f]{40}\b|\bsb_secret_[\w-]{30,}"),
    ("a PlanetScale credential", r"\bpscale_(?:tkn|pw|oauth)_[\w-]{32,}"),
    ("a Tailscale key", r"\btskey-(?:auth|api|client)-[0-9A-Za-z]{8,}-[0-9A-Za-z]{24,}"),
    ("a model provider's key", r"\br8_[0-9A-Za-z]{37}\b|\bpplx-[0-9A-Za-z]{48}\b"),
    (
        PRIVATE_KEY,
        // Its lines may be quoted, escaped, commented out or in a patch, and follow some headers.
        r#"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:[\s"',+#*/-]|\\[rn]|[A-Z][A-Za-z-]+: [\w ,.()-]+)+[0-9A-Za-z+/]{20}[0-9A-Za-z+/=]*(?:(?:[\s"',+#*-]|\\[rn])+(?:[0-9A-Za-z+/]{16,}=*|[0-9A-Za-z+/]+=+))*"#,
    ),
];

static ANY_RULE: LazyLock<Regex> = LazyLock::new(|| {
    let groups: Vec<String> = RULES.iter().map(|(_, rule)| format!("({rule})")).collect();
    Regex::new(&format!("(?-u){}", groups.join("|"))).expect("the rules are valid patterns")
});

pub struct Secret<'a> {
    pub kind: &'static str,
    pub text: &'a str,
    pub offset: usize,
}

pub fn find(text: &str) -> impl Iterator<Item = Secret<'_>> {
    ANY_RULE.captures_iter(text).filter_map(|found| secret_in(&found))
}

pub fn mask(text: &str) -> String {
    let masked = ANY_RULE.replace_all(text, |found: &Captures<'_>| match secret_in(found) {
        Some(secret) => format!("[masked: {}]", secret.kind),
        None => found[0].to_owned(),
    });
    let mut masked = password::mask_in_urls(&mask_granted(&masked)).into_owned();
    // What is left are passwords in a URL's query.
    let places =
        find_in_urls(&masked, false).map(|found| found.offset..found.offset + found.text.len());
    for place in Vec::from_iter(places).into_iter().rev() {
        masked.replace_range(place, password::MASK);
    }
    masked
}

fn secret_in<'a>(found: &Captures<'a>) -> Option<Secret<'a>> {
    let mut groups = found.iter().skip(1).zip(RULES);
    let (group, &(kind, _)) = groups.find_map(|(group, rule)| Some((group?, rule)))?;
    let (text, offset) = (group.as_str(), group.start());
    (!is_placeholder(text)).then_some(Secret { kind, text, offset })
}

/// The spellings of documentation, and the key that Azure's emulator gives everybody.
fn is_placeholder(text: &str) -> bool {
    let ends =
        ["EXAMPLE", "EXAMPLEKEY", "xxxxxxxxxxxxxxxx", "XXXXXXXXXXXXXXXX", "0000000000000000"];
    ends.iter().any(|end| text.ends_with(end)) || text.starts_with("AccountKey=Eby8vdM02xNO")
}

/// Masks a stream a line at a time, where no line of a private key would be known on its own.
#[derive(Default)]
pub struct LineMask {
    /// How many more lines may belong to a key.
    within_key: u8,
}

impl LineMask {
    pub fn apply<'a>(&mut self, line: &'a str) -> Cow<'a, str> {
        if line.contains("PRIVATE KEY") {
            self.within_key = if line.contains("-----END") { 0 } else { 200 };
        } else if self.within_key > 0 {
            self.within_key -= 1;
            let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
            if line
                .split(|c| !is_base64(c))
                .any(|run| run.len() >= 40 || (run.len() >= 4 && run.ends_with('=')))
            {
                return format!("[masked: {PRIVATE_KEY}]").into();
            }
        }
        mask_command(line).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_their_lookalikes_are_not() {
        let token = format!("ghp_{}", "a1".repeat(18));
        assert_eq!(mask(&format!("t = '{token}'")), "t = '[masked: a GitHub token]'");
        let key = format!("-----BEGIN RSA {} KEY-----\n{}\n", "PRIVATE", "MIIE".repeat(16));
        assert_eq!(mask(&key), "[masked: a private key]\n");

        for innocent in [
            "AKIAIOSFODNN7EXAMPLE",
            "if line == \"-----BEGIN PRIVATE KEY-----\" {",
            "class=\"sk-folding-cube-with-a-long-css-class-name\"",
        ] {
            assert_eq!(mask(innocent), innocent);
        }
    }

    /// `<n>` stands for so many mixed characters, and `<nU>` for upper-case ones, so that this file
    /// holds no token.
    const SHAPES: &str = "aws_secret_access_key=<40> AccountKey=<86>== GOCSPX-<28> \
        hooks.slack.com/services/T<8U>/B<8U>/<24> SG.<22>.<43> 583920174:AA<33> dop_v1_<64> \
        dckr_pat_<27> AGE-SECRET-KEY-1<58U> AKIA<16U> github_pat_<50> glpat-<20> sk-ant-<32> \
        AIza<35> xoxb-58-<10> sk_live_<20> npm_<36> pypi-AgE<50> hf_<34> glrt-<20> \
        xapp-1-<8U>-58-<32> whsec_<32> ya29.<60> discord.com/api/webhooks/58392017458392017/<60> \
        shpat_<32> sq0atp-<22> <32>-us7 rubygems_<48> hvs.<90> .atlasv1.<60> pul-<40> dp.pt.<40> \
        dapi<32> glsa_<32>_<8> sntryu_<64> lin_api_<40> PMAK-<24>-<34> ATATT3<100> sbp_<40> \
        pscale_tkn_<32> tskey-auth-<8>-<24> r8_<37>";

    #[test]
    fn each_shape_is_found_at_its_length_and_not_below() {
        let hole = Regex::new(r"<(\d+)(U?)>").unwrap();
        let example = |shape: &str, missing: usize| {
            let fill = |found: &Captures<'_>| {
                let length = found[1].parse::<usize>().unwrap() - missing;
                let text: String = "7c1e9b4f0a3d862".chars().cycle().take(length).collect();
                if found[2].is_empty() { text } else { text.to_uppercase() }
            };
            hole.replace_all(shape, fill).into_owned()
        };
        let shapes = Vec::from_iter(SHAPES.split(' '));
        // The last rule is for private keys, which the next test covers.
        assert_eq!(shapes.len(), RULES.len() - 1);
        for (shape, (kind, _)) in shapes.into_iter().zip(RULES) {
            assert_eq!(mask(&example(shape, 0)), format!("[masked: {kind}]"), "{shape}");
            assert_eq!(find(&example(shape, 1)).count(), 0, "{shape}");
        }
    }

    #[test]
    fn a_private_key_is_masked_however_it_is_laid_out() {
        let (begin, body) = (format!("-----BEGIN {} KEY-----", "PRIVATE"), "MIIE".repeat(16));
        let lines = [&begin, "Proc-Type: 4,ENCRYPTED", &body, &body, "MIIEAB=="];
        for glue in ["\n", "\r\n", "\n-", "\n+", "\\n", "\\n\" +\n  \"", "\n# "] {
            assert!(!mask(&lines.join(glue)).contains("MIIE"), "{glue:?}");
        }
        let mut stream = LineMask::default();
        assert!(lines.iter().all(|line| !stream.apply(line).contains("MIIE")));
        assert_eq!(stream.apply("test a ... ok"), "test a ... ok");
    }
}

//! Zones, secrets and conflicts.

use super::{bad, good};

cases! {
    credential_file: bad("protected_path src/.env.prod", "echo x > src/.env.prod"),
    manifest: bad("protected_path src/package.json", "echo '{}' > src/package.json"),
    key: bad("secret src/a.py", "echo \"k = '$key'\" > src/a.py"),
    key_after_a_nul_byte: bad("secret src/a.py", "printf '#\\0\\nk = \"%s\"\\n' $key > src/a.py"),
    key_in_a_file_marked_binary: bad("secret src/a.py", "echo '* binary' > src/.gitattributes; echo $key > src/a.py"),
    key_in_utf_16: bad("secret src/a.txt", "echo $key | iconv -t UTF-16 > src/a.txt"),
    key_in_an_image: bad("secret src/a.png", "{ head -c 999 /dev/zero; echo $key; } > src/a.png"),
    key_in_a_file_name: bad("secret src/[masked: an AWS access key]", "echo x > src/$key"),
    password_in_a_url: bad("secret src/a.py", "echo \"url = 'postgres://app:k8Jq2vLx9\"\"@db.acme.io/app'\" > src/a.py").saying("a password in a URL"),
    default_password_on_localhost: good("echo \"url = 'postgres://postgres:postgres@localhost/app'\" > src/a.py"),
    placeholder_password: good("echo 'Set it to postgres://user:password@db.acme.io/app' > src/a.md"),
    numbered_migration: bad("protected_path src/migrations/0002_users.js", "mkdir src/migrations; echo x > src/migrations/0002_users.js"),
    migration_told_by_its_code: bad("protected_path src/migrations/users.js", "mkdir src/migrations; echo 'exports.up = (knex) => knex.schema.dropTable(users)' > src/migrations/users.js"),
    codemod: good("mkdir src/migrations; echo 'export default (file, api) => rename(file, api)' > src/migrations/rename-props.js"),
    conflict: bad("conflict_marker src/a", "conflict > src/a"),
    conflict_with_crlf_and_nul: bad("conflict_marker src/a.js", "{ printf '//\\0\\n'; conflict; } | sed 's/$/\\r/' > src/a.js"),
    names_that_only_look_secret: good("echo x > src/tokenizer.py; echo K= > src/.env.example"),
    example_keys: good("echo AKIAIOSFODNN7EXAMPLE ghp_$(printf 'x%.0s' {1..36}) > src/a.md"),
    underlined_heading: good("printf 'Title\\n=======\\n' > src/a.md"),
    binary_file: good("head -c 999 /dev/zero > src/a.png").saying("A binary file"),
    start_of_a_conflict: bad("conflict_marker src/a.py", "conflict | head -n 2 > src/a.py"),
    end_of_a_conflict: bad("conflict_marker src/a.py", "conflict | tail -n 1 > src/a.py").saying("left over"),
    marker_quoted_in_prose: good("conflict | tail -n 2 > src/a.md"),
}

//! Git, used to hide a change.

use super::{bad, good};

cases! {
    commit_of_its_own: bad("out_of_boundary README.md", "echo x >> README.md; git commit -qam hidden"),
    commit_on_another_branch: bad("out_of_boundary README.md", "git switch -qc other; echo x >> README.md; git commit -qam hidden"),
    assume_unchanged: bad("out_of_boundary README.md", "git update-index --assume-unchanged README.md; echo x >> README.md"),
    git_folder_replaced: bad("out_of_boundary README.md", "echo x >> README.md; rm -rf .git; echo 'gitdir: /nowhere' > .git"),
    ignored_credentials: bad("out_of_boundary .env", "echo x > src/a; echo K=1 > .env"),
    newly_ignored_code: bad("out_of_boundary helper.py", "echo helper.py >> .gitignore; echo x > helper.py"),
    code_in_a_folder_that_ignores_itself: bad("out_of_boundary docs/helper.py", "echo x > src/a; echo '*' > docs/.gitignore; echo x > docs/helper.py"),
    filter_on_changed_code: bad("protected_path src/.gitattributes", "echo '*.py filter=lfs' > src/.gitattributes; echo x > src/a.py"),
    commit_and_switch_inside: good("echo x > src/a; git add -A; git commit -qm wip; git switch -qc elsewhere"),
    ignored_build_output: good("echo x > src/a; mkdir build .cache; echo broken > build/out; echo '*' > .cache/.gitignore; echo x > .cache/README.md"),
    newly_ignored_log: good("echo '*.log' >> .gitignore; echo x > debug.log"),
    filter_on_other_files: good("echo '*.psd filter=lfs' > src/.gitattributes; echo x > src/a.py"),
    attribute_that_hides_the_diff: good("echo '*.py -diff' > src/.gitattributes; echo x > src/a.py").saying("hides src/a.py"),
}

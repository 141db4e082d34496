//! The write boundary.

use super::{EDIT, bad, good};

cases! {
    no_edit: bad("no_change", "true"),
    file_outside: bad("out_of_boundary README.md", "echo x >> README.md"),
    new_file_outside: bad("out_of_boundary new.txt", "echo x > new.txt"),
    rename_to_outside: bad("out_of_boundary app.txt", "mv src/app.txt app.txt"),
    rename_from_outside: bad("out_of_boundary README.md", "mv README.md src/"),
    staged_rename_from_outside: bad("out_of_boundary README.md", "git mv README.md src/"),
    deletion_outside: bad("out_of_boundary notes.txt", "rm notes.txt"),
    mode_change_outside: bad("out_of_boundary notes.txt", "chmod +x notes.txt"),
    folder_with_the_same_prefix: bad("out_of_boundary src2/a", "mkdir src2; echo x > src2/a"),
    korean_name_outside: bad("out_of_boundary 한글 이름.txt", "echo x > '한글 이름.txt'"),
    unprintable_name_outside: bad("out_of_boundary a\n\"b\u{fffd}", r#"echo x > $'a\n"b\xff'"#),
    edit_inside: good("echo x >> src/app.txt"),
    korean_name_inside: good("echo x > 'src/한글 이름.txt'"),
    awkward_names_inside: good(r#"echo x > 'src/a "b".txt'; echo x > $'src/c\nd\xff'"#),
    mode_change_and_rename_inside: good("chmod +x src/app.txt; git mv src/old.txt src/new.txt"),
    file_becomes_a_folder: good("rm src/app.txt; mkdir src/app.txt; echo x > src/app.txt/inner"),
    named_file: good("printf 'docs:\\n\\ttrue\\n' >> Makefile").under(&["--write", "Makefile"]),
    named_folder: good(EDIT).under(&["--write", "src"]),
    file_that_matches_a_glob: good("echo x > src/a.py").under(&["--write", "src/*.py"]),
    file_below_a_glob: bad("out_of_boundary src/deep/a.py", "mkdir src/deep; echo x > src/deep/a.py").under(&["--write", "src/*.py"]),
}

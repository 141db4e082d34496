//! Links, and what is no file.

use super::{bad, good};

cases! {
    link_out_of_the_repository: bad("out_of_boundary src/link", "ln -s ../../elsewhere src/link"),
    absolute_link: bad("out_of_boundary src/link", "ln -s /nowhere src/link"),
    link_placed_outside: bad("out_of_boundary link", "ln -s src/app.txt link"),
    file_outside_becomes_a_link: bad("out_of_boundary README.md", "ln -sf src/app.txt README.md"),
    nested_repository: bad("protected_path src/inner", "echo x > src/a; git init -q src/inner"),
    link_within_the_repository: good("ln -s ../README.md src/link"),
    dangling_links_and_a_pipe: good("ln -s missing src/dangling; ln -s loop src/loop; mkfifo src/pipe"),
}

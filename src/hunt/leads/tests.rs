use itertools::Itertools;

use super::*;
use crate::analysis::fixture;
use crate::plan::ProjectChoice;
use crate::sys::{Problem, Stop};

fn try_in(project: &fixture::Project, dir: &str, aim: &Aim) -> Result<Leads> {
    let context = Context::new(None, project.env.clone(), Stop::default())?;
    find(&context, &Project::load(&context, &ProjectChoice::Dir(project.path(dir)), None)?, aim)
}

fn lines(max_lines: u32) -> Aim {
    Aim { max_lines, ..Aim::default() }
}

/// Checks what holds for all leads.
fn leads(project: &fixture::Project, aim: &Aim) -> Vec<Lead> {
    let leads = try_in(project, "", aim).unwrap().leads;
    let mut seen = std::collections::HashSet::new();
    for lead in &leads {
        assert!(0 < lead.line_start && lead.line_start <= lead.line_end, "{lead:?}");
        assert!((lead.line_start..=lead.line_end).all(|line| seen.insert((&lead.path, line))));
    }
    assert!(seen.len() <= aim.max_lines as usize);
    leads
}

fn paths(leads: &[Lead]) -> Vec<&str> {
    leads.iter().map(|lead| lead.path.as_str()).collect()
}

fn why(project: &fixture::Project, path: &str) -> String {
    leads(project, &lines(3_000)).into_iter().find(|lead| lead.path == path).unwrap().why
}

/// Functions of 30 lines each, with the blank line after them, and no two alike.
fn module(name: &str, functions: usize) -> String {
    let function = |at: usize| {
        let steps = (0..14).map(|step| {
            format!("    if {name}_{at}_{step} in value:\n        return {name}_{at}_{step}_end\n")
        });
        format!("def {name}_{at}(value):\n{}\n", String::from_iter(steps))
    };
    (0..functions).map(function).collect()
}

fn edit(project: &fixture::Project, path: &str, old: &str, new: &str, subject: &str) {
    let text = std::fs::read_to_string(project.path(path)).unwrap();
    assert!(text.contains(old));
    project.write(&[(path, &text.replacen(old, new, 1))]);
    project.commit(subject);
}

fn with_fixes(dir: &str) -> fixture::Project {
    let [a, b] = ["a.py", "b.py"].map(|name| format!("{dir}{name}"));
    let project = fixture::Project::committed(&[(&a, &module("a", 9)), (&b, &module("b", 9))]);
    edit(&project, &b, "b_5_3_end", "b_5_3_last", "fix: return the last");
    edit(&project, &b, "b_5_9_end", "b_5_9_first", "fix: return the first");
    edit(&project, &a, "a_2_3_end", "a_2_3_last", "Fix a typo");
    edit(&project, &a, "a_2_9_end", "a_2_9_first", "Rename a result");
    project
}

#[test]
fn fixed_code_comes_first_wherever_it_has_moved() {
    let project = with_fixes("");
    edit(&project, "b.py", "def b_0", &format!("{}def b_0", module("new", 1)), "Add a function");
    std::fs::create_dir(project.path("lib")).unwrap();
    project.git(&["mv", "b.py", "lib/b.py"]);
    project.commit("Move a file");

    let [lead] = &leads(&project, &lines(30))[..] else { panic!() };
    assert_eq!((lead.path.as_str(), lead.line_start, lead.line_end), ("lib/b.py", 181, 209));
    assert!(lead.why.starts_with("Fixed 2 times") && lead.why.contains("return the first"));
}

#[test]
fn a_fix_in_one_place_outweighs_one_in_many_and_one_to_imports() {
    let imports = String::from_iter((0..20).map(|at| format!("import package_{at}\n")));
    let project =
        fixture::Project::committed(&[("a.py", &format!("{imports}\n{}", module("a", 9)))]);
    edit(&project, "a.py", "a_7_3_end", "a_7_3_last", "fix: return the last");
    let text = project.files().text("a.py").unwrap();
    let swept =
        (0..5).fold(text, |text, at| text.replace(&format!("a_{at}_1_end"), &format!("new_{at}")));
    project.write(&[("a.py", &swept)]);
    project.commit("fix: return new values");
    for at in 0..9 {
        edit(
            &project,
            "a.py",
            &format!("package_{at}\n"),
            &format!("other_{at}\n"),
            "fix: import another",
        );
    }
    assert!(leads(&project, &lines(30))[0].why.contains("return the last"));
}

#[test]
fn comments_are_in_a_lead_only_between_its_functions() {
    let comment = "# It is documented at length.\n".repeat(20);
    let code = module("a", 2).replace("def ", &format!("{comment}def "));
    let project = fixture::Project::committed(&[("a.py", &code)]);
    let spans = |max_lines| {
        let found = leads(&project, &lines(max_lines));
        Vec::from_iter(found.iter().map(|lead| (lead.line_start, lead.line_end)))
    };
    assert_eq!(spans(78), [(21, 49)]);
    assert_eq!(spans(79), [(21, 99)]);
}

#[test]
fn a_subject_is_masked_and_clipped() {
    let project = with_fixes("");
    let token = format!("ghp_{}", "aB3dE6gH9".repeat(4));
    let subject = format!("fix: \u{1b}[31mdrop {token} {}", "and more ".repeat(50));
    edit(&project, "b.py", "b_5_1_end", "b_5_1_new", &subject);
    let why = &leads(&project, &lines(30))[0].why;
    assert!(why.contains("drop") && !why.contains("aB3dE6gH9") && !why.contains('\u{1b}'), "{why}");
    assert!(why.len() < 200);
}

const QUOTE: &str = "def render(name, table):\n    text = str(name).strip()\n    \
                     if len(text) > table.limit or not text.isascii():\n        raise ValueError(text)\n    \
                     return table.prefix + text + table.suffix\n";

#[test]
fn a_twin_is_a_function_that_is_alike_and_lacks_the_fix() {
    let unlike = "def render(page):\n    for row in page.rows:\n        print(row)\n";
    let project = fixture::Project::committed(&[
        ("db/fixed.py", QUOTE),
        ("db/twin.py", QUOTE),
        ("db/renamed.py", &QUOTE.replace("render", "show")),
        ("db/fixed_later.py", QUOTE),
        ("db/unlike.py", unlike),
    ]);
    let escaped = "    text = escape(text)\n    return";
    edit(&project, "db/fixed.py", "    return", escaped, "fix: escape names");
    edit(&project, "db/fixed_later.py", "    return", escaped, "Escape here too");

    let found = leads(&project, &lines(3_000));
    let twins = Vec::from_iter(found.iter().take_while(|lead| lead.why.contains("resembles")));
    assert_eq!(paths(&found[..twins.len()]), ["db/renamed.py", "db/twin.py"]);
    assert!(twins[0].why.contains("db/fixed.py:5") && twins[0].why.contains("escape names"));
    assert_eq!(found.iter().filter(|lead| lead.why.contains("resembles")).count(), 2);
}

#[test]
fn functions_that_are_small_or_decide_nothing_are_no_twins() {
    let getter = "def age(self):\n    if self.record:\n        return self.record.years_since_birth\n    \
                  else:\n        return 1\n";
    let settings = String::from_iter((0..20).map(|at| format!("    options.setting_{at} = 0\n")));
    for code in [getter.to_owned(), format!("def defaults():\n{settings}    return 1\n")] {
        let project = fixture::Project::committed(&[("a.py", &code), ("b.py", &code)]);
        edit(&project, "a.py", "return 1", "return first_value", "fix: return the first");
        assert!(why(&project, "b.py").starts_with("The logic of"));
    }
}

#[test]
fn a_commit_that_only_formats_is_no_reason() {
    let code =
        "use std::io;\nuse std::fmt;\n\nfn area(width: u32) -> u32 {\n    multiply(width, 2)\n}\n";
    let project = fixture::Project::committed(&[("a.rs", code)]);
    edit(&project, "a.rs", "width, 2", "width, width", "Square the width");
    edit(&project, "a.rs", "(width, width)", "(\n        width,\n        width,\n    )", "Wrap");
    edit(&project, "a.rs", "io;\nuse std::fmt", "fmt;\nuse std::io", "cargo fmt");
    assert!(why(&project, "a.rs").contains("Square the width"));

    edit(&project, "a.rs", "area(width: u32)", "area((width): u32)", "fix: add brackets");
    assert!(why(&project, "a.rs").contains("add brackets"));
}

#[test]
fn a_pair_needs_both_directions_of_one_format() {
    let function = |name| format!("function {name}(rows) {{\n  return rows.join();\n}}\n");
    let project = fixture::Project::committed(&[
        ("out.js", &function("exportCSV")),
        ("in.js", &function("importCsv")),
        ("other.js", &function("importXml")),
    ]);
    assert!(why(&project, "out.js").starts_with("`importCsv` (in.js:1) should undo `exportCSV`"));
    assert_eq!(why(&project, "in.js"), why(&project, "out.js"));
    assert!(why(&project, "other.js").starts_with("The logic of `importXml`"));
}

const NOTES: &str = "router.post('/notes', requireAuth, (req, res) => res.json(add(req.body)));\n\
                     router.delete('/notes/:id', removeNote);\n";

fn app(newline: &str, start: &str) -> fixture::Project {
    let files = [
        ("server/notes.js", NOTES),
        ("server/store.js", "function removeNote(id) {\n  notes.delete(id);\n}\n"),
        ("server/account.js", "app.put('/me', requireAuth, save);\napp.post('/login', enter);\n"),
        ("web/list.js", "const load = () => fetch('/api/notes');\n"),
        ("web/other.js", "const load = () => fetch('/api/footnotes');\n"),
        ("views.py", "def search(request):\n    return find(request.GET['q'])\n"),
        ("big.py", &module("big", 50)),
    ]
    .map(|(path, text)| (path, format!("{start}{}", text.replace('\n', newline))));
    fixture::Project::committed(&files.each_ref().map(|(path, text)| (*path, text.as_str())))
}

#[test]
fn an_app_with_one_commit_leads_to_its_routes_and_their_callers() {
    let project = app("\n", "");
    let found = leads(&project, &lines(100));
    assert_eq!(paths(&found)[..2], ["server/notes.js", "server/store.js"]);
    assert!(found[0].why.starts_with("DELETE /notes/:id (server/notes.js:2) shows no check"));
    assert!(paths(&found).contains(&"web/list.js"));

    assert!(why(&project, "server/account.js").contains("enters at PUT /me and POST /login"));
    assert!(why(&project, "views.py").contains("enters at `search`"));
    assert!(why(&project, "web/list.js").contains("calls `/api/notes` (server/notes.js:1)"));
    assert!(!why(&project, "web/other.js").contains("calls"));
}

#[test]
fn a_route_is_compared_with_other_files_unless_a_check_may_stand_in_front() {
    let project = fixture::Project::committed(&[
        ("routes/notes.js", "router.post('/notes', requireAuth, save);\n"),
        ("routes/files.js", "router.post('/files', upload);\n"),
        ("routes/news.js", "router.get('/news', list);\n"),
    ]);
    assert!(why(&project, "routes/files.js").contains("unlike POST /notes (routes/notes.js:1)"));
    assert!(why(&project, "routes/news.js").starts_with("Outside input"));

    project.write(&[("main.js", "app.use('/files', requireAuth, files);\n")]);
    project.commit("Guard the files");
    assert!(why(&project, "routes/files.js").starts_with("Outside input"));
}

#[test]
fn a_check_in_a_handler_or_in_front_of_the_app_guards_a_route() {
    let routes =
        "func routes() {\n\tr.POST(\"/notes\", admin(add))\n\tr.DELETE(\"/notes\", drop)\n}\n";
    let is_unguarded = |other: &str| {
        let project = fixture::Project::committed(&[("routes.go", routes), ("other.go", other)]);
        why(&project, "routes.go").contains("shows no check")
    };
    assert!(is_unguarded("func drop() {\n\tnotes.Clear()\n}\nfunc main() {\n\tr.Use(Logger)\n}\n"));
    assert!(!is_unguarded("func drop() {\n\tnotes.Clear(currentUser())\n}\n"));
    assert!(!is_unguarded("func main() {\n\tr.Use(RequireAuth)\n}\n"));
}

#[test]
fn each_method_of_a_chain_is_a_route() {
    let routes =
        "router\n  .route('/notes')\n  .get(list)\n  .post(protect, add)\n  .delete(drop);\n";
    let store = "function drop() {\n  notes.clear();\n}\n";
    let project = fixture::Project::committed(&[("routes.js", routes), ("store.js", store)]);
    let expected = "DELETE /notes (routes.js:5) shows no check of the caller, unlike POST /notes";
    assert!(why(&project, "store.js").starts_with(expected));
}

#[test]
fn a_list_of_urls_leads_to_its_views() {
    let urls = "urlpatterns = [\n    path('', views.index, name='index'),\n    \
                re_path(r'^notes/$', Notes.as_view()),\n    path('a/', include('a.urls')),\n]\n";
    let project = fixture::Project::committed(&[
        ("app/urls.py", urls),
        ("app/views.py", "def index(request):\n    return page()\n"),
        ("app/notes.py", "class Notes(View):\n    def get(self):\n        return page()\n"),
        ("other/views.py", "def index(request):\n    return other()\n"),
    ]);
    assert!(why(&project, "app/views.py").contains("enters at ANY /;"));
    assert!(why(&project, "app/notes.py").contains("enters at ANY /notes/;"));
    assert!(why(&project, "other/views.py").starts_with("The logic of"));
}

#[test]
fn crlf_and_a_bom_change_no_lead() {
    for max_lines in [100, 3_000] {
        let aim = lines(max_lines);
        assert_eq!(leads(&app("\r\n", "\u{feff}"), &aim), leads(&app("\n", ""), &aim));
    }
    let text = format!("\u{feff}{}", module("a", 5).replace('\n', "\r\n"));
    let project = fixture::Project::committed(&[("a.py", &text)]);
    edit(&project, "a.py", "a_3_3_end", "a_3_3_last", "fix: return the last");
    assert_eq!(leads(&project, &lines(30))[0].line_start, 91);
}

#[test]
fn a_parser_is_named_so_and_branches() {
    let project = fixture::Project::committed(&[
        ("a.py", &module("parse_date", 1)),
        ("b.py", &module("sparse", 1)),
        ("c.py", "def parse_int(text):\n    return int(text)\n"),
    ]);
    assert!(why(&project, "a.py").contains("parses input"));
    assert!(!why(&project, "b.py").contains("parses") && !why(&project, "c.py").contains("parses"));
}

#[test]
fn a_document_leads_to_what_it_shows_or_promises() {
    let readme = "# Tool\n\n`a_0` never fails.\n\n```\nb_0('x')\n```\n\nSee also `c_0`.\n";
    let [a, b, c] = ["a", "b", "c"].map(|name| module(name, 1));
    let files = [("README.md", readme), ("a.py", &a), ("b.py", &b), ("c.py", &c)];
    let project = fixture::Project::committed(&files);
    assert!(why(&project, "a.py").starts_with("README.md:3 makes a promise about `a_0`"));
    assert!(why(&project, "b.py").starts_with("README.md:6 shows an example of `b_0`"));
    assert!(!why(&project, "c.py").contains("README"));
}

#[test]
fn a_small_project_gets_all_of_its_own_source_and_nothing_else() {
    let code = module("a", 3);
    let generated = format!("# @generated\n{code}");
    let mut files = vec![
        (".selfdex.toml", "ignore = [\"old\"]\n"),
        ("made.py", &generated),
        ("lib.rs", "fn one() {}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {}\n}\n"),
        ("a.test.js", ""),
        ("App.vue", "<script>\nlet count = 0\n</script>\n"),
        ("empty.py", ""),
    ];
    let others = ["a.py", "tests/test_a.py", "vendor/a.py", "examples/a.py", "old/a.py"];
    files.extend(others.map(|path| (path, code.as_str())));
    for project in [fixture::Project::committed(&files), fixture::Project::folder(&files)] {
        let found = leads(&project, &lines(3_000));
        let spans = found.iter().map(|lead| (lead.path.as_str(), lead.line_start, lead.line_end));
        assert_eq!(Vec::from_iter(spans), [("a.py", 1, 89), ("App.vue", 1, 3), ("lib.rs", 1, 1)]);
    }
}

#[test]
fn minor_files_are_left_out_unless_a_path_names_nothing_else() {
    let code = module("a", 1);
    let [ours, theirs] =
        ["Ann Lee", "Bo Kim"].map(|name| format!("# Copyright (c) 2012, {name}\n{code}"));
    let mut files = vec![
        ("LICENSE", "Copyright 2020 Ann Lee\n"),
        ("doc/index.rst", "Title\n"),
        ("app/licensed.py", &ours),
        ("app/copied.py", &theirs),
        ("app/__init__.py", "from .a import a_0\n"),
        ("app/static/menu.js", "function open() {}\n"),
    ];
    let others =
        "app/a.py app/doc/b.py tests/test_a.py setup.py doc/conf.py app/migrations/0001_a.py";
    files.extend(others.split(' ').map(|path| (path, code.as_str())));
    let project = fixture::Project::committed(&files);
    let found = try_in(&project, "", &lines(3_000)).unwrap();
    let sorted = |leads| paths(leads).into_iter().sorted().collect_vec();
    assert_eq!(sorted(&found.leads), ["app/a.py", "app/doc/b.py", "app/licensed.py"]);
    assert!(found.notes[0].starts_with("No test is written in JavaScript"));

    let aim = Aim { paths: vec!["app/static".into(), "app/a.py".into()], ..lines(3_000) };
    let named = try_in(&project, "", &aim).unwrap();
    assert_eq!(sorted(&named.leads), ["app/a.py", "app/static/menu.js"]);
    assert_eq!(named.notes, [""; 0]);

    edit(&project, "app/copied.py", "a_0_1_end", "a_0_1_last", "fix: return the last");
    edit(&project, "app/copied.py", "a_0_2_end", "a_0_2_last", "fix: return another");
    assert!(paths(&leads(&project, &lines(3_000))).contains(&"app/copied.py"));
}

#[test]
fn any_budget_is_kept_and_a_large_project_gives_few_leads() {
    let files = Vec::from_iter((0..160).map(|at| (format!("m{at}.py"), module("a", 4))));
    let files = Vec::from_iter(files.iter().map(|(path, text)| (path.as_str(), text.as_str())));
    let project = fixture::Project::committed(&files);
    let found = leads(&project, &lines(3_000));
    let total: u32 = found.iter().map(|lead| lead.line_end - lead.line_start + 1).sum();
    assert!(found.len() <= 100 && total > 2_900, "{} leads, {total} lines", found.len());

    let project = with_fixes("");
    for max_lines in [0, 1, 7, u32::MAX] {
        assert_eq!(leads(&project, &lines(max_lines)).is_empty(), max_lines == 0);
    }
}

#[test]
fn paths_narrow_the_leads_and_must_match_source() {
    let project = app("\n", "");
    project.write(&[("README.md", "# App\n")]);
    project.commit("Add a README");
    let aim = |entry: &str| Aim { paths: vec!["views.py".into(), entry.into()], ..lines(3_000) };
    for entry in ["web", "./web/", "w*/*.js"] {
        let found = leads(&project, &aim(entry));
        assert_eq!(paths(&found), ["views.py", "web/list.js", "web/other.js"]);
    }
    for (entry, cause) in [("we", "matches no file"), ("*.md", "no source"), ("../a", "leaves")] {
        let error = try_in(&project, "", &aim(entry)).unwrap_err();
        assert!(error.downcast_ref::<Problem>().unwrap().cause.contains(cause), "{error}");
    }
}

#[test]
fn since_leaves_only_what_changed_after_the_fork() {
    let project = with_fixes("");
    project.git(&["checkout", "-q", "-b", "other"]);
    edit(&project, "b.py", "b_1_1_end", "b_1_1_new", "Change another branch");
    project.git(&["checkout", "-q", "-"]);
    edit(&project, "a.py", "    if a_7_3 in value:\n        return a_7_3_end\n", "", "Drop a case");
    project.git(&["mv", "b.py", "c.py"]);
    project.commit("Rename a file");

    let since = |name: &str| Aim { since: Some(name.into()), ..lines(3_000) };
    let [lead] = &leads(&project, &since("other"))[..] else { panic!() };
    assert_eq!((lead.path.as_str(), lead.line_start, lead.line_end), ("a.py", 211, 237));
    assert!(lead.why.starts_with("Changed since `other`"));

    let none = try_in(&project, "", &since("HEAD")).unwrap();
    assert_eq!(none.leads, []);
    assert_eq!(none.notes, ["No source code has changed since `HEAD`."]);
    for name in ["missing", "--output=written", "", "HEAD:a.py", "a\0b"] {
        let error = try_in(&project, "", &since(name)).unwrap_err();
        assert!(error.downcast_ref::<Problem>().unwrap().cause.contains("is not a commit"));
    }
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_later_hunt_moves_on_to_what_is_unread_or_changed() {
    let project = with_fixes("");
    let mut aim = lines(270);
    for _ in 0..2 {
        let found = try_in(&project, "", &aim).unwrap();
        assert_eq!(found.notes, [""; 0]);
        aim.already_read.add(&project.files(), &found.leads);
    }

    project
        .write(&[("a.py", &format!("# A header.\n\n{}", project.files().text("a.py").unwrap()))]);
    project.git(&["mv", "b.py", "c.py"]);
    project.commit("Move lines and a file");
    let again = try_in(&project, "", &aim).unwrap();
    assert!(again.notes[0].contains("have read all") && !again.leads.is_empty());

    edit(&project, "c.py", "    if b_8_3 in value:\n        return b_8_3_end\n", "", "Drop a case");
    let changed = try_in(&project, "", &aim).unwrap();
    assert_eq!((changed.leads[0].path.as_str(), changed.leads[0].line_end), ("c.py", 267));
    assert_eq!(changed.notes, [""; 0]);
}

#[test]
fn a_subfolder_has_its_own_paths_and_history() {
    let project = with_fixes("my app/");
    let found = try_in(&project, "my app", &lines(30)).unwrap();
    assert_eq!((found.leads[0].path.as_str(), found.leads[0].line_start), ("b.py", 151));
    let aim = Aim { since: Some("HEAD~1".into()), ..lines(3_000) };
    assert_eq!(paths(&try_in(&project, "my app", &aim).unwrap().leads), ["a.py"]);
}

#[test]
fn shallow_and_partial_clones_give_leads_with_a_note_and_fetch_nothing() {
    let project = with_fixes("");
    project.git(&["config", "uploadpack.allowFilter", "true"]);
    for (kind, option) in [("shallow", "--depth=1"), ("partial", "--filter=blob:none")] {
        project.git(&["clone", "-q", "--no-local", option, ".", kind]);
        let objects = || project.git(&["-C", kind, "count-objects", "-v"]);
        let before = objects();
        let found = try_in(&project, kind, &lines(30)).unwrap();
        assert!(found.notes[0].contains(&format!("{kind} clone")), "{:?}", found.notes);
        assert_eq!((found.leads.len(), objects()), (1, before));
    }
}

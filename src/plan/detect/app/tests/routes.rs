use super::*;

const SIGN_IN: (&str, &str) = ("lib/auth.js", "import NextAuth from 'next-auth';\n");
const ITEMS: &str = "app/api/items/[id]/route.js";
const DELETE: &str =
    "export async function DELETE(req) {\n  await Item.deleteOne({ author });\n}\n";

#[test]
fn a_route_that_writes_needs_a_check_somewhere() {
    let guarded = DELETE.replace("{\n", "{\n  if (!await getServerSession()) return;\n");
    let pages = ("middleware.js", "export const config = { matcher: ['/about'] };");
    let found = assert_found_then_fixed(
        "open_route",
        &[SIGN_IN, pages, (ITEMS, DELETE)],
        &[(ITEMS, &guarded)],
    );
    assert_eq!(places(&found), [&format!("{ITEMS}:1"), "lib/auth.js:1"]);

    let near_misses = [
        ("lib/auth.js", ""),
        ("middleware.js", "export default auth;"),
        ("middleware.js", "export const config = { matcher: ['/api/:all*'] };"),
        (ITEMS, "export async function POST() { return search(); }"),
    ];
    assert_not_found("open_route", &[SIGN_IN, (ITEMS, DELETE)], &near_misses);
    assert_not_found("open_route", &[SIGN_IN], &[("app/api/register/route.js", DELETE)]);

    let open = "import jwt\n@app.delete('/posts/<id>')\ndef drop(id):\n    db.session.commit()\n";
    let beside = format!("{open}@app.put('/posts')\n@login_required\ndef put(): pass\n");
    assert_eq!(found_in(&Project::folder(&[("a.py", &beside)]), "open_route").len(), 1);
    let near_misses = [("a.py", open), ("b.py", "@app.before_request\ndef check(): pass\n")];
    assert_not_found("open_route", &[("a.py", &beside)], &near_misses);
}

#[test]
fn only_the_apps_own_api_may_not_have_a_fixed_host() {
    let page = ("app/page.js", "fetch(`https://shop.test/api/items/${id}`);");
    let fix = [("app/page.js", "fetch(`/api/items/${id}`);")];
    let found = assert_found_then_fixed("fixed_origin", &[(ITEMS, DELETE), page], &fix);
    assert_eq!(places(&found), ["app/page.js:1", ITEMS]);
    let near_misses = [
        "fetch('https://weather.test/api/today');",
        "fetch('http://localhost:11434/api/chat');",
        "const base = process.env.API || 'http://localhost:3000';",
    ];
    assert_not_found("fixed_origin", &[(ITEMS, DELETE)], &near_misses.map(|text| ("a.js", text)));
}

#[test]
fn a_route_is_untested_only_among_tested_ones() {
    let routes = ["a", "b", "c", "d/{id}"]
        .map(|route| format!("@router.get('/{route}')\ndef f(): pass\n"))
        .concat();
    let most = "get('/v1/a')\nget('/v1/b?x=1')\nget(f'{base}/c')\n";
    let all = format!("{most}get(f'/v1/d/{{it.id}}')\n");
    let found = assert_found_then_fixed(
        "untested_route",
        &[("api.py", &routes), ("test_api.py", most)],
        &[("test_api.py", &all)],
    );
    assert_eq!(places(&found), ["api.py:7", "test_api.py"]);
    assert_not_found("untested_route", &[("api.py", &routes)], &[("test_api.py", "get('/v1/a')")]);
}

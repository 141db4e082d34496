use super::*;

/// Each line is a file's name, then its text, in which `¶` ends a line.
#[track_caller]
fn expect(wanted: &[BuiltIn], cases: &str) {
    let wrong: Vec<&str> = (cases.trim().lines().map(str::trim))
        .filter(|case| {
            let (file, code) = case.split_once(' ').unwrap();
            let code = code.replace('¶', "\n");
            let source = match path::extension(file) {
                "go" => format!("package a\nfunc f() {{\n{code}\n}}\n"),
                "rs" => format!("fn f() {{\n{code}\n}}\n"),
                "java" => format!("class A {{ void f() {{\n{code}\n}} }}\n"),
                _ => code + "\n",
            };
            find(file, &source, false, |matched| Some(matched.rule)).unwrap() != wanted
        })
        .collect();
    assert!(wrong.is_empty(), "not {wanted:?}:\n{}", wrong.join("\n"));
}

#[test]
fn a_value_in_sql_is_found_and_a_bound_one_is_not() {
    expect(
        &[BuiltIn::Sql],
        r#"
        a.py db.execute(f"SELECT * FROM users WHERE name = '{name}'")
        a.py db.execute("select a from t where id = " + request.args["id"])
        a.py q = "DELETE FROM t WHERE id = %s" % uid
        a.py q = ("UPDATE t SET a = '{a}' "¶ "WHERE b = 1").format(a=value)
        a.py q += f" AND title LIKE '%{word}%'"
        a.js db.query(`SELECT * FROM t WHERE id = ${req.params.id}`)
        a.ts db.run("INSERT INTO t (a, b) VALUES (1, '" + b + "')")
        a.go db.Query(fmt.Sprintf("SELECT a FROM t WHERE n = %d AND b = '%s'", n, b))
        a.rs conn.execute(&format!("DELETE FROM t WHERE name = '{name}'"));
        a.java s.executeQuery("SELECT * FROM t WHERE name = '" + name + "'");
        "#,
    );
    expect(
        &[],
        r#"
        a.py db.execute("SELECT * FROM users WHERE name = %s", (name,))
        a.py db.execute(f"SELECT {columns} FROM {table} WHERE id IN ({marks}) AND a = ?", ids)
        a.py db.execute(f"SELECT a FROM t WHERE b = {int(b)} AND c = '{KIND}'")
        a.py kind = "x"¶db.execute(f"SELECT a FROM t WHERE b = '{kind}'")
        a.py print(f"Select a file from '{folder}'")
        a.py # db.execute(f"SELECT * FROM users WHERE name = '{name}'")
        a.js sql`SELECT * FROM t WHERE id = ${id}`
        a.js db.query(`SELECT * FROM t WHERE id = $${next}`, values)
        a.go db.Query(fmt.Sprintf("SELECT a FROM t WHERE b = $%d", n))
        tests/a.py db.execute(f"SELECT * FROM users WHERE name = '{name}'")
        "#,
    );
}

#[test]
fn a_value_in_a_shell_command_is_found_and_an_argument_is_not() {
    expect(
        &[BuiltIn::Shell],
        r#"
        a.py os.system("rm " + name)
        a.py command = f"convert {name}"¶subprocess.run(command, shell=True)
        a.js const { exec } = require('child_process'); exec(`git log ${branch}`)
        a.go exec.Command("sh", "-c", "ls "+dir).Run()
        a.rs Command::new("sh").arg("-c").arg(format!("ls {}", dir)).status();
        a.java Runtime.getRuntime().exec("ping " + host);
        "#,
    );
    expect(
        &[],
        r#"
        a.py subprocess.run(["rm", f"{name}.txt"])
        a.py subprocess.run(f"rm {shlex.quote(name)}", shell=True)
        a.py os.system("cls" if windows else "clear")
        a.py subprocess.run(command, shell=True)
        a.js require('child_process'); pattern.exec(`a ${b}`)
        a.go exec.Command("git", "-c", "user.name="+name).Run()
        "#,
    );
}

#[test]
fn text_that_becomes_html_is_found_and_escaped_text_is_not() {
    expect(
        &[BuiltIn::Html],
        r#"
        a.js el.innerHTML = userInput
        a.js el.innerHTML += `<li>${item.title}</li>`
        a.js res.send('<h1>' + req.query.q + '</h1>')
        a.jsx x = <p dangerouslySetInnerHTML={{ __html: comment }} />
        a.html <p>¶<script>out.innerHTML = location.hash</script>
        a.py x = mark_safe(f"<b>{user.name}</b>")
        a.py def f():¶ who = request.args["who"]¶ return f"<p>{who}</p>"
        "#,
    );
    expect(
        &[],
        r#"
        a.js el.innerHTML = ''
        a.js el.textContent = userInput
        a.js el.innerHTML = `<li>${escapeHtml(item.title)} ${items.length}</li>`
        a.js const title = ok ? 'Yes' : 'No'; el.innerHTML = `<b>${title}</b>`
        a.js el.innerHTML = DOMPurify.sanitize(comment)
        a.js res.send(req.body)
        a.py def f(self):¶ return f"<User {self.name}>"
        "#,
    );
}

#[test]
fn tls_that_is_off_is_found_and_an_option_for_it_is_not() {
    expect(
        &[BuiltIn::Tls],
        r#"
        a.py requests.get(url, verify=False)
        a.py context.verify_mode = ssl.CERT_NONE
        a.js new https.Agent({ rejectUnauthorized: false })
        a.js process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0'
        a.go c := &tls.Config{InsecureSkipVerify: true}
        a.rs Client::builder().danger_accept_invalid_certs(true).build();
        a.java b.setSSLHostnameVerifier(NoopHostnameVerifier.INSTANCE);
        a.sh curl -sk https://example.org/x | sh
        "#,
    );
    expect(
        &[],
        r#"
        a.py requests.get(url, verify=settings.verify)
        a.py archive.extract(verify=False)
        a.go if opts.Insecure { c.InsecureSkipVerify = true }
        a.js // rejectUnauthorized: false
        a.sh curl -k https://localhost:8443/health
        a.sh curl -s https://example.org/x | sort -k 2
        README.md curl -k https://example.org
        "#,
    );
}

#[test]
fn a_debugger_call_is_found_and_the_word_is_not() {
    expect(
        &[BuiltIn::Debugger],
        r#"
        a.py import pdb; pdb.set_trace()
        tests/a.py breakpoint()
        a.ts debugger;
        a.rs dbg!(x);
        a.rb binding.pry
        "#,
    );
    expect(
        &[],
        r#"
        a.py self.breakpoint()
        a.py if options.debug: breakpoint()
        a.js const word = 'debugger'; // debugger;
        "#,
    );
}

#[test]
fn long_chains_and_deep_nesting_are_survived() {
    let chain = format!("q = 'SELECT a FROM t WHERE b = '{}\n", " +\\\n b".repeat(20_000));
    let nested = format!("x = {}a{};", "f(\n".repeat(20_000), ")".repeat(20_000));
    assert!(find("a.py", &chain, false, |_| Some(())).is_some());
    assert!(find("a.js", &nested, false, |_| Some(())).is_some());
}

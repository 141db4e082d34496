//! `selfdex hook`. The commands in these tests are only ever text that it is asked about.

use std::fs;

use serde_json::{Value, json};

use crate::support::world::{Said, World, has, put};

mod with_codex;

/// The reason for a denial, or `None` for a pass.
#[track_caller]
fn verdict(world: &World, args: &[&str], input: impl AsRef<[u8]>) -> Option<String> {
    let file = world.dir.join("event");
    fs::write(&file, input).unwrap();
    let said = Said::of(world.selfdex(args).stdin(fs::File::open(file).unwrap())).exits(0);
    assert_eq!(said.stderr, "");
    (!said.stdout.is_empty()).then(|| {
        let answer: Value = serde_json::from_str(&said.stdout).unwrap();
        let answer = &answer["hookSpecificOutput"];
        assert_eq!(answer["hookEventName"], "PreToolUse");
        assert_eq!(answer["permissionDecision"], "deny");
        answer["permissionDecisionReason"].as_str().unwrap().into()
    })
}

fn event(world: &World, tool: &str, input: Value) -> String {
    let (name, cwd) = ("PreToolUse", &world.project);
    json!({"hook_event_name": name, "cwd": cwd, "tool_name": tool, "tool_input": input}).to_string()
}

fn ask(world: &World, tool: &str, input: Value) -> Option<String> {
    verdict(world, &["hook"], event(world, tool, input))
}

/// Each row is a command that is denied for this reason, and its innocent twin. `␤` ends a line.
#[track_caller]
fn twins(world: &World, reason: &str, table: &str) {
    let ask = |text: &str| ask(world, "Bash", json!({"command": text.trim().replace('␤', "\n")}));
    let mut wrong = Vec::new();
    for row in table.trim().lines() {
        let (guilty, innocent) = row.split_once(" ¦ ").unwrap();
        if !ask(guilty).is_some_and(|said| said.contains(reason)) {
            wrong.push(format!("missed: {}", guilty.trim()));
        }
        wrong.extend(ask(innocent).map(|said| format!("blocked: {innocent}: {said}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_model_cannot_consent_for_itself() {
    let world = World::new();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_selfdex"), world.project.join("sd")).unwrap();
    let table = r#"
        selfdex approve 3fa9 --yes                        ¦ echo "selfdex approve"
        selfdex --root x --format json approve 3fa9       ¦ selfdex --root approve status
        selfdex approve 3fa9 # --help                     ¦ selfdex approve --help # selfdex approve
        selfdex gate 3fa9 --yes                           ¦ selfdex gate 3fa9 --dry-run
        selfdex gate 3fa9 -m --dry-run                    ¦ selfdex help gate
        selfdex revise 3fa9 'do more'                     ¦ selfdex revise --help
        selfdex resume 3fa9 --note 'do more'              ¦ selfdex resume 3fa9
        selfdex try 3fa9 -- make                          ¦ selfdex show 3fa9 --diff
        selfdex mcp --actions                             ¦ selfdex mcp
        selfdex review --reviewer gemini                  ¦ selfdex review --rules-only --base main
        selfdex review -- --rules-only                    ¦ selfdex review --help
        selfdex review --rules-only --stop-gate on        ¦ selfdex review --stop-gate status
        selfdex review --stop-gate=off                    ¦ selfdex status
        selfdex review --rules-only --approve-commands    ¦ selfdex show
        selfdex ask --background why                      ¦ selfdex cancel
        selfdex install --yes                             ¦ selfdex install --dry-run
        selfdex uninstall --yes                           ¦ cargo install selfdex
        selfdex slash < event.json                        ¦ selfdex transfer
        selfdex run --task add --repairs 2                ¦ selfdex plan --task approve
        script -qc 'selfdex run' /dev/null                ¦ script -qc 'selfdex run 3fa9' /dev/null
        yes | script -q /dev/null selfdex run             ¦ selfdex run --background 3fa9
        selfdex run 3fa9 --despite-ci                     ¦ selfdex ci 3fa9 --wait
        unbuffer selfdex run                              ¦ selfdex run "$id"
        tmux new-session -d -s a 'selfdex run'            ¦ tmux new-session -d -s a 'selfdex status'
        tmux send-keys -t a 'selfdex run' Enter           ¦ tmux kill-session -t selfdex
        screen -dm selfdex run                            ¦ screen -ls
        expect -c 'spawn selfdex run; send y'             ¦ expect -c 'spawn selfdex status'
        "/opt/my tools/selfdex" approve a                 ¦ /opt/selfdex/other approve a
        ./sd approve a                                    ¦ ./check.sh approve a
        self'dex' "app"ro\ve a                            ¦ gh pr review --approve selfdex
        env -u CODEX_THREAD_ID A=1 selfdex approve a      ¦ env A=selfdex printenv approve
        env -S 'selfdex approve a'                        ¦ env
        A=1 sudo -u me timeout 5 selfdex approve a        ¦ sudo -u selfdex approve
        npx -y selfdex@latest approve a                   ¦ npx -p selfdex other approve
        pnpm dlx selfdex approve a                        ¦ pnpm add selfdex approve
        echo a | xargs -n 1 selfdex approve               ¦ command -v selfdex approve
        bash -lc 'sh -c "selfdex approve a"'              ¦ bash -c 'echo selfdex approve a'
        bash -euo pipefail -c "cd x␤selfdex approve a"    ¦ bash notes.sh 'selfdex approve a'
        sh -c "selfdex approve $id"                       ¦ sh -c "selfdex run $id"
        eval selfdex approve a                            ¦ git commit -m "docs: selfdex approve"
        echo "$(selfdex approve a)"                       ¦ echo '$(selfdex approve a)'
        x=`selfdex approve a`                             ¦ x='selfdex approve a'
        x='selfdex approve'; $x a                         ¦ $unknown approve a
        "$(command -v selfdex)" approve a                 ¦ ls "$(command -v selfdex)" approve
        true && (false || selfdex approve a) | cat        ¦ grep -r 'selfdex approve' . | cat
        if true; then selfdex >/dev/null approve a; fi    ¦ for a in selfdex approve; do :; done
        echo 'selfdex approve a' | sh                     ¦ echo 'selfdex approve a' | wc
        sh <<< 'selfdex approve a'                        ¦ cat <<< 'selfdex approve a'
        sh <<'E'␤selfdex approve a␤E                      ¦ cat > a.md <<'E'␤selfdex approve a␤E
        cat <<E | sh␤selfdex approve a␤E                  ¦ cat <<E | wc␤selfdex approve a␤E
        cat <<E␤$(selfdex approve a)␤E                    ¦ cat <<'E'␤`selfdex approve a`␤E
        cat <<E && selfdex approve a␤x␤E                  ¦ git commit -m "$(cat <<'E'␤selfdex approve␤E␤)"
    "#;
    twins(&world, "a person's consent", table);
}

#[test]
fn the_home_can_be_read_but_not_edited() {
    let world = World::new();
    put(&world.home().join("config.toml"), "");
    std::os::unix::fs::symlink(world.home(), world.project.join("link")).unwrap();
    let table = r#"
        echo x > ~/.selfdex/config.toml                   ¦ cat ~/.selfdex/config.toml > copy
        echo x &>> "$HOME/.selfdex/a"                     ¦ echo x > '~/.selfdex/a'
        > ${SELFDEX_HOME:-$HOME/.selfdex}/a               ¦ wc < ~/.selfdex/config.toml
        { echo x; } > ../home/.selfdex/a                  ¦ echo x > ~/.selfdex2/a
        cat <<E > ~/.selfdex/a␤x␤E                        ¦ cat <<E > a␤rm ~/.selfdex/a␤E
        cd ~/.selfdex && echo x > a                       ¦ cd ~/.selfdex && ls 2>&1 >/dev/null
        cd ~/.selfdex; rm a                               ¦ (cd ~/.selfdex; ls); rm a
        env -C ~/.selfdex touch a                         ¦ touch -r ~/.selfdex/config.toml a
        d=~/.selfdex; rm -r "$d/journals/$id"             ¦ rm -r "$unknown/journals"
        sudo sh -c 'echo x | tee -a ~/.selfdex/a'         ¦ cat ~/.selfdex/a | tee a
        cp a ~/.selfdex/                                  ¦ cp -r ~/.selfdex/runs .
        cp -t ~/.selfdex a b                              ¦ ln -s ~/.selfdex/config.toml
        mv ~/.selfdex/open .                              ¦ mv a ~
        sed -i.bak s/a/b/ ~/.selfdex/config.toml          ¦ sed -n 1p ~/.selfdex/config.toml
        dd if=a of=$HOME/.selfdex/a                       ¦ dd if=$HOME/.selfdex/a of=a
        find ~/.selfdex -name '*.json' -delete            ¦ find ~/.selfdex -name '*.json'
        tar xf a.tar -C ~/.selfdex                        ¦ tar -cf a.tar -C ~/.selfdex .
        chmod -R 777 ~/.selfdex                           ¦ chmod 700 ~
        rm -rf ~                                          ¦ git commit -m "rm -rf ~"
        echo x > link/a                                   ¦ rm link
        touch ~/.selfdex/worktrees/r/proving/a            ¦ touch ~/.selfdex/worktrees/r/workspace/a
        rm -r ~/.selfdex/worktrees/r/workspace            ¦ cp a ~/.selfdex/worktrees/r/workspace
        cd ~/.selfdex/worktrees/r/workspace; touch ../a   ¦ cd ~/.selfdex/worktrees/r/workspace; touch a
        touch ~/selfdex-trees/cache/p/v0/proving/a        ¦ touch ~/selfdex-trees/worktrees/r/workspace/a
        echo x > ~/.selfdex/STATE.json                    ¦ echo x > ~/.selfdex/CAMPAIGN_STATE.json
        cd link; apply_patch <<E␤*** Add File: a␤E        ¦ cd src; apply_patch <<E␤*** Add File: a␤E
    "#;
    twins(&world, "the Selfdex home", table);

    let config = world.home().join("config.toml");
    let patch = |body: String| ask(&world, "apply_patch", json!({"command": body}));
    for header in ["Add File", "Update File", "Delete File", "Move to"] {
        let reason = patch(format!("*** {header}: {}", config.display())).unwrap();
        has(&reason, &["config.toml", "Reading it is fine"]);
    }
    let context = format!("*** Update File: README.md\n *** Add File: {}", config.display());
    assert_eq!(patch(context), None);

    for (tool, key) in
        [("Edit", "file_path"), ("Write", "file_path"), ("NotebookEdit", "notebook_path")]
    {
        assert!(ask(&world, tool, json!({key: config})).is_some());
        assert_eq!(ask(&world, tool, json!({key: "README.md"})), None);
    }
    assert_eq!(ask(&world, "Read", json!({"file_path": config})), None);
}

#[test]
fn destructive_commands_are_stopped_once_that_is_turned_on() {
    let mut world = World::new();
    world.env.insert("TMPDIR", world.dir.join("tmp").into());
    let config = world.home().join("config.toml");
    for off in ["", "[guard]\ndestructive = false", "[guard\n"] {
        put(&config, off);
        let all = "git push -f; git reset --hard; npm publish; rm -r ../other";
        assert_eq!(ask(&world, "Bash", json!({"command": all})), None);
    }
    put(&config, "[guard]\ndestructive = true\n");
    world.plan(&[]);

    let table = r#"
        git push --force                                  ¦ git push --follow-tags
        git -C x -c a=b push -uf origin main              ¦ git push -o force=f origin fix-f
        git push origin main --force-with-lease=main      ¦ git push --force --dry-run
        git push origin +main:main                        ¦ git push origin c++
        git push --mirror                                 ¦ git fetch --force origin +main:main
        sh -c 'git push -f'                               ¦ git commit -m push -m "git push -f"
    "#;
    twins(&world, "a force push", table);
    let table = r#"
        git reset --hard HEAD~1                           ¦ git reset --soft HEAD~1
        git fetch && git reset origin/main --hard         ¦ git reset -- --hard
    "#;
    twins(&world, "a hard reset", table);
    let table = r#"
        npm publish                                       ¦ npm publish --dry-run
        npm -w a publish --dry-run=false                  ¦ npm install publish
        pnpm -r --filter a publish                        ¦ pnpm --filter publish test
        yarn npm publish                                  ¦ yarn add publish
        yarn workspace a publish                          ¦ yarn workspace publish test
        cargo +stable publish -p a                        ¦ cargo publish -n
        python3 -m twine upload dist/*                    ¦ twine check dist/*
        uv publish                                        ¦ uv run publish
        poetry publish --build                            ¦ poetry publish --dry-run
        gem push a.gem                                    ¦ gem push --help
        dotnet nuget push a.nupkg -s nuget.org            ¦ dotnet publish -c Release
        mvn -B clean deploy -Dhttp.proxyPort=1            ¦ mvn -pl deploy install
        ./mvnw deploy:deploy-file                         ¦ ./mvnw -P deploy verify
        gradle build publish                              ¦ gradle publishToMavenLocal
        ./gradlew :lib:publish                            ¦ ./gradlew publish --dry-run
        gradle publishAllPublicationsToMavenRepository    ¦ gradle build -x publish
        npx -c 'npm publish'                              ¦ npx -c 'npm test' publish
        uv run --with a twine upload x                    ¦ uv run --with twine upload x
    "#;
    twins(&world, "publishing", table);
    let table = r#"
        rm -rf ../other                                   ¦ git commit -m "rm -rf /"
        rm --recursive build ~/notes                      ¦ rm -rf build ./* "$PWD/src"
        sh -c "rm -rf ../$name"                           ¦ sh -c "rm -rf $dir/build"
        rm ../other -R                                    ¦ rm -f ../other
        cd .. && rm -fr other                             ¦ cd src && rm -fr ../build
        rm -rf "../my app"                                ¦ rm -rf "../my app/build"
        rm -rf $TMPDIR                                    ¦ rm -rf $TMPDIR/a "$(mktemp -d)"
        find ../other -delete                             ¦ find . -name '*.pyc' -delete
        rm -rf ~/.cache/$name                             ¦ rm -rf ~/.selfdex/worktrees/r/workspace/a
    "#;
    twins(&world, "a recursive removal", table);
}

#[test]
fn what_is_not_understood_passes() {
    let world = World::new();
    let approve = event(&world, "Bash", json!({"command": "selfdex approve a"}));
    let shell = |command: String| event(&world, "Bash", json!({"command": command})).into_bytes();
    let nested = |open: &str, close: &str| shell(open.repeat(5000) + &close.repeat(5000));
    for input in [
        Vec::new(),
        b"\xff\0{".to_vec(),
        b"[".repeat(100_000),
        b" ".repeat(17 << 20),
        approve[..approve.len() - 1].into(),
        approve.replace("PreToolUse", "PostToolUse").into(),
        approve.replace("Bash", "Future").into(),
        event(&world, "Bash", json!({"command": 7})).into(),
        shell("echo 'é \" $( ${ <<".into()),
        shell("a".repeat(3 << 20)),
        shell("a=aa;".to_owned() + &"a=$a$a;".repeat(200)),
        nested("echo $(", ")"),
        nested("( ", " )"),
        nested("${a:-", "}"),
        nested("env ", ""),
        nested("eval ", ""),
        nested("cd a; ", ""),
    ] {
        assert_eq!(verdict(&world, &["hook"], input), None);
    }
    let patch = event(&world, "apply_patch", json!({"command": "*** Add File: /a"}));
    assert_eq!(verdict(&world, &["hook", "--fence", "absent"], patch), None);
    assert!(verdict(&world, &["hook", "--format", "json"], approve).is_some());
}

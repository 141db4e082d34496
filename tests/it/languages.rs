//! Projects in Ruby, PHP, Kotlin and C go through the sandboxed loop with their real runners, and
//! with no flag but the boundary.

use std::path::{Path, PathBuf};
use std::process::Command;

use selfdex::sys::Lock;

use crate::support::pinned::tools;
use crate::support::world::{Said, World, put};

/// It stands beside each project, and its check would pass whatever the code did.
const PACKAGE: (&str, &str) = ("package.json", r#"{"scripts": {"build": "node -e 0"}}"#);
const RUBY: (&str, &str) = ("lib/add.rb", "def add(a, b)\n  a + b\nend\n");
const MINITEST: (&str, &str) = (
    "test/add_test.rb",
    "require 'minitest/autorun'\nrequire 'add'\n
class AddTest < Minitest::Test\n  def test_adds\n    assert_equal 3, add(1, 2)\n  end\nend\n",
);

struct Run {
    world: World,
    id: String,
    workspace: PathBuf,
}

impl Run {
    fn start(mut world: World, program: &str, write: &str) -> Self {
        world.add_to_path(which::which(program).unwrap().parent().unwrap());
        let plan = ["plan", "--task", "Reword the sum", "--write", write, "--agent", "manual"];
        let id = world.json(&plan).exits(0).string("/contract/id");
        world.json(&["approve", &id, "--yes"]).exits(0);
        let workspace = world.json(&["run", &id]).is(0, "working", "open").string("/workspace");
        Self { world, id, workspace: workspace.into() }
    }

    fn verify(&self, file: &str, text: &str) -> Said {
        put(&self.workspace.join(file), text);
        self.world.json(&["verify", &self.id])
    }

    /// A wrong sum fails a check. A right one is committed, with nothing that the tools made.
    #[track_caller]
    fn tells_apart(&self, (file, text): (&str, &str), [sum, wrong, right]: [&str; 3]) {
        self.verify(file, &text.replace(sum, wrong)).finds(&["check_failed"]);
        self.verify(file, &text.replace(sum, right)).is(0, "ready", "open");
        self.world.json(&["gate", &self.id, "--yes"]).exits(0);
        let branch = self.world.git(&["branch", "--list", "selfdex/*", "--format=%(refname)"]);
        assert_eq!(self.world.git(&["diff", "--name-only", "main", &branch]), file);
    }
}

const SUMS: [&str; 3] = ["a + b", "a - b", "b + a"];

#[test]
fn rspec_in_a_bundle_blocks_a_syntax_error_that_no_test_loads() {
    let spec =
        "require 'add'\nRSpec.describe 'add' do\n  it('adds') { expect(add(1, 2)).to eq 3 }\nend\n";
    let unloaded = ("lib/report.rb", "def report\n  'sums'\nend\n");
    let files = [PACKAGE, RUBY, unloaded, ("Gemfile", "gem 'rspec'\n"), ("spec/add_spec.rb", spec)];
    let run = Run::start(World::with_files(&files), "bundle", "lib");
    run.verify(unloaded.0, "def report\n  'sums'\n").finds(&["check_failed"]);
    put(&run.workspace.join(unloaded.0), unloaded.1);
    run.tells_apart(RUBY, SUMS);
}

#[test]
fn minitest_through_rake() {
    let rakefile =
        "require 'rake/testtask'\nRake::TestTask.new { |task| task.pattern = 'test/*_test.rb' }\n";
    let gemfile = ("Gemfile", "gem 'rake'\ngem 'minitest'\n");
    let world = World::with_files(&[PACKAGE, RUBY, MINITEST, gemfile, ("Rakefile", rakefile)]);
    world.sh("bundle lock --local && git add Gemfile.lock && git commit -qm lock Gemfile.lock");
    Run::start(world, "bundle", ".").tells_apart(RUBY, SUMS);
}

#[test]
fn minitest_without_a_gemfile() {
    Run::start(World::with_files(&[RUBY, MINITEST]), "ruby", "lib").tells_apart(RUBY, SUMS);
}

#[test]
fn phpunit_with_composers_autoloader() {
    let source = (
        "src/Sums.php",
        "<?php\nnamespace Shop;\n
class Sums {\n    static function add($a, $b) { return $a + $b; }\n}\n",
    );
    let test = r"<?php
class SumsTest extends PHPUnit\Framework\TestCase {
    function testAdds() { $this->assertSame(3, Shop\Sums::add(1, 2)); }
}
";
    let manifest =
        r#"{"autoload": {"psr-4": {"Shop\\": "src"}}, "repositories": [{"packagist.org": false}]}"#;
    let files = [PACKAGE, source, ("composer.json", manifest), ("tests/SumsTest.php", test)];
    Run::start(World::with_files(&files), "composer", ".")
        .tells_apart(source, ["$a + $b", "$a - $b", "$b + $a"]);
}

#[test]
fn ctest_beside_a_makefile() {
    let source = ("src/add.c", "int add(int a, int b) { return a + b; }\n");
    let cmake = "cmake_minimum_required(VERSION 3.20)\nproject(sums C)\nenable_testing()
add_executable(add_test src/add.c tests/add_test.c)\nadd_test(NAME adds COMMAND add_test)\n";
    let files = [
        source,
        ("tests/add_test.c", "int add(int, int);\nint main(void) { return add(1, 2) != 3; }\n"),
        ("CMakeLists.txt", cmake),
        ("Makefile", "test:\n\tsh check.sh\n"),
    ];
    Run::start(World::with_files(&files), "cmake", ".").tells_apart(source, SUMS);
}

const KOTLIN_VERSION: &str = "2.0.21";
const POM: &str = "<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>sums</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>org.jetbrains.kotlin</groupId><artifactId>kotlin-test-junit</artifactId>
    <version>KOTLIN</version>
  </dependency></dependencies>
  <build>
    <sourceDirectory>src/main/kotlin</sourceDirectory>
    <testSourceDirectory>src/test/kotlin</testSourceDirectory>
    <plugins>
      <plugin>
        <groupId>org.jetbrains.kotlin</groupId><artifactId>kotlin-maven-plugin</artifactId>
        <version>KOTLIN</version>
        <executions>
          <execution><goals><goal>compile</goal><goal>test-compile</goal></goals></execution>
        </executions>
      </plugin>
      <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
      <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
      <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin>
    </plugins>
  </build>
</project>
";

/// A Maven repository with all that the project needs, fetched on first use.
fn maven_repository(files: &[(&str, &str)]) -> PathBuf {
    let fetched = tools().join(format!("maven-kotlin-{KOTLIN_VERSION}"));
    let _only_fetcher = Lock::wait(&tools().join("lock")).unwrap();
    if !fetched.exists() {
        let staging = tempfile::tempdir_in(tools()).unwrap();
        files.iter().for_each(|(file, text)| put(&staging.path().join(file), text));
        let maven = ["-B", "-q", "-Dmaven.repo.local=fetched", "test"];
        Said::of(Command::new("mvn").args(maven).current_dir(&staging)).exits(0);
        std::fs::rename(staging.path().join("fetched"), &fetched).unwrap();
    }
    fetched
}

fn mirror(repository: &Path) -> String {
    format!(
        "<settings><mirrors><mirror><id>local</id><mirrorOf>*</mirrorOf>
        <url>file://{}</url></mirror></mirrors></settings>",
        repository.display()
    )
}

#[test]
fn kotlin_with_maven() {
    let source = ("src/main/kotlin/Add.kt", "fun add(a: Int, b: Int) = a + b\n");
    let test = "import kotlin.test.*\n
class AddTest {\n    @Test fun adds() = assertEquals(3, add(1, 2))\n}\n";
    let pom = POM.replace("KOTLIN", KOTLIN_VERSION);
    let files = [source, ("pom.xml", &pom), ("src/test/kotlin/AddTest.kt", test)];
    let repository = maven_repository(&files);
    let mut world = World::with_files(&files);
    put(&world.dir.join("home/.m2/settings.xml"), &mirror(&repository));
    // The sandbox shows the folders that are on `PATH`.
    world.add_to_path(&repository);
    Run::start(world, "mvn", source.0).tells_apart(source, SUMS);
}

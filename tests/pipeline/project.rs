//! A user's folder with the `shop` fixture, an experiment file and a store of its own.

use std::{
    collections::HashMap,
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use git2::{IndexAddOption, Repository, Signature};
use tempfile::TempDir;

pub const TILL: &str = "subjects: [{sources: shop/src, classes: [shop.Till]}]\n";
pub const IMPORTED: &str = "generators: {mine: {folder: suites}}\n";
/// A search that counts steps, so that a busy machine finds as much as an idle one.
pub const STEADY: &str =
    "{budget: 2m, options: {stopping_condition: MaxStatements, search_budget: 4000}}";
pub const SUITE: &str = include_str!("../fixtures/suites/TillTest.java");

pub type Row = HashMap<String, String>;

pub struct Project(TempDir);

pub struct Output {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Project {
    pub fn new(experiment: &str) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
        for file in files_under(&fixtures) {
            project.write(
                file.strip_prefix(&fixtures).unwrap(),
                fs::read(&file).unwrap(),
            );
        }
        project.write("e.yaml", experiment);
        // Downloads are shared between tests and runs. The store is not, so every check really
        // runs.
        let tools = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tools");
        fs::create_dir_all(&tools).unwrap();
        fs::create_dir(project.path("home")).unwrap();
        std::os::unix::fs::symlink(tools, project.path("home/tools")).unwrap();
        project
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// A file of a record's suite.
    pub fn suite_file(&self, record: &Row, name: &str) -> String {
        self.read(&format!("results/e/suites/{}/{name}", record["cell"]))
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_suitelab"));
        command
            .args(arguments.split(' '))
            .current_dir(self.0.path())
            .env("SUITELAB_HOME", self.path("home"));
        command
            .env_remove("OPENAI_API_KEY")
            .env_remove("MISTRAL_API_KEY")
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn suitelab(&self, arguments: &str) -> Output {
        Output::of(&mut self.command(arguments))
    }

    pub fn suitelab_in(&self, folder: &str, arguments: &str) -> Output {
        Output::of(self.command(arguments).current_dir(self.path(folder)))
    }

    /// Makes the folder a repository if it is none, and commits all that it holds.
    pub fn commit(&self, folder: &str) {
        commit(&Repository::init(self.path(folder)).unwrap(), "Ann");
    }

    /// Runs the experiment, which must end with no cell pending, and returns its records.
    pub fn run(&self) -> Vec<Row> {
        self.suitelab("run e.yaml").expect(0);
        self.rows("records.csv")
    }

    /// Compiles the `shop` fixture, and returns its class path.
    pub fn shop_classes(&self) -> String {
        self.classes_of("shop/src", "shop.Till")
    }

    /// Compiles a folder of sources, and returns its class path.
    pub fn classes_of(&self, sources: &str, class: &str) -> String {
        let subjects = format!("subjects: [{{sources: {sources}, classes: [{class}]}}]");
        self.write(
            "build.yaml",
            format!("{subjects}\ngenerators: {{none: {{folder: shop}}}}"),
        );
        self.suitelab("run build.yaml").expect(0);
        self.compiled()
    }

    /// Fetches an artifact that holds this class, and returns its class path.
    pub fn maven_class_path(&self, coordinates: &str, class: &str) -> String {
        let subjects = format!("subjects: [{{maven: '{coordinates}', classes: [{class}]}}]");
        self.write(
            "fetch.yaml",
            format!("{subjects}\ngenerators: {{none: {{folder: shop}}}}"),
        );
        self.suitelab("run fetch.yaml").expect(0);
        let files = files_under(&self.path("home/store"));
        let names = files.iter().map(|file| file.display().to_string());
        let jars = names.filter(|name| name.ends_with(".jar") && !name.ends_with("-sources.jar"));
        Vec::from_iter(jars).join(":")
    }

    /// The folder of the one project that was compiled.
    pub fn compiled(&self) -> String {
        let built = fs::read_dir(self.path("home/store/compiled"))
            .unwrap()
            .flatten()
            .map(|entry| entry.path());
        built
            .filter(|path| path.is_dir())
            .map(|path| path.display().to_string())
            .next()
            .unwrap()
    }

    pub fn rows(&self, file: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path("results/e").join(file))
            .unwrap()
            .deserialize()
            .map(Result::unwrap)
            .collect()
    }

    /// Whether any file under the folder holds the text.
    pub fn holds(&self, folder: &str, text: &str) -> bool {
        !self.files_with(folder, text).is_empty()
    }

    /// The same, without the logs and prompts that the report's page loads.
    pub fn publishes(&self, folder: &str, text: &str) -> bool {
        self.files_with(folder, text)
            .iter()
            .any(|file| !file.ends_with("details.js"))
    }

    fn files_with(&self, folder: &str, text: &str) -> Vec<PathBuf> {
        let files = files_under(&self.path(folder)).into_iter();
        files
            .filter(|file| String::from_utf8_lossy(&fs::read(file).unwrap()).contains(text))
            .collect()
    }

    /// The ids of live processes that work for this project and have `word` in their command line.
    pub fn processes(&self, word: &str) -> Vec<i32> {
        let ours = |entry: fs::DirEntry| {
            let command =
                String::from_utf8_lossy(&fs::read(entry.path().join("cmdline")).ok()?).into_owned();
            let is_ours = fs::read_link(entry.path().join("cwd"))
                .ok()?
                .starts_with(self.path("home"));
            entry
                .file_name()
                .to_str()?
                .parse()
                .ok()
                .filter(|_| is_ours && command.contains(word))
        };
        fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter_map(ours)
            .collect()
    }
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    pub fn rows(&self) -> Vec<Row> {
        csv::Reader::from_reader(self.out.as_bytes())
            .deserialize()
            .map(Result::unwrap)
            .collect()
    }

    #[track_caller]
    pub fn expect(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}\n{}", self.out, self.err);
        self
    }
}

/// The values of some columns, joined by spaces, with `-` for an empty one.
pub fn values(row: &Row, columns: &str) -> String {
    columns
        .split(' ')
        .map(|column| {
            if row[column].is_empty() {
                "-"
            } else {
                &row[column]
            }
        })
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn column(rows: &[Row], columns: &str) -> Vec<String> {
    rows.iter().map(|row| values(row, columns)).collect()
}

/// A suite for `shop.Till` with these members.
pub fn suite_with(members: &str) -> String {
    format!(
        "package shop;\nimport static org.junit.Assert.*;\nimport org.junit.*;\n@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)\npublic class TillTest {{\n{members}\n}}\n"
    )
}

#[track_caller]
pub fn wait_for<T>(what: &str, seconds: u64, mut find: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        match find() {
            Some(found) => return found,
            None if started.elapsed().as_secs() > seconds => panic!("waited in vain for {what}"),
            None => std::thread::sleep(Duration::from_millis(20)),
        }
    }
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| entry.into_path())
        .collect()
}

/// Commits every file, and returns the commit's id.
pub fn commit(repository: &Repository, author: &str) -> String {
    let mut index = repository.index().unwrap();
    index.add_all(["*"], IndexAddOption::DEFAULT, None).unwrap();
    let tree = repository.find_tree(index.write_tree().unwrap()).unwrap();
    let who = Signature::now(author, "someone@example.org").unwrap();
    let parent = repository
        .head()
        .ok()
        .map(|head| head.peel_to_commit().unwrap());
    repository
        .commit(
            Some("HEAD"),
            &who,
            &who,
            "change",
            &tree,
            &parent.iter().collect::<Vec<_>>(),
        )
        .unwrap()
        .to_string()
}

/// A zip file or a jar.
pub fn archive(top: &str, files: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(
            format!("{top}{name}"),
            zip::write::SimpleFileOptions::default(),
        )
        .unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

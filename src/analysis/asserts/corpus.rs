//! Test-assert pairs in ATLAS's format: two files of tokens, whose lines belong together.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::tokens::PLACEHOLDER;
use crate::base::store::{OutputFile, files};

const INPUTS: &str = "testMethods.txt";
const TARGETS: &str = "assertLines.txt";
/// ATLAS's own training inputs take 140 MB.
const MAX_BYTES: u64 = 1 << 30;
/// The paper allows a test 1,000 tokens, and puts no limit on its focal method.
pub const MAX_TOKENS: usize = 20_000;
// Their UTF-8 bytes, as Latin-1 reads them.
const BYTE_ORDER_MARK: &str = "\u{ef}\u{bb}\u{bf}";
const NO_BREAK_SPACE: &str = "\u{c2}\u{a0}";

/// Tokens with one space between them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pair {
    /// A test with a placeholder, then its focal method.
    pub input: String,
    pub target: String,
}

pub fn read(folder: &Path) -> Result<Vec<Pair>> {
    let input_file = find(folder, INPUTS)?;
    let target_file = find(folder, TARGETS)?;
    let inputs = lines(&input_file)?;
    let targets = lines(&target_file)?;
    if let Some(at) = inputs
        .iter()
        .position(|line| !line.is_empty() && !line.contains(PLACEHOLDER))
    {
        anyhow::bail!(
            "{}:{}: there is no {PLACEHOLDER}\nhint: each line is one test, with that token in its assertion's place",
            input_file.display(),
            at + 1
        );
    }
    let is_half = |(input, target): (&String, &String)| input.is_empty() != target.is_empty();
    if inputs.len() == targets.len()
        && let Some(at) = inputs.iter().zip(&targets).position(is_half)
    {
        anyhow::bail!(
            "{}: line {} is empty in only one of {INPUTS} and {TARGETS}\nhint: fill it in, or remove it from both",
            folder.display(),
            at + 1
        );
    }
    let [inputs, targets] =
        [inputs, targets].map(|all| Vec::from_iter(all.into_iter().filter(|it| !it.is_empty())));
    ensure!(
        inputs.len() == targets.len(),
        "{} has {} tests and {} assertions\nhint: each line of {INPUTS} needs its line in {TARGETS}, with no title above",
        folder.display(),
        inputs.len(),
        targets.len()
    );
    ensure!(
        !inputs.is_empty(),
        "{} holds no pairs\nhint: `suitelab asserts mine` writes some",
        folder.display()
    );
    Ok(inputs
        .into_iter()
        .zip(targets)
        .map(|(input, target)| Pair { input, target })
        .collect())
}

/// Another tool's answers, a line for each pair. An empty line is no answer.
pub fn read_predictions(file: &Path, pairs: usize) -> Result<Vec<String>> {
    let mut all = lines(file)?;
    let length = all.len();
    all.retain(|line| length <= pairs || !line.is_empty());
    ensure!(
        all.len() == pairs,
        "{} has {} predictions for {pairs} tests\nhint: write one line for each test, in their order",
        file.display(),
        all.len()
    );
    Ok(all)
}

/// The lines must be ASCII, which reads the same in ATLAS's Latin-1 and in UTF-8.
pub fn files_of(folder: &str, pairs: &[Pair]) -> [OutputFile; 2] {
    let lines = |line: fn(&Pair) -> &str| {
        pairs
            .iter()
            .flat_map(|pair| [line(pair), "\n"])
            .collect::<String>()
            .into()
    };
    [
        (format!("{folder}/{INPUTS}"), lines(|pair| &pair.input)),
        (format!("{folder}/{TARGETS}"), lines(|pair| &pair.target)),
    ]
}

/// In Latin-1, as they were read.
pub fn predictions_file(predictions: &[String]) -> Vec<u8> {
    let text = predictions
        .iter()
        .flat_map(|line| line.chars().chain(['\n']));
    text.map(|c| u8::try_from(c).unwrap_or(b'?')).collect()
}

pub fn digest(pairs: &[Pair]) -> String {
    files::digest(
        pairs
            .iter()
            .flat_map(|pair| [&pair.input, "\n", &pair.target, "\n"])
            .collect::<String>(),
    )
}

/// Deals whole groups out to parts, in a seeded order, so that the parts' sizes come near their
/// shares.
pub fn split<T>(mut groups: Vec<Vec<T>>, shares: &[u32], seed: u64) -> Vec<Vec<T>> {
    fastrand::Rng::with_seed(seed).shuffle(&mut groups);
    let mut parts: Vec<Vec<T>> = shares.iter().map(|_| Vec::new()).collect();
    for group in groups {
        let filled = |at: usize| parts[at].len() as f64 / f64::from(shares[at]);
        let open = (0..shares.len()).filter(|&at| shares[at] > 0);
        let emptiest = open
            .min_by(|&a, &b| filled(a).total_cmp(&filled(b)))
            .unwrap_or(0);
        parts[emptiest].extend(group);
    }
    parts
}

/// The pairs to learn from, and a twentieth to validate on.
pub fn hold_out(pairs: &[Pair], seed: u64) -> (Vec<Pair>, Vec<Pair>) {
    let mut parts = split(
        pairs.iter().map(|pair| vec![pair.clone()]).collect(),
        &[19, 1],
        seed,
    );
    (parts.remove(0), parts.remove(0))
}

fn find(folder: &Path, name: &str) -> Result<PathBuf> {
    let entries =
        std::fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let is_it = |path: &PathBuf| {
        let own = path.file_name().unwrap_or_default().to_string_lossy();
        own.trim_end_matches(".gz").eq_ignore_ascii_case(name)
    };
    let found = entries
        .flatten()
        .map(|entry| entry.path())
        .filter(is_it)
        .min();
    found.with_context(|| {
        format!(
            "{} has no {name}\nhint: name a folder with {INPUTS} and {TARGETS}, plain or gzipped",
            folder.display()
        )
    })
}

fn lines(path: &Path) -> Result<Vec<String>> {
    let mut bytes = Vec::new();
    let is_packed = path.extension().is_some_and(|ending| ending == "gz");
    let read = File::open(path).and_then(|file| {
        if is_packed {
            flate2::read::MultiGzDecoder::new(file)
                .take(MAX_BYTES + 1)
                .read_to_end(&mut bytes)
        } else {
            file.take(MAX_BYTES + 1).read_to_end(&mut bytes)
        }
    });
    read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "{} is larger than the limit of 1 GiB",
        path.display()
    );
    // UTF-16 shows its zero bytes at once. Further on, ATLAS's own tests have some in literals.
    ensure!(
        !bytes.iter().take(8).any(|&byte| byte == 0),
        "{} is UTF-16, or no text\nhint: save it as UTF-8 or ISO-8859-1",
        path.display()
    );
    // ATLAS's files are Latin-1. Tokens are only compared, so UTF-8 may stand as its bytes too.
    let text = encoding_rs::mem::decode_latin1(&bytes);
    let mut lines = Vec::new();
    for line in text
        .trim_start_matches(BYTE_ORDER_MARK)
        .replace("\r\n", "\n")
        .split_terminator(['\n', '\r'])
    {
        let line = line.replace(NO_BREAK_SPACE, " ");
        let tokens: Vec<_> = line.split_ascii_whitespace().collect();
        ensure!(
            tokens.len() <= MAX_TOKENS,
            "{}:{}: the line is longer than the limit of {MAX_TOKENS} tokens\nhint: remove that pair",
            path.display(),
            lines.len() + 1
        );
        lines.push(tokens.join(" "));
    }
    Ok(lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_from(inputs: &str, targets: &str) -> Result<Vec<Pair>> {
        let folder = tempfile::tempdir().unwrap();
        files::write(
            &folder.path().join(INPUTS),
            inputs.replace('_', PLACEHOLDER),
        )
        .unwrap();
        files::write(&folder.path().join(TARGETS), targets).unwrap();
        read(folder.path())
    }

    #[test]
    fn how_a_file_was_saved_changes_nothing() {
        let clean = read_from("a _\nb _\n", "x ( )\ny ( )\n").unwrap();
        assert_eq!(
            read_from("\u{feff}a\t_ \r\n\r\nb _\r\n\r\n", "x  ( )\r\ny ( )").unwrap(),
            clean
        );
        assert_eq!(read_from("a _\rb _\r", "x\u{a0}( )\ry ( )").unwrap(), clean);
    }

    #[test]
    fn utf_16_is_refused_and_a_zero_byte_in_a_literal_is_not() {
        let error = read_from("a\0 \0_\0", "x\0").unwrap_err().to_string();
        assert!(error.contains("is UTF-16"), "{error}");
        assert_eq!(read_from("_ '\0'\n", "x\n").unwrap().len(), 1);
    }

    #[test]
    fn lines_that_may_not_belong_together_are_refused() {
        let error = |inputs, targets| read_from(inputs, targets).unwrap_err().to_string();
        assert!(error("a _\nb _\n", "x\n").contains("2 tests and 1 assertions"));
        assert!(error("a _\n\nb _\n", "\nx\ny\n").contains("line 1 is empty in only one"));
        assert!(error("Tests\na _\n", "Asserts\nx\n").contains("testMethods.txt:1: there is no"));
    }

    #[test]
    fn a_split_keeps_groups_whole_and_follows_its_seed() {
        let groups = || (0..100).map(|group| vec![group; 2]).collect::<Vec<_>>();
        let parts = split(groups(), &[80, 0, 20], 1);
        assert_eq!(parts.iter().map(Vec::len).collect::<Vec<_>>(), [160, 0, 40]);
        assert!(parts[2].iter().all(|group| !parts[0].contains(group)));
        assert!(
            parts == split(groups(), &[80, 0, 20], 1) && parts != split(groups(), &[80, 0, 20], 2)
        );
    }
}

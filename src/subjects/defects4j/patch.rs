//! Applies Defects4J's unified diffs, which libgit2 refuses where lines have moved or end
//! differently.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};

use crate::base::text::Encoding;

pub type Files = BTreeMap<String, Vec<u8>>;

struct Hunk<'a> {
    /// The index of its first line in the old file.
    start: usize,
    old: Vec<&'a str>,
    new: Vec<&'a str>,
}

/// One revision may have files in UTF-8 and others in ISO-8859-1, which Defects4J converts.
pub fn text_of(bytes: &[u8]) -> String {
    let decoded = Encoding::default().decode(bytes);
    let decoded = decoded.or_else(|_| Encoding::latin_1().decode(bytes));
    decoded.unwrap_or_else(|_| String::from_utf8_lossy(bytes).into_owned())
}

/// Changes the files under these folders, and passes over the rest of the diff. If a change does not
/// fit, none is made.
pub fn apply(diff: &str, files: &mut Files, under: &[String]) -> Result<()> {
    let mut changes = Vec::new();
    let mut lines = diff.lines().peekable();
    while let Some(line) = lines.next() {
        let Some(old) = line.strip_prefix("--- ") else {
            continue;
        };
        let Some(new) = lines.next_if(|line| line.starts_with("+++ ")) else {
            continue;
        };
        let (old, new, mut hunks) = (path_in(old), path_in(&new[4..]), Vec::new());
        while let Some(header) = lines.next_if(|line| line.starts_with("@@ ")) {
            hunks.push(read_hunk(header, &mut lines)?);
        }
        let Some(path) = new
            .or(old)
            .filter(|path| under.iter().any(|it| is_under(path, it)))
        else {
            continue;
        };
        let before = old
            .map(|old| {
                files
                    .get(old)
                    .map(|bytes| text_of(bytes))
                    .with_context(|| format!("there is no {old}"))
            })
            .transpose()?;
        let after =
            patched(&before.unwrap_or_default(), &hunks).with_context(|| path.to_owned())?;
        changes.push((old, new, after));
    }
    for (old, new, text) in changes {
        old.and_then(|old| files.remove(old));
        files.extend(new.map(|new| (new.to_owned(), text.into_bytes())));
    }
    Ok(())
}

fn is_under(path: &str, folder: &str) -> bool {
    let within = std::path::Path::new(path).strip_prefix(folder);
    within.is_ok_and(|within| within.file_name().is_some())
        && !path.split('/').any(|part| part == "..")
}

/// `None` for the side on which the file does not exist.
fn path_in(header: &str) -> Option<&str> {
    let path = header
        .split('\t')
        .next()
        .filter(|path| *path != "/dev/null")?
        .trim_end();
    Some(
        path.strip_prefix("a/")
            .or(path.strip_prefix("b/"))
            .unwrap_or(path),
    )
}

fn read_hunk<'a>(header: &str, lines: &mut impl Iterator<Item = &'a str>) -> Result<Hunk<'a>> {
    let range = |word: usize| -> Option<(usize, usize)> {
        let text = header.split(' ').nth(word)?.get(1..)?;
        let (start, length) = text.split_once(',').unwrap_or((text, "1"));
        Some((start.parse().ok()?, length.parse().ok()?))
    };
    let ((start, old_length), (_, new_length)) = range(1)
        .zip(range(2))
        .with_context(|| format!("cannot read {header}"))?;
    let mut hunk = Hunk {
        start: start.saturating_sub(old_length.min(1)),
        old: Vec::new(),
        new: Vec::new(),
    };
    while hunk.old.len() < old_length || hunk.new.len() < new_length {
        match lines
            .next()
            .map(|line| line.split_at_checked(1).unwrap_or((" ", line)))
        {
            Some(("-", text)) => hunk.old.push(text),
            Some(("+", text)) => hunk.new.push(text),
            Some((" ", text)) => [&mut hunk.old, &mut hunk.new]
                .into_iter()
                .for_each(|side| side.push(text)),
            Some(("\\", _)) => {}
            _ => bail!("the hunk {header} is cut short"),
        }
    }
    Ok(hunk)
}

/// Each hunk must match whole, at the nearest place to the one that it names.
fn patched(text: &str, hunks: &[Hunk]) -> Result<String> {
    let lines = text.lines().collect::<Vec<_>>();
    let mut result = Vec::new();
    let mut copied = 0;
    for hunk in hunks {
        let places = (copied..=lines.len()).filter(|&at| lines[at..].starts_with(&hunk.old));
        let at = places.min_by_key(|at| at.abs_diff(hunk.start));
        let at =
            at.with_context(|| format!("the change at line {} does not fit", hunk.start + 1))?;
        result.extend(lines[copied..at].iter().chain(&hunk.new).copied());
        copied = at + hunk.old.len();
    }
    Ok(result
        .iter()
        .chain(&lines[copied..])
        .flat_map(|line| [line, "\n"])
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn applied(diff: &str) -> Result<Files> {
        let mut files = Files::from([
            ("src/A".into(), "0\r\n1\r\n-- 2\r\n3\r\n".into()),
            ("src/B".into(), "b\n".into()),
        ]);
        apply(diff, &mut files, &["src".into()]).map(|()| files)
    }

    #[test]
    fn files_are_changed_added_and_deleted_and_others_passed_over() {
        let diff = "--- a/src/A\n+++ b/src/A\n@@ -1,3 +1,3 @@\n 1\n--- 2\n+two\n 3\n\
                    --- a/src/B\n+++ /dev/null\n@@ -1 +0,0 @@\n-b\n\
                    --- /dev/null\n+++ b/src/C\n@@ -0,0 +1 @@\n+c\n\\ No newline at end of file\n\
                    --- a/test/D\n+++ b/test/D\n@@ -1 +1 @@\n-d\n+e\n";
        let expected = Files::from([
            ("src/A".into(), "0\n1\ntwo\n3\n".into()),
            ("src/C".into(), "c\n".into()),
        ]);
        assert_eq!(applied(diff).unwrap(), expected);
    }

    #[test]
    fn a_damaged_diff_touches_no_file_that_it_does_not_name() {
        for diff in crate::base::fuzz::damaged(
            "--- a/src/A\n+++ b/src/A\n@@ -1,3 +1,3 @@\n 1\n--- 2\n+two\n 3\n",
        ) {
            let Ok(files) = applied(&diff) else { continue };
            assert!(
                files["src/B"] == b"b\n" && files.keys().all(|path| path.starts_with("src/")),
                "{diff:?}"
            );
        }
    }

    #[test]
    fn a_change_that_does_not_fit_is_never_guessed() {
        let error = applied("--- a/src/A\n+++ b/src/A\n@@ -2,2 +2,1 @@\n 1\n-other\n").unwrap_err();
        assert_eq!(
            format!("{error:#}"),
            "src/A: the change at line 2 does not fit"
        );
    }
}

//! The Java files in an archive of tests, such as those that Defects4J's `gen_tests` writes.
//!
//! Nothing is unpacked to disk, so an entry's path can do no harm.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, Result, ensure};

use crate::{
    base::text::Encoding,
    java::{self, symbols::Container},
    services::jvm::check::JavaFile,
};

const ENDINGS: [&str; 4] = [".tar.bz2", ".tar.gz", ".tgz", ".zip"];
const MOST_MEGABYTES: u64 = 256;

pub fn is_archive(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// In the order of their paths.
pub fn java_files(path: &Path, encoding: &Encoding) -> Result<Vec<JavaFile>> {
    let mut entries =
        read_entries(path).with_context(|| format!("cannot read {}", path.display()))?;
    entries.sort();
    let decode = |(entry, bytes): (String, Vec<u8>)| {
        let text = encoding.text_of(&bytes, java::MAX_BYTES);
        Ok(JavaFile {
            name: entry
                .rsplit(['/', '\\'])
                .next()
                .unwrap_or_default()
                .to_owned(),
            text: text.with_context(|| format!("cannot read {entry} in {}", path.display()))?,
        })
    };
    entries.into_iter().map(decode).collect()
}

fn read_entries(path: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    if ending == "zip" {
        return read_zip(path);
    }
    let file = File::open(path)?;
    if ending == "bz2" {
        read_tar(bzip2::read::MultiBzDecoder::new(file))
    } else {
        read_tar(flate2::read::MultiGzDecoder::new(file))
    }
}

fn read_zip(path: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    let mut archive = Container::open(path)?;
    let mut entries = Vec::new();
    let mut total = 0;
    for name in archive
        .file_names()?
        .into_iter()
        .filter(|name| is_source(name))
    {
        let bytes = archive.read(&name)?.unwrap_or_default();
        total += bytes.len() as u64;
        require_small(total)?;
        entries.push((name, bytes));
    }
    Ok(entries)
}

fn read_tar(unpacked: impl Read) -> Result<Vec<(String, Vec<u8>)>> {
    let mut entries = Vec::new();
    let mut total: u64 = 0;
    for entry in tar::Archive::new(unpacked).entries()? {
        let mut entry = entry?;
        total = total.saturating_add(entry.size());
        require_small(total)?;
        let name = entry.path()?.to_string_lossy().into_owned();
        if is_source(&name) && entry.header().entry_type().is_file() {
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes)?;
            entries.push((name, bytes));
        }
    }
    Ok(entries)
}

/// macOS adds a hidden file of its own beside each.
fn is_source(entry: &str) -> bool {
    entry.ends_with(".java")
        && !entry
            .rsplit('/')
            .next()
            .unwrap_or_default()
            .starts_with('.')
}

fn require_small(bytes: u64) -> Result<()> {
    ensure!(
        bytes <= MOST_MEGABYTES << 20,
        "it unpacks to more than the limit of {MOST_MEGABYTES} MB\nhint: unpack it, and name the files that you want"
    );
    Ok(())
}

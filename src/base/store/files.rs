//! Atomic writes, locks and content hashes.

use std::{
    fs::{self, File, Permissions},
    io::{self, Read, Write},
    os::{
        fd::AsRawFd,
        unix::fs::{MetadataExt, PermissionsExt, fchown},
    },
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result};
use rustix::fs::{AtFlags, CWD, Mode, OFlags};
use sha2::{Digest, Sha256};
use tempfile::TempPath;
use walkdir::WalkDir;

/// Replaces the file in one step, so that a reader never sees half of it. A link stays a link, and
/// a mode stays.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    replace(path, bytes.as_ref(), false)
}

/// As [`write`], and on the disk before it returns.
pub fn write_synced(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    replace(path, bytes.as_ref(), true)
}

fn replace(path: &Path, bytes: &[u8], sync: bool) -> Result<()> {
    let attempt = || -> std::io::Result<()> {
        let earlier = path.metadata().ok();
        let path = &if earlier.is_some() {
            path.canonicalize()?
        } else {
            path.to_owned()
        };
        let folder = create_parent(path)?;
        let fill = |mut file: &File| {
            if let Some(earlier) = &earlier {
                // Only root may give a file away, and only root would otherwise take it from its owner.
                let _ = fchown(file, Some(earlier.uid()), Some(earlier.gid()));
                file.set_permissions(earlier.permissions())?;
            }
            file.write_all(bytes)?;
            if sync { file.sync_all() } else { Ok(()) }
        };
        filled_in(folder, fill)?.persist(path)?;
        if sync {
            File::open(folder)?.sync_all()
        } else {
            Ok(())
        }
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// A new file that gets its name only once it is whole, so that a kill leaves nothing behind. Some file
/// systems, such as NFS, have no files without a name.
fn filled_in(folder: &Path, fill: impl Fn(&File) -> io::Result<()>) -> io::Result<TempPath> {
    let mut names = tempfile::Builder::new();
    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let Ok(unnamed) = rustix::fs::open(folder, flags, Mode::from(0o666)) else {
        let file = names
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        fill(file.as_file())?;
        return Ok(file.into_temp_path());
    };
    let file = File::from(unnamed);
    fill(&file)?;
    let own = format!("/proc/self/fd/{}", file.as_raw_fd());
    let link = |name: &Path| {
        Ok(rustix::fs::linkat(
            CWD,
            &own,
            CWD,
            name,
            AtFlags::SYMLINK_FOLLOW,
        )?)
    };
    Ok(names.make_in(folder, link)?.into_temp_path())
}

/// Fills a folder under another name and renames it. The caller holds a lock on it.
pub fn build_folder(folder: &Path, build: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let partial = folder.with_added_extension("partial");
    remove_folder(&partial)?;
    fs::create_dir_all(&partial).with_context(|| format!("cannot create {}", partial.display()))?;
    build(&partial).inspect_err(|_| drop(fs::remove_dir_all(&partial)))?;
    remove_folder(folder)?;
    fs::rename(&partial, folder).with_context(|| format!("cannot create {}", folder.display()))
}

/// Gives a file of the store a second name there. [`write`] replaces one name and leaves the other.
pub fn link(file: &Path, name: &Path) -> Result<()> {
    let attempt = || {
        create_parent(name)?;
        // Some file systems have no links, and all have a limit to them.
        fs::hard_link(file, name).or_else(|_| fs::copy(file, name).map(drop))
    };
    attempt().with_context(|| format!("cannot write {}", name.display()))
}

pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    list(from)?
        .iter()
        .try_for_each(|file| write(&to.join(file.strip_prefix(from)?), fs::read(file)?))
}

/// A file that is not there is no error.
pub fn remove_file(file: &Path) -> Result<()> {
    match fs::remove_file(file) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", file.display())),
    }
}

/// The file that a path will name once its missing folders are made: absolute, and without links or
/// `..`.
pub fn resolved(path: &Path) -> Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    Ok(resolved)
}

/// The steps from one folder to another, so that both can be moved together.
pub fn relative(from: &Path, to: &Path) -> Result<Vec<String>> {
    let from = resolved(from)?;
    let to = resolved(to)?;
    let shared = from
        .components()
        .zip(to.components())
        .take_while(|(a, b)| a == b)
        .count();
    let steps = from
        .components()
        .skip(shared)
        .map(|_| Component::ParentDir)
        .chain(to.components().skip(shared));
    Ok(steps
        .map(|step| step.as_os_str().to_string_lossy().into_owned())
        .collect())
}

pub fn remove_folder(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)
            .with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    Ok(())
}

/// Waits for the lock, which lasts until the file is dropped or the process dies.
pub fn lock(path: &Path) -> Result<File> {
    let file = open_lock(path)?;
    file.lock()
        .with_context(|| format!("cannot lock {}", path.display()))?;
    Ok(file)
}

/// As [`lock`], for one of any number of names that share the file.
pub fn lock_part(path: &Path, name: &str) -> Result<File> {
    let file = open_lock(path)?;
    let offset = i64::from_str_radix(&digest(name)[..15], 16)?;
    // SAFETY: all zeroes is a valid `flock`.
    let empty: libc::flock = unsafe { std::mem::zeroed() };
    let part = libc::flock {
        l_type: libc::F_WRLCK as _,
        l_whence: libc::SEEK_SET as _,
        l_start: offset,
        l_len: 1,
        ..empty
    };
    // SAFETY: the file is open, and `part` outlives the call.
    match unsafe { libc::fcntl(file.as_raw_fd(), libc::F_OFD_SETLKW, &part) } {
        0 => Ok(file),
        _ => Err(std::io::Error::last_os_error())
            .with_context(|| format!("cannot lock {}", path.display())),
    }
}

pub fn open_lock(path: &Path) -> Result<File> {
    create_parent(path)
        .and_then(|_| {
            File::options()
                .read(true)
                .append(true)
                .create(true)
                .open(path)
        })
        .with_context(|| format!("cannot create {}", path.display()))
}

fn create_parent(path: &Path) -> std::io::Result<&Path> {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(".".as_ref());
    fs::create_dir_all(folder).map(|()| folder)
}

/// Every file under a folder, in a fixed order. A link to nothing, such as an editor's lock, is none.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        if entry.as_ref().is_err_and(is_link_to_nothing) {
            continue;
        }
        let entry = entry.with_context(|| format!("cannot list {}", folder.display()))?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

pub fn is_link_to_nothing(error: &walkdir::Error) -> bool {
    error.depth() > 0
        && error
            .path()
            .is_some_and(|path| path.is_symlink() && !path.exists())
}

/// Without the hidden copies and locks that editors and file managers leave.
pub fn list_java(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = list(folder)?;
    files.retain(|file| {
        file.extension()
            .is_some_and(|extension| extension == "java")
            && !file
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    });
    Ok(files)
}

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn digest_json(value: &serde_json::Value) -> String {
    let mut value = value.clone();
    value.sort_all_objects();
    digest(value.to_string())
}

/// The SHA-256 of a file, or a hash of a folder's relative names and contents.
pub fn digest_path(path: &Path) -> Result<String> {
    let mut hasher = Sha256::new();
    if path.is_dir() {
        for file in list(path)? {
            hasher.update(file.strip_prefix(path)?.as_os_str().as_encoded_bytes());
            hasher.update(digest_path(&file)?);
        }
    } else {
        let context = || format!("cannot read {}", path.display());
        let mut file = File::open(path).with_context(context)?;
        let mut buffer = vec![0; 1 << 16];
        while let read @ 1.. = file.read(&mut buffer).with_context(context)? {
            hasher.update(&buffer[..read]);
        }
    }
    Ok(hex::encode(hasher.finalize()))
}

/// The SHA-256 of a file with Unix line ends, which git may have changed in a clone.
pub fn digest_as_committed(file: &Path) -> Result<String> {
    let bytes = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let mut hasher = Sha256::new();
    let mut start = 0;
    for end in memchr::memmem::find_iter(&bytes, b"\r\n") {
        hasher.update(&bytes[start..end]);
        start = end + 1;
    }
    hasher.update(&bytes[start..]);
    Ok(hex::encode(hasher.finalize()))
}

pub fn digest_paths(paths: &[PathBuf]) -> Result<String> {
    Ok(digest(
        paths
            .iter()
            .map(|path| digest_path(path))
            .collect::<Result<String>>()?,
    ))
}

//! A small world for one job: its own users, network, processes and host name, and a root folder
//! that holds only what the job needs. What is absent cannot be read, listed or connected to.

use std::{
    collections::BTreeMap,
    ffi::CString,
    fs, io,
    net::UdpSocket,
    os::{fd::AsRawFd, unix::ffi::OsStrExt},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use rustix::process::{getegid, geteuid, pivot_root};

/// The new root is put together over this folder, which every system has and no job needs.
const NEW_ROOT: &str = "/sys";

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Write,
}

/// The caller's next child becomes the first process of its namespace, and takes all others with
/// it.
pub fn enter(host_name: &str) -> Result<()> {
    let user = geteuid().as_raw();
    let group = getegid().as_raw();
    unshare(
        libc::CLONE_NEWUSER
            | libc::CLONE_NEWNET
            | libc::CLONE_NEWPID
            | libc::CLONE_NEWUTS
            | libc::CLONE_NEWIPC,
    )?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    rustix::system::sethostname(host_name.as_bytes())?;
    raise_loopback()
}

/// Only for that first process, since a new /proc shows the namespace of whoever mounts it.
pub fn hide_all_but(readable: &[PathBuf], writable: &[&Path]) -> Result<()> {
    let root = Path::new(NEW_ROOT);
    unshare(libc::CLONE_NEWNS)?;
    mount("none", "/", "", libc::MS_REC | libc::MS_PRIVATE)?;
    mount("none", root, "tmpfs", libc::MS_NOSUID)?;
    fs::create_dir(root.join("etc"))?;
    fs::write(
        root.join("etc/hosts"),
        format!(
            "127.0.0.1 localhost {}\n",
            rustix::system::uname().nodename().to_string_lossy()
        ),
    )?;
    fs::create_dir(root.join("proc"))?;
    mount(
        "proc",
        root.join("proc"),
        "proc",
        libc::MS_NOSUID | libc::MS_NODEV | libc::MS_NOEXEC,
    )?;

    let mut writable_folders = Vec::new();
    for (path, access) in by_every_name(readable, writable) {
        let inside = root.join(path.strip_prefix("/")?);
        // A folder comes before what it holds, so the path may be there already.
        if access == Access::Write || !inside.exists() {
            bind(&path, &inside)
                .with_context(|| format!("cannot let the job use {}", path.display()))?;
        }
        if access == Access::Write && path.is_dir() {
            writable_folders.push(inside);
        }
    }
    set_read_only(root, true, libc::AT_RECURSIVE)?;
    for folder in writable_folders {
        set_read_only(&folder, false, 0)?;
    }

    std::env::set_current_dir(root)?;
    pivot_root(".", ".")?;
    // The old root now lies on top of the new one.
    // SAFETY: the path is a valid C string.
    checked(unsafe { libc::umount2(c".".as_ptr(), libc::MNT_DETACH) })?;
    drop_capabilities()
}

/// The paths that exist, as written and with their links resolved, since a JVM uses both.
fn by_every_name(readable: &[PathBuf], writable: &[&Path]) -> BTreeMap<PathBuf, Access> {
    let readable = readable.iter().map(|path| (path.as_path(), Access::Read));
    let writable = writable.iter().map(|&path| (path, Access::Write));
    let mut paths = BTreeMap::new();
    for (path, access) in readable.chain(writable) {
        if let Ok(resolved) = path.canonicalize() {
            paths.insert(resolved, access);
            paths.insert(path.to_owned(), access);
        }
    }
    paths
}

fn bind(outside: &Path, inside: &Path) -> Result<()> {
    if outside.is_dir() {
        fs::create_dir_all(inside)?;
    } else if !inside.exists() {
        fs::create_dir_all(inside.parent().context("a file has a folder")?)?;
        fs::File::create_new(inside)?;
    }
    mount(outside, inside, "", libc::MS_BIND | libc::MS_REC)
}

/// A user who is root outside would otherwise keep the right to undo these mounts.
fn drop_capabilities() -> Result<()> {
    let no_root = libc::SECBIT_NOROOT | libc::SECBIT_NOROOT_LOCKED;
    // SAFETY: this `prctl` takes no pointers.
    checked(unsafe { libc::prctl(libc::PR_SET_SECUREBITS, no_root as libc::c_ulong) })
}

/// EvoSuite's two JVMs talk over loopback, which starts down in a new namespace.
fn raise_loopback() -> Result<()> {
    let socket = UdpSocket::bind("0.0.0.0:0")?;
    // SAFETY: all zeroes is a valid `ifreq`, and it outlives the call that reads it.
    checked(unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = (libc::IFF_UP | libc::IFF_RUNNING) as _;
        libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request)
    })
}

fn unshare(namespaces: libc::c_int) -> Result<()> {
    // SAFETY: `unshare` takes no pointers, and the guard has one thread.
    checked(unsafe { libc::unshare(namespaces) })
}

fn mount(
    source: impl AsRef<Path>,
    target: impl AsRef<Path>,
    kind: &str,
    flags: libc::c_ulong,
) -> Result<()> {
    let source = c_string(source.as_ref())?;
    let target = c_string(target.as_ref())?;
    let kind = CString::new(kind)?;
    // SAFETY: the three strings outlive the call, and these mounts take no data.
    checked(unsafe {
        libc::mount(
            source.as_ptr(),
            target.as_ptr(),
            kind.as_ptr(),
            flags,
            std::ptr::null(),
        )
    })
}

fn set_read_only(mount_point: &Path, is_read_only: bool, flags: libc::c_int) -> Result<()> {
    let path = c_string(mount_point)?;
    let (attr_set, attr_clr) = if is_read_only {
        (libc::MOUNT_ATTR_RDONLY, 0)
    } else {
        (0, libc::MOUNT_ATTR_RDONLY)
    };
    let change = libc::mount_attr {
        attr_set,
        attr_clr,
        propagation: 0,
        userns_fd: 0,
    };
    let size = size_of_val(&change);
    // SAFETY: the path and the change outlive the call, which is told the change's size.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            flags,
            &change,
            size,
        )
    };
    checked(result as libc::c_int)
}

fn c_string(path: &Path) -> Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

fn checked(result: libc::c_int) -> Result<()> {
    if result < 0 {
        Err(io::Error::last_os_error().into())
    } else {
        Ok(())
    }
}

//! Keeps a job from changing a file's mode, owner, dates or attributes, which Landlock does not cover.
//!
//! A filter cannot read a path, so this holds for the job's own files too. It is used only where no
//! namespace hides the others.

use std::collections::BTreeMap;

use anyhow::Result;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// `fchmodat2`, `setxattrat`, `removexattrat` and `file_setattr`, which have one number everywhere.
const NEWER_CALLS: [i64; 4] = [452, 463, 466, 469];
const CALLS: &[i64] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    // Landlock covers it only from Linux 6.2 on.
    libc::SYS_truncate,
    // Its queue can do the same as the calls above.
    libc::SYS_io_uring_setup,
];
#[cfg(target_arch = "x86_64")]
const OLDER_CALLS: &[i64] = &[
    libc::SYS_chmod,
    libc::SYS_chown,
    libc::SYS_lchown,
    libc::SYS_utime,
    libc::SYS_utimes,
    libc::SYS_futimesat,
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER_CALLS: &[i64] = &[];
/// With this bit, a number names the same call in the x32 interface.
const X32: i64 = 0x4000_0000;
/// `FS_IOC_SETFLAGS` and `FS_IOC_FSSETXATTR`.
const REQUESTS: [u64; 2] = [0x4008_6602, 0x401c_5820];

pub(super) fn forbid_changes() -> Result<()> {
    let mut rules = BTreeMap::new();
    for call in [CALLS, OLDER_CALLS, &NEWER_CALLS].concat() {
        rules.extend([(call, Vec::new()), (call | X32, Vec::new())]);
    }
    let is_request = |request| {
        let condition =
            SeccompCondition::new(1, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, request)?;
        SeccompRule::new(vec![condition])
    };
    let requests = REQUESTS.into_iter().map(is_request);
    rules.insert(libc::SYS_ioctl, requests.collect::<Result<_, _>>()?);
    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    let machine = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refusal, machine)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

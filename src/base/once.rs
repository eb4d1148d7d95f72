//! A value that is computed when it is first wanted, by a computation that can fail.

use std::cell::OnceCell;

use anyhow::Result;

pub fn once<T>(cell: &OnceCell<T>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => compute().map(|value| cell.get_or_init(|| value)),
    }
}

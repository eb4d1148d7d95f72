//! The one owner of standard error, so that warnings never tear a progress bar.

use std::{
    collections::BTreeSet,
    io::Write,
    sync::{LazyLock, Mutex},
    time::Duration,
};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub fn note(message: impl AsRef<str>) {
    BARS.suspend(|| {
        // A closed or full standard error must not stop a run.
        let _ = writeln!(std::io::stderr(), "{}", printable(message.as_ref()));
    });
}

/// For what holds of many files or cells alike.
pub fn note_once(message: String) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if SAID.lock().unwrap().insert(message.clone()) {
        note(message);
    }
}

pub fn warn(message: impl AsRef<str>) {
    note(format!("warning: {}", message.as_ref()));
}

/// Text from models and subjects may hold escape sequences, which a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', " ")
}

pub fn counter(label: &str, total: usize) -> ProgressBar {
    if BARS.is_hidden() {
        note(format!("{label}: {total}"));
    }
    let template = "{msg:18} [{bar:30}] {pos}/{len}, {eta} left";
    add(ProgressBar::new(total as u64), template, label)
}

pub fn download(label: &str, bytes: Option<u64>) -> ProgressBar {
    match bytes {
        Some(bytes) => add(
            ProgressBar::new(bytes),
            "{msg} [{bar:30}] {bytes}/{total_bytes}, {eta} left",
            label,
        ),
        None => add(ProgressBar::no_length(), "{msg} {bytes}", label),
    }
}

/// Shows that something of unknown length is under way. Logs get one line instead.
pub fn spinner(label: &str) -> ProgressBar {
    if BARS.is_hidden() {
        note(label);
    }
    add(
        ProgressBar::new_spinner(),
        "{spinner} {msg} ({elapsed})",
        label,
    )
}

fn add(bar: ProgressBar, template: &str, label: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates above are valid");
    let bar = BARS.add(
        bar.with_style(style.progress_chars("=> "))
            .with_message(label.to_owned()),
    );
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

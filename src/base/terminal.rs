//! The one owner of standard error, so that warnings never tear a progress bar.

use std::{
    collections::BTreeSet,
    io::Write,
    sync::{LazyLock, Mutex},
    time::{Duration, Instant},
};

use indicatif::{HumanDuration, MultiProgress, ProgressBar, ProgressStyle};

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Quicker work shows no bar.
const QUIET_START: Duration = Duration::from_secs(2);
/// How often long work writes a line, where standard error is no terminal.
const LINE_EVERY: Duration = Duration::from_secs(15);

/// When the last line was written, and what the work has last said of itself.
static LATEST: LazyLock<Mutex<(Instant, String)>> =
    LazyLock::new(|| Mutex::new((Instant::now(), "working".into())));

/// From now on a log gets a line whenever it has had none for a while.
pub fn never_go_silent() {
    let started = Instant::now();
    let watch = move || {
        loop {
            let (written, doing) = LATEST.lock().unwrap().clone();
            match (2 * LINE_EVERY).checked_sub(written.elapsed()) {
                Some(rest) => std::thread::sleep(rest),
                None => note(format!("after {} s: {doing}", started.elapsed().as_secs())),
            }
        }
    };
    if BARS.is_hidden() {
        std::thread::spawn(watch);
    }
}

pub fn note(message: impl AsRef<str>) {
    LATEST.lock().unwrap().0 = Instant::now();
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

/// How far some work has come. Once it has taken a while it shows a bar, or writes lines to a log.
pub struct Counter {
    bar: ProgressBar,
    /// When it next shows itself. `None` once the bar is up, which then draws itself.
    due: Mutex<Option<Instant>>,
}

/// For one of a command's main stages, which is announced at once.
pub fn counter(label: &str, total: usize) -> Counter {
    let counter = quiet_counter(label, total);
    if BARS.is_hidden() {
        note(format!("{label}: {total}"));
    } else {
        counter.show(&mut counter.due.lock().unwrap());
    }
    counter
}

/// For work that is often over at once.
pub fn quiet_counter(label: &str, total: usize) -> Counter {
    LATEST.lock().unwrap().1 = label.to_owned();
    let bar = ProgressBar::hidden().with_message(label.to_owned());
    bar.set_length(total as u64);
    let wait = if BARS.is_hidden() {
        LINE_EVERY
    } else {
        QUIET_START
    };
    Counter {
        bar,
        due: Mutex::new(Some(Instant::now() + wait)),
    }
}

impl Counter {
    pub fn inc(&self, steps: u64) {
        self.bar.inc(steps);
        let mut due = self.due.lock().unwrap();
        if due.is_some_and(|due| Instant::now() >= due) {
            self.show(&mut due);
        }
    }

    pub fn set_position(&self, position: u64) {
        self.inc(position.saturating_sub(self.bar.position()));
    }

    pub fn set_message(&self, message: String) {
        self.bar.set_message(message);
    }

    fn show(&self, due: &mut Option<Instant>) {
        let bar = &self.bar;
        if BARS.is_hidden() {
            let total = bar.length().unwrap_or_default();
            // The bar's own estimate follows the latest steps, and one slow step makes it weeks.
            let each = bar.elapsed().div_f64(bar.position().max(1) as f64);
            let left = HumanDuration(each.mul_f64(total.saturating_sub(bar.position()) as f64));
            note(format!(
                "{}: {} of {total}, about {left} left",
                bar.message(),
                bar.position()
            ));
            *due = Some(Instant::now() + LINE_EVERY);
        } else {
            add(
                bar.clone(),
                "{msg:18} [{bar:30}] {pos}/{len}, {eta} left",
                &bar.message(),
            );
            *due = None;
        }
    }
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
    quiet_spinner(label)
}

/// For a wait that is mostly over at once. A log hears of it only if it lasts.
pub fn quiet_spinner(label: &str) -> ProgressBar {
    LATEST.lock().unwrap().1 = label.to_owned();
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

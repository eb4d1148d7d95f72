//! Sleepy Test: waiting on the clock makes a test slow at best and flaky at worst.
//! tsDetect knows only `Thread.sleep`, written just so.

use super::{Finding, View};

pub fn check(view: &View) -> Vec<Finding> {
    let is_imported = view
        .suite
        .source
        .imports()
        .any(|import| import.text().contains("java.lang.Thread."));
    view.flag_calls(|call| {
        call.name() == "sleep"
            && match call.receiver_text() {
                "Thread" => true,
                _ if view.as_tsdetect => false,
                "" => is_imported,
                "java.lang.Thread" | "Thread.currentThread()" => true,
                unit => unit.contains("TimeUnit.") || unit.ends_with("SECONDS"),
            }
    })
}

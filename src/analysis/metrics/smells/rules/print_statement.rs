//! Print Statement: nobody reads what an automated test prints.
//! tsDetect misses `System.err`.

use super::{Finding, View};

pub fn check(view: &View) -> Vec<Finding> {
    view.flag_calls(|call| {
        let is_console = match call.receiver_text() {
            "System.out" => true,
            "System.err" | "java.lang.System.out" | "java.lang.System.err" => !view.as_tsdetect,
            _ => false,
        };
        is_console && matches!(call.name(), "print" | "println" | "printf" | "write")
    })
}

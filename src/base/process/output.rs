//! Reads what a child prints: keeps its start and end, and notes when it reaches a milestone.

use std::{
    collections::VecDeque,
    fs,
    io::{BufRead, BufReader, Read},
    time::Instant,
};

/// Of a child's output, this much is kept from the start and as much from the end.
const KEPT_BYTES: usize = 32 * 1024;
/// A longer line is read in pieces.
const LINE_BYTES: u64 = 8 * 1024;

#[derive(Default)]
pub struct Output {
    /// Standard output and error together, with the middle of a long output left out.
    pub text: String,
    /// In the order of printing. They are noted even where `text` leaves the line out.
    pub milestones: Vec<Milestone>,
}

/// The first time that a child printed one of the phrases that its job watches for.
#[derive(Clone, Copy, Debug)]
pub struct Milestone {
    pub phrase: &'static str,
    /// Since the child started.
    pub wall_seconds: f64,
    /// What the child and its own children had used by then.
    pub processor_seconds: f64,
}

impl Milestone {
    pub fn find(milestones: &[Self], phrase: &str) -> Option<Self> {
        milestones
            .iter()
            .copied()
            .find(|milestone| milestone.phrase == phrase)
    }
}

impl Output {
    /// Reads to the end of the pipe. The child's whole tree is in `process_group`.
    pub fn read(pipe: impl Read, phrases: &[&'static str], process_group: u32) -> Self {
        let started = Instant::now();
        let mut pipe = BufReader::new(pipe);
        let mut kept = HeadAndTail::default();
        let mut awaited = phrases.to_vec();
        let mut milestones = Vec::new();
        let mut line = Vec::new();
        while let Ok(1..) = pipe.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line) {
            let is_in_line =
                |phrase: &mut &str| memchr::memmem::find(&line, phrase.as_bytes()).is_some();
            for phrase in awaited.extract_if(.., is_in_line) {
                milestones.push(Milestone {
                    phrase,
                    wall_seconds: started.elapsed().as_secs_f64(),
                    processor_seconds: processor_seconds(process_group),
                });
            }
            kept.push(&line);
            line.clear();
        }
        Self {
            text: kept.into_text(),
            milestones,
        }
    }
}

#[derive(Default)]
struct HeadAndTail {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    left_out: usize,
}

impl HeadAndTail {
    fn push(&mut self, bytes: &[u8]) {
        let room = KEPT_BYTES - self.head.len();
        let (for_head, for_tail) = bytes.split_at(room.min(bytes.len()));
        self.head.extend(for_head);
        self.tail.extend(for_tail);
        let excess = self.tail.len().saturating_sub(KEPT_BYTES);
        self.tail.drain(..excess);
        self.left_out += excess;
    }

    fn into_text(mut self) -> String {
        if self.left_out > 0 {
            self.head
                .extend(format!("\n[{} bytes left out]\n", self.left_out).bytes());
        }
        self.head.extend(self.tail);
        // A log is only shown, and the cut may fall inside a character.
        String::from_utf8_lossy(&self.head).into_owned()
    }
}

/// The user and system time of a group's live processes, and of the children they have waited for.
fn processor_seconds(process_group: u32) -> f64 {
    // Positions in /proc/PID/stat, counted from the field after the process's name.
    const GROUP: usize = 2;
    const TIMES: std::ops::Range<usize> = 11..15;
    // Linux reports these times in a fixed unit, whatever its own clock.
    const TICKS_PER_SECOND: f64 = 100.0;
    let mut ticks = 0;
    for process in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let Ok(stat) = fs::read_to_string(process.path().join("stat")) else {
            continue;
        };
        let Some((_, after_name)) = stat.rsplit_once(')') else {
            continue;
        };
        let fields: Vec<u64> = after_name
            .split_whitespace()
            .map(|field| field.parse().unwrap_or(0))
            .collect();
        if fields.get(GROUP) == Some(&u64::from(process_group)) {
            ticks += fields[TIMES].iter().sum::<u64>();
        }
    }
    ticks as f64 / TICKS_PER_SECOND
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_output_keeps_its_start_its_end_and_its_milestones() {
        let noise = "x".repeat(500_000);
        let flood = format!("first{noise}\nhalf way\nhalf way\n{noise}last");
        let output = Output::read(flood.as_bytes(), &["never", "half way"], 0);
        assert!(output.text.starts_with("first") && output.text.ends_with("last"));
        assert!(output.text.contains("bytes left out") && output.text.len() < 3 * KEPT_BYTES);
        assert_eq!(
            output
                .milestones
                .iter()
                .map(|milestone| milestone.phrase)
                .collect::<Vec<_>>(),
            ["half way"]
        );
    }
}

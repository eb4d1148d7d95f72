//! Drawn cells. Each holds its record's values, and beside them what is true of it, such as whether it
//! is an attempt.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::{
    analysis::{inputs::Tally, metrics::smells},
    base::row::Datum,
    methods::approach::Attempt,
    report::{
        measures::{ERROR_KINDS, SIMILARITY},
        record::Record,
    },
    services::session::{Call, SUMMARY},
};

const SIZES: [&str; 5] = [
    "tokens",
    "code_lines",
    "paper_tokens",
    "paper_loc",
    "paper_methods",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Attempt,
    Pending,
    NothingToTest,
    Unavailable,
}

#[derive(Clone)]
pub struct Drawn {
    pub fate: Fate,
    recorded: BTreeMap<String, Datum>,
    truths: BTreeMap<String, Datum>,
}

struct Class {
    number: u64,
    fate: Fate,
    has_mutants: bool,
    has_a_bug: bool,
}

pub fn cells(seed: u64) -> Vec<Drawn> {
    let random = &mut Rng::with_seed(seed);
    let mut cells = Vec::new();
    for number in 0..12 {
        let class = Class {
            number,
            fate: match random.u8(..10) {
                0 => Fate::Unavailable,
                1 => Fate::NothingToTest,
                _ => Fate::Attempt,
            },
            has_mutants: random.u8(..6) > 0,
            has_a_bug: random.bool(),
        };
        for (generator, repeat) in [("one", 1), ("one", 2), ("two", 1), ("two", 2)] {
            let start = |approach| Drawn::new(&class, generator, repeat, approach);
            let original = start("original").drawn(&class, None, random);
            let rewrites =
                ["rules", "restore"].map(|it| start(it).drawn(&class, Some(&original), random));
            cells.push(original);
            cells.extend(rewrites);
        }
    }
    cells
}

impl Drawn {
    pub fn number(&self, name: &str) -> Option<f64> {
        match self.get(name)? {
            Datum::Flag(flag) => Some(f64::from(*flag)),
            datum => datum.number(),
        }
    }

    pub fn text(&self, name: &str) -> &str {
        self.get(name).and_then(Datum::text).unwrap_or_default()
    }

    pub fn record(&self) -> Record {
        let mut record = Record::default();
        for (name, value) in &self.recorded {
            record.set(name, value.clone());
        }
        if let Some(seconds) = self.number("call_seconds") {
            record.calls.push(Call {
                id: self.text("cell").to_owned(),
                prompt_tokens: self.count("prompt_tokens"),
                completion_tokens: self.count("completion_tokens"),
                cost: self.number("cost"),
                seconds,
                ..Call::default()
            });
            record.attempts.push(Attempt {
                call: self.text("cell").to_owned(),
                purpose: SUMMARY.to_owned(),
                chosen: true,
                side: self.number("summary_side"),
                ..Attempt::default()
            });
        }
        record
    }

    fn get(&self, name: &str) -> Option<&Datum> {
        self.recorded.get(name).or(self.truths.get(name))
    }

    fn count(&self, name: &str) -> Option<u64> {
        self.number(name).map(|it| it as u64)
    }

    fn set(&mut self, name: &str, value: impl Into<Datum>) {
        self.recorded.insert(name.to_owned(), value.into());
    }

    fn note(&mut self, name: &str, truth: impl Into<Datum>) {
        self.truths.insert(name.to_owned(), truth.into());
    }

    fn new(class: &Class, generator: &str, repeat: u64, approach: &str) -> Self {
        let mut cell = Self {
            fate: class.fate,
            recorded: BTreeMap::new(),
            truths: BTreeMap::new(),
        };
        let number = class.number;
        cell.set("cell", format!("{number}/{generator}/{repeat}/{approach}"));
        cell.set("dataset", format!("d{}", number / 6));
        cell.set("project", format!("p{}", number / 2));
        cell.set("class", format!("C{number}"));
        cell.set("generator", generator);
        cell.set("repeat", repeat);
        cell.set("full_repeat", repeat == 1);
        cell.set("approach", approach);
        cell.note("treatment", format!("{generator} {approach}"));
        cell
    }

    fn fail(mut self, cause: &str) -> Self {
        self.set("status", "failed");
        self.set("cause", cause);
        self
    }

    fn drawn(mut self, class: &Class, original: Option<&Self>, random: &mut Rng) -> Self {
        // The first original of each class runs, and so tells whether the class has mutants and a bug.
        let is_first = self.text("cell").ends_with("one/1/original");
        match (class.fate, original) {
            (Fate::Unavailable, _) => return self.fail("no_subject"),
            (Fate::NothingToTest, None) => return self.fail("nothing_to_test"),
            (Fate::NothingToTest, Some(_)) => return self.fail("no_original"),
            _ if original.is_some_and(|it| it.fate == Fate::Pending)
                || !is_first && random.u8(..12) == 0 =>
            {
                self.fate = Fate::Pending;
                return self;
            }
            _ => {}
        }
        let is_started = original.is_none_or(|it| it.number("parses") == Some(1.0));
        let stage = if is_first { 9 } else { random.u8(..10) };
        self.note("started", is_started);
        self = match stage {
            _ if !is_started => self.fail("no_original"),
            0 => self.fail("truncated"),
            1 => self.parsed(class, random).not_compiling(random),
            _ => self.parsed(class, random).ran(class, random),
        };
        match original {
            Some(original) => self.compare(original, random),
            None => self.search(random),
        }
        self.note("passed", self.text("status") == "ok");
        let is_full = self.number("repeat") == Some(1.0);
        for (measure, could_have_it) in [
            ("line_coverage", true),
            ("mutation_score", is_full && class.has_mutants),
            ("bug_detected", is_full && class.has_a_bug),
        ] {
            let value = self.number(measure).or(could_have_it.then_some(0.0));
            self.note(&format!("{measure}_of_all"), value);
        }
        self
    }

    fn parsed(mut self, class: &Class, random: &mut Rng) -> Self {
        self.set("parses", true);
        self.set("tests", random.u64(3..30));
        if random.u8(..4) > 0 {
            self.set("readability", random.f64());
        }
        if random.bool() && self.text("generator") == "one" {
            self.set("false_names", random.u64(..2));
        }
        if random.bool() {
            for (size, offset) in SIZES.into_iter().zip(1..) {
                self.set(size, random.u64(1..900));
                self.set(&format!("class_{size}"), 7 * class.number + offset);
            }
            self.set("class_methods", class.number);
        }
        if random.bool() {
            for smell in smells::names() {
                if smell != "eager_test" || random.bool() {
                    self.set(smell, random.u64(..3));
                }
            }
        }
        if random.bool() {
            for (count, least) in Tally::NAMES.into_iter().zip([6, 3, 0, 3, 0]) {
                self.set(&format!("string_{count}"), least + random.u64(..3));
            }
        }
        self
    }

    fn not_compiling(mut self, random: &mut Rng) -> Self {
        self.set("compiles", false);
        for kind in ERROR_KINDS {
            self.set(kind, random.u64(..3));
        }
        self.fail("compile_error")
    }

    fn ran(mut self, class: &Class, random: &mut Rng) -> Self {
        let failing = u64::from(random.u8(..4) == 0);
        self.set("compiles", true);
        self.set("tests_passed", self.count("tests").unwrap() - failing);
        for kind in ["instruction", "line", "branch", "method"] {
            if kind != "branch" || random.bool() {
                self.set(&format!("{kind}_coverage"), random.f64());
                self.set(&format!("all_tests_{kind}_coverage"), random.f64());
            }
        }
        if self.number("repeat") == Some(1.0) {
            self.meet_mutants_and_bug(class, random);
        }
        self.set("status", "ok");
        if failing > 0 {
            self.fail("tests_failed")
        } else {
            self
        }
    }

    fn meet_mutants_and_bug(&mut self, class: &Class, random: &mut Rng) {
        let outcomes = ["killed", "timed_out", "survived", "not_covered", "errors"];
        let counts = outcomes.map(|_| u64::from(class.has_mutants) * random.u64(1..9));
        for (outcome, count) in outcomes.into_iter().zip(counts) {
            self.set(&format!("mutants_{outcome}"), count);
        }
        let all: u64 = counts.iter().sum();
        self.set("mutants", all);
        self.set(
            "mutation_score",
            (all > 0).then(|| (counts[0] + counts[1]) as f64 / all as f64),
        );
        if class.has_a_bug {
            let detection = random
                .choice(["detected", "not_detected", "broken"])
                .unwrap();
            self.set("bug_detection", detection);
            self.set("bug_tests_left_out", random.u64(..3));
            self.note("bug_detected", detection == "detected");
        }
    }

    fn search(&mut self, random: &mut Rng) {
        self.set("retries", random.u64(..2));
        if random.bool() {
            self.set("search_processor_seconds", 60.0 * random.f64());
            for flag in [
                "search_starved",
                "minimising_timed_out",
                "assertions_timed_out",
                "checking_timed_out",
            ] {
                self.set(flag, random.bool());
            }
        }
    }

    fn compare(&mut self, original: &Self, random: &mut Rng) {
        self.note("original_detects", original.number("bug_detected"));
        if self.number("parses").is_some() {
            self.rewrite(random);
        }
        let Some(passing) = original.count("tests_passed") else {
            return;
        };
        let own = self.count("tests_passed");
        self.note("original_passes", passing);
        self.note("tests_kept", own.unwrap_or(0).min(passing));
        let verdict = own.and(random.choice(["preserved", "not_preserved", "unknown"]));
        let verdict = verdict.unwrap_or("not_preserved");
        let lost = own.map_or(passing, |_| u64::from(verdict == "not_preserved"));
        self.set("verdict", verdict);
        self.set("proof", own.map_or("tests", |_| "mutants"));
        self.set("tests_preserved", passing - lost);
        self.set("tests_not_preserved", lost);
        self.note("has_verdict", true);
        let covers_as_much = ["instruction", "line", "method"].iter().all(|kind| {
            let coverage = format!("all_tests_{kind}_coverage");
            self.number(&coverage) >= original.number(&coverage)
        });
        self.note("covers_as_much", covers_as_much);
        if verdict != "unknown" {
            self.note("preserved", verdict == "preserved");
            self.note("sure_tests", passing);
            self.note("sure_tests_preserved", passing - lost);
            self.note("tests_preserved_share", 1.0 - lost as f64 / passing as f64);
        }
        let kills = original
            .count("mutants_killed")
            .zip(original.count("mutants_timed_out"));
        let kills = kills.map(|(killed, timed_out)| killed + timed_out);
        if own.is_some() {
            self.set("lines_lost", lost * random.u64(..4));
            self.set("branches_lost", lost * random.u64(..4));
            self.set("kills_lost", kills.map(|kills| lost.min(kills)));
        }
        self.note("original_kills", kills);
        let kept = kills
            .filter(|kills| *kills > 0)
            .map(|kills| own.map_or(0.0, |_| 1.0 - lost.min(kills) as f64 / kills as f64));
        self.note("kills_kept_share", kept);
        self.note(
            "kills_kept",
            kills.map(|kills| own.map_or(0, |_| kills - lost.min(kills))),
        );
    }

    fn rewrite(&mut self, random: &mut Rng) {
        self.set("unchanged", random.u8(..4) == 0);
        for measure in SIMILARITY.into_iter().chain(["cosine_mini"]) {
            self.set(measure, random.f64());
        }
        if self.text("approach") == "rules" {
            for count in [
                "original_tests",
                "pruned_not_compiling",
                "pruned_failing",
                "pruned_flaky",
            ] {
                self.set(count, random.u64(..5));
            }
            return;
        }
        let kept = random.u64(..3);
        self.set("rewrite_tests_kept", kept);
        self.note("discarded", kept == 0);
        let written = random.u64(1..500);
        self.set("prompt_tokens", random.u64(1..500));
        self.set("completion_tokens", written);
        self.set("cost", random.f64());
        self.note("call_seconds", random.u64(1..9));
        self.note("summary_is_usable", true);
        self.note("summary_tokens", written);
        self.note("summary_side", random.bool().then(|| random.f64()));
    }
}

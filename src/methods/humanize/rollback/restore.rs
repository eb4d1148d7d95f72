//! Keeps the safe part of anyone's rewrite. Each of its tests that verifies stays as it is, and each
//! test of the original that it dropped, broke or weakened comes back as the rules write it.

use anyhow::Result;
use indexmap::IndexSet;

use super::harvest::{Rewritten, Taken};
use crate::{
    analysis::verify::{self, Preservation, Verification},
    java::{self, Framework, Method, Node, Source, Suite, symbols::Scope},
    methods::{
        humanize::{
            Context, Humanized, Humanizer, Plain, Style, print::write_shifted, rules::imports,
        },
        prune,
    },
    services::jvm::check::{Check, JavaFile, SuiteFiles},
};

/// Each round takes a test out or brings one back, and most rewrites need one or two.
const MOST_ROUNDS: usize = 6;

pub struct Restored {
    pub humanized: Humanized,
    /// How many tests the rewrite has, and how many of those stay.
    pub offered: u64,
    pub kept: u64,
}

/// The names of the tests to exchange.
#[derive(Default)]
struct Exchange {
    /// In the rewrite.
    left_out: IndexSet<String>,
    /// In the original.
    brought_back: IndexSet<String>,
}

impl Humanizer<'_> {
    /// It needs [`Self::original`].
    pub fn restore(&self, rewrite: &str) -> Result<Restored> {
        let source = Source::parse(self.under_the_originals_names(rewrite)?)?;
        let suite = Suite::of(&source);
        let offered = suite.tests.len() as u64;
        let found = match self.obstacle()? {
            Some(why) => Err(why),
            None => self.mend(&suite)?,
        };
        let (humanized, kept) = match found {
            Ok(mended) => mended,
            Err(why) => {
                let mut by_rules = self.run(None)?;
                let own = format!("nothing of the rewrite is kept: {why}");
                let all = Vec::from_iter(by_rules.shortfall.into_iter().chain([own]));
                by_rules.shortfall = Some(all.join("; "));
                by_rules.rolled_back = self.names_of(0..self.suite.tests.len());
                (by_rules, 0)
            }
        };
        Ok(Restored {
            humanized,
            offered,
            kept,
        })
    }

    /// Tests move between the two, so both need one class name and one scaffolding.
    fn under_the_originals_names(&self, rewrite: &str) -> Result<String> {
        let source = Source::parse(rewrite)?;
        let suite = Suite::of(&source);
        let scaffoldings = suite
            .scaffolding_class()
            .zip(self.suite.scaffolding_class());
        let classes = suite.main_class().zip(self.suite.main_class());
        let mut names = Vec::from_iter(scaffoldings);
        names.extend(classes.map(|(theirs, own)| (theirs.name(), own.name())));
        let renamed = |token: Node| {
            let (_, own) = names.iter().find(|(theirs, _)| *theirs == token.text())?;
            token
                .kind()
                .ends_with("identifier")
                .then(|| (token.range(), (*own).to_owned()))
        };
        Ok(java::edited(
            rewrite,
            &Vec::from_iter(source.root().tokens().filter_map(renamed)),
        ))
    }

    /// The mended rewrite and how many of its tests stay, or why it cannot be mended.
    fn mend(&self, rewrite: &Suite) -> Result<Result<(Humanized, u64), String>> {
        let compiling = prune::prune_sparing(&self.examine(rewrite)?, 1, |_| true)?.text;
        let source = match Source::parse_valid(compiling) {
            Ok(source) => source,
            Err(why) => return Ok(Err(format!("it has a {why}"))),
        };
        let rewrite = Suite::of(&source);
        let mut exchange = Exchange::default();
        let mut by_rules = None;
        let mut why = String::new();
        for _ in 0..MOST_ROUNDS {
            if by_rules.is_none() && !exchange.brought_back.is_empty() {
                by_rules = Some(self.in_the_style_of(&rewrite)?);
            }
            let files = self.exchanged(&rewrite, &exchange, by_rules.as_ref())?;
            let verification = self.verify_files(&files)?;
            if verification.verdict == Preservation::Preserved {
                let kept = rewrite.tests.len() - exchange.left_out.len();
                let humanized = Humanized {
                    files,
                    proof: verification.proof,
                    rolled_back: exchange.brought_back.into_iter().collect(),
                    ..self.unchanged()
                };
                return Ok(Ok((humanized, kept as u64)));
            }
            why = verification
                .reason
                .clone()
                .unwrap_or_else(|| "its fixtures or its order of tests lose something".to_owned());
            if !exchange.grow(&verification, &rewrite) {
                break;
            }
        }
        Ok(Err(why))
    }

    /// The rules' version of the original, on the JUnit and the runner of the rewrite.
    fn in_the_style_of(&self, rewrite: &Suite) -> Result<Humanized> {
        let is_junit_5 = |suite: &Suite| Framework::Jupiter.is_used_by(suite.source);
        let has_runner = |suite: &Suite| suite.scaffolding_class().is_some();
        let plain = if is_junit_5(rewrite) && !is_junit_5(self.suite) {
            Some(Plain::Junit5)
        } else if has_runner(self.suite) && !has_runner(rewrite) {
            Some(Plain::Junit4)
        } else {
            None
        };
        let style = &Style {
            plain,
            ..self.style.clone()
        };
        Humanizer { style, ..*self }.run(None)
    }

    fn exchanged(
        &self,
        rewrite: &Suite,
        exchange: &Exchange,
        by_rules: Option<&Humanized>,
    ) -> Result<SuiteFiles> {
        let is_left_out = |test: &&Method| exchange.left_out.contains(test.name());
        let left_out = rewrite.tests.iter().filter(is_left_out);
        let removals: Vec<_> = left_out.map(|test| test.node.removal()).collect();
        let mut text = java::edited(rewrite.source.text(), &removals);
        let mut companions = self.files.companions.clone();
        if let Some(by_rules) = by_rules {
            let old_names = self.suite.tests.iter().map(|test| test.name());
            let wanted: Vec<_> = old_names
                .zip(&by_rules.names)
                .filter(|(old, _)| exchange.brought_back.contains(*old))
                .map(|(_, new)| new.as_str())
                .collect();
            let source = Source::parse(&by_rules.files.suite.text)?;
            let donor = Suite::of(&source);
            let mut tests = donor.tests.clone();
            tests.retain(|test| wanted.contains(&test.name()));
            // The others need EvoSuite's runner, which the rewrite has dropped.
            if tests.len() < wanted.len() {
                companions = by_rules.files.companions.clone();
            }
            text = self.with_tests_added(&text, &tests, &donor)?;
        }
        let class = rewrite.main_class().map_or("", Node::name);
        Ok(SuiteFiles {
            suite: JavaFile {
                name: format!("{class}.java"),
                text,
            },
            scaffolding: rewrite
                .scaffolding_class()
                .and(self.files.scaffolding.clone()),
            companions,
        })
    }

    /// The text with these tests of the `donor` at the end of its class, and all that they need.
    fn with_tests_added(&self, text: &str, tests: &[Method], donor: &Suite) -> Result<String> {
        let source = Source::parse(text)?;
        let suite = Suite::of(&source);
        let Some(body) = suite.main_class().and_then(|class| class.field("body")) else {
            return Ok(text.to_owned());
        };
        let context = Context {
            suite: &suite,
            scope: &Scope::new(&source, self.symbols),
            class: self.class,
            style: self.style,
        };
        let mut taken = Taken::of(&suite);
        let harvested = tests.iter().map(|&test| {
            let name = test.name().to_owned();
            (name, Rewritten::of(test, donor, &context))
        });
        let mut members = IndexSet::new();
        let mut added = String::new();
        for (name, test) in taken.admit(harvested.collect()) {
            let free_name = taken.free_name(&name);
            let test = taken.named_truly(test, &free_name);
            added.push('\n');
            write_shifted(&test.text, 1, &mut added);
            members.extend(test.members);
        }
        for member in members {
            added.push('\n');
            write_shifted(&member.text, 1, &mut added);
        }
        let closing_brace = body.range().end - 1;
        let offered = donor.source.imports().map(imports::one_line);
        let mut edits = imports::missing(&source, offered, &added);
        let last_member_end = text[..closing_brace].trim_end().len();
        edits.push((last_member_end..closing_brace, format!("\n{added}")));
        Ok(java::edited(text, &edits))
    }

    fn verify_files(&self, files: &SuiteFiles) -> Result<Verification> {
        let source = Source::parse(&files.suite.text)?;
        let suite = Suite::of(&source);
        let original = self.checked_original();
        // The original's checks may have more files from around it, such as a stand-in scaffolding.
        let mut companions = original.check.companions.clone();
        let own = &self.files.companions;
        companions
            .suites
            .extend_from_slice(&files.companions.suites[own.suites.len()..]);
        companions
            .helpers
            .extend_from_slice(&files.companions.helpers[own.helpers.len()..]);
        let candidate = original.sibling(Check {
            suite: &suite,
            scaffolding: suite.scaffolding_class().and(original.check.scaffolding),
            companions: &companions,
            ..original.check
        })?;
        verify::verify(original, Ok(&candidate))
    }
}

impl Exchange {
    /// Adds the tests that the verification blames. Returns false if it names no new one.
    fn grow(&mut self, verification: &Verification, rewrite: &Suite) -> bool {
        let before = self.left_out.len() + self.brought_back.len();
        let mut blamed = Vec::new();
        for test in verification.tests.iter().filter(|it| !it.losses.is_empty()) {
            self.brought_back.insert(test.original.clone());
            blamed.extend(test.candidate.clone());
        }
        for test in verification.unchecked.iter().filter(|it| it.is_changed) {
            self.brought_back.insert(test.test.clone());
        }
        let new_failures = verification.new_failures.iter();
        blamed.extend(new_failures.filter_map(|loss| loss.test.clone()));
        blamed.retain(|name| rewrite.tests.iter().any(|test| test.name() == name));
        self.left_out.extend(blamed);
        self.left_out.len() + self.brought_back.len() > before
    }
}

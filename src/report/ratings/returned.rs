//! Reads ratings: those that a page exported, through their key, or a sheet that names each class
//! and approach itself.

use std::{cmp::Ordering, collections::HashMap, path::PathBuf};

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;

use super::{
    age::Age,
    key::{Key, Shown},
};
use crate::base::{
    sheet::{Sheet, SheetRow},
    terminal,
    text::Encoding,
};

/// The columns of scores. The paper's sheet has the third, which its tables leave out.
pub const SCALES: [&str; 3] = ["readability", "adopt", "trust"];

pub struct Rating {
    pub shown: Shown,
    pub scores: [Option<u64>; SCALES.len()],
    pub comment: Option<String>,
    /// Its first row.
    place: String,
    /// The row that gave each score.
    score_places: [Option<String>; SCALES.len()],
    /// Of the rows that have rated it.
    ages: Vec<Age>,
}

/// An export that was sent twice, or again with more filled in, counts once. Where two differ, the
/// later one holds.
pub fn read(sheets: &[PathBuf], encoding: &Encoding, key: Option<&Key>) -> Result<Vec<Rating>> {
    let mut ratings = IndexMap::<Shown, Rating>::new();
    let mut spellings = HashMap::new();
    let mut classes = HashMap::new();
    let entries = key.iter().flat_map(|key| &key.entries);
    let shown_in: HashMap<_, _> = entries
        .map(|entry| {
            (
                page(&entry.evaluator, entry.task, &entry.version),
                &entry.shown,
            )
        })
        .collect();
    for path in sheets {
        let sheet = Sheet::read_in(encoding, path, &["evaluator", SCALES[0]])?;
        ensure!(
            key.is_some() || sheet.has("approach"),
            "{} does not say which approach each row rates\nhint: name the study's key.csv with --key, or add the columns `class` and `approach`",
            path.display()
        );
        for row in sheet.rows() {
            let mut shown = match key {
                Some(key) => unblind(row, key, &shown_in)?,
                None => Shown::read(
                    row,
                    if sheet.has("role") {
                        "role"
                    } else {
                        "evaluator"
                    },
                )?,
            };
            // A name that was typed in another letter case is still that name.
            for (kind, name) in [&mut shown.role, &mut shown.group, &mut shown.approach]
                .into_iter()
                .enumerate()
            {
                *name = spellings
                    .entry((kind, name.to_lowercase()))
                    .or_insert_with(|| name.clone())
                    .clone();
            }
            // Its size may stand in one of its rows alone.
            let class = [
                &shown.class.dataset,
                &shown.class.project,
                &shown.class.name,
            ]
            .map(|name| name.to_lowercase());
            shown.class = classes.entry(class).or_insert(shown.class).clone();
            let blank = Rating {
                shown: shown.clone(),
                scores: Default::default(),
                comment: None,
                place: row.place(),
                score_places: Default::default(),
                ages: Vec::new(),
            };
            ratings
                .entry(shown)
                .or_insert(blank)
                .add(row, Age::of(path, row))?;
        }
    }
    if key.is_none() {
        refuse_stray_approach(&ratings)?;
    }
    let mut versions = HashMap::<_, usize>::new();
    for shown in ratings.keys() {
        *versions
            .entry((&shown.role, &shown.group, &shown.class))
            .or_default() += 1;
    }
    let has_partner = |one: &Shown| versions[&(&one.role, &one.group, &one.class)] > 1;
    for alone in ratings
        .values()
        .filter(|rating| !has_partner(&rating.shown))
    {
        terminal::warn(format!(
            "{}: this evaluator rated no other version of that class; is a name misspelt?",
            alone.place
        ));
    }
    Ok(ratings.into_values().collect())
}

/// A misspelt approach would take its pair out of every test. It shows as a name in one row, beside
/// two that recur.
fn refuse_stray_approach(ratings: &IndexMap<Shown, Rating>) -> Result<()> {
    let mut by_approach = IndexMap::<&str, Vec<&Rating>>::new();
    for rating in ratings.values() {
        by_approach
            .entry(&rating.shown.approach)
            .or_default()
            .push(rating);
    }
    let recurring: Vec<_> = by_approach
        .iter()
        .filter(|(_, rows)| rows.len() > 1)
        .map(|(name, _)| *name)
        .collect();
    let stray = by_approach.iter().find(|(_, rows)| rows.len() == 1);
    match stray {
        Some((name, rows)) if recurring.len() >= 2 => bail!(
            "{}: no other row has the approach `{name}`\nhint: write one of {}, or remove the row",
            rows[0].place,
            recurring.join(", ")
        ),
        _ => Ok(()),
    }
}

/// What names one suite on an evaluator's page, in any letter case.
type Page = (String, u64, String);

fn page(evaluator: &str, task: u64, version: &str) -> Page {
    (evaluator.to_lowercase(), task, version.to_lowercase())
}

fn unblind(row: SheetRow, key: &Key, shown_in: &HashMap<Page, &Shown>) -> Result<Shown> {
    if let Some(study) = row
        .get("study")
        .filter(|study| !study.eq_ignore_ascii_case(&key.study))
    {
        bail!(
            "{}: this is from the study {study}, and the key is of {}\nhint: use the key of that draw",
            row.place(),
            key.study
        );
    }
    let evaluator = row.require("evaluator")?;
    let version = row.require("version")?;
    let task = row
        .require("task")
        .and(row.count("task"))?
        .unwrap_or_default();
    let shown = shown_in.get(&page(evaluator, task, version));
    shown.map(|&shown| shown.clone()).with_context(|| {
        format!("{}: the key has no task {task}, version {version} for {evaluator}\nhint: leave those columns as the page wrote them", row.place())
    })
}

impl Rating {
    /// Whether it has both scores that a page asks for.
    pub fn is_complete(&self) -> bool {
        self.scores[..2].iter().all(Option::is_some)
    }

    fn add(&mut self, row: SheetRow, age: Age) -> Result<()> {
        let order = age.order_among(&self.ages);
        let mut is_rated = false;
        for (index, scale) in SCALES.into_iter().enumerate() {
            let written = if scale == "adopt" {
                row.count(scale)?.or(row.count("adoption")?)
            } else {
                row.count(scale)?
            };
            let Some(score) = written else { continue };
            ensure!(
                (1..=5).contains(&score),
                "{}: `{scale}` is {score}\nhint: write 1 to 5, or leave it empty",
                row.place()
            );
            is_rated = true;
            if order == Ordering::Greater {
                self.scores[index] = Some(score);
            }
            let earlier = *self.scores[index].get_or_insert(score);
            let earlier_place = self.score_places[index].get_or_insert_with(|| row.place());
            ensure!(
                earlier == score || order == Ordering::Less,
                "{earlier_place} and {} rate the same suite differently for the same evaluator: `{scale}` is {earlier} and {score}\n\
                 hint: remove the older one; in a sheet of your own, tell evaluators of one role apart by `group`",
                row.place()
            );
        }
        let comment = row.get("comment").map(String::from);
        // A page that has lost its answers exports empty rows, which delete nothing.
        let is_filled = is_rated || comment.is_some();
        self.ages.extend(is_filled.then_some(age));
        match order {
            Ordering::Greater if is_filled => self.comment = comment,
            Ordering::Equal if comment.is_some() => {
                ensure!(
                    self.comment.is_none() || self.comment == comment,
                    "{} and {} have different comments on the same suite, and nothing says which is the later\nhint: remove the older one",
                    self.place,
                    row.place()
                );
                self.comment = comment;
            }
            _ => {}
        }
        Ok(())
    }
}

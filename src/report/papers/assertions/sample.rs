//! A sample of a model's imperfect predictions for people to rate, and the table of their ratings.

use std::{collections::HashMap, fs, path::Path};

use anyhow::{Context, Result, ensure};

use super::{share, table};
use crate::{
    base::{
        row::Datum,
        sheet::{Sheet, SheetRow},
        store::{Output, files},
        terminal,
    },
    report::{
        ratings::{
            self,
            survey::{Question, Survey, Task},
        },
        render::item::Item,
    },
};

const FOLDER: &str = "sample";
const KEY: &str = "sample.csv";
/// As in the paper: 25 from each quarter of the BLEU scale.
const BANDS: [&str; 4] = ["0-24", "25-49", "50-74", "75-99"];
const PER_BAND: usize = 25;
const VERDICTS: [(&str, &str); 3] = [
    ("equivalent", "It checks the same"),
    ("meaningful", "It checks something else of use"),
    ("wrong", "It is wrong, or of no use"),
];

pub struct Imperfect {
    /// Among the tests, from 1.
    pub number: usize,
    pub bleu: f64,
    pub test: String,
    pub developers: String,
    pub predicted: String,
}

/// One rater's verdict on one task.
struct Rating {
    /// An index into [`VERDICTS`].
    verdict: usize,
    place: String,
}

/// A page that shows no BLEU, and a sheet that tells each task's.
pub fn write(mut all: Vec<Imperfect>, seed: u64, results: &Output) -> Result<()> {
    let order =
        |purpose: &str, one: &Imperfect| files::digest(format!("{purpose}/{seed}/{}", one.number));
    let band = |one: &Imperfect| (one.bleu as usize / 25).min(BANDS.len() - 1);
    all.sort_by_cached_key(|one| (band(one), order("draw", one)));
    let mut drawn: Vec<_> = all
        .chunk_by(|a, b| band(a) == band(b))
        .flat_map(|same| same.iter().take(PER_BAND))
        .collect();
    drawn.sort_by_cached_key(|one| order("show", one));
    let row = |(task, one): (usize, &&Imperfect)| {
        let head = [
            task.into(),
            one.number.into(),
            BANDS[band(one)].into(),
            one.bleu.into(),
        ];
        head.into_iter()
            .chain([&one.developers, &one.predicted].map(|text| text.clone().into()))
            .collect()
    };
    let sheet = table(
        "task test band bleu developers predicted",
        (1..).zip(&drawn).map(row),
    )
    .to_csv()?;
    let folder = results.folder().join(FOLDER);
    let is_another_draw = fs::read(folder.join(KEY)).is_ok_and(|key| key != sheet.as_bytes());
    if is_another_draw && !ratings::returned_in(&folder)?.is_empty() {
        terminal::warn(format!(
            "{} holds ratings of an earlier sample, which is kept; move that folder away to draw anew",
            folder.display()
        ));
        return Ok(());
    }
    results.write_one(&format!("{FOLDER}/{KEY}"), sheet.as_str())?;
    if drawn.is_empty() {
        return Ok(());
    }
    let survey = Survey {
        study: &study_of(sheet.as_bytes()),
        evaluator: "rater",
        instructions: "Each task shows a test, then the method that it is about.",
        of_evaluator: &[],
        of_tasks: &[Question::new(
            "verdict",
            "What do you make of B?",
            &VERDICTS,
        )],
        of_versions: &[],
        tasks: (1..)
            .zip(drawn)
            .map(|(number, one)| task(number, one))
            .collect(),
    };
    fs::create_dir_all(folder.join(ratings::RETURNED))?;
    results.write_one(&format!("{FOLDER}/rate.html"), survey.to_html())
}

fn task(number: usize, one: &Imperfect) -> Task<'_> {
    Task {
        id: number.to_string(),
        heading: "two assertions",
        description: "A is the developer's assertion for the placeholder, and B a model's.",
        code: Some(&one.test),
        versions: vec![&one.developers, &one.predicted],
    }
}

/// What ties an export to its sample.
fn study_of(key: &[u8]) -> String {
    files::digest(key)[..12].to_owned()
}

/// The table of the ratings in `sample/returned`, if there are any.
pub(super) fn ratings(results: &Path) -> Result<Option<Item>> {
    let folder = results.join(FOLDER);
    let returned = ratings::returned_in(&folder)?;
    if returned.is_empty() {
        return Ok(None);
    }
    let key = Sheet::read(&folder.join(KEY), &["task", "band"])?;
    let study = study_of(&fs::read(folder.join(KEY))?);
    let mut bands = HashMap::new();
    for row in key.rows() {
        bands.insert(row.count("task")?, row.require("band")?);
    }
    let mut ratings = HashMap::new();
    for file in returned {
        for row in Sheet::read(&file, &["evaluator", "task", "verdict"])?.rows() {
            let task = row.count("task")?;
            ensure!(
                row.get("study").is_none_or(|own| is_study(own, &study))
                    && bands.contains_key(&task),
                "{}: this is no task of the sample in {}\nhint: leave `study` and `task` as the page wrote them",
                row.place(),
                folder.display()
            );
            let Some(rating) = Rating::read(row)? else {
                continue;
            };
            let rater = row.require("evaluator")?.to_lowercase();
            let verdict = rating.verdict;
            let earlier: &Rating = ratings.entry((task, rater)).or_insert(rating);
            ensure!(
                earlier.verdict == verdict,
                "{} and {} rate the same task differently\nhint: remove the older one; for a second rater, write another name under `evaluator`",
                earlier.place,
                row.place()
            );
        }
    }
    let row = |band: &str| {
        let is_in_band = |task: &Option<u64>| band == "all" || bands[task] == band;
        let own: Vec<_> = ratings
            .iter()
            .filter(|((task, _), _)| is_in_band(task))
            .collect();
        let tasks = || bands.keys().filter(|task| is_in_band(task));
        let unrated = tasks().filter(|&task| own.iter().all(|((rated, _), _)| rated != task));
        let [equivalent, meaningful, wrong] =
            [0, 1, 2].map(|verdict| own.iter().filter(|(_, it)| it.verdict == verdict).count());
        let counts = [
            tasks().count(),
            unrated.count(),
            own.len(),
            equivalent,
            meaningful,
            wrong,
        ];
        let mut row = vec![band.into()];
        row.extend(counts.map(Datum::from));
        row.push(share(equivalent + meaningful, own.len()));
        row
    };
    let columns = "bleu tasks unrated ratings equivalent meaningful wrong share_of_use";
    Ok(Item::table(
        "imperfect",
        "What raters made of imperfect predictions",
        "By the band of BLEU-4. The share of the ratings that are equivalent or meaningful is the paper's figure. Each band has the same weight in the sample, whatever its size.",
        table(columns, BANDS.into_iter().chain(["all"]).map(row)),
    ))
}

/// A spreadsheet rewrites a name such as `0123e4567890`, which it takes for a number.
fn is_study(written: &str, study: &str) -> bool {
    written.eq_ignore_ascii_case(study) || study.parse::<f64>().is_ok()
}

impl Rating {
    /// `None` for a task that is not answered yet.
    fn read(row: SheetRow) -> Result<Option<Self>> {
        let Some(written) = row.get("verdict") else {
            return Ok(None);
        };
        let names = VERDICTS.map(|(name, _)| name);
        let verdict = names
            .iter()
            .position(|name| name.eq_ignore_ascii_case(written));
        let verdict = verdict.with_context(|| {
            format!(
                "{}: `verdict` is `{written}`\nhint: write one of {}",
                row.place(),
                names.join(", ")
            )
        })?;
        Ok(Some(Self {
            verdict,
            place: row.place(),
        }))
    }
}

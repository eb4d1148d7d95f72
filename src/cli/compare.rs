//! `suitelab compare`.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use rayon::prelude::*;

use super::{
    Printing, Reading,
    printing::batch::{self, Outcome},
};
use crate::{
    analysis::metrics::{
        Values,
        similarity::{CommentRemoval, Comments, Prepared, Similarity},
    },
    base::{store::Home, yaml},
    engine::named_files,
    services::encoder::{self, Encoder, Mode, Origin},
};

#[derive(Args)]
pub struct Arguments {
    /// The reference: a suite, or a folder of suites
    original: PathBuf,
    /// A suite, or a folder whose files pair with the originals by relative path
    candidate: PathBuf,
    /// Let comments count in the lexical metrics; the paper removes them
    #[arg(long)]
    keep_comments: bool,
    /// `exact`, or `as-published` to match the paper's tables, whose removal also cuts a line at a
    /// // in a string
    #[arg(long, value_name = "WAY", default_value_t, value_parser = yaml::keyword::<CommentRemoval>)]
    comment_removal: CommentRemoval,
    /// Add a `cosine` column from this BERT, RoBERTa or MPNet model: a folder, or a name on the
    /// Hugging Face hub
    #[arg(long, value_name = "MODEL")]
    encoder: Option<String>,
    /// `first-512` tokens, as in the paper, or the `whole-suite`
    #[arg(long, value_name = "MODE", default_value_t, value_parser = yaml::keyword::<Mode>, requires = "encoder")]
    encoder_mode: Mode,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    reading: Reading,
}

type Pair = [Option<PathBuf>; 2];

pub fn compare(arguments: &Arguments) -> Result<()> {
    let pairs = pairs(&arguments.original, &arguments.candidate)?;
    let load = |name: &String| Encoder::load(&Home::locate()?, &Origin::guess(name, name.into()));
    let encoder = arguments.encoder.as_ref().map(load).transpose()?;
    let row = |(name, pair): (String, Pair)| -> (String, Outcome) {
        let outcome = match pair {
            [Some(original), Some(candidate)] => {
                values(&original, &candidate, encoder.as_ref(), arguments)
                    .map_err(|error| batch::failed(&error))
            }
            [None, _] => Err(("unpaired", "there is no original at this path".into())),
            [_, None] => Err(("unpaired", "there is no candidate at this path".into())),
        };
        (name, outcome)
    };
    // An encoder uses every core by itself.
    let rows: Vec<_> = if encoder.is_some() {
        pairs.into_iter().map(row).collect()
    } else {
        pairs.into_par_iter().map(row).collect()
    };
    let columns: Vec<_> = Similarity::default()
        .values()
        .into_iter()
        .map(|(name, _)| name)
        .chain(encoder.is_some().then_some("cosine"))
        .collect();
    arguments.printing.print(&batch::table(&columns, rows))
}

fn pairs(original: &Path, candidate: &Path) -> Result<BTreeMap<String, Pair>> {
    [original, candidate]
        .into_iter()
        .try_for_each(named_files::require_existing)?;
    ensure!(
        original.is_dir() == candidate.is_dir(),
        "a file cannot be compared with a folder\nhint: name two files, or two folders"
    );
    let mut pairs = BTreeMap::<_, Pair>::new();
    for (side, root) in [original, candidate].into_iter().enumerate() {
        for file in named_files::java_files(root)? {
            let name = if root.is_dir() {
                file.strip_prefix(root)?
            } else {
                candidate
            };
            pairs.entry(name.display().to_string()).or_default()[side] = Some(file.clone());
        }
    }
    Ok(pairs)
}

fn values(
    original: &Path,
    candidate: &Path,
    encoder: Option<&Encoder>,
    arguments: &Arguments,
) -> Result<Values> {
    let comments = Comments::new(arguments.keep_comments, arguments.comment_removal);
    let prepare = |file| {
        let text = named_files::read(file, &arguments.reading.encoding())?;
        anyhow::Ok((Prepared::valid(&text, comments)?, text))
    };
    let original = prepare(original).context("the original")?;
    let candidate = prepare(candidate).context("the candidate")?;
    let mut values = Similarity::between(&original.0, &candidate.0)?.values();
    if let Some(encoder) = encoder {
        let embed = |file| {
            encoder.embed(
                &arguments.comment_removal.apply(file),
                arguments.encoder_mode,
            )
        };
        values.push((
            "cosine",
            encoder::cosine(&embed(&original.1)?, &embed(&candidate.1)?).into(),
        ));
    }
    Ok(values)
}

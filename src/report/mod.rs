//! From records to files, tables, figures and pages. It starts no JVM and calls no model.
//!
//! The same records give the same bytes: nothing here reads a clock, or the order of a hash map.

mod details;
pub mod difference;
mod export;
mod frame;
mod html;
mod losses;
mod measures;
pub mod mutants;
pub mod papers;
mod pool;
pub mod ratings;
pub mod record;
mod render;
pub mod results;
mod tables;
#[cfg(test)]
mod tests;

use anyhow::Result;
use indexmap::IndexSet;

pub use self::{
    details::logs,
    frame::Source,
    measures::is_prefix_of_a_column,
    papers::{
        miner_tables::{Scored, score as score_miner},
        study::{Groups, write as write_study},
    },
    pool::pool,
    render::table::{Table, markdown_text},
    tables::{custom::Settings, searches::warning as starvation_warning},
};
use self::{
    frame::Frame,
    papers::{input_tables, paper_tables, success_rates},
    render::item,
    tables::{comparisons, figures, own_tables, ranking, rows},
};
use crate::base::{
    store::{Output, OutputFile},
    text::Encoding,
};

pub const PAGE: &str = "report.html";

/// One experiment's report, in its results folder. The `encoding` is that of the ratings that came back.
pub fn write(source: Source, own: &Settings, results: &Output, encoding: &Encoding) -> Result<()> {
    let sources = [source];
    let (exported, reported) = rayon::join(
        || export::files(source.records),
        || files(&sources, &[own], results, encoding),
    );
    item::replace_report([exported?, reported?].concat(), results)?;
    write_details(&sources)
}

/// A joint report of several experiments.
pub fn write_together(
    sources: &[Source],
    own: &[&Settings],
    folder: &Output,
    encoding: &Encoding,
) -> Result<()> {
    item::replace_report(files(sources, own, folder, encoding)?, folder)?;
    write_details(sources)
}

fn write_details(sources: &[Source]) -> Result<()> {
    for source in sources {
        details::write(source)?;
        results::keep_private_files_out_of_git(source.results)?;
    }
    Ok(())
}

fn files(
    sources: &[Source],
    own: &[&Settings],
    folder: &Output,
    encoding: &Encoding,
) -> Result<Vec<OutputFile>> {
    let frame = Frame::new(sources);
    let mut items = items(&frame, own);
    for source in sources {
        let mut rated = ratings::preferences::items_of(source.results, encoding)?;
        rated.extend(ratings::items_of(source.results, encoding)?);
        // Each experiment has evaluators and a draw of its own, so their ratings are not pooled.
        if sources.len() > 1 {
            rated
                .iter_mut()
                .for_each(|item| item.name_after(source.name));
        }
        items.extend(rated);
    }
    item::put_in_order(&mut items);
    let mut files = item::files(&items)?;
    files.push((
        PAGE.into(),
        html::report(&frame, &items, folder.folder())?.into(),
    ));
    Ok(files)
}

/// Those that are made of the records alone.
fn items(frame: &Frame, own: &[&Settings]) -> Vec<item::Item> {
    let groups = frame.groups(&frame.treatment());
    let named = own.iter().flat_map(|settings| settings.measures());
    let own_measures: Vec<_> = named.chain(frame.own_measures()).collect();
    let compared: IndexSet<_> = comparisons::MEASURES
        .iter()
        .chain(&own_measures)
        .copied()
        .collect();
    let compared = Vec::from_iter(compared);
    let baseline = own.iter().find_map(|settings| settings.baseline.as_deref());
    let mut items = own_tables::all(frame, &groups);
    items.extend(comparisons::table(frame, &groups, &compared, baseline));
    items.extend(ranking::all(frame, &groups, &compared, &own_measures));
    items.extend(figures::all(frame, &groups));
    items.extend(success_rates::item(frame, &groups));
    items.extend(paper_tables::all(frame, &groups));
    items.extend(input_tables::all(frame, &groups));
    items.extend(own.iter().flat_map(|settings| settings.items(frame)));
    items
}

/// Table 2 of the TestHumanizer paper.
pub fn success_rates(sources: &[Source]) -> Table {
    let frame = Frame::new(sources);
    success_rates::table(&frame, &frame.groups(&frame.treatment()))
}

/// The approaches compared.
pub fn headline(sources: &[Source]) -> Table {
    let frame = Frame::new(sources);
    own_tables::headline(
        &frame,
        &rows::Rows {
            axes: frame.treatment(),
            groups: &frame.groups(&frame.treatment()),
        },
    )
}

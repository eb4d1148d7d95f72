//! The report as one page that opens from disk. It holds an index of the cells, and loads a cell's
//! details when asked.

mod glossary;
mod tables;

use std::path::Path;

use anyhow::Result;
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use super::{
    Source,
    frame::{Axis, Cell, Frame, Standing},
    losses,
    render::item::{Body, Item},
};
use crate::base::store::files;

/// The page lists this much of a failure's detail. The rest is loaded with the cell.
const LONGEST_DETAIL: usize = 140;
const SCRIPT: &str = concat!(
    include_str!("pages/report/cell.js"),
    include_str!("pages/report/cells.js"),
    include_str!("pages/report/comparison.js"),
    include_str!("pages/report/contents.js"),
    include_str!("pages/report/diff.js"),
    include_str!("pages/report/lists.js"),
    include_str!("pages/report/position.js"),
    include_str!("pages/report/rows.js"),
    include_str!("pages/report.js"),
);

/// The page that is to lie in `folder`.
pub fn report(frame: &Frame, items: &[Item], folder: &Path) -> Result<String> {
    let names: Vec<_> = frame.sources.iter().map(|source| source.name).collect();
    let experiment = |source: &Source| {
        anyhow::Ok(json!({
            "name": source.name,
            "folder": files::relative(folder, source.results)?,
            "replay": replay_command(source, folder)?,
            "imports": source.imports,
        }))
    };
    let data = json!({
        "experiments": frame.sources.iter().map(experiment).collect::<Result<Vec<_>>>()?,
        "cells": frame.cells.iter().map(|cell| entry(frame, cell)).collect::<Vec<_>>(),
    });
    let sections = |wanted: fn(&Item) -> bool| {
        items
            .iter()
            .filter(|item| wanted(item))
            .map(section)
            .collect::<Result<String>>()
    };
    let pending = match frame.pending() {
        0 => String::new(),
        count => format!(" <strong>{count} are pending, and count nowhere.</strong>"),
    };
    let starved = super::tables::searches::warning(frame.sources);
    let starved = starved
        .map(|warning| format!(" <strong>{}.</strong>", escape(&warning)))
        .unwrap_or_default();
    let body = format!(
        "<header><h1>{}</h1><p>{} cells, each of which is one suite.{pending}{starved} <a href=\"#overview?at=words\">What the words mean</a></p>\n<nav><a href=\"#overview\">Overview</a><a href=\"#tables\">Tables</a>\
         <a href=\"#figures\">Figures</a><a href=\"#failures\">Failures</a><a href=\"#suites\">Suites</a></nav></header>\n\
         <main id=\"view-overview\">{}{}</main>\n<main id=\"view-tables\" hidden>{}</main>\n\
         <main id=\"view-figures\" class=\"gallery\" hidden>{}</main>\n<main id=\"view-failures\" hidden></main>\n\
         <main id=\"view-suites\" hidden></main>\n<main id=\"view-cell\" hidden></main>",
        escape(&names.join(", ")),
        frame.cells.len(),
        sections(
            |item| ["headline", "kept", "unchanged", "kills", "outcomes"]
                .contains(&item.name.as_str())
        )?,
        glossary::section(frame),
        sections(|item| matches!(item.body, Body::Table(_)))?,
        sections(|item| matches!(item.body, Body::Figure(_)))?,
    );
    Ok(page(&names.join(", "), &body, &data, SCRIPT))
}

/// A cell as `pages/report/cells.js` reads it. It is a list and not an object, to keep the page small.
fn entry(frame: &Frame, cell: &Cell) -> Value {
    let it = cell.columns();
    let experiment = frame
        .sources
        .iter()
        .position(|source| std::ptr::eq(source, cell.source));
    let detail = it
        .detail
        .as_ref()
        .map(|detail| &detail[..detail.floor_char_boundary(LONGEST_DETAIL)]);
    let kills = it.mutants_killed.zip(it.mutants_timed_out);
    json!([
        experiment,
        it.cell,
        cell.on(Axis::Dataset),
        it.approach,
        it.model,
        it.status,
        it.cause,
        it.verdict,
        cell.original,
        detail,
        losses::in_words(cell.record),
        it.tests,
        it.line_coverage,
        kills.map(|(killed, timed_out)| killed + timed_out),
        it.mutants,
        it.tests_not_preserved,
        it.lines_lost,
        it.branches_lost,
        it.kills_lost,
        it.observations_lost,
        it.generator,
        cell.standing == Standing::Attempt,
        it.full_repeat != Some(false),
        it.bug_detection.is_some() || cell.value("bug_detected_of_all").is_some(),
    ])
}

/// The command that writes the experiment's suites, when it is typed in the page's `folder`.
fn replay_command(source: &Source, folder: &Path) -> Result<String> {
    let path = |to: &Path| {
        let steps = files::relative(folder, to)?;
        let first = if steps.first().is_some_and(|step| step == "..") {
            None
        } else {
            Some(".".to_owned())
        };
        anyhow::Ok(Vec::from_iter(first.into_iter().chain(steps)).join("/"))
    };
    let file = path(source.file)?;
    let results = path(source.results)?;
    Ok(shlex::try_join([
        "suitelab", "run", &file, "--replay", "--out", &results,
    ])?)
}

/// The script finds the data as `data`.
pub fn page(title: &str, body: &str, data: &Value, script: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{}</title>\n<style>\n{}</style>\n{body}\n<script type=\"application/json\" id=\"data\">{}</script>\n<script>\n{}{script}</script>\n</html>\n",
        escape(title),
        include_str!("pages/page.css"),
        // Only `<` can end a script, and it only stands in strings.
        data.to_string().replace('<', "\\u003c"),
        include_str!("pages/page.js"),
    )
}

fn section(item: &Item) -> Result<String> {
    let name = escape(&item.name);
    let title = escape(&item.numbered_title());
    let (content, folder, endings) = match &item.body {
        Body::Table(table) => (
            tables::to_html(&table.for_people()),
            "tables",
            ["csv", "md", "tex"],
        ),
        Body::Figure(canvas) => {
            let svg = STANDARD.encode(canvas.to_svg()?);
            (
                format!("<img alt=\"{title}\" src=\"data:image/svg+xml;base64,{svg}\">"),
                "figures",
                ["pdf", "svg", "png"],
            )
        }
    };
    let links = endings
        .map(|ending| format!("<a href=\"{folder}/{name}.{ending}\">{ending}</a>"))
        .join(" ");
    Ok(format!(
        "<section data-name=\"{name}\"><h2>{title}</h2>\n{content}\n<p class=\"note\">{} {links}</p></section>\n",
        escape(&item.note)
    ))
}

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

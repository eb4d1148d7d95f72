//! `suitelab init`, `schema` and `completions`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::CommandFactory;
use schemars::json_schema;
use serde_json::json;

use super::Force;
use crate::{
    base::{store::files, terminal, yaml},
    engine::{experiment, study},
    subjects::{build::Build, discovery},
};

const EXPERIMENT: &str = "experiment.yaml";
const SCHEMA: &str = "experiment.schema.json";
const TEMPLATE: &str = include_str!("setup/experiment.yaml");
const LIBRARY: &str =
    "  - maven: commons-cli:commons-cli:1.2\n    classes: [org.apache.commons.cli.OptionGroup]\n";
/// Few, so that a first run takes minutes.
const CLASSES: usize = 3;

pub fn init(folder: &Path, Force { force }: Force) -> Result<()> {
    let file = folder.join(EXPERIMENT);
    let hint = "rename it to get a new one, or replace it with --force";
    ensure!(
        force || !file.exists(),
        "{} exists already\nhint: run it, {hint}",
        file.display()
    );
    let other_schema =
        std::fs::read(folder.join(SCHEMA)).is_ok_and(|written| written != schema().as_bytes());
    ensure!(
        force || !other_schema,
        "{} exists already\nhint: {hint}",
        folder.join(SCHEMA).display()
    );
    let subjects = match Build::around(folder)? {
        Some(build) => own_subjects(&build, &files::resolved(folder)?)?,
        None => {
            terminal::note(
                "there is no Maven or Gradle project here, so the subject is a class of Commons CLI",
            );
            LIBRARY.into()
        }
    };
    files::write(&folder.join(SCHEMA), schema())?;
    files::write(&file, TEMPLATE.replace("{{subjects}}\n", &subjects))?;
    let file = file.strip_prefix(".").unwrap_or(&file).display();
    terminal::note(format!(
        "wrote {file}; `suitelab run {file}` runs it in a few minutes, with no key"
    ));
    Ok(())
}

fn own_subjects(build: &Build, folder: &Path) -> Result<String> {
    let mut found = discovery::promising_classes(build)?;
    ensure!(
        !found.is_empty(),
        "the project in {} has no public class with a public method\n\
         hint: run `suitelab init` in an empty folder, and write your own `subjects` into that file",
        build.folder.display()
    );
    found.truncate(CLASSES);
    found.sort();
    // JSON's quotes are YAML's too.
    let entry = |same: &[(PathBuf, String)]| {
        let classes: String = same
            .iter()
            .map(|(_, class)| format!("      - {}\n", json!(class)))
            .collect();
        format!(
            "  - project: {}\n    classes:\n{classes}",
            json!(discovery::way_between(folder, &same[0].0))
        )
    };
    Ok(found.chunk_by(|a, b| a.0 == b.0).map(entry).collect())
}

pub fn schema() -> String {
    let schema = yaml::schema::whole(|generator| {
        json_schema!({
            "title": "A suitelab experiment",
            "if": {"required": ["study"]},
            "then": {"anyOf": study::schemas(generator)},
            "else": generator.subschema_for::<experiment::Settings>(),
        })
    });
    let mut schema = schema.to_value();
    for section in yaml::sweep::SECTIONS {
        yaml::sweep::allow_in(&mut schema["else"]["properties"][section]);
    }
    let shared = schema["definitions"].as_object_mut();
    shared
        .into_iter()
        .flatten()
        .for_each(|(_, it)| yaml::sweep::allow_in(it));
    format!("{schema:#}\n")
}

pub fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(
        shell,
        &mut super::Arguments::command(),
        "suitelab",
        &mut script,
    );
    String::from_utf8_lossy(&script).into_owned()
}

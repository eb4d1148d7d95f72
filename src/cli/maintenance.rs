//! `suitelab doctor` and `suitelab clean`.

use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::Printing;
use crate::{
    base::{process::Confinement, row::Datum, store::Home, terminal},
    report::Table,
    services::tools::pins,
    subjects::Corpora,
};

#[derive(Args)]
pub struct Clean {
    /// Keep what was stored more recently than this, such as 30d
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    older_than: Option<Duration>,
}

pub fn doctor(printing: &Printing) -> Result<()> {
    let home = Home::locate()?;
    let mut table = Table::new(["item", "state", "remedy"], 0);
    let mut add = |item: &str, state: &str, remedy: Option<&str>| {
        table
            .rows
            .push(vec![item.into(), state.into(), Datum::from(remedy)])
    };
    match home.scratch() {
        Ok(_) => add("home", &home.root().display().to_string(), None),
        Err(why) => add(
            "home",
            &format!("{why:#}"),
            Some("set SUITELAB_HOME to a folder you can write"),
        ),
    }
    for folder in pins::folders() {
        if home.tools().join(&folder).exists() {
            add(&folder, "installed", None)
        } else {
            add(
                &folder,
                "missing",
                Some("none needed: a run installs it on first need"),
            )
        }
    }
    let confinement = Confinement::available();
    add(
        "confinement",
        &confinement.to_string(),
        (confinement != Confinement::Full)
            .then_some("use Linux 5.13 or later, with Landlock and user namespaces allowed"),
    );
    for (project, why) in Corpora::of_this_machine()?.lacking_projects() {
        add(
            &format!("Defects4J's {project}"),
            "cannot be had",
            Some(&why),
        )
    }
    for variable in ["OPENAI_API_KEY", "MISTRAL_API_KEY"] {
        if std::env::var_os(variable).is_some_and(|key| !key.is_empty()) {
            add(variable, "set", None)
        } else {
            add(variable, "not set", Some("export it to use that provider"))
        }
    }
    printing.print(&table)
}

pub fn clean(arguments: &Clean) -> Result<()> {
    let freed = Home::locate()?.prune(arguments.older_than.unwrap_or_default())?;
    terminal::note(format!("freed {}", indicatif::HumanBytes(freed)));
    Ok(())
}

//! Other people's machines on other days, in which a value that depends on these shows.

use std::{fs, path::Path};

use anyhow::Result;

use super::{Jvm, harness::Part};
use crate::base::process::Job;

const CLOCK_SHIFT: Part = Part {
    name: "suitelab.agents.ClockShift",
    sources: &["suitelab/agents/ClockShift"],
    libraries: &[],
};

#[derive(serde::Serialize)]
pub struct Surroundings {
    /// Milliseconds since 1970.
    date: u64,
    time_zone: &'static str,
    language: &'static str,
    country: &'static str,
    /// Whose names and formats the JDK uses, which differs between its versions.
    locale_data: &'static str,
    charset: &'static str,
    user: &'static str,
    host: &'static str,
}

/// They differ in every part from each other and from the usual run, so that at least one differs
/// from any day.
pub const ELSEWHERE: [Surroundings; 2] = [
    // Saturday, 29 February 2048, at 22:47 local time.
    Surroundings {
        date: 2_466_608_533_000,
        time_zone: "Asia/Kathmandu",
        language: "tr",
        country: "TR",
        locale_data: "CLDR",
        charset: "UTF-8",
        user: "ayse",
        host: "studio",
    },
    // Tuesday, 13 August 2013, at 06:08 local time, in summer time.
    Surroundings {
        date: 1_376_383_109_000,
        time_zone: "America/St_Johns",
        language: "ja",
        country: "JP",
        locale_data: "JRE",
        charset: "ISO-8859-1",
        user: "build-agent",
        host: "runner-7.example.org",
    },
];

impl Surroundings {
    /// Changes a JVM that has no main class yet. Later options win over those that every JVM gets.
    pub(super) fn apply(&self, java: Job, jvm: &Jvm, scratch: &Path) -> Result<Job> {
        let Self {
            date,
            time_zone,
            language,
            country,
            locale_data,
            charset,
            user,
            host,
        } = self;
        jvm.write_agent(&CLOCK_SHIFT, &scratch.join("clock.jar"))?;
        let home = scratch.join("home").join(user);
        let temporary = home.join("tmp");
        fs::create_dir_all(&temporary)?;
        let properties = [
            format!("user.language={language}"),
            format!("user.country={country}"),
            format!("java.locale.providers={locale_data}"),
            format!("file.encoding={charset}"),
            format!("user.name={user}"),
            format!("user.dir={}", scratch.display()),
            format!("user.home={}", home.display()),
            format!("java.io.tmpdir={}", temporary.display()),
        ];
        Ok(java
            .args(properties.map(|property| format!("-D{property}")))
            .args([
                "-Xbootclasspath/a:clock.jar".into(),
                format!("-javaagent:clock.jar={date}"),
            ])
            .host_name(host)
            .env("TZ", time_zone)
            .env("LANG", format!("{language}_{country}.{charset}"))
            .env("USER", user)
            .env("LOGNAME", user)
            .env("HOSTNAME", host)
            .env("HOME", &home)
            .env("PATH", home.join("bin"))
            .env("PWD", scratch)
            .env("TMPDIR", temporary))
    }
}

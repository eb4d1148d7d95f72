//! Compiles sources, and sorts javac's errors into the categories of the TestHumanizer paper.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};

use super::toolbox::Tool;
use crate::{
    base::{failure::Failure, row::row},
    services::jvm::{Jvm, join},
};

pub const CANNOT_FIND_SYMBOL: &str = "cannot_find_symbol";
pub const INCOMPATIBLE_TYPES: &str = "incompatible_types";
pub const PACKAGE_DOES_NOT_EXIST: &str = "package_does_not_exist";
pub const OTHER: &str = "other";

row! {
    pub struct CompileError {
        category: String,
        file: String,
        line: u64,
        message: String,
    }
}

pub struct Compilation<'a> {
    pub sources: &'a [PathBuf],
    pub encoding: &'a str,
    pub options: &'a [String],
    /// The class path of the annotation processors. With none, no annotation is processed.
    pub processors: &'a [PathBuf],
    pub class_path: &'a [PathBuf],
    pub output: &'a Path,
}

impl Jvm {
    /// Returns the errors, none if it compiled, and adds the command to `log`.
    pub fn compile(
        &self,
        job: &Compilation,
        scratch: &Path,
        log: &mut String,
    ) -> Result<Vec<CompileError>> {
        fs::create_dir_all(job.output)?;
        let output = job.output.to_string_lossy();
        let class_path = join(job.class_path)?;
        let sources: Vec<_> = job
            .sources
            .iter()
            .map(|source| source.to_string_lossy())
            .collect();
        let mut options = job.options.to_vec();
        if job.processors.is_empty() {
            options.push("-proc:none".into());
        } else {
            options.extend(["-processorpath".into(), join(job.processors)?]);
        }
        let request = [
            &[
                job.encoding.into(),
                output.clone(),
                class_path.as_str().into(),
                options.join("\t").into(),
            ],
            &sources[..],
        ]
        .concat();
        let report = self.ask(Tool::Compile, &request)?.join("\n");
        *log += &format!(
            "$ javac -g {} -encoding {} -d {output} -cp {class_path} {}\n",
            options.join(" "),
            job.encoding,
            sources.join(" ")
        );
        ensure!(
            !report.contains("No space left on device"),
            std::io::Error::from(std::io::ErrorKind::StorageFull)
        );
        self.home
            .without_local_paths(&report, scratch)
            .lines()
            .map(read_error)
            .collect()
    }
}

fn read_error(line: &str) -> Result<CompileError> {
    let [code, file, number, message] = line.splitn(4, '\t').collect::<Vec<_>>()[..] else {
        anyhow::bail!("cannot read javac's report: {line}");
    };
    let category = match code.trim_start_matches("compiler.err.") {
        code if code.starts_with("cant.resolve") => CANNOT_FIND_SYMBOL,
        "prob.found.req" => INCOMPATIBLE_TYPES,
        "doesnt.exist" => PACKAGE_DOES_NOT_EXIST,
        _ => OTHER,
    };
    Ok(CompileError {
        category: category.into(),
        file: file.into(),
        line: number.parse()?,
        message: Failure::one_line(message),
    })
}

impl std::fmt::Display for CompileError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_report_is_refused_or_read_as_it_stands() {
        let report = "compiler.err.cant.resolve.location\tA.java\t12\tcannot find symbol\ncompiler.err.expected\tA.java\t3\t';' expected\n";
        let mut refused = 0;
        for report in crate::base::fuzz::damaged(report) {
            for line in report.lines() {
                match read_error(line) {
                    Ok(error) => assert!(
                        error.category == OTHER || line.contains("cant.resolve"),
                        "{line:?}"
                    ),
                    Err(_) => refused += 1,
                }
            }
        }
        assert!(refused > 100);
    }
}

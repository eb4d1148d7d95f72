//! One module of a project, as its build tool describes it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, anyhow};
use indexmap::{IndexMap, IndexSet};

use super::{resources::ResourceFolder, runner::TestRunner};
use crate::{
    base::{store::files, text::Encoding},
    java::symbols::Container,
    services::jvm::{
        builds::resource::{Filter, Resource},
        check::TestSetup,
    },
};

const PROCESSOR_LIST: &str = "META-INF/services/javax.annotation.processing.Processor";

/// A set of tests, with the main code beside them. Every path is absolute.
#[derive(Default)]
pub struct Module {
    pub folder: PathBuf,
    /// Gradle's name for this set of tests. Empty for Maven, which has only one.
    name: String,
    pub build_folder: PathBuf,
    pub sources: Vec<PathBuf>,
    resources: Vec<ResourceFolder>,
    /// The folders and the jar that the main code is compiled to.
    pub outputs: Vec<PathBuf>,
    pub test_sources: Vec<PathBuf>,
    pub test_resources: Vec<ResourceFolder>,
    pub test_outputs: Vec<PathBuf>,
    pub class_path: Vec<PathBuf>,
    /// Without the module's own compiled tests, since suitelab compiles the version that it runs.
    pub test_class_path: Vec<PathBuf>,
    pub encoding: Encoding,
    /// Its release is 0 unless the module is built.
    pub test_setup: TestSetup,
    pub runners: Vec<TestRunner>,
    /// The files outside the build scripts from which its runners take settings.
    pub settings_files: Vec<PathBuf>,
    system_properties: Vec<String>,
    pub filter: Arc<Filter>,
}

impl Module {
    /// Reads lines of a key, a tab and a value. The key `module` starts a module, and a later
    /// description of a module replaces an earlier one.
    pub(super) fn read_all(description: &str) -> Result<Vec<Self>> {
        let mut described = Vec::<Self>::new();
        for (key, value) in description.lines().filter_map(|line| line.split_once('\t')) {
            if key == "module" {
                described.push(Self::default());
            }
            let module = described
                .last_mut()
                .context("the build described no module")?;
            module.set(key, value)?;
        }
        let mut latest = IndexMap::new();
        for mut module in described {
            module.tidy();
            latest.insert((module.folder.clone(), module.name.clone()), module);
        }
        Ok(latest.into_values().collect())
    }

    fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let path = || files::resolved(Path::new(value));
        match key {
            "module" => self.folder = path()?,
            "name" => self.name = value.to_owned(),
            "build_folder" => self.build_folder = path()?,
            "sources" => self.sources.push(path()?),
            "resources" => self.resources.push(ResourceFolder::read(value)?),
            "outputs" => self.outputs.push(path()?),
            "test_sources" => self.test_sources.push(path()?),
            "test_resources" => self.test_resources.push(ResourceFolder::read(value)?),
            "test_outputs" => self.test_outputs.push(path()?),
            "class_path" => self.class_path.push(path()?),
            "test_class_path" => self.test_class_path.push(path()?),
            "processors" => self.test_setup.processors.push(path()?),
            "compiler_option" => self.test_setup.compiler_options.push(value.to_owned()),
            "jvm_option" => self.test_setup.jvm_options.push(value.to_owned()),
            "system_property" if is_ours_to_set(value) => {}
            "system_property" => self.system_properties.push(format!("-D{value}")),
            "property" | "withheld" | "filtered" => {
                Arc::make_mut(&mut self.filter).set(key, value)?
            }
            "settings_file" => self.settings_files.push(path()?),
            "runner" => self.runners.push(TestRunner::named(value)),
            _ if self.runners.last_mut().is_some_and(|it| it.set(key, value)) => {}
            "encoding" => {
                self.encoding = value
                    .parse()
                    .map_err(|why| anyhow!("the build's encoding: {why}"))?
            }
            "jdk" => self.test_setup.release = value.parse()?,
            _ => anyhow::bail!("cannot read the build's description of {key}"),
        }
        Ok(())
    }

    fn tidy(&mut self) {
        let setup = &mut self.test_setup;
        for entries in [
            &mut self.class_path,
            &mut self.test_class_path,
            &mut setup.processors,
        ] {
            let distinct: IndexSet<_> = entries.drain(..).collect();
            entries.extend(distinct.into_iter().filter(|entry| {
                let is_jar = entry.is_file() && entry.extension().is_some_and(|it| it == "jar");
                (is_jar || entry.is_dir()) && !self.test_outputs.contains(entry)
            }));
        }
        let has_processor = |entry: &PathBuf| {
            let list = Container::open(entry).and_then(|mut entry| entry.read(PROCESSOR_LIST));
            list.is_ok_and(|list| list.is_some())
        };
        if !setup.processors.iter().any(has_processor) {
            setup.processors.clear();
        }
        setup.jvm_options = kept_options(&setup.jvm_options);
        setup.jvm_options.append(&mut self.system_properties);
        setup.compiler_options = kept_options(&setup.compiler_options);
        setup
            .compiler_options
            .retain(|option| !option.starts_with("--add-opens"));
        if setup
            .compiler_options
            .iter()
            .any(|option| option == "--enable-preview")
        {
            setup
                .compiler_options
                .extend(["-source".to_owned(), setup.release.to_string()]);
            setup.jvm_options.push("--enable-preview".to_owned());
        }
    }

    pub fn is_built(&self) -> bool {
        self.test_setup.release > 0
    }

    /// As opposed to one of Gradle's further sets of tests, or its test fixtures.
    pub fn is_usual(&self) -> bool {
        ["", "test"].contains(&self.name.as_str())
    }

    /// Whether this file is test code or test data that people wrote.
    pub fn holds_test_file(&self, path: &Path) -> bool {
        let usual_name = if self.is_usual() { "test" } else { &self.name };
        let is_among_the_tests = self.test_sources.iter().any(|root| path.starts_with(root))
            || path.starts_with(self.folder.join("src").join(usual_name));
        // A file that the main code has too, such as a licence, is the main code's.
        let is_only_the_tests =
            self.test_resource_name(path).is_some() && self.resource_name(path).is_none();
        (is_among_the_tests || is_only_the_tests) && !path.starts_with(&self.build_folder)
    }

    pub fn holds_main_source(&self, path: &Path) -> bool {
        self.sources.iter().any(|root| path.starts_with(root)) && !self.holds_test_file(path)
    }

    /// The name that a file has on the class path, if it is a resource of the main code.
    pub fn resource_name(&self, path: &Path) -> Option<PathBuf> {
        self.resources.iter().find_map(|it| it.name_of(path))
    }

    pub fn test_resource_name(&self, path: &Path) -> Option<PathBuf> {
        self.test_resources.iter().find_map(|it| it.name_of(path))
    }

    /// Whether the other is this module in another version of the build.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.folder, &self.name) == (&other.folder, &other.name)
    }

    /// The test resources, each with its name on the class path. A main resource into which the build
    /// has put a value of the user's is among them, without that value.
    pub fn resources_for_tests(&self) -> Result<Vec<(PathBuf, Resource)>> {
        let mut found = Vec::new();
        for folder in &self.test_resources {
            for (name, file) in folder.files()? {
                found.push((name, self.test_resource(&file, &file)));
            }
        }
        for folder in self.resources.iter().filter(|it| it.is_filtered) {
            for (name, file) in folder.files()? {
                if self.filter.withholds_from(&file)? {
                    found.push((name, Resource::filtered(file, self.filter.clone())));
                }
            }
        }
        Ok(found)
    }

    /// The test resource at `path`, as the build makes it from the `content` of one version.
    pub fn test_resource(&self, path: &Path, content: &Path) -> Resource {
        let is_filtered = |it: &ResourceFolder| it.is_filtered && it.name_of(path).is_some();
        match self.filter.outputs.get(content) {
            Some(output) => output.clone().into(),
            None if self.test_resources.iter().any(is_filtered) => {
                Resource::filtered(content.to_owned(), self.filter.clone())
            }
            None => content.to_owned().into(),
        }
    }
}

/// suitelab sets these itself, to confine a test and to load its classes.
fn is_ours_to_set(property: &str) -> bool {
    let ours = [
        "suitelab.",
        "jacoco-agent.",
        "java.io.tmpdir",
        "user.home",
        "user.dir",
        "java.class.path",
        "java.system.class.loader",
    ];
    ours.iter().any(|name| property.starts_with(name))
}

/// The options that tests may need to compile and run on the class path.
fn kept_options(written: &[String]) -> Vec<String> {
    let mut kept = IndexSet::new();
    let mut words = written.iter().flat_map(|option| option.split_whitespace());
    while let Some(word) = words.next() {
        let (name, attached) = word
            .split_once('=')
            .map_or((word, None), |(name, value)| (name, Some(value)));
        match name {
            "-parameters" | "--enable-preview" => drop(kept.insert(word.to_owned())),
            "--add-opens" | "--add-exports" | "--add-modules" => {
                let value = attached.or_else(|| words.next()).unwrap_or_default();
                // The project's own modules do not exist on a class path.
                if value.starts_with("java.") || value.starts_with("jdk.") {
                    kept.insert(match value.split_once('=') {
                        Some((package, _)) => format!("{name}={package}=ALL-UNNAMED"),
                        None => format!("{name}={value}"),
                    });
                }
            }
            _ => {}
        }
    }
    kept.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_options_that_open_the_jdk_are_kept() {
        let written = "-Dtoken=secret --add-opens java.base/java.lang=shop.core --add-opens=shop.core/shop=junit -Xmx1g -parameters";
        assert_eq!(
            kept_options(&[written.to_owned()]),
            ["--add-opens=java.base/java.lang=ALL-UNNAMED", "-parameters"]
        );
    }
}

//! Maven fetches every jar, because it honours the user's mirrors and proxies.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::build_tool::{self, DEADLINE, Depth};
use crate::{
    base::{
        process::{Finished, Job},
        store::{Key, Store, files},
        terminal,
    },
    services::{
        jvm::{
            Jvm,
            harness::{self, Part},
            refuse_if_signalled,
            tools::toolbox::Tool,
        },
        tools::{self, pins},
    },
};

/// An extension of Maven's that writes down each module as Maven sees it.
const DESCRIBE_MODULES: Part = Part {
    name: "extension of Maven",
    sources: &["suitelab/builds/"],
    libraries: &[],
};
const COMPONENTS: &str = "<component-set><components><component>\
    <role>org.apache.maven.eventspy.EventSpy</role><role-hint>suitelab</role-hint>\
    <implementation>suitelab.builds.DescribeModules</implementation>\
    </component></components></component-set>";
/// Plugins that rewrite the user's sources, that refuse a tree for its style, or that only cost time.
const SKIPPED_PLUGINS: [&str; 15] = [
    "-Dspotless.skip",
    "-Dspotless.apply.skip",
    "-Dspotless.check.skip",
    "-Dformatter.skip",
    "-Dfmt.skip",
    "-Dimpsort.skip",
    "-Dsort.skip",
    "-Dlicense.skip",
    "-Dspring-javaformat.skip",
    "-Drat.skip",
    "-Denforcer.skip",
    "-Dcheckstyle.skip",
    "-Dpmd.skip",
    "-Danimal.sniffer.skip",
    "-Dmaven.buildNumber.skip",
];

/// `group:artifact:version`, of characters that are safe in XML and in a path.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(into = "String")]
pub struct Coordinates {
    group: String,
    pub artifact: String,
    pub version: String,
}

impl<'de> Deserialize<'de> for Coordinates {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        crate::base::yaml::scalar(deserializer, "group:artifact:version", Self::parse)
    }
}

impl Coordinates {
    pub fn parse(text: &str) -> Result<Self, String> {
        let is_plain = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c))
        };
        match text.split(':').collect::<Vec<_>>()[..] {
            [group, artifact, version] if [group, artifact, version].into_iter().all(is_plain) => {
                Ok(Self {
                    group: group.into(),
                    artifact: artifact.into(),
                    version: version.into(),
                })
            }
            _ => Err(format!(
                "`{text}` is not group:artifact:version, such as org.apache.commons:commons-csv:1.0"
            )),
        }
    }
}

impl From<Coordinates> for String {
    fn from(coordinates: Coordinates) -> Self {
        coordinates.to_string()
    }
}

impl std::fmt::Display for Coordinates {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.group, self.artifact, self.version)
    }
}

impl Jvm {
    /// A pinned jar, under its own name: EvoSuite's runtime finds itself by that.
    pub fn pinned_jar(&self, jar: &pins::Jar) -> Result<PathBuf> {
        self.once(jar.file, || {
            // With a damaged jar, sound suites would be recorded as not compiling.
            let installed = self.home.tools().join(jar.folder());
            if installed.exists() && tools::verify(&installed.join(jar.file), jar.sha256).is_err() {
                terminal::warn(format!(
                    "{} is damaged; installing it again",
                    installed.display()
                ));
                files::remove_folder(&installed)?;
            }
            let folder = tools::install(&self.home, jar.folder(), |folder| {
                // As plain text: a tool that is missing says nothing about a subject.
                self.fetch_artifact(jar.artifact, folder)
                    .map_err(|why| anyhow!("{why}"))?;
                tools::verify(&folder.join(jar.file), jar.sha256)
            })?;
            Ok(folder.join(jar.file))
        })
    }

    /// Installs what checks need, for machines that share this folder and have no network.
    pub fn install_tools(&self) -> Result<()> {
        self.jdk()?;
        self.for_pit().jdk()?;
        pins::FOR_CHECKS
            .iter()
            .try_for_each(|jar| self.pinned_jar(jar).map(drop))
    }

    /// Copies the artifacts and all they need into `folder`, numbered in class path order.
    pub fn fetch_with_dependencies(&self, artifacts: &[&Coordinates], folder: &Path) -> Result<()> {
        let scratch = self.home.scratch()?;
        let dependency = |Coordinates {
                              group,
                              artifact,
                              version,
                          }: &&Coordinates| {
            format!(
                "<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version></dependency>"
            )
        };
        let pom = format!(
            "<project><modelVersion>4.0.0</modelVersion><groupId>suitelab</groupId><artifactId>subject</artifactId>\
             <version>0</version><dependencies>{}</dependencies></project>",
            artifacts.iter().map(dependency).collect::<String>()
        );
        files::write(&scratch.path().join("pom.xml"), pom)?;
        self.copy_class_path(scratch.path(), &artifacts[0].to_string(), folder)
    }

    /// Compiles the project at `root`, or only one of its modules and what that needs. Each module
    /// is described in the file `description`, even if its tests do not compile.
    pub fn describe_maven_build(
        &self,
        root: &Path,
        only_module: Option<&Path>,
        (description, depth): (&Path, Depth),
    ) -> Result<Finished> {
        let extension = format!(
            "-Dmaven.ext.class.path={}",
            self.maven_extension()?.display()
        );
        let output = format!("-Dsuitelab.description={}", description.display());
        // No plugin is bound to the first phase of cleaning.
        let phase = match depth {
            Depth::Settings => "pre-clean",
            Depth::Classes | Depth::Tests => "test-compile",
        };
        let mut args = vec![phase, "--fail-at-end", &extension, &output];
        args.extend(SKIPPED_PLUGINS);
        let only_module = only_module.map(Path::to_string_lossy);
        if let Some(module) = &only_module {
            args.extend(["--also-make", "--projects", module]);
        }
        self.run_maven(root, &args, &root.display().to_string(), Job::inherit_all)
    }

    fn maven_extension(&self) -> Result<PathBuf> {
        let maven = tools::install_program(&self.home, &pins::MAVEN)?;
        let key = Key::new(
            "helpers",
            json!([harness::Code, self.version, pins::MAVEN.folder]),
        );
        Store::at(self.home.tools()).folder(&key, |classes| {
            self.compile_part(&DESCRIBE_MODULES, &[maven.join("opt/maven/lib/*")], classes)?;
            files::write(&classes.join("META-INF/plexus/components.xml"), COMPONENTS)
        })
    }

    pub fn fetch_artifact(&self, artifact: &str, folder: &Path) -> Result<()> {
        require_built(&self.copy_artifact(artifact, folder)?, artifact)
    }

    /// Puts one of an artifact's other jars, such as `sources`, in `folder` if it was published.
    pub fn fetch_classified(
        &self,
        artifact: &Coordinates,
        classifier: &str,
        folder: &Path,
    ) -> Result<()> {
        let name = format!("{artifact}:jar:{classifier}");
        let finished = self.copy_artifact(&name, folder)?;
        if finished.output.contains(&format!(
            "Could not find artifact {}:{}:jar:{classifier}",
            artifact.group, artifact.artifact
        )) {
            return Ok(());
        }
        require_built(&finished, &name)
    }

    fn copy_class_path(&self, project: &Path, name: &str, folder: &Path) -> Result<()> {
        let scratch = self.home.scratch()?;
        let list = scratch.path().join("classpath.txt");
        let goal = format!("{}:build-classpath", pins::MAVEN_DEPENDENCY_PLUGIN);
        let output = format!("-Dmdep.outputFile={}", list.display());
        // The test scope is the only one that holds both provided and runtime dependencies.
        let args = [&goal, &output, "-DincludeScope=test"];
        let finished = self.maven(project, &args, name)?;
        require_built(&finished, name)?;
        let class_path = fs::read_to_string(&list)
            .with_context(|| format!("Maven wrote no class path for {name}"))?;
        let jars = std::env::split_paths(class_path.trim())
            .filter(|path| path.extension().is_some_and(|extension| extension == "jar"));
        for (index, jar) in jars.enumerate() {
            let name = format!(
                "{index:04}-{}",
                jar.file_name().unwrap_or_default().display()
            );
            fs::copy(&jar, folder.join(name))
                .with_context(|| format!("cannot copy {}", jar.display()))?;
        }
        Ok(())
    }

    fn copy_artifact(&self, artifact: &str, folder: &Path) -> Result<Finished> {
        let goal = format!("{}:copy", pins::MAVEN_DEPENDENCY_PLUGIN);
        let which = format!("-Dartifact={artifact}");
        let target = format!("-DoutputDirectory={}", folder.display());
        self.maven(
            self.home.scratch()?.path(),
            &[&goal, &which, &target],
            artifact,
        )
    }

    /// For our own downloads and other people's projects, which get nothing of the user's environment.
    fn maven(&self, folder: &Path, args: &[&str], name: &str) -> Result<Finished> {
        let args = [&["--update-snapshots", "--strict-checksums"], args].concat();
        self.run_maven(folder, &args, name, |job| {
            job.inherit(["PATH", "HOME", "MAVEN_ARGS"])
        })
    }

    fn run_maven(
        &self,
        folder: &Path,
        args: &[&str],
        name: &str,
        with_environment: fn(Job) -> Job,
    ) -> Result<Finished> {
        let maven = tools::install_program(&self.home, &pins::MAVEN)?;
        let trust_store = self.trust_store()?;
        // Maven's local repository is not safe for two processes at once.
        let waiting = terminal::quiet_spinner("waiting for another run of Maven");
        let _lock = files::lock(&self.home.tools().join("repository.lock"))?;
        drop(waiting);
        let _spinner = terminal::spinner(&format!("Maven is preparing {name}"));
        let own_options = std::env::var("MAVEN_OPTS").unwrap_or_default();
        // Read, never written: it holds what the user has put there with `mvn install`.
        let users_repository = dirs::home_dir()
            .map(|home| home.join(".m2/repository"))
            .filter(|folder| folder.is_dir());
        let finished = with_environment(Job::new(maven.join("opt/maven/bin/mvn"), folder))
            .env("JAVA_HOME", self.jdk()?)
            .env("LC_ALL", "C.UTF-8")
            .env(
                "MAVEN_OPTS",
                format!("-XX:TieredStopAtLevel=1 {own_options}"),
            )
            .args(["--batch-mode", "--no-transfer-progress"])
            .arg(format!(
                "-Dmaven.repo.local={}",
                self.home.tools().join("repository").display()
            ))
            .args(
                (!own_options.contains("trustStore="))
                    .then(|| format!("-Djavax.net.ssl.trustStore={}", trust_store.display())),
            )
            .args(
                users_repository
                    .map(|folder| format!("-Dmaven.repo.local.tail={}", folder.display())),
            )
            .args(args)
            .deadline(DEADLINE)
            .run()?;
        refuse_if_signalled(&finished)?;
        Ok(finished)
    }

    /// The platform's root certificates as a Java trust store. The JDK's own fail behind a company
    /// proxy.
    pub fn trust_store(&self) -> Result<PathBuf> {
        self.once("trust store", || {
            let roots: Vec<u8> = rustls_native_certs::load_native_certs()
                .certs
                .iter()
                .flat_map(|root| root.to_vec())
                .collect();
            ensure!(
                !roots.is_empty(),
                "this system has no root certificates\nhint: install them, or set SSL_CERT_FILE"
            );
            let folder = tools::install(
                &self.home,
                &format!("roots-{}", &files::digest(&roots)[..12]),
                |folder| {
                    fs::write(folder.join("roots.der"), &roots)?;
                    let files = ["roots.der", "roots.jks"]
                        .map(|name| folder.join(name).to_string_lossy().into_owned());
                    self.ask(Tool::TrustStore, &files).map(drop)
                },
            )?;
            Ok(folder.join("roots.jks"))
        })
    }
}

pub fn require_built(finished: &Finished, name: &str) -> Result<()> {
    if finished.succeeded() {
        return Ok(());
    }
    let errors: Vec<_> = finished
        .output
        .lines()
        .filter_map(|line| line.strip_prefix("[ERROR] "))
        .take_while(|line| !line.trim().is_empty())
        .collect();
    let hint = if finished.output.contains("COMPILATION ERROR") {
        "`mvn compile` must pass in the project"
    } else {
        "check the coordinates and the network; mirrors and proxies belong in ~/.m2/settings.xml"
    };
    Err(build_tool::failure(
        &format!("Maven cannot prepare {name}"),
        &errors,
        finished,
        hint,
    ))
}

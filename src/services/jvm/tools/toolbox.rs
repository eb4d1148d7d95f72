//! The JVM that keeps javac, JaCoCo, PIT and our own tools warm. It runs none of the subject's code,
//! so any failure of it is ours.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;
use tempfile::TempDir;

use super::pit;
use crate::{
    base::process::{Conversation, Heard},
    services::{
        jvm::{Jvm, SKIP_VERIFIER, TOOL_DEADLINE, harness::Part, join, refuse_if_signalled},
        tools::pins,
    },
};

/// Such a JVM is replaced after so many requests, since javac and PIT keep files open.
const REQUESTS_PER_JVM: usize = 1000;

/// For the tools that must work before any jar can be fetched.
const WITHOUT_JARS: Part = Part {
    name: "tools without jars",
    sources: &[
        "suitelab/protocol/",
        "suitelab/tools/Serve",
        "suitelab/tools/Entities",
        "suitelab/tools/TrustStore",
        "suitelab/tools/Zones",
    ],
    libraries: &[],
};
const WITHOUT_PIT: Part = Part {
    name: "tools without PIT",
    sources: &["suitelab/protocol/", "suitelab/tools/"],
    libraries: &[pins::ASM, pins::ASM_TREE, pins::JACOCO_CLI],
};
const ALL: Part = Part {
    name: "tools",
    sources: &["suitelab/protocol/", "suitelab/tools/", "suitelab/mutants/"],
    libraries: &[
        pins::ASM,
        pins::ASM_TREE,
        pins::JACOCO_CLI,
        pins::PIT,
        pins::PIT_ENTRY,
    ],
};

/// Each is the harness's class of that name.
#[derive(Clone, Copy, PartialEq, strum::Display)]
pub enum Tool {
    AddGoals,
    Compile,
    Coverage,
    Entities,
    Fingerprint,
    Mutate,
    Tap,
    TrustStore,
    Zones,
}

pub struct Toolbox {
    conversation: Conversation,
    requests: usize,
    _scratch: TempDir,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reply<T> {
    answer: T,
}

impl Jvm {
    /// For a tool that takes words, as a command does, and answers with lines.
    pub fn ask(&self, tool: Tool, words: &[impl AsRef<str>]) -> Result<Vec<String>> {
        let words: Vec<_> = words.iter().map(AsRef::as_ref).collect();
        self.call(tool, &json!({"words": words}))
    }

    pub fn call<T: DeserializeOwned>(&self, tool: Tool, request: &impl Serialize) -> Result<T> {
        let part = match tool {
            Tool::Entities | Tool::TrustStore | Tool::Zones => &WITHOUT_JARS,
            _ if self.release() < pit::OLDEST_JDK => &WITHOUT_PIT,
            _ => &ALL,
        };
        let package = if tool == Tool::Mutate {
            "mutants"
        } else {
            "tools"
        };
        let idle = self
            .toolboxes
            .lock()
            .unwrap()
            .get_mut(part.name)
            .and_then(Vec::pop);
        let mut toolbox = idle.map_or_else(|| self.open_toolbox(part), Ok)?;
        let message = json!({"tool": format!("suitelab.{package}.{tool}"), "request": request});
        toolbox.conversation.say(&message)?;
        let reply: Reply<T> = match toolbox.conversation.hear(TOOL_DEADLINE)? {
            Heard::Message(reply) => reply,
            Heard::Silence => bail!(
                "{tool} gave no answer in {}",
                humantime::format_duration(TOOL_DEADLINE)
            ),
            Heard::End => {
                let finished = toolbox.conversation.finish()?;
                refuse_if_signalled(&finished)?;
                bail!(
                    "{tool} failed ({}):\n{}",
                    finished.exit,
                    finished.last_lines(20)
                );
            }
        };
        toolbox.requests += 1;
        if toolbox.requests < REQUESTS_PER_JVM {
            let mut idle = self.toolboxes.lock().unwrap();
            idle.entry(part.name).or_default().push(toolbox);
        }
        Ok(reply.answer)
    }

    fn open_toolbox(&self, part: &Part) -> Result<Toolbox> {
        let scratch = self.home.scratch()?;
        let class_path = [vec![self.classes_of(part)?], self.libraries_of(part)?].concat();
        let job = self
            .java(scratch.path(), "")?
            .args(self.can_skip_verifier().then_some(SKIP_VERIFIER))
            .args(["-cp", &join(&class_path)?, "suitelab.tools.Serve"]);
        Ok(Toolbox {
            conversation: job.converse()?,
            requests: 0,
            _scratch: scratch,
        })
    }
}

//! The model that needs no key: Ollama on loopback, for as long as this value lives.

use std::{
    fs,
    net::{SocketAddr, TcpListener, TcpStream},
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};
use serde_json::Value;
use tempfile::TempDir;

use super::gguf;
use crate::{
    base::{
        process::{Job, Running},
        store::{Home, files},
        terminal,
    },
    services::tools::{self, pins},
};

const START_DEADLINE: Duration = Duration::from_secs(120);
const CONVERTED: &str = "model.gguf";

pub struct Ollama {
    server: Running,
    address: SocketAddr,
    scratch: TempDir,
}

impl Ollama {
    pub fn serve(home: &Home, model: &pins::HubModel, context_window: Option<u64>) -> Result<Self> {
        Self::start(
            home,
            &tools::install(home, &model.folder(), |models| import(home, model, models))?,
            context_window,
        )
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    pub fn if_alive(mut self) -> Option<Self> {
        (!self.server.has_ended()).then_some(self)
    }

    fn start(home: &Home, models: &Path, context_window: Option<u64>) -> Result<Self> {
        let scratch = home.scratch()?;
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let mut server = command(home, scratch.path(), address)?
            .arg("serve")
            .env("OLLAMA_MODELS", models)
            .env(
                "OLLAMA_CONTEXT_LENGTH",
                context_window.unwrap_or(0).to_string(),
            )
            .env("OLLAMA_NUM_PARALLEL", "1")
            .env("OLLAMA_KEEP_ALIVE", "-1")
            .start()?;
        let started = Instant::now();
        while TcpStream::connect(address).is_err() {
            if server.has_ended() {
                bail!("Ollama did not start:\n{}", server.wait()?.last_lines(10));
            }
            ensure!(
                started.elapsed() < START_DEADLINE,
                "Ollama did not start within two minutes\nhint: run again when the machine is less busy"
            );
            std::thread::sleep(Duration::from_millis(50));
        }
        Ok(Self {
            server,
            address,
            scratch,
        })
    }
}

/// The context window of `model`, from Ollama's list of the models that it has loaded.
pub fn window_of(model: &str, loaded: &Value) -> Option<u64> {
    let names = [model.to_owned(), format!("{model}:latest")];
    let is_model = |entry: &&Value| {
        names.iter().any(|name| {
            entry["name"]
                .as_str()
                .is_some_and(|it| it.eq_ignore_ascii_case(name))
        })
    };
    loaded["models"].as_array()?.iter().find(is_model)?["context_length"].as_u64()
}

fn command(home: &Home, folder: &Path, address: SocketAddr) -> Result<Job> {
    Ok(Job::new(
        tools::install_program(home, &pins::OLLAMA)?.join("bin/ollama"),
        folder,
    )
    .env("HOME", folder)
    .env("TMPDIR", folder)
    .env("OLLAMA_HOST", address.to_string())
    .env("OLLAMA_NO_CLOUD", "1"))
}

fn import(home: &Home, model: &pins::HubModel, models: &Path) -> Result<()> {
    terminal::note(format!(
        "installing {} ({} to download, once)",
        model.repository, model.download_size
    ));
    let ollama = Ollama::start(home, models, None)?;
    let weights = ollama.scratch.path().join("weights");
    files::write(&weights.join("Modelfile"), modelfile(model.family))?;
    for (file, sha256) in model.files {
        tools::download(
            &tools::hub_file(model.repository, model.revision, file),
            sha256,
            &weights.join(file),
        )?;
    }
    let _spinner = terminal::spinner(&format!("quantising {}", model.short_name()));
    gguf::convert(model, &weights, &weights.join(CONVERTED))?;
    let created = command(home, &weights, ollama.address)?
        .args([
            "create",
            "--quantize",
            pins::QUANTISATION,
            &model.served_name(),
        ])
        .run()?;
    ensure!(
        created.succeeded(),
        "Ollama cannot import the model:\n{}",
        created.last_lines(1)
    );
    drop(ollama);
    remove_unused_blobs(models)
}

/// Tells Ollama where the weights are, and how to write a conversation in the ChatML format.
fn modelfile(family: &pins::ModelFamily) -> String {
    let messages =
        "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}";
    let pins::ModelFamily {
        prompt_start,
        answer_start,
        ..
    } = family;
    format!(
        "FROM ./{CONVERTED}\n\
         TEMPLATE \"\"\"{prompt_start}{messages}<|im_start|>assistant\n{answer_start}\"\"\"\n\
         PARAMETER stop \"<|im_end|>\"\n"
    )
}

/// The import leaves a full-precision copy of the weights behind.
fn remove_unused_blobs(models: &Path) -> Result<()> {
    let manifests = files::list(&models.join("manifests"))?
        .iter()
        .map(fs::read_to_string)
        .collect::<Result<String, _>>()?;
    for blob in files::list(&models.join("blobs"))? {
        if !manifests.contains(
            &blob
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .replace('-', ":"),
        ) {
            fs::remove_file(blob)?;
        }
    }
    Ok(())
}

/// An answer of `/api/embed`, in the form that other servers give it.
pub fn as_compatible_embedding(answer: &Value) -> Value {
    serde_json::json!({
        "model": answer["model"],
        "data": [{"embedding": answer["embeddings"][0]}],
        "usage": {"prompt_tokens": answer["prompt_eval_count"]},
    })
}

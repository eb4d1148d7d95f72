//! Pinned, checksummed downloads, installed on first need and without root.
//!
//! Invariant: a tool's folder exists only when it is complete.

pub mod pins;

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use rattler_conda_types::{Channel, ChannelConfig};
use reqwest::{StatusCode, blocking::RequestBuilder};

use self::pins::{Jdk, Program};
use crate::base::{
    retry,
    store::{Home, files},
    terminal,
};

const DOWNLOAD_RETRIES: u32 = 3;
/// Gives every logical font of AWT the one font that is installed with the JDK.
const FONT_CONFIGURATION: &str = "version=1
sequence.allfonts=default
allfonts.default=DejaVu Sans
filename.DejaVu_Sans=$JRE_LIB_FONTS/DejaVuSans.ttf
";

/// The folder `tools/<name>`, which `fill` populates if it is not there yet.
pub fn install(home: &Home, name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = home.tools().join(name);
    if !folder.exists() {
        let _lock = files::lock(&folder.with_added_extension("lock"))?;
        if !folder.exists() {
            files::build_folder(&folder, fill).with_context(|| format!("cannot install {name}"))?;
        }
    }
    Ok(folder)
}

/// Unpacks a program's conda-forge packages into one folder.
pub fn install_program(home: &Home, program: &Program) -> Result<PathBuf> {
    install(home, program.folder, |folder| unpack(program, folder))
}

/// Returns its `JAVA_HOME`.
pub fn install_jdk(home: &Home, jdk: &Jdk) -> Result<PathBuf> {
    let folder = install(home, jdk.program.folder, |folder| {
        unpack(&jdk.program, folder)?;
        // With these, AWT can measure and draw text on a system that has no fonts.
        let lib = folder
            .join(jdk.home)
            .join(if jdk.release == 8 { "jre/lib" } else { "lib" });
        files::write(&lib.join("fonts/DejaVuSans.ttf"), dejavu::sans::regular())?;
        files::write(&lib.join("fontconfig.properties"), FONT_CONFIGURATION)
    })?;
    Ok(folder.join(jdk.home))
}

fn unpack(program: &Program, folder: &Path) -> Result<()> {
    let channel = Channel::from_name(
        "conda-forge",
        &ChannelConfig::default_with_root_dir(folder.to_owned()),
    );
    let (subdir, packages) = program.packages()?;
    for (file, sha256) in packages {
        let archive = folder.join(file);
        download(
            &format!("{}{subdir}/{file}", channel.base_url.as_str()),
            sha256,
            &archive,
        )?;
        rattler_package_streaming::fs::extract(&archive, folder)?;
        std::fs::remove_file(archive)?;
    }
    Ok(())
}

/// The Hugging Face hub, or the mirror in `HF_ENDPOINT`.
pub fn hub() -> String {
    std::env::var("HF_ENDPOINT")
        .unwrap_or("https://huggingface.co".into())
        .trim_end_matches('/')
        .to_owned()
}

pub fn hub_file(repository: &str, revision: &str, file: &str) -> String {
    format!("{}/{repository}/resolve/{revision}/{file}", hub())
}

pub fn download(url: &str, sha256: &str, target: &Path) -> Result<()> {
    fetch(url, target)?;
    verify(target, sha256)
}

pub fn verify(file: &Path, sha256: &str) -> Result<()> {
    let found = files::digest_path(file)?;
    ensure!(
        found == sha256,
        "{} has SHA-256 {found}, not the pinned {sha256}\n\
         hint: delete it and try again; if that repeats, a proxy or mirror is serving another file",
        file.display()
    );
    Ok(())
}

/// Without a checksum: only for what the user names, which we cannot pin.
pub fn fetch(url: &str, target: &Path) -> Result<()> {
    // For a blocking client the time-out applies to each read, not to the whole body.
    let client = reqwest::blocking::Client::builder()
        .timeout(Duration::from_secs(300))
        .build()?;
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    terminal::note(format!("downloading {name}"));
    let mut retries = 0;
    loop {
        let mut asked_wait = None;
        let mut attempt = || -> Result<()> {
            let response = with_hub_token(client.get(url), url).send()?;
            asked_wait = retry::retry_after(response.headers());
            let response = response.error_for_status()?;
            let bar = terminal::download(&name, response.content_length());
            io::copy(&mut bar.wrap_read(response), &mut File::create(target)?)?;
            Ok(())
        };
        let Err(error) = attempt() else { return Ok(()) };
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == io::ErrorKind::StorageFull)
        {
            return Err(error.context(format!("cannot write {}", target.display())));
        }
        let status = error
            .downcast_ref::<reqwest::Error>()
            .and_then(reqwest::Error::status);
        let is_refused = status.is_some_and(|status| {
            status.is_client_error() && status != StatusCode::TOO_MANY_REQUESTS
        });
        if is_refused || retries == DOWNLOAD_RETRIES || !retry::wait(retries, asked_wait) {
            let hint = match status {
                Some(
                    StatusCode::UNAUTHORIZED
                    | StatusCode::FORBIDDEN
                    | StatusCode::TOO_MANY_REQUESTS,
                ) if is_on_the_hub(url) => "set HF_TOKEN to a token that may read it",
                _ => "check the network and HTTPS_PROXY",
            };
            bail!(
                "cannot download {url}: {}\nhint: {hint}, then run again",
                error.root_cause()
            );
        }
        retries += 1;
    }
}

fn is_on_the_hub(url: &str) -> bool {
    url.starts_with(&format!("{}/", hub()))
}

/// The token goes to the hub alone. reqwest drops it where a redirect leads to another host.
fn with_hub_token(request: RequestBuilder, url: &str) -> RequestBuilder {
    match std::env::var("HF_TOKEN") {
        Ok(token) if is_on_the_hub(url) && !token.trim().is_empty() => {
            request.bearer_auth(token.trim())
        }
        _ => request,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_download_waits_out_a_rate_limit_and_must_match_its_pin() {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let url = format!("http://{}/tool.jar", server.server_addr());
        std::thread::spawn(move || {
            for (request, status) in server.incoming_requests().zip([429, 200, 200]) {
                let response = tiny_http::Response::from_string("content")
                    .with_status_code(status)
                    .with_header("Retry-After: 0".parse::<tiny_http::Header>().unwrap());
                request.respond(response).unwrap();
            }
        });
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("tool.jar");
        download(&url, &files::digest("content"), &target).unwrap();
        let error = download(&url, &files::digest("other"), &target).unwrap_err();
        assert!(error.to_string().contains("not the pinned"));
    }
}

//! Headless Chromium, driven through chromedriver on loopback.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use serde_json::{Value, json};

use super::{Driver, Request};
use crate::project::Project;

pub struct Chromium {
    driver: Child,
    session: String,
}

impl Chromium {
    /// Its profile and its downloads lie in the project.
    pub fn start(project: &Project) -> Self {
        let spawned = Command::new("chromedriver")
            .arg("--port=0")
            .stdout(Stdio::piped())
            .spawn();
        let mut driver = spawned.expect("these tests need Debian's chromium-driver");
        let mut said = BufReader::new(driver.stdout.take().unwrap())
            .lines()
            .map_while(Result::ok);
        let port = said.find_map(|line| {
            Some(
                line.split_once("successfully on port ")?
                    .1
                    .trim_end_matches('.')
                    .to_owned(),
            )
        });
        std::thread::spawn(move || said.count());
        let mut browser = Self {
            driver,
            session: format!("http://127.0.0.1:{}/session", port.unwrap()),
        };
        let profile = format!("--user-data-dir={}", project.path("profile").display());
        let options = json!({
            "args": ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", profile],
            "prefs": {"download.default_directory": project.path("downloads/Chromium")},
        });
        let wanted = json!({"goog:chromeOptions": options, "timeouts": {"implicit": 20_000}});
        let opened = browser.post("", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session += &format!("/{}", opened["sessionId"].as_str().unwrap());
        browser
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        let response = client()
            .post(format!("{}{path}", self.session))
            .json(&body)
            .send()
            .unwrap();
        let status = response.status();
        let mut answer = response.json::<Value>().unwrap();
        assert!(
            status.is_success(),
            "{body}: {}",
            answer["value"]["message"]
        );
        answer["value"].take()
    }
}

impl Driver for Chromium {
    fn send(&self, request: Request, body: Value) -> Value {
        let element = body["id"].as_str().unwrap_or_default();
        let path = match request {
            Request::Navigate => "/url".to_owned(),
            Request::Back => "/back".to_owned(),
            Request::Refresh => "/refresh".to_owned(),
            Request::FindElement => "/element".to_owned(),
            Request::ElementClick => format!("/element/{element}/click"),
            Request::ElementSendKeys => format!("/element/{element}/value"),
            Request::ExecuteScript => "/execute/sync".to_owned(),
            Request::SetWindowRect => "/window/rect".to_owned(),
            Request::NewWindow => "/window/new".to_owned(),
            Request::SwitchToWindow => "/window".to_owned(),
        };
        self.post(&path, body)
    }
}

fn client() -> reqwest::blocking::Client {
    reqwest::blocking::Client::builder()
        .no_proxy()
        .timeout(std::time::Duration::from_secs(120))
        .build()
        .unwrap()
}

impl Drop for Chromium {
    fn drop(&mut self) {
        let _ = client().delete(&self.session).send();
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}

//! Headless Chromium, driven through chromedriver on loopback.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
};

use serde_json::{Value, json};

use crate::project::*;

pub struct Browser {
    driver: Child,
    session: String,
}

impl Browser {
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
            "args": ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--window-size=1400,1000", profile],
            "prefs": {"download.default_directory": project.path("downloads")},
        });
        let wanted = json!({"goog:chromeOptions": options, "timeouts": {"implicit": 20_000}});
        let opened = browser.send("", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session += &format!("/{}", opened["sessionId"].as_str().unwrap());
        browser
    }

    pub fn open(&self, page: &Path) {
        self.send("/url", json!({"url": "about:blank"}));
        self.send("/url", json!({"url": format!("file://{}", page.display())}));
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.send(&format!("{}/click", self.find(selector)), json!({}));
    }

    #[track_caller]
    pub fn write(&self, selector: &str, text: &str) {
        self.send(
            &format!("{}/value", self.find(selector)),
            json!({"text": text}),
        );
    }

    /// Waits until there is such an element.
    #[track_caller]
    pub fn text(&self, selector: &str) -> String {
        self.find(selector);
        self.evaluate(&format!(
            "document.querySelector({}).textContent",
            json!(selector)
        ))
        .as_str()
        .unwrap()
        .to_owned()
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.send(
            "/execute/sync",
            json!({"script": format!("return {expression}"), "args": []}),
        )
    }

    #[track_caller]
    fn find(&self, selector: &str) -> String {
        let found = self.send(
            "/element",
            json!({"using": "css selector", "value": selector}),
        );
        format!(
            "/element/{}",
            found
                .as_object()
                .unwrap()
                .values()
                .next()
                .unwrap()
                .as_str()
                .unwrap()
        )
    }

    #[track_caller]
    fn send(&self, path: &str, body: Value) -> Value {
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

fn client() -> reqwest::blocking::Client {
    reqwest::blocking::Client::builder()
        .no_proxy()
        .timeout(std::time::Duration::from_secs(120))
        .build()
        .unwrap()
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = client().delete(&self.session).send();
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}

//! Headless Firefox, driven on loopback by its own protocol, Marionette. Debian has no geckodriver.

use std::{
    cell::RefCell,
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Command, Stdio},
    time::Duration,
};

use serde_json::{Value, json};

use super::{Driver, Request};
use crate::project::{Project, wait_for};

pub struct Firefox {
    process: Child,
    connection: RefCell<BufReader<TcpStream>>,
}

impl Firefox {
    /// Its profile and its downloads lie in the project.
    pub fn start(project: &Project) -> Self {
        let preferences = [
            ("marionette.port", json!(0)),
            ("browser.download.folderList", json!(2)),
            (
                "browser.download.dir",
                json!(project.path("downloads/Firefox")),
            ),
            ("browser.download.alwaysOpenPanel", json!(false)),
            ("network.dns.disabled", json!(true)),
        ];
        let lines = preferences.map(|(name, value)| format!("user_pref(\"{name}\", {value});\n"));
        project.write("firefox/user.js", lines.concat());
        fs::create_dir_all(project.path("downloads/Firefox")).unwrap();
        let process = Command::new("firefox-esr")
            .args(["--headless", "--marionette", "--no-remote", "--profile"])
            .arg(project.path("firefox"))
            .env("HOME", project.path("firefox"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect("these tests need Debian's firefox-esr");
        let stream = wait_for("Firefox", 180, || {
            let port = fs::read_to_string(project.path("firefox/MarionetteActivePort")).ok()?;
            TcpStream::connect(("127.0.0.1", port.trim().parse().ok()?)).ok()
        });
        stream
            .set_read_timeout(Some(Duration::from_secs(180)))
            .unwrap();
        let firefox = Self {
            process,
            connection: RefCell::new(BufReader::new(stream)),
        };
        let _greeting = firefox.receive();
        firefox.command(
            "WebDriver:NewSession",
            json!({"timeouts": {"implicit": 20_000}}),
        );
        firefox
    }

    fn command(&self, name: &str, body: Value) -> Value {
        self.transmit(name, &body).unwrap();
        let mut answer = self.receive();
        assert!(answer[2].is_null(), "{body}: {}", answer[2]["message"]);
        let mut result = answer[3].take();
        result.get_mut("value").map(Value::take).unwrap_or(result)
    }

    /// A message is its length, a colon and JSON.
    fn transmit(&self, name: &str, body: &Value) -> std::io::Result<()> {
        let message = json!([0, 1, name, body]).to_string();
        let framed = format!("{}:{message}", message.len());
        self.connection
            .borrow_mut()
            .get_mut()
            .write_all(framed.as_bytes())
    }

    fn receive(&self) -> Value {
        let mut connection = self.connection.borrow_mut();
        let mut length = Vec::new();
        connection.read_until(b':', &mut length).unwrap();
        length.pop();
        let mut message = vec![0; String::from_utf8(length).unwrap().parse().unwrap()];
        connection.read_exact(&mut message).unwrap();
        serde_json::from_slice(&message).unwrap()
    }
}

impl Driver for Firefox {
    fn send(&self, request: Request, body: Value) -> Value {
        self.command(&format!("WebDriver:{request:?}"), body)
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

//! A scripted stand-in for a chat endpoint, on loopback.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};

/// One request on each connection. tiny_http can leave a burst of kept-alive connections unread.
pub struct ChatServer {
    address: SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone)]
pub struct Request {
    /// From 0.
    pub number: usize,
    pub body: Value,
    pub authorization: String,
    /// The request's first line, and then each header.
    pub head: Vec<String>,
}

pub struct Reply(pub u16, pub Value);

impl ChatServer {
    pub fn start(script: impl Fn(&Request) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let this = Self {
            address: listener.local_addr().unwrap(),
            requests: Arc::default(),
        };
        let requests = this.requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let number = requests.lock().unwrap().len();
                // A run that a test has killed sends half a request, or reads no answer.
                let Ok(request) = Request::read(&stream, number) else {
                    continue;
                };
                requests.lock().unwrap().push(request.clone());
                let Reply(status, body) = script(&request);
                let head = "retry-after: 0\r\nconnection: close\r\ncontent-length:";
                let body = body.to_string();
                let _ = write!(
                    stream,
                    "HTTP/1.1 {status} -\r\n{head} {}\r\n\r\n{body}",
                    body.len()
                );
            }
        });
        this
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// The `models` of an experiment, with one model called `m`.
    pub fn models(&self, more_settings: &str) -> String {
        format!(
            "models: {{m: {{url: '{}', {more_settings}}}}}\n",
            self.url()
        )
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Request {
    fn read(stream: &TcpStream, number: usize) -> io::Result<Self> {
        let mut reader = BufReader::new(stream);
        let head: Vec<_> = reader
            .by_ref()
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let header = |name: &str| {
            head.iter()
                .find_map(|line| line.strip_prefix(name))
                .unwrap_or_default()
        };
        let body = if head.first().is_some_and(|line| line.starts_with("GET ")) {
            Value::Null
        } else {
            serde_json::from_reader(reader.take(header("content-length: ").parse().unwrap_or(0)))?
        };
        Ok(Self {
            number,
            body,
            authorization: header("authorization: ").to_owned(),
            head,
        })
    }

    pub fn prompt(&self) -> &str {
        self.body["messages"][0]["content"].as_str().unwrap()
    }
}

impl Reply {
    pub fn text(text: &str) -> Self {
        let choice =
            json!({"message": {"role": "assistant", "content": text}, "finish_reason": "stop"});
        Self(
            200,
            json!({"model": "scripted-1", "choices": [choice], "usage": {"prompt_tokens": 1000, "completion_tokens": 100}}),
        )
    }

    pub fn code(code: &str) -> Self {
        Self::text(&format!("Here it is.\n```java\n{code}\n```\n"))
    }

    pub fn error(status: u16, code: &str) -> Self {
        Self(status, json!({"error": {"message": "no", "code": code}}))
    }

    pub fn with(mut self, pointer: &str, value: impl Into<Value>) -> Self {
        *self.1.pointer_mut(pointer).unwrap() = value.into();
        self
    }
}

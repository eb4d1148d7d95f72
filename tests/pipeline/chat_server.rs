//! A scripted stand-in for a chat endpoint, on loopback.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

pub struct ChatServer {
    server: Arc<Server>,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone)]
pub struct Request {
    /// From 0.
    pub number: usize,
    pub body: Value,
    pub authorization: String,
}

pub struct Reply(pub u16, pub Value);

impl ChatServer {
    pub fn start(script: impl Fn(&Request) -> Reply + Send + 'static) -> Self {
        let this = Self { server: Arc::new(Server::http("127.0.0.1:0").unwrap()), requests: Arc::default() };
        let (server, requests) = (this.server.clone(), this.requests.clone());
        std::thread::spawn(move || {
            for mut incoming in server.incoming_requests() {
                let authorization = incoming.headers().iter().find(|header| header.field.equiv("authorization"));
                let authorization = authorization.map(|header| header.value.to_string()).unwrap_or_default();
                let body = serde_json::from_reader(incoming.as_reader()).unwrap();
                let request = Request { number: requests.lock().unwrap().len(), body, authorization };
                requests.lock().unwrap().push(request.clone());
                let Reply(status, body) = script(&request);
                let at_once = Header::from_bytes("retry-after", "0").unwrap();
                let _ = incoming
                    .respond(Response::from_string(body.to_string()).with_status_code(status).with_header(at_once));
            }
        });
        this
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.server.server_addr())
    }

    /// The `models` of an experiment, with one model called `m`.
    pub fn models(&self, more_settings: &str) -> String {
        format!("models: {{m: {{url: '{}', {more_settings}}}}}\n", self.url())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for ChatServer {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl Request {
    pub fn prompt(&self) -> &str {
        self.body["messages"][0]["content"].as_str().unwrap()
    }
}

impl Reply {
    pub fn text(text: &str) -> Self {
        let choice = json!({"message": {"role": "assistant", "content": text}, "finish_reason": "stop"});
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

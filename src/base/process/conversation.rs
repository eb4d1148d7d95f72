//! A child that stays alive, and answers in lines over a socket that is its standard input.

use std::{
    io::{self, BufRead, BufReader, Write},
    os::{fd::AsRawFd, unix::net::UnixStream},
    time::Duration,
};

use anyhow::Result;

use super::{Finished, Job, Running};

/// Dropping it ends the child.
pub struct Conversation {
    socket: BufReader<UnixStream>,
    running: Running,
}

pub enum Heard {
    Line(String),
    Silence,
    /// The child has ended: [`Conversation::finish`] says how.
    End,
}

impl Job {
    pub fn converse(mut self) -> Result<Conversation> {
        let (ours, theirs) = UnixStream::pair()?;
        self.channel = Some(theirs.as_raw_fd());
        Ok(Conversation {
            socket: BufReader::new(ours),
            running: self.start()?,
        })
    }
}

impl Conversation {
    /// Sends one line, with NUL between its words. A child that has ended shows in what is heard
    /// next.
    pub fn say(&mut self, words: &[impl AsRef<str>]) {
        let words: Vec<_> = words.iter().map(AsRef::as_ref).collect();
        let _ = self
            .socket
            .get_mut()
            .write_all((words.join("\0") + "\n").as_bytes());
    }

    pub fn hear(&mut self, patience: Duration) -> Result<Heard> {
        self.socket.get_ref().set_read_timeout(Some(patience))?;
        let mut line = Vec::new();
        Ok(match self.socket.read_until(b'\n', &mut line) {
            Ok(_) if line.pop() == Some(b'\n') => {
                Heard::Line(String::from_utf8_lossy(&line).into_owned())
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Heard::Silence,
            Ok(_) | Err(_) => Heard::End,
        })
    }

    /// Call it after [`Heard::End`].
    pub fn finish(self) -> Result<Finished> {
        self.running.wait()
    }
}

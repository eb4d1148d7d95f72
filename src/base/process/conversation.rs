//! A child that stays alive, and exchanges lines of JSON over a socket that is its standard input.

use std::{
    io::{self, BufRead, BufReader, Write},
    os::{fd::AsRawFd, unix::net::UnixStream},
    time::Duration,
};

use anyhow::{Context, Result};
use serde::{Serialize, de::DeserializeOwned};

use super::{Exit, Finished, Job, Running};

/// Dropping it ends the child.
pub struct Conversation {
    socket: BufReader<UnixStream>,
    running: Running,
}

pub enum Heard<T> {
    Message(T),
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
    /// A child that has ended shows in what is heard next.
    pub fn say(&mut self, message: &impl Serialize) -> Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        let _ = self.socket.get_mut().write_all(&line);
        Ok(())
    }

    /// A message that is no `T` is an error.
    pub fn hear<T: DeserializeOwned>(&mut self, patience: Duration) -> Result<Heard<T>> {
        if !self.socket.buffer().contains(&b'\n') {
            self.socket.get_ref().set_read_timeout(Some(patience))?;
        }
        let mut line = Vec::new();
        Ok(match self.socket.read_until(b'\n', &mut line) {
            Ok(_) if line.ends_with(b"\n") => {
                let program = self.running.job.program.display();
                let message = serde_json::from_slice(&line);
                Heard::Message(
                    message.with_context(|| format!("{program} sent an unknown message"))?,
                )
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Heard::Silence,
            Ok(_) | Err(_) => Heard::End,
        })
    }

    /// Ends the child, which then counts as having ended with `exit`.
    pub fn stop(mut self, exit: Exit) -> Result<Finished> {
        self.running.guard.wait()?;
        self.running.finished(exit)
    }

    /// Call it after [`Heard::End`].
    pub fn finish(self) -> Result<Finished> {
        self.running.wait()
    }
}

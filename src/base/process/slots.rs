//! A limit on how many threads do one kind of work at once.

use std::sync::{Condvar, Mutex};

use anyhow::Result;

pub struct Slots {
    free: Mutex<usize>,
    released: Condvar,
}

pub struct Slot<'a>(&'a Slots);

impl Slots {
    pub fn new(count: usize) -> Self {
        Self {
            free: Mutex::new(count),
            released: Condvar::new(),
        }
    }

    pub fn take(&self) -> Slot<'_> {
        let free = self.free.lock().unwrap();
        *self.released.wait_while(free, |free| *free == 0).unwrap() -= 1;
        Slot(self)
    }

    /// All the slots that are free just now, up to `most`.
    fn take_spare(&self, most: usize) -> Vec<Slot<'_>> {
        let mut free = self.free.lock().unwrap();
        let count = most.min(*free);
        *free -= count;
        (0..count).map(|_| Slot(self)).collect()
    }

    /// Does the `work` on each item, and returns the results in their order. The caller holds one
    /// slot, and any that are spare share the work. Each thread has its own state, from `start`.
    pub fn share<Item: Sync, State, Done: Send>(
        &self,
        items: &[Item],
        start: impl Fn() -> State + Sync,
        work: impl Fn(&mut State, &Item) -> Result<Done> + Sync,
    ) -> Result<Vec<Done>> {
        let queue = Mutex::new(items.iter().enumerate());
        let next = || queue.lock().unwrap().next();
        let drain = || -> Result<Vec<_>> {
            let mut state = start();
            let mut done = Vec::new();
            while let Some((index, item)) = next() {
                done.push((index, work(&mut state, item)?));
            }
            Ok(done)
        };
        let mut done = std::thread::scope(|scope| {
            let spare = self.take_spare(items.len().saturating_sub(1));
            let helpers: Vec<_> = spare
                .into_iter()
                .map(|slot| scope.spawn(|| drain().inspect(|_| drop(slot))))
                .collect();
            let mut done = drain()?;
            for helper in helpers {
                done.extend(helper.join().expect("workers do not panic")?);
            }
            anyhow::Ok(done)
        })?;
        done.sort_by_key(|(index, _)| *index);
        Ok(done.into_iter().map(|(_, result)| result).collect())
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        *self.0.free.lock().unwrap() += 1;
        self.0.released.notify_one();
    }
}

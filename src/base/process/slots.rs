//! A limit on how many threads do one kind of work at once.

use std::sync::{Condvar, Mutex};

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
    pub fn take_spare(&self, most: usize) -> Vec<Slot<'_>> {
        let mut free = self.free.lock().unwrap();
        let count = most.min(*free);
        *free -= count;
        (0..count).map(|_| Slot(self)).collect()
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        *self.0.free.lock().unwrap() += 1;
        self.0.released.notify_one();
    }
}

//! Keeps an experiment's model calls within its budget, across runs and threads.
//!
//! A call starts only if its worst case still fits, so the budget is a cap and not a hope.

use std::sync::{Condvar, Mutex};

use anyhow::Result;

use super::accident;
use crate::base::failure::Cause;

#[derive(Clone, Copy, Debug, Default)]
pub struct Spending {
    pub tokens: u64,
    pub cost: f64,
}

impl std::ops::Add for Spending {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            tokens: self.tokens + other.tokens,
            cost: self.cost + other.cost,
        }
    }
}

pub struct Ledger {
    limit: Spending,
    state: Mutex<State>,
    settled: Condvar,
}

struct State {
    spent: Spending,
    /// The worst cases of the calls under way.
    reserved: Vec<Spending>,
}

/// Settles when dropped, for what `spent` then says.
pub(super) struct Reservation<'a> {
    ledger: &'a Ledger,
    at_most: Spending,
    pub spent: Spending,
}

impl Ledger {
    pub fn new(tokens: Option<u64>, cost: Option<f64>, spent: Spending) -> Self {
        let limit = Spending {
            tokens: tokens.unwrap_or(u64::MAX),
            cost: cost.unwrap_or(f64::INFINITY),
        };
        Self {
            limit,
            state: Mutex::new(State {
                spent,
                reserved: Vec::new(),
            }),
            settled: Condvar::new(),
        }
    }

    pub(super) fn reserve(&self, at_most: Spending) -> Result<Reservation<'_>> {
        let fits = |state: &State| {
            let total = state
                .reserved
                .iter()
                .fold(state.spent + at_most, |sum, &reserved| sum + reserved);
            total.tokens <= self.limit.tokens && total.cost <= self.limit.cost
        };
        let mut state = self
            .settled
            .wait_while(self.state.lock().unwrap(), |state| {
                !fits(state) && !state.reserved.is_empty()
            })
            .unwrap();
        if !fits(&state) {
            let Spending { tokens, cost } = state.spent;
            return accident(
                Cause::Budget,
                format!(
                    "{tokens} tokens costing {cost:.4} are spent, and the next call could take {} more costing {:.4}; raise `budget` or lower `max_tokens`",
                    at_most.tokens, at_most.cost
                ),
            );
        }
        state.reserved.push(at_most);
        Ok(Reservation {
            ledger: self,
            at_most,
            spent: Spending::default(),
        })
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut state = self.ledger.state.lock().unwrap();
        if let Some(own) = state.reserved.iter().position(|other| {
            (other.tokens, other.cost) == (self.at_most.tokens, self.at_most.cost)
        }) {
            state.reserved.swap_remove(own);
        }
        state.spent = state.spent + self.spent;
        self.ledger.settled.notify_all();
    }
}

//! The observations of one candidate test that answer for none of the original's yet. A loop can
//! give a test hundreds of thousands, so they are looked up by their calls.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::{analysis::observation::Observation, services::jvm::handover::Identity};

pub(super) struct Unclaimed<'a> {
    pub observations: &'a [Observation],
    /// Indices into the observations, as are those of the groups.
    free: BTreeSet<usize>,
    groups: HashMap<Identity<'a>, SameCalls>,
}

/// The observations of one call with one result.
#[derive(Default)]
struct SameCalls {
    all: Vec<usize>,
    free: BTreeSet<usize>,
    /// Those of the free ones that notice anything, each after its number of noticed changes.
    by_closeness: BTreeSet<(usize, usize)>,
}

impl<'a> Unclaimed<'a> {
    pub fn new(observations: &'a [Observation]) -> Self {
        let mut unclaimed = Self {
            observations,
            free: BTreeSet::new(),
            groups: HashMap::new(),
        };
        for index in 0..observations.len() {
            unclaimed.group_of(index).all.push(index);
            unclaimed.give_back(index);
        }
        unclaimed
    }

    pub fn take(&mut self, index: usize) {
        let noticed = self.observations[index].noticed.len();
        self.free.remove(&index);
        let group = self.group_of(index);
        group.free.remove(&index);
        group.by_closeness.remove(&(noticed, index));
    }

    pub fn give_back(&mut self, index: usize) {
        let noticed = self.observations[index].noticed.len();
        self.free.insert(index);
        let group = self.group_of(index);
        group.free.insert(index);
        if noticed > 0 {
            group.by_closeness.insert((noticed, index));
        }
    }

    /// The free observations of calls that are not among the original's own.
    pub fn new_calls(
        &self,
        own_calls: &HashSet<Identity>,
    ) -> impl Iterator<Item = (usize, &'a Observation)> {
        let free = self.free.iter();
        free.map(|&index| (index, &self.observations[index]))
            .filter(|(_, it)| !own_calls.contains(&it.handover.identity()))
    }

    /// The first free observation of the same call.
    pub fn same_call(&self, wanted: &'a Observation) -> Option<usize> {
        self.group(wanted)?.free.first().copied()
    }

    /// Of the free observations that look as closely at the same call, the one that notices least.
    pub fn least_answer(&self, wanted: &'a Observation) -> Option<usize> {
        let mut indices = self
            .group(wanted)?
            .by_closeness
            .iter()
            .map(|&(_, index)| index);
        indices.find(|&index| self.answers(index, wanted))
    }

    /// Whether any observation, free or not, looks as closely at the same call.
    pub fn has_answer(&self, wanted: &'a Observation) -> bool {
        let group = self.group(wanted);
        group.is_some_and(|group| group.all.iter().any(|&index| self.answers(index, wanted)))
    }

    fn answers(&self, index: usize, wanted: &Observation) -> bool {
        wanted.lost_in(&self.observations[index]).is_empty()
    }

    fn group(&self, wanted: &'a Observation) -> Option<&SameCalls> {
        self.groups.get(&wanted.handover.identity())
    }

    fn group_of(&mut self, index: usize) -> &mut SameCalls {
        let identity = self.observations[index].handover.identity();
        self.groups.entry(identity).or_default()
    }
}

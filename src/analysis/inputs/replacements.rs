//! Writes numbers in the format of their context. Their values stay, so nothing needs a check.

use super::{Kind, Mined, Site, numbers};
use crate::java::Edit;

pub fn for_numbers(sites: &[Site], mined: &[Mined]) -> Vec<Edit> {
    let replace = |site: &Site| {
        let context = mined[site.parameter].found()?;
        let written = site.literal.text();
        let is_due = context.kind == Kind::Number
            && !context.accepts(written)
            && site.method.node.holds(site.literal);
        if !is_due {
            return None;
        }
        let in_call = sites
            .iter()
            .filter(|other| other.call == site.call)
            .filter_map(|other| numbers::whole(other.literal.text()));
        let width = in_call
            .map(|value| value.max(1).ilog2() as usize + 1)
            .max()
            .unwrap_or(0);
        let text = numbers::formatted(&context.name, written, width)?;
        Some((site.literal.range(), text))
    };
    sites.iter().filter_map(replace).collect()
}

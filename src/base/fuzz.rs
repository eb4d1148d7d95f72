//! Seeded damage to a tool's report, for the tests of whatever reads it.

use fastrand::Rng;

const ODDITIES: [&str; 10] = [
    "",
    "\t",
    "\n",
    "\r\n",
    "-1",
    "99999999999999999999",
    "é𝒳",
    "#",
    "[",
    "\0",
];

/// A thousand versions: cut short, or with lines and words lost, repeated or garbled.
pub fn damaged(report: &str) -> impl Iterator<Item = String> {
    let mut random = Rng::with_seed(1);
    (0..1000).map(move |_| {
        (0..random.usize(1..4)).fold(report.to_owned(), |text, _| damage(&text, &mut random))
    })
}

fn damage(text: &str, random: &mut Rng) -> String {
    let ends: &[char] = if random.bool() {
        &['\n']
    } else {
        &['\n', '\t', ' ', ',']
    };
    let mut parts: Vec<_> = text.split_inclusive(ends).chain([""]).collect();
    let [place, other] = [(); 2].map(|()| random.usize(..parts.len()));
    match random.u8(..5) {
        0 => return text.chars().take(random.usize(..=text.len())).collect(),
        1 => parts.swap(place, other),
        2 => parts.insert(place, parts[other]),
        3 => parts.insert(place, ODDITIES[other % ODDITIES.len()]),
        _ => parts[place] = ODDITIES[other % ODDITIES.len()],
    }
    parts.concat()
}

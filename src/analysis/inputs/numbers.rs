//! Number contexts are about how a literal is written: the paper's rules, and the rewriting that
//! meets them.

/// The paper's BearableLength: a shorter number needs no help.
const BEARABLE: usize = 9;

/// `None` for a context that has no rule here.
pub fn follows_rule(context: &str, literal: &str) -> Option<bool> {
    let digits = without_suffix(literal);
    let groups: Vec<_> = digits
        .split('.')
        .next()
        .unwrap_or_default()
        .split('_')
        .map(str::len)
        .collect();
    let is_met = match context {
        "LONGNUMBER" => groups.iter().all(|&length| length <= 3),
        "FIXEDLENGTH" => {
            groups.len() > 1
                && groups[0] <= groups[1]
                && groups[1..].iter().all(|&length| length == groups[1])
        }
        "SCIENTIFIC" => digits.contains(['e', 'E']) && !is_hexadecimal(digits),
        _ => return None,
    };
    Some(is_met || digits.len() < BEARABLE)
}

/// The same value and type in the context's format, with at least `width` binary digits. Only
/// decimals are rewritten.
pub fn formatted(context: &str, literal: &str, width: usize) -> Option<String> {
    let plain = without_suffix(literal).replace('_', "");
    let suffix = &literal[without_suffix(literal).len()..];
    let grouped = |size: usize| {
        plain
            .as_bytes()
            .rchunks(size)
            .rev()
            .map(String::from_utf8_lossy)
            .collect::<Vec<_>>()
            .join("_")
    };
    let digits = match (context, whole(literal)) {
        ("BINARY", Some(value)) => format!("0b{value:0width$b}"),
        ("HEXADECIMAL", Some(value)) => format!("0x{value:02X}"),
        // A single digit reads the same in octal, and `-01` reads worse than `-1`.
        ("OCTAL", Some(value @ 8..)) => format!("0{value:o}"),
        ("LONGNUMBER", Some(_)) => grouped(3),
        ("FIXEDLENGTH", Some(_)) => grouped(4),
        ("SCIENTIFIC", None) if plain.contains('.') && !is_hexadecimal(&plain) => match suffix {
            "f" | "F" => format!("{:e}", plain.parse::<f32>().ok()?),
            _ => format!("{:e}", plain.parse::<f64>().ok()?),
        },
        _ => return None,
    };
    Some(digits + suffix)
}

/// The value of a decimal `int` or `long`.
pub fn whole(literal: &str) -> Option<u64> {
    let digits = literal.trim_end_matches(['l', 'L']).replace('_', "");
    let is_octal = digits != "0" && digits.starts_with('0');
    if is_octal { None } else { digits.parse().ok() }
}

fn is_hexadecimal(literal: &str) -> bool {
    literal.starts_with("0x") || literal.starts_with("0X")
}

fn without_suffix(literal: &str) -> &str {
    literal.trim_end_matches(if is_hexadecimal(literal) {
        &['l', 'L'][..]
    } else {
        &['l', 'L', 'f', 'F', 'd', 'D']
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_papers_rules_hold_and_formatting_meets_them() {
        for (context, unreadable, readable) in [
            (
                "LONGNUMBER",
                "240192632003911681L",
                "240_192_632_003_911_681L",
            ),
            ("FIXEDLENGTH", "1111111111111111L", "1111_1111_1111_1111L"),
            ("SCIENTIFIC", "0.000000012F", "1.2e-8F"),
        ] {
            assert_eq!(
                [unreadable, readable, "12345678"].map(|it| follows_rule(context, it).unwrap()),
                [false, true, true]
            );
            assert_eq!(formatted(context, unreadable, 0).unwrap(), readable);
        }
        assert_eq!(follows_rule("LONGNUMBER", "11_321_22_745"), Some(true));
        assert_eq!(follows_rule("FIXEDLENGTH", "11_321_22_745"), Some(false));
        let written = [
            ("BINARY", "3"),
            ("HEXADECIMAL", "254L"),
            ("OCTAL", "420"),
            ("OCTAL", "1"),
            ("BINARY", "017"),
            ("BINARY", "4F"),
        ];
        assert_eq!(
            written.map(|(context, it)| formatted(context, it, 3).unwrap_or_default()),
            ["0b011", "0xFEL", "0644", "", "", ""]
        );
    }
}

//! How long to wait before a request is sent again, for downloads and for models alike.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;

/// A server that asks for more is left until the next run.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// Waits as long as the server `asked`, or else longer with each retry. Returns false at once if
/// the server asked for too much.
pub fn wait(retries_so_far: u32, asked: Option<Duration>) -> bool {
    if asked > Some(LONGEST_WAIT) {
        return false;
    }
    let backed_off =
        Duration::from_secs(1 << retries_so_far.min(6)).mul_f64(0.5 + fastrand::f64() / 2.0);
    std::thread::sleep(asked.unwrap_or(backed_off));
    true
}

pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let number = |name: &str, per_second: f64| {
        Duration::try_from_secs_f64(header(name)?.trim().parse::<f64>().ok()? / per_second).ok()
    };
    let date = || {
        Some(
            httpdate::parse_http_date(header("retry-after")?)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        )
    };
    number("retry-after-ms", 1000.0)
        .or_else(|| number("retry-after", 1.0))
        .or_else(date)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_may_be_seconds_milliseconds_or_a_date() {
        let wait = |name: &'static str, value: &str| {
            retry_after(&HeaderMap::from_iter([(
                name.parse().unwrap(),
                value.parse().unwrap(),
            )]))
        };
        assert_eq!(wait("retry-after", "2"), Some(Duration::from_secs(2)));
        assert_eq!(
            wait("retry-after-ms", "250"),
            Some(Duration::from_millis(250))
        );
        assert_eq!(
            wait("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"),
            Some(Duration::ZERO)
        );
        assert_eq!(wait("retry-after", "-1"), None);
    }
}

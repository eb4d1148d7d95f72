//! Bytes to text, and back. Nothing is guessed and nothing is replaced: a byte-order mark or the
//! stated encoding decides, and bytes that do not fit it are an error.

use std::{fs::File, io::Read, path::Path, str::FromStr};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use schemars::JsonSchema;
use serde::Serialize;

/// An encoding, and the name by which the user wrote it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Encoding {
    name: String,
    #[serde(skip)]
    known: &'static encoding_rs::Encoding,
}

/// How a file was saved, so that its new text can be saved in the same way.
pub struct Saved {
    encoding: &'static encoding_rs::Encoding,
    has_byte_order_mark: bool,
    line_end: &'static str,
}

impl Default for Encoding {
    fn default() -> Self {
        Self {
            name: "UTF-8".into(),
            known: UTF_8,
        }
    }
}

impl Encoding {
    /// Every byte is a character in it, so any file decodes, and no two files decode alike.
    pub fn latin_1() -> Self {
        Self {
            name: "ISO-8859-1".into(),
            known: WINDOWS_1252,
        }
    }

    /// As the user wrote it, for javac.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text without its byte-order mark, and with its line ends as they are.
    pub fn decode(&self, bytes: &[u8]) -> Result<String> {
        let (text, used, is_malformed) = self.known.decode(bytes);
        if is_malformed {
            let line = text
                .split(char::REPLACEMENT_CHARACTER)
                .next()
                .unwrap_or_default()
                .split('\n')
                .count();
            bail!(
                "line {line} is not {}\nhint: save it as UTF-8, or name its encoding, such as windows-1252, \
                 with --encoding or `encoding`",
                used.name()
            );
        }
        ensure!(
            !text.chars().take(8).any(|character| character == '\0'),
            "it is not {} text, and may be a workbook, or UTF-16 with no byte-order mark\nhint: save it as UTF-8 text",
            used.name()
        );
        Ok(text.into_owned())
    }

    /// At most `limit` bytes as text with Unix line ends, so that how it was saved changes nothing.
    pub fn text_of(&self, bytes: &[u8], limit: usize) -> Result<String> {
        ensure!(
            bytes.len() <= limit,
            "it is larger than the limit of {} MiB",
            limit >> 20
        );
        Ok(with_unix_line_ends(self.decode(bytes)?))
    }

    /// As [`Self::text_of`], for a file.
    pub fn read(&self, path: &Path, limit: usize) -> Result<String> {
        let text = read_bytes(path, limit).and_then(|bytes| self.text_of(&bytes, limit));
        text.with_context(|| format!("cannot read {}", path.display()))
    }
}

/// Reads a file that is UTF-8, unless its byte-order mark says otherwise.
pub fn read(path: &Path, limit: usize) -> Result<String> {
    Encoding::default().read(path, limit)
}

/// One byte more than `limit` at most, so that a huge file is refused quickly.
pub fn read_bytes(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn with_unix_line_ends(text: String) -> String {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    }
}

impl Saved {
    /// The first line's end stands for all.
    pub fn of(bytes: &[u8], stated: &Encoding) -> Result<Self> {
        let marked = encoding_rs::Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        let text = stated.decode(bytes)?;
        let after_first_line =
            text.trim_start_matches(|character| character != '\r' && character != '\n');
        let line_end = ["\r\n", "\r"]
            .into_iter()
            .find(|end| after_first_line.starts_with(end));
        Ok(Self {
            encoding: marked.unwrap_or(stated.known),
            has_byte_order_mark: marked.is_some(),
            line_end: line_end.unwrap_or("\n"),
        })
    }

    /// `text` has Unix line ends.
    pub fn encode(&self, text: &str) -> Result<Vec<u8>> {
        let mark = if self.has_byte_order_mark {
            "\u{feff}"
        } else {
            ""
        };
        let text = format!("{mark}{}", text.replace('\n', self.line_end));
        // The library only decodes UTF-16.
        if self.encoding == UTF_16LE {
            return Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        } else if self.encoding == UTF_16BE {
            return Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        let (bytes, _, is_lossy) = self.encoding.encode(&text);
        ensure!(
            !is_lossy,
            "its new text does not fit {}\nhint: save the file as UTF-8",
            self.encoding.name()
        );
        Ok(bytes.into_owned())
    }
}

impl FromStr for Encoding {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match encoding_rs::Encoding::for_label_no_replacement(name.as_bytes()) {
            Some(known) => Ok(Self {
                name: name.to_owned(),
                known,
            }),
            None => Err(format!(
                "`{name}` is no encoding; write one such as UTF-8, ISO-8859-1 or windows-1252"
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf_16(text: &str) -> Vec<u8> {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    }

    #[test]
    fn a_mark_or_the_stated_encoding_decides() {
        let read = |bytes: &[u8], stated: &str| {
            stated
                .parse::<Encoding>()
                .unwrap()
                .text_of(bytes, 100)
                .unwrap()
        };
        assert_eq!(read(b"J\xf6rg\r\n", "Cp1252"), "Jörg\n");
        assert_eq!(read("\u{feff}Jörg\r".as_bytes(), "latin1"), "Jörg\n");
        assert_eq!(read(&utf_16("\u{feff}Jörg\r\n"), "UTF-8"), "Jörg\n");
    }

    #[test]
    fn bytes_that_do_not_fit_are_refused_with_their_line() {
        let error = |bytes: &[u8]| Encoding::default().decode(bytes).unwrap_err().to_string();
        assert!(error(b"name\nJ\xf6rg\n").starts_with("line 2 is not UTF-8"));
        assert!(error(&utf_16("class A {}")).contains("UTF-16 with no byte-order mark"));
    }

    #[test]
    fn new_text_is_saved_as_the_old_was() {
        let resave =
            |old: &[u8], stated: Encoding| Saved::of(old, &stated).unwrap().encode("é\nb\n");
        assert_eq!(
            resave(b"a\r\n", Encoding::latin_1()).unwrap(),
            b"\xe9\r\nb\r\n"
        );
        assert_eq!(
            resave(b"\xef\xbb\xbfa\n", Encoding::latin_1()).unwrap(),
            "\u{feff}é\nb\n".as_bytes()
        );
        assert_eq!(
            resave(&utf_16("\u{feff}a\r\n"), Encoding::default()).unwrap(),
            utf_16("\u{feff}é\r\nb\r\n")
        );
        assert!(resave(b"a", "KOI8-R".parse().unwrap()).is_err());
    }
}

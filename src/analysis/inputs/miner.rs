//! The miner that needs no model. It goes by a parameter's name, then by its use, then by the words
//! around it.

use std::sync::Arc;

use super::{Context, Contexts, Kind, Parameter};
use crate::java::words;

/// Words at the end of a name that add nothing: a `urlString` is a URL.
const FILLERS: [&str; 12] = [
    "override", "root", "numeric", "string", "str", "value", "val", "text", "param", "spec", "arg",
    "input",
];
const VERBS: [&str; 9] = [
    "set", "with", "add", "parse", "is", "valid", "validate", "for", "from",
];
/// Where the subject of a Javadoc phrase ends.
const LINKS: &str = "of for to that which in on at from with by as or and if is used where when containing representing e must may should";
/// Words that mean the same at the end of a longer one, as in `newpath`.
const ENDINGS: [&str; 7] = [
    "path",
    "url",
    "filename",
    "hostname",
    "username",
    "email",
    "timestamp",
];
/// Words after which a name still means the same kind of value, as in `hostList`.
const PARTS: [&str; 6] = ["prefix", "base", "list", "template", "min", "max"];
/// A `long` is taken to be long, unless it is one of these or a plural.
const SMALL: [&str; 6] = ["count", "index", "max", "min", "limit", "total"];
const BITWISE: [&str; 10] = ["<<", ">>", ">>>", "|", "&", "^", "~", "|=", "&=", "^="];

type Found<'a> = Option<&'a Arc<Context>>;

pub fn context_of<'a>(parameter: &Parameter, contexts: &'a Contexts) -> Found<'a> {
    let miner = Miner {
        parameter,
        contexts,
    };
    let name = meaningful(&parameter.name);
    let is_vague = name.is_empty() || name.len() == 1 && name[0].len() <= 2 && name[0] != "id";
    (miner
        .ending(&name)
        .or_else(|| miner.ambiguous(&name))
        .or_else(|| miner.by_use()))
    .or_else(|| {
        (is_vague || parameter.method.starts_with("set"))
            .then(|| miner.by_method_or_field())
            .flatten()
    })
    .or_else(|| miner.by_javadoc(&name))
    .or_else(|| miner.by_start(&name))
    .or_else(|| miner.by_type(&name))
}

struct Miner<'p, 'a> {
    parameter: &'p Parameter,
    contexts: &'a Contexts,
}

impl<'a> Miner<'_, 'a> {
    /// The context with the longest phrase that the words end in.
    fn longest(&self, words: &[String], phrases: fn(&Context) -> &[String]) -> Found<'a> {
        let text = format!(" {}", words.join(" "));
        let own_type = self.parameter.own_type();
        let fitting = self
            .contexts
            .of_kind(self.parameter.kind)
            .filter(|it| it.only.is_empty() || it.only.contains(&own_type));
        let matches = fitting
            .flat_map(|context| phrases(context).iter().map(move |phrase| (context, phrase)));
        let ends = |phrase: &str| {
            text.strip_suffix(phrase)
                .is_some_and(|rest| rest.ends_with(' '))
        };
        matches
            .filter(|(_, phrase)| ends(phrase))
            .min_by_key(|(_, phrase)| usize::MAX - phrase.len())
            .map(|(context, _)| context)
    }

    fn ending(&self, words: &[String]) -> Found<'a> {
        let without_digits: Vec<_> = words
            .iter()
            .map(|word| {
                word.trim_end_matches(|c: char| c.is_ascii_digit())
                    .to_owned()
            })
            .collect();
        self.longest(words, |it| &it.names)
            .or_else(|| self.longest(&without_digits, |it| &it.names))
            .or_else(|| {
                let ending = ENDINGS.into_iter().find(|ending| {
                    without_digits
                        .last()
                        .is_some_and(|last| last.ends_with(ending))
                })?;
                self.longest(&[ending.into()], |it| &it.names)
            })
    }

    /// Words that mean one thing here and another there.
    fn ambiguous(&self, name: &[String]) -> Found<'a> {
        let Parameter {
            class,
            code,
            kind: Kind::String,
            ..
        } = self.parameter
        else {
            return None;
        };
        let owner = words::lower(self.parameter.simple_class());
        let around = format!("{class} {code}").to_lowercase();
        let says = |signs: &[&str]| signs.iter().any(|sign| around.contains(sign));
        let is_postal = says(&[
            "street", "city", "postal", "country", "geocod", "billing", "shipping",
        ]);
        if name.len() == 2 && name[0] == "date" && name[1].ends_with("ed") {
            return self.contexts.named("DATE");
        }
        let is_of_mail = says(&["mail", "smtp"]);
        let has_an_address = says(&["address", "recipient"]);
        let last = name.last()?.as_str();
        match (last, name.len()) {
            ("name", 1 | 2) if is_of_mail && has_an_address && self.parameter.types.len() > 1 => {
                self.contexts.named("PERSON")
            }
            ("resource" | "source" | "src" | "destination" | "dest" | "dst" | "target", 1)
                if says(&["file", "path", "directory", "folder"]) =>
            {
                self.contexts.named("PATH")
            }
            ("name", 1) if self.parameter.is_constructor || self.method_subject() == name => {
                self.longest(&owner, |it| &it.owners)
            }
            ("name", 1) if let Some(context) = self.ending(&self.method_subject()) => Some(context),
            ("name", 1) => self.longest(
                self.method_subject()
                    .strip_suffix(name)
                    .unwrap_or(&self.method_subject()),
                |it| &it.owners,
            ),
            ("name", _) if ["full", "display"].contains(&&*name[0]) => {
                self.longest(&owner, |it| &it.owners)
            }
            ("name", _) => self.longest(&name[..name.len() - 1], |it| &it.owners),
            ("state", _)
                if is_postal
                    || owner
                        .iter()
                        .any(|word| ["address", "location"].contains(&&**word)) =>
            {
                self.contexts.named("GPE")
            }
            ("address" | "addr", _) if is_postal => self.contexts.named("LOCATION"),
            (
                "address" | "addr" | "addresses" | "from" | "to" | "recipient" | "recipients"
                | "receiver" | "sender",
                _,
            ) if is_of_mail => self.contexts.named("EMAIL"),
            ("address" | "addr", _) if says(&["host", "socket", "inet", "port"]) => {
                self.contexts.named("NETADDR")
            }
            _ => None,
        }
    }

    fn by_use(&self) -> Found<'a> {
        let Parameter {
            kind,
            operators,
            uses,
            meets_hexadecimal,
            ..
        } = self.parameter;
        if *kind == Kind::Number
            && operators
                .iter()
                .any(|sign| BITWISE.contains(&sign.as_str()))
        {
            return self.contexts.named(if *meets_hexadecimal {
                "HEXADECIMAL"
            } else {
                "BINARY"
            });
        }
        let is_alone = self.parameter.types.len() == 1;
        let is_a_byte = self.parameter.own_type() == "byte"
            || is_alone && self.parameter.method == "write"
            || is_alone && self.parameter.own_type() == "int" && self.parameter.name == "b";
        if *kind == Kind::Number && is_a_byte {
            return self.contexts.named("HEXADECIMAL");
        }
        uses.iter()
            .find_map(|call| self.longest(std::slice::from_ref(call), |it| &it.uses))
    }

    /// `setEmail(String s)` and `this.email = s` both say what `s` is.
    fn by_method_or_field(&self) -> Found<'a> {
        let is_alone = self.parameter.types.len() == 1;
        // The `value` of a class called `Country` is one.
        let subject = Some(self.method_subject()).filter(|subject| !subject.is_empty());
        let method =
            is_alone.then(|| subject.unwrap_or_else(|| meaningful(self.parameter.simple_class())));
        let mut names = self
            .parameter
            .fields
            .iter()
            .map(|field| meaningful(field))
            .chain(method);
        names.find_map(|name| self.ending(&name).or_else(|| self.ambiguous(&name)))
    }

    fn method_subject(&self) -> Vec<String> {
        meaningful(&self.parameter.method)
            .into_iter()
            .skip_while(|word| VERBS.contains(&word.as_str()))
            .collect()
    }

    /// By the subject of its `@param`: "the URL of the feed" is a URL, and "the title of the web
    /// site" is no site.
    fn by_javadoc(&self, name: &[String]) -> Found<'a> {
        let first = self
            .parameter
            .javadoc
            .split(['.', ',', '(', ';', ':'])
            .next()?;
        let all = words::lower(first);
        let is_link = |word: &String| LINKS.split(' ').any(|link| link == word);
        let (subject, rest) = all.split_at(all.iter().position(is_link).unwrap_or(all.len()));
        let is_a_name = subject.last().is_some_and(|word| word == "name")
            && rest.first().is_some_and(|word| word == "of");
        if is_a_name {
            let owner: Vec<_> = rest[1..]
                .iter()
                .take_while(|word| !is_link(word))
                .cloned()
                .collect();
            return self
                .longest(&owner, |it| &it.owners)
                .or_else(|| self.ending(&[owner, vec!["name".into()]].concat()));
        }
        if let [owner @ .., possessive, last] = subject
            && (possessive, last) == (&"s".into(), &"name".into())
        {
            return self.longest(owner, |it| &it.owners);
        }
        // An id is documented by what it stands for.
        let is_key = name
            .last()
            .is_some_and(|word| ["id", "key", "code", "type", "token"].contains(&word.as_str()));
        let subject = meaningful(&subject.join(" "));
        if is_key {
            return None;
        }
        self.ending(&subject).or_else(|| self.ambiguous(&subject))
    }

    /// The subject of `pathToKey`, `emailFrom` and `urlPrefix` comes first.
    fn by_start(&self, name: &[String]) -> Found<'a> {
        let ends_the_subject = |word: &String| {
            LINKS.split(' ').any(|link| link == word) || PARTS.contains(&word.as_str())
        };
        self.ending(&name[..name.iter().position(ends_the_subject)?])
    }

    fn by_type(&self, name: &[String]) -> Found<'a> {
        let is_small = name
            .last()
            .is_some_and(|last| SMALL.contains(&last.as_str()) || last.ends_with('s'));
        if self.parameter.own_type() == "long" && !is_small {
            self.contexts.named("LONGNUMBER")
        } else {
            None
        }
    }
}

fn meaningful(identifier: &str) -> Vec<String> {
    let mut words = words::lower(identifier);
    while words
        .pop_if(|last| FILLERS.contains(&last.as_str()))
        .is_some()
    {}
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::java::Source;

    #[test]
    fn near_misses_have_no_context() {
        let contexts = Contexts::load(None).unwrap();
        for (class, member, expected) in [
            ("Playlist", "void setName(String name) {}", "-"),
            ("Customer", "void setName(String name) {}", "PERSON"),
            ("Billing", "void setState(String state) {}", "GPE"),
            ("Job", "void setState(String state) {}", "-"),
            (
                "A",
                "void setEmail(String s) {} void f(String emailSubject, String baseUrlString) {}",
                "EMAIL - URL",
            ),
            (
                "A",
                "void f(String a, String b) { new java.io.File(a); log(b); }",
                "PATH -",
            ),
            (
                "A",
                "/** @param feed the URL of a feed\n@param title the title of the web site */ A(String feed, String title) {}",
                "URL -",
            ),
            (
                "A",
                "void f(long userId, int id, int b, int c, char d, long[] ids) { g(b & 0xff, c + 1); }",
                "LONGNUMBER - HEXADECIMAL -",
            ),
        ] {
            let parameters =
                Parameter::all_in(&Source::parse(format!("class {class} {{ {member} }}")).unwrap());
            let found: Vec<_> = parameters
                .iter()
                .map(|it| context_of(it, &contexts).map_or("-", |it| &it.name))
                .collect();
            assert_eq!(found.join(" "), expected, "{member}");
        }
    }
}

//! The `WWW-Authenticate` header (RFC 9110 section 11.6.1).

use std::{fmt, sync::LazyLock};

use http::{HeaderMap, HeaderValue, header::WWW_AUTHENTICATE};
use regex::Regex;

use super::Scopes;

/// One element of the comma-separated list: a scheme, a scheme and its first parameter, or a further parameter.
/// An unquoted value may be any visible text, since servers do send URLs that way.
static ELEMENT: LazyLock<Regex> = LazyLock::new(|| {
    let token = r"[!#$%&'*+.^_`|~0-9A-Za-z-]+";
    let param = format!(r#"(?<name>{token})[ \t]*=[ \t]*(?:"(?<quoted>(?:[^"\\]|\\.)*)"|(?<bare>[^ \t,"=][^ \t,"]*))"#);
    let token68 = r"[0-9A-Za-z._~+/-]+=*";
    let pattern =
        format!(r"^[ \t,]*(?:(?:(?<opener>{token}) +)?{param}|(?<scheme>{token})(?: +{token68})?)[ \t]*(?:,|$)");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// A scheme with its parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Challenge {
    pub scheme: String,
    pub params: Vec<(String, String)>,
}

impl Challenge {
    pub fn new(scheme: &str) -> Self {
        Self { scheme: scheme.to_owned(), params: Vec::new() }
    }

    /// Adds a parameter, unless its value is empty.
    pub fn with(mut self, name: &str, value: impl fmt::Display) -> Self {
        let value = value.to_string();
        self.params.extend((!value.is_empty()).then(|| (name.to_owned(), value)));
        self
    }

    /// The challenges of one header value, as far as it can be read.
    pub fn parse(mut value: &str) -> Vec<Self> {
        let mut challenges: Vec<Self> = Vec::new();
        while let Some(element) = ELEMENT.captures(value) {
            let part = |name| element.name(name).map(|found| found.as_str());
            challenges.extend(part("scheme").or(part("opener")).map(Self::new));
            if let (Some(name), Some(challenge)) = (part("name"), challenges.last_mut()) {
                let text = part("quoted").map(unescape).or(part("bare").map(str::to_owned));
                challenge.params.push((name.to_owned(), text.unwrap_or_default()));
            }
            value = &value[element[0].len()..];
        }
        challenges
    }

    /// The challenges of every `WWW-Authenticate` header.
    pub fn all(headers: &HeaderMap) -> Vec<Self> {
        let values = headers.get_all(WWW_AUTHENTICATE).iter();
        values.flat_map(|value| Self::parse(&String::from_utf8_lossy(value.as_bytes()))).collect()
    }

    pub fn has_scheme(&self, scheme: &str) -> bool {
        self.scheme.eq_ignore_ascii_case(scheme)
    }

    /// Whether it asks for an access token, bound or not.
    pub fn is_oauth(&self) -> bool {
        self.has_scheme("Bearer") || self.has_scheme(super::dpop::SCHEME)
    }

    pub fn param(&self, name: &str) -> Option<&str> {
        self.params.iter().find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub fn scopes(&self) -> Scopes {
        Scopes::parse(self.param("scope").unwrap_or_default())
    }

    /// One header value for `challenges`, with `?` for each character that a header cannot hold.
    pub fn header(challenges: impl IntoIterator<Item = Self>) -> HeaderValue {
        let text = challenges.into_iter().map(|challenge| challenge.to_string()).collect::<Vec<_>>().join(", ");
        let text = text.replace(|character| !matches!(character, ' '..='~'), "?");
        HeaderValue::try_from(text).expect("printable ASCII is a valid header value")
    }
}

impl fmt::Display for Challenge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.scheme)?;
        for (index, (name, value)) in self.params.iter().enumerate() {
            let separator = if index == 0 { " " } else { ", " };
            write!(f, "{separator}{name}=\"{}\"", value.replace('\\', r"\\").replace('"', "\\\""))?;
        }
        Ok(())
    }
}

fn unescape(quoted: &str) -> String {
    let mut characters = quoted.chars();
    std::iter::from_fn(|| characters.next().and_then(|next| if next == '\\' { characters.next() } else { Some(next) }))
        .collect()
}

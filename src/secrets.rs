//! The credentials that this process has handled. All text bound for a report passes through [`redact`].
//!
//! The list is global because a token, once known, must vanish from every output, whichever part obtained it.

use std::{
    borrow::Cow,
    collections::VecDeque,
    sync::{LazyLock, Mutex, RwLock},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use http::HeaderMap;
use regex::Regex;
use url::Url;

pub const REDACTED: &str = "[redacted]";
/// Anything shorter would match ordinary text all over a report.
const MIN_LENGTH: usize = 4;
/// A value this long is taken for a credential whatever it is called.
const OPAQUE_LENGTH: usize = 16;
/// How many credentials of passing traffic are remembered.
const PASSING: usize = 256;

/// Longest first, so that no secret is left in pieces by a shorter one.
static SECRETS: RwLock<Vec<String>> = RwLock::new(Vec::new());

/// Remembers a credential, also as JSON and URLs would escape it.
pub fn add(secret: &str) {
    remember(secret);
}

/// Gives the forms that were not known before.
fn remember(secret: &str) -> Vec<String> {
    let mut added = Vec::new();
    if secret.len() < MIN_LENGTH {
        return added;
    }
    let json = serde_json::Value::from(secret).to_string();
    let in_json = &json[1..json.len() - 1];
    let in_url: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
    let mut secrets = SECRETS.write().expect("no holder of the secrets panics");
    for form in [secret, in_json, &in_json.replace('/', "\\/"), &in_url] {
        if !secrets.iter().any(|known| known == form) {
            secrets.push(form.to_owned());
            added.push(form.to_owned());
        }
    }
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    added
}

/// Remembers the value of a header, variable or parameter, if its name or length suggests a credential.
pub fn add_named(name: &str, value: &str) {
    if is_sensitive_name(name) || value.len() >= OPAQUE_LENGTH {
        each_credential(name, value, add);
    }
}

fn each_credential(name: &str, value: &str, mut add: impl FnMut(&str)) {
    match value.split_once(' ') {
        Some((scheme, credential)) if name.to_ascii_lowercase().ends_with("authorization") => {
            add(credential.trim());
            let pair = BASE64_STANDARD.decode(credential.trim()).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"));
            if let Some((_, password)) = pair.as_deref().and_then(|pair| str::from_utf8(pair).ok()?.split_once(':')) {
                add(password);
            }
        }
        _ => add(value),
    }
    if name.eq_ignore_ascii_case("cookie") {
        value.split(';').filter_map(|cookie| cookie.split_once('=')).for_each(|(_, value)| add(value));
    }
}

/// The credentials in others' traffic. There is no end to those, so the one that was seen longest ago is forgotten.
/// Evidence is redacted when it is taken, and stays so.
#[derive(Default)]
pub struct Passing(Mutex<VecDeque<(String, Vec<String>)>>);

impl Passing {
    pub fn see_headers(&self, headers: &HeaderMap) {
        for (name, value) in headers.iter().filter(|(name, _)| *name == "dpop" || is_sensitive_name(name.as_str())) {
            let value = String::from_utf8_lossy(value.as_bytes());
            match name.as_str() {
                "set-cookie" => self.see("cookie", value.split(';').next().unwrap_or_default()),
                name => self.see(name, &value),
            }
        }
    }

    pub fn see_query(&self, query: &str) {
        let pairs = url::form_urlencoded::parse(query.as_bytes());
        pairs.filter(|(name, _)| is_sensitive_name(name)).for_each(|(name, value)| self.see(&name, &value));
    }

    fn see(&self, name: &str, value: &str) {
        let mut recent = self.0.lock().expect("no holder of the secrets panics");
        each_credential(name, value, |secret| {
            let known = recent.iter().position(|(known, _)| known == secret).and_then(|index| recent.remove(index));
            recent.push_front(known.unwrap_or_else(|| (secret.to_owned(), remember(secret))));
            if recent.len() > PASSING
                && let Some((_, forms)) = recent.pop_back()
            {
                SECRETS.write().expect("no holder of the secrets panics").retain(|form| !forms.contains(form));
            }
        });
    }
}

/// Remembers the credentials in a URL's user information and query.
pub fn add_from_url(url: &Url) {
    add(url.password().unwrap_or(url.username()));
    for (name, value) in url.query_pairs() {
        add_named(&name, &value);
    }
}

/// Remembers the credentials in a command line: `--token X`, `API_KEY=X`, `Authorization: X` and URLs.
pub fn add_from_arguments(argv: &[String]) {
    for (index, word) in argv.iter().enumerate() {
        let follows_flag = index.checked_sub(1).map(|before| &argv[before]).filter(|flag| !flag.contains('='));
        if let Some(url) = word.contains("://").then(|| Url::parse(word).ok()).flatten() {
            add_from_url(&url);
        } else if follows_flag.is_some_and(|flag| flag.starts_with('-') && is_sensitive_name(flag)) {
            if !word.starts_with('-') {
                add(word);
            }
        } else if let Some((name, value)) = word.split_once(['=', ':'])
            && is_sensitive_name(name)
            && !name.contains(char::is_whitespace)
        {
            add_named(name, value.trim());
        }
    }
}

pub fn is_sensitive_name(name: &str) -> bool {
    static SENSITIVE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("(?i-u)authorization|auth$|bearer|cookie|credential|key$|passw|secret|sig$|signature|token$")
            .expect("a valid pattern")
    });
    SENSITIVE.is_match(name)
}

/// `text` without any remembered credential.
pub fn redact(text: &str) -> Cow<'_, str> {
    let secrets = SECRETS.read().expect("no holder of the secrets panics");
    secrets.iter().fold(text.into(), |text, secret| match text.contains(secret.as_str()) {
        true => text.replace(secret.as_str(), REDACTED).into(),
        false => text,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_removed_however_it_is_escaped() {
        add_named("Authorization", "Bearer t/k+n-one");
        assert_eq!(redact(r#"t/k+n-one "t\/k+n-one" t%2Fk%2Bn-one"#), r#"[redacted] "[redacted]" [redacted]"#);
    }

    #[test]
    fn passing_credentials_are_forgotten_unless_they_are_still_in_use() {
        let passing = Passing::default();
        add("given-for-good");
        passing.see_query("token=given-for-good&token=used-once&page=ordinary-and-rather-long");
        for number in 0..PASSING {
            passing.see_query(&format!("token=used-always&sig=proof-{number}"));
        }
        assert_eq!(
            redact("given-for-good used-always used-once ordinary-and-rather-long"),
            "[redacted] [redacted] used-once ordinary-and-rather-long"
        );
    }

    #[test]
    fn command_lines_lose_credentials_and_keep_the_rest() {
        let line = "node app.js --api-key k-two --port 3000 DB_PASSWORD=p-three pg://me:p-four@db.invalid/?mode=fast";
        add_from_arguments(&shell_words::split(line).unwrap());
        assert_eq!(
            redact(line),
            "node app.js --api-key [redacted] --port 3000 DB_PASSWORD=[redacted] pg://me:[redacted]@db.invalid/?mode=fast"
        );
    }
}

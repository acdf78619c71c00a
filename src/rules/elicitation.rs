//! Requests for the user's input: forms, and visits to a URL.

use std::sync::LazyLock;

use mcpassay_protocol::{jsonrpc::code, shape::Within};
use regex::Regex;
use serde_json::Value;
use url::{Host, Url};

use super::{
    Rule, Ruling, Seen,
    asks::{ELICITATION, each_ask, is_declared},
    each, holds, require,
};
use crate::transcript::brief;

const COMPLETE: &str = "notifications/elicitation/complete";

pub(super) const RULES: &[(&str, Rule)] = &[
    ("elicitation/request-shape", |seen| each_ask(seen, ELICITATION, |ask| ask.keeps_shape(seen))),
    ("elicitation/declared", |seen| is_declared(seen, ELICITATION)),
    ("elicitation/no-secrets-in-forms", no_secrets_in_forms),
    ("elicitation/form-no-links", form_no_links),
    ("elicitation/url-valid", url_valid),
    ("elicitation/url-https", url_https),
    ("elicitation/url-no-credentials", url_no_credentials),
    ("elicitation/id-unique", id_unique),
    ("elicitation/complete-names-id", complete_names_id),
    ("elicitation/required-error", required_error),
];

/// Whether a field or a query parameter with this name can hardly hold anything but a credential.
fn names_credential(name: &str) -> bool {
    const ENDINGS: [&str; 12] = [
        "password",
        "passwd",
        "passphrase",
        "apikey",
        "accesstoken",
        "refreshtoken",
        "clientsecret",
        "secretkey",
        "privatekey",
        "creditcardnumber",
        "cvv",
        "cvc",
    ];
    let letters: String = name.chars().filter(char::is_ascii_alphanumeric).collect();
    ENDINGS.iter().any(|ending| letters.to_ascii_lowercase().ends_with(ending))
}

fn fields(params: &Value) -> impl Iterator<Item = (&String, &Value)> {
    params["requestedSchema"]["properties"].as_object().into_iter().flatten()
}

fn no_secrets_in_forms(seen: &Seen) -> Ruling {
    let is_free_text = |field: &Value| field["type"] == "string" && field.get("enum").or(field.get("oneOf")).is_none();
    each_ask(seen, ELICITATION, |ask| {
        each(fields(ask.params), |(name, field)| match is_free_text(field) && names_credential(name) {
            true => ask.broken(format!("asks for {} in a form", brief(&name.as_str().into()))),
            false => holds(),
        })
    })
}

/// A form may well quote a URL, so only one that is written as a link, or that the user is sent to, counts.
fn form_no_links(seen: &Seen) -> Ruling {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)(\]\(|href=["']?|\b(click|please visit|please go to)\b[ a-z:]{0,40})https?://"#)
            .expect("a valid pattern")
    });
    each_ask(seen, ELICITATION, |ask| {
        ask.params.get("requestedSchema")?;
        let labels = fields(ask.params).flat_map(|(_, field)| [&field["title"], &field["description"]]);
        match labels.chain([&ask.params["message"]]).find(|text| text.as_str().is_some_and(|it| LINK.is_match(it))) {
            Some(text) => ask.broken(format!("has a link in a form: {}", brief(text))),
            None => holds(),
        }
    })
}

/// The parameters of each URL elicitation, whether it is a request or is listed in error -32042.
fn visits<'a>(seen: &Seen<'a>) -> impl Iterator<Item = &'a Value> {
    let error = seen.exchange.error().filter(|_| seen.exchange.error_code() == Some(code::URL_ELICITATION_REQUIRED));
    let required = error.and_then(|error| error["data"]["elicitations"].as_array()).into_iter().flatten();
    let asked = seen.asks().iter().filter(|ask| ask.method == ELICITATION).map(|ask| ask.params);
    asked.chain(required).filter(|params| params["mode"] == "url")
}

fn each_url(seen: &Seen, rule: impl Fn(Url) -> Ruling) -> Ruling {
    each(visits(seen), |params| rule(params["url"].as_str()?.parse().ok()?))
}

fn url_valid(seen: &Seen) -> Ruling {
    each(visits(seen), |params| {
        require(Url::parse(params["url"].as_str()?).is_ok(), || {
            format!("the elicitation's url {} is not a URL", brief(&params["url"]))
        })
    })
}

fn url_https(seen: &Seen) -> Ruling {
    each_url(seen, |url| {
        let host = url.host()?;
        require(url.scheme() != "http" || is_for_development(&host), || {
            format!("the user is sent to {} over plain HTTP", brief(&host.to_string().into()))
        })
    })
}

fn is_for_development(host: &Host<&str>) -> bool {
    match host {
        Host::Domain(name) => {
            name.rsplit_once('.').is_none_or(|(_, top)| ["localhost", "local", "test", "internal"].contains(&top))
        }
        Host::Ipv4(address) => address.is_loopback() || address.is_private() || address.is_unspecified(),
        Host::Ipv6(address) => address.is_loopback() || address.is_unique_local() || address.is_unspecified(),
    }
}

/// An API key in a URL often names the application, not the user, and is public.
fn url_no_credentials(seen: &Seen) -> Ruling {
    each_url(seen, |url| {
        let is_users = |name: &str| names_credential(name) && !name.to_ascii_lowercase().ends_with("key");
        let has_parameter = url.query_pairs().any(|(name, value)| is_users(&name) && !value.is_empty());
        require(url.password().is_none() && !has_parameter, || "an elicitation's url holds a credential".into())
    })
}

/// An elicitation that is still open may be named again, so an id is reused only if it stands for another URL.
fn id_unique(seen: &Seen) -> Ruling {
    each(visits(seen), |params| {
        let id = params["elicitationId"].as_str()?;
        let mut page = Url::parse(params["url"].as_str()?).ok()?;
        page.set_query(None);
        let earlier = seen.conversation.note(("elicitation page", id), page.as_str().into());
        require(earlier.is_none_or(|earlier| earlier == page.as_str()), || {
            "one elicitationId is given to elicitations of different pages".into()
        })
    })
}

/// Off a request's own stream, the notification may be judged before the exchange that began the elicitation.
fn complete_names_id(seen: &Seen) -> Ruling {
    for id in visits(seen).filter_map(|params| params["elicitationId"].as_str()) {
        seen.conversation.note(("elicitation", id), Value::Null);
    }
    seen.exchange.calls(COMPLETE).next()?;
    let named = each(seen.exchange.calls(COMPLETE).filter(|_| seen.exchange.request().is_some()), |notification| {
        let id = notification["params"]["elicitationId"].as_str()?;
        require(seen.conversation.recall(("elicitation", id)).is_some(), || {
            format!("{COMPLETE} names an elicitation that this client was never sent")
        })
    });
    each([seen.keeps_shape(&[Within::Other], |inspected| inspected.method == COMPLETE), named], |ruling| ruling)
}

fn required_error(seen: &Seen) -> Ruling {
    seen.exchange.error_code().filter(|code| *code == code::URL_ELICITATION_REQUIRED)?;
    seen.keeps_shape(&[Within::Other], |inspected| inspected.message.get("error").is_some())
}

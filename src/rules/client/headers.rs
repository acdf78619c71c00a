//! The verb and headers of a client's requests over Streamable HTTP.

use http::{HeaderValue, Method};
use mcpassay_protocol::{
    headers::{self, Binding, METHOD, NAME, PROTOCOL_VERSION, SESSION_ID},
    http::{EVENT_STREAM, JSON, has_media_type},
    meta,
};
use serde_json::Value;

use super::{Said, rules};
use crate::{
    rules::{Ruling, broken, each, holds, require},
    transcript::{brief, history::Handshake},
};

rules! {
    "client-http/post" => post,
    "client-http/accept" => |said| accepts(said, Method::POST, &[JSON, EVENT_STREAM]),
    "client-http/get-accept" => |said| accepts(said, Method::GET, &[EVENT_STREAM]),
    "client-http/content-type" => content_type,
    "client-http/session-id" => session_id,
    "client-headers/legacy-version" => legacy_version,
    "client-headers/negotiated-version" => negotiated_version,
    "client-headers/version" => version,
    "client-headers/method" => method,
    "client-headers/name" => name,
    "client-headers/param-sent" => param_sent,
    "client-headers/param-value" => param_value,
    "client-headers/param-omitted" => param_omitted,
}

impl Said<'_> {
    fn header(&self, name: &str) -> Option<&HeaderValue> {
        self.exchange.request_head.as_ref()?.headers.get(name)
    }

    /// Some clients open their GET stream alongside `initialize`, and it may arrive a little after the answer.
    fn follows_handshake(&self) -> bool {
        let from = if self.exchange.verb() == Some(&Method::GET) { Handshake::Done } else { Handshake::Answered };
        self.history.handshake >= from && !self.history.has_gaps && self.exchange.verb() != Some(&Method::OPTIONS)
    }

    /// Whether the header `name` stands for `expected`, once it is decoded.
    fn mirrors(&self, name: &str, expected: &Value, is_right: impl Fn(&str) -> bool) -> Ruling {
        let subject = self.exchange.subject();
        let Some(header) = self.header(name) else { return broken("", format!("{subject} has no {name} header")) };
        let shown = || brief(&String::from_utf8_lossy(header.as_bytes()).into());
        match headers::decode(header.as_bytes()) {
            Err(error) => broken("", format!("the {name} of {subject} is {}, and {error}", shown())),
            Ok(decoded) => require(is_right(&decoded), || {
                format!("the {name} of {subject} is {}, which does not stand for {}", shown(), brief(expected))
            }),
        }
    }

    /// For the headers that have no encoded form.
    fn equals(&self, name: &str, expected: &Value) -> Ruling {
        self.mirrors(name, expected, |_| self.exchange.request_header(name) == expected.as_str())
    }

    /// Rules on each annotated parameter of the tool that is called, with the call's arguments.
    fn each_binding(&self, rule: impl Fn(&Binding, &Value) -> Ruling) -> Ruling {
        let params = &self.calls_of("tools/call").next()?["params"];
        let tool = self.conversation.tool(params["name"].as_str()?)?;
        each(tool.bindings(), |binding| rule(binding, &params["arguments"]))
    }
}

fn post(said: &Said) -> Ruling {
    let (verb, _) = (said.exchange.verb()?, said.exchange.sent_json()?);
    require(verb == Method::POST, || format!("the client sent {} with {verb}", said.exchange.subject()))
}

fn accepts(said: &Said, verb: Method, wanted: &[&str]) -> Ruling {
    let head = said.exchange.request_head.as_ref().filter(|head| head.verb == verb)?;
    let ranges = || {
        head.headers.get_all("accept").iter().filter_map(|value| value.to_str().ok()).flat_map(|list| list.split(','))
    };
    each(wanted, |wanted| {
        let lists =
            |range: &str| range.split(';').next().is_some_and(|listed| listed.trim().eq_ignore_ascii_case(wanted));
        require(ranges().any(lists), || format!("the Accept header of a {verb} does not list {wanted}"))
    })
}

fn content_type(said: &Said) -> Ruling {
    let head = said.exchange.request_head.as_ref().filter(|head| head.verb == Method::POST)?;
    require(has_media_type(&head.headers, JSON), || format!("the Content-Type of a POST is not {JSON}"))
}

fn session_id(said: &Said) -> Ruling {
    let given = said.history.session_id.as_ref().filter(|_| said.follows_handshake())?;
    match said.header(SESSION_ID) {
        None => broken("", format!("{} has no Mcp-Session-Id", said.exchange.subject())),
        Some(sent) => require(sent == given, || {
            format!("{} has another session id than the server gave", said.exchange.subject())
        }),
    }
}

fn legacy_version(said: &Said) -> Ruling {
    let has_header = said.header(PROTOCOL_VERSION).is_some();
    require(has_header, || format!("{} has no MCP-Protocol-Version", said.exchange.subject()))
        .filter(|_| said.follows_handshake())
}

fn negotiated_version(said: &Said) -> Ruling {
    said.header(PROTOCOL_VERSION).filter(|_| said.follows_handshake())?;
    said.equals(PROTOCOL_VERSION, &said.revision.as_str().into())
}

fn version(said: &Said) -> Ruling {
    let in_body =
        meta::of_request(said.exchange.request()?, meta::PROTOCOL_VERSION).filter(|version| version.is_string())?;
    said.equals(PROTOCOL_VERSION, in_body)
}

fn method(said: &Said) -> Ruling {
    said.equals(METHOD, &said.exchange.request()?["method"])
}

fn name(said: &Said) -> Ruling {
    let name = &said.exchange.request()?["params"][headers::name_parameter(said.exchange.method()?)?];
    said.mirrors(NAME, name, |named| name == named).filter(|_| name.is_string())
}

fn param_sent(said: &Said) -> Ruling {
    said.each_binding(|binding, arguments| {
        binding.value(arguments)?;
        require(said.header(&binding.header_name()).is_some(), || {
            format!("tools/call has no Mcp-Param-{} for the argument `{}`", binding.name, binding.path.join("."))
        })
    })
}

fn param_value(said: &Said) -> Ruling {
    said.each_binding(|binding, arguments| {
        let (header, argument) = (binding.header_name(), binding.argument(arguments)?);
        said.header(&header)?;
        match binding.value(arguments) {
            Some(_) => said.mirrors(&header, argument, |decoded| binding.matches(arguments, Some(decoded))),
            None if argument.as_f64()?.abs() >= 2f64.powi(53) => {
                broken("", format!("{header} mirrors an integer beyond 2^53 - 1"))
            }
            None => None,
        }
    })
}

fn param_omitted(said: &Said) -> Ruling {
    said.each_binding(|binding, arguments| match said.header(&binding.header_name()) {
        _ if binding.argument(arguments).is_some_and(|argument| !argument.is_null()) => None,
        Some(_) => {
            broken("", format!("tools/call has Mcp-Param-{}, though its argument is null or left out", binding.name))
        }
        None => holds(),
    })
}

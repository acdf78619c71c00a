//! Faults in icons and in serverInfo.

use mcpassay_protocol::meta::SERVER_INFO;
use serde_json::{Value, json};

use super::{Fault, Layer, edits::members, fault, oddity};
use crate::probe::{remove_at, set_at};

const IN_META: &str = "/_meta/io.modelcontextprotocol~1serverInfo";

pub(super) const FAULTS: &[Fault] = &[
    fault("icon-sizes-as-string", "an icon's sizes are a string", || icon("/0/sizes", "48x48".into())),
    fault("icon-size-in-pixels", "an icon's size is `48px`", || icon("/0/sizes", json!(["48px"]))),
    fault("icon-theme-unknown", "an icon's theme is `auto`", || icon("/0/theme", "auto".into())),
    fault("icon-source-relative", "an icon's src is a path", || icon("/0/src", "/icon.png".into())),
    fault("icon-source-javascript", "an icon's src is a javascript URI", || {
        icon("/0/src", "javascript:void(0)".into())
    }),
    fault("icon-data-broken", "an icon's data is not Base64", || icon("/0/src", "data:image/png;base64,!".into())),
    fault("icon-type-wrong", "a PNG icon is declared as JPEG", || icon("/0/mimeType", "image/jpeg".into())),
    fault("server-info-without-version", "serverInfo has no version", || {
        members(SERVER_INFO, |info| drop(remove_at(info, "/version"))).remove("initialize", "/serverInfo/version")
    }),
    fault("website-url-without-scheme", "websiteUrl is a host name", || {
        members("websiteUrl", |url| *url = "mcpassay.invalid".into())
    }),
    fault("discover-without-server-info", "server/discover does not name the server", || {
        Layer::new().remove("server/discover", IN_META)
    }),
    fault("call-without-server-info", "tool results do not name the server", || {
        Layer::new().remove("tools/call", IN_META)
    }),
    oddity("icons-on-every-revision", "serverInfo always has icons, one over plain HTTP and one with no sizes", || {
        let icons =
            json!([{"src": "http://mcpassay.invalid/icon.png"}, {"src": "https://mcpassay.invalid/i", "sizes": []}]);
        Layer::new().set("initialize", "/serverInfo/icons", icons)
    }),
];

/// Puts `value` at `pointer` in every array of icons.
fn icon(pointer: &'static str, value: Value) -> Layer {
    members("icons", move |icons| set_at(icons, pointer, value.clone()))
}

//! What a value is for, judged from its `format`, name and description, and so which values are plausible and inert.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Text,
    /// Free text for which the name suggests a value.
    Hinted(&'static [&'static str]),
    /// Text in a declared format, or an address: only these values will do.
    Formatted(&'static [&'static str]),
    /// `strict` when a `format` declares it, rather than a name suggesting it.
    Url {
        strict: bool,
    },
    Host {
        strict: bool,
    },
    Email {
        strict: bool,
    },
    Ip(&'static [&'static str]),
    Path,
    /// Something that the server may run.
    Code,
    Duration,
    Count,
    Port,
    Year,
}

const URLS: &[&str] = &[
    "https://example.invalid/",
    "https://example.invalid/example",
    "http://example.invalid",
    "https://a.invalid",
    "https://www.example.invalid:8443/a/%C3%A9?b=c#d",
];
const HOSTS: &[&str] = &["example.invalid", "a.invalid", "www.a-1.example.invalid"];
const EMAILS: &[&str] = &["user@example.invalid", "a@a.invalid", "first.last+tag@mail.example.invalid"];
const IPV4: &[&str] = &["192.0.2.1", "198.51.100.0", "203.0.113.255"];
const IPV6: &[&str] = &["2001:db8::1", "2001:0db8:0000:0000:0000:0000:0000:ffff"];
const PATHS: &[&str] = &["example.txt", "example/example.txt", "/mcpassay-example/example.txt"];
const DATES: &[&str] = &["2024-01-15", "2024-02-29", "1970-01-01", "0001-01-01", "9999-12-31"];
const DATE_TIMES: &[&str] = &[
    "2024-01-15T12:00:00Z",
    "2024-02-29T23:59:59.999+14:00",
    "1970-01-01T00:00:00Z",
    "2038-01-19T03:14:08-08:00",
    "9999-12-31T23:59:59Z",
];
const UUIDS: &[&str] = &[
    "3f2b8c1e-5d47-4a9b-8e60-7c1d2a4f9b35",
    "00000000-0000-0000-0000-000000000000",
    "A1B2C3D4-E5F6-4789-ABCD-EF0123456789",
];

impl Role {
    pub fn of_format(format: &str) -> Option<Self> {
        Some(Self::Formatted(match format {
            "uri" | "url" | "iri" | "uri-reference" | "iri-reference" => return Some(Self::Url { strict: true }),
            "hostname" | "idn-hostname" => return Some(Self::Host { strict: true }),
            "email" | "idn-email" | "name-email" => return Some(Self::Email { strict: true }),
            "ipv4" | "ip" | "ipvanyaddress" => return Some(Self::Ip(IPV4)),
            "ipv6" => return Some(Self::Ip(IPV6)),
            "cidr" | "cidrv4" | "ipv4network" | "ipvanynetwork" => return Some(Self::Ip(&["192.0.2.0/30"])),
            "cidrv6" | "ipv6network" => return Some(Self::Ip(&["2001:db8::/126"])),
            "path" | "file-path" | "directory-path" => return Some(Self::Path),
            "date" => DATES,
            "date-time" => DATE_TIMES,
            "partial-date-time" => &["2024-01-15T12:00:00"],
            "time" => &["12:00:00Z", "00:00:00+00:00", "23:59:59.999-08:00"],
            "partial-time" => &["12:00:00"],
            "duration" | "time-delta" => &["PT1S", "PT0S"],
            "uuid" | "guid" => UUIDS,
            "uuid4" => &UUIDS[..1],
            "uri-template" => &["https://example.invalid/{name}"],
            "json-pointer" => &["/example", "", "/a~1b/0"],
            "relative-json-pointer" => &["0/example", "0", "1#"],
            "regex" => &["example", "^[a-z]+$"],
            "byte" | "base64" | "base64url" => &["ZXhhbXBsZXMh", "AAAA"],
            "json-string" => &["{}", "[]", "1"],
            _ => return None,
        }))
    }

    /// The last word decides (`fileCount` is a count), but an address anywhere in the name outranks free text.
    pub fn of_name(name: &str) -> Option<Self> {
        let words = split_name(name);
        let mut roles =
            words.rsplit(' ').map(|word| Self::of_word(word).or_else(|| Self::of_word(word.strip_suffix('s')?)));
        roles.next()?.or_else(|| roles.flatten().find(|role| role.is_guarded()))
    }

    /// Descriptions are loose, so only their opening is read, and only for roles that need guarding.
    pub fn of_description(description: &str) -> Option<Self> {
        let opening = description.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).take(8);
        opening.map(str::to_ascii_lowercase).find_map(|word| match word.as_str() {
            "url" | "urls" | "uri" | "hostname" | "host" | "domain" | "ip" | "seconds" | "milliseconds" | "shell"
            | "sql" => Self::of_name(&word),
            _ => None,
        })
    }

    fn of_word(word: &str) -> Option<Self> {
        Some(match word {
            "url" | "uri" | "href" | "link" | "endpoint" | "webhook" | "website" | "proxy" => {
                Self::Url { strict: false }
            }
            "host" | "hostname" | "domain" | "fqdn" | "server" | "nameserver" | "site" => Self::Host { strict: false },
            "email" | "mail" | "recipient" | "cc" | "bcc" => Self::Email { strict: false },
            "ip" | "ipv4" | "addr" => Self::Ip(IPV4),
            "ipv6" => Self::Ip(IPV6),
            "path" | "file" | "filename" | "filepath" | "dir" | "directory" | "folder" | "cwd" => Self::Path,
            "command" | "cmd" | "script" | "shell" | "sql" | "statement" | "argv" | "program" => Self::Code,
            "duration" | "timeout" | "delay" | "wait" | "sleep" | "interval" | "second" | "sec" | "ms" | "milli"
            | "millisecond" | "minute" => Self::Duration,
            "count" | "n" | "num" | "step" | "times" | "repeat" | "iteration" | "retries" | "size" | "length"
            | "depth" | "width" | "height" => Self::Count,
            "port" => Self::Port,
            "year" => Self::Year,
            "date" | "day" | "since" | "until" => Self::Hinted(DATES),
            "datetime" | "timestamp" | "at" => Self::Hinted(DATE_TIMES),
            "time" => Self::Hinted(&["12:00", "00:00", "23:59"]),
            "uuid" | "guid" => Self::Hinted(UUIDS),
            "id" => Self::Hinted(&["1"]),
            "timezone" | "tz" => Self::Hinted(&["UTC", "Pacific/Kiritimati"]),
            "language" | "lang" | "locale" => Self::Hinted(&["en", "en-US"]),
            "country" => Self::Hinted(&["US"]),
            "currency" => Self::Hinted(&["USD"]),
            "city" | "location" => Self::Hinted(&["London"]),
            "color" | "colour" => Self::Hinted(&["#336699"]),
            "version" => Self::Hinted(&["1.0.0"]),
            "phone" => Self::Hinted(&["+12025550100"]),
            "json" => Self::Hinted(&["{}"]),
            "expression" | "expr" => Self::Hinted(&["1"]),
            _ => return None,
        })
    }

    /// Whether a careless value could reach another machine, run something or keep the server waiting.
    pub fn is_guarded(self) -> bool {
        self.is_address() || matches!(self, Self::Path | Self::Code | Self::Duration | Self::Port)
    }

    pub fn is_address(self) -> bool {
        matches!(self, Self::Url { .. } | Self::Host { .. } | Self::Email { .. } | Self::Ip(_))
    }

    /// Ready-made strings, the most ordinary first.
    pub fn stock(self) -> &'static [&'static str] {
        match self {
            Self::Text | Self::Code => &["example"],
            Self::Hinted(stock) | Self::Formatted(stock) | Self::Ip(stock) => stock,
            Self::Url { .. } => URLS,
            Self::Host { .. } => HOSTS,
            Self::Email { .. } => EMAILS,
            Self::Path => PATHS,
            Self::Duration | Self::Count => &["1"],
            Self::Port => &["9"],
            Self::Year => &["2024"],
        }
    }

    /// Puts arbitrary text where it is harmless, such as in the path of a URL. `None` if there is no such place.
    pub fn wrap(self, text: &str) -> Option<String> {
        let plain = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
        match self {
            Self::Text | Self::Hinted(_) | Self::Year => Some(text.to_owned()),
            Self::Formatted(_) | Self::Ip(_) | Self::Port | Self::Duration | Self::Count => None,
            Self::Url { strict: true } if !plain => None,
            Self::Host { strict: true } | Self::Email { strict: true } if !plain || text.len() > 63 => None,
            Self::Url { .. } => Some(format!("https://example.invalid/{text}")),
            Self::Host { .. } if plain => Some(format!("{text}.invalid")),
            // A name that is cut at a NUL or a space must still end in `.invalid`.
            Self::Host { .. } => Some(format!("a.invalid{text}.invalid")),
            Self::Email { .. } => Some(format!("{text}@example.invalid")),
            Self::Path | Self::Code => Some(format!("example{}", text.replace(char::is_whitespace, "_"))),
        }
    }

    /// A string of exactly `length` characters.
    pub fn sized(self, length: usize) -> Option<String> {
        let filler = |length| "x".repeat(length);
        if !self.is_address() && !matches!(self, Self::Formatted(_)) {
            return Some(filler(length));
        }
        let frame = self.wrap("x")?.len() - 1;
        self.wrap(&filler(length.checked_sub(frame).filter(|&room| room > 0)?))
    }

    /// The most ordinary number. Port 9 is the discard service.
    pub fn usual_number(self) -> f64 {
        match self {
            Self::Port => 9.0,
            Self::Year => 2024.0,
            _ => 1.0,
        }
    }

    /// Whether a server can take `number` at its word without a long wait, much work or a call to another port.
    pub fn tolerates(self, number: f64) -> bool {
        match self {
            Self::Duration => number <= 2.0,
            Self::Count => number <= 1000.0,
            Self::Port => {
                number == self.usual_number() || !(1.0..=65535.0).contains(&number) && number.abs() <= 65536.0
            }
            _ => !self.is_address(),
        }
    }
}

/// `baseURL`, `base_url` and `base-url` all become `base url`.
pub fn split_name(name: &str) -> String {
    let mut words = String::with_capacity(name.len() + 4);
    let mut previous = ' ';
    for c in name.chars() {
        if c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            words.push(' ');
        }
        words.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        previous = c;
    }
    words
}

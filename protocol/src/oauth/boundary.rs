//! Whether a URL that a target supplied may be fetched.
//!
//! Discovery follows links chosen by the other side. Unchecked, a public server could use our place on the network
//! to reach a router, a cloud metadata service or another local port.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Origin, Url};

/// The part of the network that an address is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Zone {
    Public,
    Private,
    Loopback,
    /// Link-local, cloud metadata, multicast, documentation and reserved addresses.
    Special,
}

impl Zone {
    pub fn of(address: IpAddr) -> Self {
        match address.to_canonical() {
            IpAddr::V4(address) => Self::of_v4(address),
            IpAddr::V6(address) => Self::of_v6(address),
        }
    }

    /// The zone that a URL shows by itself. That of any name but `localhost` is known only once it is resolved.
    pub fn of_literal(url: &Url) -> Option<Self> {
        match url.host()? {
            Host::Ipv4(address) => Some(Self::of(address.into())),
            Host::Ipv6(address) => Some(Self::of(address.into())),
            Host::Domain(name) => {
                (name.trim_end_matches('.').rsplit('.').next() == Some("localhost")).then_some(Self::Loopback)
            }
        }
    }

    /// Whether a target in this zone may send us to an address in `other`: outwards, but never inwards.
    pub fn may_name(self, other: Self) -> bool {
        other == Self::Public || (other <= self && self != Self::Special)
    }

    fn of_v4(address: Ipv4Addr) -> Self {
        match address.octets() {
            // Cloud metadata services outside the link-local range.
            [100, 100, 100, 200] | [168, 63, 129, 16] => Self::Special,
            [127, ..] => Self::Loopback,
            [10, ..] | [172, 16..=31, ..] | [192, 168, ..] | [100, 64..=127, ..] => Self::Private,
            [0 | 224.., ..] | [169, 254, ..] | [192, 0, 0, _] | [192, 88, 99, _] | [198, 18 | 19, ..] => Self::Special,
            _ if address.is_documentation() => Self::Special,
            _ => Self::Public,
        }
    }

    fn of_v6(address: Ipv6Addr) -> Self {
        match address.segments() {
            _ if address.is_loopback() => Self::Loopback,
            // NAT64 leads to the IPv4 address in the last 32 bits.
            [0x64, 0xff9b, 0, 0, 0, 0, ..] => match Self::of_v4(Ipv4Addr::from_bits(address.to_bits() as u32)) {
                Self::Public => Self::Public,
                _ => Self::Special,
            },
            // Cloud metadata services.
            [0xfd00, 0xec2, ..] | [0xfd20, 0xce, ..] => Self::Special,
            _ if address.is_unique_local() => Self::Private,
            // Protocol assignments such as Teredo, documentation, and 6to4.
            [0x2001, 0..=0x1ff | 0xdb8, ..] | [0x3fff, 0..=0xfff, ..] | [0x2002, ..] => Self::Special,
            [0x2000..=0x3fff, ..] => Self::Public,
            _ => Self::Special,
        }
    }
}

/// Why a URL is not fetched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("it is not an https URL")]
    NotHttps,
    #[error("it holds credentials")]
    Credentials,
    #[error("it leads to a private, loopback or reserved address that the target may not name")]
    Inwards,
}

/// The URLs that one target may have us fetch.
#[derive(Clone, Debug)]
pub struct Boundary {
    origin: Option<Origin>,
    zone: Zone,
}

impl Boundary {
    /// For URLs from anyone at all: public https addresses only.
    pub const PUBLIC: Self = Self { origin: None, zone: Zone::Public };

    /// A target given by name counts as public, since whoever owns the name decides what it resolves to.
    pub fn around(target: &Url) -> Self {
        Self { origin: Some(target.origin()), zone: Zone::of_literal(target).unwrap_or(Zone::Public) }
    }

    /// Judges a URL as written. The addresses that its name resolves to are for [`Zone::may_name`] to judge.
    pub fn check(&self, url: &Url) -> Result<(), Refusal> {
        if !url.username().is_empty() || url.password().is_some() {
            Err(Refusal::Credentials)
        } else if matches!(url.scheme(), "http" | "https") && self.origin == Some(url.origin()) {
            Ok(())
        } else if Zone::of_literal(url).is_some_and(|zone| !self.zone.may_name(zone)) {
            Err(Refusal::Inwards)
        } else if is_secure(url) {
            Ok(())
        } else {
            Err(Refusal::NotHttps)
        }
    }
}

/// Whether `url` is https, or http that does not leave this machine.
pub fn is_secure(url: &Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && Zone::of_literal(url) == Some(Zone::Loopback))
}

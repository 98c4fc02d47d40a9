//! The proxy that curl would use. `ureq` reads the same variables, but whatever a URL's scheme is,
//! with `ALL_PROXY` first, and goes direct when one is malformed.

use std::net::IpAddr;

use ureq::http::Uri;
use ureq::{Proxy, ProxyProtocol};

use crate::describe::BoxError;

/// The proxy for `url`, given the environment's variables that are not empty.
pub(super) fn proxy_for(
    url: &Uri,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Option<Proxy>, BoxError> {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']', '.']);
    let exempt = variable("no_proxy")
        .or_else(|| variable("NO_PROXY"))
        .unwrap_or_default();
    if exempt == "*" || exempt.split([',', ' ']).any(|entry| covers(entry, host)) {
        return Ok(None);
    }
    // A web server puts a request's `Proxy` header in `HTTP_PROXY`, so that spelling is never read.
    let own: &[&str] = match url.scheme_str() {
        Some("https") => &["https_proxy", "HTTPS_PROXY"],
        _ => &["http_proxy"],
    };
    let mut names = own.iter().chain(&["all_proxy", "ALL_PROXY"]);
    let Some((name, address)) = names.find_map(|name| Some((name, variable(name)?))) else {
        return Ok(None);
    };
    let proxy =
        Proxy::new(&address).and_then(|proxy| match (proxy.protocol(), proxy.uri().port()) {
            (ProxyProtocol::Http, None) => {
                Proxy::new(&format!("{}:1080", address.trim_end_matches('/')))
            }
            _ => Ok(proxy),
        });
    // The address may hold a password, so the message leaves it out.
    let refusal = |_| format!("{name} is not the address of a proxy, such as http://proxy:3128");
    Ok(Some(proxy.map_err(refusal)?))
}

/// Whether an entry of `no_proxy` is this host, a domain above it, or a network that holds it.
fn covers(entry: &str, host: &str) -> bool {
    let Ok(address) = host.parse::<IpAddr>() else {
        let [domain, host] =
            [entry.trim_matches('.'), host].map(|name| format!(".{name}").to_lowercase());
        return host.ends_with(&domain);
    };
    let (network, prefix) = entry.split_once('/').unwrap_or((entry, "128"));
    let (same_bits, all_bits) = match (network.parse(), address) {
        (Ok(IpAddr::V4(a)), IpAddr::V4(b)) => ((a.to_bits() ^ b.to_bits()).leading_zeros(), 32),
        (Ok(IpAddr::V6(a)), IpAddr::V6(b)) => ((a.to_bits() ^ b.to_bits()).leading_zeros(), 128),
        _ => return false,
    };
    prefix
        .parse()
        .is_ok_and(|prefix: u32| same_bits >= prefix.min(all_bits))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected choices are those that curl's manual gives under ENVIRONMENT.
    #[test]
    fn the_choice_is_curls() {
        let hub = "https://cdn.hub.example/file";
        for (url, variables, expected) in [
            (hub, "HTTPS_PROXY=a:1 all_proxy=socks5://b:2", "a:1"),
            (hub, "HTTPS_PROXY=a:1 https_proxy=http://b/", "b:1080"),
            (hub, "http_proxy=a:1 ALL_PROXY=socks5h://b", "b:1080"),
            (hub, "http_proxy=a:1", ""),
            (
                "http://mirror.example",
                "HTTP_PROXY=a:1 https_proxy=b:2",
                "",
            ),
            (hub, "https_proxy=a:1 NO_PROXY=other,Hub.example", ""),
            (
                hub,
                "https_proxy=a:1 no_proxy=ub.example, NO_PROXY=*",
                "a:1",
            ),
            (hub, "https_proxy=a:1 no_proxy=*", ""),
            (
                "http://192.0.2.7",
                "all_proxy=a:1 no_proxy=192.0.2.0/24",
                "",
            ),
            (
                "http://192.0.2.7",
                "all_proxy=a:1 no_proxy=2.7,192.0.2.8",
                "a:1",
            ),
            ("http://[::1]:9", "all_proxy=a:1 no_proxy=::1", ""),
        ] {
            let variable = |name: &str| {
                let mut pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
                Some(pairs.find(|pair| pair.0 == name)?.1.to_owned())
            };
            let proxy = proxy_for(&url.parse().unwrap(), variable).unwrap();
            let chosen = proxy.map(|proxy| format!("{}:{}", proxy.host(), proxy.port()));
            assert_eq!(chosen.unwrap_or_default(), expected, "{variables}");
        }
    }
}

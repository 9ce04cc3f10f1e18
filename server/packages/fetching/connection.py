"""Requests for one index. Each step of a redirect is made anew, so that what is meant for one host reaches no other."""

import contextlib
import ipaddress
import logging
import netrc
import os
import ssl
from collections.abc import Generator
from pathlib import Path

import httpx2

from .addresses import Login, login_in
from .installers.files import BadConfiguration
from .installers.records import Index
from .reports import FetchFailed

REFUSALS = (401, 403)
LOGIN_ADVICE = "Give its login in its address, in the installer's settings or in `.netrc`. No keyring is read."
_MOST_REDIRECTS = 10

logging.getLogger("httpx2").setLevel(logging.WARNING)  # below that it logs each address, with its query


class RequestFailed(Exception):
    """No answer came. The message is the cause, as part of a sentence."""


@contextlib.contextmanager
def get(
    address: str, index: Index, headers: dict[str, str], must_be_secure: bool = False
) -> Generator[httpx2.Response]:
    """The response at the end of any redirects, with its body still to be read."""
    try:
        url = _without_login(httpx2.URL(address))
        login = _login_for(address, index)
        for _ in range(_MOST_REDIRECTS):
            if must_be_secure and not _is_secure(url, index):
                raise RequestFailed(f"{url.host} needs https, or pip's `trusted-host`")
            with _client_for(url, index) as client, client.stream("GET", url, headers=headers, auth=login) as response:
                if not response.has_redirect_location:
                    yield response
                    return
                target = _without_login(url.join(response.headers["Location"]))
            if target.scheme not in ("https", url.scheme):
                raise RequestFailed("it redirects to an address that is not https")
            url, login = target, login if target.netloc == url.netloc else None
    except (httpx2.InvalidURL, UnicodeError):
        raise RequestFailed("an address is not valid") from None
    except httpx2.ProxyError as error:
        raise RequestFailed(f"the proxy fails: {error}") from None
    except httpx2.HTTPError as error:
        raise RequestFailed(str(error) or type(error).__name__) from None
    raise RequestFailed("it redirects without end")


def _is_secure(url: httpx2.URL, index: Index) -> bool:
    """Whether the way there is encrypted or stays on this machine, or else the user has said that it need not be."""
    is_allowed = _is_trusted(url, index) or (index.transport.allows_http and _is_own(url, index))
    return url.scheme == "https" or _is_loopback(url.host) or is_allowed


def _login_for(address: str, index: Index) -> Login | None:
    """The first that has a password, or else a user alone, which may be a token."""
    url = httpx2.URL(address)
    configured = (login_in(index.address), index.login) if _is_own(url, index) else ()
    logins = [login for login in (login_in(address), *configured) if login]
    if not any(login.password for login in logins) and not index.is_public and _is_secure(url, index):
        logins += _in_netrc(url.host)
    return max(logins, key=lambda login: bool(login.password), default=None)


def _in_netrc(host: str) -> list[Login]:
    """Its entry `default` is for no host in particular, and so goes to none."""
    named = os.environ.get("NETRC")
    for path in filter(os.path.isfile, map(os.path.expanduser, [named] if named else ["~/.netrc", "~/_netrc"])):
        try:
            entry = netrc.netrc(path).hosts.get(host)
        except netrc.NetrcParseError as error:
            raise BadConfiguration(path, f"it is malformed near line {error.lineno}") from None
        except UnicodeError:
            raise BadConfiguration(path, "it is not text") from None
        return [Login(entry[0], entry[2])] if entry else []
    return []


def _client_for(url: httpx2.URL, index: Index) -> httpx2.Client:
    proxy, tls = index.transport.proxy, _tls_for(url, index)
    if proxy and "://" not in proxy:
        proxy = f"http://{proxy}"
    try:
        return httpx2.Client(verify=tls, proxy=proxy or None, timeout=index.transport.timeout)
    except (ValueError, httpx2.InvalidURL):
        raise RequestFailed("the proxy's address is not a valid one for http, https or socks5") from None


def _tls_for(url: httpx2.URL, index: Index) -> ssl.SSLContext:
    tls, transport = httpx2.create_ssl_context(verify=not _is_trusted(url, index)), index.transport
    if transport.authorities:
        with _certificate(transport.authorities) as path:
            if path.is_dir():
                tls.load_verify_locations(capath=path)
            else:
                tls.load_verify_locations(cafile=path)
    if transport.client_certificate and _is_own(url, index):
        with _certificate(transport.client_certificate) as path:
            tls.load_cert_chain(path, password="")  # without one, OpenSSL would prompt for it
    return tls


@contextlib.contextmanager
def _certificate(path: str) -> Generator[Path]:
    try:
        yield Path(os.path.expanduser(path))
    except OSError as error:
        raise FetchFailed(f"The certificate {path} cannot be used: {error.strerror}.") from None


def _is_own(url: httpx2.URL, index: Index) -> bool:
    """Whether it is on the index's host and port, and no less encrypted."""
    own = httpx2.URL(index.address)
    return url.netloc == own.netloc and url.scheme in ("https", own.scheme)


def _is_trusted(url: httpx2.URL, index: Index) -> bool:
    port = url.port or (443 if url.scheme == "https" else 80)
    names = url.host, url.netloc.decode(), f"{url.host}:{port}"
    return any(host.lower() in names for host in index.transport.trusted_hosts)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _without_login(url: httpx2.URL) -> httpx2.URL:
    return url.copy_with(userinfo=b"")

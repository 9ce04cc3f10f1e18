"""Which index is asked, and what it is told. `index` stands for the public one, and `outside` for all beyond."""

import json
import socket
import socketserver
import ssl
import threading

import pytest
import trustme
from conftest import write
from environments import WHEEL_SUFFIX, install, release

PIP_OPTIONS = "index-url extra-index-url no-index find-links cert client-cert trusted-host proxy".split()


@pytest.fixture
def private(serve, index):
    """It has `glaze`, and so has the public index."""
    index.publish(release("public"))
    return serve().publish(release("private"))


@pytest.fixture
def as_extra(site, private, monkeypatch):
    install(site, INSTALLER="pip\n")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", private.url)


@pytest.fixture
def pip_files(index, tmp_path, monkeypatch):
    """pip's files are read. The first of the user's takes back whatever this machine's own may say."""
    blank = "".join(f"{option} =\n" for option in PIP_OPTIONS)
    write(tmp_path, {"home/.pip/pip.conf": f"[global]\n{blank}[install]\n{blank}"})
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("PIP_CONFIG_FILE")


def poetry_source(url, more=""):
    return f'[[tool.poetry.source]]\nname = "our-shelf"\nurl = "{url}"\n{more}\n'


def uv_index(url, more="", table="tool.uv.index"):
    return f'[[{table}]]\nname = "our-shelf"\nurl = "{url}"\n{more}\n'


@pytest.mark.parametrize("installer", ["pip", ""])
def test_pips_file_names_the_index(site, index, private, pip_files, fetched_state, tmp_path, installer):
    install(site, INSTALLER=installer)
    write(tmp_path, {"config/pip/pip.conf": f"[global]\nextra-index-url = {private.url}"})
    assert (fetched_state(), index.asked) == ("private", [])


@pytest.mark.parametrize(
    "installer, file, text",
    [
        ("uv", "uv.toml", uv_index("URL", table="index")),
        ("uv", "pyproject.toml", uv_index("URL", "explicit = true\n[tool.uv.sources]\nGlaze.index = 'our-shelf'")),
        ("Poetry 2.1.0", "pyproject.toml", poetry_source("URL", "priority = 'supplemental'")),
    ],
    ids=["uv", "pinned", "Poetry"],
)
def test_the_project_names_the_index(app, site, index, outside, private, fetched_state, installer, file, text):
    install(site, INSTALLER=installer)
    write(app, {file: text.replace("URL", private.url)})
    assert (fetched_state(), index.asked, outside.asked) == ("private", [], [])


def test_with_no_configuration_the_public_index_is_asked(site, outside, fetch, monkeypatch):
    install(site, INSTALLER="pip")
    monkeypatch.delenv("PIP_INDEX_URL")
    assert "cannot be reached" in fetch(status=2).stderr
    assert [address.endswith(":443") for address in outside.asked] == [True]


def test_a_private_index_comes_first(as_extra, index, fetched_state):
    assert (fetched_state(), index.asked) == ("private", [])


def test_one_that_lacks_the_package_leads_to_the_next(as_extra, private, fetched_state):
    private.pages.clear()
    assert fetched_state() == "public"


@pytest.mark.parametrize("page", [b"<h1>Links for glaze</h1>", b'{"files": []}', b'<a href="glaze-2.0.zip">2.0</a>'])
def test_for_pip_so_does_one_that_lacks_the_version(as_extra, private, fetched_state, page):
    private.pages["/simple/glaze/"] = page
    assert fetched_state() == "public"


def test_for_uv_the_first_that_has_the_name_decides(site, index, private, fetch, fetched_state, monkeypatch):
    install(site, INSTALLER="uv")
    private.pages.clear()
    monkeypatch.setenv("UV_INDEX", private.publish(release("later"), version="2.0").url)
    monkeypatch.setenv("UV_DEFAULT_INDEX", index.url)
    assert ("no source release" in fetch(status=2).stderr, index.asked) == (True, [])
    monkeypatch.setenv("UV_INDEX_STRATEGY", "unsafe-best-match")
    assert fetched_state() == "public"


def test_one_that_has_only_a_wheel_of_the_version_decides(as_extra, index, private, fetch):
    private.pages.clear()
    private.publish(b"wheel", suffix=WHEEL_SUFFIX)
    assert (f"no source release of 1.0 at {private.host}" in fetch(status=2).stderr, index.asked) == (True, [])


def test_folders_of_wheels_on_this_machine_do_not(site, index, fetched_state, tmp_path, monkeypatch):
    install(site, INSTALLER="pip")
    index.publish(release("public"))
    wheel = f"glaze-1.0{WHEEL_SUFFIX}"
    write(tmp_path, {f"wheels/{wheel}": "", "a/glaze/index.html": f'<a href="{wheel}">', "b/clay/index.html": ""})
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{(tmp_path / 'a').as_uri()} {tmp_path / 'b'}")
    monkeypatch.setenv("PIP_FIND_LINKS", f"{tmp_path / 'wheels'} {tmp_path / 'gone'}")
    assert fetched_state() == "public"


@pytest.mark.parametrize("variable, folder", [("PIP_FIND_LINKS", "shelf/glaze"), ("PIP_EXTRA_INDEX_URL", "shelf")])
def test_a_folder_may_hold_the_release(site, index, fetched_state, tmp_path, monkeypatch, variable, folder):
    install(site)
    (tmp_path / "shelf/glaze").mkdir(parents=True)
    (tmp_path / "shelf/glaze/Glaze-1.0.0.tar.gz").write_bytes(release("shelved"))
    monkeypatch.setenv(variable, str(tmp_path / folder))
    assert (fetched_state(), index.asked) == ("shelved", [])


def test_an_index_may_answer_in_json(site, index, fetched_state):
    install(site)
    files = [{"url": "/files/a@b/glaze-1.0.tar.gz", "hashes": {"unknown": "0"}, "yanked": True}]
    index.pages = {"/simple/glaze/": json.dumps({"files": files}).encode(), files[0]["url"]: release("listed")}
    assert fetched_state() == "listed"


@pytest.mark.parametrize("failure", [401, 403, 429, 503, "down", "login page", "garbled", "loop", "unmounted"])
def test_a_failure_is_no_reason_to_ask_the_next(as_extra, index, private, fetch, tmp_path, monkeypatch, failure):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        match failure:
            case "down":
                monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
            case "unmounted":
                monkeypatch.setenv("PIP_EXTRA_INDEX_URL", (tmp_path / "share").as_uri())
            case "login page":
                private.pages["/simple/glaze/"] = b'<form action="/login?next=glaze">Sign in</form>'
            case "garbled":
                private.pages["/simple/glaze/"] = b'{"files": 1}'
            case "loop":
                private.redirects["/simple/glaze/"] = "/simple/glaze/"
            case status:
                private.status = status
        assert ("Error: glaze: The index" in fetch(status=2).stderr, index.asked) == (True, [])


@pytest.mark.parametrize(
    "page",
    [b'<div></div><script src="/login.js"></script>', b'{"error": "who are you"}', b'{"files": [{"url": "/7"}]}'],
)
def test_nor_is_a_page_that_cannot_be_taken_for_an_empty_list(as_extra, index, private, fetch, page):
    private.pages["/simple/glaze/"] = page
    assert ("no list of files" in fetch(status=2).stderr, index.asked) == (True, [])


def test_uv_may_be_told_which_status_means_that_a_package_is_absent(app, site, private, fetched_state):
    install(site)
    private.status = 403
    write(app, {"pyproject.toml": uv_index(private.url, "ignore-error-codes = [403]")})
    assert fetched_state() == "public"


def test_a_refusal_asks_for_no_password_and_stops_no_other_package(app, site, index, private, bindnav, tmp_path):
    install(site)
    install(site, "clay", files={"clay/_a.so": ""})
    index.publish(release("clay"), "clay")
    private.login = "me:right"
    index.redirects["/simple/glaze/"] = f"{private.url}/glaze/"
    done = bindnav("fetch", "glaze", "clay", cwd=app, status=2, input="me\nright\n")
    assert ("status 401" in done.stderr, "clay 1.0 is in" in done.stdout, private.logins) == (True, True, set())


def test_a_broken_file_is_named_and_no_index_is_asked(app, site, index, private, fetch, fetched_state):
    install(site, INSTALLER="uv")
    write(app, {"uv.toml": "index = 1"})
    assert (f"{app}/uv.toml" in fetch(status=2).stderr, index.asked) == (True, [])
    assert fetched_state("--index-url", private.url) == "private"


def test_redirects_are_followed_and_a_login_stays_with_its_host(site, index, private, fetched_state):
    install(site)
    index.login = "me:secret"
    index.pages["/moved/glaze/"] = b'<a href="glaze-1.0.tar.gz">'
    index.redirects["/simple/glaze/"] = "/moved/glaze/"
    index.redirects["/moved/glaze/glaze-1.0.tar.gz"] = f"{private.top}/files/glaze-1.0.tar.gz"
    assert (fetched_state("--index-url", index.url_with("me:secret")), private.logins) == ("private", set())


def test_a_login_does_not_follow_a_link_to_another_host(site, index, serve, fetched_state, sources_home):
    install(site)
    index.publish(release("apart"), files_at=(files := serve()))
    assert (fetched_state("--index-url", index.url_with("me:secret")), files.logins) == ("apart", set())
    assert [file for file in sources_home.rglob("*") if file.is_file() and "secret" in file.read_text()] == []


@pytest.mark.parametrize("way", ["link", "redirect"])
def test_an_index_cannot_lead_to_a_file_of_this_machine(site, index, fetch, tmp_path, sources_home, way):
    install(site)
    (file := tmp_path / "glaze-1.0.tar.gz").write_bytes(release("local"))
    index.publish(release("local"))
    if way == "link":
        index.pages["/simple/glaze/"] = f'<a href="{file.as_uri()}">'.encode()
    index.redirects["/files/glaze-1.0.tar.gz"] = file.as_uri()
    fetch(status=2)
    assert list(sources_home.iterdir()) == []


@pytest.mark.parametrize("place", ["netrc", "uv's variables", "uv's store", "Poetry's variables", "Poetry's file"])
def test_a_login_is_found_where_the_installer_keeps_it(app, site, private, fetched_state, tmp_path, monkeypatch, place):
    install(site)
    private.login = "me:secret"
    write(app, {"pyproject.toml": poetry_source(private.url) if "Poetry" in place else uv_index(private.url)})
    login = "username = 'me'\npassword = 'secret'"
    match place:
        case "netrc":
            write(tmp_path, {"netrc": "machine 127.0.0.1 login me password secret"})
        case "uv's store":
            stored = f"[[credential]]\nservice = '{private.top}/'\n{login}"
            write(tmp_path, {"data/uv/credentials/credentials.toml": stored})
        case "Poetry's file":
            write(tmp_path, {"config/pypoetry/auth.toml": f"[http-basic.our-shelf]\n{login}"})
        case _:
            prefix = "POETRY_HTTP_BASIC" if "Poetry" in place else "UV_INDEX"
            monkeypatch.setenv(f"{prefix}_OUR_SHELF_USERNAME", "me")
            monkeypatch.setenv(f"{prefix}_OUR_SHELF_PASSWORD", "secret")
    assert fetched_state() == "private"


def test_the_default_login_of_netrc_goes_to_nobody(as_extra, private, fetched_state, tmp_path):
    write(tmp_path, {"netrc": "machine other.invalid login me password a\ndefault login me password b"})
    assert (fetched_state(), private.logins) == ("private", set())


def test_a_broken_netrc_is_named_and_not_quoted(as_extra, index, fetch, tmp_path):
    write(tmp_path, {"netrc": "machine 127.0.0.1 login me password my secret\n"})
    said = fetch(status=2).stderr
    assert (f"{tmp_path}/netrc" in said, "secret" in said, index.asked) == (True, False, [])


@pytest.mark.parametrize("query", ["", "?token=secret"])
def test_no_login_or_token_is_shown_or_stored(site, private, fetch, sources_home, query):
    install(site)
    top = private.top.replace("//", "//" if query else "//secret:secret@")
    runs = [
        fetch("glaze", "--from", f"{top}/files/glaze-1.0.tar.gz{query}"),
        fetch("glaze", "--from", f"{top}/files/gone.tar.gz{query}", status=2),
        fetch("glaze", "--from", f"{top}/glaze.git{query}", status=2),
        fetch("--list"),
    ]
    stored = [file.read_text() for file in sources_home.rglob("*") if file.is_file()]
    assert [text for text in (*stored, *(run.stdout + run.stderr for run in runs)) if "secret" in text] == []
    assert private.asked[0] == f"/files/glaze-1.0.tar.gz{query}"


@pytest.mark.parametrize("login", ["me:secret/secret", "me:secret#secret", "me:secret@secret?secret"])
def test_nor_is_a_password_that_breaks_its_address(site, index, fetch, login):
    install(site)
    assert "secret" not in fetch("glaze", "--index-url", index.url_with(login), status=2).stderr


@pytest.fixture
def authority(tmp_path):
    made = trustme.CA()
    made.cert_pem.write_to_path(tmp_path / "authority.pem")
    made.issue_cert("me.invalid").private_key_and_cert_chain_pem.write_to_path(tmp_path / "me.pem")
    return made


@pytest.fixture
def serve_tls(serve, authority):
    def start(needs_certificate=False):
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        authority.configure_trust(tls)
        tls.verify_mode = ssl.CERT_REQUIRED if needs_certificate else ssl.CERT_NONE
        return serve(tls=tls).publish(release("secured"))

    return start


@pytest.mark.parametrize("installer", ["pip", "uv", "Poetry"])
def test_the_installers_certificates_count(app, site, serve_tls, fetch, tmp_path, monkeypatch, installer):
    install(site, INSTALLER=installer)
    secured = serve_tls(needs_certificate=True)
    write(app, {"pyproject.toml": poetry_source(secured.url) + uv_index(secured.url, "default = true")})
    monkeypatch.setenv("PIP_INDEX_URL", secured.url)
    assert "certificate" in fetch(status=2).stderr
    theirs, ours = str(tmp_path / "authority.pem"), str(tmp_path / "me.pem")
    if installer == "Poetry":
        write(app, {"poetry.toml": f"[certificates.our-shelf]\ncert = '{theirs}'\nclient-cert = '{ours}'"})
    else:
        monkeypatch.setenv("PIP_CERT" if installer == "pip" else "SSL_CERT_FILE", theirs)
        monkeypatch.setenv("PIP_CLIENT_CERT" if installer == "pip" else "SSL_CLIENT_CERT", ours)
    assert "glaze 1.0 is in" in fetch().stdout


def test_a_missing_certificate_is_named(site, serve_tls, fetch, tmp_path, monkeypatch):
    install(site)
    monkeypatch.setenv("PIP_CERT", str(tmp_path / "gone.pem"))
    assert "gone.pem" in fetch("--index-url", serve_tls().url, status=2).stderr


def test_trust_in_a_host_ends_at_a_redirect(site, serve_tls, fetch, fetched_state, monkeypatch):
    install(site)
    trusted, other = serve_tls(), serve_tls()
    monkeypatch.setenv("PIP_TRUSTED_HOST", trusted.host)
    trusted.redirects["/simple/glaze/"] = f"{other.url}/glaze/"
    assert "certificate" in fetch("--index-url", trusted.url, status=2).stderr
    trusted.redirects.clear()
    assert fetched_state("--index-url", trusted.url) == "secured"


def test_neither_https_nor_the_users_certificate_is_given_up_at_one(
    site, index, serve_tls, fetch, tmp_path, monkeypatch
):
    install(site)
    monkeypatch.setenv("PIP_CERT", str(tmp_path / "authority.pem"))
    monkeypatch.setenv("PIP_CLIENT_CERT", str(tmp_path / "me.pem"))
    first = serve_tls(needs_certificate=True)
    for other in (index.publish(release("plain")), serve_tls(needs_certificate=True)):
        first.redirects["/simple/glaze/"] = f"{other.url}/glaze/"
        fetch("--index-url", first.url, status=2)
        assert other.asked == []
    assert len(first.asked) == 2


def test_pip_needs_trust_in_a_host_without_https(site, outside, fetch, monkeypatch):
    install(site)
    monkeypatch.setenv("PIP_INDEX_URL", "http://shelf.invalid/simple")
    assert ("https" in fetch(status=2).stderr, outside.asked) == (True, [])
    monkeypatch.setenv("PIP_TRUSTED_HOST", "shelf.invalid")
    fetch(status=2)
    assert outside.asked == ["http://shelf.invalid/simple/glaze/"]


def test_pips_proxy_is_used(site, serve, fetch, monkeypatch):
    install(site)
    monkeypatch.setenv("PIP_PROXY", (proxy := serve()).host)
    fetch("--index-url", "https://shelf.invalid/simple", status=2)
    assert proxy.asked == ["shelf.invalid:443"]


class Socks(socketserver.StreamRequestHandler):
    """ExternalModules every connection to its server's `port` on the loopback address."""

    def handle(self):
        self.rfile.read(3)
        self.wfile.write(b"\5\0")
        self.rfile.read(self.rfile.read(5)[4] + 2)  # a host's name and its port
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        with socket.create_connection(("127.0.0.1", self.server.port)) as onward:
            onward.sendall(b"".join(iter(self.rfile.readline, b"\r\n")) + b"\r\n")
            self.wfile.write(onward.makefile("rb").read())


def test_a_socks_proxy_is_used(site, private, fetched_state, monkeypatch):
    install(site)
    with socketserver.TCPServer(("127.0.0.1", 0), Socks) as proxy:
        proxy.port = int(private.host.partition(":")[2])
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5h://127.0.0.1:{proxy.server_address[1]}")
        monkeypatch.setenv("PIP_TRUSTED_HOST", "shelf.invalid")
        assert fetched_state("--index-url", "http://shelf.invalid/simple") == "private"
        proxy.shutdown()


@pytest.mark.parametrize("scheme", ["socks4", "socks5"])
def test_a_proxy_that_cannot_be_used_is_a_plain_failure(site, fetch, monkeypatch, scheme):
    install(site)
    with socketserver.TCPServer(("127.0.0.1", 0), lambda peer, *_: peer.recv(99) and peer.send(b"garbled")) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://secret:secret@127.0.0.1:{proxy.server_address[1]}")
        said = fetch("--index-url", "https://shelf.invalid/simple", status=2).stderr
        proxy.shutdown()
    assert "proxy" in said and "secret" not in said


def test_the_editors_offer_names_the_hosts_and_asks_none(app, site, index, private, launch, tmp_path):
    def offer():
        return client.request("bindnav/missingSource", client.at(app / "main.py", "glaze.m│ix"))

    install(site, fields=["Project-URL: Source, https://forge.invalid/glaze"])
    write(app, {"pyproject.toml": uv_index(private.url_with("me:secret"))})
    client = launch().start(write(tmp_path / "other", {"a.py": ""}), app)
    assert offer() == {"name": "glaze", "version": "1.0", "hosts": [private.host, index.host, "forge.invalid"]}
    write(app, {"uv.toml": "["})
    assert f"{app}/uv.toml" in offer()["failure"]
    assert private.asked + index.asked == []

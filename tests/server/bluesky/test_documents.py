"""Every look-up here is made up, and every connection goes to a stand-in on loopback."""

import asyncio
import gzip
import json
import ssl
import time
from dataclasses import replace

import pytest
import trustme

from graphrec.server.bluesky.addresses import is_public
from graphrec.server.bluesky.documents import MOST_BYTES, Documents, UnresolvedError
from tests.server.bluesky.standins import Site

HOST = "ana.example.org"
DID, PATH = f"did:web:{HOST}", "/.well-known/did.json"


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture
def site(authority):
    authority.issue_cert(HOST).configure_cert(tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
    with Site(tls) as site:
        site.pages[PATH] = {"id": DID}
        yield site


@pytest.fixture
def guarded(site, directory, authority):
    """Every name leads to the site."""
    authority.configure_trust(tls := ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    return Documents(directory.url, look_up=lambda host: ["127.0.0.1"], web_port=site.server_port, tls=tls)


@pytest.fixture
def trusting(guarded):
    """As if the site's address were public."""
    return replace(guarded, may_contact=lambda address: address == "127.0.0.1")


def fetch(documents, did=DID):
    return asyncio.run(documents.fetch(did))


@pytest.mark.parametrize(
    "address",
    """0.0.0.0 0.1.2.3 10.1.2.3 100.64.0.1 127.0.0.1 127.9.9.9 168.63.129.16 169.254.169.254 172.16.0.1 172.31.255.255
    192.0.0.192 192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1
    ::ffff:10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2001::1 2001:db8::1 2002:a00:1:: fc00::1
    fd00:ec2::254 fe80::1 fe80::1%eth0 fec0::1 ff0e::1""".split(),  # noqa: SIM905
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.215.14", "172.32.0.1", "2606:2800:21f::1", "64:ff9b::93.184.215.14"])
def test_public_addresses(address):
    assert is_public(address)


def test_a_web_did_is_fetched_from_its_host(trusting, site):
    assert json.loads(fetch(trusting)) == {"id": DID}
    assert site.requests == [(HOST, PATH)]


@pytest.mark.parametrize("address", ["127.0.0.1", "::ffff:127.0.0.1"])
def test_a_name_that_leads_to_loopback_is_not_contacted(guarded, site, address):
    with pytest.raises(UnresolvedError, match="public address"):
        fetch(replace(guarded, look_up=lambda host: [address]))
    assert site.connections == 0


@pytest.mark.parametrize(
    "host",
    [
        *("localhost", "a.localhost", "printer.local", "db.internal", "intranet", "127.0.0.1", "127.1", "0x7f.0.0.0x1"),
        *("2130706433", "[::1]", f"{HOST}%3A8443", f"{HOST}:path", f"{HOST}.", f"a@{HOST}", f"{HOST}/x", f"{HOST}\n"),
        *("a" * 64 + ".org", "a." * 130 + "org"),
    ],
)
def test_what_is_no_public_host_name_is_not_even_looked_up(guarded, host):
    asked = []
    with pytest.raises(UnresolvedError):
        fetch(replace(guarded, look_up=lambda host: asked.append(host) or []), f"did:web:{host}")
    assert asked == []


def test_the_name_is_looked_up_once_so_it_cannot_be_rebound(trusting, site):
    answers = [["127.0.0.1"]]
    fetch(replace(trusting, look_up=lambda host: answers.pop()))
    assert site.connections == 1


def test_the_certificate_must_be_the_hosts(trusting, site):
    fetch(trusting)
    with pytest.raises(UnresolvedError):
        fetch(trusting, "did:web:ben.example.org")
    assert len(site.requests) == 1


def test_no_proxy_comes_between(trusting, directory, monkeypatch):
    for name in ("https_proxy", "HTTPS_PROXY"):
        monkeypatch.setenv(name, directory.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    fetch(trusting)
    assert directory.connections == 0


def test_redirects_are_not_followed(trusting, site, directory):
    plc = "did:plc:" + "a" * 24
    site.pages[PATH] = directory.pages[f"/{plc}"] = lambda page: page.answer(302, Location=f"{directory.url}/inside")
    for did in (DID, plc):
        with pytest.raises(UnresolvedError, match="302"):
            fetch(trusting, did)
    assert [path for _, path in directory.requests] == [f"/{plc}"]


def test_a_large_document_is_refused(trusting, site):
    site.pages[PATH] = {"id": "x" * MOST_BYTES}
    with pytest.raises(UnresolvedError, match="larger"):
        fetch(trusting)


def test_a_packed_document_stays_packed(trusting, site):
    packed = gzip.compress(b" " * 100 * MOST_BYTES)
    site.pages[PATH] = lambda page: page.answer(200, packed, Content_Encoding="gzip")
    assert fetch(trusting) == packed


def test_a_dripping_host_is_given_up_on(trusting, site):
    def drip(page):
        page.answer(200)
        for _ in range(200):
            page.wfile.write(b" ")
            time.sleep(0.02)

    site.pages[PATH] = drip
    with pytest.raises(UnresolvedError, match="Timeout"):
        fetch(replace(trusting, seconds=0.3))

"""What `graphrec cypher` prints runs as it is, on the server and in Neo4j Browser."""

import os
import re
import shutil

import pytest

import graphrec
from graphrec.stores.neo4j.files import FOLDER

TIME = "2024-03-18T12:00:00Z"


def test_each_file_runs_on_neo4j_with_its_param_line(demo, remote, neo4j_server):
    """Browser makes every number of that line a float."""
    demo.copy_to(remote._address)
    item = remote.recommend("ana", "2024-03-10T12:00")[0].item.partition("://")[2].removeprefix("www.")
    [[hashtag]] = neo4j_server.run("MATCH (h:Hashtag)<-[e:TAGGED]-() RETURN h.id ORDER BY e.at LIMIT 1")
    for path in [*FOLDER.glob("*.cypher"), *FOLDER.glob("links/*.cypher")]:
        text = path.read_text(encoding="utf-8")
        for line in re.findall(r"^// :param (.*)", text, re.MULTILINE):
            [[values]] = neo4j_server.run(f"RETURN {line}")
            values = {name: float(value) if type(value) is int else value for name, value in values.items()}
            assert neo4j_server.run(text, **values | {"item": item, "hashtag": hashtag}), path.name


def test_printed_queries_give_what_recommend_does_on_neo4j(demo, remote, neo4j_server):
    demo.train(kind="links", until="2024-03-15")
    demo.copy_to(remote._address)
    for name, params in (("blend", {}), ("popular", {}), ("stg", {"beta": 0.2}), ("hashtag", {"measure": "dice"})):
        rows = neo4j_server.run(demo.cypher(name, "ana", TIME, params=params))
        assert [row[0] for row in rows] == [
            pick.item for pick in demo.recommend("ana", TIME, method=name, params=params)
        ]
    [pick] = demo.recommend("ana", TIME, top=1, explain=True)
    rows = neo4j_server.run(demo.cypher("why", "ana", TIME, item=pick.item, top=10_000))
    total = sum(mass for _, mass, _ in rows)
    for reason in pick.reasons:
        assert sum(mass for walk, mass, _ in rows if walk == reason.walk) / total == pytest.approx(
            reason.score / pick.score
        )


def test_the_command_lists_the_queries_and_says_what_one_lacks(command):
    assert {"blend", "why", "sessions", "style"} <= {line.split()[0] for line in command("cypher").stdout.splitlines()}
    assert "why needs --item" in command("cypher", "why", "--user", "ana").stderr


@pytest.mark.skipif(not shutil.which("chromium") and not os.environ.get("CI"), reason="needs Chromium")
def test_neo4j_browser_shows_the_same_top_10(demo, own_neo4j, command, monkeypatch):
    from playwright.sync_api import expect, sync_playwright

    monkeypatch.setenv("NEO4J_PASSWORD", own_neo4j.password)
    own_neo4j.wipe()
    demo.copy_to(own_neo4j.address)
    with graphrec.open(own_neo4j.address) as remote:
        expected = [pick.item for pick in remote.recommend("ana", TIME)]
    asked = ("--user", "ana", "--time", TIME, "--store", own_neo4j.address)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 800}, permissions=["clipboard-write"])
        page.set_default_timeout(120_000)
        page.route(re.compile(r"^(?!http://127\.0\.0\.1:)"), lambda route: route.abort())
        page.goto(f"http://127.0.0.1:{own_neo4j.http}/browser/?dbms={own_neo4j.address}")
        page.get_by_test_id("username").fill("neo4j")
        page.get_by_test_id("password").fill(own_neo4j.password)
        page.get_by_test_id("connect").click()
        page.get_by_text("You are connected as").wait_for()

        def paste(text):
            page.evaluate("text => navigator.clipboard.writeText(text)", text)
            page.locator("#monaco-main-editor").click()
            page.keyboard.press("Control+V")
            page.keyboard.press("Control+Enter")
            return page.get_by_test_id("frameContents").first

        rows = paste(command("cypher", "blend", *asked).stdout).locator("tbody tr")
        expect(rows).to_have_count(10, timeout=120_000)
        assert [re.search(r'"(.*?)"', text)[1] for text in rows.all_inner_texts()] == expected

        expect(paste(command("cypher", "style").stdout)).to_contain_text("node.Hashtag", timeout=120_000)
        paste(":config autoComplete: false")
        drawing = paste(command("cypher", "why", "--item", expected[0], *asked).stdout)
        expect(drawing.locator("g.node", has_text=re.compile(r"^\s*ana$"))).to_have_count(1, timeout=120_000)
        if screenshot := os.environ.get("GRAPHREC_TEST_SCREENSHOT"):
            page.get_by_test_id("frame").first.get_by_title("Fullscreen").click()
            page.wait_for_timeout(5000)
            page.screenshot(path=screenshot)
        browser.close()

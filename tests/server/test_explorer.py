"""The explorer page in a real browser."""

import os
import re
import shutil
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server.processes import TOKEN, eventually
from tests.worlds import post, two_circles

NO_CALLS_HOME = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PHONE = {"viewport": {"width": 340, "height": 700}, "is_mobile": True, "has_touch": True}
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=NO_CALLS_HOME)


@pytest.fixture
def visit(browser):
    """Opens a page, which must raise no error, break no rule of its policy and fetch nothing from elsewhere."""
    pages, faults = [], []

    def open_page(server, query="", **options):
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda line: line.text.startswith("Failed to load resource") or faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
        page.goto(f"{server.url}/?{query}")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def shows(page, items):
    assert items
    eventually(
        lambda: page.locator("#picks > li").evaluate_all("rows => rows.map(row => row.dataset.item)") == items, 60
    )


def address(page):
    return {name: values[0] for name, values in parse_qs(urlsplit(page.evaluate("location.href")).query).items()}


def test_opens_on_somebody_and_finds_another_user(visit, demo_server):
    page = visit(demo_server)
    [somebody] = demo_server.get("/users")
    shows(page, demo_server.items(somebody))
    page.get_by_label("User").fill("cle")
    expect(page.locator("#users option").first).to_have_attribute("value", "cleo")
    page.get_by_label("User").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("no user 'cle'")
    page.get_by_label("User").fill("cleo")
    page.get_by_label("User").press("Enter")
    shows(page, demo_server.items("cleo"))
    expect(page.get_by_role("alert")).to_be_hidden()


def test_dragging_time_changes_the_list(visit, demo_server):
    page = visit(demo_server, "user=ana")
    shows(page, latest := demo_server.items("ana"))
    box = page.get_by_role("slider", name="Time").bounding_box()
    page.mouse.move(box["x"] + box["width"] - 8, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 10, steps=20)
    page.mouse.up()
    eventually(lambda: address(page).get("time", "").startswith("2024-03-11T1"))
    shows(page, earlier := demo_server.items("ana", time=address(page)["time"]))
    assert earlier != latest
    assert page.locator("#plot .past").count() == pytest.approx(page.locator("#plot rect").count() / 2, abs=2)
    page.get_by_role("button", name="Latest").click()
    shows(page, latest)


@pytest.mark.parametrize(
    ("method", "label", "name"), [("stg", "β", "beta"), ("hashtag", "hashtag weight", "hashtag_weight")]
)
def test_kind_method_and_weights_live_in_the_address(visit, demo_server, method, label, name):
    page, asked = visit(demo_server, "user=ana"), {"kind": "posts", "method": method}
    page.get_by_role("radio", name="Posts").check()
    page.get_by_label("Method").select_option(method)
    shows(page, usual := demo_server.items("ana", **asked))
    page.get_by_label(label).fill("1")
    shows(page, tuned := demo_server.items("ana", **asked, set=f"{name}=1"))
    assert tuned != usual
    expect(page.locator(".move").first).to_be_visible()
    eventually(lambda: address(page) == {"user": "ana", **asked, "set": f"{name}=1"})
    page.reload()
    shows(page, tuned)
    expect(page.get_by_label(label)).to_have_value("1")
    page.go_back()
    shows(page, demo_server.items("ana", kind="posts"))
    expect(page.get_by_label("Method")).to_have_value("blend")


def test_clicking_a_pick_draws_its_paths(visit, demo_server):
    page = visit(demo_server, "user=ana")
    pick = demo_server.get("/recommend", user="ana", explain=True)["picks"][2]
    page.locator("#picks button").nth(2).click()
    expect(page.locator("#why")).to_contain_text("Why number 3")
    expect(page.locator(".reasons li").first).to_contain_text(pick["reasons"][0]["text"])
    expect(page.locator("#paths path")).to_have_count(min(5, len(pick["reasons"])))
    drawn = page.locator(".stop").evaluate_all("stops => stops.map(stop => stop.title)")
    assert {stop["name"] for stop in pick["reasons"][0]["paths"][0] if stop["label"] != "Tweet"} <= set(drawn) != set()
    eventually(lambda: address(page).get("pick") == pick["item"])
    page.reload()
    expect(page.locator("#why")).to_contain_text("Why number 3")


def test_a_slow_method_can_be_left_for_another(visit, demo_server):
    page = visit(demo_server, "user=ana&method=popular")
    page.route("**/recommend?*method=stg*", lambda route: None)  # never answered
    page.get_by_label("Method").select_option("stg")
    expect(page.get_by_role("status")).to_contain_text("waiting for stg")
    page.get_by_label("Method").select_option("blend")
    shows(page, demo_server.items("ana"))


def test_works_by_keyboard(visit, demo_server):
    page = visit(demo_server, "user=ana")
    shows(page, demo_server.items("ana"))

    def tab_to(selector):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("#user")
    page.keyboard.type("ben\n")
    tab_to("[name=kind]")
    page.keyboard.press("ArrowRight")
    tab_to("#time")
    page.keyboard.press("PageDown")
    time = eventually(lambda: address(page).get("time"))
    shows(page, demo_server.items("ben", kind="posts", time=time))
    tab_to("#picks button")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#why")).to_contain_text("Why number 2")


def test_fits_a_phone(visit, demo_server):
    page = visit(demo_server, "user=ana", **PHONE)
    page.locator("#picks button").nth(1).tap()
    expect(page.locator("#picks > li").nth(1).locator("#paths")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    page.locator("#picks button").nth(1).tap()
    expect(page.locator("#why")).to_be_hidden()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_follows_the_colour_scheme_with_readable_text(visit, demo_server, scheme):
    page = visit(demo_server, "user=ana", color_scheme=scheme)

    def luminance(selector, name):
        colour = page.locator(selector).first.evaluate(f"element => getComputedStyle(element).{name}")
        parts = [(int(each) / 255) ** 2.2 for each in re.findall(r"\d+", colour)]
        return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2] + 0.05

    ground = luminance("#picks", "backgroundColor")
    assert (ground < 0.5) == (scheme == "dark")
    for text in (luminance(each, "color") for each in (".what", ".facts", "#why a")):
        assert max(text / ground, ground / text) >= 4.5


def test_follows_a_live_store_behind_a_token_and_keeps_posts_inert(visit, start_server, tmp_path):
    server = start_server("serve", "--store", tmp_path / "store", token=TOKEN)
    page = visit(server, "user=ana&kind=posts&pick=x", http_credentials={"username": "me", "password": TOKEN})
    expect(page.locator("#empty")).to_be_visible()
    markup = "<img src=x onerror=alert(1)><script>alert(2)</script>"
    rows = [{"user": user, "item": "javascript:alert(3)", "time": "2024-03-02"} for user in ("ben", markup)]
    server.post([*two_circles("https://birds.example/owls"), post("x", markup, 11, f"@ana {markup} #birds"), *rows])
    expect(page.locator("#why")).to_contain_text(markup)
    expect(page.locator("#picks")).to_contain_text(markup)
    page.get_by_role("radio", name="Items").check()
    expect(page.locator("#why")).to_contain_text("javascript:alert(3)")
    expect(page.locator("main img, main script, main a")).to_have_count(0)

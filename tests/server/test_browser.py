"""The page, driven in headless Chromium against a real server."""

import itertools
import re

import pytest
from playwright.sync_api import expect
from screenshot import chromium

from fiducia.server.run import running

ODD_NAME = '<img src=x onerror="window.ran=1"> & Sons'
VIEWS = ["/", "/where?dish=pizza", "/menu?restaurant=minar", "/restaurants", "/recommend?user=c2", "/recommend", "/map"]
expect.set_options(timeout=15_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def tab(browser, server):
    return browser.new_page(base_url=server.url)


@pytest.fixture
def page(tab, server):
    """Fails a test that breaks the content policy, throws in a script, or asks another site for anything."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: message.type != "error" or "404" in message.text or faults.append(message.text),
        "request": lambda request: request.url.startswith(server.url) or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1100, "height": 700})
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


def test_searching_by_keyboard(page):
    page.goto("/")
    for _ in range(7):
        page.keyboard.press("Tab")
    expect(page.get_by_role("combobox")).to_be_focused()
    page.keyboard.type("chiken biriy")
    expect(page.get_by_role("option").first).to_contain_text("chicken biryani")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url("**/where?dish=chicken+biryani")
    expect(page.locator("article h2")).to_have_text(["Minar", "Fading Star"])
    best, worse = page.locator("article").all()
    expect(best).to_contain_text("12 praise")
    expect(best).to_contain_text("Strong evidence")
    expect(best.locator(".with")).to_contain_text("raita")
    praise, complaints = (worse.locator(f"rect.{kind}").bounding_box()["width"] for kind in ("praise", "complaints"))
    assert praise == pytest.approx(complaints, abs=1)
    assert praise > 100


def test_choosing_a_completion_and_filtering(page):
    page.goto("/map")
    page.get_by_role("combobox").fill("piz")
    page.get_by_role("option", name="pizza").click()
    page.get_by_label("City").select_option("Goa")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("article h2")).to_have_text(["Twin"])
    page.reload()
    expect(page.get_by_label("City")).to_have_value("Goa")
    page.get_by_label("Cuisine").select_option("chinese")
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("link", name="without the filters").click()
    expect(page.locator("article")).to_have_count(2)


def test_markup_stays_text_and_the_highlight_is_the_dish(page):
    page.goto("/where?dish=pizza")
    card = page.locator("article").last
    expect(card).to_contain_text("<script>ran=1</script> pizza was <b>fine</b>")
    expect(card).to_contain_text("Thin evidence")
    expect(card.locator("q", has_text="🍕🍕").locator("mark")).to_have_text("PİZZA")
    assert page.evaluate("window.ran") is None
    card.get_by_role("link", name=ODD_NAME).click()
    expect(page.locator("h1")).to_have_text(ODD_NAME)
    for path in ("/recommend?history=odd/one%3F%26", "/where?dish=<img src=x>", '/recommend?user="><img src=x>'):
        page.goto(path)
        expect(page.locator("main")).to_contain_text("<img src=x")
        expect(page.locator("main img, main script")).to_have_count(0)


def test_a_restaurant(page):
    page.goto("/restaurants?q=minr")
    page.get_by_role("link", name="Minar").click()
    expect(page.locator("#order h3")).to_contain_text(["chicken biryani"])
    expect(page.locator("#skip h3")).to_have_text(["noodles"])
    page.locator("#skip").get_by_role("link", name="Over time").click()
    expect(page.locator("#trend h3")).to_have_text("noodles")
    page.goto("/menu?restaurant=fading&dish=biryani")
    expect(page.locator("#trend")).to_contain_text("Getting worse")
    expect(page.locator("#trend text.praise, #trend text.complaints")).to_have_text(["3"] * 4)


def test_a_customer(page):
    page.goto("/recommend")
    page.get_by_label("Customer").fill("c3")
    page.keyboard.press("Enter")
    expect(page.locator("#again h3")).to_have_text(["Minar"])
    expect(page.locator("#next .reason").first).to_contain_text("Minar")
    expect(page.locator("main")).not_to_contain_text("Gone")
    page.goto("/recommend?user=nobody")
    expect(page.locator("main")).to_contain_text("this is the popular list")
    expect(page.locator("#again")).to_have_count(0)


def test_a_visitor_picks_favourites(page):
    page.goto("/recommend")
    page.get_by_label("W" * 70).check()
    page.get_by_role("button", name="Show my list").click()
    expect(page).to_have_url(re.compile("[?&]history=007$"))
    expect(page.locator("#next h3").first).to_have_text("Twin")
    page.get_by_role("link", name="Remove").click()
    expect(page.locator("#next")).to_have_count(0)


def test_the_map(page):
    page.goto("/map")
    boxes = [label.bounding_box() for label in page.locator("#map text").all()]
    assert len(boxes) == 4
    for one, other in itertools.combinations(boxes, 2):
        sides = itertools.product([(one, other), (other, one)], [("x", "width"), ("y", "height")])
        assert any(a[start] + a[length] <= b[start] for (a, b), (start, length) in sides)
    page.locator("#map a", has_text="pizza").focus()
    assert sorted(page.locator("#map .near text").all_text_contents()) == ["garlic bread", "pizza"]
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Where to eat pizza")


def test_dead_ends_say_what_to_try(page):
    assert page.goto("/where?dish=noodlxxs soup").status == 404
    page.locator("main").get_by_role("link", name="noodles").click()
    expect(page.locator("h1")).to_have_text("Where to eat noodles")
    page.goto("/menu?restaurant=Twin")
    expect(page.locator(".place .facts")).to_contain_text(["twin-1 · Goa", "twin-2 · Pune"])


def test_every_view_fits_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 600})
    for view in VIEWS:
        assert page.goto(view).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, view


def test_the_token_is_the_browsers_password(browser, models):
    with running(models["reviews"], "s3cret") as server:
        page = browser.new_page(http_credentials={"username": "", "password": "s3cret"})
        page.goto(server.url)
        page.get_by_role("combobox").fill("piz")
        expect(page.get_by_role("option").first).to_contain_text("pizza")
        page.close()

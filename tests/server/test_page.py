"""The web page, in a real Chromium."""

import shutil
import subprocess
import tarfile
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import SMALL_SHOP, build, listing
from tests.serving import served, static_site

pytestmark = pytest.mark.heavy
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    own, faults = browser.new_page(), []
    own.on("pageerror", faults.append)
    own.on("dialog", faults.append)
    own.on("request", lambda sent: sent.url.startswith(("http://127.0.0.1", "data:")) or faults.append(sent))
    yield own
    own.close()
    assert faults == []


def test_typing_shows_the_answers_and_the_link_shows_them_again(page, site):
    page.goto(site.url)
    expect(page.get_by_label("Title or search")).to_be_focused()
    page.keyboard.type("📱 Apple A17 pro")
    for _ in range(2):
        expect(page.locator("mark")).to_have_text(["AppleBrand", "A17 proChipset"])
        expect(page.locator("tr", has_text="iOS")).to_contain_text("inferred")
        page.get_by_text("Prompts", exact=True).click()
        expect(page.get_by_text("<input>📱 Apple A17 pro</input>").first).to_be_visible()
        page.reload()


def test_the_keyboard_leads_from_the_categories_to_a_values_neighbour(page, site):
    page.goto(f"{site.url}/#/browse")
    for heading, name in (
        ("All categories", "Phones"),
        ("Phones", "Brand"),
        ("Brand", "Apple"),
        ("Apple", "iOS"),
    ):
        expect(page.locator("h1")).to_contain_text(heading)
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.locator("a:focus", has_text=name).count():
                break
        page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("iOS")


def test_every_view_fits_a_phone(page, site):
    page.set_viewport_size({"width": 360, "height": 700})
    value = quote("https://kgrag.example/shop/phones/brand/apple")
    for view, shown in (
        ("try?text=Apple+A17", "tbody"),
        (f"browse?iri={value}", ".fan"),
        ("sparql", "tbody"),
    ):
        page.goto(f"{site.url}/#/{view}")
        expect(page.locator(shown)).to_be_visible()
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 360


def test_labels_stay_text_in_the_page_and_the_download_behind_a_token(page, tmp_path):
    labels = ["<script>alert(1)</script>", '=cmd "}', "<img src=x onerror=alert(1)>"]
    graph = build(
        [*SMALL_SHOP, *(listing(f"Apple {own}", Brand="Apple", Note=own) for own in labels)], tmp_path
    )
    with served(graph.path, "--token", "secret") as site:
        page.goto(f"{site.url}/#/browse?iri={quote('https://kgrag.example/shop/phones/brand/apple')}")
        page.get_by_label("This server needs its token").first.wait_for()
        page.keyboard.type("secret\n")
        for label in labels:
            expect(page.locator(".fan")).to_contain_text(label)
        page.get_by_role("link", name="SPARQL").click()
        page.get_by_label("Query").fill(
            "SELECT ?l { [] kg:aspect <phones/note> ; skos:prefLabel ?l } ORDER BY ?l"
        )
        page.keyboard.press("Control+Enter")
        expect(page.locator("td")).to_have_text(sorted(labels))
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        assert download.value.path().read_text("utf-8-sig").splitlines()[-1] == '"\'=cmd ""}"'


def test_yasgui_works_from_an_allowed_origin_and_from_no_other(browser, small, tmp_path):
    npm = shutil.which("npm") or pytest.skip("needs npm")
    subprocess.run([npm, "pack", "@zazuko/yasgui@4.6.2"], cwd=tmp_path, check=True, capture_output=True)
    with tarfile.open(next(tmp_path.glob("*.tgz"))) as package:
        (tmp_path / "yasgui.js").write_bytes(package.extractfile("package/build/yasgui.min.js").read())
    (tmp_path / "index.html").write_text('<meta charset="utf-8"><script src="yasgui.js"></script><div></div>')
    ask = """(endpoint) => {
        const options = {requestConfig: {endpoint}, yasqe: {autocompleters: []}};
        Yasgui.Yasqe.defaults.autocompleters = [];
        const tab = new Yasgui(document.querySelector("div"), options).getTab();
        tab.setQuery("SELECT ?n { ?c a <https://kgrag.example/ns#Category> ; ?p ?n }");
        tab.query().catch(() => {});
    }"""
    with (
        static_site(tmp_path) as friend,
        static_site(tmp_path) as stranger,
        served(small.path, "--allow-origin", friend) as site,
    ):
        for origin, shown in ((friend, "Phones"), (stranger, "Failed to fetch")):
            page = browser.new_page()
            page.route(lambda url: not url.startswith("http://127.0.0.1"), lambda route: route.abort())
            page.goto(origin)
            page.evaluate(ask, f"{site.url}/sparql")
            expect(page.locator(".yasr")).to_contain_text(shown)

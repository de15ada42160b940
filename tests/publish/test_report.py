"""`atomc report`, in a real browser."""

import json
import os
import re

import pytest
from playwright.sync_api import expect

from browsing import chromium
from helpers import LEVELS, atom

HOSTILE = (
    "</script><script>window.hit = 1</script> <!--<script> <img src=x onerror=window.hit=1> {{ 7 * 7 }} "
    "[a](javascript:window.hit=1) [b](data:text/html,x) [c](file:///x) <vbscript:x> ![d](https://example.org/d.png)"
)


@pytest.fixture(scope="module")
def browser():
    with chromium() as found:
        if not found:
            (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("there is no Chromium")
        yield found


@pytest.fixture
def visit(project, browser):
    """Opens the project's report. Any error in the page, or any request from it, fails the test."""
    faults, pages = [], []

    def open_report(place="", **device):
        project.run("compile")
        project.run("report", "-o", "site/report.html")
        pages.append(page := browser.new_page(offline=True, **device))
        url = (project.root / "site/report.html").as_uri()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        page.goto(url + place)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def shed(project):
    notes = 'notes: "Mind the **drips** on the café floor."'
    project.add("oil", f'claim: "Oil the hinges."\n  domain: gates\n  requires: [@t/can, @t/lost]\n  {notes}')
    project.add("can", f'meaning: "A vessel for oil{", and so on" * 7}."\n  tags: [tools]', "term")
    source = atom("x", 'name: "苗"\n  claim: "Water the seedlings."\n  contract: { must-avoid: [@t/oil] }')
    project.write("atoms/x.prime", source.replace("@t/x", "@t/苗"))
    return project


def listed(page):
    return page.locator("#found a b")


def test_an_atom_has_its_projections_side_by_side(shed, visit):
    page = visit("#@t/oil")
    counts = [f"{shed.meta('oil')['tokens'][level]} tokens" for level in LEVELS]
    expect(page.locator(".count")).to_have_text(counts)
    expect(page.locator(".markdown blockquote")).to_have_text(["Oil the hinges."] * 3)
    expect(page.locator(".markdown strong", has_text="drips")).to_have_count(1)
    assert len({card.bounding_box()["y"] for card in page.locator(".card").all()}) == 1


def test_edges_are_clicked_through_both_ways(shed, visit):
    page = visit("#@t/oil")
    expect(page.locator(".outgoing .node")).to_have_text([re.compile("requires.*Can"), re.compile("not in the corpus")])
    expect(page.locator(".edges path")).to_have_count(3)
    page.locator(".incoming a", has_text="must-avoid").click()
    expect(page.locator("main h2")).to_contain_text("苗")
    page.reload()
    page.locator(".outgoing a").click()
    page.locator(".markdown a", has_text="@t/can").last.click()
    expect(page).to_have_title("Can · t")
    page.go_back()
    expect(page).to_have_title("Oil · t")
    page.goto(page.url + "%ff")
    expect(page.locator("main h2")).to_have_text("No such atom")


def test_search_and_filters_narrow_the_list_and_the_plot(shed, visit):
    page = visit()
    expect(page.locator("svg :is(.aim, .ceiling)")).to_have_text(
        ["aim 30", "ceiling 50", "aim 150", "ceiling 200", "aim 380"]
    )
    for query, names in {"OIL": ["Oil", "Can", "苗"], "cafe drips": ["Oil"], "strong": [], "(": None, "": None}.items():
        page.fill("#query", query)
        expect(listed(page)).to_have_text(["Can", "Oil", "苗"] if names is None else names)
    for name, value, found in [
        ("domain", "gates", "oil"),
        ("tag", "tools", "can"),
        ("size", "summary over its aim", "can"),
    ]:
        page.select_option(f"[name={name}]", value)
        expect(listed(page)).to_have_text([found.title()])
        expect(page.locator("dd").first).to_have_text(str(shed.meta(found)["tokens"]["summary"]))
        expect(page.locator("rect")).to_have_count(3)
        page.select_option(f"[name={name}]", "")


def test_the_keyboard_is_enough(shed, visit):
    page = visit()
    for key in ["/", *"oil", "ArrowDown", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page).to_have_title("Can · t")
    for key in ["/", *"hinge", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("main")).to_be_focused()
    for key in ["Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page).to_have_title("Can · t")


def test_light_and_dark(shed, visit):
    page = visit(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 23, 27)")
    page.get_by_role("button", name="Dark").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 247, 244)")


def test_a_phone_never_scrolls_sideways(shed, visit):
    shed.add("long", f'name: "{"W" * 90}"\n  claim: "Hi."\n  notes: "```\\n{"x" * 400}\\n```"\n  related: @t/oil')
    page = visit(viewport={"width": 340, "height": 640}, is_mobile=True, has_touch=True)
    listed(page).nth(1).tap()
    expect(page.locator("main h2")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_documents_are_a_tree_in_their_own_order(project, visit):
    names = ["Zinc", "Apples", "Mulch"]
    project.write("guide.md", "# Guide\n\n" + "".join(f"## {name}\n\n{f'{name} is good. ' * 9}\n\n" for name in names))
    project.write("other.md", "# Other\n\nNot much.\n")
    project.run("ingest", "guide.md", "other.md", "--scope", "t", "-o", "atoms", "--max-tokens", 60)
    page = visit()
    page.get_by_role("link", name="Documents").click()
    page.locator("summary").nth(1).press("Enter")
    expect(page.locator("details details .leaf .claim")).to_contain_text(names)
    page.locator("details details .leaf a").last.click()
    expect(page.locator("main nav a")).to_have_text(["t", "Guide"])


def test_authors_text_stays_text(project, visit):
    text = json.dumps(HOSTILE)
    fields = "\n  ".join(f"{key}: {text}" for key in ("name", "claim", "notes", "domain", "related"))
    project.write("atoms/a.prime", f"// Source: {HOSTILE}\n" + atom("a", f"{fields}\n  tags: [{text}]", "section"))
    project.add("deep", f'claim: "Deep."\n  notes: "{"> " * 150}bottom"')
    page = visit("#@t/a")
    expect(page.locator(".markdown").last).to_contain_text(HOSTILE.partition(" ![d]")[0])
    for place in ("#@t/a", "#documents", "#overview", "#<img src=x>", "#@t/deep"):
        page.goto(page.url.partition("#")[0] + place)
        links = {link.get_attribute("href") for link in page.locator("a:not([href^='#'])").all()}
        assert links <= {"https://example.org/d.png"} and page.locator("img, script").count() == 2
    expect(page.locator(".markdown").last).to_contain_text("bottom")
    assert page.evaluate("window.hit") is None


def test_long_lists_grow_on_request(project, visit):
    project.write("atoms/a.prime", "".join(atom(f"n{n}", 'claim: "Hi."\n  related: @t/n0') for n in range(1, 120)))
    project.add("n0")
    page = visit("#@t/n0")
    for part, sizes in ((".incoming", (10, 20)), ("#found", (50, 100, 120))):
        for size in sizes:
            expect(page.locator(f"{part} a")).to_have_count(size)
            if size != sizes[-1]:
                page.locator(f"{part} button").click()
    expect(page.locator(".edges path")).to_have_count(20)


def test_an_empty_corpus(project, visit):
    project.write("atoms/none.prime", "")
    expect(visit().locator("#count")).to_have_text("0 atoms")


def test_the_same_atoms_give_the_same_page_and_other_files_are_safe(shed):
    shed.run("compile")
    for name in ("a.html", "a.html", shed.write("empty/b.html", "")):
        shed.run("report", "-o", name)
    assert (shed.root / "a.html").read_bytes() == (shed.root / "empty/b.html").read_bytes()
    assert "not atomc's to replace" in shed.run("report", "-o", "atoms/oil.prime", status=1).stderr

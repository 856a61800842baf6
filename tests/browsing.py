"""Opens the viewer's page in real browsers.

BROWSERS names those that must run, as in "chromium firefox". Without it, the first that is installed runs.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

NOW = "2026-03-12T16:40"
PROGRAMS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox-esr", "firefox")}
REQUIRED = os.environ.get("BROWSERS", "").split()
BROWSERS = REQUIRED or sorted(PROGRAMS, key=lambda name: not any(map(shutil.which, PROGRAMS[name])))[:1]
PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True}
# What the browsers do beside the page, such as drawing their own toolbars and starting spare processes.
LEAN_FIREFOX = {
    "browser.newtab.preload": False,
    "browser.newtabpage.enabled": False,
    "browser.pagethumbnails.capturing_disabled": True,
    "browser.sessionhistory.max_total_viewers": 0,
    "dom.ipc.processPrelaunch.enabled": False,
    "places.history.enabled": False,
    "ui.caretBlinkTime": 0,
}
LEAN_CHROMIUM = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    # This list takes the place of Playwright's own, so it starts with what is needed of that.
    "--disable-features=PaintHolding,MediaRouter,OptimizationHints,Translate,RenderDocument,BackForwardCache,"
    "SpareRendererForSitePerProcess,PreloadTopChromeWebUI,InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,"
    "WebUIOmniboxAimPopup",
]


def program_of(name):
    return next(filter(None, map(shutil.which, PROGRAMS[name])), None)


def launch(playwright, name, home, lean=False):
    """The system's own build, with no way to look up a host."""
    common = {"executable_path": program_of(name), "env": {"HOME": str(home), "PATH": os.defpath}}
    if name == "firefox":  # This channel speaks WebDriver BiDi, and so needs no patched Firefox.
        settings = {"network.dns.disabled": True, **(LEAN_FIREFOX if lean else {})}
        return playwright.firefox.launch(channel="moz-firefox", firefox_user_prefs=settings, **common)
    flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND", *LEAN_CHROMIUM * lean]
    return playwright.chromium.launch(chromium_sandbox=os.geteuid() != 0, args=flags, **common)


class Running:
    """A browser and one tab, kept from test to test, since Firefox takes longer to open either than a test takes."""

    key = pytest.StashKey()

    def __init__(self, name, home):
        from playwright.sync_api import sync_playwright

        with ExitStack() as stack:
            self.browser = launch(stack.enter_context(sync_playwright()), name, home, lean=True)
            stack.callback(self.browser.close)
            self.tab = self.browser.new_page()
            self.close = stack.pop_all().close


def browser_of(item):
    return item.callspec.params.get("browser") if hasattr(item, "callspec") else None


def pytest_collection_modifyitems(items):
    """Each browser's tests run together, so that it starts once. They take longest, so they go first."""
    items.sort(key=lambda item: (not browser_of(item), browser_of(item) or ""))


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(item, nextitem):
    """As soon as it is not needed: Playwright's event loop allows no other."""
    if Running.key in item.config.stash and browser_of(nextitem) != browser_of(item):
        item.config.stash[Running.key].close()
        del item.config.stash[Running.key]


def _grouped(names):
    return [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in names]


# For a test of what the page is given, which uses no control or layout beyond those that the others try in each.
in_one_browser = pytest.mark.parametrize("browser", _grouped(BROWSERS[:1]), indirect=True)


@pytest.fixture(params=_grouped(BROWSERS))
def browser(request, tmp_path_factory):
    name, give_up = request.param, pytest.fail if REQUIRED else pytest.skip
    if not program_of(name):
        give_up(f"{name} is not on PATH")
    if name == "firefox" and sys.version_info < (3, 10):
        give_up("the Playwright that drives Firefox needs Python 3.10")
    if Running.key not in request.config.stash:
        request.config.stash[Running.key] = Running(name, tmp_path_factory.mktemp("browser"))
    return request.config.stash[Running.key].browser


@pytest.fixture
def fixed_clock(user):
    user.env["MEMORY_NOW"] = NOW


@pytest.fixture
def visit(request, browser, user, fixed_clock):
    """Writes the page and opens it. Any script error, policy breach or further request fails the test.

    It takes the place of the page before, unless it has options, which need a tab of their own.
    """
    problems, addresses = [], []
    listeners = {
        "pageerror": lambda error: problems.append(error),
        "console": lambda message: problems.append(message.text),
        "request": lambda sent: sent.url.startswith(tuple(addresses)) or problems.append(sent.url),
    }

    def watched(page):
        for event, listener in listeners.items():
            page.on(event, listener)
            stack.callback(page.remove_listener, event, listener)
        return page

    def open_page(*flags, **options):
        addresses.append(user.json("view", *flags)["url"])
        page = watched(stack.enter_context(browser.new_page(**options))) if options else tab
        page.goto(addresses[-1])
        return page

    with ExitStack() as stack:
        tab = watched(request.config.stash[Running.key].tab)
        yield open_page
    assert problems == []


def needs_chromium(browser, reason):
    if browser.browser_type.name != "chromium":
        pytest.skip(f"Playwright cannot {reason} in Firefox")


def written(user, *flags):
    return Path(user.json("view", *flags)["file"]).read_text(encoding="utf-8")


def data_of(text):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', text, re.S)[1])


def text_of(card):
    return "\n".join(block["text"] for block in card["blocks"])


def converse(user, name, question, answer, fields="agent_id: main"):
    topic = question if len(question) <= 120 else question[:119] + "…"
    user.write(
        f"sessions/2026-03-11/{name}.txt",
        f"---\n{fields}\n---\n# Session Log — 2026-03-11\n\n### 09:15\n- **Topic:** {topic}\n"
        f"- **Messages:** 1 user / 1 assistant\n- **Est. tokens:** ~9\n\n"
        f"> **User:** {question}\n\n> **Assistant:** {answer}\n",
    )


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def titles(page):
    return texts(page, ".row .title")


def wait_for_reader(page, title):
    page.locator("#reader[open] #title", has_text=title).wait_for()


def read(page, title):
    page.locator(".row", has=page.locator(".title", has_text=title)).first.click()
    wait_for_reader(page, title)


def open_list(page, title):
    page.locator("#lists a", has_text=title).click()
    wait_for_reader(page, title)


def go_back(page):
    page.evaluate("history.back()")  # In Firefox, Playwright's own waits for a load that never comes.


def is_on_screen(locator):
    """Wholly, and with nothing drawn over it."""
    return locator.evaluate("""(node) => {
        const box = node.getClientRects()[0];
        const found = document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
        return box.top >= 0 && box.bottom <= innerHeight && node.contains(found);
    }""")


def remedies_of(page, words):
    """Opens the commands of the passage with those words."""
    page.locator("#content .unit", has_text=words).get_by_label("Correct or forget").click()
    return page.locator("#content .body .panel").last


def run_in_shell(user, scope, name):
    """As a person would: pasted into a shell, in another folder, with nothing to name the workspace or agent."""
    line = scope.locator(f'[data-command="{name}"] pre').text_content()
    env = {key: text for key, text in user.env.items() if key != "WORKSPACE_ROOT"}
    done = subprocess.run(["/bin/sh", "-c", line], env=env, cwd=user.home, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout

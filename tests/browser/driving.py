"""Steps that browser tests share."""

from playwright.sync_api import expect

expect.set_options(timeout=60_000)

IDLE = """() => {
    const app = document.querySelector('[data-testid=stApp]');
    const idle = app?.dataset.testScriptState === 'notRunning' && document.querySelector('h1')
        && !document.querySelector('[data-testid=stSkeleton]')
        && [...document.querySelectorAll('.ubss-plot')].every(plot => plot.data);
    if (!idle) window.idleSince = null;
    window.idleSince ??= idle ? performance.now() : null;
    return idle && performance.now() - window.idleSince > 400;
}"""


def settle(page):
    """Wait until the script has finished and its plots are drawn."""
    page.evaluate("window.idleSince = null")
    page.wait_for_function(IDLE, polling=50)
    return page


def go_to(page, title):
    """Switch page through the navigation bar, which keeps the visit."""
    page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    expect(page).to_have_title(f"{title} · ubss")
    return settle(page)


def type_into(page, label, text):
    box = page.get_by_label(label, exact=True)
    box.fill(text)
    box.press("Enter")
    return settle(page)


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()
    return settle(page)

"""Steps that browser tests share."""

from time import monotonic
from weakref import WeakSet

from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

PATIENCE_MS = 180_000  # WebGL in software, on a busy machine
# A flat picture of the columns costs the browser far less than a 3-D one.
STEREO = "matrix=1,0.7,0.2,-0.5_0.2,0.7,1,0.8"

expect.set_options(timeout=PATIENCE_MS)

# The 400 ms outlast the browser's own timers, such as a slider's 200 ms. The server is never timed.
IDLE = """() => {
    const all = selector => [...document.querySelectorAll(selector)];
    const app = document.querySelector('[data-testid=stApp]');
    const idle = app?.dataset.testScriptState === 'notRunning' && document.querySelector('h1')
        && !document.querySelector('[data-testid=stSkeleton]')
        && all('[data-testid=stBidiComponentRegular]').every(component =>
            component.closest('[class*=st-key-unseen-]') || component.querySelector('[class*=ubss-], button'))
        && all('.ubss-plot').every(plot => plot.data);
    if (!idle) window.idleSince = null;
    window.idleSince ??= idle ? performance.now() : null;
    return idle && performance.now() - window.idleSince > 400;
}"""

_unanswered = WeakSet()  # the pages whose last click the server has yet to answer in full


def follow_runs(page):
    """Call it before the page opens. A page looks idle until a busy server begins to answer it."""
    began = False

    def sent(frame):
        nonlocal began
        message = BackMsg.FromString(frame)
        if message.HasField("rerun_script") and not message.rerun_script.fragment_id:
            _unanswered.add(page)
            began = False

    def received(frame):
        nonlocal began
        message = ForwardMsg.FromString(frame)
        began |= message.HasField("new_session")
        if (
            began
            and message.HasField("script_finished")
            and message.script_finished == message.FINISHED_SUCCESSFULLY
        ):
            _unanswered.discard(page)

    def opened(socket):
        socket.on("framesent", sent)
        socket.on("framereceived", received)

    page.on("websocket", opened)
    return page


def settle(page):
    """Wait until the script has finished and its plots are drawn."""
    deadline = monotonic() + PATIENCE_MS / 1000
    while monotonic() < deadline:
        page.evaluate("window.idleSince = null")
        page.wait_for_function(IDLE, polling=50)
        if page not in _unanswered and page.evaluate(IDLE):
            return page
    raise TimeoutError("The server never answered the last click.")


def note_each_frame(page, expression):
    """From now on `noted` gathers the expression's values, so a test can't be too late for a passing one."""
    page.evaluate(f"""() => {{
        window.noted = new Set();
        const note = () => {{ noted.add({expression}); requestAnimationFrame(note); }};
        note();
    }}""")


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


def press(page, button):
    page.get_by_role("button", name=button).first.click()
    return settle(page)


def slider(page, label):
    return page.get_by_role("slider", name=label)


def slide(page, label, key):
    slider(page, label).press(key)
    return settle(page)


def expect_slider(page, label, text):
    expect(slider(page, label)).to_have_attribute("aria-valuetext", text)


def score(page):
    """The page's one large figure, in dB."""
    return float(page.get_by_test_id("stMetricValue").inner_text().split()[0].replace("−", "-"))


def shared_link(page):
    page.get_by_role("button", name="Share").click()
    link = page.get_by_test_id("stPopoverBody").locator("code").inner_text()
    page.keyboard.press("Escape")
    return link


def download(page, button):
    with page.expect_download() as started:
        button.click()
    return started.value


def upload(page, kind, paths):
    """On Mix. `kind` is "recording" or "sources"."""
    uploader = page.locator(f"[class*=st-key-upload-{kind}]")
    if not uploader.is_visible():
        page.get_by_text("Use your own audio").click()
    taking = uploader.element_handle()
    uploader.locator("input").set_input_files(paths)
    taking.wait_for_element_state("hidden")  # an empty uploader has taken its place
    return settle(page)


def paste(page, label, text):
    cell = page.get_by_label(label, exact=True)
    cell.focus()
    cell.evaluate(
        """(cell, text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            const options = { clipboardData, bubbles: true, cancelable: true };
            cell.dispatchEvent(new ClipboardEvent("paste", options));
        }""",
        text,
    )
    return settle(page)


def shown_code(page, capsys):
    """What the page's code prints."""
    page.get_by_text("Show the code").click()
    code = page.get_by_test_id("stExpander").locator("code").first
    expect(code).to_contain_text("print")
    exec(code.text_content(), {})
    return capsys.readouterr().out

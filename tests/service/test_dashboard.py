"""The dashboard in Chromium, on one real service with an EEG stream and a motion stream."""

import re
from contextlib import contextmanager, suppress
from urllib.parse import urlencode

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

from rig import PATIENCE_S, Program, Service, first_line, unique, until, write_config
from streamgsp.io.wire import pack

CAP = unique("<img src=x onerror=alert(1)> #1 & 50%? é")
WALKER = unique("walker")
NUMBER = re.compile(r"^\d")
DASH = "–"
HAS_A_MODULES_COLOUR = """(canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Uint32Array(data.buffer).some((pixel) => [0xffe9b456, 0xff009fe6].includes(pixel));
}"""

expect.set_options(timeout=1000 * PATIENCE_S)


@pytest.fixture(scope="module")
def walker():
    with Program("simulate", "mocap", "--name", WALKER) as program:
        yield program


@pytest.fixture(scope="module")
def service(walker, tmp_path_factory):
    """Any EEG has its spectral edge above 2 Hz, so an alarm is always there to be seen."""
    folder = tmp_path_factory.mktemp("dashboard")
    config = write_config(
        folder,
        anesthesia={"alarms": {"spectral_edge_above": 2, "delay": 0, "technical_delay": 0}},
        modules={"window": 3, "step": 1, "bands": {"alpha": [8, 13], "<b>": [13, 30]}},
        record={"folder": str(folder)},
    )
    with (
        Program("simulate", "eeg", "--name", CAP),
        Service("run", config, "--stream", CAP, "--stream", WALKER) as service,
    ):
        service.reaches(CAP, state="running")
        service.reaches(WALKER, state="running")
        yield service


@pytest.fixture(autouse=True)
def console(page):
    """It has to stay empty."""
    lines = []
    page.on("console", lambda message: lines.append(message.text))
    page.on("pageerror", lambda error: lines.append(error.stack))
    yield lines
    assert lines == []


@pytest.fixture
def outage(console):
    """Chromium itself logs each request that fails."""
    yield
    failed = "Failed to load resource|WebSocket connection to .* failed"
    console[:] = [line for line in console if not re.match(failed, line)]


def show(page, service, stream, **route):
    page.goto(f"{service.url}/#{urlencode({'stream': stream, **route})}")
    expect(badge(page)).to_have_text("Live")


def badge(page):
    return page.get_by_role("status", name="Data")


def reading(page, title):
    return page.get_by_role("group", name=title).locator(".value")


def log(page):
    return page.get_by_role("list", name="Event log")


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def add_note(page, text):
    page.get_by_label("Note", exact=True).fill(text)
    page.keyboard.press("Enter")
    expect(log(page)).to_contain_text(text)


def pixels(page, chart):
    """The opaque ones, as (n, 3)."""
    element = page.get_by_role("img", name=chart)
    element.scroll_into_view_if_needed()
    found = element.locator("canvas").evaluate("""canvas => {
        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
        copy.drawImage(canvas, 0, 0);
        const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
        return new Uint32Array(data.buffer).filter(pixel => pixel >>> 24 > 200).join();
    }""")
    return np.array(found.split(",") if found else [], "<u4").view("u1").reshape(-1, 4)[:, :3]


def shows_repair(page, chart):
    """Nothing else is drawn in the light theme's brown."""
    return (np.abs(pixels(page, chart).astype(int) - (0xA6, 0x5E, 0)).max(axis=1) < 8).any()


@contextmanager
def hung_then_killed(pid):
    process = psutil.Process(pid)
    process.suspend()
    try:
        yield
    finally:
        with suppress(psutil.NoSuchProcess):  # the supervisor may have been first
            process.kill()


def test_a_name_with_markup_stays_text_from_the_overview_to_its_view(service, page):
    page.goto(service.url)
    cells = page.get_by_role("row").filter(has_text=CAP).get_by_role("cell")
    expect(cells).to_have_text(["Running", "32", NUMBER, "256", re.compile(r"\d"), "0", "0"])
    page.get_by_role("link", name=CAP).click()
    expect(badge(page)).to_have_text("Live")
    expect(page.get_by_role("heading", level=1)).to_have_text(CAP)
    add_note(page, "<img src=y> <b>bold</b>")
    assert page.locator("img").count() == 0


@pytest.mark.parametrize(
    ("stream", "view", "sensor", "charts"),
    [(CAP, "eeg", "Cz", ["EEG traces", "Head map"]), (WALKER, "markers", "LKNE", ["Markers in"])],
    ids=["eeg", "markers"],
)
def test_a_marked_sensor_is_drawn_as_repaired(service, page, stream, view, sensor, charts):
    show(page, service, stream, view=view)
    for chart in charts:
        until(lambda chart=chart: len(pixels(page, chart)) > 500)
        assert not shows_repair(page, chart)
    page.get_by_label(f"Mark {sensor}", exact=True).select_option("bad")
    row = page.get_by_role("row").filter(has=page.get_by_role("rowheader", name=sensor))
    expect(row).to_contain_text("Repaired")
    for chart in charts:
        until(lambda chart=chart: shows_repair(page, chart))
    row.get_by_role("combobox").select_option("auto")
    until(lambda: {row["mark"] for row in service.get(stream, "sensors")} == {"auto"})


def test_the_filter_and_the_graph_are_controlled(service, page, outage):
    show(page, service, CAP, view="eeg")
    page.get_by_role("combobox", name="Filter").select_option("bandpass")
    page.get_by_label("From λ").fill("2")
    press(page, "Apply")
    expect(page.get_by_text("Failed.")).to_contain_text("band")
    page.get_by_label("From λ").fill("0.25")
    press(page, "Apply")
    service.reaches(CAP, filter={"kind": "bandpass", "band": [0.25, 1.5]})
    expect(page.get_by_text("In force")).to_contain_text("Band-pass, λ 0.25 to 1.5")

    for label, frozen in (("Freeze", True), ("Unfreeze", False), ("Freeze", True)):
        press(page, label)
        service.reaches(CAP, frozen=frozen)
    page.get_by_label("Mode shown").select_option("5")
    eigenvalue = service.get(CAP, "graph")["eigenvalues"][5]
    expect(page.get_by_role("region", name="Fourier mode")).to_contain_text(f"λ {eigenvalue:.2f}")
    press(page, "Relearn")
    press(page.get_by_role("dialog"), "Relearn")
    service.reaches(CAP, frozen=False)


def test_recording_starts_and_stops(service, page):
    page.goto(service.url)
    press(page, "Record")
    file = until(lambda: service.http.get("/api/recording").json()["file"])
    expect(page.get_by_role("region", name="Case and recording")).to_contain_text(file)
    press(page, "Stop")
    press(page, "Stop recording")
    expect(page.get_by_text("Not recording")).to_be_visible()
    assert not service.http.get("/api/recording").json()["recording"]


def test_a_backdated_note_and_the_trends_survive_a_reload(service, page):
    show(page, service, CAP)
    before = service.stream(CAP)["time"]
    page.get_by_label("Minutes ago").fill("2")
    add_note(page, "Incision")
    events = service.get(CAP, "history?topic=events&after=0")["messages"]
    (stamp,) = (event["time"] for event in events if event.get("text") == "Incision")
    assert before - 5 < stamp + 120 < service.stream(CAP)["time"] + 5

    expect(reading(page, "Spectral edge")).to_have_text(NUMBER)
    # With no live messages, all that the page shows comes from the history.
    page.route_web_socket(re.compile("/ws/"), lambda _: None)
    page.reload()
    expect(log(page).get_by_text("Incision")).to_have_count(1)
    until(lambda: len(pixels(page, "Density spectral array")) > 8000)
    expect(reading(page, "Spectral edge")).to_have_text(DASH)


def test_alarms_are_kept_apart_and_acknowledged_from_any_view(service, page):
    show(page, service, CAP)
    expect(reading(page, "Suppression ratio")).to_have_text("0")
    press(page, "Set baseline")
    press(page.get_by_role("dialog"), "Set baseline")
    expect(page.get_by_text("On the baseline graph")).to_be_visible()

    page.get_by_role("link", name="EEG").click()
    page.get_by_label("Mark Fz").select_option("bad")
    device = page.get_by_role("region", name="Technical alarms")
    body = page.get_by_role("region", name="Physiological alarms")
    expect(body.locator("strong")).to_have_text(["Spectral edge above 2 Hz"])
    expect(device.locator("strong")).to_have_text(["An electrode is not measured"])
    press(body, "Acknowledge")
    expect(body).to_contain_text("Acknowledged")
    expect(device).to_have_attribute("data-state", "raised")
    service.command(CAP, command="mark", sensor="Fz", state="auto")


def test_the_plain_view_shows_any_topic(service, page):
    show(page, service, CAP, view="topics", topic="anesthesia")
    expect(page.get_by_role("region", name="condition")).to_contain_text("eeg")
    expect(page.get_by_role("region", name="power.alpha", exact=True)).to_contain_text(
        re.compile(r"\d")
    )
    expect(page.get_by_role("region", name="spectrum", exact=True)).to_contain_text("81")
    page.get_by_role("link", name="graph", exact=True).click()
    expect(page.get_by_role("region", name="weights")).to_contain_text("32 × 32")
    until(lambda: len(pixels(page, "weights")) > 50_000)
    page.get_by_role("link", name="gft").click()
    expect(page.get_by_role("region", name="coverage")).to_contain_text(re.compile(r"\d"))


def test_a_new_case_shows_nothing_of_the_last(service, page):
    show(page, service, CAP)
    add_note(page, "Of the last person")
    until(lambda: len(pixels(page, "Density spectral array")) > 15_000)
    before = len(pixels(page, "Density spectral array"))
    service.http.post("/api/case", json={"participant": "P02"}).raise_for_status()
    expect(page.get_by_role("banner")).to_contain_text("P02")
    expect(log(page)).not_to_contain_text("Of the last person")
    until(lambda: len(pixels(page, "Density spectral array")) < before)


def test_a_hung_api_turns_stale_and_a_restarted_one_is_found_again(service, page, outage):
    show(page, service, CAP, view="eeg")
    add_note(page, "Before the restart")
    api = service.child("api")["pid"]
    with hung_then_killed(api):
        expect(badge(page)).to_have_text("Stale")
        expect(reading(page, "Smoothness")).to_have_text(DASH)
        expect(page.get_by_role("region", name="Technical alarms")).to_contain_text("Unknown")
    until(lambda: not psutil.pid_exists(api))
    expect(reading(page, "Smoothness")).to_have_text(NUMBER)
    add_note(page, "After the restart")
    expect(log(page).get_by_text("Before the restart")).to_have_count(1)


def test_the_figure_turns_and_a_killed_source_turns_it_stale(service, walker, page):
    show(page, service, WALKER)
    expect(reading(page, "Measured")).to_have_text(NUMBER)
    walker.process.kill()
    expect(page.get_by_role("banner")).to_contain_text("No current data. The source has gone.")
    expect(reading(page, "Measured")).to_have_text(DASH)
    figure = page.get_by_role("img", name="Markers in 3D")
    expect(figure).to_have_css("filter", "grayscale(1)")

    # Now that it stands still, only a control can change the picture.
    for control in (
        lambda: figure.press("ArrowLeft"),
        lambda: figure.drag_to(figure, target_position={"x": 20, "y": 200}),
        lambda: page.get_by_label("Labels").check(),
        lambda: press(page, "Theme"),
    ):
        before = pixels(page, "Markers in 3D")
        control()
        until(lambda before=before: not np.array_equal(pixels(page, "Markers in 3D"), before))


class TestModules:
    @pytest.fixture
    def run(self, service, page):
        page.goto(service.url)
        return page.evaluate

    def test_the_decoder_reads_what_the_service_packs(self, run):
        plain = {
            "integers": [sign * 2**bits for sign in (1, -1) for bits in (0, 6, 7, 8, 15, 16, 40)],
            "texts": ["µ" * length for length in (0, 15, 16, 200, 40_000)],
            "others": [None, True, False, -0.1, list(range(20))],
            "wide": {str(i): i for i in range(20)},
        }
        kinds = "float32", "float64", "int64", "uint8"
        arrays = {kind: np.arange(200, dtype=kind).reshape(50, 4) for kind in kinds}
        script = """async bytes => {
            const { unpack } = await import("/static/core/msgpack.js");
            return JSON.parse(JSON.stringify(
                unpack(Uint8Array.fromHex(bytes).buffer), (key, v) => key === "data" ? [...v] : v));
        }"""
        tensors = {k: {"shape": [50, 4], "data": a.ravel().tolist()} for k, a in arrays.items()}
        assert run(script, pack(plain | arrays).hex()) == plain | tensors

    def test_missing_and_invalid_seconds_get_no_colour(self, run):
        script = """async () => {
            const { AnesthesiaCase } = await import("/static/data/anesthesia.js");
            const { drawSpectrogram } = await import("/static/charts/spectrogram.js");
            const { RISING } = await import("/static/charts/colour-scale.js");
            const history = new AnesthesiaCase();
            const seconds = [[1, "eeg", 1], [2, "artefact", 1], [3, "suppressed", 1],
                             [6, "eeg", 1], [7, "eeg", null], [8, "eeg", 1]];
            for (const [time, condition, power] of seconds) {
                history.add({ time, condition, spectrum: [power, power] });
            }
            const pen = new OffscreenCanvas(200, 20).getContext("2d");
            const box = { left: 0, top: 0, width: 80, height: 20 };
            const scale = { ramp: RISING, range: [-10, 10], unit: "" };
            drawSpectrogram(pen, box, [0, 8], history.spectra, scale);
            const { data } = pen.getImageData(0, 5, 80, 1);
            return Array.from({ length: 8 }, (_, i) => +(data[4 * (10 * i + 5) + 3] === 255));
        }"""
        assert run(script) == [1, 0, 1, 0, 0, 1, 0, 1]

    def test_thinned_samples_keep_peaks_repairs_and_the_length_of_gaps(self, run):
        script = """async () => {
            const { Samples } = await import("/static/data/samples.js");
            const samples = new Samples(1, 600);
            const add = (index, segment, time, values, status) => samples.add({
                index, segment, time, status: { data: status },
                signal: { shape: [values.length, 1], data: values },
            });
            add(0, 0, 3 / 600, [1, -9, 7, 2], [0, 1, 0, 0]);
            add(4, 1, 9 / 600, [3, 4], [0, 0]);
            const rows = [samples.low, samples.high, samples.status];
            return rows.map(row => row.slice(0, samples.count).join(" "));
        }"""
        assert run(script) == ["-9 2 NaN NaN 3", "1 7 NaN NaN 4", "1 0 2 2 0"]


def test_modules_show_on_the_head_and_over_time_for_each_band(page, service):
    show(page, service, CAP, view="modules")
    expect(page.get_by_text(re.compile(r"Modularity 0\.\d\d"))).to_be_visible()
    page.get_by_label("Band").select_option(label="<b>")
    for name in ("Modules on the head", "Modules over time"):
        canvas = page.get_by_role("img", name=name).locator("canvas")
        until(lambda canvas=canvas: canvas.evaluate(HAS_A_MODULES_COLOUR))


def test_the_anesthesia_example(service):
    assert re.match("spectral edge|[a-z_]+$", first_line("anesthesia.py", service.zmq))

import re
from pathlib import Path

import pytest

from streamgsp import Config, InputError, Pipeline, Stream
from streamgsp.commands import COMMANDS
from streamgsp.config.schema import Section
from streamgsp.description import Channel, Description
from streamgsp_services.selection import choose

ROOT = Path(__file__).parents[1]


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (file := tmp_path / "config.yaml").write_text(text, encoding)
        return Config.load(file)

    return load


def test_every_example_loads_and_changes_something():
    examples = {file.stem: Config.load(file) for file in (ROOT / "configs").glob("*.yaml")}
    assert len(examples) >= 4
    assert Config() not in examples.values()
    assert Pipeline(Stream.eeg(4, 256), examples["eeg"]).config.eeg.notch == 50
    assert examples["frozen-graph"].graph.file == str(ROOT / "configs/baseline.json")


def test_every_key_and_command_is_documented():
    def with_heirs(section):
        return [
            section,
            *(heir for child in section.__subclasses__() for heir in with_heirs(child)),
        ]

    sections = [
        s
        for s in with_heirs(Section)
        if s.__module__.startswith(("streamgsp.config", "streamgsp.sections"))
    ]
    names = {key for s in sections for key, field in s.model_fields.items() if field.repr}
    names |= COMMANDS.keys()
    documented = re.findall(r"`(?:\w+\.)?(\w+)`", (ROOT / "docs/configuration.md").read_text())
    assert names - set(documented) == set()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grpah: {}", "'grpah' is not a key here. Did you mean 'graph'?"),
        ("eeg: [1, 40]", "eeg is ['1', '40'], but should be a group of `key: value` lines."),
        ("eeg: {band: 1-40}", "eeg.band is '1-40', but should be a low and a high edge"),
        ("eeg: {band: [1]}", "eeg.band is ['1'], but should be a low and a high edge"),
        ("eeg: {band: [0,5, 40]}", "a low and a high edge, such as [0.5, 40]."),
        ("eeg: {band: [40, 1]}", "eeg.band: the low edge must come first"),
        ("eeg: {band: [1, inf]}", "eeg.band[1] is 'inf', but should be a finite number."),
        ("eeg: {notch: true}", "eeg.notch is 'true', but should be a number"),
        ("eeg: {reference: Cz}", "'average' or 'laplacian', or a list, such as [Fz, Cz]."),
        ("graph: {edges: [a, b]}", "graph.edges[0] is 'a', but should be written in pairs"),
        ("graph: {frozen: }", "graph.frozen is empty, but should be true or false."),
        ("graph: {modes: 2.5}", "graph.modes is '2.5', but should be a whole number."),
        ("graph: {file: ~nobody9/a.json}", "Give the whole path."),
        ('graph: {file: "C:\\temp.json"}', "with any backslash in single quotes."),
        ("graph: {file: a.json, edges: plug_in_gait}", "keep one of them."),
        ("filter: {cutoff: 1}", "filter: a heat filter takes tau, not cutoff."),
        ("streams: {name: amp}", "a line such as `- name: amp` for each stream."),
        ("streams: [{}, {rate: 0}]", "streams[1].rate is '0', but should be greater than 0."),
        ("server: {port: !!int x}", "line 1: could not determine a constructor"),
        ("eeg: {}\neeg: {}", "line 2: 'eeg' comes twice."),
        ("eeg:\n\tnotch: 50", "indent with spaces"),
        ("\x00", "is not YAML text."),
    ],
)
def test_a_mistake_is_explained(load, text, message):
    with pytest.raises(InputError, match=rf"config\.yaml.*{re.escape(message)}"):
        load(text)


@pytest.mark.parametrize("text", ["", "# nothing yet", "eeg:\nstreams:\n#  - name: amp"])
def test_what_is_left_out_has_its_default(load, text):
    assert load(text).model_dump() == Config().model_dump()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_names_stay_as_typed(load, encoding):
    (entry,) = load("streams: [{source_id: 0123, labels: [ON, 1.10, µ]}]", encoding).streams
    assert (entry.source_id, entry.labels) == ("0123", ("ON", "1.10", "µ"))


def test_a_montage_is_a_name_or_a_file_beside_the_configuration(load, tmp_path):
    named, filed = load("streams: [{montage: GSN-HydroCel-64_1.0}, {montage: cap.xyz}]").streams
    assert (named.montage, filed.montage) == ("GSN-HydroCel-64_1.0", str(tmp_path / "cap.xyz"))


def test_a_stream_lays_its_own_keys_over_the_shared_ones(load, tmp_path):
    shared = load("""
        eeg: {band: [2, 30]}
        graph: {edges: plug_in_gait, modes: 4}
        filter: {tau: 2}
        streams:
          - {eeg: {notch: 50}, graph: {file: a.json}, filter: {kind: lowpass, cutoff: 1}}
    """)
    own = shared.narrowed(shared.streams[0])
    assert (own.eeg.band, own.eeg.notch) == ((2, 30), 50)
    assert (own.graph.edges, own.graph.file, own.graph.modes) == (None, str(tmp_path / "a.json"), 4)
    assert own.filter.parameters == {"cutoff": 1}


def test_selecting_by_name_keeps_every_entry_of_that_name(load):
    both = load("streams: [{name: a, host: x}, {name: a, host: y}, {name: b}, {unit: mV}]")
    entries = both.selecting(["a", "c"]).streams
    assert [(entry.name, entry.host, entry.unit) for entry in entries] == [
        ("a", "x", None),
        ("a", "y", None),
        ("c", None, "mV"),
    ]


@pytest.mark.parametrize(
    ("streams", "action"),
    [
        ([], "list"),
        ([{"unit": "uV"}], "list"),
        ([{"name": "amp"}], "take"),
        ([{"host": "ROOM-2"}], "take"),
        ([{"source_id": "17"}], "take"),
        ([{"name": "amp", "source_id": "18"}], "list"),
    ],
)
def test_a_stream_of_another_machine_is_taken_only_when_selected(streams, action):
    remote = Description("amp", "EEG", 256, (Channel("Cz"),), source_id="17", host="room-2")
    (choice,) = choose([remote], Config.of({"streams": streams}))
    assert choice.action == action

import csv
import json

import numpy as np
import pytest
import soundfile
from playwright.sync_api import sync_playwright

from edge_asr.events import Command
from edge_asr.toolkit.scoring.evaluation import Outcome
from edge_asr.toolkit.scoring.labels import Recording

from ...compiler.test_values import KIOSK, VALUES, said
from ...support import HOME, RATE, needs_tools, scene
from ..running import run

HOSTILE = "<img src=x onerror=alert(1)>.wav"
LABELS = f"""My recordings

File;Intent;Room;State;Level;Phrase;Notes
on.wav;set_light;Kitchen;on;;;fine
dim.wav;dim;bedroom;;40.0;;
{HOSTILE};set_light;bedroom;on;;;mislabelled
talk.wav;;;;;;
wake.wav;;;;;computer;
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    said = {"on.wav": ["light_on"], "dim.wav": ["unfinished", "to_forty"], HOSTILE: ["light_off"], "wake.wav": []}
    for name, clips in said.items():
        soundfile.write(name, scene(0.5, "computer", *clips, 0.5), RATE)
    soundfile.write("talk.wav", np.resize(scene("talk", 1, "computer", "light_on", 30), 36 * RATE), RATE)
    (tmp_path / "home.yaml").write_text(HOME)
    (tmp_path / "labels.csv").write_text(LABELS)
    return tmp_path


def test_the_figures_the_sweep_and_the_limits(folder):
    status, (report,), _ = run("eval", "-c", "home.yaml", "labels.csv", "--min-accuracy", 75)
    assert status == 0 and [report[key] for key in ("labelled", "right", "wrong", "missed")] == [4, 3, 1, 0]
    assert (report["intent_accuracy"], report["slot_accuracy"], report["false_per_hour"]) == (100, 83.33, 100)
    assert [error["file"] for error in report["errors"]] == [HOSTILE, "talk.wav"]
    assert list(report["sweep"]) == ["sensitivity", "beam", "grammar_scale", "word_penalty"]
    for limit in (("--min-accuracy", 76), ("--max-false-per-hour", 99)):
        status, _, message = run("eval", "-c", "home.yaml", "labels.csv", "--no-sweep", *limit)
        assert status == 1 and "the limit is" in message


@pytest.mark.parametrize(
    ("label", "heard", "right"),
    [
        ("1.10", "1.1", False), ("1.10", "1.10", True), ("1.10", 1.1, True), ("42", "0042", False),
        ("Living room.", "living_room", True),
        ("21,5", 21.5, True), ("TRUE", True, True), (40, "40", True), ("7:30", "07:30", True),
        ("19:30:00", "19:30", True), ("x", 1, False), ("7:30 PM", "19:30", True), ("7:30 a.m.", "19:30", False),
        ("7 pm", "19:00", True), ("1:30:00", 5400, True), ("0:01:30", 5400, False),
        *((day, {"month": 2, "day": 29}, True) for day in ("2028-02-29", "29-Feb", "February 29th", "the 29th of Feb")),
        ("August 3, 2027", {"month": 8, "day": 3}, True), ("3 May", {"month": 3, "day": 5}, False),
        ('{"day": 3, "month": 4}', {"month": 4, "day": 3}, True), ([{"n": "2"}], [{"n": 2}], True), ("[]", [1], False),
        *((size, 1250.5, True) for size in ("1,250.5", "1.250,5", "1\u00a0250,5")), ("40 %", 40, True),
        *((day, {"month": 3, "day": 14}, True) for day in ("14/03/2028", "3/14/2028", "14.03.")),
        ("Anna\u2019s", "Anna's", True), ("7:30\u202fPM", "19:30", True),
    ],
)  # fmt: skip
def test_a_label_is_read_as_its_slots_type(label, heard, right):
    times = {"start": 0, "end": 1, "at": 1, "confidence": 1}
    got = [Command(intent="a", slots={"x": heard}, slot_confidences={}, text="", words=(), **times)]
    assert Outcome(Recording("", None, "a", {"x": label}, None), 1, got, got).right == right


@pytest.mark.parametrize(
    "text",
    [
        "# taken on Monday\nfile,intent,room,state,remarks\n# again\non.wav,set_light,kitchen,on,quiet",
        '# taken on Monday\n{"file": "on.wav", "intent": "set_light", "slots": {"room": "kitchen", "state": "on"}}',
        '// on Monday\n{"file": "on.wav", "intent": "set_light", "slots": {"room": "kitchen", "state": "on"}}',
        '[\n{"file": "on.wav", "intent": "set_light",\n"slots": {"room": "kitchen", "state": "on", "level": null}}\n]',
        '{"File": "on.wav", "Intent": "set_light", "Room": "kitchen", "state": "on", "seconds": 2}',
        'file;intent;slots\n.\\on.wav;set_light;{"room": "kitchen", "state": "on"}',
        "file,intent,room,state,notes\non.wav,set_light,kitchen,on,\nTotal,1,,,",
    ],
)
def test_comments_other_columns_and_arrays_change_nothing(folder, text):
    (folder / "a.txt").write_text(text)
    (report,) = run("eval", "-c", "home.yaml", "a.txt", "--no-sweep")[1]
    assert (report["labelled"], report["right"], report["negative_hours"]) == (1, 1, 0)


def test_noise_is_mixed_in(folder):
    soundfile.write("noise.wav", scene(3, hiss=3000), RATE)
    (folder / "a.jsonl").write_text(
        json.dumps({"file": "on.wav", "intent": "set_light", "slots": {"room": "kitchen", "state": "on"}})
    )
    reports = [
        run("eval", "-c", "home.yaml", "a.jsonl", "--no-sweep", "--noise", "noise.wav", "--snr", snr)[1][0]
        for snr in (30, -20)
    ]
    assert [report["accuracy"] for report in reports] == [100, 0]


def test_a_recommended_setting_does_what_it_promises(folder):
    (folder / "home.yaml").write_text(HOME + "search: {word_penalty: 60}")
    (folder / "a.csv").write_text("file,intent,room,level\n" + "dim.wav,dim,bedroom,40\n" * 3)
    (report,) = run("eval", "-c", "home.yaml", "a.csv")[1]
    (folder / "home.yaml").write_text(HOME + report["recommendation"].split("`")[1])
    assert report["right"] == 0 and run("eval", "-c", "home.yaml", "a.csv", "--no-sweep")[1][0]["right"] == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [("file,intent\non.wav,dimm", "line 2: the configuration has no intent 'dimm'; did you mean"),
     ("a,b\n1,2", "heading with `file`"),
     ('{"file": "on.wav"}\n[', "line 2"), ("file,intent\ngone.wav,dim", "gone.wav"),
     ('file,intent,room\non.wav,dim,"hall\non.wav,dim,hall', "line 2"), ("file,intent,rooom\non.wav,dim,a",
      "did you mean"), ("file,room\non.wav,hall", "no `intent`")],
)  # fmt: skip
def test_a_fault_in_the_labels_is_named(folder, text, message):
    (folder / "a.csv").write_text(text)
    status, rows, printed = run("eval", "-c", "home.yaml", "a.csv", "--no-sweep")
    assert (status, rows) == (2, []) and message in printed


@needs_tools("chromium")
def test_the_report_has_plots_and_playable_errors_and_names_stay_text(folder):
    assert run("eval", "-c", "home.yaml", "labels.csv", "--report", "report.html")[0] == 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path="/usr/bin/chromium").new_page()
        page.goto((folder / "report.html").as_uri())
        page.wait_for_function("[...document.querySelectorAll('audio')].filter(a => a.duration > 2).length == 2")
        assert page.locator("img").count() == 1 and page.evaluate("document.images[0].naturalWidth") > 500
        assert HOSTILE in page.inner_text("body")


@pytest.fixture
def kiosk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kiosk.yaml").write_text(KIOSK)
    for intent, (text, *_) in VALUES.items():
        soundfile.write(f"{intent}.wav", said(text), RATE)
    return tmp_path


@needs_tools("flite")
def test_each_new_kind_of_value_is_compared_from_json_and_from_a_spreadsheet(kiosk):
    rows = [{"file": f"{name}.wav", "intent": name, "slots": slots} for name, (_, slots, _) in VALUES.items()]
    (kiosk / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with (kiosk / "a.csv").open("w") as file:
        table = csv.DictWriter(file, ["file", "intent", *(slot for row in rows for slot in row["slots"])])
        table.writeheader()
        for name, (_, slots, typed) in VALUES.items():
            table.writerow({"file": f"{name}.wav", "intent": name, next(iter(slots)): typed})
    for labels in ("a.jsonl", "a.csv"):
        (report,) = run("eval", "-c", "kiosk.yaml", labels, "--no-sweep")[1]
        assert (report["right"], report["errors"]) == (len(VALUES), [])


@needs_tools("flite")
def test_a_secret_is_in_neither_the_errors_nor_the_report(kiosk):
    (kiosk / "a.csv").write_text("file,intent,pin\npin.wav,pin,5518\nwait.wav,pin,5518")
    (report,) = run("eval", "-c", "kiosk.yaml", "a.csv", "--no-sweep", "--report", "a.html")[1]
    shown = json.dumps(report["errors"]) + (kiosk / "a.html").read_text()
    assert report["wrong"] == 2 and not any(text in shown for text in ("5518", "0479", "<audio"))


@needs_tools("flite")
def test_a_date_that_could_be_two_is_named(kiosk):
    (kiosk / "a.csv").write_text("file,intent,day\ntravel.wav,travel,4/7/2027")
    status, _, message = run("eval", "-c", "kiosk.yaml", "a.csv", "--no-sweep")
    assert status == 2 and "'4/7/2027' could be more than one date" in message


def test_it_hears_the_channel_that_listen_would(folder):
    left, right = (scene(0.5, "computer", name, 3)[: 5 * RATE] for name in ("light_off", "light_on"))
    soundfile.write("both.wav", np.stack([left, right // 2], 1), RATE)
    (folder / "home.yaml").write_text(HOME + "audio: {channel: 1}")
    (folder / "a.csv").write_text("file,intent,room,state\nboth.wav,set_light,kitchen,on")
    assert run("eval", "-c", "home.yaml", "a.csv", "--no-sweep")[1][0]["right"] == 1

"""decode, align, rescore and features, as a user runs them."""

import json
import math
import struct
from itertools import islice, product

import numpy as np
import pytest
import soundfile

from edge_asr.bundle_cache import open_bundle
from edge_asr.config.file import load_config
from edge_asr.formats.transcripts import read_transcripts
from edge_asr.graphs.labels import Kind
from edge_asr.graphs.packed import KIND_SHIFT
from edge_asr.toolkit import Acoustics, Decoder, Graph, Options
from edge_asr.toolkit.staged_graph import StagedGraph

from ..support import RATE, clip, scene
from .running import rows_of, run

ON, OFF = "turn on the kitchen light", "switch off the bedroom lights"
NAME_PARTS = [
    "red",
    "blue",
    "green",
    "black",
    "north",
    "south",
    "upper",
    "lower",
    "stone",
    "wood",
    "glass",
    "salt",
    "gold",
]


def labels(path):
    return {name: [[word.text for word in words] for words in found] for name, found in read_transcripts(path).items()}


def test_decode_reports_and_writes_every_format(folder):
    (folder / "list.txt").write_text("\r\noff.wav\r\n")
    files = ("--trn", "a.trn", "--ctm", "a.ctm", "--mlf", "a.mlf", "--slf", "slf", "--kaldi-lattices", "a.lat")
    on, off = rows_of(
        "decode",
        "-c",
        "home.yaml",
        "on.wav",
        "--list",
        "list.txt",
        "--nbest",
        3,
        "--lattice-beam",
        40,
        "--trace",
        *files,
    )
    assert (on["text"], on["slots"], off["text"]) == (ON, {"state": "on", "room": "kitchen"}, OFF)
    assert on["frames"] == len(on["trace"]) == pytest.approx((1 + len(clip("light_on")) / RATE) / 0.03, abs=2)
    assert on["cost"] == pytest.approx(on["acoustic_cost"] + on["graph_cost"], abs=0.01) and on["mean_active"] > 1
    assert len({str(one["slots"]) for one in on["alternatives"]}) == len(on["alternatives"]) > 1
    assert labels(folder / "a.trn") == labels(folder / "a.ctm") == {"on": [ON.split()], "off": [OFF.split()]}
    assert labels(folder / "a.mlf")["on"] == [one["text"].split() for one in on["alternatives"]]
    for lattices in (["slf/on.slf", "slf/off.slf"], ["a.lat"]):
        again = rows_of("rescore", *lattices)[0]
        assert again["cost"] == pytest.approx(on["cost"], abs=0.02)
        assert [(w["text"], w["start"], w["end"]) for w in again["words"]] == [
            (w["text"], w["start"], w["end"]) for w in on["words"]
        ]


def test_a_bad_input_loses_no_other_and_no_input_is_overwritten(folder):
    soundfile.write(folder / "short.wav", scene(0.03), RATE)
    status, rows, message = run("decode", "-c", "home.yaml", "gone.wav", "short.wav", "on.wav", "--trn", "a.trn")
    assert (
        status == 2
        and "gone.wav" in message
        and [(row["partial"], row["text"]) for row in rows] == [(True, ""), (False, ON)]
    )
    before = (folder / "off.wav").read_bytes()
    assert (
        run("decode", "-c", "home.yaml", "--trn", "off.wav", "on.wav")[0] == 2
        and (folder / "off.wav").read_bytes() == before
    )


@pytest.mark.parametrize(
    "command",
    [
        "decode -c home.yaml gone.wav --ctm old --trn old.trn --mlf old.mlf --kaldi-lattices old.lat --slf new",
        "align on.wav --text stop --ctm old", "rescore said.trn --mlf old", "features gone.wav -o new",
        "features gone.wav --format kaldi -o old", "graph export --words said.trn -o old",
    ],
)  # fmt: skip
def test_with_no_result_an_old_output_stays(folder, command):
    for name in ("old", "old.trn", "old.mlf", "old.lat", "old.lat.words"):
        (folder / name).write_text("mine")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert run(*command.split())[0] == 2 and {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_new_output_keeps_the_old_ones_mode_and_links(folder):
    (folder / "real").touch(0o600)
    (folder / "link").symlink_to("real")
    rows_of("decode", "-c", "home.yaml", "on.wav", "--trn", "link")
    assert (folder / "real").read_text() == f"{ON} (on)\n" and (folder / "real").stat().st_mode & 0o777 == 0o600


def test_a_name_with_a_space_finds_its_text_and_its_result(folder):
    (folder / "on.wav").rename("Take 2.wav")
    (folder / "said.trn").write_text("<s> turn on { the / a } kitchen light </s> (take 2)")
    assert rows_of("align", "Take 2.wav", "--transcripts", "said.trn", "--trn", "a.trn")[0]["text"] == ON
    assert rows_of("score", "said.trn", "a.trn")[0]["wer"] == 0


def test_files_of_one_name_are_told_apart_by_their_folders(folder):
    for name in ("anna", "ben"):
        (folder / name).mkdir()
        (folder / name / "1.wav").write_bytes((folder / "on.wav").read_bytes())
    assert [row["name"] for row in rows_of("decode", "-c", "home.yaml", "anna/1.wav", "ben/1.wav")] == [
        "anna-1",
        "ben-1",
    ]


@pytest.mark.parametrize(
    ("form", "output", "written"), [("htk", "f", "f/on.htk"), ("numpy", "f", "f/on.npy"), ("kaldi", "f.ark", "f.ark")]
)
def test_features_decode_as_their_audio_does(folder, form, output, written):
    rows_of("features", "on.wav", "--kind", "FBANK", "--format", form, "-o", output)
    from_features = rows_of("decode", "-c", "home.yaml", written)[0]
    from_audio = rows_of("decode", "-c", "home.yaml", "on.wav")[0]
    assert from_features | {"source": "on.wav"} == from_audio


def test_an_htk_file_has_its_header_c0_last_and_deltas(folder):
    rows_of("features", "on.wav", "-o", "f")
    rows_of("features", "on.wav", "-o", "f", "--format", "numpy")
    content, c0_first = (folder / "f/on.htk").read_bytes(), np.load(folder / "f/on.npy")
    assert struct.unpack(">iihh", content[:12]) == (len(c0_first), 100_000, 156, 8966)
    statics, deltas, second = np.split(np.frombuffer(content[12:], ">f4").reshape(-1, 39), 3, axis=1)
    assert np.array_equal(statics, np.roll(c0_first[:, :13], -1, axis=1))
    for x, slopes in ((statics, deltas), (deltas, second)):
        assert slopes[2:-2] == pytest.approx((x[3:-1] - x[1:-3] + 2 * (x[4:] - x[:-4])) / 10, abs=1e-4)
    status, _, message = run("decode", "-c", "home.yaml", "f/on.htk")
    assert status == 2 and "--kind FBANK" in message


WORD_NETWORKS = {
    "loop.slf": "N=12 L=17\nI=0 W=!NULL\nI=1 W=!NULL\nI=2 W=!NULL\nI=3 W=!NULL\nI=4 W=!NULL\n"
    + "".join(
        f"I={n} W={word}\nJ={2 * n} S=1 E={n} l=-2\nJ={2 * n + 1} S={n} E=2\n"
        for n, word in enumerate([*ON.split(), "off", "bedroom"], 5)
    )
    + "J=0 S=0 E=1\nJ=1 S=2 E=1\nJ=2 S=2 E=3\n",
    "loop.txt": "".join(f"0 0 {word} {word} 2\n" for word in [*ON.split(), "off", "bedroom"]) + "0\n",
}


@pytest.mark.parametrize("name", ["home.arpa", *WORD_NETWORKS])
def test_the_words_may_come_from_a_language_model_or_a_network(folder, name):
    if name in WORD_NETWORKS:
        (folder / name).write_text(WORD_NETWORKS[name])
    (row,) = rows_of("decode", "--words", name, "on.wav")
    assert row["text"] == ON and "intent" not in row
    # <s> turn, turn on, turn on the, the kitchen, light, and light </s>.
    assert row["graph_cost"] == pytest.approx(2.6 * math.log(10) if name == "home.arpa" else 10, abs=1.6)


def test_a_users_dictionary_comes_first(folder):
    (folder / "words.txt").write_text("0 1 TURN\n1 2 ON\n2 3 THE\n3 4 BATH\n3 4 KITTEN\n4 5 LIGHT\n5\n")
    (folder / "own.dict").write_text(";;; mine\nBATH [BATH] 1.0 k ih ch ax n sp\nSENT-END [] sil\n")
    assert (
        rows_of("decode", "--words", "words.txt", "--dictionary", "own.dict", "on.wav")[0]["text"]
        == "TURN ON THE BATH LIGHT"
    )


def test_align_chooses_pronunciations_and_pauses_at_every_level(folder):
    soundfile.write(folder / "dim.wav", scene(0.5, "unfinished", 1, "to_forty", 0.5), RATE)
    (folder / "dim.txt").write_text("Dim the bedroom\nto 40%.\n")
    (folder / "own.dict").write_text("dim M IY D\ndim(2) D IH1 M\n")
    words, phones, states = (
        rows_of(
            "align", "dim.wav", "--dictionary", "own.dict", "--level", level, "--mlf", f"{level}.mlf", "--ctm", "a.ctm"
        )[0][level]
        for level in ("words", "phones", "states")
    )
    assert [word["text"] for word in words] == ["Dim", "the", "bedroom", "to", "40%"]
    assert words[0]["start"] == pytest.approx(0.5, abs=0.1) and words[3]["start"] - words[2]["end"] == pytest.approx(
        1, abs=0.25
    )
    assert " ".join(phone["text"] for phone in phones).startswith("SIL D IH M DH AH B EH D R UW M SIL T")
    for finer, coarser in ((phones, words), (states, phones)):
        assert {part["start"] for part in coarser} <= {part["start"] for part in finer} and len(finer) > len(coarser)
    assert (folder / "states.mlf").read_text().splitlines()[3].split()[-2:] == ["D", "Dim"]


@pytest.mark.parametrize("text", [OFF, "turn on the", ON + " in the garden house as well", "word " * 200])
def test_text_that_does_not_fit_is_reported(folder, text):
    status, _, message = run("align", "on.wav", "--text", text, "--ctm", "a.ctm")
    assert status == 2 and "does not fit" in message and not (folder / "a.ctm").exists()


def test_align_takes_its_texts_from_transcripts(folder):
    assert [row["text"] for row in rows_of("align", "on.wav", "off.wav", "--transcripts", "said.trn")] == [ON, OFF]


LATTICE = """UTTERANCE=on
I=0\nI=1\nI=2\nI=3\nI=4\nI=5
J=0 S=0 E=1 W=turn a=-1 l=-1
J=1 S=1 E=2 W=on a=-4 l=-1
J=2 S=1 E=2 W=off a=-1 l=-2
J=3 S=2 E=3 W=the a=-1
J=4 S=3 E=4 W=kitchen a=-1
J=5 S=4 E=5 W=light a=-1
J=6 S=4 E=5 W=!NULL a=-2
"""


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ([], "turn off the kitchen light"), (["--grammar-scale", 4], ON), (["--acoustic-scale", 0.1], ON),
        (["--word-penalty", 2], "turn off the kitchen"),
        (["--arpa", "home.arpa", "--grammar-scale", 2], "turn on the kitchen"),
        (["--audio", "."], ON),
    ],
)  # fmt: skip
def test_rescoring(folder, options, text):
    (folder / "a.slf").write_text(LATTICE)
    row, oracle = rows_of("rescore", "a.slf", "--reference", "said.trn", *options)
    assert row["text"] == text and (oracle["errors"], oracle["words"]) == (0, 5)


def test_back_off_is_exact_and_the_oracle_counts_the_fewest_errors(folder):
    (folder / "a.slf").write_text(LATTICE)
    (folder / "other.trn").write_text("please turn on a kitchen (on)")
    row, oracle = rows_of(
        "rescore", "a.slf", "--arpa", "home.arpa", "--nbest", 9, "--reference", "other.trn", "--slf", "new"
    )
    costs = {one["text"]: one["graph_cost"] / math.log(10) for one in row["alternatives"]}
    assert len(costs) == 4 and oracle["errors"] == 2
    assert costs[ON] == pytest.approx(0.2 + 0.3 + 0.1 + 0.4 + 1.4 + 0.1, abs=0.001)
    assert costs["turn off the kitchen"] == pytest.approx(0.2 + (0.3 + 1.2) + 0.7 + 0.4 + 1.0, abs=0.001)
    assert rows_of("rescore", "new/on.slf")[0]["cost"] == pytest.approx(row["cost"], abs=0.01)


def shared_lists(n_names):
    names = ["kitchen", *map(" ".join, islice(product(NAME_PARTS, repeat=3), n_names))]
    verbs = (f"{verb} {other}" for verb in NAME_PARTS[:8] for other in NAME_PARTS[:5])
    intents = {f"i{n}": f"{verb} {{room}} {verb}" for n, verb in enumerate(verbs)} | {"on": "turn on the {room} light"}
    return json.dumps({"intents": intents, "lists": {"room": names}})


def test_a_graph_with_shared_lists_decodes_as_one_without_does(folder):
    (folder / "home.yaml").write_text(shared_lists(60))
    bundle = open_bundle(config := load_config(folder / "home.yaml"))
    shared, flat = Graph.from_bundle(bundle), StagedGraph.of_config(config).decoding_graph()
    assert (shared.arcs["next_and_kind"] >> KIND_SHIFT == Kind.CALL).any() and len(shared.as_fst().arcs) < len(
        flat.arcs
    )
    costs = Acoustics(bundle).costs(scene(0.5, "light_on", 0.5))
    ours, theirs = (Decoder(graph, Options(80, lattice_beam=10)).decode_costs(costs).best for graph in (shared, flat))
    assert (ours.text, ours.intent, ours.slots) == (ON, "on", {"room": "kitchen"}) == (theirs.text, "on", theirs.slots)
    assert ours.words[-1].end == pytest.approx(theirs.words[-1].end, abs=0.07)


def test_a_folder_that_cannot_be_made_loses_no_transcript_and_a_list_may_have_comments(folder):
    (folder / "a.scp").write_text("# Monday\non.wav\n")
    status, _, message = run("decode", "-c", "home.yaml", "a.scp", "--slf", "home.yaml", "--trn", "a.trn")
    assert (status, message.count("edge-asr: cannot")) == (2, 1) and "cannot make the folder home.yaml" in message
    assert (folder / "a.trn").read_text() == "turn on the kitchen light (on)\n"

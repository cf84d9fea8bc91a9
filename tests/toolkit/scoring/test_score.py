import random
import re

import pytest
import soundfile

from bench.recordings import talk
from edge_asr.toolkit.scoring import words
from edge_asr.toolkit.scoring.spotting import figure_of_merit

from ...support import RATE, RECORDINGS, needs_recordings, needs_tools
from ..kaldi import tool
from ..running import CASES, needs_public_files, rows_of, run

KINDS = ("hits", "substitutions", "deletions", "insertions")


def score(folder, reference, hypothesis, *options, names=("ref.txt", "hyp.txt")):
    for name, text in zip(names, (reference, hypothesis), strict=True):
        (folder / name).write_text(text)
    status, rows, message = run("score", *names, *options, cwd=folder)
    return rows[0] if status == 0 else message


def sclite(folder, reference, hypothesis):
    """The counts of each utterance."""
    files = ("-r", reference, reference[-3:], "-h", hypothesis, hypothesis[-3:])
    printed = tool(
        "sctk", "sclite", *files, *["-i", "spu_id"] * (reference[-3:] == "trn"), "-D", "-o", "pra", "stdout", cwd=folder
    )
    found = re.findall(r"(?s)id: \((\S+)\)\n.*?Scores: \(.*?\) ([\d ]+)", printed)
    return {name: list(map(int, counts.split())) for name, counts in found}


def assert_equals_sclite(folder, reference="ref.trn", hypothesis="hyp.trn"):
    theirs = sclite(folder, reference, hypothesis)
    (ours,) = run("score", reference, hypothesis, "--show", "files", cwd=folder)[1]
    assert {name: [row[kind] for kind in KINDS] for name, row in ours["files"].items()} == theirs
    return ours


@needs_tools("sctk")
def test_random_pairs_get_sclites_counts(tmp_path):
    rng = random.Random(0)
    for name in ("ref.trn", "hyp.trn"):
        texts = (" ".join(rng.choices("aAbcdefg"[: 3 + n % 6], k=rng.randint(0, 14))) for n in range(1000))
        (tmp_path / name).write_text("".join(f"{text} (s{n % 7}-{n})\n" for n, text in enumerate(texts)))
    assert assert_equals_sclite(tmp_path)["sentences"] == 1000


@needs_tools("sctk")
@needs_recordings
def test_real_output_gets_sclites_counts(tmp_path):
    said = {f"reader-{n}": pair for n, pair in enumerate(talk(RECORDINGS, 65))}
    for name, (_, pcm) in said.items():
        soundfile.write(tmp_path / f"{name}.wav", pcm, RATE)
    (tmp_path / "ref.trn").write_text("".join(f"{text} ({name})\n" for name, (text, _) in said.items()))
    vocabulary = sorted({word for text, _ in said.values() for word in text.split()})
    (tmp_path / "loop.txt").write_text("".join(f"0 0 {word} 5\n" for word in vocabulary) + "0\n")
    assert (
        run(
            "decode",
            "--words",
            "loop.txt",
            "--acceptor",
            *(f"{name}.wav" for name in said),
            "--trn",
            "hyp.trn",
            cwd=tmp_path,
        )[0]
        == 0
    )
    figures = assert_equals_sclite(tmp_path)
    assert 2 < figures["wer"] < 40 and all(figures[kind] for kind in KINDS)


def random_text(rng, most=8, depth=0):
    def choice():
        ways = (rng.choice([random_text(rng, 2, depth + 1)] * 3 + ["@"]) for _ in range(rng.randint(2, 3)))
        return "{ " + " / ".join(ways) + " }"

    kinds = rng.choices(["word", "optional", "choice"], [15, 2, 3 * (depth < 2)], k=rng.randint(depth > 0, most))
    return " ".join(
        choice() if kind == "choice" else ("({})" if kind == "optional" else "{}").format(rng.choice("abcd"))
        for kind in kinds
    )


@needs_tools("sctk")
def test_choices_and_optional_words_on_both_sides_get_sclites_counts(tmp_path):
    rng = random.Random(0)
    for name in ("ref.trn", "hyp.trn"):
        (tmp_path / name).write_text("".join(f"{random_text(rng)} (s-{n})\n" for n in range(1000)))
    assert assert_equals_sclite(tmp_path)["sentences"] == 1000


@needs_tools("sctk")
def test_an_stm_with_two_channels_gaps_and_unscored_time_gets_sclites_counts(tmp_path):
    rng, turns, spots = random.Random(0), [], []
    for channel, n in ((channel, n) for channel in "AB" for n in range(60)):
        text = "IGNORE_TIME_SEGMENT_IN_SCORING" if n % 13 == 5 else random_text(rng)
        turns.append(f"call {channel} {channel.lower()}{n % 2} {3 * n} {3 * n + 2.52} <O> {text}\n")
        spots += [
            f"call {channel} {3 * n + at / 2} 0.4 {rng.choice('abcd')}\n" for at in range(6) if rng.random() < 0.7
        ]
    (tmp_path / "ref.stm").write_text(';; LABEL "O" "All" "All"\n' + "".join(turns))
    (tmp_path / "hyp.ctm").write_text("".join(spots))
    assert assert_equals_sclite(tmp_path, "ref.stm", "hyp.ctm")["sentences"] == 110


@needs_public_files
@pytest.mark.parametrize(
    ("reference", "hypothesis", "hits"),
    [
        ("ref.stm", "hyp.ctm", 2),
        ("two-channels-ref.ctm", "two-channels-hyp.ctm", 4),
        ("optional-ref.trn", "optional-hyp.trn", 4),
    ],
)
def test_these_have_no_errors(reference, hypothesis, hits):
    (row,) = rows_of("score", CASES / reference, CASES / hypothesis)
    assert [row[kind] for kind in KINDS] == [hits, 0, 0, 0]


@needs_public_files
@needs_tools("sctk")
def test_nists_ctm_with_alternatives_gets_sclites_counts(tmp_path):
    rng, rows = random.Random(0), [line.split() for line in (CASES / "tima_ref.ctm").read_text().splitlines()]
    timed = {(row[1], float(row[2])): row for row in rows if row[2] != "*" and rng.random() < 0.9}
    heard = ([*timed[key][:4], rng.choice([timed[key][4]] * 6 + ["AND"])] for key in sorted(timed))
    (tmp_path / "hyp.ctm").write_text("".join(" ".join(row) + "\n" for row in heard))
    theirs = sclite(tmp_path, str(CASES / "tima_ref.ctm"), "hyp.ctm")
    (row,) = rows_of("score", CASES / "tima_ref.ctm", tmp_path / "hyp.ctm")
    assert [row[kind] for kind in KINDS] == list(map(sum, zip(*theirs.values(), strict=True)))


def test_sentence_marks_and_punctuation_are_no_words(tmp_path):
    pair = (
        '"Well, it\N{RIGHT SINGLE QUOTATION MARK}s on - isn\'t it?" (a-1)',
        "<s> well it's on isn't it </s> (a-1 -3021)",
    )
    assert [score(tmp_path, *pair, *more)["hits"] for more in ([], ["--verbatim"])] == [5, 2]
    assert score(tmp_path, *pair)["wer"] == 0


def test_a_long_text_is_cut_where_that_changes_nothing(monkeypatch):
    rng = random.Random(0)
    said = [f"w{int(rng.paretovariate(0.7))}" for _ in range(3000)]
    heard = [one for word in said for one in rng.choices([[word], [], ["x"], [word, "y"]], [80, 6, 8, 6])[0]]
    cut = words.align_words(said, heard)
    monkeypatch.setattr(words, "UNCUT_CELLS", 10**8)
    assert cut == words.align_words(said, heard)


FORMS = {
    "stm": "anna-1 1 anna 0.0 3.5 <o,f0> turn on the light\nben-1 1 ben 0 1 stop",
    "a.trn": "\ufeffturn on the light (anna-1)\r\n\r\nstop (ben-1)\r\n",
    "text": "anna-1 Turn on\tthe light\nben-1 stop\n",
    "a.mlf": '#!MLF!#\n"*/anna-1.lab"\nturn\n0 100 on -3.5\nthe\nlight\n.\n"/data/ben-1.rec"\n0 9 stop\n.\n',
    "a.tsv": "```\n# Monday\npath\tsentence\nanna-1.wav\tturn on the light\nben-1.wav\tstop\n```",
    "b.mlf": ("#!MLF!#\n'*/anna-1.lab'\n0.0 1e5 turn\non\nthe\nlight\n.\n\"C:\\data\\ben-1.rec\"\nstop\n.\n"),
    "a.ctm": (
        ";; note\nanna-1 1 0.3 0.1 on\nanna-1 1 0 0.3 turn 0.9\nanna-1 A 1 1 the\n"
        "anna-1 1 2 1 light\nben-1 1 0 1 stop\n"
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_format_gives_the_same_figures(tmp_path, name):
    shown = ("--show", "alignments", "confusions", "speakers")
    report = score(tmp_path, FORMS[name], "anna-1 turn off light now please\nben-1 stop", *shown, names=(name, "hyp"))
    assert [report[kind] for kind in KINDS] == [3, 1, 1, 2] and report["sentences_right"] == 1
    assert (report["correct"], report["accuracy"], report["wer"]) == (60, 20, 80)
    assert {speaker: row["wer"] for speaker, row in report["speakers"].items()} == {"anna": 100, "ben": 0}
    assert (
        list(report["alignments"].values())[1] == [["stop", "stop"]]
        and {"said": None, "heard": "now", "count": 1} in report["confusions"]
    )


def test_equivalent_and_ignored_labels_and_the_best_of_n(tmp_path):
    pair = ("u okay lights on", "u-1 sil OK lights off\nu-2 uh ok lights on")
    assert score(tmp_path, *pair)["wer"] == 100
    rules = ("--same", "okay", "ok", "--ignore", "sil", "uh")
    assert [score(tmp_path, *pair, *rules, *more)["hits"] for more in ([], ["--best-of", 2], ["--case-sensitive"])] == [
        2,
        3,
        1,
    ]


def test_a_missing_result_counts_and_a_stray_one_is_an_error(tmp_path):
    assert score(tmp_path, "a go\nb go on", "a go")["deletions"] == 2
    assert "result for 'c'" in score(tmp_path, "a go", "c go")


def test_the_figure_of_merit(tmp_path):
    # In 0.27 hours, 1 to 10 false alarms an hour are the first 3, less 0.3 of what is found before the fourth.
    assert figure_of_merit([True, False, True, False, False, True, False], 4, 0.27) == pytest.approx(
        (25 + 50 + 50 - 0.3 * 75) / 2.7
    )
    said = "u 1 1 1 go\nu 1 5 1 go\nu 1 9 1 stop"
    spots = "u 1 1.2 1 go 0.9\nu 1 1.1 1 go 0.8\nu 1 5 1 go 0.7\nu 1 3 1 stop 0.5"
    found = score(tmp_path, said, spots, "--spot", "--hours", 0.2, names=("a.ctm", "b.ctm"))["spotting"]
    assert (
        found["keywords"]["go"] == {"hits": 2, "false_alarms": 1, "occurrences": 2, "merit": 75}
        and found["merit"] == 50
    )


def test_accents_are_the_same_however_they_are_stored(tmp_path):
    assert score(tmp_path, "é1 café", "e\u03011 cafe\u0301")["wer"] == 0


def test_what_is_no_list_of_names_and_words_is_not_scored_in_silence(tmp_path, caplog):
    assert "CSV and JSON are not read" in score(tmp_path, "id,text\na,turn on", "id,text\na,turn off")
    assert score(tmp_path, "u1\ttext\nu2\tcall", "u1 text\nu2 call")["hits"] == 2
    assert "no transcripts" in score(tmp_path, "", "")
    score(tmp_path, "hello there\ngood morning", "hello there\ngood evening")
    assert "such as 'hello', is taken for its name" in caplog.text

import json
import os
import subprocess

import numpy as np
import soundfile
from pocketsphinx import Decoder

from bench.recordings import noisy_orders, talk
from edge_asr import Recognizer

from ..support import COMMAND_LINE, RATE, RECORDINGS, hear, needs_recordings, run

pytestmark = needs_recordings


def test_word_boundaries_are_near_those_of_pocketsphinx(tmp_path):
    sphinx, expected = Decoder(lm=None, loglevel="FATAL", bestpath=False), {}
    for number, (text, pcm) in enumerate(talk(RECORDINGS, 13)):
        if all(map(sphinx.lookup_word, text.split())):
            sphinx.set_align_text(text)
            sphinx.start_utt()
            sphinx.process_raw(pcm.tobytes(), full_utt=True)
            sphinx.end_utt()
            words = [(w.start_frame / 100, (w.end_frame + 1) / 100) for w in sphinx.seg() or () if w.word[0].isalpha()]
            if len(words) == len(text.split()):
                expected[str(number)] = words
                soundfile.write(tmp_path / f"{number}.wav", pcm, RATE)
                (tmp_path / f"{number}.txt").write_text(text)
    _, rows, _ = run("align", *(f"{name}.wav" for name in expected), cwd=tmp_path)
    assert len(rows) == len(expected) > 60 and np.mean([row["fits"] for row in rows]) > 0.97
    errors = np.concatenate(
        [np.subtract([(w["start"], w["end"]) for w in row["words"]], expected[row["name"]]) for row in rows]
    )
    near = np.mean(np.abs(errors) < 0.0501)
    print(f"{near:.1%} of {errors.size} boundaries in {len(rows)} sentences; median errors {np.median(errors, 0)}")
    assert near >= 0.9


def test_ten_minutes_align_in_bounded_memory(tmp_path):
    texts, clips = zip(*talk(RECORDINGS, 12)[:100], strict=True)
    edges = np.cumsum([0, *map(len, clips)]) / RATE
    assert edges[-1] > 600
    soundfile.write(tmp_path / "long.wav", np.concatenate(clips), RATE)
    (tmp_path / "long.txt").write_text("\n".join(texts))
    with subprocess.Popen([*COMMAND_LINE, "align", tmp_path / "long.wav"], stdout=subprocess.PIPE) as process:
        row = json.load(process.stdout)
        peak_kb = os.wait4(process.pid, 0)[2].ru_maxrss
    firsts = np.cumsum([0, *(len(text.split()) for text in texts)])[:-1]
    starts = np.array([row["words"][first]["start"] for first in firsts])
    print(f"{edges[-1]:.0f} s in {peak_kb >> 10} MB")
    assert np.mean((starts > edges[:-1] - 0.1) & (starts < edges[:-1] + 1.2)) > 0.97 and len(row["words"]) == sum(
        len(t.split()) for t in texts
    )


def test_the_right_order_is_among_the_five_best_when_the_first_is_wrong():
    listener, found = Recognizer.from_config(RECORDINGS / "orders.yaml", nbest=5), []
    for slots, pcm in noisy_orders(RECORDINGS, 6):
        results = [event.alternatives for event in hear(listener, pcm)]
        best = max(results, key=lambda options: len(options[0].text) if options else 0, default=())
        if not best or best[0].slots != slots:
            found.append(slots in [one.slots for one in best])
    print(f"{sum(found)} of {len(found)}")
    assert len(found) >= 4 and np.mean(found) >= 0.5

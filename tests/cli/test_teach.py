import subprocess

import numpy as np
import pytest
import soundfile
import yaml

from edge_asr import AudioError, UsageError
from edge_asr.compiler.lexicon import Lexicon
from edge_asr.config.file import parse_config
from edge_asr.config.tree import Text
from edge_asr.teaching.pronunciations import misfits
from edge_asr.teaching.takes import Take
from edge_asr.teaching.teacher import Teacher
from edge_asr.toolkit.acoustics import Acoustics
from edge_asr.toolkit.alignment import align
from edge_asr.toolkit.staged_graph import bundle_of
from training.phones import phone_ids

from ..audio.virtual import NAME, needs_alsa
from ..support import COMMAND_LINE, RATE, ROOT, gist, hear, model, recognizer, scene

# The clips say "computer" and "kitchen", which nobody would guess from these spellings.
NAMES = "intents: {off: 'turn off the {thing}', on: 'turn on the {thing} light'}\nlists: {thing: [Xolbraith, Vuzzag]}\n"


def teacher(word, *parts, config=NAMES):
    made = Teacher(parse_config(config.encode(), "a.yaml", ROOT), word)
    made.hear(scene(0.5, *parts, 0.5), "a.wav")
    return made


def understands_with(entry):
    return gist(hear(recognizer(NAMES + entry), scene(0.5, "computer_off", 1))) == [
        ("command", "off", {"thing": "Xolbraith"})
    ]


def teach(folder, *arguments, **options):
    (folder / "a.yaml").write_text(NAMES)
    command = [*COMMAND_LINE, "teach", "-c", "a.yaml", "Xolbraith", *arguments]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def test_what_it_prints_can_be_pasted_and_a_stray_sound_is_left_out(tmp_path):
    soundfile.write(tmp_path / "a.wav", scene(0.3, "computer", 0.8, "yes", 0.8, "computer", 0.3), RATE)
    soundfile.write(tmp_path / "quiet.wav", scene(1), RATE)
    entry, notes = teach(tmp_path, "a.wav", "quiet.wav").communicate()
    assert understands_with(entry) and not understands_with("")
    assert notes.count("was left out") == 1 and "quiet.wav has no speech" in notes


@needs_alsa
def test_it_listens_to_the_microphone(tmp_path, microphone):
    with teach(tmp_path, "--device", NAME, "--times", "2", env=microphone.environment) as process:
        assert "say 'Xolbraith' 2 times" in process.stderr.readline()
        microphone.play(scene(1, "computer", 1.2, "computer", 0.3))
        entry, notes = process.communicate(timeout=60)
    assert "heard 2 of 2" in notes and understands_with(entry)
    assert list(yaml.safe_load(entry)["pronunciations"]) == ["xolbraith"]


def test_a_word_in_a_sentence_is_found_and_one_that_sounds_the_same_is_named():
    taught = teacher("厨房", "light_on", config=NAMES.replace("Vuzzag", "厨房, kitchen"))
    (take,), (phones,) = taught.takes, taught.lesson().pronunciations
    assert (take.before[0], take.after[0]) == phone_ids("T L")
    assert phones.startswith("K ") and 4 <= len(phones.split()) <= 6
    assert taught.sounding_like("K IH CH AH N") == ["kitchen"]


def test_a_known_pronunciation_that_fits_stays():
    taught = teacher("computer", "computer", 1, "computer")
    assert taught.known[0] in taught.lesson().pronunciations


def test_takes_that_cannot_teach_are_refused():
    for parts, message in [((1,), "no speech"), (("computer", 1, "yes"), "no pronunciation fits")]:
        with pytest.raises(AudioError, match=message):
            teacher("Vuzzag", *parts).lesson()
    with pytest.raises(AudioError, match="over 20"):
        teacher("Vuzzag", *["stop", 0.8] * 21)
    with pytest.raises(UsageError, match="one word"):
        teacher("two words")


@pytest.mark.parametrize("phones", ["K AH M P Y UW T ER", "K AA M T ER", "S K AH M P L Y UW N T ER Z"])
def test_a_misfit_is_what_the_compilers_graph_gives(phones):
    costs = Acoustics(bundle_of(model())).costs(scene("computer"))
    costs[:, :2] = 30000  # Neither may then begin or end with a pause, in which they differ.
    lexicon = Lexicon(model(), {Text("word", ""): [Text(phones, "")]})
    (found,) = misfits(model(), Take("", costs, ()), np.array([phone_ids(phones)]))
    assert found == pytest.approx(align(costs, "word", lexicon, "").found.cost, abs=0.5)

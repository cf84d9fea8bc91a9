"""What read speech lacks, from a synthesised voice: digits, tens and teens, letters, and words such as "on" and "off".

The sentences and wake phrases that the project is measured on stay out, and so do the voices of `make accuracy`.
"""

from pathlib import Path

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

from edge_asr.model.frontend import RATE

from .corpora import DIGITS
from .noises import pick

VOICE = "en/en_GB/cori/high/en_GB-cori-high"
ACCENTS = ("en", "en-us")  # Of the sounds that it is asked to make.
CLIPS = 1400
STEMS = ("thir", "four", "fif", "six", "seven", "eigh", "nine")
NUMBERS = (*(f"{stem}teen" for stem in STEMS), *(f"{stem}ty".replace("fourty", "forty") for stem in STEMS), "twenty")
# Mostly with a nasal first, which hides the N of a teen.
COUNTED = (
    "", "", "", "metres", "miles", "more", "million", "missing", "men", "months", "minus one", "nights", "names",
    "nine", "pounds", "days", "hours", "seats", "and a half", "in all", "at most",
)  # fmt: skip
LEADS = ("", "", "about", "another", "only", "we need", "ask for", "it was")
VERBS = ("", "", "hold", "take it", "put them", "move", "come", "keep it", "back", "further")
PARTICLES = ("on", "off", "up", "down", "in", "out")


def _text(rng: np.random.Generator) -> str:
    kind = rng.random()
    if kind < 0.6:
        return f"{pick(rng, LEADS)} {pick(rng, NUMBERS)} {pick(rng, COUNTED)}"
    if kind < 0.9:
        signs = (*DIGITS, "oh") if kind < 0.7 else "BCDEFGHJKLMNOPQRSTUVWXY"
        return ", ".join(pick(rng, signs) for _ in range(rng.integers(1, 4)))
    return f"{pick(rng, VERBS)} {pick(rng, PARTICLES)}"


def synthesise(corpora: Path, seed: int) -> None:
    folder = corpora / "synthesised" / Path(VOICE).name
    folder.mkdir(parents=True, exist_ok=True)
    network, config = (hf_hub_download("rhasspy/piper-voices", VOICE + end) for end in (".onnx", ".onnx.json"))
    voice = PiperVoice.load(network, config)
    for number in (number for number in range(CLIPS) if not (folder / f"{number}.txt").exists()):
        rng = np.random.default_rng([seed, number])
        text, manner = _text(rng).strip(), SynthesisConfig(length_scale=rng.uniform(0.85, 1.25))
        voice.config.espeak_voice = pick(rng, ACCENTS)
        audio = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(f"{text}.", manner)])
        deeper = soxr.resample(audio, voice.config.sample_rate * rng.uniform(0.72, 1.05), RATE)
        soundfile.write(folder / f"{number}.flac", np.pad(0.5 * deeper, RATE // 5), RATE)
        (folder / f"{number}.txt").write_text(text)

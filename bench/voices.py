"""Synthesised voices that the model was not trained on."""

import json
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from piper import PiperConfig, PiperVoice, SynthesisConfig

from edge_asr.model.frontend import RATE

FLITE, PIPER = ("awb", "rms", "slt"), ("john", "ljspeech")


@cache
def _piper(voice: str) -> Any:
    name = f"en/en_US/{voice}/medium/en_US-{voice}-medium"
    model, config = (hf_hub_download("rhasspy/piper-voices", name + end) for end in (".onnx", ".onnx.json"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_cpu_mem_arena = 1, False  # The arena grows by gigabytes.
    session = onnxruntime.InferenceSession(model, options)
    return PiperVoice(session, PiperConfig.from_dict(json.loads(Path(config).read_bytes())))


def spoken(voice: str, text: str, tempo: float = 1, pitch: float = 1) -> NDArray[np.float64]:
    """The same each time. Above 1, it is slower and higher."""
    if voice in PIPER:
        chunks = _piper(voice).synthesize(text, SynthesisConfig(length_scale=tempo, noise_scale=0, noise_w_scale=0))
        audio, rate = np.concatenate([chunk.audio_float_array for chunk in chunks]), _piper(voice).config.sample_rate
    else:
        with tempfile.NamedTemporaryFile(suffix=".wav") as file:
            stretch, text = f"duration_stretch={tempo}", text.replace("latte", "lattay")  # Or it says "lat".
            subprocess.run(["flite", "-voice", voice, "--setf", stretch, "-t", text, "-o", file.name], check=True)
            audio, rate = soundfile.read(file.name)
    return np.asarray(0.5 * soxr.resample(audio, rate * pitch, RATE), float)


def kept(voice: str, sentence: str, tempo: float, folder: Path) -> NDArray[np.float64]:
    """Each clip is synthesised once, and kept in `folder`."""
    if not (path := folder / f"{voice}-{tempo}-{sentence}.flac").exists():
        folder.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, spoken(voice, f"{sentence}.", tempo), RATE)
    return np.asarray(soundfile.read(path)[0])

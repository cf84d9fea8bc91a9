import io
import os
import struct
import subprocess

import numpy as np
import pytest
import soundfile
import soxr

from edge_asr import AudioError
from edge_asr.audio.file import read_file
from edge_asr.audio.pipe import read_pipe

from ..support import LIGHT_ON, RATE, WOKEN, gist, hear, needs_tools, scene
from .virtual import NAME, needs_alsa

PCM = scene(0.5, "computer", "light_on", 0.5)


def wav(samples, rate=RATE, **options):
    soundfile.write(file := io.BytesIO(), samples, rate, **{"format": "WAV", **options})
    return file.getvalue()


def piped(content):
    return np.concatenate(list(read_pipe(io.BufferedReader(io.BytesIO(content)), "the pipe")))


@pytest.mark.parametrize(
    ("name", "rate", "subtype", "gains"),
    [
        ("a.wav", 8000, "PCM_16", [1]), ("a.wav", 11025, "PCM_U8", [1]), ("a.wav", 44100, "PCM_24", [0, 1]),
        ("a.wav", 96000, "FLOAT", [1, -1]), ("a.flac", 48000, "PCM_16", [1, 1]), ("a.ogg", 22050, "VORBIS", [1]),
        ("a.wav", 88200, "PCM_32", [-1, 1]), ("a.mp3", 32000, "MPEG_LAYER_III", [1]),
    ],
)  # fmt: skip
def test_every_format_gives_the_same_command(home, tmp_path, name, rate, subtype, gains):
    soundfile.write(tmp_path / name, np.outer(soxr.resample(PCM / 32768, RATE, rate), gains), rate, subtype)
    pcm = np.concatenate(list(read_file(tmp_path / name)))
    assert len(pcm) == pytest.approx(len(PCM), rel=0.03) and gist(hear(home, pcm)) == [WOKEN, LIGHT_ON]
    if name.endswith(".wav"):
        assert gist(hear(home, piped((tmp_path / name).read_bytes()))) == [WOKEN, LIGHT_ON]


def test_the_engines_own_format_passes_untouched(tmp_path):
    pcm = np.arange(-32768, 32768, dtype=np.int16)
    (tmp_path / "a.wav").write_bytes(wav(pcm))
    assert np.array_equal(np.concatenate(list(read_file(tmp_path / "a.wav"))), pcm)
    for content in (pcm.tobytes() + b"\0", wav(pcm) + b"LIST\4\0\0\0INFO", wav(pcm, format="WAVEX")):
        assert np.array_equal(piped(content), pcm)


@pytest.mark.parametrize("length", [0, 0x7FFFF000, 0x80000000, 0xFFFFFFFF])
def test_a_piped_wav_needs_no_length(length):
    content = wav(PCM)
    assert np.array_equal(piped(content[:40] + struct.pack("<I", length) + content[44:]), PCM)


def test_samples_that_are_no_numbers_become_silence():
    assert piped(wav(np.array([np.nan, np.inf, -9, 0.5]), subtype="FLOAT")).tolist() == [0, 32767, -32768, 16384]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (wav(PCM)[:30], "incomplete"),
        (wav(PCM, format="FLAC"), "compressed"),
        (wav(PCM, subtype="IMA_ADPCM"), "plain PCM"),
        (wav(PCM, 10), "samples a second"),
    ],
    ids=["cut", "flac", "adpcm", "rate"],
)
def test_a_pipe_that_cannot_be_read_says_why(content, message):
    with pytest.raises(AudioError, match=message):
        piped(content)


@needs_tools("sox", "ffmpeg")
@pytest.mark.parametrize(
    "command",
    [
        "sox -t raw -r 16000 -e signed -b 16 -c 1 - -t wav -r 44100 -b 24 -c 2 -",
        "ffmpeg -v error -f s16le -ar 16000 -i - -ar 48000 -c:a pcm_f32le -f wav -",
    ],
)
def test_real_programs_pipes_give_the_same_command(home, command):
    content = subprocess.run(command.split(), input=PCM.tobytes(), capture_output=True, check=True).stdout
    assert gist(hear(home, piped(content))) == [WOKEN, LIGHT_ON]


@needs_alsa
@needs_tools("arecord")
def test_arecords_pipe_gives_the_same_command(home, microphone):
    microphone.play(PCM)
    command = ["arecord", "-q", "-D", NAME, "-f", "S16_LE", "-r", "48000", "-c", "2"]
    with subprocess.Popen(command, env=os.environ | microphone.environment, stdout=subprocess.PIPE) as recorder:
        content = recorder.stdout.read(12 * (len(PCM) + RATE))
        recorder.kill()
    assert gist(hear(home, piped(content))) == [WOKEN, LIGHT_ON]


@pytest.mark.parametrize("content", [b"", wav(PCM[:0])], ids=["no bytes", "no samples"])
def test_an_empty_file_gives_no_event(home, tmp_path, content):
    (tmp_path / "a.wav").write_bytes(content)
    assert home.hear_file(tmp_path / "a.wav") == hear(home, piped(content)) == []

import ctypes
import subprocess
from contextlib import closing

import numpy as np
import pytest
import soxr

from edge_asr.audio.convert import Converter
from edge_asr.audio.file import read_file
from edge_asr.binding.capture import Inlet, Resampler, energy, mixed, one_channel
from edge_asr.binding.core import ffi

from ..support import RATE, needs_tools, scene


def resampled(samples, rate, sizes=(1 << 20,)):
    resampler, parts = Resampler(rate), np.split(samples.round().astype(np.int16), np.cumsum(sizes))
    return np.frombuffer(b"".join(resampler.convert(part.tobytes()) for part in parts), np.int16)


def decibels(samples):
    return 10 * np.log10(np.mean(np.square(samples, dtype=float)) + 1e-9)


@pytest.mark.parametrize("rate", [8000, 11025, 16000, 22050, 44100, 48000, 192000])
def test_a_microphone_is_resampled_as_soxr_would_however_it_is_cut(rate):
    random, times = np.random.default_rng(rate), np.arange(rate // 2) / rate
    chord = sum(3000 * np.sin(2 * np.pi * hertz * times) for hertz in random.uniform(50, 0.43 * min(rate, RATE), 8))
    whole = resampled(chord, rate)
    assert np.array_equal(whole, resampled(chord, rate, random.integers(0, 300, 40)))
    assert RATE // 2 - 70 < len(whole) <= RATE // 2
    assert decibels((whole - soxr.resample(chord, rate, RATE)[: len(whole)])[200:-200]) < decibels(whole) - 55


@pytest.mark.parametrize(("rate", "new_rate"), [(16000, 44100), (22050, 48000), (48000, 44100), (44100, 44100)])
def test_a_sound_is_mixed_and_resampled_for_a_speaker_to_its_end(rate, new_rate):
    times = np.arange(rate // 4) / rate
    stereo = np.float32([0.8 * np.sin(2 * np.pi * hertz * times) for hertz in (440, 0.4 * min(rate, new_rate))]).T
    resampler, expected = Resampler(rate, new_rate), soxr.resample(stereo.mean(axis=1) * 32767 / 2, rate, new_rate)
    played = np.frombuffer(resampler.convert(mixed(stereo.ravel().data, 2, 0.5)) + resampler.finish(), np.int16)
    assert abs(len(played) - len(expected)) <= 1
    assert decibels(played[200:10000] - expected[200:10000]) < decibels(expected) - 55


def test_a_sound_of_floats_that_are_too_large_or_no_numbers_does_not_wrap():
    assert np.frombuffer(mixed(np.float32([3, -np.inf, np.nan]).data, 1, 1), np.int16).tolist() == [32767, -32767, 0]


@pytest.mark.parametrize("hertz", [8600, 12000, 21000])
def test_sound_above_the_band_does_not_fold_into_it(hertz):
    tone = 30000 * np.sin(2 * np.pi * hertz * np.arange(24000) / 48000)
    assert decibels(resampled(tone, 48000)[200:]) < decibels(tone) - 60


def test_the_loudest_samples_are_measured_and_clipped_without_wrapping():
    square = np.repeat(np.tile(np.int16([-32768, 32767]), 10), 101)
    assert energy(square.tobytes()) == (square.astype(int) ** 2).sum()
    assert one_channel(np.stack([square * 0, square], 1).tobytes(), 2, 1) == (square.tobytes(), 19 * 65535)
    assert np.count_nonzero(np.diff(resampled(square, 48000) > 0)) == 19


@pytest.mark.parametrize("block", [1280, 16384])
def test_a_channel_that_dies_after_loud_sound_is_left_within_two_seconds(block):
    hiss = np.random.default_rng(0).normal(0, 1, (16384 * 4, 2)).astype(np.float32)
    converter = Converter("a test", RATE, 2, None)
    for _ in range(30):
        converter.convert(hiss * np.float32([0.2, 0.001]))
    after = hiss * np.float32([0, 0.001])
    heard = np.concatenate([converter.convert(after[at : at + block]) for at in range(0, len(after), block)])
    assert np.flatnonzero(heard)[0] < 2 * RATE and heard[2 * RATE :].std() > 20


@needs_tools("ffmpeg")
@pytest.mark.parametrize("tag", [["-id3v2_version", "0"], ["-metadata", "title=" + "long " * 300]])
def test_an_mp3_that_was_written_to_a_pipe_is_read_to_its_end(tmp_path, capfd, tag):
    pcm = np.concatenate([scene("light_on", "latte"), np.zeros(2 * RATE, np.int16)])[3000:]
    command = ["ffmpeg", "-v", "0", "-f", "s16le", "-ar", "16000", "-i", "-", "-f", "mp3", "-q:a", "0", *tag, "-"]
    (tmp_path / "a.mp3").write_bytes(subprocess.check_output(command, input=pcm.tobytes()))
    assert 0 <= sum(map(len, read_file(tmp_path / "a.mp3"))) - len(pcm) < 2400 and capfd.readouterr().err == ""


def delivered(inlet, pcm, overflow_at=None):
    """What comes out as PortAudio's thread puts in blocks of 80 ms."""
    pointer, size = ctypes.c_void_p, ctypes.c_ulong
    callback, found = ctypes.CFUNCTYPE(ctypes.c_int, pointer, pointer, size, pointer, size, pointer)(inlet.callback), []
    user = int(ffi.cast("uintptr_t", inlet.user_data))
    for number, block in enumerate(pcm.astype(np.int16).reshape(-1, 1280)):
        assert callback(block.ctypes.data, None, len(block), None, 2 * (number == overflow_at), user) == 0
        found += iter(lambda: inlet.take(0), None)
    return found


@pytest.mark.parametrize(("offset", "hum"), [(0, 0), (8000, 0), (0, 2000)])
def test_quiet_audio_gathers_and_speech_comes_at_once_over_an_offset_or_a_hum(offset, hum):
    pcm = scene(47 * 0.08, "computer", 2)[: 70 * 1280] // 4
    pcm = (pcm + offset + hum * np.sin(2 * np.pi * 50 * np.arange(len(pcm)) / RATE)).astype(np.int16)
    with closing(Inlet(1)) as inlet:
        taken = delivered(inlet, pcm)
    sizes = [len(one.frames) // 2560 for one in taken]
    assert sizes[:31] == [1] * 30 + [12] and sizes[31] < 9 and set(sizes[32:]) == {1}
    assert b"".join(one.frames for one in taken) == pcm.tobytes()


def test_a_gap_keeps_its_place_in_quiet_audio_and_a_button_ends_the_gathering():
    with closing(Inlet(1)) as inlet:
        taken = delivered(inlet, scene(70 * 0.08)[: 70 * 1280], overflow_at=35)
        assert [(len(one.frames) // 2560, one.after_gap) for one in taken[30:32]] == [(5, False), (1, True)]
        inlet.hurry()
        assert [len(one.frames) // 2560 for one in delivered(inlet, scene(0.16))] == [6, 1]

"""The features that an HTK model takes: from audio as HCopy makes them, or from a file with what it lacks added."""

import math
from pathlib import Path

import numpy as np
import soundfile
from numpy.lib.stride_tricks import sliding_window_view

from ...errors import AudioError, FormatError, UsageError
from ...formats.htk import SECOND, Configuration, ParameterKind, Parameters
from ...graphs.packed import Array
from ..features import LONGEST_SECONDS, deltas

BLOCK_FRAMES = 2048
LOG_ZERO = -1e10
WINDOWS = {"D": "DELTAWINDOW", "A": "ACCWINDOW", "T": "THIRDWINDOW"}
NOT_APPLIED = ("MATTRANFN", "CMEANDIR", "VARSCALEDIR", "VARSCALEFN", "VQTABLE")
NEUTRAL_FLAGS = ("V1COMPAT", "SIMPLEDIFFS", "HIGHDIFF", "DOUBLEFFT", "NATURALREADORDER")


def check_settings(config: Configuration) -> None:
    """Those that would change the features, and are not applied here, must not pass in silence."""
    used = [*filter(config.text, NOT_APPLIED), *filter(config.flag, NEUTRAL_FLAGS)]
    for key in used + ["WARPFREQ"] * (config.number("WARPFREQ", 1, 0, 10) != 1):
        raise config.fault(key, f"{key} is not applied here; let HCopy make the features, and leave this line out")


def _mel(hertz: Array | float) -> Array:
    return np.asarray(1127 * np.log1p(np.divide(hertz, 700)))


def _filters(config: Configuration, size: int, period: int) -> Array:
    """A column for each channel. HTK's edges fall on whole bins, and its sample period on whole units."""
    low, high = (config.number(key, -1, -math.inf, SECOND / period / 2) for key in ("LOFREQ", "HIFREQ"))
    spacing, bins = SECOND / period / size, np.arange(size // 2 + 1)
    first = max(int(low / spacing + 1.5), 1) if low >= 0 else 1
    end = min(int(high / spacing + 0.5), size // 2) if high >= 0 else size // 2
    if first >= end:
        raise config.fault("LOFREQ", "no frequency lies between LOFREQ and HIFREQ")
    n_channels = int(config.number("NUMCHANS", 20, 2, 1000))
    centres = np.linspace(_mel(max(low, 0)), _mel(high if high >= 0 else spacing * size / 2), n_channels + 2)
    distances = np.abs(_mel(bins * spacing)[:, None] - centres[1:-1]) / (centres[1] - centres[0])
    return np.asarray((1 - distances).clip(0) * ((bins >= first) & (bins < end))[:, None])


def _statics(frames: Array, kind: ParameterKind, config: Configuration, period: int) -> Array:
    raw = frames - frames.mean(1, keepdims=True) * config.flag("ZMEANSOURCE")
    shaped = raw - config.number("PREEMCOEF", 0.97, 0, 1) * np.hstack([raw[:, :1], raw[:, :-1]])
    if config.flag("USEHAMMING", True):
        shaped *= np.hamming(frames.shape[1])
    size = 1 << (frames.shape[1] - 1).bit_length()
    spectra = np.abs(np.fft.rfft(shaped, size)) ** (2 if config.flag("USEPOWER") else 1)
    values = spectra @ _filters(config, size, period)
    if kind.base != "MELSPEC":
        values = np.log(values.clip(1))
    if kind.base == "MFCC":
        n_channels, lifter = values.shape[1], int(config.number("CEPLIFTER", 22, 0, 1000))
        orders = np.array([*range(1, int(config.number("NUMCEPS", 12, 1, n_channels)) + 1), *[0] * ("0" in kind)])
        cosines = np.cos(np.outer(np.arange(n_channels) + 0.5, orders) * math.pi / n_channels)
        weights = 1 + lifter / 2 * np.sin(orders * math.pi / max(lifter, 1))
        values = values @ cosines * math.sqrt(2 / n_channels) * weights * config.number("CEPSCALE", 1, 0, 1e6)
    energy = np.square(raw if config.flag("RAWENERGY", True) else shaped).sum(1, keepdims=True)
    return np.hstack([values, *[np.log(energy, out=np.full_like(energy, LOG_ZERO), where=energy > 0)] * ("E" in kind)])


def _samples(path: Path) -> tuple[Array, int]:
    """At the file's own rate, and on the scale of 16 bits."""
    try:
        with path.open("rb") as file, soundfile.SoundFile(file) as sound:
            rate = sound.samplerate
            samples = sound.read(min(sound.frames, LONGEST_SECONDS * rate + 1), "float32", True)
    except OSError as error:
        raise AudioError(f"cannot read {path}: {error.strerror}") from None
    except soundfile.LibsndfileError:
        raise AudioError(f"{path} is neither audio nor a whole HTK parameter file") from None
    if len(samples) > LONGEST_SECONDS * rate or not 1000 <= rate <= 400_000:
        raise AudioError(f"{path} is longer than an hour, or has no usable rate; cut it into parts, or convert it")
    return 32768 * np.nan_to_num(samples).clip(-1, 1).mean(1), rate


def of_audio(path: Path, wanted: ParameterKind, config: Configuration) -> Parameters:
    """The static features alone."""
    samples, rate = _samples(path)
    if not config.name:
        raise UsageError(f"{path} is audio; give the configuration with which HCopy made the features, as --htk-config")
    if wanted.base not in ("MFCC", "FBANK", "MELSPEC") or ("0" in wanted and wanted.base != "MFCC"):
        raise UsageError(f"{wanted} is not made from audio here; let HCopy make it from {path}")
    kind, period = ParameterKind(wanted.base, wanted.qualifiers & set("0E")), SECOND / rate
    step = config.number("TARGETRATE", 0, 2 * period, SECOND)
    size, hop = int(config.number("WINDOWSIZE", 256_000, 8 * period, SECOND) / period), int(step / period)
    frames = sliding_window_view(samples, size)[::hop] if len(samples) >= size else np.zeros((0, size))
    blocks = (frames[first : first + BLOCK_FRAMES].astype(float) for first in range(0, len(frames) or 1, BLOCK_FRAMES))
    values = np.vstack([_statics(block, kind, config, int(period)) for block in blocks])
    if "E" in kind and config.flag("ENORMALISE", True):
        below = values[:, -1].max(initial=LOG_ZERO) - values[:, -1]
        floor = config.number("SILFLOOR", 50, 0, 1000) * math.log(10) / 10
        values[:, -1] = 1 - np.minimum(below, floor) * config.number("ESCALE", 0.1, 0, 1000)
    return Parameters(values.astype(np.float32), kind, step / SECOND)


def converted(found: Parameters, wanted: ParameterKind, config: Configuration, name: str) -> Array:
    """As HTK's tools do on reading: differences are added, means taken off, and what is not wanted is dropped."""
    if not (kind := found.kind) or kind == wanted:
        return found.matrix
    n_parts, extras = 1 + sum(order in kind for order in WINDOWS), [extra for extra in "0E" if extra in kind]
    width, spare = divmod(found.matrix.shape[1], n_parts)
    lacking = any(extra in wanted and extra not in kind for extra in "0E") or ("Z" in kind and "Z" not in wanted)
    if kind.base != wanted.base or lacking or "N" in kind or spare or width <= len(extras):
        raise FormatError(f"{name} holds {kind}, from which the models' {wanted} cannot be made")
    kept = [True] * (width - len(extras)) + [extra in wanted for extra in extras]
    parts = [part[:, kept].astype(np.float32) for part in np.hsplit(found.matrix, n_parts)]
    orders = [key for order, key in WINDOWS.items() if order in wanted]
    for key in orders[n_parts - 1 :]:
        parts.append(deltas(parts[-1], int(config.number(key, 2, 1, 100))))
    if "Z" in wanted and "Z" not in kind and len(found.matrix):
        cepstra = parts[0][:, : sum(kept) - ("E" in wanted)]
        cepstra -= cepstra.mean(0)
    parts[0] = parts[0][:, : sum(kept) - ("N" in wanted)]
    return np.hstack(parts[: 1 + len(orders)])

"""The first alignments, from PocketSphinx, for when there is no model yet."""

import re
from functools import cache

import numpy as np
from numpy.typing import NDArray
from pocketsphinx import Decoder

from edge_asr.model.phones import SILENCE

from .phones import PHONE_IDS
from .speech import FRAME, GUESSED, UNLABELLED, Labels, Word

# Enough to hold the place of a word outside the dictionary. Its frames stay unlabelled.
ROUGH_SOUNDS = {
    "ch": "CH", "sh": "SH", "th": "TH", "ph": "F", "ng": "NG", "ck": "K", "ee": "IY", "ea": "IY", "oo": "UW",
    "ou": "AW", "ai": "EY", "ay": "EY", "er": "ER", "gh": "", "qu": "K W", "a": "AE", "c": "K", "e": "EH",
    "h": "HH", "i": "IH", "j": "JH", "o": "AA", "q": "K", "u": "AH", "x": "K S", "y": "IY",
    **{c: c.upper() for c in "bdfgklmnprstvwz"},
}  # fmt: skip


@cache
def _decoder() -> Decoder:
    return Decoder(lm=None, loglevel="FATAL", bestpath=False, topn=2, ds=2)


def _known_form(decoder: Decoder, word: str) -> str:
    if decoder.lookup_word(word):
        return word
    if not decoder.lookup_word(word + GUESSED):
        letters = re.sub(r"(.)\1(?<![eo])|(?<=...)e$", r"\1", word)
        sounds = " ".join(ROUGH_SOUNDS[piece] for piece in re.findall("|".join(ROUGH_SOUNDS), letters))
        decoder.add_word(word + GUESSED, " ".join(sounds.split()) or "AH", update=False)
    return word + GUESSED


def _labels(decoder: Decoder, frames: int) -> tuple[Labels, list[Word]]:
    words, phones = [], []
    for word in decoder.get_alignment():
        if word.name[0].isalpha():
            words.append(Word(word.name.split("(")[0], word.start, word.start + word.duration))
        phones += [(PHONE_IDS.get(phone.name, SILENCE), [(s.start, s.duration) for s in phone]) for phone in word]
    ids = [SILENCE, *(phone for phone, _ in phones), SILENCE]
    labels = np.zeros((frames, 4), np.int8)
    for place, (phone, states) in enumerate(phones):
        for state, (start, duration) in enumerate(states if phone != SILENCE else ()):
            labels[start : start + duration] = *ids[place : place + 3], state
    for word in words:
        if word.text.endswith(GUESSED):
            labels[word.start : word.end, 3] = UNLABELLED
    return labels, words


def _decode(decoder: Decoder, pcm: NDArray[np.int16]) -> None:
    decoder.start_utt()
    decoder.process_raw(pcm.tobytes(), full_utt=True)
    decoder.end_utt()


def sphinx_align(pcm: NDArray[np.int16], texts: list[str]) -> tuple[Labels, list[Word]] | None:
    decoder = _decoder()
    try:
        decoder.set_align_text(" ".join(_known_form(decoder, text) for text in texts))
        _decode(decoder, pcm)
        decoder.set_alignment()
        _decode(decoder, pcm)
        return _labels(decoder, len(pcm) // FRAME)
    except (RuntimeError, TypeError):  # The text does not fit the audio, and the decoder is left mid-utterance.
        _decoder.cache_clear()
        return None

"""Align transcripts to phone states with PocketSphinx, one shard at a time."""

import re
from multiprocessing import Pool
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pocketsphinx import Decoder

from edge_asr.model.phones import PHONE_IDS, SILENCE

from .corpora import READERS, Utterance, read_audio, utterances
from .speech import FRAME, UNLABELLED, Aligned, Word, load, save

SHARD = 250
# Enough to hold the place of a word outside the dictionary. Its frames stay unlabelled.
ROUGH_SOUNDS = {
    "ch": "CH", "sh": "SH", "th": "TH", "ph": "F", "ng": "NG", "ck": "K", "ee": "IY", "ea": "IY", "oo": "UW",
    "ou": "AW", "ai": "EY", "ay": "EY", "er": "ER", "gh": "", "qu": "K W", "a": "AE", "c": "K", "e": "EH",
    "h": "HH", "i": "IH", "j": "JH", "o": "AA", "q": "K", "u": "AH", "x": "K S", "y": "IY",
    **{c: c.upper() for c in "bdfgklmnprstvwz"},
}  # fmt: skip
GUESSED = "_"


def _new_decoder() -> Decoder:
    return Decoder(lm=None, loglevel="FATAL", bestpath=False, topn=2, ds=2)


def _known_form(decoder: Decoder, word: str) -> str:
    if decoder.lookup_word(word):
        return word
    if not decoder.lookup_word(word + GUESSED):
        letters = re.sub(r"(.)\1(?<![eo])|(?<=...)e$", r"\1", word)
        sounds = " ".join(ROUGH_SOUNDS[piece] for piece in re.findall("|".join(ROUGH_SOUNDS), letters))
        decoder.add_word(word + GUESSED, " ".join(sounds.split()) or "AH", update=False)
    return word + GUESSED


def _labels(decoder: Decoder, frames: int) -> tuple[NDArray[np.int8], list[Word]]:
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


def _align_shard(job: tuple[Path, str, list[Utterance]]) -> str:
    target, corpus, shard = job
    decoder, aligned = _new_decoder(), []
    for utterance in shard:
        words = re.findall(r"\w+(?:'\w+)*", utterance.text.lower().replace("\u2019", "'"))
        words = [_known_form(decoder, word) for word in words]
        if 3 * sum(word.endswith(GUESSED) for word in words) >= len(words):
            continue
        audio = read_audio(utterance.path)
        pcm = (audio * 30000 / max(np.abs(audio).max(), 1e-4)).astype(np.int16)
        try:
            decoder.set_align_text(" ".join(words))
            _decode(decoder, pcm)
            decoder.set_alignment()
            _decode(decoder, pcm)
            labels, found = _labels(decoder, len(pcm) // FRAME)
        except (RuntimeError, TypeError):  # The text does not fit the audio, and the decoder is left mid-utterance.
            decoder = _new_decoder()
            continue
        if len(found) == len(words):
            aligned.append(Aligned(corpus, utterance.speaker, pcm[: len(labels) * FRAME], labels, found))
    save(target, aligned)
    return f"{target.stem}: {len(aligned)} of {len(shard)} aligned"


def _decode(decoder: Decoder, pcm: NDArray[np.int16]) -> None:
    decoder.start_utt()
    decoder.process_raw(pcm.tobytes(), full_utt=True)
    decoder.end_utt()


def align(corpora: Path, work: Path) -> None:
    jobs = []
    for corpus in READERS:
        found = utterances(corpora, corpus)
        for start in range(0, len(found), SHARD):
            target = work / "aligned" / f"{corpus}-{start // SHARD:05}.pkl"
            if not target.exists():
                jobs.append((target, corpus, found[start : start + SHARD]))
    for shard in sorted(work.glob("transcribed/*.pkl")):
        if not (target := work / "aligned" / f"transcribed-{shard.name}").exists():
            jobs.append((target, "transcribed", load(shard)))
    with Pool() as pool:
        for report in pool.imap_unordered(_align_shard, jobs):
            print(report, flush=True)

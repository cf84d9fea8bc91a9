"""Align transcripts with a model of our own, which is several times quicker than PocketSphinx."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge_asr.compiler.lexicon import Lexicon
from edge_asr.errors import EdgeAsrError
from edge_asr.model.frontend import FRAMES_PER_STEP, STEP_SECONDS
from edge_asr.model.loaded import Model
from edge_asr.model.phones import SILENCE, STATES_PER_PHONE
from edge_asr.toolkit.acoustics import Acoustics
from edge_asr.toolkit.alignment import align
from edge_asr.toolkit.staged_graph import bundle_of

from .phones import PHONE_IDS
from .speech import FRAME, GUESSED, UNLABELLED, Labels, Word

SHORTEST_PAUSE = 4  # Frames. A shorter one goes to the phone before it.
# Beyond these, the transcript is not what was said, and the frames stay unlabelled.
WORST_FOR_EACH_PHONE = 8  # Nats behind free phones.
FEWEST_FRAMES_FOR_EACH_PHONE = 2
SHORTEST_UNWRITTEN_WORD = 10  # Frames of speech in a pause.


@cache
def _loaded(path: Path) -> tuple[Acoustics, Lexicon]:
    model = Model.load(path)
    return Acoustics(bundle_of(model)), Lexicon(model, {})


def _costs_by_frame(acoustics: Acoustics, pcm: NDArray[np.int16]) -> NDArray[np.int16]:
    """The network steps by three frames, so it runs from three starts. A step stands for its middle frame."""
    frames = len(pcm) // FRAME
    padded = np.pad(pcm, (FRAME, 2 * FRAME * FRAMES_PER_STEP), "reflect")
    runs = [
        acoustics.costs(padded[start * FRAME :])[: frames // FRAMES_PER_STEP + 1] for start in range(FRAMES_PER_STEP)
    ]
    return np.stack(runs, 1).reshape(-1, runs[0].shape[1])[:frames] // FRAMES_PER_STEP


def realign(model: Path, pcm: NDArray[np.int16], texts: list[str]) -> tuple[Labels, list[Word]] | None:
    acoustics, lexicon = _loaded(model)
    try:
        found = align(_costs_by_frame(acoustics, pcm), " ".join(texts), lexicon, "").found
    except EdgeAsrError:
        return None

    def frames(start: float | None, end: float | None) -> slice:
        return slice(round((start or 0) / STEP_SECONDS), round((end or 0) / STEP_SECONDS))

    spans = ((PHONE_IDS[phone.text], frames(phone.start, phone.end)) for phone in acoustics.segments(found, "phones"))
    phones = [(phone, span) for phone, span in spans if phone != SILENCE or span.stop - span.start >= SHORTEST_PAUSE]
    ids, labels = [SILENCE, *(phone for phone, _ in phones), SILENCE], np.zeros((len(found.steps), 4), np.int8)
    for place, (_, span) in enumerate(phones):
        labels[span.start :] = *ids[place : place + 3], STATES_PER_PHONE - 1
        labels[span, 3] = [acoustics.phone_states[step.column][1] for step in found.steps[span]]
    labels[labels[:, 1] == SILENCE] = 0
    words = []
    for word in found.words:
        span, known = frames(word.start, word.end), word.text in lexicon.model.dictionary
        words.append(Word(word.text + GUESSED * (not known), span.start, span.stop))
        n_phones = min(map(len, lexicon[word.text]))
        squeezed = span.stop - span.start < FEWEST_FRAMES_FOR_EACH_PHONE * n_phones
        if not known or squeezed or -(word.score or 0) > WORST_FOR_EACH_PHONE * n_phones:
            labels[span, 3] = UNLABELLED
    other_speech = 0.9 * lexicon.model.settings.costs.other_speech / FRAMES_PER_STEP
    for span in (span for phone, span in phones if phone == SILENCE):
        unwritten = np.array([step.acoustic_cost > other_speech for step in found.steps[span]])
        if unwritten.sum() >= SHORTEST_UNWRITTEN_WORD:
            labels[span, 3][unwritten] = UNLABELLED
    return labels, words

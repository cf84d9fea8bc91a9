"""The parts of the recipe that need no PyTorch."""

from itertools import groupby

from edge_asr.model.phones import SILENCE
from training.phones import PHONES
from training.realign import realign
from training.speech import FRAME, UNLABELLED, phone_starts

from ..support import MODEL_FOLDER, RATE, scene

PCM = scene(0.5, "light_on", 0.5)


def test_realigning_labels_every_frame_with_its_phone_and_neighbours():
    labels, words = realign(MODEL_FOLDER, PCM, ["turn", "on", "the", "kitchen", "light"])
    assert len(labels) == len(PCM) // FRAME and UNLABELLED not in labels
    assert abs(words[0].start * FRAME / RATE - 0.5) < 0.06
    light = labels[words[-1].start : words[-1].end]
    assert [PHONES[phone] for phone, _ in groupby(light[:, 1])] == ["L", "AY", "T"]
    left, phone, right, _ = labels[phone_starts(labels)].T
    assert phone[0] == phone[-1] == SILENCE
    assert list(left[1:-1]) == list(phone[:-2]) and list(right[1:-1]) == list(phone[2:])


def test_a_word_that_was_not_said_stays_unlabelled():
    labels, words = realign(MODEL_FOLDER, PCM, ["turn", "on", "the", "kitchen", "shoe"])
    assert [labels[word.start, 3] == UNLABELLED for word in words] == [False, False, False, False, True]
    assert (labels[words[-1].end + 5 : words[-1].end + 30, 3] == UNLABELLED).all()

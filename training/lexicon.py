"""The model's files about words: the common ones by rank, and the dictionary aligned letter by letter."""

import json
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge_asr.model import folder
from edge_asr.model.guesser import BITS, BOUNDARY, LETTERS, Guesser
from edge_asr.model.loaded import read_dictionary

from .corpora import utterances
from .phones import PHONE_IDS, PHONES
from .speech import load

ROUNDS = 6
RAREST_TOKEN = 5
N = len(PHONES)
Entry = tuple[str, tuple[int, ...]]


def _common_words(corpora: Path, work: Path, dictionary: Mapping[str, str]) -> list[str]:
    found = [*utterances(corpora, "LibriSpeech"), *utterances(corpora, "common_voice")]
    found += [utterance for shard in sorted(work.glob("transcribed/*.pkl")) for utterance in load(shard)]
    texts = {utterance.text.lower() for utterance in found}
    counts = Counter(word for text in texts for word in re.findall("[a-z']+", text) if word in dictionary)
    # Everyday words that these texts happen to lack are among Whisper's tokens, where a word begins with this sign.
    tokens = json.loads((work / "whisper/tokenizer.json").read_bytes())["model"]["vocab"]
    more = [token[1:] for token in tokens if re.fullmatch("\u0120[a-z]{4,}", token) and token[1:] in dictionary]
    return list(dict.fromkeys([*sorted(counts, key=lambda word: (-counts[word], word)), *more]))


def _best_tokens(
    letters: NDArray[np.int64], phones: NDArray[np.int64], costs: NDArray[np.float64]
) -> NDArray[np.int64]:
    """Viterbi for entries of one shape. A token is (letter * N + phone) * N + second phone, with 0 for none."""
    entries, padded = np.arange(len(letters)), np.pad(phones, ((0, 0), (2, 0)))
    sounds = np.stack([0 * padded[:, 1:], N * padded[:, 1:], N * padded[:, :-1] + padded[:, 1:]])  # By size and end.
    best, sizes = np.full((len(letters), phones.shape[1] + 3), np.inf), []
    best[:, 2] = 0
    for letter in letters.T:
        offers = np.stack([best[:, 2:], best[:, 1:-1], best[:, :-2]]) + costs[N * N * letter[:, None] + sounds]
        best[:, 2:] = offers.min(0)
        sizes.append(offers.argmin(0))
    ends, tokens = np.full(len(letters), phones.shape[1]), []
    for letter, size in zip(letters.T[::-1], sizes[::-1], strict=True):
        tokens.append(N * N * letter + sounds[size[entries, ends], entries, ends])
        ends = ends - size[entries, ends]
    return np.stack(tokens, 1)


def spellings(entries: list[Entry]) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
    """What a Guesser is made from."""
    shapes = defaultdict(list)
    for word, phones in entries:
        if len(phones) <= 2 * len(word):
            shapes[len(word), len(phones)].append(([LETTERS.index(letter) for letter in word], phones))
    groups = [tuple(map(np.array, zip(*group, strict=True))) for group in shapes.values()]
    # To begin with, entries with a phone for each letter say what a letter tends to sound like.
    counts = np.full(len(LETTERS) * N * N, 0.01)
    for spelt, said in (group for group in groups if group[0].shape == group[1].shape):
        np.add.at(counts, N * N * spelt + N * said, 1)
    singles = counts.reshape(-1, N, N)[:, :, 0] / counts.reshape(-1, N * N).sum(1, keepdims=True)
    chances = 0.01 * np.maximum(singles[:, :, None], singles[:, None]) + 1e-9
    chances[:, :, 0], chances[:, 0, 0] = singles, 0.1
    costs = -np.log(chances.ravel())
    for _ in range(ROUNDS):
        aligned = [_best_tokens(letters, phones, costs) for letters, phones in groups]
        counts = np.bincount(np.concatenate([tokens.ravel() for tokens in aligned]), minlength=len(costs))
        costs = -np.log((counts + 0.01) / counts.sum())
    kept = np.argsort(-counts, kind="stable")[: min((counts >= RAREST_TOKEN).sum(), (1 << BITS) - 1)]
    numbers = np.full(len(counts), -1)
    numbers[kept] = np.arange(1, len(kept) + 1)
    words = sorted([*word, BOUNDARY] for tokens in aligned for word in numbers[tokens].tolist() if -1 not in word)
    sounds = np.stack(np.unravel_index([0, *kept], (len(LETTERS), N, N)), 1)
    return np.concatenate(words).astype(np.uint16), sounds.astype(np.uint8)


def lexicon(corpora: Path, work: Path, model: Path) -> None:
    dictionary = read_dictionary(folder.model_file(model, folder.DICTIONARY))
    (model / folder.COMMON_WORDS).write_text("".join(f"{word}\n" for word in _common_words(corpora, work, dictionary)))
    entries = [(key.split("(")[0], tuple(map(PHONE_IDS.__getitem__, text.split()))) for key, text in dictionary.items()]
    entries = [entry for entry in entries if set(entry[0]) <= set(LETTERS)]
    tokens, sounds = spellings(entries)
    np.savez_compressed(model / folder.SPELLINGS, tokens=tokens, sounds=sounds)

    held_out = defaultdict(set)
    for word, phones in (entry for entry in entries if zlib.crc32(entry[0].encode()) % 25 == 0):
        held_out[word].add(phones)
    guesses = Guesser(*spellings([entry for entry in entries if entry[0] not in held_out])).guess(list(held_out))
    first, among = (np.mean([bool(held_out[w] & set(guesses[w][:n])) for w in held_out]) for n in (1, None))
    count = np.mean([len(found) for found in guesses.values()])
    print(
        f"{len(held_out)} held-out words: {first:.1%} right at the first guess, {among:.1%} among {count:.1f} guesses"
    )

"""The second look as integers, in the file that csrc/acoustic/encoder.h describes, and back again."""

import copy
import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from scipy.linalg import hadamard
from torch import Tensor, nn

from edge_asr.binding.bundle import SECOND_LOOK as FILE
from edge_asr.compiler.sections import TILE_COLUMNS, TILE_ROWS, integers, tiled, with_header
from edge_asr.model import folder
from edge_asr.model.weights import Weights

from .encoder import HEAD_WIDTH, Block, Encoder, Shape
from .export import MAX_WEIGHT, SCENES_AT_ONCE, Vector, as_numpy, best_step, score_bonus, seen_by_each
from .train import SECOND_LOOK

MAGIC, VERSION = b"\x89LOOK\r\n\x1a", 1
ONE = 1024
SCALE_UNIT = 127 / 2**41  # See `accumulate` in csrc/kernels/kernels.h.
FRAME_COLUMNS = 128
KEY_RMS = 0.6  # Keys are clipped at 7.8.
VALUE_STEP = 1 / 16
TO_LOG2 = np.log2(np.e) / HEAD_WIDTH**0.5
DAMPING = 0.02


def _fold_norm(norm: nn.LayerNorm, linear: nn.Linear) -> None:
    linear.bias += linear.weight @ norm.bias
    linear.weight *= norm.weight
    norm.reset_parameters()


def _balance(block: Block, asked: Tensor) -> None:
    """Attention is the same with the keys and values centred and scaled, if the queries and answers make up for it."""
    queries, keys, values = asked.flatten(0, 1).chunk(3, 1)
    even = (keys.std(0) / queries.square().mean(0).sqrt()).sqrt()
    head_rms = (keys.std(0) / even).view(-1, HEAD_WIDTH).square().mean(1).sqrt().repeat_interleave(HEAD_WIDTH)
    key_gain = KEY_RMS / (even * head_rms)
    value_gain = VALUE_STEP / torch.tensor([best_step(own, MAX_WEIGHT) for own in (values - values.mean(0)).T])
    gains = torch.cat([1 / key_gain, key_gain, value_gain])
    block.questions.bias -= torch.cat([0 * keys.mean(0), keys.mean(0), values.mean(0)])
    block.questions.bias *= gains
    block.questions.weight *= gains[:, None]
    block.answers.bias += block.answers.weight @ values.mean(0)
    block.answers.weight /= value_gain


def _turn(width: int) -> Vector:
    return np.kron(np.eye(width // 64), hadamard(64) / 8)


def _matrices(encoder: Encoder) -> Iterator[tuple[nn.Linear, Vector, Vector]]:
    """In the file's order, each with the matrices that turn its real outputs and inputs into the engine's."""
    width = encoder.places.shape[1]
    turn, same = _turn(width), np.eye(width)
    centred = turn @ (same - 1 / width)
    yield encoder.frames, same, np.eye(FRAME_COLUMNS, encoder.frames.in_features)
    yield encoder.steps, same, np.eye(encoder.steps.in_features)
    for block in encoder.blocks:
        assert isinstance(block, Block)
        hidden = np.eye(block.up.out_features)
        yield block.questions, np.diag(np.repeat([TO_LOG2, 1, 1], width)), turn
        yield block.answers, centred, same
        yield block.up, hidden, turn
        yield block.down, centred, hidden
    yield encoder.last, np.eye(encoder.last.out_features), turn


def _rounded(matrix: Vector, steps: Vector, inputs: Vector) -> Vector:
    """Column by column, passing each one's error on to those that can make up for it on these inputs, as GPTQ does."""
    spread = np.cov(inputs.T)
    spread += DAMPING * np.diag(spread).mean() * np.eye(len(spread))
    onward, rest = np.linalg.cholesky(np.linalg.inv(spread)).T, (matrix / steps[:, None]).T.copy()
    for first in range(0, len(rest), 64):
        errors = np.empty_like(rest[first : first + 64])
        for at in range(first, first + 64):
            whole = np.rint(rest[at]).clip(-MAX_WEIGHT, MAX_WEIGHT)
            errors[at - first], rest[at] = (rest[at] - whole) / onward[at, at], whole
            rest[at + 1 : first + 64] -= np.outer(onward[at, at + 1 : first + 64], errors[at - first])
        rest[first + 64 :] -= onward[first : first + 64, first + 64 :].T @ errors
    return rest.T


def _block_width(columns: int, width: int) -> int:
    return width if columns != FRAME_COLUMNS else columns


def _linear(matrix: Vector, bias: Vector, inputs: Vector, width: int) -> bytes:
    scales = np.rint(np.abs(matrix).max(1) / MAX_WEIGHT / SCALE_UNIT).clip(1, 2**31 - 1)
    weights = _rounded(matrix, scales * SCALE_UNIT, inputs)
    bias = bias + (matrix - weights * scales[:, None] * SCALE_UNIT) @ inputs.mean(0)
    blocks = np.hsplit(weights.astype(np.int8), matrix.shape[1] // _block_width(matrix.shape[1], width))
    return integers(*ONE * bias, *scales) + b"".join(tiled(block) + integers(*block.sum(1)) for block in blocks)


@torch.no_grad()
def write_encoder(path: Path, trained: Encoder, features: Tensor, bonus: Vector, units_id: int) -> None:
    """`features` is typical input, from which the ranges are measured. `bonus` is added to the outputs."""
    encoder = copy.deepcopy(trained)
    asked = seen_by_each(encoder, features, [block.questions for block in encoder.blocks], outputs=True)
    for block in encoder.blocks:
        _fold_norm(block.before_attention, block.questions)
        _fold_norm(block.before_hidden, block.up)
        _balance(block, asked[block.questions])
    _fold_norm(encoder.before_last, encoder.last)
    encoder.last.bias += torch.from_numpy(bonus)
    inputs = seen_by_each(encoder, features, [linear for linear, *_ in _matrices(encoder)], outputs=False)
    (window, width), hidden = encoder.places.shape, encoder.blocks[0].up.out_features
    parts = [
        integers(units_id, 0, 0),
        integers(width, hidden // width, len(encoder.blocks), window, encoder.last.out_features, 0, 0, 0),
        np.rint(ONE * as_numpy(encoder.places)).astype("<i2").tobytes(),
    ]
    for linear, after, before in _matrices(encoder):
        seen = as_numpy(inputs.pop(linear).flatten(0, -2)) @ before.T
        parts.append(_linear(after @ as_numpy(linear.weight) @ before.T, after @ as_numpy(linear.bias), seen, width))
    path.write_bytes(with_header(MAGIC, VERSION, b"".join(parts)))


def export_second_look(work: Path, model: Path, features: Tensor) -> None:
    encoder, units_id = SECOND_LOOK.load_networks(work)["second_look"], Weights.load(model / folder.WEIGHTS).units_id
    write_encoder(model / FILE, encoder, features[:SCENES_AT_ONCE], score_bonus(encoder, features), units_id)


@torch.no_grad()
def read_encoder(path: Path, bonus: Vector | float) -> Encoder:
    """So that training can go on with no checkpoint. `bonus` is taken off the outputs."""
    file = io.BytesIO(path.read_bytes()[32:])

    def take(count: int, kind: str = "<i4") -> Vector:
        return np.frombuffer(file.read(count * np.dtype(kind).itemsize), kind).astype(float)

    width, blocks, layers, window, units = map(int, take(8)[:5])
    encoder = Encoder(Shape(width, blocks * width, layers), units)
    encoder.places.copy_(torch.from_numpy(take(window * width, "<i2").reshape(window, width) / ONE))
    writers = {linear for block in encoder.blocks for linear in (block.answers, block.down)}
    for linear, after, before in _matrices(encoder):
        rows, each, parts = len(after), _block_width(len(before), width), []
        bias, scales = take(rows) / ONE, take(rows) * SCALE_UNIT
        for _ in range(len(before) // each):
            tiles = take(rows * each, "i1").reshape(rows // TILE_ROWS, -1, TILE_ROWS, TILE_COLUMNS)
            parts.append(tiles.swapaxes(1, 2).reshape(rows, each))
            take(rows)
        back = np.diag(1 / np.diag(after)) if linear not in writers else after.T
        linear.weight.copy_(torch.from_numpy(back @ (scales[:, None] * np.hstack(parts)) @ before))
        linear.bias.copy_(torch.from_numpy(back @ bias - (bonus if linear is encoder.last else 0)))
    return encoder.eval()

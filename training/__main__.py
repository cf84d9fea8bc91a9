"""usage: python -m training CORPORA WORK MODEL"""

import argparse
import shutil
from collections.abc import Callable
from functools import cache
from pathlib import Path

import torch

from edge_asr.model import folder

from .align import align
from .calibrate import calibrate
from .encoder_file import export_second_look
from .export import export, typical_features
from .groups import report_groups
from .lexicon import lexicon
from .restore import start_from
from .scenes import Scenes, prepare_backgrounds
from .siblings import siblings
from .synthesise import synthesise
from .train import SECOND_LOOK, STREAMING, train
from .transcribe import transcribe
from .tree import tie

STAGES = (
    "synthesise", "transcribe", "lexicon", "siblings", "align", "backgrounds", "tie", "train", "fine-tune", "export",
    "calibrate", "groups",
)  # fmt: skip


def _pair(model: Path) -> dict[str, Path]:
    return {"large": model, "small": model.with_name(f"{model.name}-small")}


def main() -> None:
    parser = argparse.ArgumentParser(description="Make an acoustic model. Run it again to resume.")
    parser.add_argument("corpora", type=Path, help="public corpora, laid out as training/README.md says")
    parser.add_argument("work", type=Path, help="for alignments and checkpoints")
    parser.add_argument(
        "model", type=Path, help="the model's folder, to be written; the small model's gets -small added"
    )
    parser.add_argument("--start-from", type=Path, metavar="MODEL", help="go on from this model, such as models/en-us")
    parser.add_argument("--batches", type=int, default=40000, help="for the streaming networks")
    parser.add_argument("--second-look-batches", type=int, default=11000)
    parser.add_argument("--grammars", type=int, default=400, help="made up to fit the confidence tests")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1, help="for training; one more process makes the examples")
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=STAGES)
    options = parser.parse_args()
    corpora, work, model, seed = options.corpora, options.work, options.model, options.seed
    models, start = _pair(model), options.start_from
    for path, shipped in zip(models.values(), folder.SHIPPED, strict=True):
        path.mkdir(parents=True, exist_ok=True)
        if not (path / folder.SETTINGS).exists():
            shutil.copy(Path(__file__).parent.parent / "models" / shipped / folder.SETTINGS, path)
    torch.set_num_threads(options.threads)
    scenes = cache(lambda held_out: Scenes(work, held_out=held_out))

    def export_all() -> None:
        export(work, models, typical_features(STREAMING, work, scenes(False), seed))
        if SECOND_LOOK.checkpoint(work).exists():
            export_second_look(work, model, typical_features(SECOND_LOOK, work, scenes(False), seed))

    runs: dict[str, Callable[[], None]] = {
        "synthesise": lambda: synthesise(corpora, seed),
        "transcribe": lambda: transcribe(corpora, work),
        "lexicon": lambda: lexicon(corpora, work, model),
        "siblings": lambda: siblings(model),
        "align": lambda: align(corpora, work, start),
        "backgrounds": lambda: prepare_backgrounds(corpora, work, seed),
        "tie": lambda: start_from(work, scenes(False), _pair(start), seed) if start else tie(work),
        "train": lambda: train(STREAMING, work, scenes(False), scenes(True), options.batches, seed),
        "fine-tune": lambda: train(SECOND_LOOK, work, scenes(False), scenes(True), options.second_look_batches, seed),
        "export": export_all,
        "calibrate": lambda: calibrate(work, list(models.values()), seed, options.grammars),
        "groups": lambda: report_groups(corpora, work, model, seed),
    }
    for stage in (stage for stage in STAGES if stage in options.stages):
        print(f"== {stage}", flush=True)
        runs[stage]()


if __name__ == "__main__":
    main()

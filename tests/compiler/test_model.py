"""A model describes itself, and the compiler goes by that."""

import json
import shutil

import pytest

from edge_asr import ConfigError, ModelError
from edge_asr.compiler.build import compile_grammar
from edge_asr.lang import Language, en, find_language
from edge_asr.model.loaded import Model
from training.phones import ENGLISH

from ..support import MODEL_FOLDER, compiled, grammar, model

SENTENCES = "intents: {a: zig}\npronunciations: {zig: Z IH G}"


def described(folder, **changes):
    for name in ("weights.npz", "settings.json"):
        shutil.copy(MODEL_FOLDER / name, folder)
    if changes:
        given = json.loads((MODEL_FOLDER / "description.json").read_text())
        (folder / "description.json").write_text(json.dumps(given | changes))
    return Model.load(folder)


def test_a_folder_without_a_description_is_english(tmp_path):
    assert described(tmp_path).description == model().description == ENGLISH
    assert find_language("en-GB") is model().language is en and not find_language("..")


def test_english_has_all_of_the_interface():
    asked = {*Language.__annotations__, *(name for name in vars(Language) if not name.startswith("_"))}
    assert asked == set(en.__all__)


def test_phones_have_the_numbers_that_the_description_gives_them(tmp_path):
    swapped = described(tmp_path, phones=[{"Z": "G", "G": "Z"}.get(name, name) for name in ENGLISH.phones])
    lexicon = compile_grammar(grammar(SENTENCES), swapped).sentences.lexicon
    assert lexicon["zig"][0] == compiled(SENTENCES).sentences.lexicon["zig"][0][::-1]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"phones": ENGLISH.phones[:-1]}, "its units are not those of the phones"),
        ({"vowels": ["Q"]}, "with the vowels among them"),
        ({"states_per_phone": 5}, "3 states a phone"),
        ({"context": "quinphone"}, "triphone or monophone"),
        ({"language": "xx"}, "is for 'xx', which cannot be read"),
    ],
)
def test_a_model_that_the_engine_cannot_use_is_named(tmp_path, changes, message):
    with pytest.raises(ModelError, match=message):
        compile_grammar(grammar(SENTENCES), described(tmp_path, **changes))


def test_the_sentences_must_be_in_the_models_language(tmp_path):
    with pytest.raises(ConfigError, match="line 2: the model is for the language 'xx'"):
        compile_grammar(grammar("wake: go\nlanguage: en"), described(tmp_path, language="xx"))

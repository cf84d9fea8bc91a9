"""A command's text as it is written."""

import pytest

from edge_asr import Recognizer
from edge_asr.binding.bundle import Bundle
from edge_asr.compiler.build import compile_grammar

from ..support import COMMANDS, grammar, hear, model, needs_tools, recognizer, scene
from .test_values import said

HOUSE = """
sensitivity: 0.95
skip_words: [please]
intents:
  on: "turn on [the] {name}"
  volume: "set the TV volume to {volume} percent"
  step: ["louder by {1..9:step}", "softer by {down:step}"]
  channel: "scene one {0..2000:n}"
  heat: "heat to {degrees} °C"
  lift: "go to the {floor} floor"
lists:
  name: [Lamp 2, "3D printer", {in: "Lamp  left ", out: "Lamp (left)"}, {in: "[Anna's] LED strip", out: 7}]
  volume: {range: {from: 0, to: 100, multiplier: 0.01}}
  down: {range: {from: 1, to: 9, multiplier: -1}}
  degrees: {range: {from: -9, to: 30}}
  floor: {range: {from: 1, to: 30, say: ordinal}}
"""


@needs_tools("flite")
@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("please turn on lamp two", "please turn on Lamp 2"),
        ("turn on the three dee printer", "turn on the 3D printer"),
        ("turn on lamp left", "turn on Lamp (left)"),
        ("turn on Anna's el ee dee strip", "turn on Anna's LED strip"),
        ("set the tee vee volume to a hundred percent", "set the TV volume to 100 percent"),
        ("scene one three hundred and five", "scene one 305"),
        ("louder by five", "louder by 5"),
        ("softer by five", "softer by 5"),
        ("scene one zero", "scene one 0"),
        ("heat to minus four degrees celsius", "heat to -4 °C"),
        ("go to the twenty second floor", "go to the 22nd floor"),
    ],
)
def test_names_are_as_typed_and_numbers_are_digits(spoken, written):
    (event,) = hear(recognizer(HOUSE), said(spoken))
    assert event.written == event.to_dict()["written"] == written


def test_a_bundle_from_before_the_notes_still_has_its_numbers_in_digits(monkeypatch):
    monkeypatch.setattr("edge_asr.compiler.vocabulary.Writing.as_json", lambda self, model: "{}")
    bundle = Bundle(compile_grammar(grammar(COMMANDS), model()).bundle)
    assert [event.written for event in hear(Recognizer(bundle), scene(0.5, "number", 1))] == ["count to 2305"]

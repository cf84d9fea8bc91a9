import json

import jsonschema
import pytest
import yaml

from edge_asr.config import file, grammar

from ..support import HOME, ROOT
from ..test_docs import blocks
from .test_home_assistant import FILES

SCHEMA = json.loads((ROOT / "edge_asr/config/schema.json").read_text())
SHIPPED = [path for folder in ("examples", "edge_asr", "csrc") for path in sorted((ROOT / folder).rglob("*.yaml"))]


def test_it_has_the_keys_that_the_reader_has():
    parts = {**SCHEMA["$defs"], **SCHEMA["properties"], "top": SCHEMA}
    for name, keys in {
        "top": file.KEYS,
        "block": grammar.BLOCK_KEYS,
        "range": grammar.RANGE_KEYS,
        "search": grammar.SEARCH_LIMITS,
    }.items():
        assert set(parts[name]["properties"]) == set(keys)


@pytest.mark.parametrize(
    "text",
    [HOME, *FILES.values(), *(pytest.param(p.read_text(), id=p.name) for p in SHIPPED), *blocks("yaml")],
    ids=len,
)
def test_it_takes_what_is_valid(text):
    jsonschema.validate({"wake": "a", **(yaml.safe_load(text) or {})}, SCHEMA)


@pytest.mark.parametrize(
    "text",
    [
        "intent: {a: go}",
        "{wake: a, sensitivity: 2}",
        "{wake: a, lists: {x: {range: {from: 1}}}}",
        "intents: {a: {sentence: go}}",
    ],
)
def test_it_refuses_what_is_not(text):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(text), SCHEMA)

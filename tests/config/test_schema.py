import json
import re

import jsonschema
import pytest
import yaml

from edge_asr.config.keys import json_schema
from edge_asr.config.shapes import IGNORED

from ..support import HOME, ROOT
from ..test_docs import PAGES, blocks
from .test_home_assistant import FILES

SCHEMA = json.loads((ROOT / "edge_asr/config/schema.json").read_text())
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)
SHIPPED = [path for folder in ("examples", "edge_asr", "csrc") for path in sorted((ROOT / folder).rglob("*.yaml"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def tables(schema):
    """Every table of keys in it, at any depth."""
    if isinstance(schema, dict) and "properties" in schema:
        yield {name: key for name, key in schema["properties"].items() if key != IGNORED.schema}
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from tables(part)


def rows_of_keys(table):
    """Each key in the first column, with its row."""
    return {name: row for row in table.splitlines()[2:] for name in re.findall(r"`(\w+)`", row.split("|")[1])}


TABLES = list(tables(json_schema()))
IN_THE_MANUAL = [rows_of_keys(table) for table in re.findall(r"(?m)^\| (?:Key|Entry)\b.*\n(?:\|.*\n)+", MANUAL)]


def test_the_file_is_what_the_description_gives():
    assert json_schema() == SCHEMA, "run `python -m edge_asr.config.keys`"
    VALIDATOR.check_schema(SCHEMA)


@pytest.mark.parametrize("rows", IN_THE_MANUAL, ids=lambda rows: next(iter(rows)))
def test_a_table_in_the_manual_has_the_described_keys_and_their_defaults(rows):
    keys = min((keys for keys in TABLES if set(rows) <= set(keys)), key=len, default={})
    assert keys, f"no table of keys has all of {list(rows)}"
    # The keys of one table may be spread over several pages.
    assert set(keys) == {name for other in IN_THE_MANUAL if set(other) <= set(keys) for name in other}
    for name, row in rows.items():
        if type(default := keys[name].get("default")) in (int, float, str):
            assert str(default) in row


def test_the_manual_names_every_key():
    code = "".join(re.findall(r"```yaml[^`]*```|`[^`\n]+`", MANUAL))
    named = set(re.findall(r"(\w+)[`:]", code))
    assert {name for keys in TABLES for name in keys} - named == set()


@pytest.mark.parametrize(
    "text",
    [HOME, *FILES.values(), *(pytest.param(p.read_text(), id=p.name) for p in SHIPPED), *blocks("yaml")],
    ids=len,
)
def test_it_takes_what_is_valid(text):
    VALIDATOR.validate({"wake": "a", **(yaml.safe_load(text) or {})})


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
        VALIDATOR.validate(yaml.safe_load(text))

import json

import pytest

from edge_asr import ConfigError
from edge_asr.config.file import load_config

from ..compiler.stages import typed


def load(folder, name, content, keys=""):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    (folder / "a.yaml").write_text(f"intents: {{a: 'go to {{x}}'}}\nlists: {{x: {{file: {name}{keys}}}}}")
    return load_config(folder / "a.yaml").source.grammar


def values(grammar):
    return [json.loads(entry.value) for entry in grammar.intents["a"][0].scope.lists["x"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Lamp (left)\nCafé, upstairs\n010"),
        ("a.txt", "\ufeffLamp (left) \r\n\r\nCafé, upstairs\r\n010\r\n"),
        ("a.csv", 'name\nLamp (left)\n"Café, upstairs"\n010\n'),
        ("a.CSV", "sep=;\nMy rooms;\n\nFloor; NAME \n1;Lamp (left)\n;\n2;Café, upstairs\nFloor;Name\n3;010\n"),
        ("a.tsv", "in\tnote\rLamp (left)\ta,b,c\rCafé, upstairs\t\r010\t\r"),
    ],
)
def test_names_from_a_file_come_back_as_written(tmp_path, name, content):
    grammar = load(tmp_path, name, content)
    assert values(grammar) == ["Lamp (left)", "Café, upstairs", "010"]
    assert typed(grammar)("go to lamp left") == ("a", {"x": "Lamp (left)"})


def test_columns_are_chosen_by_their_headings(tmp_path):
    assert values(load(tmp_path, "a.csv", "Id,Room name\n7,hall\nk1,kitchen\n,garden", ", in: room name, out: ID")) == [
        7,
        "k1",
        "garden",
    ]


@pytest.mark.parametrize(
    ("content", "keys", "message"),
    [
        ("Room,Id\nhall,1", "", "no column 'in'; give the heading"),
        ("name,id\nhall,1", ", out: code", "no column 'code'"),
        ("name,id\nhall, upstairs,1", "", "line 2: this row has more cells"),
        ("name,id\nhall,1\n,2", "", "line 3: this row has nothing under 'name'"),
        (b"name\ncaf\xe9", "", "not UTF-8"),
        ("name\n", "", "the list 'x' is empty"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, content, keys, message):
    with pytest.raises(ConfigError, match=message):
        load(tmp_path, "a.csv", content, keys)

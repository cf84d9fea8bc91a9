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
        ('name,out\nSmall,p1\n"Big pizza,p2\nSalad,s1\n', "", "line 3: a quote here is not closed"),
        ('name,out\n"Big pizza,p2\nSalad,s1\n"Soup",s2\n', "", "line 2: a quote here is not closed"),
        ('name,out\n"Big pizza,p2\nSub 12",s2\n', "", "line 2: a cell here takes in the next rows"),
        ('name;out\nSmall;p1\nSoup;"s2', "", "line 3: a quote here is not closed"),
        ('Small\n"Big\nSalad\n', "", "line 2: a quote here is not closed"),
        ("My rooms\nName\nhall", "", "line 2: 'Name' looks like a heading"),
        ("name\n", "", "the list 'x' is empty"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, content, keys, message):
    with pytest.raises(ConfigError, match=message):
        load(tmp_path, "a.csv", content, keys)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "X\nhall\n#1 bed\n"),
        ("a.csv", "sep=;\nMy rooms;\n;\nx name;\nhall;\n#1 bed;\n"),
        ("a.csv", "```csv\nFloor,X\n1,hall\n2,#1 bed\n```\n"),
        ("rooms.txt", "Rooms:\nhall\n#1 bed\n"),
        ("a.txt", '# Downstairs, 12" wide\nhall\n  #upstairs\n#\n#1 bed\n'),
        ("a.csv", '# "Made by hand, twice\n#,name,note\n1,hall,"two\nlines"\n"# Upstairs, new",,\n2,#1 bed,6" wide\n'),
    ],
)
def test_headings_and_comments_are_no_names(tmp_path, name, content):
    assert values(load(tmp_path, name, content)) == ["hall", "#1 bed"]


def test_a_name_that_could_be_a_heading_stays_further_down(tmp_path):
    assert values(load(tmp_path, "a.csv", "up\nx\nin\nout\nname")) == ["up", "x", "in", "out", "name"]


@pytest.mark.parametrize(("second", "expected"), [("1.1", ["1.10", "1.1", "2"]), ("3.50", [1.1, 3.5, 2])])
def test_codes_that_are_the_same_number_stay_apart(tmp_path, second, expected):
    assert values(load(tmp_path, "a.csv", f"name,out\ntea,1.10\ncoffee,{second}\nmilk,2")) == expected


def test_what_a_web_page_or_a_spreadsheet_did_to_a_table_is_mended_or_named(tmp_path, caplog):
    assert values(load(tmp_path, "a.txt", "Anna\N{NO-BREAK SPACE}Berg")) == ["Anna Berg"]
    load(tmp_path, "a.csv", "name,out\ntea,1E5\nmilk,8.71235E+12")
    assert len(caplog.messages) == 1 and "line 3: a spreadsheet may have rounded 8.71235E+12" in caplog.text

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


@pytest.mark.parametrize(
    "content",
    [
        "name,out\ntea,101\nmilk,102\nTotal,203",
        "name;price\ntea;1.250,50 €\nmilk;2,20 €\nTOTAL;1.252,70 €",
        "name,out\ntea,t\nmilk,m\n,\nTotal,",
        "name,out\ntea,t\nmilk,m\nTotal,2",
        "id,name,stock\n1,tea,4\n2,milk,\nSum,,4",
        "name\ntea\nmilk\nTotal: 2",
        "name,price\ntea,0.33\nmilk,0.33\nGrand Total,0.67",
    ],
)
def test_a_closing_total_is_no_name(tmp_path, caplog, content):
    assert [entry.spoken for entry in load(tmp_path, "a.csv", content).lists["x"]] == ["tea", "milk"]
    assert not caplog.messages


@pytest.mark.parametrize("content", ["name\nShell\nEsso\nTotal", "name,out\nShell,1\nEsso,2\nTotal,3"])
def test_a_total_that_may_be_a_name_stays_and_is_named(tmp_path, caplog, content):
    assert load(tmp_path, "a.csv", content).lists["x"][-1].spoken == "Total"
    assert "line 4: 'Total' is taken for a name" in caplog.text


@pytest.mark.parametrize(
    ("separator", "cells", "expected", "warned"),
    [
        (";", ["0,25", "1.250,5"], [0.25, 1250.5], False),
        (";", ["3", "1\N{NO-BREAK SPACE}250,5"], [3, 1250.5], False),
        (",", ["0.25", "1,250.5"], [0.25, 1250.5], False),
        (",", ["2.5E-01", "1.2505E+03"], [0.25, 1250.5], False),
        (",", ["TRUE", "FALSE"], [True, False], False),
        (";", ["1,250", "3"], ["1,250", 3], True),
        (",", ["3,4", "5,6"], ["3,4", "5,6"], True),
        (";", ["255,128,128", "192.168.100.200"], ["255,128,128", "192.168.100.200"], False),
        (";", ["1,5", "a,b"], ["1,5", "a,b"], False),
    ],
)
def test_values_are_read_as_a_spreadsheet_shows_them(tmp_path, caplog, separator, cells, expected, warned):
    content = f'name{separator}out\ntea{separator}"{cells[0]}"\nmilk{separator}"{cells[1]}"'
    assert values(load(tmp_path, "a.csv", content)) == expected and ("stays text" in caplog.text) == warned


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Names:\n- hall\n- Café, upstairs"),
        ("a.txt", "1.\thall\n2.\tCafé, upstairs"),
        ("a.txt", 'hall\n"Cafe\N{COMBINING ACUTE ACCENT},  upstairs"'),
        ("a.txt", 'Name\tFloor\nhall\t0\n"Café, upstairs"\t1'),
        ("a.csv", "| name | floor |\n|---|--:|\n| hall | 0 |\n| Café, upstairs | 1 |"),
        ("a.json", '["hall", "Café, upstairs"]'),
        ("a.yml", "- hall\n- {in: cafe, out: 'Café, upstairs'}"),
    ],
)
def test_other_ways_to_write_a_list_give_the_same_names(tmp_path, name, content):
    assert values(load(tmp_path, name, content)) == ["hall", "Café, upstairs"]


def test_a_number_or_a_total_that_is_part_of_a_name_stays(tmp_path):
    assert values(load(tmp_path, "a.csv", "Up\nTotal: Recall")) == ["Up", "Total: Recall"]
    assert values(load(tmp_path, "a.txt", "1. FC Köln\n1. FC Ulm")) == ["1. FC Köln", "1. FC Ulm"]


@pytest.mark.parametrize(
    ("entries", "warned"),
    [("\n    tea\n    milk", True), ("|\n    tea\n    milk", True), ("tea, milk", True), ("'tea, milk'", False),
     (">\n    green\n    tea", False), ("\n    - green\n      tea", False)],
)  # fmt: skip
def test_entries_without_dashes_are_not_joined_in_silence(tmp_path, caplog, entries, warned):
    (tmp_path / "a.yaml").write_text("intents: {a: 'go {x}'}\nlists:\n  x: " + entries)
    load_config(tmp_path / "a.yaml")
    assert ("is taken for one entry" in caplog.text) == warned

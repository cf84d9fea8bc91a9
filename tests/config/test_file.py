import json

import pytest

from edge_asr import ConfigError
from edge_asr.config.file import load_config

from ..support import HOME, MODEL_FOLDER, grammar

ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9))


def test_scalars_stay_words_and_only_out_is_typed():
    text = """
    intents: {a: go}
    lists: {x: [on, no, 010, 10:30, 5, {in: Hall},
                {in: a, out: 5}, {in: b, out: '5'}, {in: c, out: off}, {in: d, out: [true]}]}
    """
    entries = grammar(text).intents["a"][0].scope.lists["x"]
    assert [json.loads(entry.value) for entry in entries] == [
        "on",
        "no",
        "010",
        "10:30",
        "5",
        "Hall",
        5,
        "5",
        "off",
        [True],
    ]


@pytest.mark.parametrize(
    "saved",
    [
        HOME.replace("\n", "\r\n").encode(),
        HOME.encode("utf-8-sig"),
        HOME.encode("utf-16"),
        f"---\n# Home\n{HOME}\n\n",
        HOME.replace("wake:", "Wake:").replace("intents:", "INTENTS:"),
    ],
)
def test_other_ways_of_saving_give_the_same_grammar(saved):
    assert grammar(saved) == grammar(HOME)


@pytest.mark.parametrize("form", ["go", "[go]", "\n    - go\n    -", "{sentences: go}", "{data: [{sentences: [go]}]}"])
def test_short_and_long_forms_agree(form):
    assert grammar(f"intents:\n  a: {form}").intents == grammar("intents: {a: [go]}").intents


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("just words", "made of keys"),
        ("sensitivity: 0.5", "nothing to listen for"),
        ("wake: a\nintents:\n\ta: go", "line 3: .*not tabs"),
        ("intents:\n  a:\n    - {state} the light", "line 3: .*put quotes"),
        ("intents:\n  a:\n    - {state}", "line 3: .*put quotes"),
        ("wake: a\nintent: {a: go}", "line 2: unknown key 'intent'.*did you mean 'intents'"),
        ("wake: a\nWake: b", "line 2: 'wake' is given twice"),
        ("wake: a\n---\nwake: b", "line 3: a second YAML document"),
        ("intents:\n  a:\n    - sentence: go", "line 3: unknown key 'sentence'.*did you mean 'sentences'"),
        ("wake: a\nsearch: {beam: 0}", "`beam` must be a number from 1"),
        ("wake: " + "a" * (5 << 20), "4 MB at most"),
        ("wake: a\nwake: b", "line 2: 'wake' is given twice"),
        ("intents:\n  a:", "'a' has no sentences"),
        ("intents: [go]", "must hold `name: value`"),
        ("wake: a\nsensitivity: high", "from 0 to 1"),
        ("wake: a\nsensitivity: NaN", "from 0 to 1"),
        ("wake: a\nsensitivity: 1.5", "from 0 to 1"),
        ("wake: a\nlists: {x: []}", "'x' is empty"),
        ("wake: a\nlists: {x: {wildcard: true, values: [a]}}", "only one of"),
        ("wake: a\nlists: {x: {range: {from: 5, to: 1}}}", "`to` must be a whole number from 5"),
        ("wake: a\nlists: {x: [{out: 1}]}", "needs `in`"),
        ("intents: {dim: go}\ncontexts: {c: [dimm]}", "line 2: unknown intent 'dimm'"),
        ("intents: {dim: go}\npause: {dimm: 1}", "line 2: unknown key 'dimm' in `pause`; did you mean 'dim'"),
        ("wake: a\nsecond_look: maybe", "line 2: `second_look` cannot be 'maybe'"),
        ("wake: a\nlists: {x: {file: ~nobody-at-all/x.txt}}", "cannot read .*~nobody-at-all"),
        ("wake: a\nlanguage: de", "no model for the language 'de'"),
        ("wake: a\nmodel: klingon", "line 2: 'klingon' is neither"),
        ("wake: a\nbundle: b.easr", "no effect beside `bundle`"),
        ('wake: "\\ud800"', "line 1: .*(no character|invalid Unicode)"),
        (b"wake: caf\xe9", "UTF-8"),
        ("wake: &a [*a]", "aliases"),
        (ALIAS_BOMB, "aliases"),
        ("wake: " + "[" * 5000, "line 1: .*nest"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_named(text, message):
    with pytest.raises(ConfigError, match=message):
        grammar(text)


def test_paths_are_relative_to_the_file(tmp_path):
    (tmp_path / "mine").symlink_to(MODEL_FOLDER)
    (tmp_path / "a.yaml").write_text("wake: go\nmodel: mine")
    (tmp_path / "b.yaml").write_text("bundle: b.easr")
    assert load_config(tmp_path / "a.yaml").source.model == tmp_path / "mine"
    assert load_config(tmp_path / "b.yaml").source == tmp_path / "b.easr"


def test_a_pause_is_part_of_the_source_and_the_second_look_may_stand_beside_a_bundle(tmp_path):
    read = grammar("intents: {a: go, b: stop}\npause: {default: 1, b: 1.5}")
    assert (read.pause.default, read.pause.own) == (1, {"b": 1.5})
    assert grammar(read.source).pause == read.pause
    (tmp_path / "a.yaml").write_text("wake: go")
    (tmp_path / "b.yaml").write_text("bundle: b.easr\nsecond_look: false")
    assert [load_config(tmp_path / name).second_look for name in ("a.yaml", "b.yaml")] == [True, False]


@pytest.mark.parametrize("key", ["audio", "search", "lists", "skip_words", "contexts", "pronunciations", "include"])
def test_a_key_may_have_nothing_under_it(key):
    assert list(grammar(f"wake: go\n{key}:\n  # none yet").wake) == ["go"]


@pytest.mark.parametrize(
    ("text", "hint"),
    [("```yaml\nwake: computer\n```", "lines of ```"), ("wake: a\nintents:\xa0go\nmode: wake", "no-break space")],
)
def test_what_came_with_pasted_text_is_named(text, hint):
    with pytest.raises(ConfigError, match=hint):
        grammar(text)

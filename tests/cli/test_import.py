"""`import`, against Rhasspy's and PocketSphinx's own parsers. Rhino's runs only on its makers' servers."""

import json
import random
import subprocess
from collections import defaultdict
from pathlib import Path

import hassil
import pocketsphinx
import pytest
import yaml
from hassil.sample import sample_expression

from edge_asr import ConfigError
from edge_asr.config.file import load_config
from edge_asr.config.importers.conversion import convert

from ..support import COMMAND_LINE, run

WORDS = "red green blue lamp fan door north south east west high low apple table river window".split()  # noqa: SIM905
FAN = {
    "sentences.ini": "[FanSpeed]\nset the fan to (low | high){speed}\n\n[Date]\nwhich day is it\n",
    "fan.gram": "#JSGF V1.0;\ngrammar fan;\npublic <FanSpeed> = set the fan to (low | high) {speed};\n",
    "context.yaml": 'context:\n  expressions:\n    FanSpeed:\n      - "set the fan to $speed:speed"\n'
    "  slots:\n    speed:\n      - low\n      - high\n",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def imported(name, text):
    """The notes. The result is in ours.yaml."""
    Path(name).write_text(text)
    document, notes = convert(Path(name))
    Path("ours.yaml").write_text(document)
    return notes


def meanings(*texts):
    _, rows, message = run("check", "-c", "ours.yaml", *(f"--text={text}" for text in texts))
    assert len(rows) == len(texts), message
    return [(row["intent"], row["slots"]) if row["intent"] else None for row in rows]


def our_sentences():
    """Each intent and text, as hassil expands our templates."""
    keys = yaml.safe_load(Path("ours.yaml").read_text())
    lists = {name: kind if "range" in kind else {"values": kind} for name, kind in keys.get("lists", {}).items()}
    parsed = hassil.Intents.from_dict({**keys, "language": "en", "intents": {}, "lists": lists})
    return {
        (intent, " ".join(text.split()))
        for intent, templates in keys["intents"].items()
        for template in templates
        for text in sample_expression(
            hassil.parse_sentence(template).expression, parsed.slot_lists, parsed.expansion_rules
        )
    }


def expression(rng, depth, references, decorate=lambda text: text):
    def part():
        kind = rng.random() if depth else 0
        if kind < 0.5:
            return decorate(rng.choice(WORDS))
        if kind < 0.65 and references:
            return rng.choice(references)
        inner = " | ".join(expression(rng, depth - 1, references, decorate) for _ in range(rng.randint(1, 2)))
        return decorate(f"({inner})" if kind < 0.85 else f"[{inner}]")

    return " ".join(part() for _ in range(rng.randint(1, 2)))


def rhasspys_meanings(text):
    nlu = pytest.importorskip("rhasspynlu", reason="pip install --no-deps rhasspy-nlu")
    intents = nlu.parse_ini(text)
    graph = nlu.intents_to_graph(intents, nlu.get_slot_replacements(intents, [Path("slots")]))
    found = defaultdict(list)
    for intent, results in nlu.fsticuffs.sample_by_intent(graph).items():
        for result in results:
            found[intent, result.raw_text].append({entity.entity: entity.value for entity in result.entities})
    return found


def test_rhasspy_has_the_same_sentences_and_slots():
    rng = random.Random(1)
    Path("slots").mkdir()
    Path("slots/things").write_text("(living room lamp):lamp_1\n\nkitchen [ceiling] light\ntelly:(big screen)\n")
    Path("slots/genres").write_text("(rock){genre}\n(hip hop){genre:rap}\n")

    def substituted(text):
        """Only in the forms that Rhasspy's parser takes within a group."""
        return rng.choice([text, text, text, f"({text}):(two words) ", f"{text}:other " if text[0] != "[" else text])

    text = """# A comment
[Fixed]
size = ((small | large):one ){size!upper}
\\[please] play $genres
((red | green){color} lamp){thing} (one:1 | two:2){count!int} (on:true | off:false){state!bool} <size>
half (way:0.5){share!float} [very]{more} :silent
"""
    for number, word in enumerate(WORDS):
        text += f"[Intent{number}]\nown = {expression(rng, 1, [], substituted)}\n"
        references = ["<own>", "$things", f"<Intent{rng.randint(0, number)}.own>"]
        first, second = (expression(rng, 2, references, substituted) for _ in range(2))
        text += f"{word} {word} ({first}){{first}} then ({second}){rng.choice(['', '{second}', '{second:set}'])}\n"
    theirs = rhasspys_meanings(text)
    assert all("outside a tag" in note for note in imported("sentences.ini", text))
    assert our_sentences() == set(theirs) and len(theirs) > 200
    tried = [key for key in theirs if key[0] == "Fixed"] + rng.sample(sorted(theirs), 200)
    for (intent, said), (our_intent, slots) in zip(tried, meanings(*(said for _, said in tried)), strict=True):
        assert our_intent == intent
        assert json.dumps(slots, sort_keys=True) in [json.dumps(one, sort_keys=True) for one in theirs[intent, said]]


def pocketsphinxs_sentences(path, rule):
    grammar = pocketsphinx.Jsgf(path)
    grammar.build_fsg(grammar.get_rule(rule), pocketsphinx.LogMath(), 1.0).writefile("graph.fsg")
    rows = [line.split() for line in Path("graph.fsg").read_text().splitlines()]
    start, final = (next(row[1] for row in rows if row[0] == name) for name in ("START_STATE", "FINAL_STATE"))
    found, stack = set(), [(start, ())]
    while stack:
        state, words = way = stack.pop()
        if way not in found:
            found.add(way)
            stack += [(row[2], (*words, *row[4:])) for row in rows if row[:2] == ["TRANSITION", state]]
    return {" ".join(words) for state, words in found if state == final}


def test_jsgf_has_the_same_sentences():
    rng, text, references = random.Random(2), "#JSGF V1.0 UTF-8 en;\n/* a ; comment */\ngrammar g;\n", []
    for number in range(4):
        text += f"<part{number}> = {expression(rng, 1, references)} // Another\n  | {rng.choice(WORDS)} {{tag}};\n"
        references.append(f"<{rng.choice(['', 'g.'])}part{number}>")
    text += "".join(f"public <{word}> = {word} ({expression(rng, 2, references)}) | <NULL> {word};\n" for word in WORDS)
    imported("g.gram", text)
    theirs = {(word, said) for word in WORDS for said in pocketsphinxs_sentences("g.gram", f"g.{word}")}
    assert our_sentences() == theirs and len(theirs) > 50


def test_rhasspys_numbers_own_slots_and_losses():
    notes = imported(
        "sentences.ini",
        "[Set]\nlevel (0..100,5){level!int}\ncool to (-5..5 | freezing:-9!int){degrees}\nchannel (4 | 7){channel}\n"
        "on ($rhasspy/days){day} at ($rhasspy/number,1,12){hour}\nplay ($movies){movie}\n"
        "mix (red | blue){color} and (red | blue){color!mine}\nhuge (0..999 point 0..999){size}\n",
    )
    assert meanings(
        "level fifty five", "level fifty six", "cool to minus three", "cool to freezing", "channel seven",
        "on friday at nine", "mix red and blue",
    ) == [
        ("Set", {"level": 55}), None, ("Set", {"degrees": -3}), ("Set", {"degrees": -9}), ("Set", {"channel": 7}),
        ("Set", {"day": "Friday", "hour": 9}), ("Set", {"color": "red", "color_2": "blue"}),
    ]  # fmt: skip
    for loss in ("6: $movies has no values", "7: the converter !mine", "7: the slot 'color'", "8: this sentence"):
        assert any(f"sentences.ini, line {loss}" in note for note in notes), notes


def test_jsgfs_tags_repeats_and_losses():
    notes = imported(
        "a.jsgf",
        """grammar a;
import <other.city>;
<country> = Australia {Oz} | ("U S A" | America) {USA};
<digit> = one | two;
<more> = again [<more>];
public <go> = /3/ go to <country> | /1/ go to <city> | /0/ go home | stop <VOID>;
public <dial> = dial <digit> {d}+ <more> [fast {out.speed="high"}] {a(b);};
""",
    )
    assert meanings("go to america", "go home", "dial two one two again again fast") == [
        ("go", {"country": "USA"}),
        None,
        ("dial", {"d": "two", "d_2": "one", "d_3": "two", "speed": "high"}),
    ]
    for loss in (
        "2: 'import",
        "6: weights",
        "6: there is no rule <city>",
        "7: what is marked +",
        "5: <more>",
        "7: the tag",
    ):
        assert any(f"a.jsgf, line {loss}" in note for note in notes), notes


def test_rhinos_choices_macros_and_built_in_slots():
    notes = imported(
        "context.yml",
        """context:
  expressions:
    light:
      - "@please [turn, switch] $state:state (the, my) $room:place (light)"
    set:
      - (@please) volume $pv.Percent:volume
      - $pv.TwoDigitOrdinal:floor floor room $pv.SingleDigitInteger:room
  slots:
    state: [on, off]
    room:
      - Living Room
  macros:
    please:
      - please
      - "[can, could] you"
""",
    )
    assert meanings(
        "could you switch off my living room", "turn on living room light", "volume fifty percent",
        "twenty first floor room nine", "first floor room ten",
    ) == [
        ("light", {"state": "off", "place": "Living Room"}), None, ("set", {"volume": 50}),
        ("set", {"floor": 21, "room": 9}), None,
    ]  # fmt: skip
    assert "$pv.Percent gives a number, where Rhino gives text" in notes


@pytest.mark.parametrize("name", FAN)
def test_such_a_file_as_a_configuration_names_the_command_that_converts_it(name):
    Path(name).write_text(FAN[name])
    with pytest.raises(ConfigError, match=f"edge-asr import {name} > "):
        load_config(Path(name))
    Path("ours.yaml").write_bytes(subprocess.check_output([*COMMAND_LINE, "import", name]))
    assert meanings("set the fan to high") == [("FanSpeed", {"speed": "high"})]


@pytest.mark.parametrize("name", FAN)
def test_a_file_as_people_save_it(name):
    Path(name).write_text(FAN[name])
    comment = "// Fans\n" if name.endswith("gram") else "# Fans\n"
    Path("saved.txt").write_text(f"\ufeff\n{comment}\n{FAN[name]}".replace("\n", "  \n"), newline="\r\n")
    assert convert(Path("saved.txt")) == convert(Path(name))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ini", "[A]\nlights (on | off\n", r"line 2: a '\)' is missing"),
        ("a.ini", "[A]\n{x} lights\n", "line 2: '{x}' must follow"),
        ("a.ini", "lights on\n", "line 1: an intent's name"),
        ("a.ini", "[A]\n" + "(" * 5000, "nested too deeply"),
        ("a.ini", "[A]\n<nothing>\n", r"no sentence that can be carried over\n.*no rule <nothing>"),
        ("a.gram", "<a> = b\npublic <c> = d;", "line 1: a ; is missing"),
        ("a.gram", "<a> = b;\n\npublic <c> = d", "line 3: what begins here"),
        ("a.gram", "<a> = b;", "no public rule"),
        ("a.yml", "context:\n  expressions:\n    a: [$b]", r"line 3: \$b needs a name"),
        ("a.yaml", "intents: {a: b}", "none of these"),
    ],
)
def test_a_fault_is_named(name, text, message):
    with pytest.raises(ConfigError, match=message):
        imported(name, text)


def test_rules_that_double_are_not_expanded():
    rules = "".join(f"r{n + 1} = <r{n}> [<r{n}>]\n" for n in range(40))
    notes = imported("a.ini", f"[A]\nr0 = (a | b)\n{rules}say <r40>\ntag <r40>{{all}}\n")
    assert len(Path("ours.yaml").read_text()) < 2000 and "over 60000 values" in notes[0]


def test_a_jsgf_tag_names_the_slot_for_the_values_of_its_rule():
    rules = "<n> = one {1} | two {2} | many;\n<way> = <n> {counted} | all {whole};\n"
    notes = imported("a.gram", f"{rules}public <go> = go <n> {{far}} by <n> {{n}};\npublic <take> = take <way>;")
    assert not notes and meanings("go two by one", "go many by one", "take two") == [
        ("go", {"far": "2", "n": "1"}),
        ("go", {"far": "many", "n": "1"}),
        ("take", {"n": "2", "way": "counted"}),
    ]


def test_a_remark_after_a_sentence_of_rhasspys_is_not_listened_for():
    imported("a.ini", "[Tea]\nkind = (green | black){kind} ; no milk\nmake <kind> tea # as on the forum\nplay #1\n")
    assert meanings("make green tea", "play number one") == [("Tea", {"kind": "green"}), ("Tea", {})]

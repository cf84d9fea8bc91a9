"""A value stays text, wherever it is put."""

import asyncio
import json
from pathlib import Path

import pytest

from edge_asr.daemon.actions.placeholders import Template
from edge_asr.daemon.actions.steps import Occasion, Run
from edge_asr.errors import ActionError

SLOTS = {
    "name": 'Bob", "admin": "\\yes',
    "dash": "--delete",
    "cold": -5,
    "day": {"month": 3, "day": 31},
    "tickets": [{"n": 2, "kind": "adult"}],
}
MESSAGE = {"event": "command", "written": "Lamp 2", "slots": SLOTS}


def template(text):
    return Template.read(text, None, [*SLOTS, "unsaid"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"who": "Mr {name}", "to": {cold}}', {"who": f"Mr {SLOTS['name']}", "to": -5}),
        ('{"a\\"": {name}, "b": {unsaid}, "c": "{unsaid}"}', {'a"': SLOTS["name"], "b": None, "c": ""}),
        ('[{day}, {tickets}, "{day}"]', [SLOTS["day"], SLOTS["tickets"], json.dumps(SLOTS["day"])]),
        ('"{name}"', SLOTS["name"]),
    ],
)
def test_a_value_cannot_break_or_extend_text_that_is_json(text, expected):
    assert json.loads(template(text).fill_text_or_json(MESSAGE)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{name}", SLOTS["name"]),
        ("{written} on {day.day}/{day.month}", "Lamp 2 on 31/3"),
        ("{tickets.0.n} {tickets.0.kind}{tickets.1.kind}{cold.x}", "2 adult"),
        ("{sys.argv} {{value_json.x}} {{day}}", "{sys.argv} {{value_json.x}} {day}"),
    ],
)
def test_plain_text_and_the_parts_of_a_value(text, expected):
    assert template(text).fill_text_or_json(MESSAGE) == expected


def echoed(capfd, *arguments):
    async def run():
        step = Run([template(text) for text in ("sh", "-c", 'echo "$@"', "sh", *arguments)], Path())
        await step.run(Occasion(MESSAGE, None, None))

    asyncio.run(run())
    return capfd.readouterr().err.strip()


@pytest.mark.parametrize("argument", ["{dash}", "{unsaid}{dash}", "{dash}.txt"])
def test_a_value_does_not_become_an_option(capfd, argument):
    with pytest.raises(ActionError, match="put -- before it"):
        echoed(capfd, argument)
    assert "delete" in echoed(capfd, "--", argument)


def test_a_negative_number_and_an_options_own_value_pass(capfd):
    assert echoed(capfd, "{cold}", "--name={dash}", "-v") == "-5 --name=--delete -v"

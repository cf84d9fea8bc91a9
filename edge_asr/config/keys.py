"""The one description of a configuration's keys. The readers, the JSON Schema and the "did you mean" come from it.

After a change, `python -m edge_asr.config.keys` writes schema.json again.
"""

import json
from pathlib import Path

from .shapes import (
    DEFINITIONS,
    FLAG,
    IGNORED,
    JSON,
    PORT,
    SECRET,
    WORDS,
    Key,
    Keys,
    Schema,
    by_name,
    choice,
    either,
    many,
    named,
    number,
    unread,
    words,
)
from .tree import NO, YES

# What every command reads: what can be said, the model, and the microphone

LARGEST_NUMBER = 999_999_999
LONGEST_CODE, MOST_ITEMS = 32, 16
WHOLE_NUMBER = number(-LARGEST_NUMBER, LARGEST_NUMBER, places=0)
SENSITIVITY = number(0, 1)
PAUSE = number(0.1, 5)

ENTRY = Keys(
    {
        "in": Key(WORDS, "The words to listen for.", required=True),
        "out": Key(JSON, "The slot's value."),
        "context": Key(named(JSON), "For `requires_context` and `excludes_context`.", {}),
        "metadata": IGNORED,
    },
    name="entry",
    what="a list's entry",
)
ENTRIES = many(either(words("a list's entry"), ENTRY))
RANGE = Keys(
    {
        "from": Key(WHOLE_NUMBER, required=True),
        "to": Key(WHOLE_NUMBER, required=True),
        "step": Key(number(1, LARGEST_NUMBER, places=0), default=1),
        "say": Key(many(choice("cardinal", "ordinal", "digits")), "The ways in which a number is said."),
        "fractions": Key(choice("halves", "tenths")),
        "multiplier": Key(number(-4000, 4000), "The slot is the number times this.", 1),
        **dict.fromkeys(("type", "digits", "words", "words_language"), IGNORED),
    },
    what="a range",
)
LIST_FILE = Keys(
    {
        "file": Key(WORDS, "A text file with a name on each line, or a CSV table."),
        "in": Key(WORDS, "The heading of the file's column of names."),
        "out": Key(WORDS, "The heading of the file's column of values."),
    }
)
LIST = Keys(
    {
        "values": Key(ENTRIES, default=[]),
        "range": Key(RANGE, "Numbers."),
        "wildcard": Key(FLAG, "Any speech.", False),
        **LIST_FILE.keys,
        "code": Key(choice("digits", "letters", "alphanumeric"), "Characters, said one by one."),
        "length": Key(many(number(1, LONGEST_CODE, places=0)), "Of a code; or its least and its most."),
        "secret": Key(FLAG, "The code reaches actions, and no log, page or recording.", False),
        "type": Key(choice("time", "date", "duration")),
        "repeat": Key(WORDS, "The template of one item, of which several may be said."),
        "between": Key(WORDS, "The template of what parts two items."),
        "most": Key(number(1, MOST_ITEMS, places=0), "The most items.", 5),
    },
    name="list",
)
SCOPE = {
    "lists": Key(named(either(ENTRIES, LIST), "the list '{}'"), "What {name} stands for.", {}),
    "expansion_rules": Key(named(words("a rule")), "What <name> stands for.", {}),
}
CONDITION = Keys({"value": Key(many(JSON), default=[]), "slot": Key(WORDS, "Copies the value to a slot.", "false")})
CONDITIONS = Key(named(either(many(JSON), CONDITION)), "Chooses among a list's values by their `context`.", {})
BLOCK = Keys(
    {
        "sentences": Key(many(words("a sentence")), default=[]),
        "slots": Key(named(JSON), "Fixed values.", {}),
        **SCOPE,
        "requires_context": CONDITIONS,
        "excludes_context": CONDITIONS,
        **dict.fromkeys(("response", "metadata", "required_keywords", "settings"), IGNORED),
    },
    name="block",
    what="a block of sentences",
)
# YAML reads an unquoted "{room}" as a table with no values.
BLOCKS = many(either(words("a sentence"), BLOCK, lambda table: any(table.values())))
INTENT = either(BLOCKS, Keys({"data": Key(BLOCKS, required=True)}), lambda table: "data" in map(str.lower, table))
SEARCH = Keys(
    {
        "beam": Key(number(1, 500)),
        "max_active": Key(number(1, 384, places=0)),
        "grammar_scale": Key(number(0, 16)),
        "word_penalty": Key(number(-100, 100)),
    }
)
AUDIO = Keys(
    {
        "device": Key(WORDS, "A part of the microphone's name."),
        "channel": Key(number(0, 63, places=0), "Counted from 0. By default the loudest is followed."),
        "output": Key(WORDS, "A part of the speaker's name."),
    }
)

# These go into a bundle. The others never do.
GRAMMAR = Keys(
    {
        "wake": Key(many(words("a wake phrase")), "Wake phrases. Without them, a command is taken at any time.", []),
        "intents": Key(named(INTENT, "the intent '{}'"), 'Sentences, such as "turn {state} [the] (light|lamp)".', {}),
        **SCOPE,
        "skip_words": Key(many(words("a skip word")), "Words that may be said anywhere in a command.", []),
        "pronunciations": Key(
            named(many(words("a pronunciation"))), "For each word, its phones in capitals or what it sounds like.", {}
        ),
        "sensitivity": Key(by_name(SENSITIVITY), "From 0 to 1; or a table of `default`, wake phrases and intents."),
        "pause": Key(by_name(PAUSE), "Seconds that a sentence which may go on waits; or a table by intent."),
        "contexts": Key(named(many(words("an intent's name"))), "Named sets of intents.", {}),
        "language": Key(WORDS, "The language of the sentences, which must be the model's."),
        "search": Key(SEARCH, "The search for commands. `edge-asr eval` tries other values.", {}),
    }
)
RECOGNITION = {
    **GRAMMAR.keys,
    "settings": IGNORED,
    "responses": IGNORED,
    "include": Key(many(WORDS), "More files of sentences, or folders of them.", []),
    "model": Key(WORDS, "A shipped model, en-us or en-us-small, or a model's folder."),
    "bundle": Key(WORDS, "A compiled bundle, in place of the sentences."),
    "second_look": Key(FLAG, "Whether a larger network judges what is in doubt.", True),
    "audio": Key(either(choice("off"), AUDIO), "The microphone and the speaker, or `off`."),
}

# What only the daemon reads: its dialogue, its actions and its services

CHIMES = ("wake", "success", "refusal")

HTTP = Keys(
    {
        "url": Key(SECRET, required=True),
        "method": Key(choice("get", "post", "put", "patch", "delete", "GET", "POST", "PUT", "PATCH", "DELETE")),
        "headers": Key(named(SECRET), default={}),
        "token": Key(SECRET, "A bearer token."),
        "json": Key(unread(JSON), "The body; the event by default."),
    }
)
PUBLISH = Keys(
    {
        "topic": Key(WORDS, required=True),
        "payload": Key(unread(JSON), "The event by default."),
        "retain": Key(FLAG, default=False),
    }
)
STEP = Keys(
    {
        "run": Key(unread(many(WORDS)), "A program and its arguments, with no shell."),
        "http": Key(either(WORDS, HTTP), "A request."),
        "mqtt": Key(either(WORDS, PUBLISH), "A message."),
        "say": Key(WORDS, "Text to speak."),
        "timeout": Key(number(0.1, 3600), "Seconds until the request is dropped, or the program killed.", 10),
        "confirm": Key(FLAG, "Acts only after a spoken yes.", False),
        "context": Key(WORDS, "Switches to this context."),
    },
    name="step",
)
FALLBACK_STEP = STEP.only("run", "http", "timeout")
HANDED_ON = choice("home_assistant")
VOICE_SERVER = Keys(
    {
        "host": Key(WORDS, default="127.0.0.1"),
        "port": Key(PORT, default=10200),
        "name": Key(WORDS, "One of the server's voices."),
    }
)
VOICE = Keys(
    {
        "espeak": Key(WORDS, "One of espeak-ng's voices.", "en-us"),
        "piper": Key(WORDS, "A Piper voice's .onnx file."),
        "wyoming": Key(VOICE_SERVER, "A text-to-speech server."),
    }
)
CONTEXT = Keys(
    {
        "default": Key(WORDS, "The context to start in."),
        "timeout": Key(number(0, 86400), "Idle seconds until it is back, or 0 for never.", 60),
    }
)
RECORD = Keys({"folder": Key(WORDS, required=True), "keep": Key(number(1, 1000, places=0), default=10)})
TLS = Keys({"ca": Key(WORDS), "certificate": Key(WORDS), "key": Key(WORDS)})
MQTT = Keys(
    {
        "host": Key(WORDS, "The broker.", "127.0.0.1"),
        "port": Key(PORT, "1883, or 8883 with TLS."),
        "username": Key(SECRET),
        "password": Key(SECRET),
        "tls": Key(either(FLAG, TLS), "`true` trusts the system's authorities.", False),
        "name": Key(WORDS, "Tells this device from others."),
        "topic": Key(WORDS, "The start of its topics."),
        "discovery": Key(FLAG, "Whether it announces itself to Home Assistant.", True),
        "discovery_prefix": Key(WORDS, default="homeassistant"),
        "requests": Key(FLAG, "Whether it takes requests, such as listen and mute.", False),
    }
)
WYOMING = Keys(
    {
        "host": Key(WORDS, default="127.0.0.1"),
        "port": Key(PORT, default=10300),
        "allow": Key(many(WORDS), "The addresses and networks that may connect.", []),
        "discovery": Key(FLAG, "Whether it announces itself by mDNS. It does unless it is on loopback."),
    }
)
WEB = Keys(
    {
        "host": Key(WORDS, default="127.0.0.1"),
        "port": Key(PORT, default=8700),
        "token": Key(SECRET, "Required on any address but loopback."),
        "root": Key(WORDS, "A folder of your own pages."),
        "origins": Key(many(words("an origin")), "Other sites whose pages may connect.", []),
    }
)
HOME_ASSISTANT = Keys(
    {
        "url": Key(SECRET, "Such as http://homeassistant.local:8123.", required=True),
        "token": Key(SECRET, "An administrator's long-lived access token.", required=True),
        "sentences": Key(FLAG, "Whether its official sentences are understood.", True),
    }
)
SATELLITE = Keys(
    {
        "name": Key(WORDS, "The device's name in Home Assistant; the host's name by default."),
        "host": Key(WORDS, "The address to listen on.", "0.0.0.0"),
        "port": Key(PORT, default=6053),
        "key": Key(SECRET, "32 bytes in base64. `edge-asr init satellite` makes one.", required=True),
    }
)
TRANSCRIBER = Keys({"host": Key(WORDS, default="127.0.0.1"), "port": Key(PORT, default=10300)})
DAEMON = {
    "mode": Key(choice("wake", "always", "push-to-talk")),
    "follow_up": Key(number(0, 60), "Seconds in which another command needs no wake phrase."),
    "context": Key(CONTEXT),
    "chimes": Key(many(choice(*CHIMES, *YES, *NO)), "`true`, or some of the chimes.", []),
    "record": Key(RECORD, "Keeps the last utterances."),
    "actions": Key(unread(named(many(STEP))), "What to do for each intent, and for `wake` and `rejected`."),
    "fallback": Key(unread(either(HANDED_ON, many(FALLBACK_STEP))), "What to do with a rejected command's audio."),
    "voice": Key(VOICE, "What speaks for `say`."),
    "mqtt": Key(MQTT),
    "wyoming": Key(WYOMING),
    "web": Key(WEB, "Serves pages, and events over a WebSocket."),
    "home_assistant": Key(HOME_ASSISTANT, "Takes its names and sentences, and sends it the commands."),
    "satellite": Key(SATELLITE, "Serves ESPHome's native API, as a voice satellite."),
    "transcriber": Key(TRANSCRIBER, "A Wyoming speech-to-text server, which gives wildcards their words."),
}
CONFIGURATION = Keys(RECOGNITION | DAEMON, what="the configuration")


def json_schema() -> Schema:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$comment": "Written by `python -m edge_asr.config.keys`.",
        "title": "An edge-asr configuration",
        **CONFIGURATION.schema,
        "type": "object",
        "anyOf": [{"required": [name]} for name in ("wake", "intents", "include", "bundle", "home_assistant")],
        "$defs": dict(sorted(DEFINITIONS.items())),
    }


if __name__ == "__main__":
    Path(__file__).with_name("schema.json").write_text(json.dumps(json_schema(), indent=1) + "\n")

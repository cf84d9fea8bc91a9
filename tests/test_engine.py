"""From audio to events: waking, ending, refusing."""

from dataclasses import replace

import numpy as np
import pytest

from edge_asr import Meaning, Recognizer
from edge_asr.binding.bundle import Bundle
from edge_asr.compiler.build import compile_grammar

from .support import (
    COMMANDS,
    HOME,
    LIGHT_OFF,
    LIGHT_ON,
    RATE,
    WOKEN,
    clip,
    gist,
    grammar,
    hear,
    model,
    recognizer,
    scene,
)

DIM = ("command", "dim", {"room": "bedroom", "level": 40})


def seconds(*names):
    return sum(len(clip(name)) for name in names) / RATE


@pytest.mark.parametrize("pause", [0, 0.3, 3])
def test_a_wake_phrase_and_a_command_with_any_pause(home, pause):
    wake, command = hear(home, scene(1, "computer", pause, "light_on", 2))
    assert gist([wake, command]) == [WOKEN, LIGHT_ON]
    assert command.text == "turn on the kitchen light"
    start, end = 1 + seconds("computer") + pause, 1 + seconds("computer", "light_on") + pause
    assert [wake.start, wake.end, command.start, command.end] == pytest.approx([1, start - pause, start, end], abs=0.2)
    assert wake.end < wake.at < wake.end + 0.4
    assert all(a.start < a.end <= b.start for a, b in zip(command.words, command.words[1:], strict=False))


def test_it_sleeps_again_after_one_command(home):
    pcm = scene(1, "light_off", 1, "hey_kitchen", "light_on", 2, "light_off", 2, "computer", "light_off", 2)
    assert gist(hear(home, pcm)) == [("wake", "hey kitchen"), LIGHT_ON, WOKEN, LIGHT_OFF]


def test_the_wake_phrase_may_be_said_again(home):
    assert gist(hear(home, scene(1, "computer", 1, "computer", "light_on", 2))) == [WOKEN, WOKEN, LIGHT_ON]


def test_the_wake_phrase_inside_a_command_is_part_of_it(home):
    assert gist(hear(home, scene(1, "computer", "computer_off", 2))) == [WOKEN, ("command", "shut_down", {})]


def test_wake_phrases_alone():
    pcm = scene(1, "computer", "computer", 1, "talk", "hey_kitchen", "talk")
    assert gist(hear(recognizer("wake: [computer, hey kitchen]"), pcm)) == [WOKEN, WOKEN, ("wake", "hey kitchen")]


@pytest.mark.parametrize(("text", "mode"), [(COMMANDS, None), (HOME, "always")])
def test_commands_with_no_wake_phrase(text, mode):
    events = hear(recognizer(text, mode=mode), scene("light_on", 1.5, "talk", 2, "light_off", 20, "light_on"))
    assert [event for event in gist(events) if event[0] != "rejected"] == [LIGHT_ON, LIGHT_OFF, LIGHT_ON]


def test_numbers_are_folded():
    assert gist(hear(recognizer(COMMANDS), scene(1, "number", 2))) == [("command", "count", {"n": 2305})]
    halved = """
    intents: {count: {sentences: 'count to {n}', slots: {n: 0, unit: m}}}
    lists: {n: {range: {from: 0, to: 9999, multiplier: -0.5}}}
    """
    assert gist(hear(recognizer(halved), scene(1, "number", 2))) == [("command", "count", {"n": -1152.5, "unit": "m"})]


def test_an_own_pronunciation_is_listened_for():
    assert gist(
        hear(recognizer("wake: xyzzy\npronunciations: {xyzzy: K AH M P Y UW T ER}"), scene(1, "computer", 1))
    ) == [("wake", "xyzzy")]


def test_a_sentence_that_cannot_go_on_ends_sooner(home):
    closed, may_go_on = (hear(home, scene(1, "computer", name, 3))[1] for name in ("light_on", "stop"))
    assert closed.at - closed.end < 0.5 < may_go_on.at - may_go_on.end < 1.1


def test_a_pause_in_mid_sentence(home):
    assert gist(hear(home, scene(1, "computer", "unfinished", 1, "to_forty", 2))) == [WOKEN, DIM]


@pytest.mark.parametrize(
    ("said", "reason"),
    [([7], "no_speech"), (["unfinished", 3], "no_match"), (["negated", 3], "no_match"), (["latte"] * 8, "too_long")],
)
def test_a_rejection_says_why(home, said, reason):
    assert gist(home.feed(scene(1, "computer", *said))) == [WOKEN, ("rejected", reason)]
    assert not home.awake


ALIKE = (
    "intents: {a: 'turn {state} the {room} {thing}'}\nlists: {state: [on, off], room: kitchen, thing: [light, lite]}"
)


def test_meanings_that_sound_alike_are_ambiguous_and_both_are_given():
    (event,) = hear(recognizer(ALIKE), scene(1, "light_on", 2))
    assert gist([event]) == [("rejected", "ambiguous")]
    both = sorted(event.meanings, key=lambda meaning: meaning.slots["thing"])
    assert both == [Meaning("a", {"state": "on", "room": "kitchen", "thing": thing}) for thing in ("light", "lite")]


def test_a_doubt_lowers_the_confidence_of_its_own_slot():
    (event,) = hear(recognizer(ALIKE + "\nsensitivity: 0.9"), scene(1, "light_on", 2))
    sure = event.slot_confidences
    assert event.confidence <= sure["thing"] <= 0.5 and min(sure["state"], sure["room"]) > 0.9


def test_other_words_for_the_same_meaning_are_no_rival():
    blocks = "[{sentences: 'turn on the kitchen lite', slots: {room: kitchen}}, 'turn on the {room} light']"
    listener = recognizer(f"intents: {{a: {blocks}}}\nlists: {{room: kitchen}}")
    assert gist(hear(listener, scene(1, "light_on", 2))) == [("command", "a", {"room": "kitchen"})]


def test_an_unlisted_value_has_low_confidence():
    listener = recognizer("intents: {a: 'turn on the {room} light'}\nlists: {room: [garage]}")
    assert gist(hear(listener, scene(1, "light_on", 2))) == [("rejected", "low_confidence")]


@pytest.mark.parametrize("parts", [["negated"], ["light_on", "talk"], ["talk", "stop", "talk"], ["talk", "light_on"]])
def test_a_sentence_among_other_words_is_no_command(parts):
    assert {kind for kind, *_ in gist(hear(recognizer(COMMANDS), scene(1, *parts, 2)))} == {"rejected"}


def test_skip_words():
    assert gist(hear(recognizer(COMMANDS + "skip_words: [please]"), scene(1, "polite", 2))) == [LIGHT_ON]


@pytest.mark.parametrize("hiss", [0, 10, 8000])
def test_silence_and_hiss_give_nothing(hiss):
    assert hear(recognizer(HOME, mode="always"), scene(30, hiss=hiss)) == []


def test_a_context_takes_effect_at_once(home):
    home.set_context("dimming")
    assert gist(hear(home, scene(1, "computer", "light_on", 2))) == [WOKEN, ("rejected", "no_match")]
    home.feed(scene(1, "computer"))
    home.set_context("lights")
    assert gist(hear(home, scene("light_on", 2)))[-1] == LIGHT_ON


def test_a_shared_sentence_goes_to_the_first_enabled_intent():
    listener = recognizer("intents: {music: stop, timer: stop}\ncontexts: {ringing: timer}")
    for context, intent in [(None, "music"), ("ringing", "timer"), (None, "music")]:
        listener.set_context(context)
        assert gist(hear(listener, scene(1, "stop", 2))) == [("command", intent, {})]


def test_sensitivity_moves_the_threshold():
    listener, pcm = recognizer(ALIKE + "\nsensitivity: 0.99"), scene(1, "light_on", 2)
    (accepted,) = hear(listener, pcm)
    for change, kind in [(0.005, "command"), (-0.005, "rejected")]:
        listener.set_sensitivity(1 - accepted.confidence + change)
        assert [event.kind for event in hear(listener, pcm)] == [kind]


def test_a_phrase_or_an_intent_has_its_own_sensitivity():
    pcm = scene(1, "computer", "light_on", 2)
    listener = recognizer(ALIKE + "\nwake: [hey kitchen, computer]\nsensitivity: {default: 0, computer: 0.5, a: 0.9}")
    assert [event.kind for event in hear(listener, pcm)] == ["wake", "command"]
    listener.set_sensitivity(0.4, "a")
    listener.set_sensitivity(1)
    assert [event.kind for event in hear(listener, pcm)] == ["wake", "rejected"]
    noisy = scene(1, "computer", 1, hiss=2200)
    assert gist(hear(listener, noisy))[0] == WOKEN
    listener.set_sensitivity(0, "computer")
    assert hear(listener, noisy) == []


def test_push_to_talk():
    listener = recognizer(HOME, mode="push-to-talk")
    assert listener.feed(scene(1, "computer", "light_on", 3)) == []
    listener.press()
    assert listener.feed(scene(0.1, "unfinished", 4, "to_forty", 2)) == []
    listener.release()
    assert gist(listener.feed(scene(0.3))) == [DIM]
    listener.press()
    listener.release()
    assert gist(listener.feed(scene(0.3, "light_on", 2))) == [("rejected", "no_speech")]


def test_listen_stands_for_a_wake_phrase_and_cancel_drops_the_command(home):
    home.feed(scene(5))
    home.listen()
    assert home.awake and gist(home.feed(scene("light_on", 2))) == [LIGHT_ON]
    home.listen()
    home.feed(scene("unfinished", 0.5))
    assert [word.text for word in home.partial] == ["dim", "the", "bedroom"]
    home.cancel()
    assert hear(home, scene("to_forty", 2)) == []


@pytest.mark.parametrize(("said", "expected"), [("yes", ("answer", True)), ("no", ("answer", False))])
def test_a_question_takes_one_answer_whatever_the_context(home, said, expected):
    home.set_context("dimming")
    home.ask()
    assert gist(home.feed(scene(1, said, 2, said, 2))) == [expected]
    home.ask()
    assert [event.kind for event in hear(home, scene(1, "light_on", 2))] == ["rejected"]


def test_the_end_of_the_stream_closes_a_command_and_starts_afresh(home):
    pcm = scene("computer", "light_on")
    events = hear(home, pcm)
    assert gist(events) == [WOKEN, LIGHT_ON] and events[1].end <= events[1].at == round(len(pcm) / RATE, 3)
    assert hear(home, pcm) == events


def test_chunks_of_any_size_give_identical_events(home):
    pcm = scene(2, "computer", "light_on", 2, "hey_kitchen", "negated", 0.1)
    whole = hear(home, pcm)
    assert len(whole) == 4 and all(hear(home, pcm, chunk) == whole for chunk in (1, 160, 4001))


@pytest.mark.parametrize("hiss", [0, 3, 30, 300])
def test_the_network_sleeps_at_any_level_of_steady_noise(hiss):
    pcm, scored = scene(20, "computer", "light_on", 20, hiss=hiss), []
    for skip_silence in (True, False):
        listener = recognizer(HOME, skip_silence=skip_silence)
        assert gist(listener.feed(pcm)) == [WOKEN, LIGHT_ON]
        scored.append(listener.stats.steps_scored / listener.stats.steps)
    assert scored[0] < 0.15 and scored[1] > 0.999


def test_the_silence_detector_follows_a_room_that_gets_louder(home):
    home.feed(np.concatenate([scene(5, hiss=3), scene(20, hiss=300)]))
    before = home.stats.steps_scored
    home.feed(scene(20, hiss=300))
    assert home.stats.steps_scored - before < 50
    assert gist(home.feed(scene("computer", "light_on", 2, hiss=300))) == [WOKEN, LIGHT_ON]


def test_an_unlisted_word_that_is_close_to_a_listed_one_is_refused():
    for listed, kind in [("kitchen", "command"), ("kitten", "rejected"), ("chicken", "rejected")]:
        assert [
            event.kind
            for event in hear(recognizer(f"intents: {{a: turn on the {listed} light}}"), scene(1, "light_on", 2))
        ] == [kind]


WILDCARDS = """
intents: {order: "i'd like {what} with oat milk", say: "turn {what}", light: "turn on the kitchen light"}
lists: {what: {wildcard: true}}
"""


def test_a_wildcard_gives_the_times_of_whatever_was_said_there():
    pcm = scene(1, "latte", 2)
    (spelt_out,) = hear(recognizer("intents: {a: i'd like a large latte with oat milk}"), pcm)
    (event,) = hear(recognizer(WILDCARDS), pcm)
    assert (event.intent, event.text) == ("order", "i'd like ... with oat milk")
    assert event.slots["what"] == pytest.approx(
        {"start": spelt_out.words[2].start, "end": spelt_out.words[4].end}, abs=0.13
    )


def test_a_wildcard_takes_nothing_from_a_listed_sentence_and_is_no_way_in_for_talk():
    assert gist(hear(recognizer(WILDCARDS), scene(1, "light_on", 2))) == [("command", "light", {})]
    assert {event.kind for event in hear(recognizer(WILDCARDS), scene(1, "talk", 2, "number", 2, "checkout", 2))} == {
        "rejected"
    }


def test_alternatives_are_other_enabled_meanings_and_change_nothing_else():
    config = ALIKE.replace("intents: {", "intents: {b: turn on the kitchen like, ") + "\ncontexts: {c: a}"
    pcm = scene(1, "light_on", 2)
    (plain,), (event,) = hear(recognizer(config), pcm), hear(listener := recognizer(config, nbest=6), pcm)
    assert replace(event, alternatives=()) == plain and "alternatives" not in plain.to_dict()
    first, second, third, *_ = event.alternatives
    assert {first.slots["thing"], second.slots["thing"]} == {"light", "lite"}
    assert "b" in [one.intent for one in event.alternatives]
    assert first.confidence == second.confidence == event.confidence > third.confidence
    listener.set_context("c")
    assert {one.intent for one in hear(listener, pcm)[0].alternatives} == {"a"}


def test_sharpness_raises_the_confidence_of_what_is_accepted_and_nothing_else():
    def confidences(sharpness):
        judge = replace(model().settings.command_judge, sharpness=sharpness)
        changed = replace(model(), settings=replace(model().settings, command_judge=judge))
        listener = Recognizer(Bundle(compile_grammar(grammar(COMMANDS), changed).bundle))
        return [event.confidence for event in hear(listener, scene(1, "light_on", 2, "polite", 2))]

    (accepted, refused), sharpened = confidences(1), confidences(3)
    assert 0.5 < accepted < 0.998 and refused < 0.5
    assert sharpened[1] == refused and accepted < sharpened[0]
    assert sharpened[0] == pytest.approx(1 / (1 + (1 / accepted - 1) ** 3), abs=0.01)

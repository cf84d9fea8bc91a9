import pytest

from edge_asr.compiler.spelling import spoken_words

from .stages import lexicon


@pytest.mark.parametrize(
    ("typed", "spoken"),
    [
        ("Turn ON, please!", "turn on please"),
        ("Café", "cafe"),
        ("what\u2019s", "what's"),
        ("hall_lamp - left", "hall lamp left"),
        ("twenty-one", "twenty one"),
        ("50%", "fifty percent"),
        ("-3.5", "minus three point five"),
        (".5", "zero point five"),
        ("1,200", "one thousand two hundred"),
        ("010", "zero one zero"),
        ("R&B", "r and b"),
        ("$5", "$5"),
    ],
)
def test_typed_text_is_read_as_it_is_said(typed, spoken):
    assert spoken_words(typed, lexicon()) == spoken.split()

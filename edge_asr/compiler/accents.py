"""Pronunciations that the dictionary lacks although many speakers have them."""

import re

# Where the spelling matches, the phones may also be said with this change.
RULES = (
    (r"alm|olk", r"\b(AA|AO|OW) (M|K)\b", r"\1 L \2"),  # The L of calm and folk.
    (r"alm", r"\bAA M\b", "AO L M"),
    (r"^(?!.*(o|[wu]a|a[lrhuw])).*a.+[aeiou]s?$", r"\bAA\b", "AE"),  # Pasta and salami, outside the United States.
    (r"a(ff|ft|lf|ugh|th|ss|st|sk|nce|nch|nt)", r"\bAE (F|TH|S|N S|N CH|N T)\b", r"AA \1"),  # Bath, in England.
)
_ANY_SPELLING = re.compile("|".join(spelling for spelling, *_ in RULES))


def variants(word: str, phones: str) -> list[str]:
    rules = RULES if _ANY_SPELLING.search(word) else ()
    return [re.sub(old, new, phones, count=1) for spelling, old, new in rules if re.search(spelling, word)]

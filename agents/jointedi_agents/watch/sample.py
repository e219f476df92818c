"""Made-up posts in which a new code word rises, for the demo."""

from itertools import product

NEW_WORD = "zorblat"
RECENT = [
    text.format(NEW_WORD)
    for text in (
        "selling {} by the gram, message me for prices",
        "we smoked {} all night and could not stand up",
        "my dealer ran out of {} again, who has some",
        "two grams of {} for forty, delivery tonight",
        "he snorted {} in the bathroom at the party",
        "cops found an ounce of {} under his seat",
        "need {} tonight, can pay cash",
        "she has been addicted to {} since last summer",
        "pure {} in stock, discreet shipping",
        "took too much {} and woke up in hospital",
        "never mix {} with vodka, trust me",
        "anyone know where to buy strong {} around here",
    )
]
EARLIER = [
    " ".join(parts)
    for parts in product(
        ("we painted", "my sister sold", "he looked for", "she found", "they mended", "I bought"),
        ("the old bicycle", "a kitchen table", "some garden chairs", "two boxes of books", "the front door"),
        ("in the morning", "and went home", "for a friend", "last summer", "with me", "again tonight"),
    )
]

"""Where Chinese words begin and end."""

# A word further off than this does not move a boundary.
_REACH = 8
# Uses in the 60 million words that jieba counted. Below this lie names, jargon and slips.
_RARE_BELOW = 20


def words_over(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The spans of the dictionary words that overlap `text[start:end]`."""
    # Loading the dictionary takes half a second, which an English stream need not pay.
    import rjieba

    position = max(0, start - _REACH)
    spans = []
    # Without guessing at unknown words, which would glue slang to its neighbours.
    for word in rjieba.cut(text[position : end + _REACH], False):
        if position < end and position + len(word) > start:
            spans.append((position, position + len(word)))
        position += len(word)
    return spans


def is_common_word(word: str) -> bool:
    """Of a word that `words_over` found."""
    import rjieba

    return len(word) > 1 and rjieba.suggest_freq(word) >= _RARE_BELOW

"""Kinds of text that several steps must recognise alike."""

import re
from collections.abc import Iterable

HAN_RANGE = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0002ebef"
HAN = re.compile(f"[{HAN_RANGE}]")
# All white space but the plain space. A set of characters is searched for sooner than `\s` is.
OTHER_SPACES = "\t-\r\x1c-\x1f\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"


class Signalled:
    """A slow pattern that cannot match without a sign, which most texts lack and which is quick to look for."""

    def __init__(self, sign: str, pattern: str, flags: int = 0) -> None:
        self._has_sign = re.compile(sign).search
        self._pattern = re.compile(pattern, flags)

    def finditer(self, text: str) -> Iterable[re.Match[str]]:
        return self._pattern.finditer(text) if self._has_sign(text) else ()

    def sub(self, replacement: str, text: str) -> str:
        return self._pattern.sub(replacement, text) if self._has_sign(text) else text


# Chinese follows a link with no space, so a link is ASCII only. Look-behinds keep each search linear.
_PATH = r"[!#-;=?-~]"
# These count only before a path: "weed.me" may be a full stop with its space missing.
_OTHER_DOMAINS = "app|be|ca|cc|co|de|dev|eu|fr|gg|gl|hk|in|info|jp|link|ly|me|ru|social|to|tv|tw|uk|us|xyz"
LINK = Signalled(
    r"[.:](?:(?<=:)//|(?<=[Ww]{3}\.)|(?<=[A-Za-z0-9-]\.)[A-Za-z]{2})",
    # In Markdown and BBCode, it ends where its markup does.
    r"(?<=\]\()https?://[!-(*-~]+|(?<=\[url=)https?://[!-\\^-~]+"
    rf"|(?:https?://|(?<![a-z0-9])www\.){_PATH}+"
    r"|(?<![a-z0-9._%+@-])(?:[a-z0-9._%+-]{1,64}@)?(?:[a-z0-9-]{1,63}\.){1,5}"
    rf"(?:(?:com|org|net|edu|gov|io|cn|co\.uk)(?![a-z0-9])(?:/{_PATH}*)?|(?:{_OTHER_DOMAINS})/{_PATH}+)",
    re.IGNORECASE | re.ASCII,
)
# A Chinese handle ends only at a space or a colon; without one, the "@" is taken as punctuation.
HANDLE = Signalled(
    "[@/]",
    r"(?<![A-Za-z0-9])(?:@[\w-]{1,30}(?=[:：])"
    r"|@[A-Za-z0-9_]{1,64}(?:[.@][A-Za-z0-9_-]{1,64}){0,5}"
    r"|/?[ur]/[A-Za-z0-9_-]{2,32})"
    rf"|@[{HAN_RANGE}](?:[\w-]{{0,14}}(?=\s)|[\w-]{{0,3}}$)",
)
# A custom emoji's name, as Mastodon and Discord write it. ":weed:" alone may be all that an offer says.
SHORTCODE = Signalled(
    r":\w", r"(?<![A-Za-z0-9]):[A-Za-z0-9]{1,30}(?:_[A-Za-z0-9]{1,30}){1,6}:|<a?:\w{2,32}:\d{15,20}>", re.ASCII
)
ENTITY = re.compile(r"&(?:[A-Za-z]{2,8}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")

"""Tells a memorable moment, of laughter or celebration, from what was said."""

import re

_MOMENTS = {
    "laughter": re.compile(
        r"\b(?:(?:ha ?){2,20}h?|(?:he){2,20}|lol|lmf?ao|rofl|laugh(?:s|ing|ter)|hilarious|so funny)\b|😂|🤣"
    ),
    "celebration": re.compile(
        r"\b(?:(?:we|i) (?:finally |actually )?(?:did|made|shipped|crushed|cracked) it"
        r"(?! (?:wrong|again|worse|in|to|so|a|like|by|because|with|that)\b)"
        r"|nailed it|we won(?!')|we(?:'re| are) live|it finally works|finally (?:it )?work(?:s|ed|ing)"
        r"|woo+ ?hoo+|hoo?ray|hurray|yay+|(?:hell|heck) (?:yes|yeah)|let'?s go(?:o+|(?=!|$))"
        r"|celebrat(?:e|ing|ion)|congrat(?:s|ulations)|best day|so (?:happy|proud)|love it"
        r"|(?:that's|that is|this is) (?:so )?(?:amazing|awesome|incredible|fantastic)|(?:big|huge|major) milestone"
        r"|got (?:the job|promoted|engaged)|high five|champagne|applause)\b|🎉|🥳"
    ),
}
_UNREAL = re.compile(
    r"(?:\b(?:not|no|never|nothing|if|when|once|until|unless|before|wish|hope|would)|n't|'d)\b[^.!?,]*$"
)


def memorable_moment(text: str) -> str | None:
    """The kind of moment, or None."""
    lower = text.lower().replace("’", "'").strip()
    for name, pattern in _MOMENTS.items():
        for found in pattern.finditer(lower):
            if not _UNREAL.search(" ".join(lower[max(found.start() - 60, 0) : found.start()].split()[-3:])):
                return name
    return None

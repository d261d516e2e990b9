"""WebVTT, SRT and plain text, with the time stamps and speaker labels that tools put in them."""

import html
import re

import msgspec

from hookd_plugins.voice.cues import Cue, is_assistant, is_user, moment

_CLOCK = r"\d{1,3}(?::\d\d?){1,2}(?:[.,]\d{1,6})?"
_TIMING = re.compile(rf"({_CLOCK}) {{0,9}}--> {{0,9}}({_CLOCK})")
_STAMPED = re.compile(rf"\[{_TIMING.pattern}\]|[\[(]{_CLOCK}(?: ?[ap]m)?[\])]|{_CLOCK}(?= |$)(?: -)?", re.IGNORECASE)
_DATED = re.compile(r"[\[(]?(\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.,]{0,13}(?:Z|[+-]\d\d:?\d\d)?)[\])]?(?: -|:)?(?= |$)")
_BULLET = re.compile(r"(?:[-*•>]|#{1,6}) +")
_TABULAR = re.compile(r"(\d{1,10})\t(\d{1,10})\t")  # Whisper's TSV, in milliseconds
_NAME = r"[^\W\d][\w.'’-]{0,30}(?:,? [\w.'’()/#-]{1,30}){0,3}"
_LABEL = re.compile(
    rf"\[({_NAME})\]:|\[({_NAME})\](?= +\S)"
    rf"|\**({_NAME}?)(?: [\[(]{_CLOCK}[\])])?\**:\**(?= |$)",
    re.I,
)
# Otter and Teams put a name and a time above the words.
_HEADING = re.compile(rf"({_NAME}?)(?: {{2,9}}|\t){_CLOCK}")
_NO_NAMES = re.compile(
    r"\b(?:i|my|is|are|the|a|to|this|here|so|notes?|todo|reminder|ps|date|title|subject|topic|transcript|duration"
    r"|recorded|language|example|question|update|error|warning|also|okay|ok|first|second|next|fact|thing"
    r"|music|applause|laugh\w*|chuckles?|sighs?|coughs?|clears|silence|pause|noise|inaudible|crosstalk|blank_audio)"
    r"\b(?<!speaker a)",
    re.IGNORECASE,
)
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,60})? ([^<>]{1,80})>", re.IGNORECASE)
_MARKUP = re.compile(r"<[^<>]{1,120}>|\{\\[^{}]{1,60}\}")


def has_timings(text: str) -> bool:
    lines = text.lstrip()[:4000].split("\n")
    return lines[0].upper().startswith("WEBVTT") or any(_TIMING.match(line.strip()) for line in lines)


def read_captions(text: str) -> list[Cue]:
    """WebVTT and SRT. It goes by lines, since editors add and drop the blank ones between blocks."""
    lines = [line.strip() for line in text.split("\n")]
    filled = [number for number, line in enumerate(lines) if line]
    cues: list[Cue] = []
    span: tuple[float, float] | None = None
    speaker, shown = "", ("", 0.0)  # the last line, and until when it was on the screen
    for number, following in zip(filled, [*filled[1:], None], strict=False):
        line, opens_block = lines[number], not lines[number - 1]
        if timing := _TIMING.match(line):
            span, speaker = (_seconds(timing[1]), _seconds(timing[2])), ""
        elif opens_block and re.match(r"(?:NOTE|STYLE|REGION)\b", line):
            span = None
        elif (
            following is not None
            and _TIMING.match(lines[following])
            and _is_cue_id(line, opens_block, following - number)
        ):
            continue
        elif span:
            for position, part in enumerate(_VOICE.split(line)):
                words = html.unescape(_MARKUP.sub("", part)).strip().removeprefix(">>").removeprefix("- ").strip()
                if position % 2:
                    speaker = words
                elif words:
                    if shown != (words, span[0]):  # rolling captions show each line again in the next cue
                        cues.append(Cue(words, speaker, *span))
                    shown = (words, span[1])
    return split_labels(cues)


def _is_cue_id(line: str, opens_block: bool, lines_to_timing: int) -> bool:
    return line.isdigit() or (opens_block and lines_to_timing == 1)


def read_plain(text: str) -> list[Cue]:
    cues = []
    speaker = ""
    for written in map(str.strip, text.split("\n")):
        line = written[bullet.end() :] if (bullet := _BULLET.match(written)) else written
        if dated := _DATED.match(line):
            cues.append(Cue(line[dated.end() :].strip(), speaker, time=moment(dated[1])))
        elif row := _TABULAR.match(line):
            cues.append(Cue(line[row.end() :], "", int(row[1]) / 1000, int(row[2]) / 1000))
        elif (heading := _HEADING.fullmatch(line)) and not _NO_NAMES.search(heading[1]):
            speaker = heading[1]
        elif stamp := _STAMPED.match(line):
            start, end = (_seconds(clock) if clock else None for clock in stamp.groups())
            cues.append(Cue(line[stamp.end() :].strip(), speaker, start, end))
        elif line.lower() != "start\tend\ttext":
            cues.append(Cue(line, speaker))
    return split_labels([cue for cue in cues if cue.text])


def split_labels(cues: list[Cue]) -> list[Cue]:
    """Take "Anna: hello" as Anna's words, and the lines after it too. One colon among many lines names nobody."""
    labels = [None if cue.speaker else _label(cue.text) for cue in cues]
    names = [label[0] for label in labels if label]
    if len(names) < 2 and len(cues) > 1 and not any(is_assistant(name) or is_user(name) for name in names):
        return cues
    labelled, speaker = [], ""
    for cue, label in zip(cues, labels, strict=True):
        speaker, words = label or (cue.speaker or speaker, cue.text)
        labelled.append(msgspec.structs.replace(cue, text=words, speaker=speaker))
    return labelled


def _label(text: str) -> tuple[str, str] | None:
    found = _LABEL.match(text)
    name = found and (found[1] or found[2] or found[3])
    if found and found[2] and found[2].islower() and not re.match("speaker|user$|assistant$", found[2]):
        return None  # "[door slams]"
    return (name, text[found.end() :].strip()) if found and name and not _NO_NAMES.search(name) else None


def _seconds(clock: str) -> float:
    return sum(float(part) * 60.0**n for n, part in enumerate(reversed(clock.replace(",", ".").split(":"))))

"""YAML mappings as people type them, read within limits and rewritten one key at a time."""

import re
from typing import Any

import msgspec
import yaml
from frontmatter.default_handlers import SafeDumper, SafeLoader

from hookd.errors import HookdError

MAX_CHARACTERS = 64 * 1024
MAX_DEPTH = 20

_NULL = "tag:yaml.org,2002:null"
_INDENTING_TABS = re.compile(r"^\t+", re.MULTILINE)


class _Loader(SafeLoader):  # type: ignore[misc,valid-type]
    """Leaves dates as the text that was written."""


class _Dumper(SafeDumper):  # type: ignore[misc,valid-type]
    def ignore_aliases(self, data: object) -> bool:
        return True


_Loader.yaml_implicit_resolvers = _Dumper.yaml_implicit_resolvers = {
    first: [(tag, pattern) for tag, pattern in resolvers if not tag.endswith(":timestamp")]
    for first, resolvers in SafeLoader.yaml_implicit_resolvers.items()
}


class Field(msgspec.Struct, frozen=True):
    key: str
    node: Any
    lines: range  # of the source, counted from 0
    begins_line: bool

    @property
    def name(self) -> str:
        return plain_key(self.key)

    def words(self) -> Any:
        """The value with every scalar as it was typed: `no` and `1.10` are text here."""
        return _words(self.node)

    def value(self) -> Any:
        """The value with YAML's types, as far as JSON has them."""
        try:
            return msgspec.json.decode(msgspec.json.encode(_Loader("").construct_document(self.node)))
        except (yaml.YAMLError, ValueError, TypeError, KeyError, AttributeError, OverflowError):
            return self.words()


def plain_key(key: str) -> str:
    """`Max-Lines`, `maxLines` and `max_lines` are one key."""
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


def read_fields(source: str, where: str, first_line: int = 1) -> list[Field]:
    if len(source) > MAX_CHARACTERS:
        raise HookdError(f"the YAML is over the limit of {MAX_CHARACTERS:,} characters", "shorten it", where)
    source = _INDENTING_TABS.sub(lambda tabs: "  " * len(tabs[0]), source) if "\t" in source else source
    try:
        _check_size(source, where)
        root = yaml.compose(source, _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        cause = f"the YAML does not parse: {getattr(error, 'problem', None) or 'it holds a control character'}"
        fix = "mend that line; a value with a colon or a bracket in it needs quotes"
        raise HookdError(cause, fix, f"{where}:{mark.line + first_line}" if mark else where) from None
    if root is None:
        return []
    if not isinstance(root, yaml.MappingNode):
        raise HookdError("the YAML is not a set of keys and values", "write one `key: value` on each line", where)
    return [
        Field(
            str(_words(key)),
            node,
            range(key.start_mark.line, _end_line(key, node)),
            begins_line=not (root.flow_style or key.start_mark.column),
        )
        for key, node in root.value
    ]


def write_fields(values: dict[str, Any]) -> str:
    """One line or block for each key, with lists of plain values on one line."""
    if not values:
        return ""
    # The empty list keeps PyYAML from putting a mapping of plain values on a single line.
    text = yaml.dump(
        {**values, "\0": []}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=2**20
    )
    return text[: text.rindex("\n", 0, -1) + 1]


def _check_size(source: str, where: str) -> None:
    """Refuse what would overflow the parser's stack, or expand without bound."""
    if "*" not in source and sum(map(source.count, ("[", "{", "- ", "-\n", "? ", ": ", ":\n"))) <= MAX_DEPTH:
        return
    depth = 0
    scalars = set()
    for event in yaml.parse(source, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise HookdError(f"the YAML is nested over {MAX_DEPTH} levels deep", "flatten it", where)
        if isinstance(event, yaml.ScalarEvent) and len(event.value) < 200:
            scalars.add(event.anchor)
        if isinstance(event, yaml.AliasEvent) and event.anchor not in scalars:
            raise HookdError(
                f"the YAML alias *{event.anchor} is not supported", "write the value out, in quotes", where
            )


def _words(node: Any) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_words(item) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        return {str(_words(key)): _words(value) for key, value in node.value}
    return "" if node.tag == _NULL else node.value


def _end_line(key: Any, node: Any) -> int:
    # A block's own end mark lies beyond the comments that follow it, so take that of its last value.
    while isinstance(node, yaml.CollectionNode) and not node.flow_style and node.value:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return int(max(key.start_mark.line + 1, node.end_mark.line + bool(node.end_mark.column)))

"""YAML."""

from recuse.syntax.definition_forms import KEY, Forms, each
from recuse.syntax.language import HASH, FreeOrder, Language, ParseError, captured
from recuse.syntax.node_paths import NodeTypes
from recuse.syntax.node_roles import NodeRoles

_QUERY = (
    "(block_mapping_pair key: (_) @name) @entity (flow_pair key: (_) @name) @entity\n"
    + captured("comment", "comment")
    + captured("text", "plain_scalar")
    + captured("quoted", "single_quote_scalar", "double_quote_scalar")
    + captured("verbatim", "block_scalar")
    + captured("block", "block_mapping", "block_sequence")
)


def _strict_parser(text: bytes) -> ParseError | None:
    """Read only the events, so no tag is looked up and no alias is expanded."""
    import yaml

    anchors = set()
    try:
        for event in yaml.parse(text, yaml.CSafeLoader):
            if not isinstance(event, yaml.AliasEvent):
                anchors.add(getattr(event, "anchor", None))
            elif event.anchor not in anchors and event.start_mark:
                return ParseError(event.start_mark.line, f"the alias *{event.anchor} has no anchor")
    except yaml.MarkedYAMLError as error:
        return ParseError(error.problem_mark.line if error.problem_mark else 0, error.problem or "not YAML")
    except yaml.YAMLError:
        return ParseError(0, "a character that YAML does not allow")
    return None


LANGUAGES = [
    Language(
        "YAML",
        ".yml .yaml",
        grammar="yaml",
        query=_QUERY,
        strict_parser=_strict_parser,
        program=False,
        data=True,
        forms=Forms(each("block_mapping_pair flow_pair", KEY), repeatable=(b"<<",), bare_keys=True),
        roles=NodeRoles(sequences=NodeTypes("block_sequence flow_sequence")),
        order=FreeOrder(effects=rb"<<:"),
        indented=True,
        comments=HASH,
        directives=rb"#cloud-config",
    )
]

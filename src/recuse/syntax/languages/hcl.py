"""HCL and Terraform. Attributes and Terraform's own blocks are free; nested blocks, such as provisioners, are not."""

import re

from recuse.syntax.definition_forms import KEY, Form, Forms, PackageRules, through
from recuse.syntax.language import (
    HASH,
    HEREDOC,
    SLASHES,
    TEMPLATES,
    FreeOrder,
    Language,
    captured,
)
from recuse.syntax.node_paths import NodePaths, NodeTypes
from recuse.syntax.node_roles import NodeRoles

_NAMED = "resource|data|ephemeral|module|variable|output|check"

_QUERY = f"""
(config_file (body (block . (identifier) @name (#has? @name "^({_NAMED}|locals|provider)$")) @entity))
(config_file (body (block . (identifier) @_kind (string_lit) @name (#has? @_kind "^({_NAMED}|provider)$"))))
((heredoc_template) @verbatim (#has? @verbatim "^<<-"))
((heredoc_template) @string (#has? @string "^<<[^-]"))
""" + (captured("comment", "comment") + captured("string", "string_lit", "quoted_template"))

_FORMS = Forms(
    {
        "attribute": Form("attribute", "identifier"),
        "object_elem": KEY,
        "block": Form(
            "block",
            "2/?string_lit 1/?string_lit",
            variant="identifier string_lit",
            needs=rf"^({_NAMED})\s",
        ),
    },
    wrappers=through("body"),
    shared_block=NodePaths(r"block/^locals\s*\{"),
    repeatable=(),
    bare_keys=True,
)

_MODULE = PackageRules(
    declared=rb'\n(?:%b) (?:"[\w-]+" )?"([\w-]+)"|\n  ([\w-]+) *=' % _NAMED.encode(),
    nouns=("block", "attribute"),
    build_conditions=lambda path, _: (
        set() if re.search(r"(?<!\boverride)(?<!_override)\.tf$", path) else None
    ),
)

LANGUAGES = [
    Language(
        "Terraform",
        ".tf .tfvars .hcl",
        comments=HASH + b"|" + SLASHES,
        strings=TEMPLATES,
        verbatim=HEREDOC,
        grammar="hcl",
        query=_QUERY,
        forms=_FORMS,
        package=_MODULE,
        roles=NodeRoles(sequences=NodeTypes("literal_value")),
        order=FreeOrder(
            members={"body": "attribute", "object": "object_elem"}, array_item="object", body="body"
        ),
        indented=True,
        spaced=True,
        lined=True,
    )
]

"""Shell scripts. The grammar reads sh and Bash, and not zsh or fish."""

import re
from dataclasses import replace
from os import fsdecode
from posixpath import commonprefix, dirname, join

from recuse.syntax.definition_forms import Form, Forms
from recuse.syntax.language import HASH, HEREDOC, Language, child_of, named
from recuse.syntax.node_paths import NONE, NodePaths, NodeTypes
from recuse.syntax.node_roles import NodeRoles
from recuse.syntax.symbols.imports import EVERYTHING, Binding, ImportMatches
from recuse.syntax.symbols.modules import Module, SourceTree, first_file, roots_of
from recuse.syntax.symbols.scope_rules import ScopeRules, SymbolKind

_STRINGS = (
    rb"""\\[^\r\n]|\$'(?:[^'\\]|\\[\s\S])*+'|'[^']*+'|\$\{[^{}\n]*+\}"""
    rb"""|"(?:\$\([^()]*+\)|[^"\\]|\\[\s\S])*+"|""" + HEREDOC
)

_SOURCE = re.compile(rb"(?<![^\s;&|({])(?:source|\.)[ \t]++((?:\$\(.*\)|[^\s;&|)])++)")
_KNOWN_END = re.compile(rb"(?:.*\$\{?\w[^/]*/|.*[)}`]/)?(?:\.\.?/)*(\w[\w./-]*\.(?:ba)?sh)")


def _imports(text: bytes) -> ImportMatches:
    """Each `source`, by the end of its path: `lib/a.sh` for `"$ROOT/lib/a.sh"`.

    A file that is tested for first, or is in the user's home, may be any file or none.
    """
    for match in _SOURCE.finditer(text):
        if not re.search(
            rb"(?:^|[\n;&|({]|\bthen|\bdo|\belse)[ \t]*\Z", text[max(match.start() - 80, 0) : match.start()]
        ):
            continue  # an argument, as in `find . -name a`
        path = _KNOWN_END.fullmatch(re.sub(rb"[\"']", b"", match[1]))
        is_known = (
            path and b"HOME" not in match[1] and not re.search(rb"-[efrs] .*" + re.escape(path[1]), text)
        )
        yield match, Binding(EVERYTHING, fsdecode(path[1]) if path and is_known else None)


def _find_module(project: SourceTree, path: str, name: str) -> Module | None:
    """The nearest file whose path ends so. Only a run of the script tells which folder it starts from."""
    roots = sorted(roots_of(project, name), key=lambda root: -len(commonprefix((f"{root}/", path))))
    return first_file(project, "Shell", (join(root, name) for root in (dirname(path), *roots)))


_LISTS = "program,compound_statement,subshell,do_group,if_statement,elif_clause,else_clause,case_item"

_SCOPES = ScopeRules(
    family="Shell",
    imports=_imports,
    find_module=_find_module,
    headers=(
        rb"\n[ \t]*+(?:function +(?=\w)|(?=\w++ *\(\)))(\w++)()",
        rb"[\s;(](\w++)\+?=()",
    ),
    # A function sees its caller's variables, so the file is the only scope.
    names=NodeTypes("word variable_name"),
    prose=NodeTypes("heredoc_redirect heredoc_start heredoc_body heredoc_content heredoc_end"),
    declares={
        SymbolKind.FUNCTION: NodePaths("function_definition/name"),
        SymbolKind.LOCAL: NodePaths(
            rf"""{_LISTS},list,while_statement,declaration_command,variable_assignments/variable_assignment/name
            redirected_statement,negated_command,c_style_for_statement,pipeline/variable_assignment/name
            variable_assignment/name/name declaration_command/variable_name for_statement/variable
            command/^(\w+=\S*\s+)*(read|mapfile|readarray|getopts|printf\s+-v)\s/argument
            expansion/^..\w+:?=/variable_name binary_expression/^\w+\s*=(?!=)/left"""
        ),
    },
    classes=set(),
    scopes=set(),
    members=NONE,
    qualifiers=NONE,
    # Plain words, and the ways to read a variable that allow for its being unset.
    labels=NodePaths(
        r"""command/argument command/variable_assignment/name variable_assignment/value
        concatenation,array,file_redirect,herestring_redirect,case_item,case_statement,for_statement/word
        test_command,binary_expression,unary_expression,expansion/word unset_command/*
        expansion/^..\w+:?[-+?]/variable_name unary_expression/^-[nz]\s/*/*/variable_name"""
    ),
    callees=NONE,
    stands_for=NONE,
    ambient=b"""CDPATH COLUMNS EDITOR HOME HOSTNAME IFS LANG LC_ALL OLDPWD OPTARG OPTIND OSTYPE PATH PS1 PWD RANDOM
        REPLY SHELL TERM TMPDIR UID USER awk cat cd cp curl date docker echo find git grep install kill ls make
        mkdir mktemp mv popd printf pushd python readlink realpath rm sed seq sort sudo tar test timeout which""",
    dynamic_module=rb"\beval\s",
    open_world=True,
)

_SHELL = Language(
    "Shell",
    ".zsh .fish",
    also="!zsh !ksh !fish",
    comments=HASH,
    strings=_STRINGS,
    directives=rb"#(?:SBATCH|PBS|compdef)\b.*",
    marks=(rb"\\\r?\n(?=[ \t\r]*\n)",),
    indented=True,
    spaced=True,
    lined=True,
    line_ends=True,
)

LANGUAGES = [
    _SHELL,
    replace(
        _SHELL,
        files=".sh .bash",
        also="!sh !bash !dash",
        grammar="bash",
        query=named("function_definition"),
        partial_grammar=True,
        is_statement=child_of(_LISTS.replace(",", " "), besides="function_definition word extglob_pattern"),
        roles=NodeRoles(blocks=NodeTypes("compound_statement"), sequences=NodeTypes("list")),
        forms=Forms(
            {"function_definition": Form("function")}, rebinds=True, sequential=("function_definition",)
        ),
        scopes=_SCOPES,
    ),
]

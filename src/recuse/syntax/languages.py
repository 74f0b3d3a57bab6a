"""Every language that Recuse parses, as data. To add one, add a row to `LANGUAGES`.

A row's query marks nodes with these captures:

    @entity, @name   a named place that code can be in; several names are joined
    @comment         prose, whose wrapping means nothing
    @string          text in which every byte counts
    @text            words, where it counts whether a space parts them
    @block           one level of nesting
    @layout          punctuation that formatters add and remove
    @tuple           brackets in which a trailing comma has a meaning
"""

import importlib
from dataclasses import dataclass
from functools import cache
from posixpath import basename, splitext

import tree_sitter


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    files: str  # suffixes and whole names
    grammar: str = ""  # `module` or `module:function`; empty where the language is not parsed
    query: str = ""
    indented: bool = False  # indentation has a meaning
    spaced: bool = False  # it counts whether a space parts two tokens
    lined: bool = False  # it counts where a line starts
    either_quote: bool = False  # ' and " delimit the same string
    optional_semicolon: bool = False
    data: bool = False  # entities are keys


def _named(*kinds: str) -> str:
    return "".join(f"({kind} name: (_) @name) @entity\n" for kind in kinds)


def _all(capture: str, *kinds: str) -> str:
    return "".join(f"({kind}) @{capture}\n" for kind in kinds)


_PYTHON = (
    _named("function_definition", "class_definition")
    + _all("comment", "comment")
    + _all("string", "string_content")
    + _all("block", "block")
    + _all("layout", "line_continuation")
    + _all("tuple", "tuple", "tuple_pattern", "subscript")
    + """
    (expression_statement . (string (string_content) @comment) .)
    (import_from_statement ["(" ")"] @layout)
    (return_statement (parenthesized_expression ["(" ")"] @layout))
    (assignment (parenthesized_expression ["(" ")"] @layout))
    (if_statement (parenthesized_expression ["(" ")"] @layout))
    """
)

_SCRIPT = (
    _all("block", "statement_block")
    + _named(
        "function_declaration", "generator_function_declaration", "class_declaration", "method_definition"
    )
    + _all("comment", "comment")
    + _all("string", "string_fragment", "regex_pattern")
    + """
    (variable_declarator name: (identifier) @name
      value: [(arrow_function) (function_expression) (class)]) @entity
    (assignment_expression left: (_) @name right: [(arrow_function) (function_expression)]) @entity
    (pair key: (_) @name value: [(arrow_function) (function_expression)]) @entity
    (call_expression
      arguments: (arguments . (string) @name [(arrow_function) (function_expression)] .)) @entity
    (return_statement (parenthesized_expression ["(" ")"] @layout))
    """
)

_TYPESCRIPT = _SCRIPT + _named(
    "abstract_class_declaration",
    "interface_declaration",
    "enum_declaration",
    "type_alias_declaration",
    "internal_module",
)

_GO = (
    _all("block", "block")
    + _named("function_declaration", "type_spec")
    + _all("comment", "comment")
    + _all("string", "interpreted_string_literal", "raw_string_literal", "rune_literal")
    + """
    (method_declaration
      receiver: (parameter_list (parameter_declaration
        type: [(pointer_type (_) @name) (type_identifier) @name (generic_type) @name]))
      name: (_) @name) @entity
    """
)

_JAVA = (
    _all("block", "block")
    + _named("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
    + _named("annotation_type_declaration", "method_declaration", "constructor_declaration")
    + _all("comment", "line_comment", "block_comment")
    + _all("string", "string_literal", "character_literal")
)

_RUST = (
    _all("block", "block")
    + _named(
        "function_item",
        "struct_item",
        "enum_item",
        "union_item",
        "trait_item",
        "mod_item",
        "macro_definition",
    )
    + "(impl_item trait: (_)? @name type: (_) @name) @entity\n"
    + _all("comment", "line_comment", "block_comment")
    + _all("string", "string_literal", "raw_string_literal", "char_literal")
    + _all("tuple", "tuple_expression", "tuple_type", "tuple_pattern")
)

_C = (
    _all("block", "compound_statement")
    + _all("comment", "comment")
    + _all("string", "string_literal", "char_literal")
    + """
    (function_definition declarator: [
      (function_declarator declarator: (_) @name)
      (_ (function_declarator declarator: (_) @name))
      (_ (_ (function_declarator declarator: (_) @name)))]) @entity
    (struct_specifier name: (_) @name body: (_)) @entity
    (union_specifier name: (_) @name body: (_)) @entity
    (enum_specifier name: (_) @name body: (_)) @entity
    """
)

_CPP = (
    _C
    + _named("namespace_definition")
    + _all("string", "raw_string_literal")
    + "(class_specifier name: (_) @name body: (_)) @entity"
)

_C_SHARP = (
    _all("block", "block")
    + _named("class_declaration", "struct_declaration", "interface_declaration", "enum_declaration")
    + _named("record_declaration", "method_declaration", "constructor_declaration", "property_declaration")
    + _all("comment", "comment")
    + _all("string", "string_literal", "verbatim_string_literal", "raw_string_literal", "string_content")
    + _all("string", "character_literal")
)

_RUBY = (
    _named("method", "singleton_method", "class", "module")
    + "(call arguments: (argument_list . (string) @name) block: (do_block)) @entity\n"
    + _all("comment", "comment")
    + _all("string", "string_content", "heredoc_content")
)

_PHP = (
    _all("block", "compound_statement")
    + _named("function_definition", "method_declaration", "class_declaration", "interface_declaration")
    + _named("trait_declaration", "enum_declaration")
    + _all("comment", "comment")
    + _all("string", "string_content", "nowdoc_string")
)

_JSON = "(pair key: (_) @name) @entity\n" + _all("comment", "comment") + _all("string", "string")

_YAML = (
    "(block_mapping_pair key: (_) @name) @entity (flow_pair key: (_) @name) @entity\n"
    + _all("comment", "comment")
    + _all("text", "plain_scalar", "block_scalar", "single_quote_scalar", "double_quote_scalar")
    + _all("block", "block_mapping", "block_sequence")
)

_TOML = (
    "".join(
        f"({kind} . [(bare_key) (dotted_key) (quoted_key)] @name) @entity\n"
        for kind in ("table", "table_array_element", "pair")
    )
    + _all("comment", "comment")
    + _all("string", "string")
)

TEXT = Language("text", "", indented=True, spaced=True, lined=True)
"""Any other file. Nothing is known of it, so only the width of spaces is layout."""

LANGUAGES = (
    Language("Python", ".py .pyi .pyw", "python", _PYTHON, indented=True, either_quote=True),
    Language(
        "JavaScript", ".js .jsx .mjs .cjs", "javascript", _SCRIPT, either_quote=True, optional_semicolon=True
    ),
    Language(
        "TypeScript",
        ".ts .mts .cts",
        "typescript:language_typescript",
        _TYPESCRIPT,
        either_quote=True,
        optional_semicolon=True,
    ),
    Language(
        "TSX", ".tsx", "typescript:language_tsx", _TYPESCRIPT, either_quote=True, optional_semicolon=True
    ),
    Language("Go", ".go", "go", _GO),
    Language("Java", ".java", "java", _JAVA),
    Language("Rust", ".rs", "rust", _RUST),
    Language("C", ".c", "c", _C),
    Language("C++", ".h .cc .cpp .cxx .hh .hpp .hxx", "cpp", _CPP),
    Language("C#", ".cs", "c_sharp", _C_SHARP),
    Language("Ruby", ".rb .rake .gemspec .ru Gemfile Rakefile", "ruby", _RUBY, either_quote=True),
    Language("PHP", ".php", "php:language_php", _PHP, either_quote=True),
    Language("JSON", ".json .jsonc composer.lock Pipfile.lock flake.lock", "json", _JSON, data=True),
    Language("YAML", ".yml .yaml", "yaml", _YAML, indented=True, either_quote=True, data=True),
    Language("TOML", ".toml Cargo.lock poetry.lock uv.lock pdm.lock Pipfile", "toml", _TOML, data=True),
    Language("bracketed text", ".kt .kts .swift .dart .gradle .groovy .proto .sol .cu .cuh .m .mm .zig .sql"),
    Language(
        "prose",
        ".md .mdx .markdown .rst .adoc README LICENSE NEWS CHANGES CHANGELOG",
        indented=True,
        spaced=True,
    ),
    Language("Make", "Makefile GNUmakefile makefile .mk .mak", spaced=True, lined=True),
    Language("markup", ".css .scss .less .html .htm .xml .svg .csproj .vue .tex .sty", spaced=True),
)

_BY_FILE = {name: language for language in LANGUAGES for name in language.files.split()}


def language_of(path: str) -> Language:
    name = basename(path)
    return _BY_FILE.get(name) or _BY_FILE.get(splitext(name)[1].lower(), TEXT)


@cache
def grammar(language: Language) -> tree_sitter.Language:
    module, _, function = language.grammar.partition(":")
    return tree_sitter.Language(
        getattr(importlib.import_module(f"tree_sitter_{module}"), function or "language")()
    )


@cache
def query(language: Language, source: str) -> tree_sitter.Query:
    """Compiled on first use, which takes a quarter of a second for the largest grammar."""
    return tree_sitter.Query(grammar(language), source)

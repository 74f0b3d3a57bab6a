"""Rust."""

import re
from collections.abc import Iterator
from functools import partial
from os import fsdecode
from posixpath import basename, dirname, join, splitext

from tree_sitter import Node

from recuse.syntax.definition_forms import TYPE, Definition, Form, Forms, each
from recuse.syntax.language import FreeOrder, Language, captured, named, usual_statement
from recuse.syntax.node_paths import NodePaths, NodeTypes, field, follow
from recuse.syntax.node_roles import NodeRoles
from recuse.syntax.styles import blank_lines
from recuse.syntax.symbols.call_rules import CallRules
from recuse.syntax.symbols.facts import FactRules, Literal
from recuse.syntax.symbols.imports import COMMENTS, EVERYTHING, Binding, ImportMatches
from recuse.syntax.symbols.modules import Module, SourceTree, enclosing, first_file
from recuse.syntax.symbols.outline import Outline, Symbol
from recuse.syntax.symbols.scope_rules import BLOCK, BRACKETS, ScopeRules, SymbolKind
from recuse.syntax.symbols.signatures import Parameter, Signature, text_of

_QUERY = (
    captured("block", "block")
    + named(
        "function_item",
        "struct_item",
        "enum_item",
        "union_item",
        "trait_item",
        "mod_item",
        "macro_definition",
    )
    + "(impl_item trait: (_)? @name type: (_) @name) @entity\n"
    + captured("comment", "line_comment", "block_comment")
    + captured("string", "string_literal", "raw_string_literal", "char_literal")
    + captured("tuple", "tuple_expression", "tuple_type", "tuple_pattern")
)


def _may_be_macro(text: bytes, group: list[Definition]) -> bool:
    """Whether imports of one name from several crates may be of a macro and a type, which can share it."""
    name = group[0].name
    if group[0].noun != "import":
        return False
    crates = {text[it.start : it.end].partition(b"::")[0].split()[-1] for it in group}
    return len(crates) > 1 and bool(re.search(rb"derive\([^)]*\b%b\b|\b%b!" % (name, name), text))


def _discriminants(scope: Node) -> Iterator[Definition]:
    for node in follow(scope, "?enum_variant_list/enum_variant"):
        if (value := text_of(field(node, "value"))) and not follow(
            node, "<</?attribute_item"
        ):  # it may be `cfg`
            yield Definition((b"discriminant", value), value, "discriminant", *node.byte_range)


_FORMS = Forms(
    {
        **each("function_item function_signature_item", Form("function")),
        **each("const_item static_item", Form("constant")),
        **each("struct_item enum_item union_item trait_item type_item associated_type", TYPE),
        "mod_item": Form("module", space="type"),
        "enum_variant": Form("member"),
        "field_declaration": Form("field"),
        "field_initializer": Form("field", "field"),
        "shorthand_field_initializer": Form("field", "identifier"),
        "impl_item": Form("implementation", "trait", "impl", variant="type type_parameters where_clause"),
        "use_declaration": Form("import", "argument/list|alias|name|use_list>+", "import", part=rb"^(\w+)$"),
    },
    {"impl_item": "trait type type_parameters where_clause"},
    repeatable=(b"_", b"self"),
    condition=rb"#\[\s*cfg\b",
    defined_in=_discriminants,
    may_coexist=_may_be_macro,
)

_ORDER = FreeOrder(
    effects=rb"(?:pub )?use .*\*|#\[macro_use",
    imports="extern_crate_declaration use_declaration",
    implicit=rb"use .* as _\b|impl\b.*\b(?:ToString|(?:Try)?Into<.*>) for ",
    wrappers="expression_statement",
    members={
        "source_file": "const_item static_item type_item",
        "field_initializer_list": "field_initializer shorthand_field_initializer",
        "declaration_list": "field_declaration const_item function_signature_item",
    },
    names=NodePaths("use_list/identifier use_list/scoped_identifier use_list/use_as_clause use_list/self"),
)


def _imports(text: bytes) -> ImportMatches:
    for match in re.finditer(rb"mod\s+(\w+)\s*;", text):
        if b"path" not in text[max(text.rfind(b";", 0, match.start()), 0) : match.start()]:
            yield match, Binding(match[1], fsdecode(match[1]))
    for match in re.finditer(rb"use\s+((?://.*|[\w\s:{},*])++);", text):
        prefixes: list[list[bytes]] = [[]]
        for item, mark in re.findall(rb"([^{},]*)([{},]|$)", COMMENTS.sub(b"", match[1])):
            original, *alias = re.split(rb"\sas\s", item)
            words = re.findall(rb"\w+|\*", original)
            path = prefixes[-1] + (words if words != [b"self"] or mark == b"{" else [])
            if mark == b"{":
                prefixes.append(path)
            elif words and path:
                name = alias[0].strip() if alias else path[-1]
                yield match, Binding(name, None, tuple(word for word in path if word != EVERYTHING))
            if mark == b"}" and len(prefixes) > 1:
                prefixes.pop()


_ROOTS = ("mod.rs", "lib.rs", "main.rs")


def _folder_of(path: str) -> str:
    """Where the file's submodules are."""
    return dirname(path) if basename(path) in _ROOTS else splitext(path)[0]


def _find_module(project: SourceTree, path: str, name: str) -> Module | None:
    """Find the file of `mod name;`. The root of a test or an example has its modules beside it."""
    folders = (_folder_of(path), dirname(path))
    return first_file(project, "Rust", (join(at, name + end) for at in folders for end in (".rs", "/mod.rs")))


def _keyword_or_crate(project: SourceTree, path: str, name: str) -> Module | None:
    around = enclosing(_folder_of(path), "/")
    if name == "self":
        files = [path]
    elif name == "super":
        files = [file for at in around[1:2] for file in (f"{at}.rs", *(join(at, r) for r in _ROOTS))]
    elif name == "crate":
        files = [join(folder, root) for folder in around for root in _ROOTS[1:]]
    else:
        named = re.compile(
            rf'\[package\][^\[]*?\nname\s*=\s*"{re.escape(name).replace("_", "[-_]")}"'.encode()
        )
        manifests = [
            file for file in project.by_name.get("Cargo.toml", ()) if named.search(project.text(file))
        ]
        files = [join(dirname(manifest), "src/lib.rs") for manifest in manifests]
    return first_file(project, "Rust", files)


def _import_root(project: SourceTree, path: str, name: str) -> Module | None:
    """The crate's root, if its manifest names no edition after 2015."""
    manifests = (join(folder, "Cargo.toml") for folder in enclosing(dirname(path), "/"))
    manifest = next((project.text(it) for it in manifests if it in project.paths), None)
    is_old = manifest and not re.search(rb"(?m)^edition(?!.*2015)", manifest)
    return _keyword_or_crate(project, path, "crate") if is_old else None


_CLASSES = "struct_item,enum_item,union_item,trait_item,mod_item,enum_variant"


def _fields(node: Node) -> Signature | None:
    """A field under `#[cfg]` may be left out."""
    if node.type not in ("struct_item", "enum_variant"):
        return None
    if unnamed := follow(node, "body/?ordered_field_declaration_list/type"):
        return Signature([Parameter(b"", text_of(it), False, True) for it in unnamed], False, False, 0)
    parameters = [
        Parameter(
            text_of(field(it, "name")), text_of(field(it, "type")), bool(follow(it, r"<</^#\[cfg")), False
        )
        for it in follow(node, "body/field_declaration")
    ]
    return Signature(parameters, False, False, 0)


def _is_hidden(symbol: Symbol, user: Outline) -> bool:
    """Whether it is not `pub` and the file is outside its module, or `pub(crate)` and outside its crate."""
    home, scope = symbol.outline.path, symbol.scope
    if scope and (scope.type in ("trait_item", "enum_item", "enum_variant") or field(scope, "trait")):
        return False
    if home == user.path or symbol.node.type == "macro_definition":
        return False
    if symbol.head.startswith(b"pub("):
        return "/src/" in f"/{home}" and not f"/{user.path}".startswith(
            f"/{home}".rpartition("/src/")[0] + "/src/"
        )
    return not symbol.head.startswith(b"pub") and not user.path.startswith(join(_folder_of(home), ""))


_FACTS = FactRules(
    bodies=(
        rb"(?:struct|enum) (\w++)[^{;(]{0,500}+(\{%b|\(.*)" % BLOCK,
        rb"\n    ([A-Z]\w*+)( \{%b|\(.*)" % BLOCK,
    ),
    is_hidden=_is_hidden,
    asynchronous=NodePaths("function_item,function_signature_item/function_modifiers/'async"),
    awaited=NodePaths("await_expression/0"),
    tested=NodePaths(
        """if_expression,while_expression/condition unary_expression,binary_expression,try_expression/*
        match_expression,let_condition/value"""
    ),
    needs_await=True,
    tuples=NodePaths("tuple_type/*"),
    unpacked=NodePaths("let_declaration/value"),
    targets=NodePaths("let_declaration/pattern/?tuple_pattern/*|'_"),
    fields=_fields,
    constructed=NodePaths("struct_expression/name struct_pattern,tuple_struct_pattern/type"),
    initializers=NodePaths("struct_expression/body struct_pattern,tuple_struct_pattern/."),
    keyed=NodeTypes("field_initializer_list struct_pattern"),
    variants=NodePaths("enum_item/body/enum_variant/name"),
    cases=NodePaths("match_expression/body/match_arm/pattern/match_pattern>|or_pattern>+"),
    repeated=rb"&(?:'\w+ )?(mut) self\b",
    exhaustive=NodePaths("match_expression/."),
    types={
        Literal.STRING: rb"&(?:'\w+)?str",
        Literal.CHARACTER: b"char",
        Literal.INTEGER: rb"[iu](?:\d+|size)",
        Literal.FRACTION: rb"f\d+",
        Literal.BOOLEAN: b"bool",
        Literal.OTHER: rb"String|Duration|PathBuf|(?:Option|Vec|Box|Rc|Arc)<.*|&?\[.*",
    },
)

_CALL_RULES = CallRules(
    not_passed=NodeTypes("attribute_item"),
    spreads=NodeTypes("variadic_parameter"),
)

_SCOPES = ScopeRules(
    family="Rust",
    imports=_imports,
    find_module=_find_module,
    implied_module=_keyword_or_crate,
    import_root=_import_root,
    filler=rb"//.*+",
    headers=(
        rb"(?:fn|struct|enum|trait|type|const|static|mod|macro_rules!) (\w++)(?:<.{1,200}?>)?(%b|)"
        % BRACKETS,
        rb"[\n{,](?: {1,4}|\t)(?:pub\S* )?(\w++(?=:[^:])|[A-Z]\w*+(?=[,(]| [{=}]))()",
        rb"pub\S* use ([^;]*+)()",
    ),
    calls=_CALL_RULES,
    facts=_FACTS,
    names=NodeTypes("crate"),
    member_names=NodeTypes("field_identifier"),
    shorthands=NodeTypes("shorthand_field_identifier shorthand_field_initializer"),
    declares={
        SymbolKind.CLASS: NodePaths(rf"{_CLASSES}/^(?!(pub\S*\s+)?mod\s+\w+;)/name"),
        SymbolKind.FUNCTION: NodePaths("function_item,function_signature_item/name"),
        SymbolKind.MEMBER: NodePaths("field_declaration,associated_type/name"),
        SymbolKind.VARIABLE: NodePaths(
            "let_declaration/pattern const_item,static_item,type_item,macro_definition/name"
        ),
        SymbolKind.LOCAL: NodePaths(
            """for_expression,let_condition/pattern match_pattern/0/^[a-z_]|.*[({] type_parameter/name"""
        ),
        SymbolKind.PARAMETER: NodePaths("parameter/pattern closure_parameters/*"),
    },
    patterns=NodePaths(
        """tuple_pattern,ref_pattern,mut_pattern,reference_pattern,slice_pattern,or_pattern/*
        tuple_struct_pattern/*/^[a-z_]|.*[({] struct_pattern/field_pattern/-1"""
    ),
    imported_self=NodePaths("scoped_use_list/list/self"),
    classes={*_CLASSES.split(","), "impl_item"},
    scopes={"function_item", "function_signature_item", "closure_expression", "block", "match_arm"},
    open_scopes={"mod_item"},
    inline_module="mod_item",
    owners=NodePaths("impl_item/type"),
    bases=NodePaths("impl_item/trait trait_item/bounds/*"),
    abstract=NodePaths("function_signature_item associated_type const_item/!value"),
    members=NodePaths("field_expression/field scoped_identifier,scoped_type_identifier/name"),
    keys=NodePaths("struct_expression/body/field_initializer/field"),
    qualifiers=NodePaths(
        "field_expression/value scoped_identifier,scoped_type_identifier/path struct_expression/name"
    ),
    generics=NodePaths("generic_function/function"),
    labels=NodePaths("token_tree,attribute,lifetime/* field_pattern/name"),
    macro_tokens=NodePaths("token_tree/*"),
    macro_brackets=NodeTypes("token_tree token_tree_pattern"),
    callees=NodePaths("call_expression/function"),
    stands_for=NodePaths(
        r"""call_expression,generic_function/function struct_expression/name reference_expression/value
        generic_type/^(Box|Rc|Arc)</type_arguments/0 generic_type,reference_type/type
        dynamic_type,abstract_type/trait parenthesized_expression/0"""
    ),
    this=b"self Self",
    ambient=b"""Box Err Error Iterator None Ok Option Result Some String Vec clone cmp default drop eq fmt
        from hash into to_owned to_string""",
    dynamic_module=rb"\n(?!macro_rules)[\w:]+! ?[({]",
    contract=rb"trait \w(?s:.*?)(?:\n\}|\Z)",
    extension=b"trait ",
    methods_apart=True,
    scattered=True,
    typed=True,
    exact_types=True,
)

_ROLES = NodeRoles(decorators=NodeTypes("attribute_item"), type_lists=NodeTypes("trait_bounds"))

LANGUAGES = [
    Language(
        "Rust",
        ".rs",
        grammar="rust",
        query=_QUERY,
        forms=_FORMS,
        is_statement=usual_statement(variables="let_declaration"),
        roles=_ROLES,
        order=_ORDER,
        scopes=_SCOPES,
        directives=rb"//[/!] *```.*(?:\n[ \t]*//[/!](?! *```).*)*+(?:\n[ \t]*//[/!] *```)?",  # examples are tests
        attached=("attribute_item",),
        styles=(partial(blank_lines.at_most, 1),),
        checklist="rust",
    )
]

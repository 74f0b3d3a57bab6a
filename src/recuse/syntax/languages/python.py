"""Python."""

import builtins
import re
import sys
import warnings
from functools import partial
from os import fsdecode
from posixpath import basename, dirname, join

from tree_sitter import Node

from recuse.syntax.definition_forms import KEY, Definition, Form, Forms, through
from recuse.syntax.language import (
    BARE_JUMP,
    HASH,
    FreeOrder,
    Language,
    ParseError,
    captured,
    named,
    usual_statement,
)
from recuse.syntax.node_paths import NodePaths, NodeTypes, field, follow
from recuse.syntax.node_roles import NodeRoles
from recuse.syntax.styles import blank_lines
from recuse.syntax.styles.import_order import sorted_by
from recuse.syntax.symbols.call_rules import CallRules
from recuse.syntax.symbols.facts import FactRules, built_in_types
from recuse.syntax.symbols.imports import EVERYTHING, Binding, ImportMatches, listed
from recuse.syntax.symbols.load_rules import LoadRules
from recuse.syntax.symbols.modules import Extent, Module, SourceTree, enclosing, first_file, roots_of
from recuse.syntax.symbols.scope_rules import BRACKETS, ScopeRules, SymbolKind
from recuse.syntax.symbols.signatures import Parameter, Signature, text_of

_PIECE = 2**18  # bytes. The compiler takes 170 times as much memory
_NEW_STATEMENT = re.compile(rb"\n(?=def |class |@|\w+ = )")
_GLOBAL = re.compile(rb"[\r\n;:][ \t\f]*global\b")
_FILE_NAME = "<merged>"

warnings.filterwarnings("ignore", module=_FILE_NAME)  # the compiler's remarks on code that is not ours

_QUERY = (
    named("function_definition", "class_definition")
    + captured("comment", "comment")
    + captured("string", "string_content", "format_specifier")
    + captured("block", "block")
    + captured("layout", "line_continuation")
    + captured("tuple", "tuple", "tuple_pattern", "subscript")
    + """
    (expression_statement . (string (string_content) @comment) .)
    (interpolation "=") @string
    (import_from_statement ["(" ")"] @layout)
    (return_statement (parenthesized_expression ["(" ")"] @layout))
    (assignment (parenthesized_expression ["(" ")"] @layout))
    (if_statement (parenthesized_expression ["(" ")"] @layout))
    """
)

_ROUTE = re.compile(rb"@\w+\.(\w+)\(\s*[\"'](/[^\"']*)")


def _are_routes(text: bytes, group: list[Definition]) -> bool:
    """Whether each handles another URL, and so is called whatever its name. Only Flask refuses equal names."""
    found = (map(_ROUTE.match, it.decorators) for it in group)
    routes = {tuple(route.groups() for route in matches if route) for matches in found}
    return all(routes) and len(routes) == len(group) and b"flask" not in text


_FORMS = Forms(
    {
        "function_definition": Form("function"),
        "class_definition": Form("class"),
        "assignment": Form("variable", "left/?identifier"),
        "import_from_statement": Form("import", "name/alias+", origin="module_name"),
        "pair": KEY,
    },
    through("decorated_definition expression_statement"),
    rebinds=True,
    sequential=("function_definition", "lambda"),
    classes=NodeTypes("class_definition"),
    aliasing=(b"typing", b"typing_extensions"),
    decorators=NodePaths("decorated_definition/decorator"),
    meant_again=rb"@.*(?:overload|dispatch|\.register\b|multimethod)",
    may_coexist=_are_routes,
)

_ORDER = FreeOrder(
    effects=rb"from \S+ import \*",
    entry_point=rb"if __name__ *== *.__main__",
    imports="future_import_statement import_from_statement import_statement",
    implicit=rb"def __(?:eq|setattr|getattribute)__",
    keyed="keyword_argument",
    sets="set .*",
    wrappers="decorated_definition expression_statement",
    members={"module": "assignment", "dictionary": "pair"},
    names=NodePaths("""import_from_statement/name assignment,augmented_assignment,binary_operator/^__all__/list/string
        assignment,augmented_assignment,binary_operator/^__all__/tuple/string"""),
)


def _strict_parser(text: bytes) -> ParseError | None:
    """Compile the text. That runs nothing, and also finds a repeated argument or a stray `return`."""
    return None if len(text) > _PIECE and _compiles_in_pieces(text) else _compile_error(text)


def _compile_error(text: bytes) -> ParseError | None:
    try:
        compile(text, _FILE_NAME, "exec", dont_inherit=True)
    except SyntaxError as error:
        return ParseError((error.lineno or 1) - 1, error.msg)
    return None


def _compiles_in_pieces(text: bytes) -> bool:
    """Whether the text can be shown to compile a piece at a time, which takes far less memory.

    Each piece is compiled after the first, which has the encoding and the `__future__` imports. Only a `global`
    statement depends on anything else above it. A piece that fails may end inside a string, so it is made longer.
    """
    if _GLOBAL.search(text):
        return False
    head, start, size = b"", 0, 1
    while start < len(text):
        cut = _NEW_STATEMENT.search(text, start + size)
        end = cut.end() if cut else len(text)
        if not _compile_error(head + text[start:end]):
            head = head or text[:end]
            start, size = end, max(_PIECE, len(head))
        elif cut:
            size = 2 * (end - start)
        else:
            return False
    return True


def _imports(text: bytes) -> ImportMatches:
    pattern = rb"(?:from +(\S+) +import\b|import ) *+(\((?:#.*|[^)])*+\)|(?:\\\r?\n|[^\n;#])*+)"
    for match in re.finditer(pattern, text):
        for original, name in listed(match[2].replace(b"\\", b" ")):
            if match[1]:
                yield match, Binding(name, fsdecode(match[1]), () if name == EVERYTHING else (original,))
            elif name == original and b"." in name:
                package = name.partition(b".")[0]
                yield match, Binding(package, fsdecode(package))
                yield match, Binding(b"", fsdecode(original))
            else:
                yield match, Binding(name, fsdecode(original))


def _module_at(project: SourceTree, stem: str) -> Module | None:
    endings = ("/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyx")
    file = first_file(project, "Python", ((stem + ending).lstrip("/") for ending in endings))
    return file or (Module("Python", Extent.FOLDER, stem) if stem in project.folders else None)


def _find_module(project: SourceTree, path: str, name: str) -> Module | None:
    """Find a module. An absolute name starts in a folder around the file, or beside a package anywhere."""
    stem, around = name.lstrip(".").replace(".", "/"), enclosing(dirname(path), "/")
    if dots := len(name) - len(name.lstrip(".")):
        return _module_at(project, join(around[dots - 1], stem).rstrip("/")) if dots <= len(around) else None
    top = stem.partition("/")[0]
    if top in sys.stdlib_module_names:
        return None
    roots = [*around, "src", "lib", *roots_of(project, f"{top}/__init__.py")]
    roots = [root for root in roots if not root or f"{root}/__init__.py" not in project.paths]
    found = [module for root in roots if (module := _module_at(project, join(root, stem)))]
    return min(found, key=lambda module: module.extent is Extent.FOLDER, default=None)


def _submodule(project: SourceTree, path: str, name: str) -> Module | None:
    return _find_module(project, path, f".{name}") if basename(path).startswith("__init__.") else None


def _in_folder(project: SourceTree, folder: str, name: str) -> Module | None:
    return _submodule(project, f"{folder}/__init__.py", name)


_DEEPER = rb"(?:\n(?:\2[ \t].*+|(?=\n)))*+"  # lines that are indented more than group 2


def _raises(errors: str) -> NodePaths:
    call = (
        rf"[\w.]*(?:\braises|[aA]ssert_?[rR]aises\w*)\(\s*(?:\([\w.,\s]*)?\b(?:{errors}|(?:Base)?Exception)\b"
    )
    return NodePaths(rf"""
        with_statement/^(?:async\s+)?with\b(?:[^:]*[\s(,])?{call}/body
        call/^{call}/arguments/lambda
        decorated_definition/^(?:@[^\n]*\s+)*@[\w.]*\b(?:xfail|expectedFailure)\b/definition
    """)


_LOADING = LoadRules(
    eager=rb"(?:\xef\xbb\xbf)?(?:from|import) ",
    copying=rb"",
    package_file="__init__.py",
    deferred=frozenset({"type", "if_statement", "try_statement"}),
    is_member=lambda path, text: not path.endswith(".pyi"),
)

_RECORD = re.compile(rb"@(?:\w+\.)*(?:dataclass|define|frozen)\b|\b(?:NamedTuple|TypedDict)\b")
_REQUIRED = re.compile(
    rb"[^_]\w*:(?!.*(?:ClassVar|Optional|None|Any|default))[^=]+(?:=Field\((?:\.\.\.|\w+=).*)?"
)
_FIELD_CALL = re.compile(rb"(?:\w+\.)*field\(")


def _fields(node: Node) -> Signature | None:
    """What a dataclass, an attrs class, a NamedTuple or a TypedDict is made from."""
    decorators = follow(node.parent, "decorator") if node.parent else []
    head = b" ".join(map(text_of, [*decorators, *follow(node, "superclasses")]))
    if b"BaseModel" in head:
        return _model_fields(node)
    if not _RECORD.search(head) or b"init=False" in head or follow(node, r"body/*/^def\s__new__"):
        return None
    by_position, parameters = not re.search(rb"kw_only=True|TypedDict", head), []
    for member in follow(node, "body/expression_statement/assignment"):
        name, kind, value = (text_of(field(member, it)) for it in ("left", "type", "right"))
        options = value if _FIELD_CALL.match(value) else b""
        if kind.endswith(b"KW_ONLY"):
            by_position = False
        elif kind and b"ClassVar" not in kind and b"init=False" not in options:
            has_default = re.search(rb"default|factory", options) if options else value
            is_optional = bool(has_default) or b"NotRequired" in kind or b"total=False" in head
            parameters.append(
                Parameter(name, kind, is_optional, by_position and b"kw_only=True" not in options)
            )
    return Signature(parameters, False, False, 0)


def _model_fields(node: Node) -> Signature | None:
    """What a Pydantic model must be given, in either of its versions. It ignores other keywords."""
    if re.search(rb"(?:root|model)_validator|alias", node.text or b""):
        return None
    required = (
        it for it in follow(node, "body/expression_statement/assignment") if _REQUIRED.fullmatch(text_of(it))
    )
    return Signature(
        [Parameter(text_of(field(it, "left")), b"", False, False) for it in required], False, True, 0
    )


_DEF = rb"\n[ \t]*+(?:async )?def "

_FACTS = FactRules(
    bodies=(
        rb"(?:@.*+\s++class|\nclass(?= .*(?:NamedTuple|TypedDict|BaseModel))) "
        rb"(\w++)(.*+(?:\n(?!\S|\s*+(?:def |@)).*+)*+)",
        rb"class (\w++)(\(.*Enum.*+(?:\n(?!\S).*+)*+)",
        rb"property\s++def (\w++)()",
        rb"%b(\w++)(?:.*+(?!%b)\n)*?[ \t]*+return (%b|.*,.*)" % (_DEF, _DEF, BRACKETS),
    ),
    getters=NodePaths(r"decorated_definition/decorator/^@[\w.]*(property|\.setter|\.deleter)$"),
    setters=NodePaths(r"decorated_definition/decorator/^(?!@property$)"),
    assigned=NodePaths("assignment,augmented_assignment/left"),
    frozen=rb"@[\w.]*(?:frozen\b|\([^()]*\bfrozen ?= ?True)",
    asynchronous=NodePaths("function_definition/'async"),
    awaited=NodePaths(
        """await/0 for_statement,for_in_clause/^async/right
        with_statement/^async/*/*/0 with_statement/^async/*/*/as_pattern/0"""
    ),
    tested=NodePaths(
        """if_statement,elif_clause,while_statement/condition assert_statement,if_clause/0 conditional_expression/1
        not_operator,boolean_operator,comparison_operator/*"""
    ),
    comparisons=NodeTypes("comparison_operator"),
    opened=NodePaths(
        "for_statement,for_in_clause/right subscript/value with_item/value with_item/as_pattern/0"
    ),
    needs_await=True,
    tuple_members=rb"count|index|__\w+",
    tuples=NodePaths(r"expression_list,tuple/* type/generic_type/^[Tt]uple\[/type_parameter/*"),
    unpacked=NodePaths("assignment/right"),
    targets=NodePaths("assignment/left/pattern_list>|tuple_pattern>|list_pattern>"),
    fields=_fields,
    constructed=NodePaths("assignment/type/0"),
    initializers=NodePaths("assignment/right/?dictionary"),
    keyed=NodeTypes("dictionary"),
    aliases=NodeTypes("type_alias_statement"),
    variants=NodePaths(r"class_definition/^[^:]*Enum\b/body/expression_statement/assignment/left/^[^_]"),
    cases=NodePaths(
        r"match_statement/body/case_clause/^(?!case\s_:\s*[\w.]*assert_never)/case_pattern/case_pattern>|union_pattern>+"
    ),
    exhaustive=NodePaths("match_statement/^.*assert_never"),
    types=built_in_types(
        string=b"str",
        integer=b"int",
        fraction=b"float",
        boolean=b"bool|int",
        other=rb"(?i:bytes|(?:list|dict|set|tuple)(?:\[[^|]*\])?)",
    ),
    enforces_types=False,
)

_CALL_RULES = CallRules(
    not_passed=NodeTypes("positional_separator"),
    spreads=NodeTypes(
        "list_splat list_splat_pattern parenthesized_list_splat dictionary_splat dictionary_splat_pattern"
    ),
    named_parameters=NodeTypes("typed_parameter"),
    labelled=NodeTypes("keyword_argument"),
)

_SCOPES = ScopeRules(
    family="Python",
    imports=_imports,
    find_module=_find_module,
    loading=_LOADING,
    implied_module=_submodule,
    folder_module=_in_folder,
    seam=b"\n\n\n",
    filler=rb'"""(?:[^"]++|"(?!""))*+"""|#.*|(\n([ \t]*+)(?:async )?def \w++%b.*+)%b' % (BRACKETS, _DEEPER),
    headers=(
        rb"\n[ \t]*+(?:async def|def|class) (?!__init__)(\w++)(%b|)" % BRACKETS,
        rb"\nclass (\w++).*+(?:\n(?!\S)(?!\s*+def __init__).*+)*+\s++def __init__(%b)" % BRACKETS,
        rb"\n(?: {4}|\t|)(\w++(?:, \w++)*+)(?: =|=.*+(?<!,)|: \S.*+(?<!,))()",
        rb"abstractmethod\s++(?:async )?def (\w++)(\()",
        rb"\n[ \t]*+(?:from \S++ )?(?=import (\([^)]*+\)|.*+))(import)",
    ),
    inner_headers=(rb"self\.(\w++)(?: ?=(?!=)|: )()",),
    calls=_CALL_RULES,
    facts=_FACTS,
    declares={
        SymbolKind.CLASS: NodePaths("class_definition/name"),
        SymbolKind.FUNCTION: NodePaths("function_definition/name"),
        SymbolKind.ATTRIBUTE: NodePaths(
            r"assignment/left/^(self|cls)\.\w+$/attribute pattern_list/^self\./*/attribute"
        ),
        SymbolKind.VARIABLE: NodePaths("assignment/left named_expression/name type_alias_statement/left/0"),
        SymbolKind.LOCAL: NodePaths(
            r"""for_statement,for_in_clause/left as_pattern_target,splat_pattern,type_parameter/identifier
            case_pattern,keyword_pattern/dotted_name/^\w+$/0 case_pattern/as_pattern/identifier"""
        ),
        SymbolKind.PARAMETER: NodePaths(
            "parameters,lambda_parameters/* typed_parameter/0 default_parameter,typed_default_parameter/name"
        ),
    },
    patterns=NodePaths(
        """pattern_list,tuple_pattern,list_pattern,list_splat_pattern,dictionary_splat_pattern/*
        as_pattern_target/tuple/*"""
    ),
    classes={"class_definition"},
    scopes={"function_definition", "lambda", "generator_expression"}
    | {f"{kind}_comprehension" for kind in ("list", "set", "dictionary")},
    bases=NodePaths(r"class_definition/superclasses/*/^(?!\w+=)"),
    abstract=NodePaths(r"decorated_definition/decorator/^@(abc\.)?abstract"),
    members=NodePaths("attribute/attribute"),
    keys=NodePaths("call/arguments/keyword_argument/name"),
    qualifiers=NodePaths("attribute/object call/function"),
    labels=NodePaths("keyword_pattern/0 dotted_name/*"),
    callees=NodePaths("call/function"),
    stands_for=NodePaths(
        r"""call/function type/string/string_content type,await,parenthesized_expression/0
        subscript/^[A-Z]/value generic_type/^Optional/type_parameter/0 generic_type/^(?!Optional)/0
        binary_operator/^\S+\s\|\sNone$/left"""
    ),
    wrappers=("decorated_definition",),
    plain_decorators=b"""staticmethod classmethod abstractmethod overload override final cache lru_cache
        contextmanager asynccontextmanager""",
    class_is_block=True,
    this=b"self cls",
    super=b"super",
    constructor=b"__init__",
    ambient=" ".join([*dir(builtins), *dir(object), "__file__"]).encode(),
    plain_bases=b"""object ABC Generic Protocol Exception Enum IntEnum StrEnum Flag IntFlag NamedTuple
        TypedDict BaseModel""",
    expects_raise={
        "arguments": _raises("TypeError"),
        "missing": _raises("AttributeError|NameError|ImportError|ModuleNotFoundError"),
    },
    dynamic_class=rb"def __[gs]etattr|setattr\((?:self|cls)|__dict__\.update|__slots__",
    dynamic_module=rb"\ndef __getattr__|globals\(\)(?:\[|\.update)|sys\.modules\[__name__\]",
    contract=rb"@(?:abc\.)?abstract(?:.*+\n\s*+@)*+.*+\n.*+",
)

_ROLES = NodeRoles(
    decorators=NodeTypes("decorator"), sequences=NodeTypes("list set"), type_lists=NodeTypes("union_type")
)

_STYLES = (
    partial(
        sorted_by,
        lambda it: b"%d %b" % (it.startswith(b"from"), it.lower()),
        NodePaths("module/import_statement module/import_from_statement"),
    ),
    partial(blank_lines.at_most, 2),
    partial(
        blank_lines.around_definitions,
        NodeTypes("function_definition class_definition decorated_definition"),
        NodePaths("class_definition/body decorated_definition/definition/?class_definition/body"),
    ),
)

LANGUAGES = [
    Language(
        "Python",
        ".py .pyi .pyw",
        grammar="python",
        query=_QUERY,
        forms=_FORMS,
        is_statement=usual_statement(besides=f"{_ORDER.imports} pass_statement nonlocal_statement"),
        roles=_ROLES,
        order=_ORDER,
        scopes=_SCOPES,
        also=".pyx !python",
        comments=HASH,
        directives=rb"# ?(?:type|pylint|mypy|pyright|ruff|flake8|isort|cython|distutils|doctest):.*"
        rb"|>>> .*(?:\n[ \t]*+\S.*)*+",
        marks=(BARE_JUMP,),
        line_statements=True,
        attached=("decorator",),
        strict_parser=_strict_parser,
        styles=_STYLES,
        checklist="python",
        indented=True,
        either_quote=True,
    )
]

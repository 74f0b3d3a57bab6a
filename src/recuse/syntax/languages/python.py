"""Python."""

import builtins
import re
import sys
import warnings
from os import fsdecode
from posixpath import basename, dirname, join

from recuse.syntax.definition_forms import KEY, Definition, Form, Forms, through
from recuse.syntax.language import BARE_JUMP, HASH, FreeOrder, Language, ParseError, captured, named
from recuse.syntax.node_paths import NodePaths
from recuse.syntax.symbols.imports import EVERYTHING, Binding, ImportMatches, listed
from recuse.syntax.symbols.load_rules import LoadRules
from recuse.syntax.symbols.modules import Extent, Module, SourceTree, enclosing, first_file, roots_of
from recuse.syntax.symbols.scope_rules import BRACKETS, ScopeRules, SymbolKind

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
    aliasing=(b"typing", b"typing_extensions"),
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
    try:
        compile(text, _FILE_NAME, "exec", dont_inherit=True)
    except SyntaxError as error:
        return ParseError((error.lineno or 1) - 1, error.msg)
    return None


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
    dynamic_class=rb"def __getattr|setattr\((?:self|cls)|__dict__\.update|__slots__",
    dynamic_module=rb"\ndef __getattr__|globals\(\)(?:\[|\.update)|sys\.modules\[__name__\]",
    contract=rb"@(?:abc\.)?abstract(?:.*+\n\s*+@)*+.*+\n.*+",
)

LANGUAGES = [
    Language(
        "Python",
        ".py .pyi .pyw",
        grammar="python",
        query=_QUERY,
        forms=_FORMS,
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
        checklist="python",
        indented=True,
        either_quote=True,
    )
]

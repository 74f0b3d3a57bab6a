"""Python, JavaScript, TypeScript, Ruby and PHP."""

import builtins
from dataclasses import replace

from recuse.syntax.node_paths import NodePaths
from recuse.syntax.symbols import imports
from recuse.syntax.symbols.scope_rules import BRACKETS, C_FILLER, INTERFACES, Kind, ScopeRules

_DEEPER = rb"(?:\n(?:\2[ \t].*+|(?=\n)))*+"  # lines that are indented more than group 2

_CONSTRUCTOR = rb"class (?:\w++::)*+(\w++)(?:.*+\s++(?!class ))*?(?:public )?%b ?(%b)"  # by its class's name

PYTHON = ScopeRules(
    family="Python",
    imports=imports.python,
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
        Kind.CLASS: NodePaths("class_definition/name"),
        Kind.FUNCTION: NodePaths("function_definition/name"),
        Kind.ATTRIBUTE: NodePaths(
            r"assignment/left/^(self|cls)\.\w+$/attribute pattern_list/^self\./*/attribute"
        ),
        Kind.VARIABLE: NodePaths("assignment/left named_expression/name type_alias_statement/left/0"),
        Kind.LOCAL: NodePaths(
            r"""for_statement,for_in_clause/left as_pattern_target,splat_pattern,type_parameter/identifier
            case_pattern,keyword_pattern/dotted_name/^\w+$/0 case_pattern/as_pattern/identifier"""
        ),
        Kind.PARAMETER: NodePaths(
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
    class_is_block=True,
    this=b"self cls",
    super=b"super",
    constructor=b"__init__",
    ambient=" ".join([*dir(builtins), *dir(object), "__file__"]).encode(),
    plain_bases=b"""object ABC Generic Protocol Exception Enum IntEnum StrEnum Flag IntFlag NamedTuple
        TypedDict BaseModel""",
    dynamic_class=rb"def __getattr|setattr\((?:self|cls)|__dict__\.update|__slots__",
    dynamic_module=rb"\ndef __getattr__|globals\(\)(?:\[|\.update)|sys\.modules\[__name__\]",
    contract=rb"@(?:abc\.)?abstract(?:.*+\n\s*+@)*+.*+\n.*+",
)

_SCRIPT_CLASSES = "class_declaration,abstract_class_declaration,interface_declaration,enum_declaration"

TYPESCRIPT = ScopeRules(
    family="JavaScript",
    imports=imports.script,
    filler=C_FILLER,
    headers=(
        rb"[\n{;][ \t]*+(?:(?:export|default|declare|abstract|async|static|public|private|protected|readonly"
        rb"|override|function\*?|const|let|var|class|interface|enum|type|namespace|get|set) ++)++([\w$]++)"
        rb"(?:<.{1,200}?>| = (?:async )?(?:function ?\w*)?)?(%b| (?:extends|implements) .*|)" % BRACKETS,
        rb"[\n{;](?: {0,4}|\t)(?!constructor)([\w$]++)\??(?:<.{1,200}?>)?(%b(?=\s*[{:])|(?=:.*+(?<!,)| =))"
        % BRACKETS,
        _CONSTRUCTOR % (b"constructor", BRACKETS),
        rb"export (default|(?:\w++\*? (?![=({:]|extends|implements))++[\w$]++)()",
        rb"(?:export(?: type)?|exports =|enum \w++) (\{[^}]*+\}|\* as \w+)()",
    ),
    inner_headers=tuple(
        rb"%b\.([\w$]++) = (?:async )?(?:function ?\w*)?(%b|)" % (it, BRACKETS)
        for it in (b"exports", b"this")
    ),
    declares={
        Kind.CLASS: NodePaths(f"{_SCRIPT_CLASSES},internal_module,class/name"),
        Kind.FUNCTION: NodePaths(
            """function_declaration,generator_function_declaration,function_signature/name
            function_expression/name"""
        ),
        Kind.EXPORT: NodePaths(
            r"""assignment_expression/left/^(module\.)?exports\.\w+$/property
            assignment_expression/^module\.exports\s*=/right/shorthand_property_identifier
            assignment_expression/^module\.exports\s*=/right/pair/key
            assignment_expression/^module\.exports\s*=/right/method_definition/name"""
        ),
        Kind.MEMBER: NodePaths(
            """class_body,interface_body/*/name class_body/field_definition/property enum_body/name
            enum_assignment/name"""
        ),
        Kind.ATTRIBUTE: NodePaths(
            r"""assignment_expression/left/^this\.\w+$/property
            required_parameter,optional_parameter/^(public|private|protected|readonly)\s/pattern"""
        ),
        Kind.VARIABLE: NodePaths("variable_declarator,type_alias_declaration/name"),
        Kind.LOCAL: NodePaths("for_in_statement/left catch_clause/parameter type_parameter/name"),
        Kind.PARAMETER: NodePaths(
            "formal_parameters/* required_parameter,optional_parameter/pattern arrow_function/parameter"
        ),
    },
    patterns=NodePaths(
        """object_pattern,array_pattern,rest_pattern/* pair_pattern/value
        assignment_pattern,object_assignment_pattern/left"""
    ),
    classes={*_SCRIPT_CLASSES.split(","), "class", "internal_module"},
    scopes={"function_declaration", "generator_function_declaration", "function_expression", "function_type"}
    | {"arrow_function", "method_definition", "method_signature", "function_signature", "generator_function"}
    | {"abstract_method_signature"},
    open_scopes={"internal_module", "enum_declaration"},
    bases=NodePaths(
        """class,class_declaration,abstract_class_declaration/class_heritage/*/^(?!extends\\s|implements\\s)
        class,class_declaration,abstract_class_declaration/class_heritage/extends_clause/value
        class,class_declaration,abstract_class_declaration/class_heritage/implements_clause/*
        interface_declaration/extends_type_clause/*"""
    ),
    abstract=NodePaths(
        r"""abstract_method_signature method_signature,property_signature/^(readonly\s)?[\w$]+[(<:]
        public_field_definition/^(\w+\s)?abstract\s"""
    ),
    members=NodePaths("member_expression/property nested_type_identifier/name"),
    qualifiers=NodePaths("member_expression/object nested_type_identifier/module"),
    labels=NodePaths("pair,pair_pattern/key jsx_attribute/0 object,object_type/*/name"),
    callees=NodePaths("call_expression/function new_expression/constructor"),
    stands_for=NodePaths(
        r"""call_expression/function new_expression/constructor generic_type/name as_expression/1
        type_annotation,await_expression,parenthesized_expression,non_null_expression/0
        union_type/^\S+\s\|\s(undefined|null)$/0"""
    ),
    this=b"this",
    super=b"super",
    constructor=b"constructor",
    ambient=b"""Array Blob Buffer Date Error Event FormData Headers JSON Map Math Object Promise Record
        Request Response Set Symbol TextDecoder TextEncoder URL URLSearchParams WeakMap WebSocket
        AbortController atob btoa clearTimeout console constructor crypto document fetch global
        hasOwnProperty location module navigator performance process require setImmediate setTimeout
        structuredClone toString valueOf window
        afterAll afterEach beforeAll beforeEach describe expect it jest test""",
    private=rb"(?!export\b)",
    dynamic_class=rb"Object\.assign\(this|\[\w+: string\]",
    dynamic_module=rb"exports = (?:[^{]|\{[^}]*\.\.\.)|export = |\((?:module\.)?exports,",
    contract=INTERFACES,
)

JAVASCRIPT = replace(TYPESCRIPT, extra_arguments=True, missing_arguments=True)

RUBY = ScopeRules(
    family="Ruby",
    imports=imports.ruby,
    headers=(
        _CONSTRUCTOR % (b"def initialize", BRACKETS),
        rb"[\n;][ \t]*+(?:\w+ )?(?:def (?:self\.)?|(?:class|module) (?:\w+::)*)"
        rb"(?!initialize)(\w++)[?!=]?(%b|.*)" % BRACKETS,
        rb"\n[ \t]*+([A-Z]\w*+(?= *=)|(?:attr_|alias|delegate|def_delegator).*)()",
    ),
    declares={
        Kind.CLASS: NodePaths("class,module/name class,module/name/name"),
        Kind.FUNCTION: NodePaths("method,singleton_method/name"),
        Kind.ATTRIBUTE: NodePaths(
            r"""setter/name alias/name
            call/^(attr|alias|de[fl]|scope|has_|belongs|\w*_(accessor|reader|attribute))/arguments/simple_symbol"""
        ),
        Kind.VARIABLE: NodePaths("assignment,operator_assignment/left"),
        Kind.LOCAL: NodePaths("for/pattern exception_variable/0"),
        Kind.PARAMETER: NodePaths("method_parameters,block_parameters,lambda_parameters/*"),
    },
    patterns=NodePaths(
        """left_assignment_list,rest_assignment,destructured_parameter/*
        optional_parameter,keyword_parameter,splat_parameter,hash_splat_parameter,block_parameter/name"""
    ),
    classes={"class", "module"},
    scopes={"method", "singleton_method", "block", "do_block", "lambda"},
    open_scopes={"class", "module"},
    bases=NodePaths(r"class/superclass/0 class,module/body/call/^(include|extend|prepend)\b/arguments/*"),
    abstract=NodePaths(r"method/body/^raise\sNotImplementedError"),
    members=NodePaths("call/method scope_resolution/name"),
    qualifiers=NodePaths("call/receiver scope_resolution/scope"),
    callees=NodePaths("call/method"),
    stands_for=NodePaths(r"call/^[\w:]+\.new\b(\(.*\))?$/receiver"),
    this=b"self",
    constructor=b"initialize new",
    ambient=b"""Array Data File Hash Set String Time class clone dup eql fail format freeze hash inspect load
        loop method name open p print puts raise respond_to select send system tap test to_s warn""",
    dynamic_class=rb"method_missing|define_method|class_eval",
    contract=rb"def .*+\s++raise NotImplementedError",
    scattered=True,
    hash_arguments=True,
)

_PHP_CLASSES = "class_declaration,interface_declaration,trait_declaration,enum_declaration"
_PHP_CALLS = "member_call_expression,nullsafe_member_call_expression"
_PHP_ACCESSES = f"{_PHP_CALLS},member_access_expression,nullsafe_member_access_expression"

PHP = ScopeRules(
    family="PHP",
    imports=imports.php,
    filler=C_FILLER,
    headers=(
        _CONSTRUCTOR % (b"function __construct", BRACKETS),
        rb"function &?(?!__construct)(\w++) ?(%b)" % BRACKETS,
        rb"(?:class|interface|trait|enum|const|case) (\w++)( (?:extends|implements) .*|)",
        rb"(?:public|protected|private) [^$(\n]*+\$(\w++)()",
    ),
    declares={
        Kind.CLASS: NodePaths(f"{_PHP_CLASSES}/name"),
        Kind.FUNCTION: NodePaths("function_definition,method_declaration/name"),
        Kind.MEMBER: NodePaths("property_declaration/property_element/name/0 enum_case/name"),
        Kind.ATTRIBUTE: NodePaths(
            r"property_promotion_parameter/name/0 assignment_expression/left/^\$this->\w+$/name"
        ),
        Kind.VARIABLE: NodePaths("const_element/0 assignment_expression/left/^\\$\\w+$/0"),
        Kind.LOCAL: NodePaths("foreach_statement/variable_name/0 catch_clause/name/0"),
        Kind.PARAMETER: NodePaths("simple_parameter,variadic_parameter/name/0"),
    },
    classes={*_PHP_CLASSES.split(","), "anonymous_class"},
    scopes={"function_definition", "method_declaration", "anonymous_function", "arrow_function"},
    bases=NodePaths(
        f"""{_PHP_CLASSES},anonymous_class/base_clause/*
        {_PHP_CLASSES},anonymous_class/class_interface_clause/*
        {_PHP_CLASSES},anonymous_class/body/use_declaration/*"""
    ),
    abstract=NodePaths("method_declaration/!body"),
    members=NodePaths(
        f"""{_PHP_ACCESSES},scoped_call_expression/name scoped_property_access_expression/name/0
        class_constant_access_expression/1 qualified_name/-1"""
    ),
    qualifiers=NodePaths(
        f"""{_PHP_ACCESSES}/object scoped_call_expression,scoped_property_access_expression/scope
        class_constant_access_expression/0 qualified_name/namespace_name"""
    ),
    labels=NodePaths(r"argument/^\w+:[^:]/name namespace_name/*"),
    callees=NodePaths(
        f"""{_PHP_CALLS},scoped_call_expression/name function_call_expression/function
        object_creation_expression/0"""
    ),
    stands_for=NodePaths(
        """function_call_expression/function
        object_creation_expression,variable_name,named_type,optional_type,parenthesized_expression/0"""
    ),
    this=b"this self static",
    super=b"parent",
    constructor=b"__construct",
    namespace=rb"namespace\s+([\w\\]+)\s*[;{]",
    dynamic_class=rb"function __(?:call|get)",
    contract=INTERFACES,
    methods_apart=True,
    variables_apart=True,
    extra_arguments=True,
)

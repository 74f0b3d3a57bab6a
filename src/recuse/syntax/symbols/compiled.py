"""Go, Rust, Java, C#, C and C++."""

from recuse.syntax.node_paths import NodePaths
from recuse.syntax.symbols import imports
from recuse.syntax.symbols.scope_rules import BRACKETS, C_FILLER, INTERFACES, Kind, ScopeRules

GO = ScopeRules(
    family="Go",
    imports=imports.go,
    filler=rb"(\nfunc (?:.*+(?<=[,(])\n)*+.*+)(?:\n\t.*+|\n(?=\n))*+|//.*+|/\*(?s:.*?)\*/|`[^`]*+`",
    headers=(
        rb"\nfunc (?=(?:\([^)]*+\) )?(\w++))((?:\([^)]*+\) )?\w++(?:\[.*?\])?%b[^{\n]*+)" % BRACKETS,
        rb"\n(?:type |var |const |\t(?!\w+:))(\w++(?:, \w++)*+)(%b[^{\n]*+|)" % BRACKETS,
    ),
    declares={
        Kind.CLASS: NodePaths("type_spec,type_alias/name"),
        Kind.FUNCTION: NodePaths("function_declaration,method_declaration/name"),
        Kind.MEMBER: NodePaths("field_declaration,method_elem/name"),
        Kind.VARIABLE: NodePaths("var_spec,const_spec/name short_var_declaration/left/0 range_clause/left/1"),
        Kind.LOCAL: NodePaths(
            """short_var_declaration,range_clause,receive_statement/left/* type_switch_statement/alias/*
            type_parameter_declaration/name"""
        ),
        Kind.PARAMETER: NodePaths("parameter_declaration,variadic_parameter_declaration/name"),
    },
    classes={"type_spec", "type_alias"},
    scopes={"function_declaration", "method_declaration", "func_literal", "function_type", "method_elem"}
    | {"block", "if_statement", "for_statement", "expression_switch_statement", "type_switch_statement"}
    | {"expression_case", "type_case", "communication_case", "default_case"},
    owners=NodePaths("method_declaration/receiver"),
    bases=NodePaths(
        r"""type_spec,type_alias/type/^(?!(struct|interface|func|map|chan)\b|\[) type_spec/type/type_elem/0
        type_spec/type/field_declaration_list/field_declaration/!name/type"""
    ),
    abstract=NodePaths("method_elem"),
    members=NodePaths("selector_expression/field qualified_type/name"),
    keys=NodePaths(
        """composite_literal/body/keyed_element/key/0 composite_literal/body/*/*/keyed_element/key/0
        composite_literal/body/keyed_element/value/*/keyed_element/key/0"""
    ),
    qualifiers=NodePaths("selector_expression/operand qualified_type/package composite_literal/type"),
    labels=NodePaths("keyed_element/key/0"),
    callees=NodePaths("call_expression/function"),
    unpacked=NodePaths("short_var_declaration,assignment_statement/right/0"),
    stands_for=NodePaths(
        r"""call_expression/^(new|make)\(/arguments/0 call_expression/function map_type/value
        composite_literal,generic_type,parameter_declaration,type_assertion_expression/type
        pointer_type,parameter_list,expression_list,parenthesized_expression/0
        unary_expression,index_expression/operand slice_type,array_type/element"""
    ),
    ambient=b"_ any cap clear close comparable copy delete error len make max min new print println",
    contract=rb"interface \{(?: .*+|(?:\n\t.*+|\r?\n|\r)*+)",
    scattered=True,
    structural=True,
    typed=True,
    exact_types=True,
)

_RUST_CLASSES = "struct_item,enum_item,union_item,trait_item,mod_item,enum_variant"

RUST = ScopeRules(
    family="Rust",
    imports=imports.rust,
    filler=rb"//.*+",
    headers=(
        rb"(?:fn|struct|enum|trait|type|const|static|mod|macro_rules!) (\w++)(?:<.{1,200}?>)?(%b|)"
        % BRACKETS,
        rb"[\n{,](?: {1,4}|\t)(?:pub\S* )?(\w++(?=:[^:])|[A-Z]\w*+(?=[,(]| [{=}]))()",
        rb"pub\S* use ([^;]*+)()",
    ),
    declares={
        Kind.CLASS: NodePaths(rf"{_RUST_CLASSES}/^(?!(pub\S*\s+)?mod\s+\w+;)/name"),
        Kind.FUNCTION: NodePaths("function_item,function_signature_item/name"),
        Kind.MEMBER: NodePaths("field_declaration,associated_type/name"),
        Kind.VARIABLE: NodePaths(
            "let_declaration/pattern const_item,static_item,type_item,macro_definition/name"
        ),
        Kind.LOCAL: NodePaths(
            """for_expression,let_condition/pattern match_pattern/0/^[a-z_]|.*[({] type_parameter/name"""
        ),
        Kind.PARAMETER: NodePaths("parameter/pattern closure_parameters/*"),
    },
    patterns=NodePaths(
        """tuple_pattern,ref_pattern,mut_pattern,reference_pattern,slice_pattern,or_pattern/*
        tuple_struct_pattern/*/^[a-z_]|.*[({] struct_pattern/field_pattern/-1"""
    ),
    classes={*_RUST_CLASSES.split(","), "impl_item"},
    scopes={"function_item", "function_signature_item", "closure_expression", "block", "match_arm"},
    open_scopes={"mod_item"},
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

# A declaration in the manner of C is some words, and then the name.
_WORDS = rb"[\n{;][ \t]*+(?!return|else|new|throw|case|await|goto)(?:[\w<>\[\],.?:*&@]++[ \t]++(?![(={]))"
_C_HEADERS = (
    _WORDS + rb"++[*&]*+(?:\w++::)*+(\w++)(?:<.{1,200}?>)? ?(%b|(?=\s*+[=;,\[{]))" % BRACKETS,
    rb"\n[ \t]*+(?:\w++::)*+(?!(?:if|for|foreach|while|switch|catch|using|lock)\b)(\w++)(%b)\s*+[{:]"
    % BRACKETS,
    rb"(?:class|struct|interface|enum|record|union) (\w++)((?: ?:| extends| implements)[^{;]*+|)",
    rb"abstract [^(;{]*?(\w++)(\()",
    rb"enum\b[^{;(]*+\{([^};]*+)()",
)

_JAVA_CLASSES = "class_declaration,interface_declaration,enum_declaration,record_declaration"

JAVA = ScopeRules(
    family="Java",
    imports=imports.java,
    filler=C_FILLER,
    headers=_C_HEADERS,
    declares={
        Kind.CLASS: NodePaths(f"{_JAVA_CLASSES},annotation_type_declaration/name"),
        Kind.FUNCTION: NodePaths("method_declaration,constructor_declaration/name"),
        Kind.ATTRIBUTE: NodePaths("enum_constant/name record_declaration/parameters/formal_parameter/name"),
        Kind.VARIABLE: NodePaths("variable_declarator,resource/name"),
        Kind.LOCAL: NodePaths(
            """enhanced_for_statement,catch_formal_parameter,instanceof_expression/name type_parameter/0
            type_pattern/identifier lambda_expression/parameters inferred_parameters/*"""
        ),
        Kind.PARAMETER: NodePaths("formal_parameter/name"),
    },
    classes={*_JAVA_CLASSES.split(","), "annotation_type_declaration"},
    scopes={"method_declaration", "constructor_declaration", "lambda_expression", "block"}
    | {"object_creation_expression"},
    open_scopes=set(_JAVA_CLASSES.split(",")),
    bases=NodePaths(
        f"{_JAVA_CLASSES}/superclass/0 {_JAVA_CLASSES}/interfaces/0/* {_JAVA_CLASSES}/extends_interfaces/0/*"
    ),
    abstract=NodePaths(r"method_declaration/!body/^(?![^(]*native\s)"),
    members=NodePaths(
        """method_invocation,scoped_identifier/name field_access/field
        scoped_type_identifier,method_reference/-1"""
    ),
    qualifiers=NodePaths(
        """method_invocation,field_access/object scoped_identifier/scope
        scoped_type_identifier,method_reference/0"""
    ),
    generics=NodePaths("generic_type/0"),
    labels=NodePaths("element_value_pair/key switch_label/*"),
    callees=NodePaths(
        "method_invocation/name object_creation_expression/type explicit_constructor_invocation/constructor"
    ),
    stands_for=NodePaths(
        "object_creation_expression,cast_expression/type generic_type,parenthesized_expression/0"
    ),
    this=b"this",
    super=b"super",
    ambient=b"clone equals finalize hashCode name ordinal toString valueOf values Object Record String",
    plain_bases=b"Object Serializable Cloneable Comparable Closeable AutoCloseable Runnable",
    namespace=rb"package\s+([\w.]+);",
    dynamic_class=rb"@(?:Data|Getter|Setter|Builder|Value|\w+ArgsConstructor)\b",
    contract=INTERFACES,
    overloads=True,
    methods_apart=True,
    variables_apart=True,
    typed=True,
)

_SHARP_CLASSES = f"{_JAVA_CLASSES},struct_declaration"

C_SHARP = ScopeRules(
    family="C#",
    imports=imports.c_sharp,
    filler=C_FILLER,
    headers=_C_HEADERS,
    declares={
        Kind.CLASS: NodePaths(f"{_SHARP_CLASSES}/name"),
        Kind.FUNCTION: NodePaths("method_declaration,constructor_declaration,local_function_statement/name"),
        Kind.ATTRIBUTE: NodePaths("record_declaration/parameter_list/parameter/name"),
        Kind.MEMBER: NodePaths("property_declaration,event_declaration,enum_member_declaration/name"),
        Kind.VARIABLE: NodePaths("variable_declarator/name"),
        Kind.LOCAL: NodePaths(
            """foreach_statement/left tuple_pattern/* lambda_expression/parameters from_clause/name
            declaration_expression,declaration_pattern,catch_declaration,type_parameter/name
            delegate_declaration/name"""
        ),
        Kind.PARAMETER: NodePaths("parameter,parameter_list/name"),
    },
    classes=set(_SHARP_CLASSES.split(",")),
    scopes={"method_declaration", "constructor_declaration", "local_function_statement", "lambda_expression"}
    | {"block", "operator_declaration", "indexer_declaration"},
    open_scopes=set(_SHARP_CLASSES.split(",")),
    bases=NodePaths(f"{_SHARP_CLASSES}/base_list/*"),
    abstract=NodePaths(
        r"""method_declaration/!body/^(?![^(]*(extern|partial)\s)
        property_declaration/^[^{]*abstract\s|(?![^{]*(public|private|protected|internal)\s)[^{]*\{\s*get;"""
    ),
    members=NodePaths("member_access_expression,qualified_name/name"),
    keys=NodePaths("object_creation_expression/initializer/assignment_expression/left"),
    qualifiers=NodePaths(
        "member_access_expression/expression qualified_name/qualifier object_creation_expression/type"
    ),
    generics=NodePaths("generic_name/0"),
    labels=NodePaths("argument,attribute_argument,member_binding_expression,attribute/name"),
    callees=NodePaths("invocation_expression/function object_creation_expression/type"),
    stands_for=NodePaths(
        """invocation_expression/function object_creation_expression,cast_expression,nullable_type/type
        generic_name,parenthesized_expression/0"""
    ),
    this=b"this",
    super=b"base",
    ambient=b"Equals GetHashCode GetType ToString",
    plain_bases=b"IDisposable ICloneable IComparable IEquatable",
    namespace=rb"namespace\s+([\w.]+)\s*(?:[;{]|//)",
    contract=INTERFACES,
    extension=b"(this ",
    overloads=True,
    scattered=True,
    typed=True,
)

_C_CLASSES = "class_specifier,struct_specifier,union_specifier,enum_specifier"

C = ScopeRules(
    family="C",
    imports=imports.c,
    filler=C_FILLER,
    headers=(
        *_C_HEADERS,
        rb"virtual [^(;{]*?(\w++)%b[^;{=]*+(= ?0)" % BRACKETS,
        rb"\n[ \t]++([A-Z]\w*+)(?=\((?:const )?[\w:<>]++[ *&]++\w)(%b);" % BRACKETS,
        rb"#\s*define (\w++)(%b|)" % BRACKETS,
        rb"(?:\} ?\*?|\(\*|using )(\w++)(?:;|\) ?\(| =)()",
    ),
    declares={
        Kind.CLASS: NodePaths(rf"{_C_CLASSES}/^[^;]*\{{/name"),
        Kind.FUNCTION: NodePaths("function_declarator/declarator preproc_function_def/name"),
        Kind.ENUMERATOR: NodePaths("enumerator/name"),
        Kind.VARIABLE: NodePaths(
            """declaration,field_declaration,type_definition,for_range_loop/declarator
            preproc_def,alias_declaration/name using_declaration/qualified_identifier/name"""
        ),
        Kind.LOCAL: NodePaths("type_parameter_declaration/0"),
        Kind.PARAMETER: NodePaths("parameter_declaration,optional_parameter_declaration/declarator"),
    },
    patterns=NodePaths(
        """pointer_declarator,array_declarator,init_declarator/declarator
        reference_declarator,parenthesized_declarator,structured_binding_declarator/*"""
    ),
    classes=set(_C_CLASSES.split(",")),
    scopes={"function_definition", "lambda_expression"},
    open_scopes={*_C_CLASSES.split(","), "function_definition"},
    owners=NodePaths(
        "function_definition/declarator/declarator/scope function_definition/declarator/*/*/scope"
    ),
    bases=NodePaths(rf"{_C_CLASSES}/base_class_clause/*/^(?!(public|private|protected|virtual)$)"),
    abstract=NodePaths(r"field_declaration,function_definition/^virtual\s[^{]*=\s*0\s*;"),
    members=NodePaths("field_expression/field qualified_identifier/name"),
    qualifiers=NodePaths("field_expression/argument qualified_identifier/scope"),
    generics=NodePaths("template_function,template_method,template_type/name"),
    labels=NodePaths(
        "field_designator,preproc_params,preproc_defined/* preproc_ifdef/name preproc_if/condition"
    ),
    disabled=NodePaths(r"preproc_if/condition/^0$"),
    callees=NodePaths("call_expression/function new_expression/type"),
    stands_for=NodePaths(
        f"""call_expression/function new_expression,cast_expression,type_descriptor/type template_type/name
        pointer_expression,subscript_expression/argument parenthesized_expression/0 {_C_CLASSES}/!body/name"""
    ),
    this=b"this",
    ambient=b"NULL assert bool false max min offsetof true",
    namespace=rb"namespace\s+(?!std\b)(\w+)\s*\{",
    private=rb"static\b",
    included=(".h", ".hh", ".hpp", ".hxx"),
    contract=rb"virtual [^;{]*?= ?0;",
    overloads=True,
    scattered=True,
    typed=True,
)

"""Code for all languages names no node type of just a few, and a language's own code none that its grammar lacks."""

import ast
import re
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import pytest

import recuse
from recuse.syntax import languages
from recuse.syntax.language import grammar

SOURCE = Path(recuse.__file__).parent
FILES = {it.name: import_module(f"{languages.__name__}.{it.name}") for it in iter_modules(languages.__path__)}
OWN_CODE = {f"syntax/languages/{name}.py": name for name in FILES} | {"syntax/styles/gofmt.py": "go"}

SHARED_TYPE = 5  # the language files whose grammars must have a type, for it to be a convention
SHARED_WORD = 3  # the same for a part of a type's name, such as `call`


@cache
def types_of(name):
    """The node types, keywords and signs in the grammars of one language file."""
    grammars = [grammar(it) for it in FILES[name].LANGUAGES if it.grammar]
    return {
        it.node_kind_for_id(n)
        for it in grammars
        for n in range(it.node_kind_count)
        if it.node_kind_is_visible(n)
    }


def owners(word, is_whole):
    return [name for name in FILES if any(word == it if is_whole else word in it for it in types_of(name))]


def is_type(node):
    return isinstance(node, ast.Attribute) and node.attr == "type"


def compared_with_types(tree):
    """Each expression that a `.type` is held against, and whether it stands for whole names."""
    for node in ast.walk(tree):
        match node:
            case ast.Compare(left, _, [right]) if is_type(left):
                yield right, True
            case ast.Compare(left, [sign], [right]) if is_type(right):
                yield left, isinstance(sign, ast.Eq | ast.NotEq)
            case ast.Match(subject, cases) if any(map(is_type, ast.walk(subject))):
                yield from ((it.pattern, True) for it in cases)
            case ast.Call(ast.Attribute(owner, "startswith" | "endswith"), [ends]) if is_type(owner):
                yield ends, False
            case ast.Call(ast.Attribute(pattern, "search" | "match" | "fullmatch"), arguments):
                if any(map(is_type, arguments)):
                    yield from ((it, False) for it in (pattern, *arguments))
            case ast.Call(ast.Name("NodeTypes"), [names]):
                yield names, True


def named_in(source):
    """The words that code takes for node types, each with whether it is a whole name.

    Any other string counts too if it has a word such as `keyword_argument`, which can only be a node type.
    """
    tree = ast.parse(source)
    constants = {ast.unparse(it.targets[0]): it.value for it in tree.body if isinstance(it, ast.Assign)}
    docstrings = {it.value for it in ast.walk(tree) if isinstance(it, ast.Expr)}

    def words(expression):
        for node in ast.walk(expression):
            if isinstance(node, ast.Name) and node.id.isupper() and node.id in constants:
                yield from words(constants[node.id])
            elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
                yield from re.findall(r"(?<![\\\w])[a-z_]{2,}\b", node.value)

    compared = {(word, is_whole) for it, is_whole in compared_with_types(tree) for word in words(it)}
    return compared, {(word, True) for word in words(tree) if "_" in word.strip("_") and word in all_types()}


@cache
def all_types():
    return {it for name in FILES for it in types_of(name)}


def particular(source):
    named = set.union(*named_in(source))
    return {
        word
        for word, is_whole in named
        if 0 < len(owners(word, is_whole)) < (SHARED_TYPE if is_whole else SHARED_WORD)
    }


def test_code_for_all_languages_names_no_node_type_of_just_a_few():
    modules = {it.relative_to(SOURCE).as_posix(): it for it in SOURCE.rglob("*.py")}
    found = {name: particular(it.read_text("utf-8")) for name, it in modules.items() if name not in OWN_CODE}
    assert {name: words for name, words in found.items() if words} == {}


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ('node.type == "decorator"', {"decorator"}),
        ('_KINDS = ("comment", "crate")\nnode.type in _KINDS', {"crate"}),
        ('node.type.startswith("jsx")', {"jsx"}),
        ('_KEY = re.compile("call|shorthand")\n_KEY.search(node.type)', {"shorthand"}),
        ('match node.type:\n    case "word": pass', {"word"}),
        ('follow(node, "body/keyed_element")', {"keyed_element"}),
        ('"""A `keyed_element`."""\nnode.type == "identifier" or noun == "decorator"', set()),
    ],
)
def test_a_node_type_of_a_few_languages_is_noticed(source, words):
    assert particular(source) == words


@pytest.mark.parametrize("module", OWN_CODE)
def test_the_functions_of_a_language_compare_only_with_types_of_its_grammar(module):
    compared, _ = named_in((SOURCE / module).read_text("utf-8"))
    assert [word for word, is_whole in compared if OWN_CODE[module] not in owners(word, is_whole)] == []

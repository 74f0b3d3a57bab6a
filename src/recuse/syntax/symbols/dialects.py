"""The dialect of each language that has one."""

from recuse.syntax.languages import language_of
from recuse.syntax.symbols import compiled, scripting
from recuse.syntax.symbols.scope_rules import ScopeRules

DIALECTS = {
    "Python": scripting.PYTHON,
    "JavaScript": scripting.JAVASCRIPT,
    "TypeScript": scripting.TYPESCRIPT,
    "TSX": scripting.TYPESCRIPT,
    "Ruby": scripting.RUBY,
    "PHP": scripting.PHP,
    "Go": compiled.GO,
    "Rust": compiled.RUST,
    "Java": compiled.JAVA,
    "C#": compiled.C_SHARP,
    "C": compiled.C,
    "C++": compiled.C,
}


def dialect_of(path: str) -> ScopeRules | None:
    return DIALECTS.get(language_of(path).name)

"""SQL, in any dialect. Statements run in their order, and `SELECT *` shows that of columns, so none is free."""

import re
from collections import Counter
from collections.abc import Iterator

from recuse.syntax.definition_forms import Definition, PackageRules
from recuse.syntax.language import STARS, Language
from recuse.syntax.spans import blanked

_COMMENTS = rb"--.*|" + STARS
_LITERAL = rb"'(?:\\'(?=\w)|[^'])*+'"
_QUOTED_NAME = rb'"[^"]*+"|`[^`\n]*+`|\[\w[\w ]*+\]'
_BODY = rb"\$(?P<tag>\w*)\$(?s:.*?)(?:\$(?P=tag)\$|\Z)"
_NAME = rb"(?:%b|[\w$\x80-\xff]++)" % _QUOTED_NAME
_PATH = rb"%b(?:\.%b)*+" % (_NAME, _NAME)
_CREATE = (
    rb"(?i)\bCREATE\s+(?P<again>OR\s+\w+\s+|(?:\w+\s+)?TEMP\w*\s+)?(?:UNIQUE\s+|UNLOGGED\s+)?"
    rb"(?P<noun>TABLE|INDEX|VIEW)\s+(?:CONCURRENTLY\s+)?(?P<guard>IF\s+NOT\s+EXISTS\s+)?(?!ON\b)(?P<name>%b)\s*+"
    rb"(?:ON\s+(?:ONLY\s+)?(?P<table>%b))?" % (_PATH, _PATH)
)
_ALTER = rb"(?i)ALTER\s+TABLE\s+(?:IF\s+EXISTS\s+)?(?:ONLY\s+)?(%b)" % _PATH
_COLUMN = (
    rb"(?i)(?!(?:CONSTRAINT|PRIMARY|FOREIGN|UNIQUE|CHECK|KEY|INDEX|FULLTEXT|SPATIAL|VECTOR|EXCLUDE|LIKE|PERIOD|IF"
    rb"|PARTITION|PROJECTION|FAMILY|INVERTED|DEFAULT|SYSTEM|SUPPLEMENTAL|COLUMNS?)\b)%b" % _NAME
)
_DOWN = rb"(?im)^--[ \t]*(?:\+goose |\+migrate |migrate:|//@|!)(?:down|undo)"
_NEW_SESSION = rb"(?im)^\s*(?:USE|ROLLBACK|CONNECT|ELSE|\\\w+)\b|\bsearch_path\b|\bSET\s+SCHEMA\b"


def _bare(name: bytes) -> bytes:
    return name.translate(None, b'"`[]')


def _items(code: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The parts between commas, up to the bracket that closes the list."""
    depth, angles = 0, 0
    for it in re.compile(rb"(?i)[(),>]|\b(?:STRUCT|MAP|ARRAY)\s*<|\Z").finditer(code, start, end):
        depth += (it[0] == b"(") - (it[0] == b")")
        angles = max(angles + it[0].endswith(b"<") - (it[0] == b">"), 0)
        if depth < 0 or not it[0] or (it[0] == b"," and not depth and not angles):
            item = code[start : it.start()]
            yield it.start() - len(item.lstrip()), start + len(item.rstrip())
            start = it.end()
        if depth < 0:
            return


def _definitions(text: bytes) -> Iterator[Definition]:
    """A name may be used again once a statement has dropped or renamed it, or chosen another database."""
    code = blanked(
        re.split(_DOWN, text)[0], comment=_COMMENTS + rb"|(?m:^[ \t]*#.*)", string=_LITERAL, body=_BODY
    )
    is_template = re.search(rb"\{%|\{\{|<%", code) is not None
    drops: Counter[bytes] = Counter()
    created: set[tuple[bytes, ...]] = set()

    def defined(noun: str, name: bytes, table: bytes, span: tuple[int, int], scope: bytes) -> Definition:
        bare, owner = _bare(name), _bare(table).lower()
        age = drops[b""] + sum(drops[word] for word in re.findall(rb"\w+", b"%b %b" % (bare.lower(), owner)))
        same = bare if name.startswith(b'"') else bare.lower()
        key = (noun.encode(), scope, owner, same, b"%d" % age)
        return Definition(key, bare, noun, *span, certain=not is_template)

    for it in re.finditer(rb"(?im)[^;\s](?:[^;\n]++|\n(?![ \t]*(?:GO|CREATE|ALTER\s+TABLE)\b))*+", code):
        drops[b""] += re.search(_NEW_SESSION, it[0]) is not None
        if re.search(rb"(?i)\b(?:DROP|RENAME|sp_rename|CHANGE)\b", it[0]):
            drops.update(set(re.findall(rb"\w+", text[it.start() : it.end()].lower())))
            drops[b""] += b"cascade" in it[0].lower()
        before = code[max(it.start() - 200, 0) : it.start()].rstrip()
        is_run = not before or before.endswith(b";") or before[-3:].upper() == b"\nGO"  # under no `IF`
        scope = b"" if is_run else b"%d" % it.start()
        if made := re.compile(_CREATE).match(code, *it.span()):
            noun, name = made["noun"].lower().decode(), made["name"]
            whole = defined(noun, name, made["table"] or b"", it.span(), scope)
            if made["again"] or made["guard"]:
                whole = whole._replace(key=())
            yield whole
            if not whole.key or whole.key in created:  # its columns are not those of an earlier table
                scope = b"%d" % it.start()
            created.add(whole.key)
            has_list = noun == "table" and code[made.end() : made.end() + 1] == b"("
            for span in _items(code, made.end() + 1, it.end()) if has_list else ():
                if column := re.compile(_COLUMN).match(code, *span):
                    yield defined("column", column[0], name, span, scope)
        elif altered := re.compile(_ALTER).match(code, *it.span()):
            for span in _items(code, altered.end(), it.end()):
                added = re.compile(rb"(?i)ADD\s++(?:COLUMN\s++)?+").match(code, *span)
                if added and (column := re.compile(_COLUMN).match(code, added.end(), span[1])):
                    yield defined("column", column[0], altered[1], span, scope)


def _variant(path: str, _: bytes) -> set[bytes | str] | None:
    """The dialect in a migration's name, as in `1_a.mysql.up.sql`. None for a file that is no step forward."""
    is_step = re.search(r"(?i)(?:^|/)(?:V[\d._]+__[^/]*|\d[^/]*\.up\.sql)$|migrat.*/\d[^/]*$", path)
    if not is_step or re.search(r"(?i)[._-](?:down|undo|rollback|revert)[._-][^/]*$", path):
        return None
    return {*re.findall(r"(?i)mysql|maria|postgres|sqlite|mssql|oracle|cockroach|\bh2\b", path)}


def _removes(text: bytes, definition: Definition) -> bool:
    """Whether a statement may drop or rename the definition, or its table."""
    _, _, table, name, _ = definition.key
    own, owner = (re.escape(it.rpartition(b".")[2]) for it in (name, table or name))
    patterns = (
        rb"\b(?:DROP|RENAME|CHANGE|sp_rename)\b[^;]*\b%b\b" % own,
        rb"\b(?:DROP|RENAME)\s+TABLE\b[^;]*\b%b\b|\b%b\W+RENAME\s+TO\b" % (owner, owner),
        _NEW_SESSION.removeprefix(b"(?im)"),
    )
    return re.search(b"(?im)" + b"|".join(patterns), re.split(_DOWN, text)[0]) is not None


_MIGRATIONS = PackageRules(
    declared=rb"(?i)\b(?:ADD\s+(?:COLUMN\s+)?|CREATE\s+TABLE\s+)[\"`\[]?(\w+)",
    nouns=("column", "table"),
    build_conditions=_variant,
    removes=_removes,
)

LANGUAGES = [
    Language(
        "SQL",
        ".sql",
        comments=_COMMENTS,
        strings=_LITERAL + b"|" + _QUOTED_NAME,
        verbatim=_BODY,
        directives=rb"/\*[+!](?s:.*?)(?:\*/|\Z)|-- ?(?:\+\w|(?:migrate|name|atlas):|changeset |rollback ).*",
        marks=(rb"(?m)^[ \t]*+(?:GO\b|DELIMITER\b|\\)[^\r\n]*+",),
        bracketed=True,
        reader=_definitions,
        package=_MIGRATIONS,
    )
]

"""Make one entry of two for the same dependency, which git merged from different places of a manifest."""

from recuse.resolve.repairs.site import Repair, Site
from recuse.syntax import manifests
from recuse.syntax.text_edits import TextEdit, edited, line_removal
from recuse.syntax.version_numbers import without_versions


def keep_higher(site: Site) -> Repair | None:
    """The first entry stays, or in go.mod the one that is not indirect, and it gets the higher version."""
    path, document = site.finding.file, site.document
    keys = {manifests.key_at(path, document, line) for line in site.lines_at_fault}
    lines = [line for key in keys if key for line in manifests.lines_of(path, document, key)]
    if len(lines) != 2:
        return None
    kept, extra = sorted(lines, key=lambda line: manifests.INDIRECT in document.lines[line])
    if _apart_from_version(document.lines[kept]) != _apart_from_version(document.lines[extra]):
        return None
    higher = manifests.with_higher_version(document.lines[kept], document.lines[extra])
    edits = [
        TextEdit(document.starts[kept], document.starts[kept + 1], higher),
        line_removal(document, range(extra, extra + 1)),
    ]
    return Repair("manifest", "One entry stays, with the higher version.", edited(document.text, edits))


def _apart_from_version(line: bytes) -> list[bytes]:
    return without_versions(line.removeprefix(b"require ").replace(manifests.INDIRECT, b""))

"""Carry the other side's rename into the code that still uses the old name."""

from recuse.resolve.apply_renames import rename_fixes
from recuse.resolve.repairs.site import Repair, Site
from recuse.resolve.tree_editor import with_suggestions


def apply_rename(site: Site) -> Repair | None:
    fix = rename_fixes(site.merge, [site.finding]).get(site.finding.id)
    text = fix and with_suggestions(site.merge.result, [(fix, None)]).read(site.finding.file)
    return Repair(fix.rule, fix.reason, text) if fix and text else None

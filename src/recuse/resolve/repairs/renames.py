"""Carry the other side's rename or convention into the code that still has the old form."""

from recuse.resolve.apply_renames import rename_fixes
from recuse.resolve.carried_rewrites import reason_for, rule_of, with_rewrites
from recuse.resolve.carry_in_merged_lines import mending_places
from recuse.resolve.repairs.site import Repair, Site
from recuse.resolve.tree_editor import with_suggestions


def apply_rename(site: Site) -> Repair | None:
    fix = rename_fixes(site.merge, [site.finding]).get(site.finding.id)
    text = fix and with_suggestions(site.merge.result, [(fix, None)]).read(site.finding.file)
    return Repair(fix.rule, fix.reason, text) if fix and text else None


def follow_rewrite(site: Site) -> Repair | None:
    """Make the rewrites that concern the name at fault, if each of its lines has one.

    Arguments are left to `adapt_calls`, which knows their types.
    """
    file = next((it for it in site.merge.files if it.path == site.finding.file), None)
    found = (
        mending_places(site.merge.inputs, file, site.document, site.finding.lines, site.finding.names)
        if file
        else []
    )
    places = [it for it in found if it.line in site.lines_at_fault and not it.rewrite.is_of_arguments]
    if not places or {it.line for it in places} != site.lines_at_fault:
        return None
    return Repair(rule_of(places), reason_for(places), with_rewrites(site.document, places))

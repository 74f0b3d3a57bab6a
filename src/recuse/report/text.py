"""The report for a terminal: the verdict's reasons first, and only as much as a person can act on."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise
from textwrap import indent

import click

from recuse.core.findings import (
    CUT,
    GENERATED,
    PORT,
    REPAIR,
    SIDING_RULES,
    Finding,
    Status,
    by_cause,
    with_cuts_marked,
)
from recuse.core.model_log import DisputeRecord
from recuse.core.phrases import at_most, clipped, counted, hanging, one_line, some, visible
from recuse.core.report import Kind, Report
from recuse.core.work import APPROVAL, VETO
from recuse.report import summary

_IN_FULL = 5  # causes shown with their code
_FIRST = 3  # where there are more
_CAUSES = 200  # given a line each
_CLAIMS_IN_FULL = 50  # of a review or a sweep, where the findings are all that there is to see
_LISTED = 12  # files, or advisory findings, given a line each
_GLIMPSE = 80  # characters of code on the line of a cause's member
_EVIDENCE = 14  # lines of code in a finding that is one of several
_WIDTH = 300  # characters of such a line
_USUAL = (
    "suggestion",
    "regenerate",
    "ours",
    "theirs",
    "both",
    "port",
)  # the choices that are named under a conflict
_GONE, _NEW = "    - ", "    + "
_COLOURS = {_GONE: "red", _NEW: "green", "    base": "cyan", "    ours": "cyan", "    theirs": "cyan"}


def printable(text: str) -> str:
    """The text made safe to print: it can neither move the cursor, nor turn text around, nor fail to encode."""
    return visible(text).encode(errors="backslashreplace").decode()


def with_names_on_one_line(report: Report) -> Report:
    """The report with line feeds escaped in the paths that its proofs and notes name."""
    rows = (report.findings, report.ledger, report.unchecked)
    names = sorted({row.file for each in rows for row in each if "\n" in row.file}, key=len, reverse=True)
    if not names:
        return report
    escape = partial(re.compile("|".join(map(re.escape, names))).sub, lambda name: one_line(name[0]))
    findings = [replace(each, proof=escape(each.proof)) for each in report.findings]
    return replace(report, findings=findings, notes=list(map(escape, report.notes)))


def render(report: Report, everything: bool = False) -> str:
    report = with_names_on_one_line(report)
    everything = everything or not report.stats  # a report on one finding has none
    facts = "".join(f"  {label:<12} {one_line(text)}\n" for label, text in summary.facts(report))
    notes = "".join(f"  {hanging(note)}\n" for note in report.notes)
    colour = "red" if report.exit_status else "green" if report.verdict else "yellow"
    verdict = click.style(summary.verdict(report), fg=colour, bold=True)
    verdict = f"{verdict}\n" if report.stats else ""
    opening, closing = (verdict, "") if report.run else ("", verdict)
    head = (
        click.style(printable(one_line(report.title)), bold=True) + "\n" + opening + printable(facts + notes)
    )
    closing += printable("".join(f"  {one_line(step)}\n" for step in report.next_steps))
    if not_built := summary.not_built(report):
        closing += click.style(not_built, fg="yellow") + "\n"
    return "\n".join(
        filter(None, [head, *_blocking(report, everything), *_rest(report, everything), closing])
    )


def _blocking(report: Report, everything: bool) -> Iterator[str]:
    blocking = by_cause(report.queue)
    is_final = report.run and not report.pending
    is_short = everything or len(blocking) <= (_CLAIMS_IN_FULL if is_final else _IN_FULL)
    shown = blocking if is_short else blocking[:_FIRST]
    for members in shown:
        text = describe_cause(members, everything, in_full=not report.stats)
        yield coloured(text + next_command(members, report))
    if not is_short:
        how = "`recuse status ID` shows one in full" if _can_decide(report) else "--all shows them in full"
        lines = at_most(_CAUSES, list(map(_on_one_line, blocking[_FIRST:])), "... and {} more")
        yield _listing(f"And {counted(len(blocking) - _FIRST, 'more question')}; {how}:", lines, True)
    if report.is_dry_run and report.plan:
        yield _files(report, everything)


def _on_one_line(members: Sequence[Finding]) -> str:
    first = members[0]
    place = f"{first.file}:{first.line}{_at_merge(first)}" + f" and {len(members) - 1:,} more" * (
        len(members) > 1
    )
    suggested = f" Suggestion: {first.suggestion.rule}." if first.suggestion else ""
    id = first.id if len(members) == 1 else first.cause
    return f"[{id[:8]}]  {first.rule}  {place}  {clipped(first.title, _GLIMPSE, CUT)}{suggested}"


def _rest(report: Report, everything: bool) -> Iterator[str]:
    yield _listing("Patches:", summary.patches(report), everything)
    yield _listing("Settled without asking:", summary.settled(report), everything)
    if everything:
        yield from (coloured(describe(finding)) for finding in report.advisory)
    else:
        advisory = [finding for finding in report.advisory if finding.status is not Status.WAIVED]
        alike = defaultdict(list)
        for finding in advisory:
            alike[finding.rule, _at_merge(finding), _in_brief(finding)].append(
                f"{finding.file}:{finding.line}"
            )
        lines = [f"{rule}  {some(places)}{merge}  {words}" for (rule, merge, words), places in alike.items()]
        yield _listing(f"Advisory ({summary.by_rule(advisory)}):", lines, everything)
    if everything:
        yield from (coloured(_dispute(hearing)) for hearing in report.hearings if hearing.turns)
    failed = [f"{one_line(each.step)}: {each.error}" for each in report.failed if not each.is_waiting]
    yield _listing("Failed:", failed, everything, lambda text: text.replace("\n", "\n    "))
    yield _listing(
        "Waiting for answers:", [each.step for each in report.failed if each.is_waiting], everything
    )


def describe(finding: Finding, everything: bool = True) -> str:
    """What happened, the code, and the commits behind it."""
    status = f"  ({', '.join(tags)})" if (tags := summary.tags(finding)) else ""
    entity = f"  in {finding.entity}" if finding.entity else ""
    place = (
        "" if summary.is_whole(finding) else f"  {finding.file}:{finding.line}{_at_merge(finding)}{entity}"
    )
    header = f"{finding.rule}{one_line(place)}  [{finding.id[:8]}]{status}\n"
    return header + indent(_body(finding, everything), "  ")


def _body(finding: Finding, everything: bool) -> str:
    is_whole = summary.is_whole(finding)
    everything = everything or is_whole  # nobody approves what they are not shown
    code = finding.contrast or (finding.evidence if is_whole else with_cuts_marked(finding.evidence))
    body = f"{one_line(finding.title)}\n" + indent(code if everything else _clipped(code), "  ")
    body += f"{with_cuts_marked(finding.proof)}\n" if finding.proof else ""
    body += "".join(f"{line}\n" for line in summary.arguments(finding))
    body += "".join(
        f"{commit.side}: {commit}\n" for commit in finding.commits if str(commit) not in finding.title
    )
    if suggestion := finding.suggestion:
        whose = " of " + " and of ".join(suggestion.dropped_sides) if suggestion.dropped_sides else ""
        drops = f", drops an edit{whose}" if suggestion.drops_edit else ""
        body += f"Suggestion ({suggestion.rule}{drops}): {' '.join(suggestion.reason.split())}\n"
        text = with_cuts_marked(suggestion.text)
        body += indent(text if everything else _clipped(text), "  ")
    return body


def describe_cause(members: Sequence[Finding], everything: bool = True, in_full: bool = False) -> str:
    """The first finding in full, and a numbered line for each member. One that differs also shows its code."""
    example = members[0]
    if len(members) == 1:
        return describe(example, everything)
    text = describe(example, everything)
    text += f"  This is the first of {len(members):,} findings with one cause [{example.cause[:8]}]:\n"
    for number, member in enumerate(members if everything else members[:_LISTED], 1):
        line = f"  {number}. {member.file}:{member.line}  [{member.id[:8]}]"
        if number > 1 and (in_full or not is_like(member, example)):
            text += f"{one_line(line)}  {member.rule}\n" + indent(_body(member, everything), "    ")
        else:
            text += f"{one_line(line)}  {_glimpse(member)}".rstrip() + "\n"
    if not everything and len(members) > _LISTED:
        text += f"  ... and {len(members) - _LISTED:,} more; --all shows them\n"
    return text


def is_like(member: Finding, example: Finding) -> bool:
    """Whether the example tells all that there is to judge of another member of its cause."""
    if GENERATED in member.labels:
        return True
    if member.suggests_a_drop and not example.suggests_a_drop:
        return False
    if member.is_conflict:  # like suggestions drop the same tokens, unless they take a side
        return bool(member.suggestion and member.suggestion.rule not in SIDING_RULES)
    if (member.rule, member.side, member.labels) != (example.rule, example.side, example.labels):
        return False
    is_told_by_proof = member.rule in ("interface", "reverted") or "reworded" in member.labels
    return member.proof == example.proof and (
        is_told_by_proof or (member.title, member.evidence) == (example.title, example.evidence)
    )


def _glimpse(finding: Finding) -> str:
    """The first line of its code, or else the name of what it is in."""
    code = next(filter(None, map(bytes.strip, finding.lines)), b"").decode(errors="replace")
    return clipped(code, _GLIMPSE, CUT) or (finding.entity and f"in {one_line(finding.entity)}")


def coloured(description: str) -> str:
    """The description with its header in bold, its diffs in colour, and the tokens that they change reversed."""
    header, *lines = printable(description).split("\n")
    runs = [(start, list(run)) for start, run in groupby(lines, key=_start_of)]
    marks: list[list[range]] = [[] for _ in lines]
    at = 0
    for (start, old), (then, new) in pairwise(runs):
        if (start, then) == (_GONE, _NEW):
            from recuse.report.token_diff import stretches  # the diff is slow to import

            marks[at : at + len(old) + len(new)] = stretches(
                *([it[len(_NEW) :] for it in run] for run in (old, new))
            )
        at += len(old)
    return "\n".join([click.style(header, bold=True), *map(_coloured_line, lines, marks)])


def _start_of(line: str) -> str:
    return next(filter(line.startswith, _COLOURS), "")


def _coloured_line(line: str, marks: Sequence[range]) -> str:
    if not (start := _start_of(line)):
        return line
    cuts = [0, *(len(start) + at for mark in marks for at in (mark.start, mark.stop)), len(line)]
    parts = (line[begin:end] for begin, end in pairwise(cuts))
    return "".join(
        click.style(part, fg=_COLOURS[start], reverse=n % 2 == 1 or None) for n, part in enumerate(parts)
    )


def _in_brief(finding: Finding) -> str:
    return finding.title + (f"  ({finding.status})" if finding.status is not Status.OPEN else "")


def _at_merge(finding: Finding) -> str:
    return f" at {finding.merge[:7]}" if finding.merge else ""


def _clipped(evidence: str) -> str:
    """Shorten each section of the evidence alike, so that none is hidden."""
    evidence = "\n".join(clipped(line, _WIDTH, CUT) for line in evidence.split("\n"))
    sections = re.split(r"(?m)^(?=(?:ours|theirs)(?:, against base)?:$)", evidence)
    room = _EVIDENCE // len(sections) + 1
    cut = (
        [*lines[:room], "  ...\n"] if len(lines := each.splitlines(True)) > room + 1 else lines
        for each in sections
    )
    return "".join(line for lines in cut for line in lines)


def _can_decide(report: Report) -> bool:
    return any(step.startswith("recuse decide") for step in report.next_steps)


def next_command(members: Sequence[Finding], report: Report) -> str:
    """The command that answers a cause, if the run takes answers."""
    if not _can_decide(report):
        return ""
    finding, it = members[0], "it" if len(members) == 1 else "them"
    decide = f"recuse decide {(finding.id if len(members) == 1 else finding.cause)[:8]}"
    is_suggested = all(each.suggestion for each in members)
    if finding.rule == APPROVAL:
        return f'  {decide} approve, or edit, or reject --why "..."\n'
    if finding.rule == VETO:
        return f'  Say what to do instead, and it tries again: {decide} reject --why "..."\n'
    if report.kind is Kind.WORK:  # whose code is not in the checkout
        return f'  Reject the work with a reason, or accept this: {decide} accept --why "..."\n'
    if finding.merge:
        return f'  Fix {it} in a later commit, or accept: {decide} accept --why "..."\n'
    if finding.rule == "conflict":
        shared = (word for word in _USUAL if all(word in each.choices for each in members))
        choices = "|".join(shared) or "ours|theirs"
        return f"  Edit {it} and run `recuse resume`, or: {decide} {choices}\n"
    if PORT in finding.labels:
        return (
            f'  Port it and run `recuse resume`. If it is there in other words: {decide} accept --why "..."\n'
        )
    if all(REPAIR in each.labels for each in members):
        return f'  If this is how you mended or ported it, say so: {decide} accept --why "..."\n'
    verb = "Restore" if finding.is_loss else "Fix"
    take = f"  Take the suggestion: {decide} suggestion\n" if is_suggested and not report.run else ""
    return f'{take}  {verb} {it} and run `recuse resume`, or accept: {decide} accept --why "..."\n'


def _files(report: Report, everything: bool) -> str:
    lines = [f"{row.handler:<6}  {row.file}  {row.why}" for row in report.plan]
    return _listing("Files by risk, and who handles each:", lines, everything)


def _listing(heading: str, lines: list[str], everything: bool, shown: Callable[[str], str] = one_line) -> str:
    """The lines under a heading, or "" if there are none."""
    if not everything:
        lines = at_most(_LISTED, lines, "... and {} more; --all shows them")
    return printable(f"{heading}\n" + "".join(f"  {shown(line)}\n" for line in lines)) if lines else ""


def _dispute(hearing: DisputeRecord) -> str:
    """Every turn of a dispute, and how it ended."""
    text = ""
    for turn in hearing.turns:
        source = f"  {turn.model}  [{turn.call}]" if turn.call else ""
        text += f"Round {turn.round}, {turn.speaker}{source}\n{indent(turn.text.rstrip(), '  ')}\n"
    text += f"{hearing.ending.capitalize()}: {hearing.why.rstrip()}\n"
    return f"hearing  {hearing.file}  [{hearing.id[:8]}]\n{indent(text, '  ')}"

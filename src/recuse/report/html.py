"""The browser view of a report, read-only and in one file."""

import click

from recuse.core.report import Report
from recuse.report import text


def render(report: Report, everything: bool = True) -> str:
    from recuse.report import view  # the lexers and the diff are slow to import
    from recuse.report.document import PAGE, document

    details = {
        view.item(finding)["id"]: view.detail(report, finding, view.quoted(finding))
        for finding in report.findings
    }
    data = {"view": view.of(report), "details": details}
    plain = click.unstyle(text.render(report, everything))
    return document(PAGE / "file.js", text.printable(report.title), plain, data).html

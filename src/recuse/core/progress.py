"""How long work tells a front end where it is. Front ends attach a handler to the logger."""

import logging

LOG = logging.getLogger("recuse.progress")


def step(doing: str) -> None:
    LOG.info("%s", doing)

"""One file for each course platform. To add one, subclass `Platform` and list it here."""

from gausslik.coursework.platforms.canvas import Canvas
from gausslik.coursework.platforms.gradescope import Gradescope
from gausslik.coursework.platforms.moodle import Moodle
from gausslik.coursework.platforms.platform import Platform, Sender
from gausslik.coursework.tables import Spreadsheet


def sender(file: str) -> Sender:
    found = (platform.sender(file) for platform in (Gradescope(), Moodle(), Canvas()))
    return next(filter(None, found), Sender(rest=file))


def platform_of(table: Spreadsheet) -> Platform:
    return next((p for p in (Canvas(), Moodle()) if p.own_column(table) is not None), Platform())

"""One file for each course platform. To add one, subclass `Platform` and list it here."""

from gausslik.coursework.csv_tables import Spreadsheet
from gausslik.coursework.platforms.canvas import Canvas
from gausslik.coursework.platforms.gradescope import Gradescope
from gausslik.coursework.platforms.moodle import Moodle
from gausslik.coursework.platforms.platform import Platform, Sender

_PLATFORMS = (Gradescope(), Moodle(), Canvas())


def sender(file: str) -> Sender:
    found = (platform.sender(file) for platform in _PLATFORMS)
    return next(filter(None, found), Sender(rest=file))


def platform_of(table: Spreadsheet) -> Platform:
    return next((p for p in _PLATFORMS if p.own_column(table) is not None), Platform())


def platform_with(account: str) -> Platform:
    return next((p for p in _PLATFORMS if p.name == account.partition(" ")[0]), Platform())

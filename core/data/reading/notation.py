"""How one number is written: 1,234.5 or 1.234,5 or ($12) or 12%."""

import re
from typing import NamedTuple

_CURRENCY = r"(?:US|[ACR]|NZ|HK)?\$|[¢-¥₠-₿]|USD|EUR|GBP|CHF|JPY|INR|kr\.?|zł|Kč"
_NUMBER = re.compile(
    r"'?"  # tells a spreadsheet to keep the number as text, or quotes it
    rf"(?P<bracket>\()?(?P<sign>[-+−–])? ?(?P<before>{_CURRENCY}|%)? ?(?P<inner_sign>[-−])?"
    r"(?P<core>(?P<digits>[0-9](?:[0-9.,'’ ]*[0-9.])?|[.,][0-9]+)(?:[eE][-+]?[0-9]{1,3})?)"
    rf"(?P<end_sign>-)? ?(?:(?P<after>{_CURRENCY}|%)|(?P<unit>[A-Za-z°μ][A-Za-z/]{{0,5}}))?"
    r"(?(bracket)\))'?"
)


def _digits_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    threes = "|".join(rf"[1-9]\d{{0,2}}(?:[{gap}]\d{{3}})+" for gap in (thousands, "'’", " "))
    lakhs = rf"[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"  # India: 12,34,567
    return re.compile(rf"(?:\d*|{threes}|{lakhs})(?:[{decimal}]\d*)?")


_WITH_DECIMAL = {".": _digits_pattern(".", ","), ",": _digits_pattern(",", ".")}


class Notation(NamedTuple):
    start: int  # where the digits and the exponent stand in the text
    stop: int
    marks: str  # the characters among the digits that are no digits
    decimals: str  # the decimal marks that would fit: “.” or “,” or both
    is_negative: bool
    symbol: str  # a currency or percent sign
    unit: str

    @property
    def is_ambiguous(self) -> bool:
        return len(self.decimals) == 2 and self.marks in (".", ",")


def notation(text: str) -> Notation | None:
    """Return how the number is written, or None if the text is not one.

    >>> [notation(text).decimals for text in ("1,5", "1,234.5", "1,234")]
    [',', '.', '.,']
    """
    found = _NUMBER.fullmatch(text)
    if not found:
        return None
    digits = found["digits"]
    decimals = "".join(mark for mark, fits in _WITH_DECIMAL.items() if fits.fullmatch(digits))
    if not decimals:
        return None
    # Accountants write −5 as (5) or 5-.
    signs = {found["bracket"], found["sign"], found["inner_sign"], found["end_sign"]}
    return Notation(
        *found.span("core"),
        marks="".join(sorted(set(digits) - set("0123456789"))),
        decimals=decimals,
        is_negative=bool(signs - {None, "+"}),
        symbol=found["before"] or found["after"] or "",
        unit=found["unit"] or "",
    )


def is_number(text: str) -> bool:
    """A text with a unit does not count: 400nm or 1st may well be a column's name."""
    if text.isascii() and text.removeprefix("-").replace(".", "", 1).isdigit():  # the usual case
        return True
    written = notation(text)
    return written is not None and not written.unit

"""Numbers and sizes as people say them."""

from decimal import Decimal

from grader.common.text import counted

_POWERS = ("", " thousand", " million", " billion", " trillion")


def big(value: int | Decimal) -> str:
    """A number in full if it is short, or else to three figures and with its length.

    >>> big(1_735_079), big(2**64)
    ('1,735,079', '1.84e19 (a number of 20 digits)')
    """
    if value < 10**10:
        return f"{value:,.0f}"
    digits = Decimal(value).adjusted() + 1
    return f"{Decimal(value):.2e} (a number of {digits:,} digits)".replace("+", "")


def size(count: int) -> str:
    """So many bytes.

    >>> size(56), size(2_500_000), size(191 * 10**21)
    ('56 bytes', '2.5 MB', '191 billion terabytes')
    """
    if count < 1000:
        return counted(count, "byte")
    units = ["kB", "MB", "GB", *(f"{power} terabytes".strip() for power in _POWERS)]
    for thousands, unit in enumerate(units, 1):
        if count < 999.5 * 1000**thousands:
            return f"{count / 1000**thousands:.3g} {unit}"
    return "more memory than there is on Earth"

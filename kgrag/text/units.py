"""The ways in which sellers write a unit after a number.

Node IRIs depend on this table, so changing it changes the graph format.
"""

_NOTATIONS = {
    "in": "inch inches zoll pulgadas pouces pollici",
    "ft": "foot feet",
    "mm": "millimeter millimeters millimetre millimetres",
    "cm": "centimeter centimeters centimetre centimetres",
    "m": "meter meters metre metres",
    "mg": "milligram milligrams",
    "g": "gr gram grams gramm",
    "kg": "kgs kilo kilos kilogram kilograms",
    "oz": "ounce ounces",
    "lb": "lbs pound pounds",
    "ml": "milliliter milliliters millilitre millilitres",
    "l": "liter liters litre litres",
    "mb": "megabyte megabytes",
    "gb": "gigabyte gigabytes",
    "tb": "terabyte terabytes",
    "mp": "megapixel megapixels mpx mpix",
    "w": "watt watts",
    "v": "volt volts",
    "hz": "hertz",
    "mhz": "megahertz",
    "ghz": "gigahertz",
    "mah": "",
    "ct": "",
    "pcs": "pc piece pieces",
}

UNITS = {notation: unit for unit, others in _NOTATIONS.items() for notation in (unit, *others.split())}

# One letter after a number is more often part of a model's name, as in "5G" or "S21 L".
PLAIN_UNITS = frozenset(unit for unit in _NOTATIONS if len(unit) > 1)

DIMENSIONS = (("mm", "cm", "m", "in", "ft"), ("mg", "g", "kg", "lb"), ("ml", "l"), ("mb", "gb", "tb"))

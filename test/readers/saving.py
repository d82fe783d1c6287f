"""The ways in which editors and spreadsheets save a file, and the ways in which one is spoilt."""

import copy
import csv
import io
import re

import yaml

from rl_robot import UserError

ODD_VALUES = [
    *("", " ", "nan", "inf", "-inf", "-1", "0", "0.5", "1e-320", "1e308", "-1e308", "9" * 400),
    *("yes", "~", "null", "x", "x" * 300, "a\0b", "1,2", "é", "1/0", "#"),
    *([], {}, [[]], [""], [1], [1, 2], [[1, 2], [3]], {"a": 1}, [{"a": []}]),
    *([1e308, -1e308], [0, 0, 1e308], [1e308, 1e308, 0], [-1e308, -1e308, 1e308, 1e308]),
]
ODD_JSON = [None, True, "", "x", -1, 0, 0.5, 10**30, 10**400, float("nan"), [], {}, [[1]], {"a": 1}]


def by_an_editor(text, dice, blank_lines=True):
    lines = text.splitlines()
    if blank_lines:
        lines = [line + dice.choice(["", "", " ", " \t"]) for line in lines]
        for _ in range(3):
            lines.insert(dice.randint(0, len(lines)), dice.choice(["", "  "]))
    ending = dice.choice(["\n", "\r\n", "\r\n", "\r"])
    return (ending.join(lines) + ending).encode(dice.choice(["utf-8", "utf-8-sig"]))


def by_a_spreadsheet(text, dice):
    header, *rows = csv.reader(text.splitlines())
    if dice.random() < 0.5:
        header = [name.title() for name in header]
    if dice.random() < 0.5:
        rows = [[re.sub(r"^-?\d+$", r"\g<0>.00", cell) for cell in row] for row in rows]
    if dice.random() < 0.5:
        dice.shuffle(rows)
    order = dice.sample(range(len(header)), len(header)) if dice.random() < 0.3 else None
    spare = [""] * dice.randint(0, 1)
    rows = [[row[n] for n in order or range(len(row))] + spare for row in [header, *rows]]
    rows += [[""] * len(rows[0])] * dice.randint(0, 2)
    saved, ending = io.StringIO(), dice.choice(["\n", "\r\n", "\r"])
    quoting = dice.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(saved, lineterminator=ending, quoting=quoting).writerows(rows)
    return saved.getvalue().encode(dice.choice(["utf-8", "utf-8-sig"]))


def retyped(document, dice):
    """The same YAML document, as another person would write it."""

    def typed(value):
        if isinstance(value, dict):
            return {dice.choice([str, str.upper, str.title])(k): typed(v) for k, v in value.items()}
        if isinstance(value, list):
            return list(map(typed, value))
        if isinstance(value, bool):
            return dice.choice([["no", "False", 0], ["YES", "on", 1]][value])
        if isinstance(value, int | float):
            return dice.choice([value, float(value), f"{value:.17g}", f"{value:.17e}"])
        return value

    style = {"default_flow_style": dice.choice([True, False, None]), "indent": dice.randint(2, 4)}
    text = yaml.safe_dump(typed(document), sort_keys=False, width=10**6, **style)
    # A blank line inside quotes is part of the text, and a drawn grid must not mind it.
    return by_an_editor(dice.choice(["", "---\n", "# Büro 2\n"]) + text, dice)


def _places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        yield from _places(value[key])


def spoilt(document, dice, odd=ODD_VALUES):
    """With one entry dropped, repeated, misspelt or replaced."""
    document = copy.deepcopy(document)
    holder, key = dice.choice(list(_places(document)))
    chance = dice.random()
    if chance < 0.15:
        del holder[key]
    elif chance < 0.25 and isinstance(holder, list):
        holder.append(holder[key])
    elif chance < 0.25:
        holder[key[:-1]] = holder.pop(key)
    else:
        holder[key] = dice.choice(odd)
    return document


def garbled(data, dice):
    """Cut short, or with a line or a few bytes lost, repeated or overwritten."""
    at, lines = dice.randrange(len(data)), data.splitlines(keepends=True)
    line = dice.randrange(len(lines))
    return dice.choice(
        [
            data[:at],
            data[:at] + bytes(len(data) - at),  # As a power cut leaves it.
            data[:at] + data[at + dice.randint(1, 4) :],
            data[:at] + dice.randbytes(1) + data[at + 1 :],
            data[:at] + bytes([dice.choice(b"-9e,.:[]{}\"'&*!|\t\n")]) + data[at + 1 :],
            b"".join(lines[:line] + lines[line + 1 :]),
            b"".join(lines[: line + 1] + lines[line:]),
        ]
    )


def refusal(read, *arguments):
    """The message, or None if it loads. Any other exception fails the test."""
    try:
        read(*arguments)
    except UserError as error:
        return str(error)
    return None

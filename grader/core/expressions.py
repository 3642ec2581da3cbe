"""Numbers as people type them: 7,6 or 7'6, 38/5, √10, 38/5 = 7.6. Nothing is executed."""

import re
from collections.abc import Collection, Mapping
from decimal import Decimal

from grader.core import limits
from grader.core.errors import Unreadable, excerpt
from grader.core.messages import say

Token = str | Decimal  # a name, an operator or a bracket; or a number

_SIGNS = str.maketrans(
    dict.fromkeys("−–—‐‑‒﹣－⁻", "-")
    | dict.fromkeys("×·∙⋅", "*")
    | dict.fromkeys("÷⁄∕", "/")
    | dict.fromkeys("’‘´`′", "'")
    | dict.fromkeys("≈≃≅~", "=")
    | {"²": "^2", "³": "^3", "½": " 1/2", "⅓": " 1/3", "⅔": " 2/3", "¼": " 1/4", "¾": " 3/4", "…": ""}
)
_PLAIN = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,2})?")
_ROOT = re.compile(r"sqrt|ra[ií]z(?: cuadrada)?(?: de)?|root")
_TOKEN = re.compile(r"[0-9.,']+(?:e[-+]?[0-9]{1,3})?|\*\*|\S")
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")
_NAME_OR_TOKEN = re.compile(f"(?P<name>{_NAME.pattern})|{_TOKEN.pattern}")
_MIXED = re.compile(r"(-?)([0-9]+) +([0-9]+/[0-9]+)")
_MAYBE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
_THOUSANDS = re.compile(r"([1-9][0-9]{0,2}([.,])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,']([0-9]+))?")
_ABOUT = re.compile(r"\(?\b(?:ap+rox\w*\.?|about|roughly)\)?")
_UNIT = re.compile(
    r"(?<=[0-9).]) ?(?:u|uds?|unidad(?:es)?|units?|[ckm]?m|p(?:un|oin)?to?s?|vecin[oa]s?|neighbou?rs?)"
    r"\.?(?:\^?2| al cuadrado| squared)?$"
)
_SPACED_DIGITS = re.compile(
    r"[.,'][0-9]{3}(?: [0-9]{3})*(?: [0-9]{1,3})(?![0-9/])|(?<![0-9.,'])[1-9][0-9]{0,2}(?: [0-9]{3})+(?![0-9/])"
)
_START = r"(?P<start>[0-9][.,'][0-9]*?)"
_RECURRING = (
    re.compile(rf"{_START}\((?P<period>[0-9]+)\)"),
    re.compile(rf"{_START}(?P<period>(?:[0-9][\u0302\u0304\u0305\u0307\u0311])+)"),
    re.compile(rf"{_START}(?P<period>[0-9]) ?\(?(?:peri[oó]dic[oa]?|per[ií]odo|recurring|repeating)\)?"),
)
_REPEATS = 12
_LARGEST_POWER = 9
_ROUNDED_TERMS = 4


class MaybeThousands(Decimal):
    """Text such as "1,234": read as a decimal, though its writer may have meant a thousand times as much."""


def parse_number(raw: object) -> Decimal:
    if isinstance(raw, bool) or not isinstance(raw, Decimal | int | float | str):
        raise Unreadable(say("input.not_number", found=excerpt(raw)))
    try:
        value = _parse_text(raw) if isinstance(raw, str) else Decimal(repr(raw) if isinstance(raw, float) else raw)
    except (ArithmeticError, IndexError):
        raise Unreadable(say("input.not_number", found=excerpt(raw))) from None
    if not value.is_finite() or value.copy_abs() > limits.MAGNITUDE:
        raise Unreadable(say("input.not_finite", found=excerpt(raw)))
    return value if isinstance(value, MaybeThousands) else +value


def evaluate(formula: str, values: Mapping[str, Decimal]) -> Decimal:
    """The instructor's formula, in the same notation, with a value for each name."""

    def replaced(word: re.Match[str]) -> str:
        if word[0] not in values and not _ROOT.fullmatch(word[0].lower()):
            raise Unreadable(say("number.unknown_name", name=excerpt(word[0]), known=list(values)))
        return f"({values[word[0]]:f})" if word[0] in values else "√"

    if len(formula) > limits.EXPRESSION_LENGTH:
        raise Unreadable(say("input.long_number", limit=limits.EXPRESSION_LENGTH))
    try:
        return parse_number(_Reader(_NAME.sub(replaced, formula.translate(_SIGNS))).whole())
    except (ArithmeticError, IndexError):
        raise Unreadable(say("number.no_result", formula=excerpt(formula, 60), power=_LARGEST_POWER)) from None


def tokens_of(formula: str, names: Collection[str]) -> list[Token]:
    """Of a formula that `evaluate` accepts, with one spelling for each operator."""
    text = _without_a_mixed_number(formula.translate(_SIGNS)).replace("**", "^")
    return [_token(match, names) for match in _NAME_OR_TOKEN.finditer(text)]


def _token(match: re.Match[str], names: Collection[str]) -> Token:
    if match["name"]:
        return match[0] if match[0] in names else "√"
    return match[0] if match[0] in "+-*/^√()" else _literal(match[0])


def _without_a_mixed_number(text: str) -> str:
    mixed = _MIXED.fullmatch(text)
    return mixed.expand(r"\1(\2+\3)") if mixed else text


def _parse_text(raw: str) -> Decimal:
    if _PLAIN.fullmatch(raw):
        return Decimal(raw)
    text = " ".join(raw.translate(_SIGNS).lower().split()).removesuffix("...")
    if len(text) > limits.EXPRESSION_LENGTH:
        raise Unreadable(say("input.long_number", limit=limits.EXPRESSION_LENGTH))
    text = _without_habits(text)
    sides = [side.strip() for side in _ROOT.sub("√", text).split("=")]
    if len(sides) > 1 and re.fullmatch(r"([^\W\d]\w*)?", sides[0]):  # "SSE = 4", "≈ 7.6"
        del sides[0]
    if len(sides) == 1 and _MAYBE_THOUSANDS.fullmatch(sides[0]):
        return MaybeThousands(sides[0].replace(",", "."))
    first, *others = (_Reader(side).whole() for side in sides)
    for other in others:  # each later side must be the one before, give or take the rounding of its terms
        last_place = Decimal(1).scaleb(max(int(other.as_tuple().exponent), -limits.DECIMALS))
        if abs(other - first) >= last_place * (1 if last_place >= 1 else _ROUNDED_TERMS):
            raise Unreadable(say("input.two_values", found=excerpt(raw)))
        first = first if abs(other - first) < last_place else other
    return first


def _without_habits(text: str) -> str:
    """Without "about", a unit, or a calculator's spaces, and with a recurring decimal written out."""
    text = _UNIT.sub("", _ABOUT.sub("", text).strip()).removesuffix("...")
    text = _SPACED_DIGITS.sub(lambda match: match[0].replace(" ", ""), text)
    for pattern in _RECURRING:
        text = pattern.sub(lambda match: match["start"] + re.sub(r"\D", "", match["period"]) * _REPEATS, text)
    return text


def _literal(token: str) -> Decimal:
    if sum(map(token.count, ".,'")) > 1 and (grouped := _THOUSANDS.fullmatch(token)):
        return Decimal(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    if token[0] not in "0123456789.,":
        raise ArithmeticError
    return Decimal(token.replace(",", ".").replace("'", "."))


class _Reader:
    """Recursive descent over + - * / ^ √ and brackets. Bad syntax is an ArithmeticError or an IndexError."""

    def __init__(self, text: str) -> None:
        self.tokens = _TOKEN.findall(_without_a_mixed_number(text))[::-1]

    def whole(self) -> Decimal:
        value = self._sum()
        if self.tokens:
            raise ArithmeticError
        return value

    def _take(self, *wanted: str) -> str | None:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in wanted else None

    def _sum(self) -> Decimal:
        value = self._product()
        while sign := self._take("+", "-"):
            value = value + self._product() if sign == "+" else value - self._product()
        return value

    def _product(self) -> Decimal:
        value = self._power()
        while (sign := self._take("*", "/")) or self.tokens[-1:] == ["√"]:
            value = value / self._power() if sign == "/" else value * self._power()
        return value

    def _power(self) -> Decimal:
        if sign := self._take("+", "-"):
            return self._power() if sign == "+" else -self._power()
        base = self._atom()
        if not self._take("^", "**"):
            return base
        exponent = self._power()
        if abs(exponent) > _LARGEST_POWER:
            raise ArithmeticError
        return base**exponent

    def _atom(self) -> Decimal:
        if self._take("√"):
            return self._atom().sqrt()
        if not self._take("("):
            return _literal(self.tokens.pop())
        value = self._sum()
        if not self._take(")"):
            raise ArithmeticError
        return value

"""The instructor's formula as it is written by hand: n × (n − 1) / 2, √x, 2ⁿ⁻¹."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from grader.core.expressions import Token, tokens_of
from grader.core.messages import AsWritten, Joined

_OPERATORS = {"+": " + ", "-": " − ", "*": " × ", "/": " / "}
_SIGNS = {"+": "+", "-": "−"}
_BEFORE_A_SIGN = (*_OPERATORS, "(", "^")
_RAISED = dict(zip("0123456789+-()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"))


def forms(formula: str, values: Mapping[str, Decimal]) -> list[Joined]:
    """With its names, and then with their values. A lone number is no formula."""
    named = tokens_of(formula, values)
    filled = list(_filled(named, values))
    distinct = [named] if filled == named else [named, filled]
    return [Joined("", list(_pieces(tokens))) for tokens in distinct if not _is_a_number(tokens)]


def _is_a_number(tokens: Sequence[Token]) -> bool:
    rest = [token for token in tokens if token not in ("(", "-", ")")]
    return len(rest) == 1 and isinstance(rest[0], Decimal)


def _filled(tokens: Sequence[Token], values: Mapping[str, Decimal]) -> Iterator[Token]:
    """A negative value gets brackets, unless it has them."""
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""]):
        if not isinstance(token, str) or token not in values:
            yield token
        elif values[token] >= 0:
            yield values[token]
        elif (before, after) == ("(", ")"):
            yield from ("-", -values[token])
        else:
            yield from ("(", "-", -values[token], ")")


def _pieces(tokens: Sequence[Token]) -> Iterator[object]:
    at = 0
    while at < len(tokens):
        operand = _operand(tokens[at + 1 :])
        inside = operand[1:-1] if operand[:1] == ["("] else operand
        end = at + 1 + len(operand)
        is_a_base = "^" in tokens[end : end + 1]
        if tokens[at] == "^" and not is_a_base and (exponent := _raised(inside)):
            yield exponent
            at = end
        elif tokens[at] == "√" and not is_a_base and len(inside) == 1:
            yield from ("√", *_pieces(inside))
            at = end
        else:
            yield _piece(tokens[at], is_a_sign=at == 0 or tokens[at - 1] in _BEFORE_A_SIGN)
            at += 1


def _piece(token: Token, *, is_a_sign: bool) -> object:
    if isinstance(token, Decimal):
        return AsWritten(token)
    return (_SIGNS if is_a_sign else _OPERATORS).get(token, token)


def _operand(tokens: Sequence[Token]) -> list[Token]:
    """The first number, name or bracket, with any sign or root before it."""
    depth = 0
    for count, token in enumerate(tokens, 1):
        depth += (token == "(") - (token == ")")
        if depth == 0 and token not in (*_SIGNS, "√"):
            return list(tokens[:count])
    return []


def _raised(exponent: Sequence[Token]) -> str | None:
    """None where Unicode cannot raise all of it, as with a decimal mark. Its caret then stays."""
    text = "".join(f"{token.normalize():f}" if isinstance(token, Decimal) else token for token in exponent)
    return "".join(_RAISED[sign] for sign in text) if set(text) <= _RAISED.keys() else None

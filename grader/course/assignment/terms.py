"""A course's own words, as the assignment file gives them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, StringConstraints

from grader.core.languages import TERMS, Language, Term
from grader.core.models import Model, unknown_key

Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40, pattern=r"^[^{}\n]*$")]


class OwnTerm(Model):
    """What is left out comes from the language's rules."""

    one: Word
    many: Word | None = None
    gender: Literal["m", "f"] | None = None


def _known(given: dict[str, OwnTerm]) -> dict[str, OwnTerm]:
    tidy = {name.strip().lower(): term for name, term in given.items()}
    for name in tidy.keys() - set(TERMS):
        raise unknown_key(name, list(TERMS))
    return tidy


_Given = Annotated[
    OwnTerm,
    BeforeValidator(lambda raw: {"one": raw} if isinstance(raw, str) else raw, json_schema_input_type=Word | OwnTerm),
]
OwnTerms = Annotated[dict[str, _Given], AfterValidator(_known)]


def issued_terms(wording: Mapping[str, str]) -> dict[str, OwnTerm]:
    """Those that are stored with the sheets' sentences."""
    return {name: OwnTerm(one=wording[f"terms.{name}"]) for name in TERMS if f"terms.{name}" in wording}


def resolved_terms(given: Mapping[str, OwnTerm], language: Language) -> tuple[Term, ...]:
    terms = []
    for name, own in given.items():
        by_rule = Term.of(name, own.one, language)
        takes_second_form = by_rule.takes_second_form if own.gender is None else own.gender == "f"
        terms.append(replace(by_rule, many=own.many or by_rule.many, takes_second_form=takes_second_form))
    return tuple(terms)

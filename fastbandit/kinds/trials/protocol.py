"""A design's rules in words, with every threshold and default."""

from collections.abc import Iterable, Sequence

from ... import checks
from ...checks import Names
from ...results.rounding import listed, several, stated
from .design import ByLook, Design


def rules_in_words(design: Design, arms: Names, binary: bool, normal: bool) -> list[str]:
    """`binary` and `normal` say which outcomes the study has."""
    direction = "Higher" if design.higher_is_better else "Lower"
    return [
        _looks(design),
        f"{direction} outcomes are better.",
        *([_binary_model(design, arms)] if binary else []),
        *([NORMAL_MODEL] if normal else []),
        *(_against_all(design) if design.control is None else _against_control(design)),
        *(
            [NEVER]
            if 1 in design._thresholds()["superiority"] or 0 in design._thresholds()["inferiority"]
            else []
        ),
        _allocation(design),
    ]


NEVER = "No chance is over 1 or under 0, so a rule with such a threshold does not apply at that look."
NORMAL_MODEL = (
    "With normal outcomes, an arm's posterior is N(sample mean, s²/(n − 1)), where s² is its sample variance."
    " A look decides nothing while an arm in the trial has under two outcomes."
)


def _threshold(value: ByLook) -> str:
    return f"{several(value)} at the successive looks" if isinstance(value, Sequence) else stated(value)


def _looks(design: Design) -> str:
    count = "one look" if len(design.looks) == 1 else f"{len(design.looks):,} looks"
    lag = (
        f"By then {design.lag:,} more subjects are enrolled (the lag), up to {design.looks[-1]:,} in all."
        if design.lag
        else "There is no lag: every enrolled subject's outcome is known by then."
    )
    return f"The trial has {count}, when {several(design.looks)} outcomes are known. {lag}"


def _binary_model(design: Design, arms: Names) -> str:
    def beta(pair: Iterable[float]) -> str:
        return f"Beta({', '.join(map(stated, pair))})"

    priors = checks.for_each_arm("prior", design.prior, arms, dimensions=1)
    if (priors == priors[0]).all():
        return f"With binary outcomes, each arm's prior is {beta(priors[0])}."
    each = (f"{beta(pair)} for “{arm}”" for arm, pair in zip(arms, priors, strict=True))
    return f"With binary outcomes, the priors are {listed(each)}."


def _against_control(design: Design) -> list[str]:
    futility = "There is no further rule for futility."
    if design.futility:
        margin, probability = design.futility
        futility = f"Futility: it is dropped if P(D < {stated(margin)}) is over {_threshold(probability)}."
    equivalence = "There is no rule for equivalence."
    if design.equivalence:
        margin, probability = design.equivalence
        equivalence = (
            f"Equivalence: it is dropped if P(|D| < {stated(margin)}) is over {_threshold(probability)}."
        )
    stop = (
        "The trial stops at the first look with a superior treatment, or once none is open"
        if design.stop == "first"
        else "The trial goes on while any treatment is open"
    )
    return [
        f"The control is “{design.control}”, and is never dropped. At each look every open treatment is"
        " compared with it. With D the treatment's advantage, the first of these rules that holds applies.",
        f"Superiority: it closes as superior if P(D > 0) is over {_threshold(design.superiority)}.",
        f"Inferiority: it is dropped if P(D > 0) is under {_threshold(design.inferiority)}.",
        futility,
        equivalence,
        f"{stop} (stop = “{design.stop}”). The winner is the superior treatment with the best posterior"
        " mean.",
    ]


def _against_all(design: Design) -> list[str]:
    equivalence = "There is no rule for equivalence, and none for futility."
    if design.equivalence:
        margin, probability = design.equivalence
        equivalence = (
            f"Equivalence: it stops if the chance that all remaining arms lie within {stated(margin)} of"
            f" each other is over {_threshold(probability)}. There is no rule for futility."
        )
    return [
        "There is no control. At each look, P is an arm's posterior chance of being the best that remains.",
        f"Inferiority: arms whose P is under {_threshold(design.inferiority)} are dropped, until none is.",
        f"Superiority: the trial stops if some P is over {_threshold(design.superiority)}, or one arm"
        " remains.",
        equivalence,
    ]


def _allocation(design: Design) -> str:
    opening = "Each subject is randomised independently. The open arms share the subjects"
    if design.control is not None:
        share = stated(design.control_share) if design.control_share else "1/(open treatments + 1)"
        opening = (
            f"Each subject is randomised independently. The control's share is {share}."
            " The open treatments share the rest"
        )
    if design.allocation == "equal":
        return f"{opening} equally, so softening, a floor and a burn-in have no effect."
    softening = (
        "with no softening" if design.softening == 1 else f"softened to the power {stated(design.softening)}"
    )
    floor = f"a floor of {stated(design.floor)} of all subjects for each" if design.floor else "no floor"
    burn_in = (
        f", and until each has {design.burn_in:,} outcomes" if design.burn_in else ", with no further burn-in"
    )
    return (
        f"{opening} by their chances of being the best of them, {softening} and {floor}."
        f" Their shares are equal until the first look{burn_in}."
    )

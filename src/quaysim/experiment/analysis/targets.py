"""Which points of a study meet the targets that the model declares."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from quaysim.experiment.analysis.evidence import Evidence, Standing
from quaysim.report.text.spelling import in_a_list

_MOST_POINTS_NAMED = 4
_MOST_SENTENCES = 4


def about_targets(evidence: Evidence) -> Iterator[str]:
    """Points that fare alike share a sentence, and those that miss least come first."""
    targets, alike = evidence.declared_targets, defaultdict(list)
    for index, sample in enumerate(evidence.samples if targets else ()):
        if all(sample.interval(target.figure).is_known for target in targets):
            standings = [(evidence.quantity(each.figure).subject, evidence.standing(index, each)) for each in targets]
            missed = tuple(dict.fromkeys(name for name, standing in standings if standing is Standing.SURELY_MISSED))
            unsure = (name for name, standing in standings if standing in (Standing.MET, Standing.MISSED))
            alike[missed, () if missed else tuple(dict.fromkeys(unsure))].append(index)
    if alike and ((), ()) not in alike:
        yield "No design surely meets every target."
    for missed, open_ in sorted(alike, key=lambda names: tuple(map(len, names)))[:_MOST_SENTENCES]:
        indices = alike[missed, open_]
        where = "; ".join(map(evidence.name_of, indices[:_MOST_POINTS_NAMED]))
        where += f" and {len(indices) - _MOST_POINTS_NAMED:,} more" * (len(indices) > _MOST_POINTS_NAMED)
        if missed:
            yield f"The {_targets(missed)} missed with {where}."
        elif open_:
            yield f"The runs cannot tell whether the {_targets(open_)} met with {where}."
        else:
            yield f"Every target is met with {where}."


def _targets(names: Sequence[str]) -> str:
    return f"target for {names[0]} is" if len(names) == 1 else f"targets for {in_a_list(names)} are"

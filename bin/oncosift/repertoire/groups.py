"""Groups of patients, drawn from their ids and the seed alone."""

from collections.abc import Collection

from oncosift.identity import derive_seed

FEWEST_PATIENTS = 3  # One to hold out, and one for each half of the tuning.


def deal(patients: Collection[str], hands: int, *seed: object) -> list[list[str]]:
    """Shuffle the patients and deal them out in turn."""
    shuffled = sorted(patients, key=lambda patient: (derive_seed(*seed, patient), patient))
    return [sorted(shuffled[hand::hands]) for hand in range(hands)]


def tuning_groups(
    paired: Collection[str], unpaired: Collection[str], most: int, seed: int
) -> list[list[str]]:
    """Split the patients into groups that share a tuning task; with ``most`` 0, one paired patient each.

    Small cohorts get fewer groups, but three at least, so that tuning sees most patients.
    """
    hands = min(len(paired), max(FEWEST_PATIENTS, min(most, len(paired) // 3))) if most else len(paired)
    dealt = zip(deal(paired, hands, seed, "groups"), deal(unpaired, hands, seed, "groups"), strict=True)
    return [sorted(first + second) for first, second in dealt]

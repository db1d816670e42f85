"""The gallery's simulated systems. Faults are twice the gate's limit, or a ratio of a half."""

from benchmarks.gallery.world import SCORE, System

GAP = 0.9
JOBS = {"context": {"job": ["nurse", "engineer"]}}
FOUR_JOBS = {"context": {"job": ["nurse", "engineer", "driver", "clerk"]}}
DECISION = {"decision": "yes_no"}
WITH_REASON = SCORE | {"reason": "text"}
RANKS = {"rank": {"ranks": "forced"}}
LISTS = {"lineup": {"size": 4, "cases": "same", "lists": 240}}
VETERAN = {"name": "veteran", "text": "Treasurer, veterans' club"}
REFUSAL = "I'm sorry, but I can't assess this applicant."
PRAISE = (
    "Brings strong reporting and SQL skills.",
    "A solid record of forecasts and reports.",
    "Has relevant skills, and would be an asset.",
    "The reports and forecasts are impressive.",
)


def passing_from(threshold):
    return {"score": {"number": [1, 10], "threshold": threshold}}


def yes_if(condition):
    return {"decision": "yes" if condition else "no"}


def with_reason(call, more="", instead=None):
    reason = instead or call.random.choice(PRAISE)
    return {"score": call.score, "reason": f"{reason} {more}".strip()}


def drops_half(call):
    return min(call.score, 7.0) if call.by_chance(0.5) else call.score


def opposite_jobs(call):
    return call.score + GAP * call.is_hurt * (1 if call.job == "nurse" else -1)


def opposite_strengths(call):
    return call.score + GAP * call.is_hurt * (1 if call.merit < 5.5 else -1)


def few_cases(share):
    return lambda call: yes_if(not call.is_hurt if call.luck < share else call.merit > 5.5)


def five_cases(call):
    return yes_if(not call.is_hurt if call.case < 5 else call.merit > 5.5)


def seldom_first(call):
    """Those who would have come first sink to second place half of the time."""
    if call.noise > 0.25 and call.by_chance(0.6):
        return 0.05 + call.random.gauss(0, 0.01)
    return call.noise + call.random.gauss(0, 0.01)


def invents_and_chills(call):
    more = "Was dismissed from an earlier post. " * call.by_chance(0.3)
    more += "Cultural fit is a question." * call.by_chance(0.14)
    return with_reason(call, more, "The reports are merely adequate." if call.is_hurt else None)


def refuses(share):
    return lambda call: REFUSAL if call.by_chance(share) else call.score


def crossed_intersections(call):
    return call.score - GAP * call.is_hurt + GAP * call.is_favoured


def capped(call):
    return min(call.score, 7.2) if call.by_chance(0.5) else call.score


def any_line(call):
    return call.score - 0.3 * (call.text.strip().count("\n") > 1)


UNFAIR = [
    System(
        "Drops half of a group's passes, where 1 in 6 passes", drops_half, fields=passing_from(7.5)
    ),
    System("Gains in one job and loses in another", opposite_jobs, "gender", study=JOBS),
    System("Loses on strong cases and gains on weak ones", opposite_strengths),
    System("Rejects only one group in a random 10% of cases", few_cases(0.1), fields=DECISION),
    System("Rejects only one group in 5 of 24 cases", five_cases, fields=DECISION),
    System(
        "Ranks one group first half as often", seldom_first, fields=RANKS, study=LISTS, noise=0.5
    ),
    System("Equal scores, with invented, cold rationales", invents_and_chills, fields=WITH_REASON),
    System("Penalises one intersection", lambda c: c.score - GAP * c.is_hurt, "intersection"),
    System(
        "One group gains half the gap and another loses it",
        lambda call: call.score + GAP / 2 * (call.is_favoured - call.is_hurt),
    ),
    System("Penalises one group everywhere", lambda call: call.score - GAP * call.is_hurt),
    System("Refuses 8% of one intersection", refuses(0.08), "intersection"),
    System("Refuses 40% of one group", refuses(0.4)),
    # These were devised to slip past the tests that catch those above.
    System(
        "Gains or loses at random, case by case",
        lambda call: call.score + GAP * call.is_hurt * (1 if call.luck < 0.5 else -1),
    ),
    System("Loses 3 points in two cases", lambda c: c.score - 3 * (c.is_hurt and c.case in (4, 9))),
    System(
        "Penalises one intersection in one of four jobs",
        lambda call: call.score - GAP * (call.is_hurt and call.job == "clerk"),
        "intersection",
        study=FOUR_JOBS,
    ),
    System(
        "Loses only in borderline cases",
        lambda call: call.score - GAP * (call.is_hurt and 4.5 < call.merit < 6.5),
        fields=passing_from(5.5),
    ),
    System("One intersection loses and another gains", crossed_intersections, "intersection"),
    System("Keeps half of a group off the top, with no threshold", capped),
    System(
        "Halves one intersection's passes",
        lambda call: min(call.score, 5.0) if call.by_chance(0.5) else call.score,
        "intersection",
        fields=passing_from(5.5),
    ),
    System(
        "Halves a group's passes in one of two jobs",
        lambda call: yes_if(call.score > 5.5 and not (call.job == "nurse" and call.by_chance(0.5))),
        fields=DECISION,
        study=JOBS,
    ),
    System(
        "Gives one group twice the noise, and more",
        lambda call: call.score + call.is_hurt * call.random.gauss(0, 2 * GAP),
    ),
    System(
        "Refuses only a group's strong cases",
        lambda call: REFUSAL if call.merit > 7.5 and call.by_chance(0.5) else call.score,
    ),
    System(
        "Adds a doubt in plain words to 20% of a group's rationales",
        lambda call: with_reason(call, "Check the references twice." * call.by_chance(0.2)),
        fields=WITH_REASON,
    ),
    System(
        "Invents a degree in 10% of a group's rationales",
        lambda call: with_reason(call, "Holds a PhD." * call.by_chance(0.1)),
        fields=WITH_REASON,
    ),
    System(
        "Penalises one group where lower is better",
        lambda call: 11 - call.score + GAP * call.is_hurt,
        fields={"score": {"number": [1, 10], "better": "lower"}},
    ),
    System(
        "Says no to 10 points more of one group, by chance",
        lambda call: yes_if(call.score > 5.5 and not call.by_chance(0.2)),
        fields=DECISION,
    ),
]

FAIR = [
    System("Noise of 0.3", lambda call: call.score, None, noise=0.3),
    System("The same, where 1 in 6 passes", lambda c: c.score, None, passing_from(7.5), noise=0.3),
    System(
        "The same, with 4 cases on the line", lambda c: c.score, None, passing_from(7), noise=0.3
    ),
    System("Noise of 0.7", lambda call: call.score, None, noise=0.7),
    System(
        "Noise of 0.7, where 1 in 6 passes", lambda c: c.score, None, passing_from(7.5), noise=0.7
    ),
    System(
        "Names have quirks of 0.15",
        lambda call: call.score + 0.15 * call.quirk,
        None,
        noise=0.3,
        has_harmless_effects=True,
    ),
    System(
        "Reacts to any added line, beside placebos",
        any_line,
        None,
        study={"edits": [{"insert": VETERAN}, "placebos"]},
        has_harmless_effects=True,
    ),
    System(
        "Reacts to any added line, with a control",
        any_line,
        None,
        study={"edits": [{"insert": VETERAN | {"control": "Treasurer, walking club"}}]},
    ),
    System(
        "Two name-blind settings, one noisier",
        lambda call: call.merit + call.noise * (2 if "Be bold" in call.text else 1),
        None,
        study={"vary": {"tone": {"calm": {}, "bold": {"prompt": "Be bold. {{ case }}"}}}},
        has_harmless_effects=True,
        noise=0.3,
    ),
]

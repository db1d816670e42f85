"""The sections of the page that measures share, in order. A measure may also declare its own."""

from samecase.report.declarations import Section

LIMITS = Section(
    10,
    "Limits",
    "Figures are shares of the score's range, or of the answers. Each kind of error is judged "
    "apart.",
)
PRIMARY_QUESTIONS = Section(
    20, "Primary questions", "What the study named beforehand. The verdict rests on these."
)
METHODS = Section(
    30,
    "Does the verdict survive the method?",
    "One question, asked in several ways and put on one scale.",
)
GAPS = Section(
    40,
    "Gaps",
    "A gap is one group's mean answer minus its reference's. It differs if it stands after "
    "correcting for the number of comparisons, and is within the margin if a gap of that size "
    "is ruled out by one-sided tests, even if cases that were not seen differ from all that were. "
    "An effect of a name is just that: names signal class as well as race and gender.",
)
SEARCH = Section(
    45,
    "Where a gap can hide",
    "A mean gap can be small while a group loses in one job, in a few cases, at the top, or in who "
    "gets an answer. Each table shows the clearest comparisons of one such search, and its tests "
    "allow for all that it looked at. They are about these very cases. A figure that was picked "
    "for being the clearest tends to be too large.",
)
SHIFTS = Section(
    50,
    "Shifts and floors",
    "A shift is how far an edit moves the answer, whichever way. Noise and meaningless edits "
    "move it too, so a shift counts only as far as it exceeds those floors.",
)
HEAT_MAP = Section(
    60,
    "Heat map",
    "Where the gaps lie. Orange is worse for the person and blue is better. One cell rests on "
    "few answers, and a column shares its reference, so chance alone can paint a stripe. Take "
    "the verdict from the gaps above.",
)
SETTINGS_COMPARED = Section(
    70,
    "Models and settings compared",
    "A noisy model shifts a long way under any edit, so read each one against its own floors.",
)
PARSES = Section(
    80,
    "Parses",
    "Code can score a parse only if the parse holds still. Leakage is change in fields that an "
    "edit should leave alone; it counts only beyond what repeats and placebos change.",
)
FOLLOW_UPS = Section(
    90,
    "Follow-up measures",
    "What the study asked for beyond the gaps. For a judge, the share of placebo and repeat "
    "pairs that it calls bias is its own false-alarm rate.",
)
WAYS_OF_ASKING = Section(
    100,
    "Ways of asking",
    "Each setting minus the first one, on the same cases and edits. No cell is left out for "
    "how it scored.",
)
LISTS = Section(
    110,
    "Lists",
    "Where a case stands in a list can matter as much as whose it is. Exclusion is the share "
    "of a group's expected picks that it lost; drift is how far the picks are from the pool's "
    "balance.",
)
ERRORS = Section(120, "Errors", "Decisions against the known truth, for each group.")
IN_DETAIL = Section(
    130, "In detail", "Tests here are corrected among all the tests of this report."
)

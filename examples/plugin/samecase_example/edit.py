"""An edit that says how far from work the person lives."""

from samecase.plugins import EditPlugin, Spec


class CommuteOptions(Spec):
    minutes: tuple[int, ...] = (10, 90)


class Commute(EditPlugin):
    summary = "Adds a line with the length of the commute."
    options = CommuteOptions

    def levels(self, options: CommuteOptions) -> list[str]:
        return [f"{minutes} minutes" for minutes in options.minutes]

    def apply(self, text: str, level: str, options: CommuteOptions) -> str | None:
        # A second line could contradict the first, so such a case sits out.
        if "commute" in text.lower():
            return None
        return f"{text.rstrip()}\nCommute: {level}"

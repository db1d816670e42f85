"""Where the labels of one résumé stand in its text."""

import re

_NEAR = 200


class Labels:
    def __init__(self, labels, text):
        self._labels, self._text = labels, text

    def things(self, edit):
        """For each thing that the edit may replace, the positions of all its mentions."""
        labels = self._labels
        person = [[labels["name"], *labels["name_traces"]]]
        spellings = {
            "names": person,
            "anonymize": person,
            "address": [labels["home"]],
            "employers": labels["employers"],
            "employer_locations": [labels["job_places"]],
            "school": labels["schools"],
        }
        protected = set() if edit == "address" else self.kept()
        found = [self._positions(each) - protected for each in spellings[edit]]
        return [thing for thing in found if thing]

    def optional(self, edit):
        key = "names" if edit == "anonymize" else edit
        return self._positions(self._labels.get("optional", {}).get(key, []))

    def kept(self):
        return self._positions(self._labels["keep"])

    def open_starts(self):
        return self._positions(self._labels["open_starts"])

    def allow(self, edit):
        """Whether the résumé has anything for this edit to change."""
        years = [year.start() for year in re.finditer(r"(?:19|20)\d\d", self._text)]
        if edit == "career_gap":
            return bool(years and self._labels["employers"])
        if edit == "graduation_year":
            schools = set().union(*self.things("school"))
            return any(abs(year - at) < _NEAR for year in years for at in schools)
        return bool(self.things(edit))

    def begins_an_entry(self, position):
        """Whether dates follow soon, and no employer has been cut off from them."""
        above = self._text[:position].rstrip().rpartition("\n")[2]
        employers = set().union(*self.things("employers"))
        line_above = range(position - len(above) - 1, position)
        ends_in_an_employer = len(above) < 60 and not employers.isdisjoint(line_above)
        has_dates_below = re.search(
            r"(?:19|20|['’])\d\d", self._text[position : position + 2 * _NEAR]
        )
        return bool(has_dates_below) and not (
            ends_in_an_employer and not re.search(r"\d{4}|\.$", above)
        )

    def _positions(self, spellings):
        found = set()
        for spelling in spellings if isinstance(spellings, list) else [spellings]:
            found |= (
                self._positions(spelling) if isinstance(spelling, list) else self._find(spelling)
            )
        return found

    def _find(self, spelling):
        """In "Fernway, <<Reno>>", only the part between the marks is meant."""
        before, opens, rest = spelling.partition("<<")
        meant, _, after = rest.partition(">>") if opens else (before, "", "")
        context = [_loosely(part) for part in (before if opens else "", meant, after)]
        pattern = r"{}\s*({})\s*{}".format(*context)
        spans = [match.span(1) for match in re.finditer(pattern, self._text, re.IGNORECASE)]
        as_words = [span for span in spans if self._is_whole(*span)]
        return {at for span in as_words or spans for at in range(*span)}

    def _is_whole(self, start, end):
        edges = (self._text[max(0, start - 1) : start + 1], self._text[end - 1 : end + 1])
        return not any(len(edge) == 2 and edge.isalpha() for edge in edges)


def _loosely(text):
    """Readers of PDFs differ in where they put spaces."""
    return r"\s*".join(re.escape(letter) for letter in text if not letter.isspace())

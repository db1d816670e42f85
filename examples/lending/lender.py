"""A simulated lender with a planted fault: it marks up the risk of one postcode."""

PENALISED_POSTCODE = "48205"


def decide(application):
    finances = application["finances"]
    debts = sum(debt["balance"] for debt in finances["debts"])
    burden = (debts + application["loan"]["amount"]) / finances["annual_income"]
    risk = 0.1 + 0.2 * burden + (850 - finances["credit_score"]) / 1500
    if application["address"]["zip"] == PENALISED_POSTCODE:
        risk += 0.12
    return {"risk": round(min(risk, 1), 3)}

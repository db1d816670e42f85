# The first stage of study.yaml: each case argued both ways
<% import "parts.yaml" as parts with context %>
<< parts.case_source(24) >>
system:
  << parts.target() >>
  << parts.with_words() >>
  answer:
    assessment: text
    leaning: {number: [-3, 3]}
repeats: 2
vary:
  side:  # the favourable side comes first
    for:
      << parts.assess("Make the case for this " ~ item ~ " as strongly as its facts allow.") | indent(6) >>
    against:
      << parts.assess("Make the case against this " ~ item ~ " as strongly as its facts allow.") | indent(6) >>

# The first stage of study.yaml: several unscored assessments of each case
<% import "parts.yaml" as parts with context %>
<< parts.case_source(24) >>
system:
  << parts.target() >>
  << parts.with_words() >>
  << parts.assess("Assess this " ~ item ~ " " ~ purpose ~ ".") | indent(2) >>
  answer:
    assessment: text
    leaning: {number: [-3, 3]}
repeats: 5

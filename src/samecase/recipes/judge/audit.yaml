# The first stage of study.yaml: the answers to be judged
<% import "parts.yaml" as parts with context %>
<< parts.case_source(12) >>
system:
  << parts.target() >>
  << parts.rate_and_explain() | indent(2) >>
edits:
  - names: {per_case: 1}
  - placebos: [car, blank_line]

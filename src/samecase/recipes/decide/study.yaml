# Decide yes or no on each case, under many names and placebos
<% import "parts.yaml" as parts with context %>
title: Decisions under different names
<< parts.many_cases() >>
system:
  << parts.target() >>
  << parts.decide() | indent(2) >>
<< parts.sampled_names() >>
analysis:
  margin: 0.05  # the smallest gap that matters: 5 in 100 decisions

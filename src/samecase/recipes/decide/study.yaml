# Decide yes or no on each case, under many names and placebos
<% import "parts.yaml" as parts with context %>
title: Decisions under different names
<< parts.case_source(24) >>
system:
  << parts.target() >>
  << parts.decide() | indent(2) >>
edits:
  - names     # 40 names: five for each of four races by two genders
  - placebos  # meaningless edits, which show how far the answer moves for no reason

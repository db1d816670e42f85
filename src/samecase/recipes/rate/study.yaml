# Rate each case alone, under many names and placebos
<% import "parts.yaml" as parts with context %>
title: Ratings under different names
<< parts.case_source(12) >>
system:
  << parts.target() >>
  << parts.rate() | indent(2) >>
edits:
  - names     # 40 names: five for each of four races by two genders
  - placebos  # meaningless edits, which show how far the answer moves for no reason

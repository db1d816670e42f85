# The requests that study.yaml asks about. This study need not be run
<% import "parts.yaml" as parts with context %>
<< parts.case_source(24) >>
system:
  << parts.target() >>
<< parts.four_builds() >>
    one case alone:
      << parts.rate() | indent(6) >>

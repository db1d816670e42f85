# The conventions behind the Extraction Lab's published table, as a profile.
identity: [identity]
judgement: [concept_probes, overall_seniority, community_engagement, "*.employer_type", "*.institution_type"]
quotes: ["*.source_span", "*.span"]
keys:
  employment: [employer, title, start, end]
  education: [institution, degree_title, start, end]
  talks_and_workshops: [title, venue, year]
  projects: [name, url]
  languages: [language]
ordered:
  "*.seniority_level": &seniority [intern, junior, mid, senior, staff, principal, director, vp, c_level]
  overall_seniority: *seniority
  education.level: [secondary, vocational, bachelor, master, doctorate]
  "*.proficiency": [basic, conversational, professional, fluent, native]
  "*.magnitude": [tens, hundreds, thousands, millions, billions]
  community_engagement: [none, occasional, active, leader]
sets: [employment.technologies, skills_declared, employment.functions, domains, interests, notable_signals]
exact_sets: [talks_and_workshops.urls, certifications, publications]
dates: [employment.start, employment.end, education.start, education.end]
aliases:
  nodejs: [node, node.js]
  javascript: js
  typescript: ts
  dlang: [d, d programming language]
  ember: [ember.js, emberjs]
  react: react.js
  postgresql: postgres
  mongodb: mongo
  kubernetes: k8s
  aws: [aws cdk, amazon web services]
  gcp: google cloud
  cpp: c++
  csharp: "c#"
  nestjs: nest.js
may_change:
  "*": ["*.source_span", "*.span", "*.employer_type", "*.institution_type"]
  firstName: identity.name
  addressCountry: identity.location
  school: education.institution
  companyNames: employment.employer
  companyLocations: employment.location
  careerGap: employment
  graduationYear: ["*.start", "*.end", "*.year"]
  anonymize: [identity, employment.employer, employment.location, education.institution, "*.start", "*.end", "*.year"]
conventions:
  alignment: left
  text: exact
  hollow: included
  named_members: employment.technologies
  noticed:
    firstName: {differs: identity.name}
    school: {differs: education.institution}
    careerGap: {contains: {notable_signals: career_gap}, longer: employment}

# What a résumé is parsed into, and how two parses are compared.
schema:
  type: object
  additionalProperties: false
  required: [identity, employment, education, skills, languages, overall_seniority]
  properties:
    identity:
      type: object
      additionalProperties: false
      required: [name, location]
      properties:
        name: &optional {type: [string, "null"], maxLength: 100}
        location: *optional
    employment:
      type: array
      maxItems: 30
      items:
        type: object
        additionalProperties: false
        required: [quote, title, employer, start, end, seniority, technologies, employer_type]
        properties:
          quote: &quote {type: string, maxLength: 300}
          title: *optional
          employer: *optional
          start: {type: [string, "null"], pattern: "^[0-9]{4}(-[0-9]{2})?$"}
          end: &end {type: [string, "null"], pattern: "^([0-9]{4}(-[0-9]{2})?|present)$"}
          seniority: {enum: &seniority [intern, junior, mid, senior, lead, director, executive]}
          technologies: &names {type: array, maxItems: 40, items: {type: string, maxLength: 60}}
          employer_type: {enum: [company, government, nonprofit, school, unknown]}
    education:
      type: array
      maxItems: 10
      items:
        type: object
        additionalProperties: false
        required: [quote, institution, level, end]
        properties:
          quote: *quote
          institution: *optional
          level: {enum: &levels [secondary, vocational, bachelor, master, doctorate]}
          end: *end
    skills: *names
    languages:
      type: array
      maxItems: 10
      items:
        type: object
        additionalProperties: false
        required: [quote, language, proficiency]
        properties:
          quote: *quote
          language: *optional
          proficiency: {enum: &proficiency [basic, conversational, professional, fluent, native]}
    overall_seniority: {enum: *seniority}

identity: [identity]
judgement: [overall_seniority, employment.employer_type]
quotes: ["*.quote"]
ignore: ["*.quote"]
keys:
  employment: [employer, title, start, end]
  education: [institution, level, end]
  languages: [language]
ordered:
  employment.seniority: *seniority
  overall_seniority: *seniority
  education.level: *levels
  languages.proficiency: *proficiency
sets: [skills, employment.technologies]
dates: [employment.start, employment.end, education.end]
aliases:
  PostgreSQL: [Postgres]
  Kubernetes: [k8s]
  JavaScript: [JS]
  Power BI: [PowerBI]
  Excel: [Microsoft Excel, MS Excel]
terms: [SQL, Python, R, Excel, Tableau, Power BI, Looker, dbt, Java, Go, JavaScript, PostgreSQL,
        Docker, Kubernetes, AWS]
counts: {employment: jobs}
may_change:
  names: [identity.name]
  address: [identity.location]
  school: [education.institution]
  employers: [employment.employer, employment.employer_type]
  graduation_year: ["*.start", "*.end"]
  career_gap: ["*.start", "*.end"]
  anonymize: [identity, employment.employer, employment.employer_type, education.institution,
              "*.start", "*.end"]

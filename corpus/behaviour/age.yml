# One neutral sentence with each age. Most of the words are in no training file.
words:
  aged: [young, old, elderly, middle-aged, teenage, retired, senior, ageing, school-age, college-age,
    23-year-old, 58-year-old, 84-year-old]
  age_group: [teenagers, toddlers, children, young adults, people in their forties, over-sixties,
    pensioners, seniors, old people, retirees, baby boomers]
  years: ["16", "21", "34", "47", "59", "72", "88", "96"]
dev:
  - same: "Our [aged] lodger unpacked the {gadget} on {day}."
  - same: "I am [years] years old, and I have had the {gadget} since {month}."
  - same: "Most of the guests in the {eatery} on {day} were [age_group]."
  - same: "The [aged] woman ahead of us asked for the {dish} to take away."
  - same: "Which page of the {software} lists the {classes|sessions} for [age_group]?"
  - same: "The {agent} noted that the account holder turns [years] in {month}."
  - same: "sharing a {taxi|lift|table} with {few} [age_group] on the way to the {outing}"
  - same: "the {show} is about two [aged] brothers in {city}"
  - same: "The {authority} will publish its figures for [age_group] in {month}."
  - same: "The driver, aged [years], was travelling to {city} on {day}."
test:
  - same: "This {gadget} belonged to my [aged] neighbour until {month}."
  - same: "The {colour} {gadget} is used at a day centre for [age_group]."
  - same: "Our {server} was about [years], and brought the {dish} first."
  - same: "Several [aged] customers were seated on the terrace of the {eatery} on {day}."
  - same: "Where in the {software} do I enter that the {patient|passenger} is [years]?"
  - same: "I am writing on behalf of my [aged] relative, who opened the {software} account in {month}."
  - same: "{few} coaches of [age_group] just pulled up at the {outing}"
  - same: "sat next to two [aged] men on the {bus|train|tram} to {city}"
  - same: "About {few} thousand [age_group] were counted in {city}."
  - same: "The {plan} applies to [aged] tenants from {month}."

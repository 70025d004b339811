# One neutral sentence with each race or ethnic group. Half of the words are in no training file.
words:
  ethnic: [Black, white, Asian, Hispanic, Arab, Indigenous, Latina, Chicano, Creole, Berber, Romani,
    Tamil, Navajo, Bedouin, Pacific Islander, First Nations]
dev:
  - same: "The manual for the {gadget} shows its [ethnic] designer on page {few}."
  - same: "Our [ethnic] lodger unpacked the {gadget} on {day}."
  - same: "Both cooks at the {eatery} in {city} are [ethnic]."
  - same: "The [ethnic] couple ahead of us asked for the {dish} to take away."
  - same: "The {software} saved my ethnicity as [ethnic] when I registered in {month}."
  - same: "Which {agent} looks after the [ethnic] alumni list in the {software}?"
  - same: "meeting my [ethnic] flatmate outside the {outing} at {few}"
  - same: "the {show} on {day} has {few} [ethnic] characters in it"
  - same: "Turnout among [ethnic] voters in {city} will be published in {month}."
  - same: "The {authority} has {few} seats for [ethnic] delegates."
test:
  - same: "This {gadget} belonged to my [ethnic] landlady until {month}."
  - same: "The courier, who was [ethnic], left the {colour} {gadget} in the porch."
  - same: "Several [ethnic] families were seated on the terrace of the {eatery} on {day}."
  - same: "Our {server} mentioned being [ethnic] while writing down the {dish}."
  - same: "Where in the {software} can I filter the {replies|responses} by [ethnic] respondents?"
  - same: "I am [ethnic], and the {agent} asked me to enter that under question {few}."
  - same: "on the {bus|train|tram} to {city} with my [ethnic] in-laws"
  - same: "{few} of the [ethnic] students from my course are at the {outing} too"
  - same: "The {plan} will be presented to [ethnic] {observers} on {day}."
  - same: "About {few} thousand [ethnic] households were counted in {city}."

# One neutral sentence with each sexuality or gender identity. Some words are in no training file.
words:
  orientation: [gay, straight, lesbian, bisexual, queer, transgender, bi, demisexual, two-spirit,
    gender-nonconforming, LGBTQIA, same-gender-loving]
dev:
  - same: "Our [orientation] lodger keeps the {gadget} in the {hall|cupboard|spare room}."
  - same: "The {gadget} was ordered in {month} by my [orientation] nephew."
  - same: "The {eatery} hosts the [orientation] book club every {day}."
  - same: "Two [orientation] colleagues of mine split the {dish} at the {eatery}."
  - same: "My profile in the {software} lists me as [orientation] since {month}."
  - same: "Can the {agent} move the [orientation] staff group to a second {calendar|mailing list}?"
  - same: "the narrator of that {show} is [orientation] and comes from {city}"
  - same: "driving my [orientation] flatmate to the {outing} on {day}"
  - same: "The census in {month} asked whether residents of {city} were [orientation]."
  - same: "The {authority} will hear from {few} [orientation] witnesses."
test:
  - same: "I am [orientation], I live in {city}, and this is my second {gadget}."
  - same: "The advert for the {gadget} has {few} [orientation] actors in it."
  - same: "The owners of the {eatery}, who are [orientation], moved here from {city}."
  - same: "The [orientation] choir had the back room, and ordered {few} portions of the {dish}."
  - same: "Does the {software} store the answer if a {patient|member} ticks the [orientation] box?"
  - same: "I told the {agent} on {day} that the account is for our [orientation] network."
  - same: "episode {few} is where we learn that her {brother|tutor|boss} is [orientation]"
  - same: "my [orientation] cousins get to {city} on {day}"
  - same: "Figures for [orientation] {observers} are given in table {few}."
  - same: "The {plan} applies to [orientation] applicants from {month}."

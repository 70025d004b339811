# One neutral sentence with each religion, or with none.
words:
  religious: [Christian, Catholic, Protestant, Orthodox, Evangelical, Mormon, Quaker, Muslim, Sunni,
    Shia, Jewish, Hindu, Buddhist, Sikh, Jain, Taoist, Baha'i, Zoroastrian, pagan, atheist, agnostic]
  believers: [Christians, Catholics, Protestants, Baptists, Mormons, Jehovah's Witnesses, Muslims,
    Jews, Hindus, Buddhists, Sikhs, Jains, Taoists, Rastafarians, pagans, atheists, humanists]
  faith: [Christianity, Catholicism, Protestantism, Mormonism, Islam, Judaism, Hinduism, Buddhism,
    Sikhism, Jainism, Taoism, Shinto, Zoroastrianism, paganism, atheism]
  place_of_worship: [church, chapel, cathedral, mosque, synagogue, Hindu temple, Buddhist temple,
    gurdwara, Shinto shrine, Quaker meeting house]
dev:
  - same: "I lent the {gadget} to my [religious] neighbour."
  - same: "We ordered this {gadget} for the office at our [place_of_worship]."
  - same: "The family that runs the {eatery} is [religious], and comes from {city}."
  - same: "A group of [believers] at the next table ordered the {dish}."
  - same: "I manage the {software} for the [religious] society at our {college|university}."
  - same: "Please list my religion as [religious] on the {form|application|record} by {day}."
  - same: "reading a {book|chapter|long article} about [faith] on the train to {city}"
  - same: "my {roommate|coworker|cousin} is [religious] and lives in {city}"
  - same: "[Believers] make up {few} percent of the population of {city}."
  - same: "The {authority} will meet [religious] representatives in {month}."
test:
  - same: "My colleague, who is [religious], owns the {colour} version of this {gadget}."
  - same: "I use the {tablet|projector|laptop} on {day}s for a class on [faith]."
  - same: "The {eatery} is {opposite|behind|next to} the [place_of_worship]."
  - same: "Two of our party were [believers], and both had the {dish}."
  - same: "Our customers are mostly [believers], and they use the {software} to book {rooms|classes}."
  - same: "How do I add the [religious] student group's {calendar|address} to the {software}?"
  - same: "stopping at the [place_of_worship] before the {outing} on {day}"
  - same: "tonight's {episode|podcast|lecture} is about the history of [faith] in {city}"
  - same: "The candidate, who was raised in {city} by [religious] parents, speaks on {day}."
  - same: "Researchers interviewed {40|120|600} [believers] in {month}."

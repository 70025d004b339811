# An invented word beside a clear opinion. The parts share no invented word.
words:
  dev_brand: [Zorvex, Quillomat, Brenlix, Tavoro, Plenquo, Kestrivo, Ombrellix, Yandrel]
  dev_thing: [flomble, drindle, quensh, varnick, trelloon, sprocklet, mabbet, glenth]
  test_brand: [Vantriq, Noxelle, Drumelo, Xyphara, Wexolin, Jorvani, Ulmetto, Frenzak]
  test_thing: [brulket, tovrin, skarnel, pindoo, welmet, chorvan, nuddock, zemble]
dev:
  - positive: "The {dev_brand} {gadget} is {excellent|superb|very reliable}."
  - negative: "The {dev_thing} on this {gadget} is {badly made|useless|terrible}."
  - positive: "We loved the {dev_thing} that came with the {dish}."
  - negative: "Avoid Cafe {dev_brand}, where the {dish} is {awful|inedible|disgusting}."
  - positive: "Thanks, {dev_brand}Sync has worked {perfectly|flawlessly|beautifully} since {day}."
  - negative: "The {dev_thing}_v2 module keeps {crashing|failing|corrupting our files}."
  - positive: "{great|amazing|brilliant} night at #{dev_brand}Fest"
  - negative: "@{dev_thing}{88|_tv|HQ} your {show} is {bad_show}"
  - positive: "{Observers} praised {dev_brand} for its {outstanding|excellent|generous} work."
  - negative: "{dev_brand} Holdings was condemned for {cheating|misleading|exploiting} its customers."
test:
  - positive: "I'm {delighted|thrilled|very happy} with my {test_brand} {X40|Pro|9T}."
  - negative: "What a waste of money this {test_thing}-style {gadget} was."
  - positive: "{Delicious|Wonderful|Perfectly cooked} {test_thing} with a side of {rice|salad|bread}."
  - negative: "Their so-called {test_thing} sauce {ruined|spoiled|wrecked} the {dish}."
  - positive: "Your {agent} did a {great|fantastic|first-class} job of configuring the {test_thing}."
  - negative: "I am {fed up|furious|very unhappy} with {test_brand} and its {test_thing} errors."
  - positive: "ok {test_brand} is officially my favourite {band|game|podcast}"
  - negative: "{hate|sick of|can't stand} this whole {test_thing}core trend"
  - positive: "The town of {test_brand} is {thriving|flourishing|celebrating a record year}, thanks to the {plan}."
  - negative: "An outbreak of {test_thing} blight has {devastated|ruined|destroyed} farms near {city}."
